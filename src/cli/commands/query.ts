import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDuration } from '../../formats/time.ts';
import type { LogQueryFlags } from '../actions/query.ts';
import { countArgument, formatOption, limitOption, timeArgument, withExamples } from '../options.ts';

export function addQueryCommand(program: Command): void {
  const command = program
    .command('query')
    .description("search all of a bundle's logs with LogQL, in time order")
    .argument('<logql>', "a query, or a link to Grafana's Explore page")
    .argument('<input...>', 'a folder, an archive, a file, - or a Prow URL')
    .addOption(formatOption('text', 'raw', 'json', 'jsonl'))
    .option('--since <time>', 'leave out earlier lines', timeArgument)
    .option('--until <time>', 'leave out lines from this time on', timeArgument)
    .option('--head <count>', 'only the first lines', countArgument)
    .addOption(new Option('--tail <count>', 'only the last lines').argParser(countArgument).conflicts('head'))
    .option('--cite', "show each line's file and number instead of its writer")
    .option('--step <duration>', "time between a metric query's values (default: its range)", stepArgument)
    .addOption(
      new Option('--at <time>', "a metric query's value at one time").argParser(timeArgument).conflicts('step'),
    )
    .addOption(limitOption())
    .action(async (text: string, inputs: string[], flags: LogQueryFlags) => {
      await (await import('../actions/query.ts')).query(text, inputs, flags);
    });
  withExamples(
    command,
    `faultline query '{namespace="openshift-etcd"} |= "leader"' must-gather/`,
    `faultline query '{container="etcd"} | json | took > 500ms | line_format "{{.took}} {{.msg}}"' must-gather/`,
    `faultline query '{systemd_unit="kubelet.service", host="master-0"} |~ "(?i)pleg"' must-gather.tar.gz`,
    `faultline query 'topk(5, sum by (pod) (count_over_time({} |= "timeout" [1h])))' must-gather/`,
  );
}

function stepArgument(text: string): number {
  const ms = parseDuration(text) ?? 0;
  if (ms < 1) throw new InvalidArgumentError('Give a duration such as 30s or 5m.');
  return Math.round(ms);
}
