import type { Command } from 'commander';
import type { RedactFlags } from '../actions/redact.ts';
import { limitOption, withExamples } from '../options.ts';

export function addRedactCommand(program: Command): void {
  const redact = program
    .command('redact')
    .description('write a copy without credentials, and with stand-ins for names and addresses')
    .argument(
      '<input...>',
      'a folder, an archive, a file, a Prow URL, or - for standard input; several share stand-ins',
    )
    .requiredOption('--output <folder>', 'a new or empty folder for the copy')
    .option('--map <file>', 'also write which stand-in is which name or address; keep this file to yourself')
    .addOption(limitOption())
    .action(async (inputs: string[], flags: RedactFlags) =>
      (await import('../actions/redact.ts')).runRedact(inputs, flags),
    );
  withExamples(
    redact,
    'faultline redact must-gather.tar.gz --output redacted',
    'faultline redact must-gather/ worker-journal.log --output redacted --map names.json',
  );
}
