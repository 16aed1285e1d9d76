import { openStore } from '../../fleet/store/open.ts';
import { withTimeLimit, type Store } from '../../fleet/store/store.ts';
import type { TextLine } from '../../fleet/wording.ts';
import { toIso } from '../../model/time.ts';
import { printable } from '../../model/words.ts';
import { print, printJson, usesColour } from '../output.ts';

export interface StoreFlags {
  store?: string;
  format: 'text' | 'json';
}

export interface QueryFlags extends StoreFlags {
  timeout: number;
}

export async function withStore<T>(flags: StoreFlags, create: boolean, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(flags.store, { create });
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

export function query<T>(flags: QueryFlags, work: (store: Store) => Promise<T>): Promise<T> {
  return withStore(flags, false, (store) => withTimeLimit(store, flags.timeout, work));
}

const TIME_FIELD = /^(?:started|finished|since|until|firstSeen|lastSeen|at|start|newestStored|removedBefore)$/;

export function show(flags: StoreFlags, result: object, lines: () => TextLine[]): Promise<void> {
  if (flags.format === 'json') {
    const withTimes = (key: string, value: unknown): unknown =>
      typeof value === 'number' && TIME_FIELD.test(key) ? toIso(value) : value;
    return printJson({ schemaVersion: 1, ...result }, withTimes);
  }
  const bold = (text: string): string => (usesColour() ? `\x1b[1m${text}\x1b[22m` : text);
  const written = lines().map((line) => (typeof line === 'string' ? printable(line) : bold(printable(line.heading))));
  return print(`${written.join('\n')}\n`);
}
