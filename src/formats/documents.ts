import { isObject, stringAt, type Json, type JsonObject } from '../model/json.ts';
import { DEFAULT_LIMITS, type Limits } from '../model/limits.ts';
import type { Located } from '../model/records.ts';
import { formatCount, plural, printable } from '../model/words.ts';
import { skipBlanks } from './json/flow.ts';
import { partOf } from './json/located.ts';
import { opensJson, readJson } from './json/read.ts';
import { CLIENT_MESSAGE } from './json/salvage.ts';
import { endOfLine, SourceText, tooLarge, type ReadSettings } from './json/source.ts';
import { textOf } from './text.ts';
import { readYaml } from './yaml/read.ts';
import { readWholeYaml } from './yaml/whole.ts';

export interface DocumentOptions {
  limits?: Limits;
  /** The number of the first line, for a block inside a paste. */
  firstLine?: number;
  /** Given to objects that state none, where their list does not either. */
  kind?: string;
  /** Map keys to leave out at any depth, such as `managedFields`. Their values are not even built. */
  skipKeys?: ReadonlySet<string>;
  /** The same for a key only where it stands below one of these: `images` below `status`, but not among labels. */
  skipBelow?: ReadSettings['skipBelow'];
  /** Called by `readObjects` for each list, such as a `PodList`, that has no further page. */
  onList?(list: Located, objects: Located[]): void;
  /** Called at most once, with the first damage, how much more there is, and how much was read. */
  onProblem(reason: string): void;
}

/** The YAML or JSON documents in `content`. Damage gives what can be read and a problem, never an exception. */
export function readDocuments(content: Buffer | string, options: DocumentOptions): Located[] {
  const { documents, damage } = read(content, options);
  if (damage) options.onProblem(describe(damage, objectsIn(documents, undefined).length));
  return documents;
}

/** The objects in `content`, with lists flattened. Each gets the kind and API version of its list, if it has none. */
export function readObjects(content: Buffer | string, options: DocumentOptions): Located[] {
  const { documents, damage } = read(content, options);
  const objects = documents.flatMap((document) => {
    const own = objectsIn([document], options.kind);
    const { value } = document;
    if (!damage && isObject(value) && isList(value) && !stringAt(value, 'metadata', 'continue'))
      options.onList?.(document, own);
    return own;
  });
  const text = documents.find(({ value }) => typeof value !== 'object');
  if (damage) options.onProblem(describe(damage, objects.length));
  else if (text) options.onProblem(describe(`line ${text.linesAt([])[0]!.line}: text, not an object`, objects.length));
  return objects;
}

function describe(damage: string, count: number): string {
  if (count === 0) return `${damage}; no object could be read`;
  return `${damage}; ${plural(count, 'object')} ${count === 1 ? 'was' : 'were'} read`;
}

const NO_KEYS: ReadonlySet<string> = new Set();

function read(content: Buffer | string, options: DocumentOptions): { documents: Located[]; damage?: string } {
  const { limits = DEFAULT_LIMITS, skipKeys = NO_KEYS, firstLine = 1 } = options;
  if (content.length > limits.documentBytes) return { documents: [], damage: tooLarge(limits) };
  let first: string | undefined;
  let more = 0;
  const settings: ReadSettings = {
    limits,
    skipKeys,
    skipBelow: options.skipBelow,
    aliasBudget: limits.yamlAliases,
    onDamage(line, what) {
      if (first === undefined) first = `line ${line}: ${printable(what)}`;
      else more++;
    },
  };
  const whole = typeof content === 'string' ? undefined : readWholeYaml(content, firstLine, settings);
  if (whole) return { documents: [whole] };
  const source = new SourceText(textOf(content), firstLine);
  const documents = isJson(source.text) ? readJson(source, settings) : readYaml(source, settings);
  return { documents, damage: more > 0 ? `${first}, and ${formatCount(more)} more after it` : first };
}

const YAML_LINE = /^(?:[\w./-]+:|"[^"]*":|-|---)(?:\s|$)/;
const MOST_LINES_BEFORE_JSON = 50;

// Told by the first line that is data, since a client's messages may come before it.
function isJson(text: string): boolean {
  let at = skipBlanks(text, 0);
  for (let skipped = 0; skipped < MOST_LINES_BEFORE_JSON && at < text.length; skipped++) {
    if (opensJson(text, at)) return skipped === 0 || text[at - 1] === '\n';
    const end = endOfLine(text, at);
    const line = text.slice(at, end);
    if (/^(?:\{|\[\s*(?:\{|$))/.test(line) || (YAML_LINE.test(line) && !CLIENT_MESSAGE.test(line))) return false;
    at = skipBlanks(text, end);
  }
  return false;
}

function objectsIn(documents: Located[], kind: string | undefined): Located[] {
  const objects: Located[] = [];
  for (const document of documents) collect(document, kind, undefined, objects);
  return objects;
}

function collect(located: Located, kind: string | undefined, apiVersion: Json | undefined, objects: Located[]): void {
  const { value } = located;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) collect(partOf(located, at, value[at]!), kind, apiVersion, objects);
  } else if (isObject(value) && isList(value)) {
    const itemKind = typeof value.kind === 'string' ? value.kind.slice(0, -'List'.length) : '';
    // The version of a plain List says nothing of its items.
    const itemVersion = value.kind === 'List' ? undefined : value.apiVersion;
    collect(partOf(located, 'items', value.items ?? null), itemKind || kind, itemVersion, objects);
  } else if (isObject(value)) {
    if (!value.kind && kind) value.kind = kind;
    if (!value.apiVersion && apiVersion) value.apiVersion = apiVersion;
    objects.push(located);
  }
}

function isList({ kind, items, metadata }: JsonObject): boolean {
  // A custom kind may end in List too, but then it has a name.
  const isNamed = isObject(metadata) && Boolean(metadata.name);
  const hasItems = items === null || Array.isArray(items);
  if (typeof kind !== 'string' || kind === '') return hasItems && !isNamed;
  return kind.endsWith('List') && (hasItems || (!isNamed && isObject(metadata)));
}
