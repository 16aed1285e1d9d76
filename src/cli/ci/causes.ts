import { causesLines } from '../../fleet/text/causes.ts';
import { findCauses } from '../../fleet/triage/causes.ts';
import { query, show, type QueryFlags } from './common.ts';

export interface CausesFlags extends QueryFlags {
  where?: string;
  all?: boolean;
}

export async function runCauses(flags: CausesFlags): Promise<void> {
  const result = await query(flags, (store) => findCauses(store, flags.where));
  await show(flags, result, () => causesLines(result, flags.all ?? false));
}
