// The servers of a ClickHouse store, and their tables. faultline itself sends each run to its shard and each query to all
// of them, so they need no cluster definition and no Keeper.
import { ClickHouseLogLevel, createClient, type ClickHouseClient } from '@clickhouse/client';
import { messageOf, UsageError } from '../../../model/errors.ts';
import { minutes } from '../../../model/time.ts';
import { plural } from '../../../model/words.ts';
import { BUG_COLUMNS, RUN_CONTENT, RUN_SUMMARY, type Columns, type StoredRow } from '../columns.ts';
import { refuseNewerFormat, STORE_FORMAT, StoreError } from '../store.ts';
import { literal } from './sql.ts';

const ADDRESS = /^clickhouse(s?):\/\/(?:([^:@/]*)(?::(.*))?@)?([^/@]+)(?:\/(\w*))?$/;
const HOST = /^([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?$/i;

export interface ShardedCluster {
  name: string;
  database: string;
  shards: Shard[];
}

/** Reads `clickhouse[s]://[USER[:PASSWORD]@]HOST[:PORT][,HOST[:PORT]…][/DATABASE]`. */
export function connect(location: string): ShardedCluster {
  const [, secure, user, password, hostList = '', path] = ADDRESS.exec(location) ?? [];
  const hosts = hostList.split(',').map((text) => {
    const [, host, port = secure ? '8443' : '8123'] = HOST.exec(text) ?? [];
    // The address is not repeated, since it may hold a password.
    if (!host || !URL.canParse(`http://${host}:${port}`)) {
      throw new UsageError(
        'give a ClickHouse store as clickhouse://[USER[:PASSWORD]@]HOST:PORT[,HOST:PORT…]/DATABASE.',
      );
    }
    return `${host}:${port}`;
  });
  const database = path || 'faultline';
  const shards = hosts.map((host) => {
    const client = createClient({
      url: `http${secure}://${host}`,
      username: user ? decoded(user) : 'default',
      password: password === undefined ? (process.env.CLICKHOUSE_PASSWORD ?? '') : decoded(password),
      request_timeout: minutes(10),
      // Analysing a large run can keep this process from noticing that the server has closed an idle connection.
      keep_alive: { enabled: false },
      log: { level: ClickHouseLogLevel.OFF },
      clickhouse_settings: { output_format_json_quote_64bit_integers: 0, max_query_size: String(2 ** 26) },
    });
    return new Shard(host, client);
  });
  return { name: `clickhouse${secure}://${hosts.join(',')}/${database}`, database, shards };
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The server gives up by itself on a query whose client has gone. */
const MOST_QUERY_SECONDS = 600;

export class Shard {
  constructor(
    readonly host: string,
    private readonly client: ClickHouseClient,
  ) {}

  async *stream<T>(query: string, signal?: AbortSignal): AsyncGenerator<T> {
    signal?.throwIfAborted();
    const queryId = crypto.randomUUID();
    try {
      const result = await this.client.query({
        query,
        query_id: queryId,
        format: 'JSONEachRow',
        abort_signal: signal,
        clickhouse_settings: { max_execution_time: MOST_QUERY_SECONDS },
      });
      for await (const rows of result.stream()) {
        signal?.throwIfAborted();
        for (const row of rows) yield row.json<T>();
      }
    } catch (error) {
      if (!signal?.aborted) throw this.failure(error);
      await this.command(`KILL QUERY WHERE query_id = '${queryId}' ASYNC`).catch(() => {});
      throw signal.reason;
    }
  }

  async select<T>(query: string, signal?: AbortSignal): Promise<T[]> {
    const rows: T[] = [];
    for await (const row of this.stream<T>(query, signal)) rows.push(row);
    return rows;
  }

  async command(query: string): Promise<void> {
    await this.client.command({ query }).catch((error: unknown) => Promise.reject(this.failure(error)));
  }

  async insert(table: string, values: StoredRow[]): Promise<void> {
    await this.client
      .insert({ table, values, format: 'JSONEachRow' })
      .catch((error: unknown) => Promise.reject(this.failure(error)));
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private failure(error: unknown): StoreError {
    const reason = messageOf(error).split('\n')[0] || (error as NodeJS.ErrnoException).code;
    return new StoreError(`ClickHouse at ${this.host}: ${reason}`);
  }
}

const TYPES = { text: 'String', time: 'Int64', list: 'Array(String)' };
export const DAY = 'intDiv(finished, 86400000)';

interface About {
  format: number;
  shards: number;
}

/** Makes sure that every shard holds a store that this version understands, and that none was left out. */
export async function prepare({ name, database, shards }: ShardedCluster, create: boolean): Promise<void> {
  const found = await Promise.all(shards.map((shard) => readAbout(shard, database)));
  for (const about of found) {
    if (!about) continue;
    refuseNewerFormat(name, about.format);
    if (about.shards > shards.length) {
      throw new UsageError(
        `${name} names ${plural(shards.length, 'shard')}, but the store has ${about.shards}; list them all.`,
      );
    }
  }
  if (found.every((about) => about?.shards === shards.length)) return;
  if (!create) {
    const empty = shards[found.indexOf(undefined)];
    if (empty)
      throw new UsageError(`there is no CI store ${database} on ${empty.host}; \`faultline ci ingest\` makes one.`);
    return;
  }
  for (const shard of shards) {
    for (const statement of definitions(database)) await shard.command(statement);
    await shard.insert(`\`${database}\`.about`, [{ format: STORE_FORMAT, shards: shards.length }]);
  }
}

async function readAbout(shard: Shard, database: string): Promise<About | undefined> {
  const tables = await shard.select(
    `SELECT name FROM system.tables WHERE database = ${literal(database)} AND name = 'about'`,
  );
  if (tables.length === 0) return undefined;
  const newest = `SELECT \`format\`, shards FROM \`${database}\`.about ORDER BY \`format\` DESC, shards DESC LIMIT 1`;
  return (await shard.select<About>(newest))[0];
}

function definitions(database: string): string[] {
  const table = (name: string): string => `CREATE TABLE IF NOT EXISTS \`${database}\`.${name}`;
  const declared = (columns: Columns): string =>
    Object.entries(columns)
      .map(([name, type]) => `${name} ${TYPES[type]}`)
      .join(', ');
  return [
    `CREATE DATABASE IF NOT EXISTS \`${database}\``,
    // A run is one row, so it is stored whole or not at all. Rows are large, hence the small granules.
    `${table('runs')} (${declared({ ...RUN_SUMMARY, ...RUN_CONTENT })})
     ENGINE = ReplacingMergeTree() PARTITION BY ${DAY} ORDER BY (finished, key) SETTINGS index_granularity = 16`,
    `${table('bugs')} (${declared(BUG_COLUMNS)}, imported Int64) ENGINE = ReplacingMergeTree(imported) ORDER BY key`,
    `${table('about')} (\`format\` UInt32, shards UInt32) ENGINE = MergeTree() ORDER BY \`format\``,
  ];
}
