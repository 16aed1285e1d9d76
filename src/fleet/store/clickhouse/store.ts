// The store on ClickHouse. Two writers may both insert a run, on the same shard; until the server merges the two
// rows, reads count it once by its key.
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy, sumBy } from '../../../model/collections.ts';
import { UsageError } from '../../../model/errors.ts';
import { days, minutes, type Time } from '../../../model/time.ts';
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
  BUG_COLUMNS,
  BUG_METADATA,
  changedBugs,
  HAS_PAYLOAD,
  IS,
  namesOf,
  oldestFirst,
  parseVariants,
  payloadsOf,
  recordOf,
  RUN_METADATA,
  runRow,
  type StoredRow,
} from '../columns.ts';
import type {
  Holder,
  JobTotals,
  LineHits,
  LineQuery,
  ListName,
  OnHit,
  RunText,
  Selection,
  Store,
  TraitCount,
} from '../store.ts';
import { connect, DAY, prepare, type Shard, type ShardedCluster } from './shards.ts';
import { among, conditionOf, grepSql, literal } from './sql.ts';

export async function openClickHouse(location: string, create: boolean): Promise<Store> {
  const cluster = connect(location);
  const store = new ClickHouseStore(cluster);
  try {
    await prepare(cluster, create);
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}

class ClickHouseStore implements Store {
  readonly name: string;
  private readonly runTable: string;
  private readonly bugTable: string;

  constructor(
    private readonly cluster: ShardedCluster,
    private readonly signal?: AbortSignal,
  ) {
    this.name = cluster.name;
    this.runTable = `\`${cluster.database}\`.runs`;
    this.bugTable = `\`${cluster.database}\`.bugs`;
  }

  until(signal: AbortSignal): Store {
    return new ClickHouseStore(this.cluster, signal);
  }

  async close(): Promise<void> {
    await this.onEach((shard) => shard.close());
  }

  async addRuns(runs: RunRecord[]): Promise<number> {
    const fresh = new Map(runs.map((run) => [runKey(run), run]));
    for (const run of await this.find(runs)) fresh.delete(runKey(run));
    const byShard = groupBy(fresh.values(), (run) => this.shardOf(runKey(run)));
    await Promise.all([...byShard].map(([shard, own]) => shard.insert(this.runTable, own.map(runRow))));
    return fresh.size;
  }

  /** A merge keeps the row that was inserted last. A run may lie on any shard, since a store can have grown. */
  async replaceRuns(runs: RunRecord[]): Promise<void> {
    for (const shard of this.cluster.shards) {
      const held = await shard.select<{ key: string }>(
        `SELECT key FROM ${this.runTable} WHERE ${among('key', runs.map(runKey))}`,
      );
      const own = runs.filter((run) => held.some(({ key }) => key === runKey(run)));
      if (own.length === 0) continue;
      await shard.insert(this.runTable, own.map(runRow));
      for (const day of new Set(own.map(({ finished }) => Math.floor(finished / days(1))))) {
        await shard.command(`OPTIMIZE TABLE ${this.runTable} PARTITION ${day} FINAL`);
      }
    }
  }

  /** Bugs are few, so every shard has them all and the first is asked. */
  async addBugs(bugs: BugRecord[]): Promise<number> {
    const imported = Date.now();
    const counts = await this.onEach(async (shard) => {
      const rows = changedBugs(
        bugs,
        await shard.select<StoredRow>(`SELECT ${namesOf(BUG_COLUMNS)} FROM ${this.bugTable} FINAL`),
      );
      const stamped = rows.map((row) => ({ ...row, imported }));
      if (rows.length > 0) await shard.insert(this.bugTable, stamped);
      return rows.length;
    });
    return Math.max(...counts);
  }

  async tidy(): Promise<void> {
    // The servers merge their parts by themselves.
  }

  async prune(time: Time): Promise<number> {
    const old = conditionOf({ until: time });
    const counts = await this.onEach(async (shard) => {
      const countOld = (): Promise<{ day: number; runs: number }[]> =>
        shard.select(`SELECT ${DAY} AS day, uniqExact(key) AS runs FROM ${this.runTable} WHERE ${old} GROUP BY day`);
      const found = await countOld();
      for (const { day } of found) {
        const action = days(day + 1) <= time ? `DROP PARTITION ${day}` : `DELETE WHERE ${old}`;
        await shard.command(`ALTER TABLE ${this.runTable} ${action}`);
      }
      // A deletion runs in the background.
      for (const deadline = Date.now() + minutes(10); (await countOld()).length > 0; await sleep(200)) {
        if (Date.now() > deadline) throw new UsageError(`${shard.host} is still deleting; see its system.mutations.`);
      }
      return sumBy(found, ({ runs }) => runs);
    });
    return sumBy(counts, (count) => count);
  }

  find(ids: RunId[]): Promise<CiRun[]> {
    const wanted = among('key', ids.map(runKey));
    return this.selectAll(
      `SELECT ${namesOf(RUN_METADATA)} FROM ${this.runTable} WHERE ${wanted} LIMIT 1 BY job, buildId`,
    );
  }

  async report(id: RunId): Promise<string | undefined> {
    const sql = `SELECT report FROM ${this.runTable} PREWHERE key = ${literal(runKey(id))} LIMIT 1`;
    return (await this.selectAll<{ report: string }>(sql))[0]?.report;
  }

  async record(id: RunId): Promise<RunRecord | undefined> {
    const [row] = await this.selectAll<StoredRow>(
      `SELECT * FROM ${this.runTable} PREWHERE key = ${literal(runKey(id))} LIMIT 1`,
    );
    return row && recordOf(row);
  }

  async payloads(): Promise<(RunId & { payload: string })[]> {
    return payloadsOf(await this.selectAll(`SELECT * FROM (${this.selected('variants', {})}) WHERE ${HAS_PAYLOAD}`));
  }

  async jobs(selection: Selection): Promise<JobTotals[]> {
    const rows = await this.selectAll<Omit<JobTotals, 'variants'> & { json: string }>(
      `SELECT job, max(variants) AS json, count() AS runs, countIf(${IS.failed}) AS failed,
              countIf(${IS.passed}) AS passed, min(finished) AS oldest, max(finished) AS newest
       FROM (${this.selected('variants, state, finished', selection)}) GROUP BY job`,
    );
    return [...groupBy(rows, ({ job }) => job)].map(([job, parts]) => ({
      job,
      variants: parseVariants(parts[0].json).variants,
      runs: sumBy(parts, ({ runs }) => runs),
      failed: sumBy(parts, ({ failed }) => failed),
      passed: sumBy(parts, ({ passed }) => passed),
      oldest: Math.min(...parts.map(({ oldest }) => oldest)),
      newest: Math.max(...parts.map(({ newest }) => newest)),
    }));
  }

  async outcomes(selection: Selection): Promise<RunOutcome[]> {
    return (await this.selectAll<RunOutcome>(this.selected('state, finished, cause, title', selection))).sort(
      oldestFirst,
    );
  }

  async finishTimes(selection: Selection): Promise<Time[]> {
    const sql = `SELECT groupArray(finished) AS times FROM (${this.selected('finished', selection)})`;
    return (await this.selectAll<{ times: Time[] }>(sql)).flatMap(({ times }) => times);
  }

  async runs(selection: Selection, most: number): Promise<CiRun[]> {
    const sql = `SELECT ${namesOf(RUN_METADATA)} FROM ${this.runTable} WHERE ${conditionOf(selection)}
                 ORDER BY finished DESC LIMIT 1 BY job, buildId LIMIT ${most}`;
    return (await this.selectAll<CiRun>(sql)).sort(oldestFirst).reverse().slice(0, most);
  }

  tally(list: ListName, selection: Selection): Promise<Map<string, number>> {
    return this.countValues(list, selection);
  }

  holders(list: ListName, selection: Selection, values?: string[]): Promise<Holder[]> {
    const held = values ? `arrayFilter(value -> ${among('value', values)}, ${list})` : list;
    if (values?.length === 0) return Promise.resolve([]);
    return this.selectAll(
      `SELECT * FROM (${this.selected(`${held} AS \`values\``, selection)}) WHERE notEmpty(\`values\`)`,
    );
  }

  async traitCounts(selection: Selection, traits?: string[]): Promise<TraitCount[]> {
    const [failed, unexplained, harmless] = await Promise.all([
      this.countValues('traits', selection, traits),
      this.countValues('traits', { ...selection, only: 'unexplained' }, traits),
      this.countValues('noise', selection, traits),
    ]);
    const wanted = traits?.filter((trait) => failed.has(trait) || harmless.has(trait)) ?? [...unexplained.keys()];
    return wanted.map((trait) => ({
      trait,
      failed: failed.get(trait) ?? 0,
      unexplained: unexplained.get(trait) ?? 0,
      harmless: harmless.get(trait) ?? 0,
    }));
  }

  bugs(): Promise<Bug[]> {
    return this.cluster.shards[0]!.select(`SELECT ${namesOf(BUG_METADATA)} FROM ${this.bugTable} FINAL`, this.signal);
  }

  async grepRuns(texts: RunText[], query: LineQuery, selection: Selection, onHit: OnHit<CiRun>): Promise<void> {
    const source = `${this.runTable} PREWHERE ${conditionOf(selection)}`;
    await this.onEach(async (shard) => {
      for (const text of texts) {
        const hits = shard.stream<CiRun & LineHits>(grepSql(source, RUN_METADATA, text, query), this.signal);
        for await (const { numbers, window, ...run } of hits) onHit(run, { numbers, window }, text);
      }
    });
  }

  async grepBugs(query: LineQuery, onHit: OnHit<Bug>): Promise<void> {
    const sql = grepSql(`${this.bugTable} FINAL`, BUG_METADATA, 'text', query);
    const hits = this.cluster.shards[0]!.stream<Bug & LineHits>(sql, this.signal);
    for await (const { numbers, window, ...bug } of hits) onHit(bug, { numbers, window }, 'text');
  }

  private async countValues(list: string, selection: Selection, only?: string[]): Promise<Map<string, number>> {
    const rows = await this.selectAll<{ value: string; runs: number }>(
      `SELECT value, count() AS runs FROM (${this.selected(list, selection)}) ARRAY JOIN ${list} AS value
       ${only ? `WHERE ${among('value', only)}` : ''} GROUP BY value`,
    );
    const counts = new Map<string, number>();
    for (const { value, runs } of rows) counts.set(value, (counts.get(value) ?? 0) + runs);
    return counts;
  }

  private selected(columns: string, selection: Selection): string {
    return `SELECT job, buildId, ${columns} FROM ${this.runTable} WHERE ${conditionOf(selection)} LIMIT 1 BY job, buildId`;
  }

  private shardOf(key: string): Shard {
    const { shards } = this.cluster;
    return shards[createHash('sha256').update(key).digest().readUInt32BE() % shards.length]!;
  }

  private onEach<T>(work: (shard: Shard) => Promise<T>): Promise<T[]> {
    return Promise.all(this.cluster.shards.map(work));
  }

  private async selectAll<T>(sql: string): Promise<T[]> {
    return (await this.onEach((shard) => shard.select<T>(sql, this.signal))).flat();
  }
}
