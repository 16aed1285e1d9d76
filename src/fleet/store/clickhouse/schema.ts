import { UsageError } from '../../../model/errors.ts';
import { plural } from '../../../model/words.ts';
import { BUG_COLUMNS, RUN_CONTENT, RUN_SUMMARY, type Columns } from '../columns.ts';
import { refuseNewerFormat, STORE_FORMAT } from '../store.ts';
import type { Shard, ShardedCluster } from './shards.ts';
import { literal } from './sql.ts';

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
