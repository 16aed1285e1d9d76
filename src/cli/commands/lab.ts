import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Form } from '../../lab/kubernetes/sweep/truth.ts';
import type { RunFlags, SweepFlags } from '../actions/lab.ts';
import { countArgument, formatOption, withExamples } from '../options.ts';

export function addLabCommands(program: Command): void {
  const lab = program.command('lab').description('reproduce faults on real daemons, in namespaces on this machine');
  withExamples(lab, 'faultline lab list', 'faultline lab doctor', 'faultline lab run ovsdb-dns-late');

  const list = lab
    .command('list')
    .description('list the scenarios, with their objectives, fixes and settings')
    .addOption(formatOption('text', 'json'))
    .action(async (flags: { format: string }) => (await import('../actions/lab.ts')).listScenarios(flags));
  withExamples(list, 'faultline lab list --format json');

  const doctor = lab
    .command('doctor')
    .description('say what this machine lacks for the lab, and how to install it')
    .argument('[scenario...]', 'check for these only')
    .addOption(programsOption())
    .addOption(formatOption('text', 'json'))
    .action(async (names: string[], flags: { programs: string[]; format: string }) =>
      (await import('../actions/lab.ts')).showCheckup(names, flags),
    );
  withExamples(doctor, 'faultline lab doctor', 'faultline lab doctor etcd-quota --programs ~/etcd/bin');

  const run = lab
    .command('run')
    .description(
      'start the daemons, inject the fault, measure, and analyse the bundle; exit 1 if the objective is missed',
    )
    .argument('<scenario>')
    .option('--fixed', 'apply the remedy or leave the fault out', false)
    .option('--repeat <n>', 'run this many times and give the distribution', positiveArgument, 1)
    .option('--jobs <n>', 'how many of those runs at a time', positiveArgument, 1)
    .option('--seed <n>', 'decides addresses, names and victims; each repeat takes the next number', countArgument, 1)
    .option('--out <dir>', 'a new or empty folder for bundles and results (default: a temporary one, which is kept)')
    .addOption(repeatable('--set <name=value>', 'change a setting that `lab list` shows'))
    .addOption(programsOption())
    .addOption(formatOption('text', 'json'))
    .action(async (name: string, flags: RunFlags) => (await import('../actions/lab.ts')).runScenario(name, flags));
  withExamples(
    run,
    'faultline lab run ovsdb-dns-late',
    'faultline lab run ovsdb-dns-late --fixed --repeat 10 --jobs 5 --set electionTimerMs=10000',
    'faultline lab run etcd-slow-disk --programs ~/etcd/bin --out slow-disk',
  );

  const sweep = lab
    .command('sweep')
    .description('inject faults one after another into a real Kubernetes cluster, capture each, and score the analyser')
    .argument('[scenario...]', 'draw from these k8s- scenarios only')
    .option('--seed <n>', 'decides the application, the faults, their victims and their order', countArgument, 1)
    .option('--count <n>', 'how many captures (default: until each scenario has run once)', positiveArgument)
    .option('--out <dir>', 'a new or empty folder for the captures (default: a temporary one, which is kept)')
    .option('--no-score', 'only capture')
    .addOption(programsOption())
    .addOption(formatOption('text', 'json'))
    .action(async (names: string[], flags: SweepFlags) => (await import('../actions/lab.ts')).sweep(names, flags));
  withExamples(
    sweep,
    'faultline lab sweep --seed 7 --count 10 --out captures',
    'faultline lab sweep k8s-taint k8s-rbac',
  );

  const score = lab
    .command('score')
    .description("score the analyser on a sweep's captures, with no cluster; exit 1 if it misses any")
    .argument('<dir...>', 'captures, or folders that hold them')
    .addOption(new Option('--form <form>', 'score this form only').choices(['collect', 'dump', 'transcript']))
    .addOption(formatOption('text', 'json'))
    .action(async (folders: string[], flags: { form?: Form; format: string }) =>
      (await import('../actions/lab.ts')).scoreCaptures(folders, flags),
    );
  withExamples(score, 'faultline lab score captures', 'faultline lab score captures/003 --form transcript');

  lab
    .command('inside <request> [outer-namespace...]', { hidden: true })
    .action(async (request: string, outer: string[]) =>
      (await import('../../lab/sandbox/inside.ts')).runInside(request, outer),
    );
}

function programsOption(): Option {
  return repeatable('--programs <dir>', 'look here for daemons before PATH, to try another build');
}

function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description}; repeatable`)
    .argParser((value: string, earlier: string[]) => [...earlier, value])
    .default([], 'none');
}

function positiveArgument(text: string): number {
  const count = countArgument(text);
  if (count === 0) throw new InvalidArgumentError('Give 1 or more.');
  return count;
}
