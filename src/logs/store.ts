// One pass over the inputs lists their logs; after it any part of any log can be read, as often as needed.
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readAll } from '../bundle/content.ts';
import { causeOf } from '../bundle/disk.ts';
import type { Entry, ReadOptions } from '../bundle/entry.ts';
import { readEntries } from '../bundle/read.ts';
import { looksBinary, textOf } from '../formats/text.ts';
import { UsageError } from '../model/errors.ts';
import type { Problem } from '../model/evidence.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';
import type { Origin } from '../model/origin.ts';
import { describesBundle, holdsPods, LogFacts } from './facts.ts';
import { addLabels, labelsOfPath, type StreamLabels } from './labels.ts';
import { firstCandidate, prefilterFor, type Literal } from './prefilter.ts';

interface Kept {
  size: number;
  /** The file's own path on disk, or where it starts in the spool. */
  place: string | number;
  /** No line before this offset holds a literal that the store was opened for. */
  searchFrom?: number;
}

export class LogFile {
  /** Its place among the store's files, which settles the order of lines with one time. */
  readonly index: number;
  readonly input: number;
  readonly path: string;
  readonly origin: Origin;
  readonly size: number;
  readonly place: Kept['place'];
  readonly searchFrom: number;
  readonly #facts: LogFacts;
  readonly inputName: string;
  #labels: StreamLabels | undefined;

  constructor(store: LogStore, input: { name: string; index: number }, { path, origin }: Entry, kept: Kept) {
    this.index = store.files.length;
    this.input = input.index;
    this.path = path;
    this.origin = origin;
    this.size = kept.size;
    this.place = kept.place;
    this.searchFrom = kept.searchFrom ?? 0;
    this.#facts = store.facts;
    this.inputName = input.name;
  }

  /**
   * Worked out on first use, after the whole input is read: an archive may hold a Pod after its logs, and most logs are
   * never queried.
   */
  get labels(): StreamLabels {
    const { path, origin } = this;
    const node = origin.node && (this.#facts.hostsByFolder.get(origin.node) ?? origin.node);
    return (this.#labels ??= addLabels(
      labelsOfPath({ ...origin, node }, path),
      this.#facts.labelsOf(this.inputName, path, origin),
    ));
  }
}

export interface LogStore {
  files: LogFile[];
  /** The labels of the logs that `selects` ruled out. */
  passedOver: StreamLabels[];
  facts: LogFacts;
  limits: Limits;
  spool: Spool;
  onProblem(problem: Problem): void;
}

export interface LogStoreOptions extends Pick<ReadOptions, 'limits' | 'onProblem' | 'onProgress'> {
  /** False leaves container logs without `host` and `app`. */
  readsPods?: boolean;
  /** Given the labels that a log's path tells; false leaves the log out. */
  selects?(labels: StreamLabels, origin: Origin): boolean;
  /**
   * If the store serves only one query: the literals that a matching line must hold one of. Each log is then searched
   * while it is first read.
   */
  literals?: Literal[];
}

const CHUNK_BYTES = 2 ** 18;
const SNIFF_BYTES = 4096;
const UTF_16 = /^(?:\xff\xfe|\xfe\xff|\0?(?:[\t -~]\0){7})/;

/** Lists the logs of `inputs`, lets `use` query them, and then frees what was kept for that. */
export async function withLogs<Result>(
  inputs: string[],
  options: LogStoreOptions,
  use: (store: LogStore) => Promise<Result>,
): Promise<Result> {
  const store: LogStore = {
    files: [],
    passedOver: [],
    facts: new LogFacts(),
    limits: options.limits ?? DEFAULT_LIMITS,
    spool: new Spool(),
    onProblem: (problem) => options.onProblem(problem),
  };
  try {
    for (const [index, input] of inputs.entries()) await addInput(store, input, index, options);
    store.files = withoutNeedlessRetries(store.files);
    return await use(store);
  } finally {
    store.spool.close();
  }
}

export function requireLogs(store: LogStore, inputs: string[]): void {
  if (store.files.length + store.passedOver.length === 0) throw new UsageError(`${inputs.join(', ')}: no logs found.`);
}

async function addInput(store: LogStore, input: string, inputIndex: number, options: LogStoreOptions): Promise<void> {
  const isLog = ({ content }: Origin): boolean => content === 'log' || content === 'text';
  const wanted = (origin: Origin, path: string): boolean => {
    if (!isLog(origin)) return describesBundle(origin) || (options.readsPods !== false && holdsPods(origin));
    // A sosreport's host is not known for sure before its last entry.
    if (!options.selects || origin.layout === 'sosreport') return true;
    const labels = labelsOfPath(origin, path);
    if (options.selects(labels, origin)) return true;
    store.passedOver.push(labels);
    return false;
  };
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const prefilter = options.literals && prefilterFor(options.literals);
  for await (const entry of readEntries(input, { ...options, wanted })) {
    const { path, origin } = entry;
    if (!isLog(origin)) {
      await store.facts.read(input, entry, store.limits, (reason) => store.onProblem({ file: path, reason }));
      continue;
    }
    const kept = entry.size === 0 ? undefined : await keep(entry, store, chunk);
    if (!kept?.size) continue;
    const isUnread = typeof kept.place === 'string' && origin.content === 'log';
    if (prefilter && isUnread) kept.searchFrom = await firstCandidate(entry, prefilter, chunk);
    store.files.push(new LogFile(store, { name: input, index: inputIndex }, entry, kept));
  }
}

async function keep(entry: Entry, store: LogStore, chunk: Buffer): Promise<Kept | undefined> {
  const { diskPath, size } = entry;
  const onDisk = diskPath && size ? { place: diskPath, size } : undefined;
  if (onDisk && entry.origin.content === 'log') return onDisk;

  const { spool } = store;
  const place = spool.size;
  const head = chunk.subarray(0, await entry.read(chunk.subarray(0, SNIFF_BYTES)));
  // PowerShell redirects output as UTF-16.
  if (UTF_16.test(head.toString('latin1', 0, 16))) {
    spool.append(Buffer.from(textOf(Buffer.concat([head, await readAll(entry, store.limits.documentBytes)]))));
  } else if (entry.origin.content === 'text' && looksBinary(head)) {
    return undefined;
  } else if (onDisk) {
    return onDisk;
  } else {
    spool.append(head);
    for (let count = await entry.read(chunk); count > 0; count = await entry.read(chunk)) {
      spool.append(chunk.subarray(0, count));
    }
  }
  return { place, size: spool.size - place };
}

function withoutNeedlessRetries(files: LogFile[]): LogFile[] {
  const paths = new Set(files.map(({ path }) => path));
  return files.filter(({ origin, path }) => !origin.retry || !paths.has(path.replace(/\.insecure(?=\.log)/, '')));
}

/**
 * A temporary file for logs from archives and pipes, which cannot be opened twice. It is unlinked at once, so nothing
 * is left behind.
 */
class Spool {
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
