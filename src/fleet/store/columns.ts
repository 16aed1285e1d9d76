// Both stores have the same columns, named as the fields of the records.
import { compareText } from '../../model/collections.ts';
import { runKey, type BugRecord, type RunId, type RunOutcome, type RunRecord, type Variants } from '../run.ts';

export type ColumnType = 'text' | 'time' | 'list';
export type Columns = Record<string, ColumnType>;
export type StoredRow = Record<string, string | number | string[]>;

export const RUN_METADATA: Columns = {
  job: 'text',
  buildId: 'text',
  state: 'text',
  finished: 'time',
  cause: 'text',
  type: 'text',
  started: 'time',
  url: 'text',
  title: 'text',
};
export const RUN_SUMMARY: Columns = { ...RUN_METADATA, key: 'text', variants: 'text', traits: 'list', noise: 'list' };
export const RUN_CONTENT: Columns = {
  passedTests: 'list',
  failedTests: 'list',
  flakedTests: 'list',
  junit: 'text',
  buildLog: 'text',
  report: 'text',
};
export const BUG_METADATA: Columns = {
  key: 'text',
  kind: 'text',
  title: 'text',
  status: 'text',
  url: 'text',
  cause: 'text',
  traits: 'list',
};
export const BUG_COLUMNS: Columns = { ...BUG_METADATA, text: 'text' };

const FAILED = "state IN ('failure', 'error')";
/** Conditions that read the same in both dialects. */
export const IS = { passed: "state = 'success'", failed: FAILED, unexplained: `${FAILED} AND cause = ''` };

export function namesOf(columns: Columns): string {
  return Object.keys(columns).join(', ');
}

// The payload stands in the JSON of the variants, so that a store needs no new column and older ones open as they are.
export const HAS_PAYLOAD = `variants LIKE '%"payload":%'`;

export function runRow({ payload, ...run }: RunRecord): StoredRow {
  return storable({ ...run, key: runKey(run), variants: JSON.stringify({ ...run.variants, payload }) });
}

export function parseVariants(json: string): Pick<RunRecord, 'variants' | 'payload'> {
  const { payload, ...variants } = JSON.parse(json) as Variants & { payload?: string };
  return { variants, payload };
}

export function recordOf({ key: _key, batch: _batch, ...row }: StoredRow): RunRecord {
  return { ...row, ...parseVariants(row.variants as string) } as unknown as RunRecord;
}

export function payloadsOf(rows: (RunId & { variants: string })[]): (RunId & { payload: string })[] {
  return rows.map(({ job, buildId, variants }) => ({ job, buildId, payload: parseVariants(variants).payload! }));
}

function bugRow(bug: BugRecord): StoredRow {
  return storable({ ...bug });
}

/** Databases want well-formed text without NULs; a list's values are one line each, and not empty. */
function storable(row: StoredRow): StoredRow {
  const clean = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, '\ufffd');
  const cleanList = (list: string[]): string[] => list.filter(Boolean).map((text) => clean(text).replaceAll('\n', ' '));
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => {
      if (typeof value === 'number') return [name, value];
      return [name, Array.isArray(value) ? [...new Set(cleanList(value))] : clean(value)];
    }),
  );
}

/** The rows of `bugs` that differ from what is `stored`; of several with one key, the last. */
export function changedBugs(bugs: BugRecord[], stored: StoredRow[]): StoredRow[] {
  const content = (row: StoredRow): string => JSON.stringify(Object.keys(BUG_COLUMNS).map((name) => row[name]));
  const known = new Set(stored.map(content));
  return [...new Map(bugs.map((bug) => [bug.key, bugRow(bug)])).values()].filter((row) => !known.has(content(row)));
}

export function oldestFirst(a: RunOutcome, b: RunOutcome): number {
  return a.finished - b.finished || compareText(a.job, b.job) || compareText(a.buildId, b.buildId);
}
