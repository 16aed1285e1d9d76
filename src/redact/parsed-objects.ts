// The other rules work on text. In a parsed object, the words that mark a credential stand apart from it.
import { isObject, stringAt, type Json } from '../model/json.ts';
import { applyEdits, REMOVED } from './edits.ts';
import { findEdits } from './search.ts';

const SECRET_NAME =
  /(?:passw(?:or)?d|passphrase|[_-]pass|token|secrets?|credentials|(?:api|access|secret|private)[_-]?key|[._]key|dockerc(?:fg|onfigjson))$/i;
const APPLIED_COPY = 'kubectl.kubernetes.io/last-applied-configuration';

/** The same shape, with every credential replaced. */
export function withoutCredentials(object: Json): Json {
  if (stringAt(object, 'kind') !== 'Secret' || !isObject(object)) return clean(object, '');
  const hide = (values: Json | undefined): Json | undefined =>
    isObject(values) ? Object.fromEntries(Object.keys(values).map((key) => [key, REMOVED])) : undefined;
  return clean({ ...object, data: hide(object.data), stringData: hide(object.stringData) }, '');
}

function clean(value: Json, name: string): Json {
  if (typeof value === 'string') return cleanText(value, name);
  if (Array.isArray(value)) {
    // In a list of arguments, a value stands after its flag.
    const flagBefore = (index: number): string | undefined => /^--?[\w-]+$/.exec(stringAt(value, index - 1) ?? '')?.[0];
    return value.map((item, index) => clean(item, flagBefore(index) ?? name));
  }
  if (!isObject(value)) return value;
  const nameOf = (key: string): string => (key === 'value' ? (stringAt(value, 'name') ?? key) : key);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (inner === undefined ? [] : [[key, clean(inner, nameOf(key))]])),
  );
}

function cleanText(text: string, name: string): string {
  if (name === APPLIED_COPY || (SECRET_NAME.test(name) && !/^(?:true|false|)$/i.test(text))) return REMOVED;
  return applyEdits(text, findEdits(text));
}
