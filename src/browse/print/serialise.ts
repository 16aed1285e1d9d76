import { compareText } from '../../model/collections.ts';
import { isObject, type Json } from '../../model/json.ts';

/** JSON as Go writes it: keys sorted, and the characters that HTML minds escaped. */
export function toJson(value: Json, indent = 0): string {
  const sorted = (_key: string, each: unknown): unknown =>
    isObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => compareText(a, b))) : each;
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, sorted, indent).replace(/[<>&\u2028\u2029]/g, escape);
}

export async function serialise(value: Json, format: 'json' | 'yaml'): Promise<string> {
  if (format === 'json') return `${toJson(value, 4)}\n`;
  const { dump } = await import('js-yaml');
  return dump(value, { noArrayIndent: true, noRefs: true, sortKeys: true, lineWidth: -1, quotingType: '"' });
}
