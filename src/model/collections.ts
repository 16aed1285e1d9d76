export type NonEmpty<T> = [T, ...T[]];

export function isNonEmpty<T>(items: T[]): items is NonEmpty<T> {
  return items.length > 0;
}

export function lastOf<T>(items: NonEmpty<T>): T {
  return items[items.length - 1] as T;
}

/** Groups in order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** `{ ...base, ...more }` for hot paths. Node 20 gives each result of that a shape of its own, which slows all its readers. */
export function extended<T extends object, M extends object>(base: T, more: M): Omit<T, keyof M> & M {
  return Object.assign({}, base, more);
}

export function append<T, K>(groups: Map<K, NonEmpty<T>>, key: K, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** The distinct values that are defined, in order of first appearance. */
export function distinct<T>(items: Iterable<T | undefined>): T[] {
  return [...new Set(items)].filter((item): item is T => item !== undefined);
}

/** The first item of each key, in order. */
export function distinctBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

/** Adds an item to a set, and says whether it was new there. */
export function addNew<T>(seen: Set<T>, item: T): boolean {
  return seen.size < seen.add(item).size;
}

/** The value under a key, which is computed and stored the first time. */
export function remembered<K, T>(known: Map<K, T>, key: K, compute: () => T): T {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key)!;
}

export function sumBy<T>(items: Iterable<T>, valueOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

/** The first item with the greatest value. */
export function maxBy<T>(items: NonEmpty<T>, valueOf: (item: T) => number): T;
export function maxBy<T>(items: readonly T[], valueOf: (item: T) => number): T | undefined;
export function maxBy<T>(items: readonly T[], valueOf: (item: T) => number): T | undefined {
  let best: T | undefined;
  let bestValue = -Infinity;
  for (const item of items) {
    const value = valueOf(item);
    if (best === undefined || value > bestValue) [best, bestValue] = [item, value];
  }
  return best;
}

/** By nearest rank, so the answer is always a value that was measured. */
export function percentile(values: readonly number[], percent: number): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.max(Math.ceil((values.length * percent) / 100) - 1, 0)];
}

/** Orders by code unit, which unlike `localeCompare` is the same on every machine. */
export function compareText(a: string, b: string): number {
  return a === b ? 0 : Number(a > b) * 2 - 1;
}

/** At most `most` of them, evenly spaced and ending with the last. */
export function thinned<T>(items: readonly T[], most: number): T[] {
  const every = Math.ceil(items.length / most);
  return items.filter((_, index) => (items.length - 1 - index) % every === 0);
}
