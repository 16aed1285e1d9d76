import { Argument, type Command } from 'commander';
import { VERSION } from '../../../model/version.ts';
import { withExamples } from '../../options.ts';
import { print } from '../../output.ts';
import type { Shell } from '../completion/scripts.ts';
import { listArgument } from './shared.ts';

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
