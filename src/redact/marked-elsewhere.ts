// A report quotes single lines, and a line alone may not show that it is a credential: a Secret's entry, or what
// `cat password` printed. So these are noted while the text is whole, and looked for in the finished report.
import { isObject } from '../model/json.ts';
import { secretValues } from './credentials/objects.ts';
import { isCredentialFile, printedCredentials } from './credentials/printed.ts';
import { SeenCredentials } from './credentials/seen.ts';
import { applyEdits, type Edit } from './edits.ts';
import { asWritten } from './escapes.ts';
import { withoutLinePrefixes } from './line-prefixes.ts';
import { Sieve } from './sieve.ts';

type Finder = (text: string) => Edit[];

// A citation must go on leading to its file.
const PATHS = new Set(['file', 'inputs']);

export class MarkedElsewhere {
  readonly #seen = new SeenCredentials();
  readonly #sieve = new Sieve();

  read(file: string, whole: string): void {
    const written = asWritten(this.#sieve.sift(whole));
    const values = [written, ...withoutLinePrefixes(written)].flatMap(({ sifted }) =>
      [...secretValues(sifted), ...printedCredentials(sifted)].map(({ start, end }) => sifted.text.slice(start, end)),
    );
    for (const value of isCredentialFile(file) ? [whole] : values) {
      for (const word of value.split(/\s+/)) this.#seen.add(word);
    }
  }

  removeFrom<Value>(report: Value): Value {
    if (this.#seen.isEmpty) return report;
    const [find, sieve] = [this.#seen.finder(), new Sieve()];
    return cleaned(report, (text) => find(sieve.sift(text))) as Value;
  }
}

function cleaned(value: unknown, find: Finder): unknown {
  if (typeof value === 'string') return applyEdits(value, find(value));
  if (Array.isArray(value)) return value.map((item) => cleaned(item, find)).filter((item) => !isEmptyCitation(item));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    // A citation stays a verbatim piece of its line.
    if (key === 'text' && typeof inner === 'string') return [key, inner.slice(0, find(inner)[0]?.start).trimEnd()];
    return [key, PATHS.has(key) ? inner : cleaned(inner, find)];
  });
  return Object.fromEntries(entries);
}

function isEmptyCitation(item: unknown): boolean {
  return isObject(item) && item.text === '' && 'line' in item;
}
