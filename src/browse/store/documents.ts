import { readFileSync, statSync } from 'node:fs';
import { readObjects } from '../../formats/documents.ts';
import { decodeText } from '../../formats/text.ts';
import { parseTime } from '../../formats/time.ts';
import { messageOf } from '../../model/errors.ts';
import { isObject, objectAt, type Json, type JsonObject } from '../../model/json.ts';
import { latest, type Time } from '../../model/time.ts';
import { nameOf } from '../fields.ts';
import type { SourceOptions } from './source.ts';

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
