import { Argument, type Command } from 'commander';
import { VERSION } from '../../../model/version.ts';
import { limitOption, withExamples } from '../../options.ts';
import { print } from '../../output.ts';
import type { Shell } from '../completion/scripts.ts';
import type { UseFlags } from '../contexts.ts';
import type { BundleFlags } from '../session.ts';
import { bundleCommand, listArgument } from './shared.ts';

const load = (): Promise<typeof import('../contexts.ts')> => import('../contexts.ts');

export function addUseCommand(parent: Command): void {
  const command = parent
    .command('use [bundles...]')
    .description('choose the folder, archive or URL that later commands read, or show the one in use')
    .option('-i, --id <id>', 'name the context, or return to a saved one')
    .option('-n, --namespace <name>', 'the project to start in')
    .addOption(limitOption())
    .action(async (inputs: string[], flags: UseFlags) => (await load()).use(inputs, flags));
  withExamples(
    command,
    'faultline use must-gather.tar.gz',
    'faultline use -i before ./must-gather.local.1',
    'faultline use -i before',
  );
}

export function addContextCommands(program: Command): void {
  const saved = program.command('contexts').alias('mg').description('list or forget the saved bundles');
  saved
    .command('get', { isDefault: true })
    .description('list them')
    .action(async () => (await load()).listContexts());
  saved
    .command('delete [id]')
    .description('forget one, by default the current, and delete its unpacked copy')
    .option('-i, --id <id>', 'the context')
    .option('-a, --all', 'every context')
    .action(async (id: string | undefined, flags: { id?: string; all?: boolean }) =>
      (await load()).forgetContexts(id ?? flags.id, flags.all),
    );
  withExamples(saved, 'faultline contexts', 'faultline contexts delete before');

  const project = bundleCommand(program, 'project [name]', 'show or set the namespace that commands look in')
    .option('-q, --short', 'print only the name')
    .action(async (name: string | undefined, flags: BundleFlags & { short?: boolean }) =>
      (await load()).project(name, flags),
    );
  withExamples(project, 'faultline project openshift-etcd');
  bundleCommand(program, 'projects', 'list the namespaces that were gathered')
    .option('-q, --short', 'print only the names')
    .action(async (flags: BundleFlags & { short?: boolean }) => (await load()).projects(flags));
}

export function addShellCommands(program: Command): void {
  const completion = program
    .command('completion')
    .description('print a completion script for commands, kinds, namespaces and names')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .option('--as <names>', 'also complete these aliases, such as omc,omg', listArgument)
    .action(async (shell: Shell, { as = [] }: { as?: string[] }) =>
      print((await import('../completion/scripts.ts')).completionScript(shell, as)),
    );
  withExamples(
    completion,
    'source <(faultline completion bash --as omc)',
    'source <(faultline completion zsh)',
    'faultline completion fish | source',
  );
  program
    .command('__complete [words...]', { hidden: true })
    .action(async (words: string[]) => (await import('../completion/candidates.ts')).printCandidates(program, words));

  const config = program
    .command('config')
    .description('show or set the project that a new context starts in')
    .option('--default-project <name>', "the project; '' for each bundle's own")
    .action(async ({ defaultProject }: { defaultProject?: string }) =>
      (await import('../contexts.ts')).configure(defaultProject),
    );
  withExamples(config, 'faultline config --default-project openshift-etcd');
  program.command('version', { hidden: true }).action(() => print(`faultline ${VERSION}\n`));
  program.command('whoami', { hidden: true }).action(() => print('faultline\n'));
}
