// Every change to a Parquet store. Each runs under the lock, writes new files, and commits by replacing the manifest.
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from '../../../model/collections.ts';
import { messageOf, UsageError } from '../../../model/errors.ts';
import { formatDuration, minutes, type Time } from '../../../model/time.ts';
import { runKey, type BugRecord, type RunRecord } from '../../run.ts';
import {
  BUG_COLUMNS,
  changedBugs,
  namesOf,
  RUN_CONTENT,
  RUN_METADATA,
  RUN_SUMMARY,
  runRow,
  type StoredRow,
} from '../columns.ts';
import { STORE_FORMAT } from '../store.ts';
import { among, parquetFiles, quoted, type DuckConnection, type DuckDatabase, type SqlParameters } from './duckdb.ts';
import {
  cataloguePaths,
  flush,
  gramsPath,
  parquetPath,
  PARTS,
  readManifest,
  writeManifest,
  type StoreManifest,
  type StorePart,
} from './folder.ts';
import { buildGrams } from './grams.ts';

/** A catalogue file of this many runs is not merged again. */
const FULL_CATALOGUE_RUNS = 8192;
const MOST_SMALL_CATALOGUES = 24;
const NAME_LENGTH = 16;

const newName = (): string => randomBytes(NAME_LENGTH / 2).toString('hex');

export async function write<T>(
  database: DuckDatabase,
  folder: string,
  change: (writer: StoreWriter) => Promise<T>,
): Promise<T> {
  try {
    for (const part of PARTS) mkdirSync(join(folder, part), { recursive: true });
    return await database.withConnection(undefined, (connection) =>
      withLock(connection, folder, async () => {
        const writer = new StoreWriter(connection, folder);
        try {
          return await change(writer);
        } finally {
          writer.discardUncommitted();
        }
      }),
    );
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(
      `cannot write to ${folder}: ${messageOf(error).split('\n')[0]}. What was stored before is intact.`,
    );
  }
}

export class StoreWriter {
  private manifest: StoreManifest;
  private uncommitted: string[] = [];

  constructor(
    private readonly connection: DuckConnection,
    private readonly folder: string,
  ) {
    this.manifest = readManifest(folder) ?? { format: STORE_FORMAT, catalogue: [] };
  }

  commit(change: Partial<StoreManifest> = {}): void {
    for (const path of this.uncommitted) flush(path);
    const manifest = { ...this.manifest, ...change };
    writeManifest(this.folder, manifest);
    this.manifest = manifest;
    this.uncommitted = [];
  }

  discardUncommitted(): void {
    for (const path of this.uncommitted) rmSync(path, { force: true });
  }

  async addRuns(runs: RunRecord[]): Promise<number> {
    const fresh = new Map(runs.map((run) => [runKey(run), run]));
    const keys = [...fresh.keys()].join('\n');
    for (const key of await this.fromCatalogue('key', among('key', 'keys'), { keys })) fresh.delete(key);
    if (fresh.size === 0) return 0;

    this.commit({ catalogue: [...this.manifest.catalogue, await this.writeBatch([...fresh.values()])] });
    await this.mergeCatalogues(MOST_SMALL_CATALOGUES);
    return fresh.size;
  }

  async replaceRuns(runs: RunRecord[]): Promise<void> {
    const kept = await this.without(among(`job || '/' || buildId`, 'keys'), { keys: runs.map(runKey).join('\n') });
    this.commit({ catalogue: [...kept, await this.writeBatch(runs)] });
    await this.mergeCatalogues(MOST_SMALL_CATALOGUES);
    await this.sweep();
  }

  private async writeBatch(runs: RunRecord[]): Promise<StoreManifest['catalogue'][number]> {
    const name = newName();
    const rows = runs.map(runRow);
    await this.connection.loadIncoming({ ...RUN_SUMMARY, ...RUN_CONTENT }, rows);
    await this.copy('batches', name, `SELECT ${namesOf(RUN_METADATA)}, ${namesOf(RUN_CONTENT)} FROM incoming`);
    await this.copy('catalogue', name, `SELECT ${namesOf(RUN_SUMMARY)}, '${name}' AS batch FROM incoming`);
    const grams = buildGrams(rows.flatMap((row) => [row.junit as string, row.buildLog as string]));
    writeFileSync(this.pending(gramsPath(this.folder, name)), grams);
    return { name, runs: rows.length };
  }

  async addBugs(bugs: BugRecord[]): Promise<number> {
    const stored = this.manifest.bugs && parquetFiles([parquetPath(this.folder, 'bugs', this.manifest.bugs)]);
    const rows = changedBugs(bugs, stored ? await this.connection.select<StoredRow>(`FROM ${stored}`) : []);
    if (rows.length === 0) return 0;
    const name = newName();
    await this.connection.loadIncoming(BUG_COLUMNS, rows);
    const kept = stored ? `UNION ALL FROM ${stored} WHERE key NOT IN (SELECT key FROM incoming)` : '';
    await this.copy('bugs', name, `FROM incoming ${kept}`);
    this.commit({ bugs: name });
    return rows.length;
  }

  async tidy(): Promise<void> {
    await this.mergeCatalogues(1);
    await this.sweep();
  }

  async prune(time: Time): Promise<number> {
    const catalogue = await this.without(`finished < ${Math.round(time)}`);
    const removed = countRuns(this.manifest.catalogue) - countRuns(catalogue);
    if (removed === 0) return 0;
    this.commit({ catalogue });
    await this.sweep();
    return removed;
  }

  /** Writes what the store would be without the runs that meet `condition`, and returns that catalogue. */
  private async without(condition: string, parameters?: SqlParameters): Promise<StoreManifest['catalogue']> {
    const touched = new Set(await this.fromCatalogue('batch', condition, parameters));
    if (touched.size === 0) return this.manifest.catalogue;
    const suffix = newName();
    const others = `NOT (${condition})`;
    const mixed = (await this.fromCatalogue('batch', others, parameters)).filter((batch) => touched.has(batch));
    for (const batch of mixed) {
      const name = batch.slice(0, NAME_LENGTH) + suffix;
      await this.copy(
        'batches',
        name,
        `FROM ${parquetFiles([parquetPath(this.folder, 'batches', batch)])} WHERE ${others}`,
        parameters,
      );
      linkSync(gramsPath(this.folder, batch), this.pending(gramsPath(this.folder, name)));
    }
    const renamed = `if(${among('batch', 'mixed')}, batch[:${NAME_LENGTH}] || '${suffix}', batch) AS batch`;
    const catalogue: StoreManifest['catalogue'] = [];
    for (const file of this.manifest.catalogue) {
      const kept = `FROM ${this.source([file])} WHERE ${others}`;
      const [counted] = await this.connection.select<{ runs: number }>(`SELECT count(*) AS runs ${kept}`, parameters);
      const runs = counted?.runs ?? 0;
      // The runs of one batch are all in one file, so a file that loses none has none to rename.
      const name = runs === file.runs ? file.name : newName();
      if (runs > 0 && name !== file.name) {
        await this.copy('catalogue', name, `SELECT * REPLACE (${renamed}) ${kept}`, {
          ...parameters,
          mixed: mixed.join('\n'),
        });
      }
      if (runs > 0) catalogue.push({ name, runs });
    }
    return catalogue;
  }

  private async mergeCatalogues(mostSmall: number): Promise<void> {
    const small = this.manifest.catalogue.filter(({ runs }) => runs < FULL_CATALOGUE_RUNS);
    if (small.length <= mostSmall) return;
    const merged = { name: newName(), runs: countRuns(small) };
    await this.copy('catalogue', merged.name, `FROM ${this.source(small)}`);
    this.commit({ catalogue: [...this.manifest.catalogue.filter((file) => !small.includes(file)), merged] });
    for (const path of cataloguePaths(this.folder, small)) rmSync(path, { force: true });
  }

  /** Removes the files that the manifest does not lead to. */
  private async sweep(): Promise<void> {
    const live: Record<StorePart, Set<string | undefined>> = {
      catalogue: new Set(this.manifest.catalogue.map(({ name }) => name)),
      batches: new Set(await this.fromCatalogue('batch', 'true')),
      bugs: new Set([this.manifest.bugs]),
    };
    for (const part of PARTS) {
      for (const file of readdirSync(join(this.folder, part))) {
        const name = /^([\da-f]{16,})\.(?:parquet|grams)$/.exec(file)?.[1];
        if (name && !live[part].has(name)) rmSync(join(this.folder, part, file));
      }
    }
  }

  private source(files: StoreManifest['catalogue']): string {
    return parquetFiles(cataloguePaths(this.folder, files));
  }

  private async fromCatalogue(column: string, condition: string, parameters?: SqlParameters): Promise<string[]> {
    if (this.manifest.catalogue.length === 0) return [];
    const sql = `SELECT DISTINCT ${column} AS value FROM ${this.source(this.manifest.catalogue)} WHERE ${condition}`;
    return (await this.connection.select<{ value: string }>(sql, parameters)).map(({ value }) => value);
  }

  private pending(path: string): string {
    this.uncommitted.push(path);
    return path;
  }

  private async copy(part: StorePart, name: string, query: string, parameters?: SqlParameters): Promise<void> {
    const target = quoted(this.pending(parquetPath(this.folder, part, name)));
    // With PRESERVE_ORDER, a merged file would keep the tiny row groups of its sources, and be slow to open.
    const options = 'FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 6, ROW_GROUP_SIZE 2048, PRESERVE_ORDER false';
    await this.connection.execute(`COPY (${query}) TO ${target} (${options})`, parameters);
  }
}

function countRuns(files: StoreManifest['catalogue']): number {
  return sumBy(files, ({ runs }) => runs);
}

// Node cannot lock files, but DuckDB locks any database that it attaches. The kernel holds that lock, so a writer
// that is killed leaves none behind.

const PATIENCE_MS = minutes(10);

// The kernel's lock is per process, so writers within one take turns here.
let queue: Promise<unknown> = Promise.resolve();

function withLock<T>(connection: DuckConnection, folder: string, work: () => Promise<T>): Promise<T> {
  const turn = queue.then(async () => {
    await acquire(connection, join(folder, 'lock'));
    try {
      return await work();
    } finally {
      await connection.execute('DETACH writer_lock');
    }
  });
  queue = turn.catch(() => {});
  return turn;
}

async function acquire(connection: DuckConnection, path: string): Promise<void> {
  if (!existsSync(path)) await create(connection, path);
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      await connection.execute(`ATTACH ${quoted(path)} AS writer_lock (TYPE duckdb)`);
      return;
    } catch (error) {
      if (!/set lock|another process|already open/i.test(messageOf(error))) throw error;
      if (Date.now() > deadline)
        throw new UsageError(`another writer has held ${path} for ${formatDuration(PATIENCE_MS)}.`);
      await sleep(25);
    }
  }
}

/** Under another name first, since a half-written database could never be attached again. */
async function create(connection: DuckConnection, path: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await connection.execute(`ATTACH ${quoted(draft)} AS draft_lock (TYPE duckdb)`);
    await connection.execute('DETACH draft_lock');
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
