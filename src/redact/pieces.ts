// Reads a file in pieces that can be redacted each by itself, so that memory does not follow its size.
import { setImmediate } from 'node:timers/promises';
import { lineChunks, readAll } from '../bundle/content.ts';
import type { Entry } from '../bundle/entry.ts';
import { decodeText, looksBinary } from '../formats/text.ts';
import { messageOf } from '../model/errors.ts';
import type { Limits } from '../model/limits.ts';
import { isCredentialFile } from './credentials/printed.ts';
import { REMOVED } from './edits.ts';

const PIECE_BYTES = 2 ** 20;
const HEAD_BYTES = 8192;
// The API server takes no larger object, even with its indentation.
const LONGEST_OBJECT = 4 * 2 ** 20;
const LONGEST_KEY = 64 * 2 ** 10;
const LONGEST_LINE = 128 * 2 ** 20;
const OBJECT_START = /\n(?:---|-? ?apiVersion:| {0,8}\{\r?\n *"(?:apiVersion|kind)")/g;

/** Its bytes as Latin-1, which gives them back unchanged. Undefined, with the reason told, if it cannot be redacted. */
export async function piecesOf(
  entry: Entry,
  limits: Limits,
  onProblem: (reason: string) => void,
): Promise<AsyncGenerator<string> | undefined> {
  const space = Buffer.allocUnsafe(HEAD_BYTES);
  const head = space.subarray(0, await entry.read(space));
  if (looksBinary(head)) {
    onProblem('the file is binary, cannot be redacted, and was left out.');
    return undefined;
  }
  if (isCredentialFile(entry.path) && head.length < HEAD_BYTES) {
    return atSafeCuts([Buffer.from(head.toString('latin1').replace(/[^\r\n]+/g, REMOVED))]);
  }
  let rest = readerOf([head], head.length < HEAD_BYTES ? undefined : entry);
  if (isUtf16(head)) {
    try {
      rest = readerOf([Buffer.from(decodeText(await readAll({ read: rest }, limits.documentBytes)))]);
    } catch (error) {
      onProblem(messageOf(error));
      return undefined;
    }
  }
  const lineBytes = Math.min(limits.documentBytes, LONGEST_LINE);
  const onLongLine = (): void => onProblem(`a line is longer than ${lineBytes} bytes; the rest of it was left out.`);
  // Without a size, the cuts are the same for a file on disk and in an archive.
  const unsized = { ...entry, size: undefined, read: rest };
  return atSafeCuts(lineChunks(unsized, { lineBytes, chunkBytes: PIECE_BYTES, onLongLine }));
}

function isUtf16(head: Buffer): boolean {
  const start = head.subarray(0, 64);
  return start.includes(0) && !decodeText(start).includes('\0');
}

async function* atSafeCuts(chunks: AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<string> {
  let pending = '';
  for await (const chunk of chunks) {
    // Files are read without waiting, so nothing else would let Ctrl-C be noticed.
    await setImmediate();
    const cut = pending.length < PIECE_BYTES / 2 ? 0 : safeCut(pending);
    if (cut > 0) yield pending.slice(0, cut);
    pending = pending.slice(cut) + chunk.toString('latin1');
  }
  if (pending) yield pending;
}

/**
 * The start of a line that lies inside no object or PEM block, nor between `name:` and `value:`. 0 asks for more text.
 */
export function safeCut(text: string): number {
  const objectStart =
    [...text.matchAll(OBJECT_START)].at(-1)?.index ?? (/^-? ?apiVersion:|^---|^ *\{\r?\n/.test(text) ? -1 : undefined);
  if (objectStart !== undefined && text.length - objectStart < LONGEST_OBJECT) return objectStart + 1;
  const lineStart = (position: number): number => text.lastIndexOf('\n', position - 1) + 1;
  let cut = lineStart(text.length - 1);
  while (cut > 1 && text.length - cut < LONGEST_KEY && leadsOn(text.slice(lineStart(cut - 1), cut)))
    cut = lineStart(cut - 1);
  // Behind a log's prefix OBJECT_START does not match, so the cut goes before a recent `apiVersion`.
  const logged = lastNear(text, 'apiVersion', cut);
  if (logged >= 0 && cut - logged < LONGEST_KEY && !text.slice(lineStart(logged), logged).includes('{'))
    cut = lineStart(logged);
  const key = lastNear(text, '-----BEGIN', cut);
  const keyEnd = key < 0 ? 0 : text.indexOf('-----END', key);
  return keyEnd < 0 || keyEnd >= cut ? lineStart(key) : cut;
}

/** As `lastIndexOf`, but no further back than a key is long. */
function lastNear(text: string, word: string, position: number): number {
  const from = Math.max(position - LONGEST_KEY, 0);
  const found = text.slice(from, position + word.length).lastIndexOf(word);
  return found < 0 ? found : from + found;
}

function leadsOn(line: string): boolean {
  return (
    /^\s|(?:[:|>,-]|Bearer|Basic|[\w+/]{60})\s*$/.test(line.length > 200 ? line[0] + line.slice(-100) : line) ||
    /name"?:/i.test(line.slice(-200))
  );
}

/** An entry's `read` that gives `buffers`, and then what is left of `rest`. */
export function readerOf(buffers: Iterable<Buffer> | AsyncIterable<Buffer>, rest?: Entry): Entry['read'] {
  const source = Symbol.asyncIterator in buffers ? buffers[Symbol.asyncIterator]() : buffers[Symbol.iterator]();
  let current: Buffer | undefined = Buffer.alloc(0);
  return async (target) => {
    let filled = 0;
    while (current && filled < target.length) {
      const copied: number = current.copy(target, filled);
      filled += copied;
      current =
        copied < current.length ? current.subarray(copied) : ((await source.next()).value as Buffer | undefined);
    }
    return filled + (rest && filled < target.length ? await rest.read(target.subarray(filled)) : 0);
  };
}
