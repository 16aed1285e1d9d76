// The commands that read runs or bugs from outside the CI store: `ingest`, `bugs` and `similar`.
import { readBugs } from '../../fleet/bugs.ts';
import { findRuns, ingest, reanalyzeStored, type IngestOptions } from '../../fleet/ingest/ingest.ts';
import { subjectOf } from '../../fleet/ingest/subject.ts';
import { withTimeLimit } from '../../fleet/store/store.ts';
import { similarLines } from '../../fleet/text/similar.ts';
import { findSimilar } from '../../fleet/triage/similar.ts';
import { describeTotals } from '../../fleet/wording.ts';
import { compareText } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { formatCount, plural, shorten } from '../../model/words.ts';
import { warn } from '../output.ts';
import { startProgress } from '../progress.ts';
import { show, withStore, type QueryFlags, type StoreFlags } from './ci-store.ts';

export interface IngestFlags extends StoreFlags {
  newest: number;
  concurrency: number;
  keepDamaged?: boolean;
  reanalyze?: boolean;
  payload?: string;
}

export async function runIngest(inputs: string[], flags: IngestFlags): Promise<void> {
  const sources = await findRuns(inputs, flags.newest, warn);
  const isOfStore = inputs.length === 0;
  if (isOfStore && (!flags.reanalyze || flags.payload)) {
    throw new UsageError(
      'give a folder or a URL of runs. Only --reanalyze, without --payload, works on the whole store.',
    );
  }
  if (!isOfStore && sources.length === 0) throw new UsageError('no input holds a run.');
  const progress = startProgress();
  await withStore(flags, !isOfStore, async (store) => {
    const options: IngestOptions = {
      ...flags,
      onSkip(location, reason) {
        progress.clear();
        warn(`skipped ${location}: ${reason.replace(/\.$/, '')}.`);
      },
      onProgress: (done, { found, added }) =>
        progress.update(`${formatCount(done)} of ${plural(found, 'run')}; ${formatCount(added)} stored`, done, found),
    };
    const work = isOfStore ? reanalyzeStored(store, options) : ingest(store, sources, options);
    const totals = await work.finally(() => progress.clear());
    await show(flags, totals, () => [describeTotals(totals, store.name)]);
    if (totals.found > 0 && totals.broken === totals.found) process.exitCode = 2;
  });
}

export interface BugsFlags extends StoreFlags {
  linkPrefix?: string;
}

export async function runBugs(inputs: string[], flags: BugsFlags): Promise<void> {
  if (inputs.length === 0) return listBugs(flags);
  const bugs = await readBugs(inputs, { ...flags, onProblem: (message) => warn(`skipped ${message}`) });
  if (bugs.length === 0) throw new UsageError('no bug could be read.');
  await withStore(flags, true, async (store) => {
    const changed = await store.addBugs(bugs);
    await store.tidy();
    const summary = `Read ${plural(bugs.length, 'bug')}; ${formatCount(changed)} new or changed in ${store.name}.`;
    await show(flags, { read: bugs.length, changed }, () => [summary]);
  });
}

async function listBugs(flags: StoreFlags): Promise<void> {
  const bugs = (await withStore(flags, false, (store) => store.bugs())).sort((a, b) => compareText(a.key, b.key));
  const lines = bugs.map(({ key, status, cause, title }) =>
    [key, status, cause, shorten(title, 100)].filter(Boolean).join('  '),
  );
  await show(flags, { bugs }, () => (bugs.length > 0 ? lines : ['No bugs are stored.']));
}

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
