import { InvalidArgumentError, Option, type Command } from 'commander';
import { DEFAULT_FALSE_DISCOVERY_RATE } from '../../model/limits.ts';
import { minutes } from '../../model/time.ts';
import type { BugsFlags, IngestFlags, SimilarFlags } from '../actions/ci-ingest.ts';
import type { CausesFlags, CompareFlags, PayloadFlags, PruneFlags, SearchFlags } from '../actions/ci-store.ts';
import { countArgument, durationArgument, formatOption, timeArgument, withExamples } from '../options.ts';

const FILTERS = `
A filter is terms joined by commas: FROM..TO (either may be left out), last=7d, job=REGEX, payload=TAG, and
platform, network, upgrade, architecture or release, as in platform=aws, platform=aws|gcp or platform!=aws.`;

export function addCiCommands(program: Command): void {
  const ci = program.command('ci').description('triage many CI runs: search, causes, regressions and duplicates');
  for (const add of [addIngest, addSearch, addCauses, addPayload, addCompare, addSimilar, addBugs, addPrune]) add(ci);
  withExamples(
    ci,
    'faultline ci ingest gs://BUCKET/logs/JOB',
    "faultline ci search 'i/o timeout'",
    'faultline ci causes',
  );
}

function storeCommand(ci: Command, name: string, description: string): Command {
  return ci
    .command(name)
    .description(description)
    .option(
      '--store <store>',
      'a folder or clickhouse://HOST:PORT/DATABASE (default: $FAULTLINE_STORE, or your data folder)',
    )
    .addOption(formatOption('text', 'json'));
}

function queryCommand(ci: Command, name: string, description: string): Command {
  const timeout = new Option('--timeout <duration>', 'stop the query after this long');
  return storeCommand(ci, name, description).addOption(timeout.argParser(lengthArgument).default(minutes(5), '5m'));
}

function addIngest(ci: Command): void {
  const command = storeCommand(ci, 'ingest', 'analyse Prow runs and add them to the store')
    .argument('[input...]', 'a folder with runs at any depth, or the Prow, gcsweb or gs:// URL of a run or a job')
    .option('--newest <count>', "how many of a job's runs to take from a URL", positiveArgument, 200)
    .option('--concurrency <count>', 'runs to download at once', positiveArgument, 4)
    .option('--keep-damaged', 'store a finished run even if its log or a JUnit file is damaged')
    .option('--reanalyze', 'analyse stored runs again: those in the input, or with no input all, from what was kept')
    .option('--payload <tag>', 'the payload of the runs whose files do not name one')
    .action(async (inputs: string[], flags: IngestFlags) =>
      (await import('../actions/ci-ingest.ts')).runIngest(inputs, flags),
    );
  withExamples(command, 'faultline ci ingest artifacts/', 'faultline ci ingest gs://BUCKET/logs/JOB --newest 50');
}

function addSearch(ci: Command): void {
  const command = queryCommand(ci, 'search', 'find a message in runs and bugs, and say whether it predicts failure')
    .argument('<regex...>', 'RE2 patterns, which ignore case unless they have a capital; or a search.ci URL')
    .option('--type <type>', 'junit, build-log, bug, issue, bug+junit, bug+issue, all (default: bug+issue+junit)')
    .option('--name <regex>', 'only jobs whose name matches')
    .option('--exclude-name <regex>', 'no jobs whose name matches')
    .option('--max-age <duration>', 'how far back to look (default: 48h)')
    .option('--until <time>', 'where the window ends: a time, or `latest` for the newest run (default: now)')
    .option('--context <lines>', 'lines around a match, to 15; -1 gives links only (default: 1)')
    .option('--max-matches <count>', 'matches per file, to 500 (default: 5)')
    .option('--max-bytes <bytes>', 'the most text to return, to 100 MiB (default: 20 MiB)')
    .addOption(new Option('--group-by <what>', 'how to list runs (default: job)').choices(['job', 'none']))
    .option('--all', 'list every matching run, not only the newest few')
    .action(async (patterns: string[], flags: SearchFlags) =>
      (await import('../actions/ci-store.ts')).runSearch(patterns, flags),
    );
  withExamples(
    command,
    "faultline ci search 'etcdserver: leader changed' --max-age 14d --name upgrade",
    "faultline ci search 'https://search.ci.openshift.org/?search=OFPT_ERROR&maxAge=168h&type=junit'",
  );
}

function addCauses(ci: Command): void {
  const command = queryCommand(ci, 'causes', 'group failed runs by why they failed')
    .option('--where <filter>', 'only these runs')
    .option('--all', 'list every cause and cluster, not only the largest')
    .addHelpText('after', FILTERS)
    .action(async (flags: CausesFlags) => (await import('../actions/ci-store.ts')).runCauses(flags));
  withExamples(command, 'faultline ci causes', 'faultline ci causes --where last=7d,release=4.19');
}

function addPayload(ci: Command): void {
  const command = queryCommand(ci, 'payload', "show a payload's failed jobs by reason, and which reasons are new")
    .argument('<tag>', "the payload's name in the release controller")
    .option('--changelog <file>', "rank the payload's changes against each reason: JSON or Markdown")
    .option('--all', 'list every reason, run and suspect')
    .action(async (tag: string, flags: PayloadFlags) =>
      (await import('../actions/ci-store.ts')).runPayload(tag, flags),
    );
  withExamples(command, 'faultline ci payload 4.22.0-0.nightly-2026-03-20-053450 --changelog changelog.json');
}

function addCompare(ci: Command): void {
  const command = queryCommand(
    ci,
    'compare',
    'find what regressed or was fixed between two periods, releases or variants',
  )
    .option('--base <filter>', 'the runs to compare with (default: all before the sample)')
    .option('--sample <filter>', 'the runs in question (default: the last 7 days, or the later half)')
    .option('--where <filter>', 'narrow both')
    .addOption(new Option('--by <what>', 'what to compare').choices(['test', 'cause']).default('test'))
    .option('--only <regex>', 'only these tests or causes, each shown even if unchanged')
    .option('--fixed-at <time>', 'judge a fix that landed then', timeArgument)
    .option('--fdr <share>', 'the share of alarms that may be chance', shareArgument, DEFAULT_FALSE_DISCOVERY_RATE)
    .option('--flakes-fail', 'count a flake as a failure')
    .addHelpText('after', FILTERS)
    .action(async (flags: CompareFlags) => (await import('../actions/ci-store.ts')).runCompare(flags));
  withExamples(
    command,
    'faultline ci compare --base release=4.18 --sample release=4.19',
    'faultline ci compare --by cause --only etcd/slow-disk --fixed-at 2026-05-14T12:00:00Z',
  );
}

function addSimilar(ci: Command): void {
  const command = queryCommand(ci, 'similar', 'find the runs and known bugs nearest to a failure')
    .argument('<input>', "a stored run as JOB/BUILD or BUILD, a stored bug's key, or anything that analyze takes")
    .option('--where <filter>', 'only these runs')
    .option('--top <count>', 'runs and bugs to list', positiveArgument, 5)
    .addHelpText('after', FILTERS)
    .action(async (input: string, flags: SimilarFlags) =>
      (await import('../actions/ci-ingest.ts')).runSimilar(input, flags),
    );
  withExamples(command, 'faultline ci similar logs/JOB/BUILD', 'faultline ci similar - < paste.txt');
}

function addBugs(ci: Command): void {
  const command = storeCommand(ci, 'bugs', 'import known bugs for search and similar; with no input, list them')
    .argument('[input...]', 'text files, Bugzilla or Jira exports in JSON or CSV, or folders of them')
    .option('--link-prefix <url>', "what goes before a bug's key to make its link, where the file has none")
    .action(async (inputs: string[], flags: BugsFlags) =>
      (await import('../actions/ci-ingest.ts')).runBugs(inputs, flags),
    );
  withExamples(command, 'faultline ci bugs jira-export.json notes/', 'faultline ci bugs');
}

function addPrune(ci: Command): void {
  const command = storeCommand(ci, 'prune', 'remove old runs from the store')
    .addOption(
      new Option('--keep <duration>', 'keep the runs that finished this recently')
        .argParser(lengthArgument)
        .conflicts('before'),
    )
    .option('--before <time>', 'remove the runs that finished before then', timeArgument)
    .option('--dry-run', 'only count them')
    .action(async (flags: PruneFlags) => (await import('../actions/ci-store.ts')).runPrune(flags));
  withExamples(command, 'faultline ci prune --keep 14d');
}

function lengthArgument(text: string): number {
  const duration = durationArgument(text);
  if (!duration) throw new InvalidArgumentError('Give a duration above zero.');
  return duration;
}

function positiveArgument(text: string): number {
  if (countArgument(text) === 0) throw new InvalidArgumentError('Give 1 or more.');
  return Number(text);
}

function shareArgument(text: string): number {
  if (!(Number(text) > 0 && Number(text) < 1))
    throw new InvalidArgumentError('Give a share between 0 and 1, such as 0.05.');
  return Number(text);
}
