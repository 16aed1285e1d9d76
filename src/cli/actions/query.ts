import { queryInputs, type QueryOptions } from '../../logs/logql/query.ts';
import { createFormatter, type Format } from '../../logs/logql/text.ts';
import type { Limits } from '../../model/limits.ts';
import { print, usesColour, warn } from '../output.ts';
import { startProgress } from '../progress.ts';

export interface LogQueryFlags extends Pick<QueryOptions, 'since' | 'until' | 'head' | 'tail' | 'at'> {
  format: Format;
  cite?: boolean;
  step?: number;
  limit?: Limits;
}

const BATCH_LENGTH = 2 ** 16;

export async function query(text: string, inputs: string[], flags: LogQueryFlags): Promise<void> {
  const progress = startProgress();
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    progress.clear();
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };
  const isJson = flags.format.startsWith('json');
  const formatter = createFormatter(flags.format, { colour: usesColour(), cite: flags.cite ?? false });
  await queryInputs(
    text,
    inputs,
    {
      ...flags,
      stepMs: flags.step,
      limits: flags.limit,
      numbersLines: flags.cite || isJson,
      readsPods: isJson,
      onProblem: ({ file, reason }) => warnOnce(`warning: ${file}: ${reason}`),
      onProgress: (done, total) => progress.update('reading', done, total),
    },
    async (result) => {
      progress.clear();
      await printAll(formatter.format(result));
      result.warnings.forEach(warnOnce);
    },
  ).finally(() => progress.clear());
  await print(formatter.end());
}

async function printAll(pieces: Iterable<string>): Promise<void> {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    await print(batch);
    batch = '';
  }
  await print(batch);
}
