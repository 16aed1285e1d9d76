// The commands that ask or prune the CI store. Unlike those of ci-ingest.ts, they do not load the analyser.
import { storedPayload } from '../../fleet/payload/overview.ts';
import { loadChangelog } from '../../fleet/payload/suspects.ts';
import { parseQuery, pastedQuery } from '../../fleet/search/query.ts';
import { search } from '../../fleet/search/search.ts';
import { openStore } from '../../fleet/store/open.ts';
import { withTimeLimit, type Store } from '../../fleet/store/store.ts';
import { causesLines } from '../../fleet/text/causes.ts';
import { comparisonLines } from '../../fleet/text/compare.ts';
import { searchLines } from '../../fleet/text/search.ts';
import { findCauses } from '../../fleet/triage/causes.ts';
import { compare, type CompareOptions } from '../../fleet/triage/compare.ts';
import { minuteOf, type TextLine } from '../../fleet/wording.ts';
import { sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { toIso, type Time } from '../../model/time.ts';
import { plural, printable } from '../../model/words.ts';
import { renderRuns } from '../../report/runs.ts';
import { print, printJson, terminalWidth, usesColour } from '../output.ts';

export interface StoreFlags {
  store?: string;
  format: 'text' | 'json';
}

export interface QueryFlags extends StoreFlags {
  timeout: number;
}

export async function withStore<T>(flags: StoreFlags, create: boolean, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(flags.store, { create });
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export function query<T>(flags: QueryFlags, work: (store: Store) => Promise<T>): Promise<T> {
  return withStore(flags, false, (store) => withTimeLimit(store, flags.timeout, work));
}

const TIME_FIELD = /^(?:started|finished|since|until|firstSeen|lastSeen|at|start|newestStored|removedBefore)$/;

export function show(flags: StoreFlags, result: object, lines: () => TextLine[]): Promise<void> {
  if (flags.format === 'json') {
    const withTimes = (key: string, value: unknown): unknown =>
      typeof value === 'number' && TIME_FIELD.test(key) ? toIso(value) : value;
    return printJson({ schemaVersion: 1, ...result }, withTimes);
  }
  const bold = (text: string): string => (usesColour() ? `\x1b[1m${text}\x1b[22m` : text);
  const written = lines().map((line) => (typeof line === 'string' ? printable(line) : bold(printable(line.heading))));
  return print(`${written.join('\n')}\n`);
}

const PARAMETERS = [
  'type',
  'name',
  'excludeName',
  'maxAge',
  'until',
  'context',
  'maxMatches',
  'maxBytes',
  'groupBy',
] as const;

export interface SearchFlags extends QueryFlags, Partial<Record<(typeof PARAMETERS)[number], string>> {
  all?: boolean;
}

export async function runSearch(patterns: string[], flags: SearchFlags): Promise<void> {
  const parameters = new URLSearchParams();
  for (const pattern of patterns) {
    for (const [name, value] of pastedQuery(pattern) ?? [['search', pattern]]) parameters.append(name!, value!);
  }
  for (const name of PARAMETERS) if (flags[name] !== undefined) parameters.set(name, flags[name]);
  const asked = parseQuery(parameters);
  const result = await query(flags, (store) => search(store, asked));
  await show(flags, result, () => searchLines(result, asked, flags.all ?? false));
}

export interface CausesFlags extends QueryFlags {
  where?: string;
  all?: boolean;
}

export async function runCauses(flags: CausesFlags): Promise<void> {
  const result = await query(flags, (store) => findCauses(store, flags.where));
  await show(flags, result, () => causesLines(result, flags.all ?? false));
}

export interface CompareFlags extends QueryFlags, CompareOptions {
  fdr: number;
}

export async function runCompare(flags: CompareFlags): Promise<void> {
  const result = await query(flags, (store) => compare(store, { ...flags, falseDiscoveryRate: flags.fdr }));
  await show(flags, result, () => comparisonLines(result, flags));
}

export interface PayloadFlags extends QueryFlags {
  changelog?: string;
  all?: boolean;
}

export async function runPayload(tag: string, flags: PayloadFlags): Promise<void> {
  const changes = flags.changelog === undefined ? undefined : loadChangelog(flags.changelog);
  const overview = await query(flags, (store) => storedPayload(store, tag, changes));
  if (flags.format === 'json') return printJson({ schemaVersion: 1, ...overview });
  return print(renderRuns(overview, { all: flags.all, width: terminalWidth(), colour: usesColour() }));
}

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
