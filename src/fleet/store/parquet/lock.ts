// Node cannot lock files, but DuckDB locks any database that it attaches. The kernel holds that lock, so a writer
// that is killed leaves none behind.
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UsageError } from '../../../model/errors.ts';
import { formatDuration, minutes } from '../../../model/time.ts';
import type { DuckConnection } from './duckdb.ts';
import { quoted } from './sql.ts';

const PATIENCE_MS = minutes(10);

// The kernel's lock is per process, so writers within one take turns here.
let queue: Promise<unknown> = Promise.resolve();

export function withLock<T>(connection: DuckConnection, folder: string, work: () => Promise<T>): Promise<T> {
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
