// What browsing asks of any layout of bundle, and how it reads a file of objects.
import { readFileSync, statSync } from 'node:fs';
import { readObjects } from '../../formats/documents.ts';
import { decodeText } from '../../formats/text.ts';
import { parseTime } from '../../formats/time.ts';
import type { ApiResource } from '../../kube/kinds.ts';
import { messageOf } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { isObject, objectAt, type Json, type JsonObject } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import type { Origin } from '../../model/origin.ts';
import { latest, type Time } from '../../model/time.ts';
import { nameOf } from '../fields.ts';

export interface SourceOptions {
  limits: Limits;
  onProblem: (problem: Problem) => void;
}

/** Hints that let a source read less. It may return more than was asked for. */
export interface ObjectQuery {
  /** Undefined for every namespace. */
  namespace?: string;
  name?: string;
  /** Map keys, at any depth, that the caller will not look at. */
  skipKeys?: readonly string[];
}

export interface Listing {
  items: JsonObject[];
  /** False where the bundle cannot tell whether any exist. */
  gathered: boolean;
}

/** A resource that a bundle has files for, as far as paths or the objects themselves name it. */
export interface StoredResource {
  group: string;
  plural?: string;
  kind?: string;
  namespaced: boolean;
}

export interface StoredFile {
  /** Relative to the input. */
  path: string;
  origin: Origin;
  /** The file on disk that holds it. */
  diskPath: string;
  /** Whether `diskPath` is a whole input, which has to be searched for `path`. */
  packed?: boolean;
}

/** One tree of gathered files. A bundle has several when it was gathered with several images. */
export interface ObjectSource {
  /** Its folder, relative to the input. */
  readonly root: string;
  /** Whether it is a must-gather, which should say when it was gathered. */
  readonly isGather: boolean;
  list(resource: ApiResource, query: ObjectQuery): Listing;
  resources(): StoredResource[];
  namespaces(): string[];
  /** The files that a must-gather keeps in or under `folder`. Other layouts return all of theirs. */
  files(folder: string): Promise<StoredFile[]>;
  gatheredAt(): Time | undefined;
}

const EMPTY_LIST = /\bitems\b|List\b|\[\s*\]|^null\b/;

export interface FileObjects {
  items: JsonObject[];
  /** Whether all of the file could be read. */
  whole: boolean;
}

/** A file's bytes; undefined, with a warning, if it cannot be held or read. */
export function readWhole(diskPath: string, file: string, { limits, onProblem }: SourceOptions): Buffer | undefined {
  try {
    if (statSync(diskPath).size <= limits.documentBytes) return readFileSync(diskPath);
    onProblem({
      file,
      reason: `is larger than ${limits.documentBytes} bytes, and was not read; see --limit documentBytes`,
    });
  } catch (error) {
    onProblem({ file, reason: `cannot be read (${messageOf(error)})` });
  }
  return undefined;
}

export function objectsInFile(
  content: Buffer | undefined,
  file: string,
  { limits, onProblem }: SourceOptions,
  skipKeys: readonly string[] = [],
): FileObjects {
  if (!content) return { items: [], whole: false };
  let whole = true;
  const report = (reason: string): void => {
    whole = false;
    onProblem({ file, reason });
  };
  const located = readObjects(content, { limits, skipKeys: new Set(skipKeys), onProblem: report });
  const values = located
    .map(({ value }) => value)
    .filter(isObject)
    .map(withMetadata);
  // What a cut leaves of an object may have no name. Only the events of an Insights archive never do.
  const items = values.filter((value) => nameOf(value) || value.message !== undefined);
  if (whole && items.length < values.length) report('holds something that is not an object, or is cut short');
  if (whole && items.length === 0 && !EMPTY_LIST.test(decodeText(content))) report('is empty');
  return { items, whole };
}

/** An Insights archive keeps only the name of an operator's configuration, and writes CSRs with Go's field names. */
function withMetadata(object: JsonObject): JsonObject {
  if (object.metadata) return object;
  const { name, ObjectMeta, Spec, Status, ...rest } = object;
  if (ObjectMeta)
    return { kind: object.kind, metadata: ObjectMeta, spec: uncapitalised(Spec), status: uncapitalised(Status) };
  return name && object.kind ? { ...rest, metadata: { name } } : object;
}

function uncapitalised(map: Json | undefined): JsonObject {
  const entries = Object.entries(objectAt(map));
  return Object.fromEntries(
    entries.map(([key, value]) => [key.replace(/^[A-Z](?=[a-z])/, (initial) => initial.toLowerCase()), value]),
  );
}

/** The last of the times in a must-gather's `timestamp` file. */
export function lastTimestamp(content: Buffer | undefined): Time | undefined {
  return content && latest(decodeText(content).split('\n').map(parseTime));
}
