import { describe, expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { readDocuments, readObjects } from './documents.ts';

function read(content: string | Buffer, options = {}, reader = readObjects) {
  const problems: string[] = [];
  const located = reader(content, { ...options, onProblem: (reason) => problems.push(reason) });
  const values: any[] = located.map(({ value }) => value);
  return { located, values, problems, names: values.map((value) => value.metadata?.name).join(' ') };
}

const pod = (name: string) => ({ metadata: { name }, status: { phase: 'Running' } });
const item = (name: string) => `- metadata:\n    name: ${name}\n  status:\n    phase: Running\n`;
const YAML_LIST = `---\napiVersion: v1\nitems:\n${['a', 'b', 'c'].map(item).join('')}kind: PodList\n`;
const LIST = { apiVersion: 'v1', items: ['a', 'b', 'c'].map(pod), kind: 'PodList' };
const JSON_LIST = `${JSON.stringify(LIST, null, 4)}\n`;
const JSON_LINES = LIST.items.map((each) => `${JSON.stringify(each)}\n`).join('');

describe('objects', () => {
  test.each([
    { form: 'YAML', content: YAML_LIST },
    { form: 'JSON', content: JSON_LIST },
    { form: 'CRLF', content: YAML_LIST.replaceAll('\n', '\r\n') },
    { form: 'a BOM', content: Buffer.from(`\ufeff${JSON_LIST}`) },
    { form: 'UTF-16', content: Buffer.from(`\ufeff${YAML_LIST}`, 'utf16le') },
    { form: 'flow style', content: JSON_LIST.replaceAll('"', '') },
    { form: 'indented YAML', content: YAML_LIST.slice(4).replace(/^/gm, '  ') },
    { form: 'comments', content: `# saved\n${YAML_LIST.replaceAll('  status:', '# next\n  status: # so')}` },
  ])("get their list's kind, from $form", ({ content }) => {
    const values = LIST.items.map((each) => ({ ...each, kind: 'Pod', apiVersion: 'v1' }));
    expect(read(content, { kind: 'Other' })).toMatchObject({ values, problems: [] });
  });

  test.each([
    { form: 'JSON lines', content: JSON_LINES },
    { form: 'JSON back to back', content: LIST.items.map((each) => JSON.stringify(each, null, 2)).join('') },
    { form: 'JSON between markers', content: JSON_LINES.replaceAll('\n', '\n---\n') },
    { form: 'a bare array', content: JSON.stringify(LIST.items) },
    { form: 'a plain List', content: YAML_LIST.replace('PodList', 'List') },
    { form: 'YAML documents', content: `${item('a')}---\n---\n${item('b')}...\n--- # last\n${item('c')}` },
  ])('get the given kind, from $form', ({ content }) => {
    const { values, problems } = read(content, { kind: 'Pod' });
    expect([values, problems]).toEqual([LIST.items.map((each) => ({ ...each, kind: 'Pod' })), []]);
  });

  test.each([
    '',
    ' \n',
    '---\n',
    '# no\n',
    '[]',
    'null',
    'No resources found in a namespace.\n',
    'items: null\nkind: List',
  ])('there are none in %j', (content) => expect(read(content)).toMatchObject({ values: [], problems: [] }));

  test('a named object is no list, whatever its kind', () => {
    expect(read('kind: AllowList\nmetadata:\n  name: a\n').names).toBe('a');
  });
});

describe.each([
  { path: 'the fast reader', tail: '' },
  { path: 'js-yaml', tail: 'last: [1]\n' },
])('scalars through $path', ({ tail }) => {
  test.each([
    ['2024-01-02T03:04:05Z', '2024-01-02T03:04:05Z'],
    ['18446744073709551557', '18446744073709551557'],
    ['9007199254740991', 9007199254740991],
    ['1e+06', 1e6],
    ['1e999', '1e999'],
    ['=', '='],
    ['yes', 'yes'],
    ['"true"', 'true'],
    ['***HIDDEN***:80', '***HIDDEN***:80'],
    ['!!binary aGk=', 'aGk='],
    ["'a\n\n  b\n\n'", 'a\nb\n'],
    ['"a\\\n  \\ b\\e\\U0001F600"', 'a b\x1b😀'],
  ])('%j is %j', (written, value) => {
    expect(read(`key: ${written}\n${tail}`)).toMatchObject({ values: [{ key: value }], problems: [] });
  });
});

test('long integers in JSON stay exact, and digits in strings are left alone', () => {
  const { values } = read('{"id":18446744073709551557,"text":"\\":18446744073709551557,","big":1e21}');
  expect(values).toEqual([{ id: '18446744073709551557', text: '":18446744073709551557,', big: 1e21 }]);
});

test.each([
  'a:\n  skip:\n  - b: 1\n  __proto__:\n    x: 1\n  z: 1\n',
  'a: {skip: [1], __proto__: {x: 1}, z: 1}\n',
  '{"a":{"skip":[1],"__proto__":{"x":1},"z":1}}',
])('skipped keys and __proto__ are left out of %j', (content) => {
  const [{ a }] = read(content, { skipKeys: new Set(['skip']) }).values;
  expect([Object.keys(a), a.x]).toEqual([['z'], undefined]);
});

describe('lines', () => {
  const YAML = [
    'a:',
    '- b: one',
    '    two',
    '  c: |',
    '    x: y',
    '',
    '    z',
    '  d: {e: [1, "f"]}',
    '"g h": &n',
    '  i: 1',
  ];
  test.each([
    { path: ['a', 0, 'b'], lines: [1, 2] },
    { path: ['a', 0, 'c'], lines: [4, 6] },
    { path: ['a', 0, 'missing', 'more'], lines: [1] },
    { path: ['a', 7], lines: [0] },
    { path: ['g h', 'i'], lines: [9] },
    { path: [], lines: [0] },
  ])('of $path in YAML', ({ path, lines }) => {
    const [document] = read(YAML.join('\r\n'), { firstLine: 10 }).located;
    expect(document!.linesAt(path)).toEqual(lines.map((index) => ({ line: 10 + index, text: YAML[index] })));
  });

  test.each([
    { content: YAML_LIST, line: 11, text: '    phase: Running' },
    { content: JSON_LIST.replaceAll('\n', '\r\n'), line: 17, text: `${' '.repeat(16)}"phase": "Running"` },
    { content: JSON.stringify(LIST), line: 1, text: '"phase":"Running"' },
    { content: JSON_LINES, line: 2, text: '"phase":"Running"' },
    { content: `${item('a')}- {note: it's, status: {phase: Running}}`, line: 5, text: 'phase: Running' },
  ])('of an item: $text on line $line', ({ content, line, text }) => {
    expect(read(content).located[1]!.linesAt(['status', 'phase'])).toEqual([{ line, text }]);
  });

  test('of a map on a very long line are a short piece', () => {
    const [document] = read(JSON.stringify({ a: 1, b: { c: 'x'.repeat(9999) } })).located;
    expect(document!.linesAt(['b'])).toEqual([{ line: 1, text: '"b":{"c":"'.padEnd(500, 'x') }]);
  });
});

describe('damage', () => {
  const cut = (text: string, before: string) => text.slice(0, text.lastIndexOf(before));
  const ERROR = 'Error from server (Timeout): try again: later\n';
  test.each([
    {
      what: 'YAML cut at a valid place',
      content: cut(YAML_LIST, 'ning'),
      names: 'a b',
      problem: /^line 15: .*ends early/,
    },
    { what: 'YAML cut in a key', content: cut(YAML_LIST, 'tus:'), names: 'a b', problem: /ends early/ },
    { what: 'YAML cut in its last key', content: cut(YAML_LIST, 'nd: Pod'), names: 'a b', problem: /^line 16/ },
    {
      what: 'cut JSON',
      content: cut(JSON_LIST, 'ning'),
      names: 'a b',
      problem: /^line 25: the JSON ends early; 2 objects/,
    },
    { what: 'cut one-line JSON', content: cut(JSON.stringify(LIST), '}]'), names: 'a b', problem: /ends early/ },
    { what: 'JSON cut after an item', content: cut(JSON.stringify(LIST), ']'), names: 'a b c', problem: /ends early/ },
    {
      what: 'an error before YAML',
      content: ERROR + YAML_LIST.slice(4),
      names: 'a b c',
      problem: /^line 1: .*Timeout/,
    },
    { what: 'an error that is YAML', content: `error: gone\n${YAML_LIST}`, names: 'a b c', problem: /gone/ },
    { what: 'an error before JSON', content: `error: gone\n${JSON_LIST}`, names: 'a b c', problem: /gone/ },
    {
      what: 'an error in YAML',
      content: YAML_LIST.replace('  status', `${ERROR}$&`),
      names: 'a b c',
      problem: /^line 6/,
    },
    {
      what: 'an error in JSON',
      content: JSON_LIST.replace('"b"\n', `$&${ERROR}`),
      names: 'a b c',
      problem: /^line 15/,
    },
    { what: 'only an error', content: ERROR, names: '', problem: /Timeout.*no object could be read/ },
    { what: 'prose', content: 'nothing to see\n', names: '', problem: /not an object/ },
    {
      what: 'a broken YAML item',
      content: YAML_LIST.replace('name: b', 'name: "b'),
      names: 'a c',
      problem: /not valid YAML/,
    },
    { what: 'a broken JSON item', content: JSON_LIST.replace('"b"', '{["b'), names: 'a c', problem: /not valid JSON/ },
    { what: 'a broken JSON line', content: JSON_LINES.replace(/"b".*/, ''), names: 'a c', problem: /^line 2/ },
  ])('$what leaves "$names"', ({ content, names, problem }) => {
    const result = read(content, { kind: 'Pod' });
    expect(result).toMatchObject({ names, problems: [expect.stringMatching(problem)] });
    for (const { value, linesAt } of result.located as any[]) {
      const [{ line, text }] = linesAt(['metadata', 'name']);
      expect(value).toMatchObject({ kind: 'Pod', status: { phase: 'Running' } });
      expect(text).toMatch(new RegExp(`name"?: ?"?${value.metadata.name}`));
      expect(content.split('\n')[line - 1]).toContain(text);
    }
  });

  test.each(['password: *hunter2\n', '{"password": hunter2}', '{"a": 1}\nhunter2'])('%j is not quoted', (content) => {
    expect(read(content).problems).toEqual([expect.not.stringContaining('hunter2')]);
  });
});

describe('limits', () => {
  const limits = { ...DEFAULT_LIMITS, documentDepth: 3 };
  test.each([
    (depth: number) => `${'['.repeat(depth)}1${']'.repeat(depth)}`,
    (depth: number) => `${'- '.repeat(depth)}1`,
    (depth: number) => `a: ${'['.repeat(depth - 1)}b${']'.repeat(depth - 1)}`,
  ])('depth is bounded (%#)', (nested) => {
    expect(read(nested(3), { limits }, readDocuments).problems).toEqual([]);
    for (const depth of [4, 100_000]) {
      const refused = { values: [], problems: [expect.stringContaining('limit of 3 levels')] };
      expect(read(nested(depth), { limits }, readDocuments)).toMatchObject(refused);
    }
  });

  test('aliases work across items, but may not multiply or loop', () => {
    expect(read('- &a {x: 1}\n- <<: *a\n  y: 2\n').values).toEqual([{ x: 1 }, { x: 1, y: 2 }]);
    const levels = Array.from({ length: 40 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]\n`);
    expect(read(`k0: &k0 [1]\n${levels.join('')}`).problems[0]).toMatch(/limit of 100,000 values/);
    expect(read('a: &a [*a]\n').problems[0]).toMatch(/limit of 200 levels/);
  });

  test('size is bounded', () => {
    expect(read(YAML_LIST, { limits: { ...limits, documentBytes: 9 } }).problems[0]).toMatch(/limit of 9 bytes/);
  });
});
