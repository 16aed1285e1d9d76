import { IS, namesOf, type Columns } from '../columns.ts';
import type { LineQuery, Selection } from '../store.ts';
import type { SqlParameters } from './duckdb.ts';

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
