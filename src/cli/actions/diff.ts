import { diff } from '../../diff/diff.ts';
import { renderDifference } from '../../diff/text.ts';
import { UsageError } from '../../model/errors.ts';
import type { Limits } from '../../model/limits.ts';
import { Screen } from '../../report/text-layout.ts';
import { print, terminalWidth, usesColour, warn } from '../output.ts';
import { withScanProgress } from '../progress.ts';

export interface DiffFlags {
  node?: string[];
  format: 'text' | 'json';
  all?: boolean;
  limit?: Limits;
}

export async function runDiff(good: string, bad: string | undefined, flags: DiffFlags): Promise<void> {
  const { node: nodes = [], all = false } = flags;
  if (nodes.length > 2) throw new UsageError('give --node at most twice: the good node, then the bad one.');
  if (bad === undefined && nodes.length < 2) {
    throw new UsageError('give two inputs, GOOD and BAD, or one input with --node GOOD --node BAD.');
  }
  const difference = await withScanProgress((onProgress) =>
    diff(
      { input: good, node: nodes[0] },
      { input: bad ?? good, node: nodes.at(-1) },
      { limits: flags.limit, onProgress },
    ),
  );
  for (const { input, file, reason } of difference.problems) warn(`${input ? 'bad' : 'good'} side: ${file}: ${reason}`);
  if (flags.format === 'json') return print(`${JSON.stringify(difference, null, 2)}\n`);
  return print(renderDifference(difference, new Screen(terminalWidth(), usesColour()), all));
}
