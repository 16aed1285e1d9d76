import { InvalidArgumentError, Option, type Command } from 'commander';
import type { LogOptions } from '../../../browse/verbs/logs.ts';
import type { NodeLogOptions } from '../../../browse/verbs/node-logs.ts';
import type { Level } from '../../../formats/log-line.ts';
import { durationArgument, timeArgument, withExamples } from '../../options.ts';
import { answer, bundleCommand, listArgument } from './shared.ts';

const LEVELS: Level[] = ['debug', 'info', 'warning', 'error', 'fatal'];

function levelsArgument(text: string): Level[] {
  const words = listArgument(text);
  const levels = LEVELS.filter((level) => words.includes(level));
  if (levels.length < new Set(words).size) throw new InvalidArgumentError(`The levels are ${LEVELS.join(', ')}.`);
  return levels;
}

function tailArgument(text: string): number {
  if (!/^(?:\d+|-1)$/.test(text)) throw new InvalidArgumentError('Give a number of lines, or -1 for all.');
  return Number(text);
}

function withLineOptions(command: Command): Command {
  return command
    .option('--since <duration>', 'only lines from so long before the gathering on, such as 10m', durationArgument)
    .option('--since-time <time>', 'only lines from this UTC time on', timeArgument)
    .option('--tail <lines>', 'only the last lines', tailArgument)
    .option('--levels <levels>', `only lines of these levels: ${LEVELS.join(', ')}`, levelsArgument);
}

export function addLogCommand(parent: Command): void {
  const command = bundleCommand(parent, 'logs [pod] [container]', "print a container's log; the pod may be TYPE/NAME")
    .option('-c, --container <name>', 'the container')
    .option('-p, --previous', 'the run before the last restart')
    .option('-r, --rotated', 'start with the rotated files')
    .option('--insecure', "the gather's second try, made without checking the kubelet's certificate")
    .option('--all-containers', 'every container of the pod')
    .option('--all-pods', 'every pod of a workload')
    .option('-l, --selector <labels>', 'the pods with these labels; after a pod, the same as --levels')
    .option('--prefix', 'put [pod/NAME/CONTAINER] before each line')
    .addOption(new Option('--timestamps', 'the default').hideHelp())
    .option('--no-timestamps', "take the kubelet's time off each line")
    .addOption(new Option('-f, --follow', 'has no effect').hideHelp());
  withLineOptions(command).action((pod: string | undefined, container: string | undefined, flags: LogOptions) => {
    const settled = { ...flags, container: container ?? flags.container };
    // omc's -l is a level.
    if (pod && flags.selector?.split(',').every((word) => LEVELS.includes(word as Level))) {
      Object.assign(settled, { levels: levelsArgument(flags.selector), selector: undefined });
    }
    return answer(settled, async (bundle, options) =>
      (await import('../../../browse/index.ts')).logs(bundle, pod, options),
    );
  });
  withExamples(
    command,
    'faultline logs etcd-master-0 -n openshift-etcd -c etcd --since 10m',
    'faultline logs deployment/router-default -n openshift-ingress --tail 20',
    'faultline logs -l app=ovnkube-node -n openshift-ovn-kubernetes -c ovn-controller --prefix',
  );
}

export function addNodeLogCommand(parent: Command): void {
  const command = bundleCommand(
    parent,
    'node-logs [unit-or-node]',
    "print a unit's or a node's journal, or list those gathered",
  )
    .option('-u, --unit <unit>', 'the systemd unit')
    .option('--node <name>', "only this node's lines");
  withLineOptions(command).action((target: string | undefined, flags: NodeLogOptions) =>
    answer(flags, async (bundle, options) =>
      (await import('../../../browse/index.ts')).nodeLogs(bundle, target, options),
    ),
  );
  withExamples(
    command,
    'faultline node-logs',
    'faultline node-logs crio --tail 50',
    'faultline node-logs worker-0 -u kubelet',
  );
}
