// A store's folder:
//   manifest.json       the format, and which catalogue and bug files are current. Replacing it commits a change.
//   catalogue/*.parquet a short row per run, which names the run's batch
//   batches/*.parquet   the text, tests and reports of a few runs; *.grams tells which words that text may hold
//   bugs/*.parquet      the known bugs
//   lock                held by the one process that is writing
// All but the manifest is written once, so readers need no lock.
import { closeSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../model/errors.ts';
import { isObject } from '../../../model/json.ts';
import { refuseNewerFormat, StoreError } from '../store.ts';

export interface StoreManifest {
  format: number;
  catalogue: { name: string; runs: number }[];
  bugs?: string;
}

export const PARTS = ['catalogue', 'batches', 'bugs'] as const;
export type StorePart = (typeof PARTS)[number];

export function parquetPath(folder: string, part: StorePart, name: string): string {
  return `${folder}/${part}/${name}.parquet`;
}

export function cataloguePaths(folder: string, files: StoreManifest['catalogue']): string[] {
  return files.map(({ name }) => parquetPath(folder, 'catalogue', name));
}

export function gramsPath(folder: string, batch: string): string {
  return `${folder}/batches/${batch}.grams`;
}

export function readManifest(folder: string): StoreManifest | undefined {
  const path = join(folder, 'manifest.json');
  let manifest: unknown;
  try {
    manifest = JSON.parse(readFileSync(path, 'utf8'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    if (code === 'ENOTDIR') throw new StoreError(`${folder} is not a folder, so it cannot be a CI store.`);
    throw new StoreError(`cannot read ${path}: ${messageOf(error)}.`);
  }
  if (isObject(manifest) && typeof manifest.format === 'number') {
    refuseNewerFormat(folder, manifest.format);
    if (Array.isArray(manifest.catalogue)) return manifest as unknown as StoreManifest;
  }
  throw new StoreError(`${path} is not the manifest of a CI store.`);
}

export function writeManifest(folder: string, manifest: StoreManifest): void {
  const draft = join(folder, 'manifest.draft');
  writeFileSync(draft, `${JSON.stringify(manifest, null, 2)}\n`);
  flush(draft);
  renameSync(draft, join(folder, 'manifest.json'));
}

/** A file must be on the disk before the manifest names it, or a power cut could leave the name without the file. */
export function flush(path: string): void {
  const file = openSync(path, 'r+');
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}
