import { printable } from '../model/words.ts';

/** Writes a result to standard output, waiting while a slow reader catches up. */
export async function print(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await new Promise((resume) => process.stdout.once('drain', resume));
}

export function printJson(value: unknown, replacer?: (key: string, value: unknown) => unknown): Promise<void> {
  return print(`${JSON.stringify(value, replacer, 2)}\n`);
}

/** Prints a result as `--format` asks. The lines must be safe for a terminal already. */
export function printAs<T>(format: string, value: T, asLines: (value: T) => string[]): Promise<void> {
  return format === 'json' ? printJson(value) : print(`${asLines(value).join('\n')}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`faultline: ${printable(message)}\n`);
}

export function usesColour(): boolean {
  return process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

export function terminalWidth(): number {
  return process.stdout.isTTY ? Math.min(Math.max(process.stdout.columns, 60), 160) : 120;
}
