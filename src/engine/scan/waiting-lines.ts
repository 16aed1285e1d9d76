// Lines of signals that are matched on demand. There are many, and on most inputs nothing asks, so they stay bytes.
import { sumBy } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { WrittenLine } from './sighting.ts';

/** Those of one chunk. */
export interface WaitingLines {
  /** Each line with a line feed after it. */
  bytes: Uint8Array;
  numbers: number[];
  contexts: Evidence['context'][] | undefined;
}

const NEWLINE = 10;

export function joinLines(lines: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(sumBy(lines, (line) => line.length + 1));
  let at = 0;
  for (const line of lines) {
    joined.set(line, at);
    at += line.length;
    joined[at++] = NEWLINE;
  }
  return joined;
}

export function countWaiting(chunks: readonly WaitingLines[]): number {
  return sumBy(chunks, ({ numbers }) => numbers.length);
}

export function decodeWaiting({ bytes, numbers, contexts }: WaitingLines): WrittenLine[] {
  const texts = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString().split(/\r?\n/);
  return numbers.map((line, index) => ({ line, text: texts[index]!, context: contexts?.[index] }));
}
