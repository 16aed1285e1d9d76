// Reads what it can of a document that does not parse: each entry, and each of a list's items, on its own.
import type { Json, JsonObject } from '../../model/json.ts';
import type { Located } from '../../model/records.ts';
import type { Child, Locator, ValueSpan } from './located.ts';
import { isSkipped } from './parse.ts';
import { Damage, type ReadSettings } from './source.ts';

export interface PartReader {
  locator: Locator;
  settings: ReadSettings;
  childrenOf(span: ValueSpan): Child[] | undefined;
  /** The value of a child that lies `depth` collections deep. Throws `Damage`. */
  read(child: Child, depth: number): Json;
  onDamage(damage: Damage, child: Child): void;
}

export function salvage(reader: PartReader, span: ValueSpan, depth = 0): Located | undefined {
  const parts = new Map<string, Located>();
  const children = reader.childrenOf(span) ?? [];
  const isList = typeof children[0]?.key === 'number';
  for (const child of children) {
    const key = String(isList ? parts.size : child.key);
    const part = isSkipped(key, '', reader.settings) ? undefined : readPart(reader, child, depth + 1);
    if (part) parts.set(key, part);
  }
  if (parts.size === 0) return undefined;
  const values = [...parts].map(([key, part]): [string, Json] => [key, part.value]);
  const whole = reader.locator.locate(null, span);
  return {
    value: isList ? values.map(([, value]) => value) : (Object.fromEntries(values) as JsonObject),
    linesAt: (path) => parts.get(String(path[0]))?.linesAt(path.slice(1)) ?? whole.linesAt([]),
  };
}

function readPart(reader: PartReader, child: Child, depth: number): Located | undefined {
  try {
    return reader.locator.locate(reader.read(child, depth), child);
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    const isItems = depth === 1 && child.key === 'items' && Boolean(reader.childrenOf(child)?.length);
    if (isItems) return salvage(reader, child, depth) ?? reader.locator.locate([], child);
    reader.onDamage(error, child);
    return undefined;
  }
}

const KLOG = String.raw`[IWEF]\d{4} \d\d:\d\d:\d\d`;
const CLIENT_WORDS = [
  'error: ',
  'Error: ',
  'Error from server',
  'Warning: ',
  'WARNING: ',
  'Unable to connect to the server',
  'The connection to the server ',
  'command terminated with exit code',
  'Defaulted container ',
  'Defaulting container name ',
];

/** The start of a line that kubectl or oc wrote to standard error. */
export const CLIENT_MESSAGE = new RegExp(`^(?:${[KLOG, ...CLIENT_WORDS].join('|')})`);

/** Empties the lines that match, which keeps the numbers of the others. */
export function withoutLines(text: string, firstLine: number, stray: RegExp, settings: ReadSettings): string {
  const lines = text.split('\n').map((line, index) => {
    if (!stray.test(line)) return line;
    reportStrayLine(line, firstLine + index, settings);
    return '';
  });
  return lines.join('\n');
}

export function reportStrayLine(text: string, line: number, settings: ReadSettings): void {
  if (text.startsWith('No resources found')) return;
  // Other text is not quoted: it could be a piece of a secret.
  const what = CLIENT_MESSAGE.test(text) ? `a client's message (${text.slice(0, 200).trim()})` : 'stray text';
  settings.onDamage(line, `${what} is not part of the data`);
}
