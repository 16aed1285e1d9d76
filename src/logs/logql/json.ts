// `json` and `unpack`. JSON.parse will not do: Loki keeps numbers as they are written, so that 64-bit ids survive,
// and keeps the fields that come before the damage in a line that was cut short.
import { addExtracted, markError, toLabelName, type PipelineStage } from './syntax.ts';

/** A member's key, or an item's index, and its value as it is written. */
type Member = [key: string | number, raw: string];
type Field = [name: string, value: string];

interface Members {
  members: Member[];
  whole: boolean;
}

const MAX_DEPTH = 100;
const SCALAR = /-?\d[^\s,\]}]*|true|false|null/y;

export function jsonStage(): PipelineStage {
  return {
    apply(row) {
      const fields: Field[] = [];
      const whole = isObject(row.line) && flatten(row.line, [], fields);
      addExtracted(row, fields);
      if (!whole) markError(row, 'JSONParserErr');
      return true;
    },
  };
}

function flatten(object: string, path: string[], fields: Field[]): boolean {
  const { members, whole } = membersOf(object);
  for (const [key, raw] of members) {
    const inner = [...path, String(key).trim()];
    if (raw.startsWith('{')) {
      if (path.length > MAX_DEPTH || !flatten(raw, inner, fields)) return false;
    } else if (!raw.startsWith('[') && raw !== 'null') {
      fields.push([toLabelName(inner.join('_')), decode(raw)]);
    }
  }
  return whole;
}

export type JsonPath = (string | number)[];

/** `json name="path"`. */
export function jsonPathStage(paths: [name: string, path: JsonPath][]): PipelineStage {
  return {
    apply(row) {
      if (row.line === '') return true;
      if (!/^["{[]/.test(row.line)) {
        markError(row, 'JSONParserErr');
        return true;
      }
      const fields = paths.map(([name, path]): Field => {
        let raw = row.line;
        for (const step of path) raw = membersOf(raw).members.find(([key]) => key === step)?.[1] ?? '';
        return [name, raw === 'null' ? '' : decode(raw)];
      });
      addExtracted(row, fields);
      return true;
    },
  };
}

/** `a.b[0]["c d"]`. */
export function parseJsonPath(text: string): JsonPath {
  const steps = [...text.matchAll(/(?:^|\.)([A-Za-z_]\w*)|\[(\d+)\]|\["([^"]*)"\]/gy)];
  if (!text || steps.map(([step]) => step).join('') !== text) {
    throw new Error('expected a path such as request.headers["user-agent"] or servers[0]');
  }
  return steps.map(([, name, index, quoted]) => name ?? quoted ?? Number(index));
}

/** Undoes Promtail's `pack`: `_entry` becomes the line, and the other strings become labels. */
export function unpackStage(): PipelineStage {
  return {
    apply(row) {
      if (row.line === '') return true;
      const { members, whole } = membersOf(row.line);
      if (!whole || !row.line.startsWith('{')) {
        markError(row, 'JSONParserErr');
        return true;
      }
      const strings = members.filter(([, raw]) => raw.startsWith('"'));
      const fields = new Map(strings.map(([key, raw]) => [toLabelName(String(key)), decode(raw)]));
      const entry = fields.get('_entry');
      if (entry === undefined) return true;
      fields.delete('_entry');
      row.line = entry;
      addExtracted(row, fields);
      return true;
    },
  };
}

function isObject(text: string): boolean {
  return text[skipBlanks(text, 0)] === '{';
}

/** The members of the object or array that `text` starts with, as far as they can be read. A scalar has none. */
function membersOf(text: string): Members {
  const members: Member[] = [];
  let at = skipBlanks(text, 0);
  if (text[at] !== '{' && text[at] !== '[') return { members, whole: true };
  const closer = text[at] === '{' ? '}' : ']';
  do {
    at = skipBlanks(text, at + 1);
    if (text[at] === closer) break;
    let key: string | number = members.length;
    if (closer === '}') {
      const keyEnd = text[at] === '"' ? stringEnd(text, at) : -1;
      if (keyEnd < 0 || text[skipBlanks(text, keyEnd)] !== ':') break;
      key = decode(text.slice(at, keyEnd));
      at = skipBlanks(text, skipBlanks(text, keyEnd) + 1);
    }
    const end = valueEnd(text, at);
    if (end < 0) return { members, whole: false };
    members.push([key, text.slice(at, end)]);
    at = skipBlanks(text, end);
  } while (text[at] === ',');
  return { members, whole: text[at] === closer };
}

function skipBlanks(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) <= 0x20) at++;
  return at;
}

/** The position after the value that starts at `start`, or -1. */
function valueEnd(text: string, start: number): number {
  if (text[start] === '"') return stringEnd(text, start);
  if (text[start] !== '{' && text[start] !== '[') {
    SCALAR.lastIndex = start;
    return SCALAR.test(text) ? SCALAR.lastIndex : -1;
  }
  for (let at = start, depth = 0; at >= 0 && at < text.length;) {
    const character = text[at];
    if (character === '{' || character === '[') depth++;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
    at = character === '"' ? stringEnd(text, at) : at + 1;
  }
  return -1;
}

/** The position after the quoted string that starts at `start`, or -1. */
export function stringEnd(text: string, start: number): number {
  for (let at = start + 1; at < text.length; at++) {
    if (text[at] === '"') return at + 1;
    if (text[at] === '\\') at++;
  }
  return -1;
}

/** The text of a quoted string; undefined if it has an escape that JSON does not know. */
export function decodeString(quoted: string): string | undefined {
  if (!quoted.includes('\\')) return quoted.slice(1, -1);
  try {
    return JSON.parse(quoted.replaceAll('\t', '\\t')) as string;
  } catch {
    return undefined;
  }
}

function decode(raw: string): string {
  return raw.startsWith('"') ? (decodeString(raw) ?? '') : raw;
}
