// An in-memory DuckDB, used only to read and write Parquet: a database file would lock other processes out.
import { createRequire } from 'node:module';
import type * as DuckDb from '@duckdb/node-api';
import { messageOf, UsageError } from '../../../model/errors.ts';
import type { Columns, Row } from '../columns.ts';

export type Database = DuckDb.DuckDBInstance;
export type Connection = DuckDb.DuckDBConnection;
/** Users' text reaches a statement only as one of these, each named `$name` there. */
export type Parameters = Record<string, string | number | undefined>;

const SETTINGS = {
  // Parquet and JSON are built in; nothing is ever fetched.
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  // By default it would spill into the working directory, and cache whole files.
  temp_directory: '',
  enable_external_file_cache: 'false',
};

export async function openDatabase(): Promise<Database> {
  let duckdb: typeof DuckDb;
  try {
    duckdb = createRequire(import.meta.url)('@duckdb/node-api') as typeof DuckDb;
  } catch (error) {
    throw new UsageError(
      `the embedded CI store needs the optional package @duckdb/node-api, which did not load (${messageOf(error).split('\n')[0]}). ` +
        'Install faultline again without --omit=optional, or use --store clickhouse://….',
    );
  }
  return duckdb.DuckDBInstance.create(':memory:', SETTINGS);
}

export async function withConnection<T>(
  database: Database,
  signal: AbortSignal | undefined,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  const connection = await database.connect();
  // An interrupt that comes between two statements is forgotten, so it is repeated.
  const watch = signal && setInterval(() => signal.aborted && connection.interrupt(), 20);
  try {
    return await work(connection);
  } finally {
    clearInterval(watch);
    connection.closeSync();
  }
}

function bound(sql: string, parameters: Parameters): Record<string, string | number> {
  const names = [...sql.matchAll(/'[^']*'|\$(\w+)/g)].flatMap(([, name]) => name ?? []);
  return Object.fromEntries(names.map((name) => [name, parameters[name] ?? '']));
}

export async function execute(connection: Connection, sql: string, parameters: Parameters = {}): Promise<void> {
  await connection.run(sql, bound(sql, parameters));
}

/** All rows, in no order. They cross as one JSON text, which is several times quicker than value by value. */
export async function select<T>(connection: Connection, sql: string, parameters: Parameters = {}): Promise<T[]> {
  const asJson = `SELECT string_agg(to_json(result), ',') FROM (${sql}) result`;
  const reader = await connection.runAndReadAll(asJson, bound(sql, parameters));
  return JSON.parse(`[${String(reader.value(0, 0) ?? '')}]`) as T[];
}

/** For results that may be too large to hold. */
export async function* stream<T>(connection: Connection, sql: string, parameters: Parameters): AsyncGenerator<T> {
  const result = await connection.stream(`SELECT to_json(result) FROM (${sql}) result`, bound(sql, parameters));
  for await (const chunk of result) {
    const column = chunk.getColumnVector(0);
    for (let row = 0; row < chunk.rowCount; row++) yield JSON.parse(String(column.getItem(row))) as T;
  }
}

/** Makes `rows` the table `incoming`, which lasts as long as the connection. */
export async function loadIncoming(connection: Connection, columns: Columns, rows: Row[]): Promise<void> {
  const entries = Object.entries(columns);
  const declared = entries.map(([name, type]) => `${name} ${type === 'time' ? 'BIGINT' : 'VARCHAR'}`);
  await connection.run(`CREATE OR REPLACE TEMP TABLE appended (${declared.join(', ')})`);
  const appender = await connection.createAppender('appended', 'main', 'temp');
  for (const row of rows) {
    for (const [name] of entries) {
      const value = row[name]!;
      if (typeof value === 'number') appender.appendBigInt(BigInt(Math.round(value)));
      else appender.appendVarchar(Array.isArray(value) ? value.join('\n') : value);
    }
    appender.endRow();
  }
  appender.closeSync();
  const selected = entries.map(([name, type]) =>
    type === 'list' ? `if(${name} = '', [], string_split(${name}, chr(10))) AS ${name}` : name,
  );
  await connection.run(`CREATE OR REPLACE TEMP VIEW incoming AS SELECT ${selected.join(', ')} FROM appended`);
}

/** A SQL string, for paths. */
export function quoted(path: string): string {
  return `'${path.replaceAll("'", "''")}'`;
}

export function parquetFiles(paths: string[]): string {
  const patterns = paths.map((path) => quoted(path.replace(/[*?[]/g, '[$&]')));
  return `read_parquet([${patterns.join(', ')}], hive_partitioning = false)`;
}

/** The condition that `column` is one of the lines of parameter `name`. */
export function among(column: string, name: string): string {
  return `${column} IN (SELECT unnest(string_split($${name}, chr(10))))`;
}
