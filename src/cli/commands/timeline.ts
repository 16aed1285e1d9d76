import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { parseDuration } from '../../formats/time.ts';
import { days, seconds } from '../../model/time.ts';
import type { TraceKind } from '../../timeline/trace/trace.ts';
import type { WatchFlags } from '../actions/raft-watch.ts';
import type { RaftFlags, TimelineFlags, TraceFlags } from '../actions/timeline.ts';
import { listArgument } from '../browse/flags/shared.ts';
import { countArgument, formatOption, limitOption, timeArgument, withExamples } from '../options.ts';

const INPUTS = 'folders, archives, files, a Prow URL, or - for standard input';

export function addTimelineCommands(program: Command): void {
  addTimeline(program);
  addTrace(program);
  addRaft(program);
}

function addTimeline(program: Command): void {
  const command = program
    .command('timeline')
    .description('draw findings, upgrades, operators, reboots, leaders, alerts and failing pods on one clock')
    .argument('<input...>', INPUTS)
    .addOption(formatOption('text', 'json'))
    .option('--since <time>', 'leave out what was over before this time', timeArgument)
    .option('--until <time>', 'leave out what began after this time', timeArgument)
    .option('--node <name>', 'only this node and what runs on it')
    .option('-n, --namespace <name>', 'only what is in this namespace')
    .option(
      '--kind <kinds>',
      'only these lanes or kinds of object, such as etcd,nodes or ClusterOperator',
      listArgument,
    )
    .option('--all', 'show every row, not only the gravest of each lane')
    .option('--cite', "show each row's file and line")
    .addOption(limitOption())
    .action(async (inputs: string[], flags: TimelineFlags) =>
      (await import('../actions/timeline.ts')).runTimeline(inputs, flags),
    );
  withExamples(
    command,
    'faultline timeline must-gather.tar.gz',
    'faultline timeline must-gather/ --kind etcd,nodes --since 2024-10-24T13:00:00Z --cite',
  );
}

function addTrace(program: Command): void {
  const command = program
    .command('trace')
    .description("follow a pod's, machine's or node's life across components, and mark the late or missing step")
    .usage('pod|machine|node <name> <input...> [options]\n       faultline trace pod --all <input...> [options]')
    .addArgument(new Argument('<kind>', 'what to follow').choices(['pod', 'machine', 'node']))
    .argument('<name and inputs...>', `its name (for a pod also NAMESPACE/NAME), then ${INPUTS}`)
    .addOption(formatOption('text', 'json'))
    .option('-n, --namespace <name>', "the pod's namespace")
    .option('--all', 'percentiles of each step over all pods, and the slowest pods')
    .option('--node <name>', 'with --all, only the pods on this node')
    .option('--top <count>', 'with --all, how many of the slowest pods to list (default: 10)', countArgument)
    .addOption(limitOption())
    .action(async (kind: TraceKind, words: string[], flags: TraceFlags) =>
      (await import('../actions/timeline.ts')).runTrace(kind, words, flags),
    );
  withExamples(
    command,
    'faultline trace pod openshift-dns/dns-default-x7k2p must-gather/',
    'faultline trace pod --all must-gather/ --node worker-1',
    'faultline trace machine demo-worker-a-5xq7d must-gather/ first-boot-journal.log',
    'faultline trace node master-0 must-gather.tar.gz',
  );
}

function addRaft(program: Command): void {
  // Commander gives a parent its options wherever they stand, so `watch` reads these two from there.
  const raft = program
    .command('raft')
    .description('show the members, terms, leaderless spells and restarts of etcd and the OVN databases')
    .argument('<input...>', INPUTS)
    .addOption(formatOption('text', 'json'))
    .addOption(durationOption('--objective', 'how long it may take to have a leader', 30))
    .addOption(limitOption())
    .configureHelp({ showGlobalOptions: true })
    .action(async (inputs: string[], flags: RaftFlags) =>
      (await import('../actions/timeline.ts')).runRaft(inputs, flags),
    );
  withExamples(raft, 'faultline raft must-gather/', 'faultline raft nbdb-0.log nbdb-1.log nbdb-2.log --objective 20s');

  const watch = raft
    .command('watch')
    .description('poll a status command until there is a leader; exit with 1 past the objective')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'prints cluster/status or etcdctl endpoint status; run as given, without a shell')
    .addOption(durationOption('--interval', 'the pause between polls', 1))
    .addOption(durationOption('--timeout', 'when to give up (default: four times the objective)'))
    .addOption(durationOption('--command-timeout', 'how long one run of the command may take', 10))
    .option('--all-peers', 'wait until every OVSDB peer is connected too')
    .action(async (command: string[]) =>
      (await import('../actions/raft-watch.ts')).runWatch(command, watch.optsWithGlobals<WatchFlags>()),
    );
  withExamples(
    watch,
    'faultline raft watch -- oc exec ovnkube-master-0 -c nbdb -- ovn-appctl -t /var/run/ovn/ovnnb_db.ctl cluster/status OVN_Northbound',
    'faultline raft watch --objective 10s -- etcdctl endpoint status --cluster -w json',
  );
}

function durationOption(flag: string, description: string, defaultSeconds?: number): Option {
  const option = new Option(`${flag} <duration>`, description).argParser((text) => {
    const ms = parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ?? 0;
    if (ms < 1 || ms > days(1)) throw new InvalidArgumentError('Give a duration of up to a day, such as 30s or 2m.');
    return ms;
  });
  return defaultSeconds === undefined ? option : option.default(seconds(defaultSeconds), `${defaultSeconds}s`);
}
