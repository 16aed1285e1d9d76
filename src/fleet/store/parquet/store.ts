// The embedded store: Parquet files in a folder (see folder.ts), read by DuckDB.
import { existsSync, readdirSync } from 'node:fs';
import { messageOf, UsageError } from '../../../model/errors.ts';
import type { Time } from '../../../model/time.ts';
import {
  runKey,
  type Bug,
  type BugRecord,
  type CiRun,
  type RunId,
  type RunOutcome,
  type RunRecord,
} from '../../run.ts';
import {
  BUG_METADATA,
  HAS_PAYLOAD,
  IS,
  namesOf,
  oldestFirst,
  parseVariants,
  payloadsOf,
  recordOf,
  RUN_METADATA,
  type StoredRow,
} from '../columns.ts';
import {
  StoreError,
  type Holder,
  type JobTotals,
  type LineHits,
  type LineQuery,
  type ListName,
  type OnHit,
  type RunText,
  type Selection,
  type Store,
  type TraitCount,
} from '../store.ts';
import {
  among,
  conditionOf,
  grepSql,
  openDatabase,
  parquetFiles,
  type DuckConnection,
  type DuckDatabase,
  type SqlParameters,
} from './duckdb.ts';
import { cataloguePaths, gramsPath, parquetPath, PARTS, readManifest, type StoreManifest } from './folder.ts';
import { mayHold } from './grams.ts';
import type { StoreWriter } from './writer.ts';

export async function openParquet(folder: string, create: boolean): Promise<Store> {
  const exists = readManifest(folder) !== undefined;
  const store = new ParquetStore(folder, await openDatabase());
  if (exists) return store;
  if (!create) throw new UsageError(`there is no CI store in ${folder}; \`faultline ci ingest\` makes one.`);
  const isOurs = (name: string): boolean =>
    /^(?:lock|manifest|lost\+found)\b/.test(name) || PARTS.some((part) => part === name);
  if (existsSync(folder) && !readdirSync(folder).every(isOurs)) {
    throw new UsageError(`${folder} holds other files and is no CI store; give a new or empty folder.`);
  }
  await store.change(async (writer) => writer.commit());
  return store;
}

/** Bounds the memory of a search that matches everywhere. */
const BATCHES_AT_ONCE = 32;

/** One consistent state of the store. */
interface Snapshot {
  connection: DuckConnection;
  manifest: StoreManifest;
}

class ParquetStore implements Store {
  constructor(
    readonly name: string,
    private readonly database: DuckDatabase,
    private readonly signal?: AbortSignal,
  ) {}

  until(signal: AbortSignal): Store {
    return new ParquetStore(this.name, this.database, signal);
  }

  async close(): Promise<void> {
    this.database.close();
  }

  async change<T>(work: (writer: StoreWriter) => Promise<T>): Promise<T> {
    return (await import('./writer.ts')).write(this.database, this.name, work);
  }

  addRuns(runs: RunRecord[]): Promise<number> {
    return this.change((writer) => writer.addRuns(runs));
  }

  replaceRuns(runs: RunRecord[]): Promise<void> {
    return this.change((writer) => writer.replaceRuns(runs));
  }

  addBugs(bugs: BugRecord[]): Promise<number> {
    return this.change((writer) => writer.addBugs(bugs));
  }

  tidy(): Promise<void> {
    return this.change((writer) => writer.tidy());
  }

  prune(time: Time): Promise<number> {
    return this.change((writer) => writer.prune(time));
  }

  find(ids: RunId[]): Promise<CiRun[]> {
    const sql = `SELECT ${namesOf(RUN_METADATA)} FROM runs WHERE ${among('key', 'keys')}`;
    return this.query('catalogue', {}, sql, { keys: ids.map(runKey).join('\n') });
  }

  report(id: RunId): Promise<string | undefined> {
    return this.read(async (snapshot) => {
      const [batch] = await this.batches(snapshot, 'key = $key', { key: runKey(id) });
      if (batch === undefined) return undefined;
      const sql = `SELECT report FROM ${this.batchFiles([batch])} WHERE job = $job AND buildId = $buildId`;
      return (await snapshot.connection.select<{ report: string }>(sql, { ...id }))[0]?.report;
    });
  }

  async record(id: RunId): Promise<RunRecord | undefined> {
    const selection = { runs: [runKey(id)] };
    const [summary] = await this.query<StoredRow>('catalogue', selection, 'FROM runs');
    const [content] = await this.query<StoredRow>('batches', selection, 'FROM runs');
    return summary && content && recordOf({ ...summary, ...content });
  }

  async payloads(): Promise<(RunId & { payload: string })[]> {
    return payloadsOf(
      await this.query('catalogue', {}, `SELECT job, buildId, variants FROM runs WHERE ${HAS_PAYLOAD}`),
    );
  }

  async jobs(selection: Selection): Promise<JobTotals[]> {
    const rows = await this.query<Omit<JobTotals, 'variants'> & { variants: string }>(
      'catalogue',
      selection,
      `SELECT job, max(variants) AS variants, count(*) AS runs, count_if(${IS.failed}) AS failed,
              count_if(${IS.passed}) AS passed, min(finished) AS oldest, max(finished) AS newest
       FROM runs GROUP BY job`,
    );
    return rows.map((row) => ({ ...row, variants: parseVariants(row.variants).variants }));
  }

  async outcomes(selection: Selection): Promise<RunOutcome[]> {
    const sql = 'SELECT job, buildId, state, finished, cause, title FROM runs';
    return (await this.query<RunOutcome>('catalogue', selection, sql)).sort(oldestFirst);
  }

  async finishTimes(selection: Selection): Promise<Time[]> {
    const sql = 'SELECT list(finished) AS times FROM runs';
    return (await this.query<{ times: Time[] | null }>('catalogue', selection, sql))[0]?.times ?? [];
  }

  async runs(selection: Selection, most: number): Promise<CiRun[]> {
    const sql = `SELECT ${namesOf(RUN_METADATA)} FROM runs ORDER BY finished DESC LIMIT ${most}`;
    return (await this.query<CiRun>('catalogue', selection, sql)).sort(oldestFirst).reverse();
  }

  async tally(list: ListName, selection: Selection): Promise<Map<string, number>> {
    const sql = `SELECT value, count(*) AS runs FROM (SELECT unnest(${list}) AS value FROM runs) GROUP BY value`;
    const rows = await this.query<{ value: string; runs: number }>(partWith(list), selection, sql);
    return new Map(rows.map(({ value, runs }) => [value, runs]));
  }

  holders(list: ListName, selection: Selection, values?: string[]): Promise<Holder[]> {
    const sql = values
      ? `SELECT job, buildId, list(value) AS "values" FROM (SELECT job, buildId, unnest(${list}) AS value FROM runs)
         WHERE ${among('value', 'values')} GROUP BY job, buildId`
      : `SELECT job, buildId, ${list} AS "values" FROM runs WHERE len(${list}) > 0`;
    return this.query(partWith(list), selection, sql, { values: values?.join('\n') });
  }

  traitCounts(selection: Selection, traits?: string[]): Promise<TraitCount[]> {
    const sql = `
      SELECT trait, count_if(kind > 0) AS failed, count_if(kind = 2) AS unexplained, count_if(kind = 0) AS harmless
      FROM (SELECT unnest(traits) AS trait, if(cause = '', 2, 1) AS kind FROM runs WHERE ${IS.failed}
            UNION ALL SELECT unnest(noise), 0 FROM runs)
      GROUP BY trait HAVING ${traits ? among('trait', 'traits') : 'unexplained > 0'}`;
    return this.query('catalogue', selection, sql, { traits: traits?.join('\n') });
  }

  bugs(): Promise<Bug[]> {
    return this.read(async ({ connection, manifest: { bugs } }) =>
      bugs ? connection.select<Bug>(`SELECT ${namesOf(BUG_METADATA)} FROM ${this.bugFile(bugs)}`) : [],
    );
  }

  grepRuns(texts: RunText[], query: LineQuery, selection: Selection, onHit: OnHit<CiRun>): Promise<void> {
    const [condition, parameters] = conditionOf(selection);
    const mayMatch = mayHold(query.literals);
    return this.read(async (snapshot) => {
      const selected = await this.batches(snapshot, condition, parameters);
      const batches = selected.filter((batch) => mayMatch(gramsPath(this.name, batch)));
      for (let start = 0; start < batches.length; start += BATCHES_AT_ONCE) {
        const source = `(FROM ${this.batchFiles(batches.slice(start, start + BATCHES_AT_ONCE))} WHERE ${condition})`;
        for (const text of texts) {
          const sql = grepSql(source, RUN_METADATA, text, query);
          await snapshot.connection.forEachRow<CiRun & LineHits>(
            sql,
            { ...parameters, regex: query.regex },
            ({ numbers, window, ...run }) => onHit(run, { numbers, window }, text),
          );
        }
      }
    });
  }

  grepBugs(query: LineQuery, onHit: OnHit<Bug>): Promise<void> {
    return this.read(async ({ connection, manifest: { bugs } }) => {
      if (!bugs) return;
      const sql = grepSql(this.bugFile(bugs), BUG_METADATA, 'text', query);
      await connection.forEachRow<Bug & LineHits>(sql, { regex: query.regex }, ({ numbers, window, ...bug }) =>
        onHit(bug, { numbers, window }, 'text'),
      );
    });
  }

  /** Runs `sql`, in which `runs` stands for the selected rows of the catalogue or of the batches. */
  private query<T>(
    part: 'catalogue' | 'batches',
    selection: Selection,
    sql: string,
    own?: SqlParameters,
  ): Promise<T[]> {
    const [condition, parameters] = conditionOf(selection);
    return this.read(async (snapshot) => {
      const paths =
        part === 'catalogue'
          ? cataloguePaths(this.name, snapshot.manifest.catalogue)
          : (await this.batches(snapshot, condition, parameters)).map((name) => parquetPath(this.name, part, name));
      if (paths.length === 0) return [];
      const runs = `WITH runs AS NOT MATERIALIZED (FROM ${parquetFiles(paths)} WHERE ${condition})`;
      return snapshot.connection.select<T>(`${runs} ${sql}`, { ...parameters, ...own });
    });
  }

  private async batches(
    { connection, manifest }: Snapshot,
    condition: string,
    parameters: SqlParameters,
  ): Promise<string[]> {
    if (manifest.catalogue.length === 0) return [];
    const sql = `SELECT DISTINCT batch FROM ${parquetFiles(cataloguePaths(this.name, manifest.catalogue))} WHERE ${condition}`;
    return (await connection.select<{ batch: string }>(sql, parameters)).map(({ batch }) => batch);
  }

  private batchFiles(batches: string[]): string {
    return parquetFiles(batches.map((batch) => parquetPath(this.name, 'batches', batch)));
  }

  private bugFile(name: string): string {
    return parquetFiles([parquetPath(this.name, 'bugs', name)]);
  }

  /** A writer may remove files that this read has yet to open; it then starts over on the newer state. */
  private async read<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
    for (;;) {
      const manifest = readManifest(this.name);
      if (!manifest) throw new StoreError(`the CI store in ${this.name} has been removed.`);
      try {
        return await this.database.withConnection(this.signal, (connection) => work({ connection, manifest }));
      } catch (error) {
        this.signal?.throwIfAborted();
        if (JSON.stringify(readManifest(this.name)) !== JSON.stringify(manifest)) continue;
        throw new StoreError(`cannot query ${this.name}: ${messageOf(error).split('\n')[0]}`);
      }
    }
  }
}

function partWith(list: ListName): 'catalogue' | 'batches' {
  return list === 'traits' ? 'catalogue' : 'batches';
}
