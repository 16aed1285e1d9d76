import { expect, test } from 'vitest';
import { fc, runs } from '../../../test/support/property.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import { readDocuments } from '../documents.ts';
import { parseGoYaml } from './fast.ts';
import { parseAnyYaml } from './general.ts';

const settings = () => ({ limits: DEFAULT_LIMITS, skipKeys: new Set(['skip']), aliasBudget: 100, onDamage() {} });
const fast = (text: string) => parseGoYaml(Buffer.from(text), 0, settings())?.value;
const general = (text: string) => parseAnyYaml(text, 0, text.length, 0, settings());

// In a map, since an unusual item of a list would be handed to the general parser.
test.each([
  ['a: b c\n  d\n\n  e\n', 'b c d\ne'],
  ['a: http://b:80/#c\n', 'http://b:80/#c'],
  ['a: 10.0.0.1\n', '10.0.0.1'],
  ['a: -1.5e+06\n', -1.5e6],
  ['a: 18446744073709551557\n', '18446744073709551557'],
  ["a: 'it''s \"b\"\n  \\ c'\n", 'it\'s "b" \\ c'],
  ['a: "b\\\n  \\ c\\e\\x41\\u00e9\\U0001F600"\n', 'b c\x1bAé😀'],
  ['a: |\n  b\n\n   c\n\n', 'b\n\n c\n'],
  ['a: |2-\n    b\n  c\n', '  b\nc'],
  ['a: |+\n  b\n\n', 'b\n\n'],
  ['a:\n  ? b\n  : c\n', { b: 'c' }],
  ['a:\n  b:\n  - - 1\n    - {}\n  - c: []\n    d:\n', { b: [[1, {}], { c: [], d: null }] }],
  ['a:\n  skip:\n  - b\n  "\\x5f_proto__": 1\n  c: é\n', { c: 'é' }],
])("Go's %j needs no general parser", (text, value) => {
  expect(fast(text)).toEqual({ a: value });
  expect(general(text)).toEqual({ a: value });
});

test.each([
  'a: True\n',
  'a: 0x1F\n',
  'a: 007\n',
  '1.0: a\n',
  'a: b # c\n',
  'a: &b c\n',
  'a: 1\n---\nb: 2\n',
  'a: "b\n',
])('it gives up on %j', (text) => expect(fast(text)).toBeUndefined());

test('an unusual item is read on its own, and the items after it keep their lines', () => {
  const text = '---\nitems:\n- a: é\n- a: [1, 0x1F] # b\n- a:\n    b: c\nkind: List\n';
  const [list] = readDocuments(Buffer.from(text), { onProblem: (reason) => expect.fail(reason) });
  expect(fast(text)).toEqual({ items: [{ a: 'é' }, { a: [1, 31] }, { a: { b: 'c' } }], kind: 'List' });
  expect(list!.linesAt(['items', 2, 'a', 'b'])).toEqual([{ line: 6, text: '    b: c' }]);
  expect(list!.linesAt(['kind'])).toEqual([{ line: 7, text: 'kind: List' }]);
});

test('control characters, which take six bytes each in JSON, have room', () => {
  const value = '\x01'.repeat(2 ** 20);
  expect(fast(`a: b${value}\n`)).toEqual({ a: `b${value}` });
});

test('a scalar or key that looks like a number or a word of YAML means what it does to js-yaml', () => {
  const unit = fc.constantFrom(...Array.from('0019.-+eExo~_'), 'true', 'True', 'null', 'NULL', 'false', '90071992547');
  let compared = 0;
  const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 5 }), fc.boolean(), (scalar, isKey) => {
    const text = isKey ? `a:\n  ${scalar}: b\n` : `a: ${scalar}\n`;
    const value = fast(text);
    if (value === undefined) return;
    compared++;
    expect(value).toEqual(general(text));
  });
  fc.assert(property, runs(2000));
  expect(compared).toBeGreaterThan(1000);
});

test('a file is read and cited from its bytes as it is from its text', () => {
  const unit = fc.constantFrom(
    'items:\n',
    '- ',
    'a: ',
    'b:\n',
    '  ',
    'é\n',
    '|\n',
    '"',
    '\n',
    '# c\n',
    'kind: List\n',
    '---\n',
  );
  const paths = [
    [],
    ['items'],
    ['items', 0],
    ['items', 1, 'a'],
    ['items', 0, 'b', 0],
    ['items', 1, 'b', 'a'],
    ['kind'],
  ];
  const read = (content) => {
    const problems = [];
    const documents = readDocuments(content, { onProblem: (reason) => problems.push(reason) });
    return [problems, documents.map((each) => [each.value, paths.map((path) => each.linesAt(path))])];
  };
  const property = fc.property(fc.string({ unit, maxLength: 10 }), (middle) => {
    const text = `items:\n- a: é\n${middle}\nkind: List\n`;
    expect(read(Buffer.from(text))).toEqual(read(text));
  });
  fc.assert(property, runs(1000));
});
