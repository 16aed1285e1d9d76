import type { Command } from 'commander';
import type { DiffFlags } from '../actions/diff.ts';
import { formatOption, limitOption, withExamples } from '../options.ts';

export function addDiffCommand(program: Command): void {
  const command = program
    .command('diff')
    .description('compare a good log, node or bundle with a bad one, and say where they part')
    .argument('<good>', 'a log, a folder, an archive, - or a Prow URL')
    .argument('[bad]', 'the same; left out to compare two nodes of one bundle')
    .option(
      '--node <name>',
      'only this node, by any part of its name; twice for the good node and then the bad',
      (name: string, names: string[] | undefined) => [...(names ?? []), name],
    )
    .addOption(formatOption('text', 'json'))
    .option('--all', 'list every difference, with whole paths and lines')
    .addOption(limitOption())
    .action(async (good: string, bad: string | undefined, flags: DiffFlags) =>
      (await import('../actions/diff.ts')).runDiff(good, bad, flags),
    );
  withExamples(
    command,
    'faultline diff good-journal.log bad-journal.log.gz',
    'faultline diff must-gather/ --node worker-0 --node worker-1',
    'faultline diff before-upgrade.tar.gz after-upgrade.tar.gz',
  );
}
