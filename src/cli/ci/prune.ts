import { minuteOf } from '../../fleet/wording.ts';
import { sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { show, withStore, type StoreFlags } from './common.ts';

export interface PruneFlags extends StoreFlags {
  keep?: number;
  before?: Time;
  dryRun?: boolean;
}

export async function runPrune(flags: PruneFlags): Promise<void> {
  const until = flags.keep === undefined ? flags.before : Math.max(Date.now() - flags.keep, 0);
  if (until === undefined) throw new UsageError('say what to keep: --keep 14d, or --before TIME.');
  const removed = await withStore(flags, false, async (store) =>
    flags.dryRun ? sumBy(await store.jobs({ until }), ({ runs }) => runs) : store.prune(until),
  );
  const summary = `${flags.dryRun ? 'Would remove' : 'Removed'} ${plural(removed, 'run')} that finished before ${minuteOf(until)} UTC.`;
  await show(flags, { removed, removedBefore: until, dryRun: flags.dryRun ?? false }, () => [summary]);
}
