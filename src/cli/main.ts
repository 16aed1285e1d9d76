import { basename } from 'node:path';
import { CommanderError } from 'commander';
import { messageOf, UsageError } from '../model/errors.ts';
import { withKubectlHabits } from './browse/habits.ts';
import { warn } from './output.ts';
import { createProgram } from './program.ts';

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // `faultline … | head` is not a failure.
  if (error.code === 'EPIPE') process.exit();
  warn(`cannot write the output: ${error.message}`);
  process.exit(2);
});

const program = createProgram(basename(process.argv[1] ?? ''));
program.parseAsync(withKubectlHabits(program, process.argv.slice(2)), { from: 'user' }).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const unexpected = error instanceof Error && !(error instanceof UsageError) && !('syscall' in error);
  warn(unexpected ? `internal error: ${error.stack}` : messageOf(error));
  process.exitCode = 2;
});
