import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { causeOf } from '../bundle/disk.ts';
import { UsageError } from '../model/errors.ts';

/** Keeps logs that cannot be opened twice, from archives and pipes, in a file that has no name and so leaves nothing. */
export class Spool {
  size = 0;
  #descriptor: number | undefined;

  get descriptor(): number {
    if (this.#descriptor === undefined) {
      const path = join(tmpdir(), `faultline-${randomUUID()}`);
      this.#descriptor = openSync(path, 'wx+', 0o600);
      unlinkSync(path);
    }
    return this.#descriptor;
  }

  append(bytes: Uint8Array): void {
    try {
      writeFileSync(this.descriptor, bytes);
    } catch (error) {
      throw new UsageError(
        `cannot keep unpacked logs in ${tmpdir()}: ${causeOf(error)}. Set TMPDIR to another folder.`,
      );
    }
    this.size += bytes.length;
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
