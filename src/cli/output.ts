import { printable } from '../model/words.ts';

/** Writes a result to standard output, waiting while a slow reader catches up. */
export async function print(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await new Promise((resume) => process.stdout.once('drain', resume));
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
