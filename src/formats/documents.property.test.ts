import yaml from 'js-yaml';
import { expect, test } from 'vitest';
import { leavesOf } from '../../test/support/leaves.ts';
import { fc, runs } from '../../test/support/property.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { readDocuments, readObjects } from './documents.ts';
import { parseGoYaml } from './yaml/fast.ts';
import { parseAnyYaml } from './yaml/general.ts';

const PIECES = [
  ...Array.from('ab1 -:#\'"\\\n\t{}[],|>&*!?é😀'),
  'true',
  'null',
  ': ',
  '- ',
  '---',
  ' several more words ',
];
// js-yaml's writer leaves `a:]` unquoted in flow style, which is not valid.
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 }).filter((each) => !/:[,[\]{}]/.test(each));
const key = fc.oneof(fc.constantFrom('name', 'spec', 'f:x', 'skip'), text);
const { map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, text, fc.integer(), fc.constantFrom(true, null, 1.5), tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 3 }),
  map: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}));
const yamlStyle = fc.record({
  noArrayIndent: fc.boolean(),
  lineWidth: fc.constantFrom(-1, 30),
  flowLevel: fc.constantFrom(-1, -1, 1, 2),
});
const write = fc.oneof(
  yamlStyle.map((style) => (value) => yaml.dump(value, { ...style, noRefs: true })),
  fc.constantFrom(0, 2).map((indent) => (value) => JSON.stringify(value, null, indent)),
);
const onProblem = (reason: string) => expect.fail(reason);

test('what was written is read back, less the skipped keys', () => {
  const property = fc.property(map, write, (value, writer) => {
    const [document] = readDocuments(writer(value), { skipKeys: new Set(['skip']), onProblem });
    expect(document!.value).toEqual(JSON.parse(JSON.stringify(value, (name, v) => (name === 'skip' ? undefined : v))));
  });
  fc.assert(property, runs(500));
});

test('every value is found on its own line', () => {
  const property = fc.property(map, write, (value, writer) => {
    let count = 0;
    const marked = JSON.parse(JSON.stringify(value), (_, v) => (typeof v === 'string' ? `${v}<${count++}>` : v));
    const written = writer(marked);
    const [document] = readDocuments(written, { onProblem });
    for (const [path, leaf] of leavesOf(marked)) {
      const lines = document!.linesAt(path);
      expect(lines.at(-1)!.text).toContain(leaf.slice(leaf.lastIndexOf('<')));
      for (const each of lines) expect(written.split('\n')[each.line - 1]).toContain(each.text);
    }
  });
  fc.assert(property, runs(500));
});

const edits = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom('', '\n  ', '\n    ', ...PIECES)), {
  maxLength: 3,
});
function edited(written: string, changes: [number, number, string][]) {
  return changes
    .reduce((result, [place, removed, added]) => {
      const at = place % (result.length + 1);
      return result.slice(0, at) + added + result.slice(at + removed);
    }, written)
    .toWellFormed();
}

test('the fast reader agrees with js-yaml wherever both give an answer', () => {
  const settings = { limits: DEFAULT_LIMITS, skipKeys: new Set<string>(), aliasBudget: 0, onDamage() {} };
  let compared = 0;
  const property = fc.property(map, edits, (value, changes) => {
    const written = `${edited(yaml.dump(value, { noArrayIndent: true, noRefs: true, lineWidth: -1 }), changes)}\n`;
    // js-yaml takes the item after an empty `- -` for one of the inner list.
    fc.pre(!/^---|- -\s*(?:#.*)?$/m.test(written));
    let answers;
    try {
      answers = [parseGoYaml(Buffer.from(written), 0, settings), parseAnyYaml(written, 0, written.length, 0, settings)];
    } catch (error) {
      if ((error as Error).message.startsWith('not valid YAML')) return;
      throw error;
    }
    if (!answers[0]) return;
    compared++;
    expect(answers[0].value).toEqual(answers[1]);
  });
  fc.assert(property, runs(2000));
  expect(compared).toBeGreaterThan(200);
});

test('damaged text never throws, and is still cited verbatim', () => {
  const property = fc.property(fc.array(map, { maxLength: 3 }), write, edits, (items, writer, changes) => {
    const written = edited(writer({ apiVersion: 'v1', items, kind: 'List' }), changes);
    for (const object of readObjects(written, { onProblem() {} })) {
      for (const lines of [object.linesAt([]), ...leavesOf(object.value).map(([path]) => object.linesAt(path))]) {
        expect(lines).not.toEqual([]);
        for (const each of lines) expect(written.split('\n')[each.line - 1]).toContain(each.text);
      }
    }
  });
  fc.assert(property, runs(500));
});

test('a list that is cut anywhere in its items gives a problem, and only whole items', () => {
  const property = fc.property(
    fc.array(map, { minLength: 1, maxLength: 4 }),
    write,
    fc.nat(),
    (specs, writer, place) => {
      const items = specs.map((spec) => ({ apiVersion: 'v1', kind: 'Pod', spec }));
      const written = writer({ apiVersion: 'v1', items, kind: 'List' });
      const first = written.indexOf('Pod');
      const problems = [];
      const cut = written.slice(0, first + (place % (written.lastIndexOf('kind') - first)));
      const values = readObjects(cut, { onProblem: (reason) => problems.push(reason) }).map(({ value }) => value);
      expect(problems).toHaveLength(1);
      expect(values).toEqual(items.slice(0, values.length));
    },
  );
  fc.assert(property, runs(500));
});
