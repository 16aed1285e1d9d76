// kubectl's dialect of Go templates, for `-o go-template`.
import {
  COMMON_FUNCTIONS,
  compileGoTemplate,
  memberOf,
  withFields,
  type TemplateExpression,
  type TemplateFunction,
} from '../../formats/go-template.ts';
import { goText, membersOf, type GoValue } from '../../formats/go-values.ts';
import type { Json } from '../../model/json.ts';
import { asText } from '../fields.ts';
import { badTemplate, compareScalars } from './jsonpath.ts';

const FUNCTIONS = new Map<string, TemplateFunction>([
  ...Object.entries(COMMON_FUNCTIONS),
  ['lt', (a, b) => compareScalars(a, b) < 0],
  ['le', (a, b) => compareScalars(a, b) <= 0],
  ['gt', (a, b) => compareScalars(a, b) > 0],
  ['ge', (a, b) => compareScalars(a, b) >= 0],
  ['len', (value) => (typeof value === 'string' ? Buffer.byteLength(value) : membersOf(value).length)],
  ['index', (value, ...keys) => keys.reduce(memberOf, value)],
  ['exists', (value, ...keys) => keys.reduce(memberOf, value) !== undefined],
  [
    'slice',
    (value, from = 0, to = Infinity) => (Array.isArray(value) ? value : asText(value)).slice(Number(from), Number(to)),
  ],
  ['print', print],
  ['println', (...values) => `${values.map(goText).join(' ')}\n`],
  ['base64decode', (value) => Buffer.from(asText(value), 'base64').toString()],
]);

export function compileObjectTemplate(source: string): (root: Json) => string {
  const blocks = ['if', 'with', 'range'] as const;
  return compileGoTemplate(source, { functions: FUNCTIONS, blocks, strict: false, reference, error: badTemplate });
}

function reference(word: string): TemplateExpression<Json> {
  if (word === 'nil') return () => undefined;
  const [name = ''] = word.split('.');
  if (name === '') return withFields(({ dot, data }) => (dot ? dot.value : data), word);
  if (name === '$') return withFields(({ data }) => data, word);
  if (!name.startsWith('$'))
    throw badTemplate(`${word} is not one of the functions ${[...FUNCTIONS.keys()].join(', ')}`);
  return withFields(({ variables }) => {
    if (!variables[name]) throw badTemplate(`${name} is not defined`);
    return variables[name].value;
  }, word);
}

// Go's `print` puts a space between operands only when neither is a string.
function print(...values: GoValue[]): string {
  const spaced = (index: number): boolean =>
    index > 0 && typeof values[index] !== 'string' && typeof values[index - 1] !== 'string';
  return values.map((value, index) => `${spaced(index) ? ' ' : ''}${goText(value)}`).join('');
}
