import { Option, type Command } from 'commander';
import type { PreflightFlags, WhyFlags } from '../actions/answers.ts';
import { formatOption, limitOption, liveOptions, rulesOption, timeArgument, withExamples } from '../options.ts';

const INPUTS = 'folders, archives, files, a Prow URL, or - for standard input';
const LIVE = 'read the running cluster that kubectl would talk to; nothing in it is changed';

export function addAnswerCommands(program: Command): void {
  const why = program
    .command('why')
    .description('walk the path of an object or URL, or say what became of a diagnosis or finding')
    .argument('<what>', 'NAME, KIND/NAME, a URL, 503, a diagnosis such as etcd/slow-disk, or a finding such as f3')
    .argument('[input...]', INPUTS)
    .option('--live', LIVE)
    .addOption(formatOption('text', 'json'))
    .option('-n, --namespace <name>', 'where to look for the name; findings get their keys as in analyze -n')
    .option('--node <name>', 'as in analyze')
    .option('--since <time>', 'as in analyze', timeArgument)
    .option('--until <time>', 'as in analyze', timeArgument)
    .addOption(rulesOption())
    .addOption(limitOption())
    .action(async (what: string, inputs: string[], flags: WhyFlags) =>
      (await import('../actions/answers.ts')).runWhy(what, inputs, flags),
    );
  for (const option of liveOptions()) why.addOption(option);
  withExamples(
    why,
    'faultline why deploy/checkout --live -n shop',
    'faultline why https://shop.apps.example.com/cart cluster.tar.gz',
    'faultline why etcd/slow-disk must-gather/',
    'faultline why f3 must-gather/',
  );

  const preflight = program
    .command('preflight')
    .description('say what would block or endanger an upgrade or a drain')
    .argument('[input...]', INPUTS)
    .option('--live', LIVE)
    .option('--to <version>', 'the version to go to, such as 4.17 or 1.32 (default: the next minor version)')
    .addOption(new Option('--drain <node>', 'ask about draining this node instead').conflicts('to'))
    .addOption(formatOption('text', 'json', 'junit'))
    .option('--output <file>', 'write the answer to a file')
    .option('--all', 'show every obstacle in full')
    .addOption(
      new Option('--fail-on <severity>', 'exit with 1 on this or worse, and on any check that is incomplete').choices([
        'blocker',
        'warning',
      ]),
    )
    .option(
      '--skip <checks>',
      'leave out these checks, separated by commas; repeatable',
      (ids, before: string[] | undefined) => [...(before ?? []), ...ids.split(',')],
    )
    .addOption(limitOption())
    .action(async (inputs: string[], flags: PreflightFlags) =>
      (await import('../actions/answers.ts')).runPreflight(inputs, flags),
    );
  // `preflight` reads no logs and always reads the whole cluster, so these options of `--live` do not apply.
  const unused = ['--max-logs', '--tail', '--all-namespaces'];
  for (const option of liveOptions()) if (!unused.includes(option.long!)) preflight.addOption(option);
  withExamples(
    preflight,
    'faultline preflight --live --to 4.17',
    'faultline preflight must-gather.tar.gz',
    'faultline preflight --live --drain worker-2',
    'faultline preflight --live --fail-on blocker --format junit --output junit_preflight.xml',
  );
}
