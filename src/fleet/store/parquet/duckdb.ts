// An in-memory DuckDB and its SQL, used only to read and write Parquet: a database file would lock other processes out.
// It is driven through its plain bindings, since the modules of @duckdb/node-api take longer to load than a search runs.
import { createRequire } from 'node:module';
import type * as Bindings from '@duckdb/node-bindings';
import { messageOf, UsageError } from '../../../model/errors.ts';
import { IS, namesOf, type Columns, type StoredRow } from '../columns.ts';
import type { LineQuery, Selection } from '../store.ts';

type Api = typeof Bindings;
/** Users' text reaches a statement only as one of these, each named `$name` there. */
export type SqlParameters = Record<string, string | undefined>;

const SETTINGS = {
  // Parquet and JSON are built in; nothing is ever fetched.
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  // By default it would spill into the working directory, and cache whole files.
  temp_directory: '',
  enable_external_file_cache: 'false',
};

export async function openDatabase(): Promise<DuckDatabase> {
  const api = loadApi();
  const config = api.create_config();
  for (const [name, value] of Object.entries(SETTINGS)) api.set_config(config, name, value);
  return new DuckDatabase(api, await api.open(':memory:', config));
}

function loadApi(): Api {
  try {
    return createRequire(import.meta.url)('@duckdb/node-bindings') as Api;
  } catch (error) {
    throw new UsageError(
      `the embedded CI store needs the optional package @duckdb/node-bindings, which did not load (${messageOf(error).split('\n')[0]}). ` +
        'Install faultline again without --omit=optional, or use --store clickhouse://….',
    );
  }
}

export class DuckDatabase {
  constructor(
    private readonly api: Api,
    private readonly handle: Bindings.Database,
  ) {}

  async withConnection<T>(
    signal: AbortSignal | undefined,
    work: (connection: DuckConnection) => Promise<T>,
  ): Promise<T> {
    signal?.throwIfAborted();
    const handle = await this.api.connect(this.handle);
    // An interrupt that comes between two statements is forgotten, so it is repeated.
    const watch = signal && setInterval(() => signal.aborted && this.api.interrupt(handle), 20);
    try {
      return await work(new DuckConnection(this.api, handle));
    } finally {
      clearInterval(watch);
      this.api.disconnect_sync(handle);
    }
  }

  close(): void {
    this.api.close_sync(this.handle);
  }
}

// A string in a vector is 16 bytes: its length, then either the text itself or 4 bytes of it and a pointer.
const STRING_BYTES = 16;
const MOST_INLINE_BYTES = 12;

export class DuckConnection {
  constructor(
    private readonly api: Api,
    private readonly handle: Bindings.Connection,
  ) {}

  async execute(sql: string, parameters: SqlParameters = {}): Promise<void> {
    await this.withResult(sql, parameters, async () => {});
  }

  /** All rows, in no order. They cross as one JSON text, which is several times quicker than value by value. */
  async select<T>(sql: string, parameters: SqlParameters = {}): Promise<T[]> {
    let json = '';
    const whole = `SELECT coalesce(string_agg(to_json(result), ','), '') FROM (${sql}) result`;
    await this.withResult(whole, parameters, (result) => this.readTexts(result, (text) => (json = text)));
    return JSON.parse(`[${json}]`) as T[];
  }

  /** For results that may be too large for one text. */
  forEachRow<T>(sql: string, parameters: SqlParameters, visit: (row: T) => void): Promise<void> {
    return this.withResult(`SELECT to_json(result) FROM (${sql}) result`, parameters, (result) =>
      this.readTexts(result, (text) => visit(JSON.parse(text) as T)),
    );
  }

  /** Makes `rows` the table `incoming`, which lasts as long as the connection. */
  async loadIncoming(columns: Columns, rows: StoredRow[]): Promise<void> {
    const { api } = this;
    const entries = Object.entries(columns);
    const declared = entries.map(([name, type]) => `${name} ${type === 'time' ? 'BIGINT' : 'VARCHAR'}`);
    await this.execute(`CREATE TEMP TABLE appended (${declared.join(', ')})`);
    const appender = api.appender_create_ext(this.handle, 'temp', 'main', 'appended');
    for (const row of rows) {
      for (const [name] of entries) {
        const value = row[name]!;
        if (typeof value === 'number') api.append_int64(appender, BigInt(Math.round(value)));
        else api.append_varchar(appender, Array.isArray(value) ? value.join('\n') : value);
      }
      api.appender_end_row(appender);
    }
    api.appender_close_sync(appender);
    const selected = entries.map(([name, type]) =>
      type === 'list' ? `if(${name} = '', [], string_split(${name}, chr(10))) AS ${name}` : name,
    );
    await this.execute(`CREATE TEMP VIEW incoming AS SELECT ${selected.join(', ')} FROM appended`);
  }

  private async withResult(
    sql: string,
    parameters: SqlParameters,

    read: (result: Bindings.Result) => Promise<void>,
  ): Promise<void> {
    const { api } = this;
    const statement = await api.prepare(this.handle, sql);
    let result: Bindings.Result | undefined;
    try {
      for (let index = 1; index <= api.nparams(statement); index++) {
        api.bind_varchar(statement, index, parameters[api.parameter_name(statement, index)] ?? '');
      }
      // Not streamed: a stream that fails or is interrupted looks as if it had ended normally.
      result = await api.execute_prepared(statement);
      await read(result);
    } finally {
      if (result) api.destroy_result_sync(result);
      api.destroy_prepare_sync(statement);
    }
  }

  /** Reads a result of one column of text, without nulls. */
  private async readTexts(result: Bindings.Result, visit: (text: string) => void): Promise<void> {
    const { api } = this;
    const decoder = new TextDecoder();
    for (;;) {
      const chunk = await api.fetch_chunk(result);
      const rows = chunk ? api.data_chunk_get_size(chunk) : 0;
      if (!chunk || rows === 0) return;
      const data = api.vector_get_data(api.data_chunk_get_vector(chunk, 0), rows * STRING_BYTES);
      const lengths = new DataView(data.buffer, data.byteOffset);
      for (let at = 0; at < data.length; at += STRING_BYTES) {
        const length = lengths.getUint32(at, true);
        const bytes =
          length <= MOST_INLINE_BYTES
            ? data.subarray(at + 4, at + 4 + length)
            : api.get_data_from_pointer(data.buffer as ArrayBuffer, data.byteOffset + at + 8, length);
        visit(decoder.decode(bytes));
      }
    }
  }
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

export function conditionOf({ since, until, jobs, runs, only }: Selection): [string, SqlParameters] {
  const conditions = [
    since !== undefined && `finished >= ${Math.round(since)}`,
    until !== undefined && `finished < ${Math.round(until)}`,
    jobs && among('job', 'jobs'),
    runs && among(`job || '/' || buildId`, 'runs'),
    only && IS[only],
  ];
  return [conditions.filter(Boolean).join(' AND ') || 'true', { jobs: jobs?.join('\n'), runs: runs?.join('\n') }];
}

export function grepSql(source: string, columns: Columns, text: string, query: LineQuery): string {
  const names = namesOf(columns);
  const whole = query.matchesWhole ? `AND regexp_matches(${text}, $regex)` : '';
  const lines = `SELECT ${names}, string_split(${text}, chr(10)) AS lines FROM ${source} WHERE ${text} <> '' ${whole}`;
  const numbered = 'list_transform(lines, lambda line, number: if(regexp_matches(line, $regex), number, 0))';
  const numbers = `list_filter(${numbered}, lambda number: number > 0)[:${query.maxMatches}]`;
  const window = `lines[greatest(numbers[1] - ${query.context}, 1):numbers[-1] + ${query.context}]`;
  // OFFSET keeps the last condition from being pushed down, where every line would be matched twice.
  return `SELECT ${names}, numbers, array_to_string(${window}, chr(10)) AS "window"
          FROM (SELECT *, ${numbers} AS numbers FROM (${lines}) OFFSET 0) WHERE len(numbers) > 0`;
}
