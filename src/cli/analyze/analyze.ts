import { analyze } from '../../engine/analyze.ts';
import type { Filter } from '../../engine/filter.ts';
import type { Limits } from '../../model/limits.ts';
import { print } from '../output.ts';

export interface AnalyzeFlags extends Filter {
  workers?: number;
  limit?: Limits;
}

export async function runAnalyze(inputs: string[], flags: AnalyzeFlags): Promise<void> {
  await print(`${JSON.stringify(await analyze(inputs, { ...flags, limits: flags.limit }), null, 2)}\n`);
}
