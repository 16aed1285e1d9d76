import { subjectOf } from '../../fleet/ingest/subject.ts';
import { similarLines } from '../../fleet/text/similar.ts';
import { withTimeLimit } from '../../fleet/store/store.ts';
import { findSimilar } from '../../fleet/triage/similar.ts';
import { show, withStore, type QueryFlags } from './common.ts';

export interface SimilarFlags extends QueryFlags {
  where?: string;
  top: number;
}

export async function runSimilar(input: string, flags: SimilarFlags): Promise<void> {
  const result = await withStore(flags, false, async (store) => {
    const subject = await subjectOf(store, input);
    return withTimeLimit(store, flags.timeout, (limited) => findSimilar(limited, subject, flags.top, flags.where));
  });
  await show(flags, result, () => similarLines(result));
}
