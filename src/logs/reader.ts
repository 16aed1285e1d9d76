import { closeSync, openSync, readSync } from 'node:fs';
import { causeOf } from '../bundle/disk.ts';
import { formatCount } from '../model/words.ts';
import { LINE_FEED } from './prefilter.ts';
import type { LogFile, LogStore } from './store.ts';

/** Whole lines of a file, and where they start in it. The bytes are overwritten by the next chunk. */
export interface Chunk {
  bytes: Buffer;
  offset: number;
}

// Small enough to be searched while it is still in the processor's cache.
const CHUNK_BYTES = 2 ** 18;

/** Reads the files of a store, one at a time, through one buffer. */
export class LogReader {
  readonly #store: LogStore;
  #buffer = Buffer.allocUnsafe(CHUNK_BYTES);

  constructor(store: LogStore) {
    this.#store = store;
  }

  /** The bytes from `from` up to `to`, in chunks that end at line ends. The first may begin inside a line. */
  *chunks(file: LogFile, from = 0, to = file.size): Generator<Chunk> {
    const { place } = file;
    let descriptor: number | undefined;
    try {
      descriptor = typeof place === 'string' ? openSync(place, 'r') : this.#store.spool.descriptor;
      const start = typeof place === 'string' ? 0 : place;
      const read = (offset: number, length: number): Buffer => {
        const wanted = Math.min(length, to - offset);
        if (wanted > this.#buffer.length) this.#buffer = Buffer.allocUnsafe(wanted);
        return this.#buffer.subarray(0, readSync(descriptor!, this.#buffer, 0, wanted, start + offset));
      };
      yield* this.#split(file, from, to, read);
    } catch (error) {
      this.#store.onProblem({ file: file.path, reason: `the file cannot be read (${causeOf(error)}).` });
    } finally {
      if (descriptor !== undefined && typeof place === 'string') closeSync(descriptor);
    }
  }

  *#split(file: LogFile, from: number, to: number, read: (offset: number, length: number) => Buffer): Generator<Chunk> {
    const { lineBytes } = this.#store.limits;
    const wholeLines = (offset: number, length: number): Buffer | undefined => {
      const bytes = read(offset, length);
      if (bytes.length < length) return bytes;
      const end = bytes.lastIndexOf(LINE_FEED) + 1;
      return end > 0 ? bytes.subarray(0, end) : undefined;
    };
    for (let offset = from; offset < to;) {
      const bytes = wholeLines(offset, CHUNK_BYTES) ?? wholeLines(offset, lineBytes + 1);
      if (bytes?.length === 0) return;
      yield { bytes: bytes ?? read(offset, lineBytes), offset };
      if (bytes) {
        offset += bytes.length;
        continue;
      }
      const reason = `a line was cut after ${formatCount(lineBytes)} bytes; see --limit lineBytes.`;
      this.#store.onProblem({ file: file.path, reason });
      for (let rest = read(offset, CHUNK_BYTES); rest.length > 0; rest = read(offset, CHUNK_BYTES)) {
        const end = rest.indexOf(LINE_FEED) + 1;
        offset += end || rest.length;
        if (end > 0) break;
      }
    }
  }

  /** Each line's text and the offset where it starts. */
  *lines(file: LogFile, from = 0, to = file.size): Generator<{ text: string; offset: number }> {
    for (const { bytes, offset } of this.chunks(file, from, to)) {
      for (let start = 0; start < bytes.length;) {
        const end = lineEnd(bytes, start);
        yield { text: decodeLine(bytes, start, end), offset: offset + start };
        start = end + 1;
      }
    }
  }

  /** The offset where each line starts, in order. */
  *lineStarts(file: LogFile): Generator<number> {
    for (const { bytes, offset } of this.chunks(file)) {
      for (let start = 0; start < bytes.length; start = lineEnd(bytes, start) + 1) yield offset + start;
    }
  }
}

export function lineEnd(bytes: Buffer, from: number): number {
  const end = bytes.indexOf(LINE_FEED, from);
  return end < 0 ? bytes.length : end;
}

/** Without a byte order mark or a carriage return. */
export function decodeLine(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', start, end > start && bytes[end - 1] === 0x0d ? end - 1 : end);
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}
