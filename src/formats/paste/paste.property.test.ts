import { expect, test } from 'vitest';
import { fc, runs } from '../../../test/support/property.ts';
import { readPaste } from './index.ts';

const read = (text) => readPaste(text, { writerOfPath: () => undefined, onProblem: () => {} });

const SECTIONS = [
  '$ oc logs -n shop cart-0\nE0412 08:15:02.120044       1 sync.go:88] Get "https://store": EOF\npanic: nil map',
  '$ oc get pods\nNAME     READY   STATUS   RESTARTS     AGE\ncart-0   0/1     Error    3 (5m ago)   2h',
  '$ oc get events\n5m   Warning   BackOff   pod/cart-0   Back-off restarting failed container',
  '$ oc describe pod cart-0\nName:  cart-0\nContainers:\n  app:\n    Image:  cart\n    State:  Waiting\n      Reason:  ErrImagePull',
  '$ oc get ns shop -o yaml\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: "shop"',
  '$ oc get no oak-w1 -o json\n{\n  "kind": "Node",\n  "metadata": { "name": "oak-w1" }\n}',
  '[root@oak-w1 ~]# journalctl -u crio\nApr 12 08:15:02 oak-w1 crio[912]: pull failed',
  '$ grep -rn fail .\nlogs/a.log:12:2024-04-12T08:15:02Z it failed',
];
const PIECES = [
  ...SECTIONS.flatMap((section) => [section, ...section.split('\n')]),
  '```',
  '{code}',
  '> ',
  '\x1b[31m',
  '\r',
  '\u00a0',
  '“',
  '"',
  '\\',
  '...',
  'message: "a\\nb',
  'I think ',
  ': ',
  '\t',
];
const pastes = fc.array(fc.constantFrom(...SECTIONS), { minLength: 1, maxLength: 6 }).map((parts) => parts.join('\n'));
const jumbles = fc
  .array(
    fc.tuple(
      fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...PIECES) }, fc.string()),
      fc.constantFrom('\n', '\n', ' ', ''),
    ),
    { maxLength: 40, size: 'max' },
  )
  .map((parts) => parts.flat().join(''));

function pathsIn(value, path = []) {
  const inner = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return [path, ...inner.flatMap(([key, part]) => pathsIn(part, [...path, Array.isArray(value) ? Number(key) : key]))];
}

test('any text is read, and every cited piece is on its line', () => {
  fc.assert(
    fc.property(jumbles, (text) => {
      const physical = text.split('\n');
      const { statements, objects } = read(text);
      const citations = [
        ...statements.map(({ lines }) => lines),
        ...objects.flatMap((object) => pathsIn(object.value).map((path) => object.linesAt(path))),
      ];
      const isSound = (lines) =>
        lines.length > 0 && lines.every(({ line, text: piece }) => physical[line - 1].includes(piece));
      expect(citations.filter((lines) => !isSound(lines))).toEqual([]);
    }),
    runs(150),
  );
});

function meaningOf(text) {
  const { statements, objects } = read(text);
  return {
    statements: statements.map((each) => ({ ...each, lines: each.lines.length })),
    objects: objects.map(({ value }) => value),
  };
}

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['lone CRs', (text) => text.replaceAll('\n', '\r')],
  ['quote marks', (text) => text.replace(/^/gm, '> > ')],
  ['colour', (text) => text.replace(/\S+/g, '\x1b[1;31m$&\x1b[0m')],
  ['a Markdown fence', (text) => `\`\`\`console\n${text}\n\`\`\``],
  ['a Jira block', (text) => `{code:java}${text}{code}`],
  ['non-breaking spaces', (text) => text.replaceAll(' ', '\u00a0')],
  ['curly quotes', (text) => text.replace(/"([^"\n]*)"/g, '“$1”')],
  ['a greeting and a farewell', (text) => `Hi all, we have a problem.\n\n${text}\n\nThanks, any ideas?`],
])('%s change nothing', (_, mangle) => {
  fc.assert(
    fc.property(pastes, (text) => {
      expect(meaningOf(mangle(text))).toEqual(meaningOf(text));
    }),
    runs(25),
  );
});
