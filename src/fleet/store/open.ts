import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import type { Store } from './store.ts';

/** Opens a folder or a `clickhouse://` address. Only with `create` is anything written. */
export async function openStore(given: string | undefined, { create = false } = {}): Promise<Store> {
  const location = given || process.env.FAULTLINE_STORE || join(dataFolder(), 'faultline', 'ci');
  const scheme = /^(\w+):\/\//.exec(location)?.[1];
  if (scheme === 'clickhouse' || scheme === 'clickhouses') {
    return (await import('./clickhouse/store.ts')).openClickHouse(location, create);
  }
  if (scheme) throw new UsageError(`a store is a folder or clickhouse://HOST:PORT/DATABASE, not ${scheme}://….`);
  return (await import('./parquet/store.ts')).openParquet(resolve(location), create);
}

function dataFolder(): string {
  const { XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  if (XDG_DATA_HOME) return XDG_DATA_HOME;
  if (process.platform === 'win32' && LOCALAPPDATA) return LOCALAPPDATA;
  return join(homedir(), process.platform === 'darwin' ? 'Library/Application Support' : '.local/share');
}
