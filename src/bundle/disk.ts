import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { messageOf } from '../model/errors.ts';

const CHUNK_BYTES = 2 ** 20;

/** The system's own words for a failure, without the code and path that Node puts around them. */
export function causeOf(error: unknown): string {
  const message = messageOf(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

/** An open regular file. Its start is read at once, into a buffer that the next file reuses. */
export class DiskFile {
  /** How many bytes of `head` are this file's. */
  readonly headLength: number;
  readonly size: number;
  failure: Error | undefined;
  readonly #head: Buffer;
  #descriptor: number | undefined;
  #position = 0;

  constructor(path: string, head: Buffer) {
    this.#head = head;
    this.#descriptor = openSync(path, 'r');
    try {
      this.headLength = readSync(this.#descriptor, head, 0, head.length, 0);
      // Most files fit, and then this one read has told their size, their packing and their content.
      this.size = this.headLength < head.length ? this.headLength : fstatSync(this.#descriptor).size;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  read(target: Uint8Array): number {
    if (this.#descriptor === undefined) return 0;
    const start = this.#position;
    const wanted = Math.min(target.length, this.size - start);
    let filled = start < this.headLength ? this.#head.copy(target, 0, start, this.headLength) : 0;
    try {
      while (filled < wanted) {
        const count = readSync(this.#descriptor, target, filled, wanted - filled, start + filled);
        if (count === 0) break;
        filled += count;
      }
    } catch (error) {
      this.failure = new Error(causeOf(error));
      this.close();
    }
    this.#position += filled;
    return filled;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    while (this.#position < this.size) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, this.size - this.#position));
      const count = this.read(chunk);
      yield chunk.subarray(0, count);
      if (this.failure) throw this.failure;
      if (count === 0) return;
    }
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
