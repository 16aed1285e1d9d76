import { setTimeout as sleep } from 'node:timers/promises';
import { variantsOf, type BugRecord, type RunRecord } from '../../src/fleet/run.ts';
import { parseQuery } from '../../src/fleet/search/query.ts';
import { search } from '../../src/fleet/search/search.ts';
import { openStore } from '../../src/fleet/store/open.ts';
import type { Store } from '../../src/fleet/store/store.ts';
import { tempFolder } from '../support/files.ts';

export const NOON = Date.UTC(2025, 2, 10, 12);

/** A run as the store takes it; it finishes `number` minutes after noon. */
export function aRun(number: number, fields: Partial<RunRecord> = {}): RunRecord {
  const { job = 'periodic-4.19-e2e-aws-ovn' } = fields;
  const finished = fields.finished ?? NOON + number * 60_000;
  return {
    job,
    buildId: String(number),
    state: 'success',
    type: 'periodic',
    started: finished - 3_600_000,
    finished,
    url: `https://prow.shop.example/${job}/${number}`,
    cause: '',
    title: '',
    variants: variantsOf(job),
    traits: [],
    noise: [],
    passedTests: [],
    failedTests: [],
    flakedTests: [],
    junit: '',
    buildLog: '',
    report: '{}',
    ...fields,
  };
}

export function aBug(key: string, fields: Partial<BugRecord> = {}): BugRecord {
  const url = `https://bugs.shop.example/${key}`;
  return { key, kind: 'bug', title: 'A title', status: 'NEW', url, cause: '', traits: [], text: 'text', ...fields };
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

export async function storeWith(runs: RunRecord[], location = tempFolder()) {
  const store = await openStore(location, { create: true });
  await store.addRuns(runs);
  return store;
}

export function searchFor(store: Store, pattern: string, parameters: Record<string, string> = {}) {
  return search(store, parseQuery(new URLSearchParams({ search: pattern, until: 'latest', ...parameters })));
}

/** Reads again and again until `writing` ends, well or badly, and once more. The pauses leave the writer a core. */
export async function repeatDuring<T>(writing: Promise<T>, read: () => Promise<unknown>) {
  const ended = Promise.allSettled([writing]);
  do await read();
  while (!(await Promise.race([ended, sleep(20)])));
  await read();
  return writing;
}
