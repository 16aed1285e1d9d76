import { comparisonLines } from '../../fleet/text/compare.ts';
import { compare, type CompareOptions } from '../../fleet/triage/compare.ts';
import { query, show, type QueryFlags } from './common.ts';

export interface CompareFlags extends QueryFlags, CompareOptions {
  fdr: number;
}

export async function runCompare(flags: CompareFlags): Promise<void> {
  const result = await query(flags, (store) => compare(store, { ...flags, falseDiscoveryRate: flags.fdr }));
  await show(flags, result, () => comparisonLines(result, flags));
}
