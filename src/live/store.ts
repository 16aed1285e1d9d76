// The folder that a collection is written to, and its record of what is not in it.
import { appendFileSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { causeOf } from '../bundle/disk.ts';
import { COLLECTION_FOLDER, type Gap } from '../model/collector.ts';
import { UsageError } from '../model/errors.ts';
import type { ApiFailure } from './api.ts';

/** The names from the collection's own folder down to a file. */
export type PathInCollection = readonly string[];

export class CollectionWriter {
  readonly gaps: Gap[] = [];

  constructor(readonly folder: string) {}

  append(place: PathInCollection, content: string | Buffer): void {
    this.change(place, (path) => appendFileSync(path, content, { mode: 0o600 }));
  }

  move(from: PathInCollection, to: PathInCollection): void {
    this.change(to, (path) => renameSync(this.pathOf(from), path));
  }

  remove(place: PathInCollection): void {
    rmSync(this.pathOf(place), { force: true });
  }

  missed(what: string, { kind, message }: ApiFailure, mayHideHarm: boolean): void {
    this.gaps.push({ what, why: kind, message, mayHideHarm });
  }

  skipped(what: string, message: string): void {
    this.gaps.push({ what, why: 'skipped', message, mayHideHarm: false });
  }

  private change(place: PathInCollection, work: (path: string) => void): void {
    const path = this.pathOf(place);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      work(path);
    } catch (error) {
      throw new UsageError(
        `cannot write in ${dirname(this.folder)} (${causeOf(error)}). Set TMPDIR to another folder.`,
      );
    }
  }

  // The names come from the server, and none may lead out of the folder.
  private pathOf(place: PathInCollection): string {
    return join(this.folder, COLLECTION_FOLDER, ...place.map((name) => name.replace(/^\.|[^\w.-]/g, '_')));
  }
}
