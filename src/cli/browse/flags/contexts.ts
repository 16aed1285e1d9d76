import type { Command } from 'commander';
import { limitOption, withExamples } from '../../options.ts';
import type { UseFlags } from '../contexts.ts';
import type { BundleFlags } from '../session.ts';
import { bundleCommand } from './shared.ts';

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
