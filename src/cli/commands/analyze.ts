import { Option, type Command } from 'commander';
import type { AnalyzeFlags } from '../actions/analyze.ts';
import type { ExplainFlags } from '../actions/explain.ts';
import {
  countArgument,
  formatOption,
  limitOption,
  liveOptions,
  rulesOption,
  timeArgument,
  withExamples,
} from '../options.ts';

export function addAnalyzeCommands(program: Command): void {
  const analyze = program
    .command('analyze')
    .description('say what failed first, what followed, what is noise and what to collect next')
    .argument('[input...]', 'folders, archives, files, a Prow URL, or - for standard input; together one incident')
    .option('--live', 'read the running cluster that kubectl would talk to; nothing in it is changed')
    .addOption(formatOption('text', 'json', 'markdown', 'junit', 'html', 'bug', 'bug-jira'))
    .option('--finding <key>', 'with --format bug or bug-jira: the finding to write about, such as f2')
    .option('--output <file>', 'write the report to a file')
    .option('--all', 'show every finding in full')
    .addOption(new Option('--fail-on <role>', 'exit with 1 on a cause, or on any harm').choices(['cause', 'symptom']))
    .option('--since <time>', 'leave out what was over before this time', timeArgument)
    .option('--until <time>', 'leave out what began after this time', timeArgument)
    .option('--node <name>', 'only findings on this node, and their causes')
    .option('-n, --namespace <name>', 'only findings in this namespace, and their causes')
    .option('--about <what>', 'lead with what harms this object or URL, named as for why')
    .option('--redact', 'remove credentials, and give names and addresses stand-ins, as the redact command does')
    .addOption(
      new Option('--redact-map <file>', 'redact, and write what each stand-in stands for').implies({ redact: true }),
    )
    .option('--changelog <file>', "for a folder of CI runs: rank a payload's changes against each reason")
    .option('--store <store>', "a CI store that may hold an aggregated job's child runs (default: $FAULTLINE_STORE)")
    .addOption(rulesOption())
    .option('--workers <count>', 'threads besides the main one (default: as many as the input repays)', countArgument)
    .addOption(limitOption())
    .action(async (inputs: string[], flags: AnalyzeFlags) =>
      (await import('../actions/analyze.ts')).runAnalyze(inputs, flags),
    );
  for (const option of liveOptions()) analyze.addOption(option);
  withExamples(
    analyze,
    'faultline analyze --live -n shop',
    'faultline analyze must-gather.tar.gz',
    'faultline analyze must-gather/ worker-journal.log --format markdown',
    'faultline analyze must-gather/ --format bug-jira --redact',
    'journalctl -u kubelet | faultline analyze -',
    'faultline analyze artifacts/ --format junit --output junit_faultline.xml --fail-on cause',
  );

  const explain = program
    .command('explain')
    .description('describe one diagnosis, or list them all')
    .argument('[id]')
    .addOption(formatOption('text', 'json', 'markdown'))
    .addOption(rulesOption())
    .action(async (id: string | undefined, flags: ExplainFlags) =>
      (await import('../actions/explain.ts')).runExplain(id, flags),
    );
  withExamples(explain, 'faultline explain', 'faultline explain etcd/slow-disk');
}
