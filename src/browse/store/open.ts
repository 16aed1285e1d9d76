import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { packingOf, SNIFF_BYTES } from '../../bundle/sniff.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { DEFAULT_LIMITS, type Limits } from '../../model/limits.ts';
import { Bundle } from './bundle.ts';
import { findGatherRoots, GatherSource, Tree } from './gather-source.ts';
import type { ObjectSource } from './source.ts';
import type { CacheOptions } from './unpack-cache.ts';

interface OpenOptions extends Omit<CacheOptions, 'limits'> {
  limits?: Limits;
}

/** How an input is remembered: a path made absolute, or a URL as it is. */
export function absoluteInput(input: string): string {
  return /^[a-z]+:\/\//.test(input) ? input : resolve(input);
}

/** Opens folders, archives, single files or URLs as one bundle. Each problem is reported once, when it is met. */
export async function openBundle(inputs: readonly string[], options: OpenOptions): Promise<Bundle> {
  const reported = new Set<string>();
  const onProblem = (problem: Problem): void => {
    const key = `${problem.file}\n${problem.reason}`;
    if (!reported.has(key)) options.onProblem(problem);
    reported.add(key);
  };
  const settled = { ...options, limits: options.limits ?? DEFAULT_LIMITS, onProblem };
  const sources: ObjectSource[] = [];
  for (const input of inputs) {
    if (input === '-')
      throw new UsageError('standard input cannot be browsed, as it is read only once. Save it to a file.');
    sources.push(...(await openInput(absoluteInput(input), settled)));
  }
  return new Bundle(sources, settled);
}

async function openInput(input: string, options: CacheOptions): Promise<ObjectSource[]> {
  const stats = statSync(input, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return openFolder(input, options);
  if (stats && !stats.isFile())
    throw new UsageError(`${input}: a pipe cannot be browsed, as it is read only once. Save it to a file.`);
  if (stats && !isPacked(input)) return openIndexed(input, options);
  const { unpackedFolder } = await import('./unpack-cache.ts');
  return openFolder(await unpackedFolder(input, stats, options), options);
}

async function openFolder(folder: string, options: CacheOptions): Promise<ObjectSource[]> {
  // This search reports no problems. If the folder is no must-gather, the general reader decides about its links.
  const roots = findGatherRoots(new Tree(folder, () => {}));
  const tree = new Tree(folder, options.onProblem);
  return roots.length > 0 ? roots.map((root) => new GatherSource(tree, root, options)) : openIndexed(folder, options);
}

async function openIndexed(input: string, options: CacheOptions): Promise<ObjectSource[]> {
  const { indexSource } = await import('./indexed-source.ts');
  return [await indexSource(input, options)];
}

function isPacked(path: string): boolean {
  const head = Buffer.alloc(SNIFF_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    return packingOf(head, readSync(descriptor, head)) !== undefined;
  } finally {
    closeSync(descriptor);
  }
}
