import { expect, test } from 'vitest';
import { readPaste } from './index.ts';

const read = (text, onProblem = () => {}) => readPaste(text, { writerOfPath: () => undefined, onProblem });
const POD = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'cart-0' }, status: { phase: 'Failed' } };
const YAML = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: cart-0\nstatus:\n  phase: Failed';
const CONDITIONS = 'conditions:\n- message: it\n    broke\n  status: "True"\n  type: Degraded';

test.each([
  ['YAML', YAML],
  ['indented YAML', YAML.replace(/^/gm, '    ')],
  [
    'numbered YAML',
    `$ grep -n . pod.yaml\n${YAML.split('\n')
      .map((line, at) => `${at + 1}:${line}`)
      .join('\n')}`,
  ],
  ['JSON', JSON.stringify(POD, null, 4)],
  ['JSON on one line', JSON.stringify(POD)],
  ['a list', JSON.stringify({ apiVersion: 'v1', items: [POD], kind: 'List' }, null, 2)],
])('reads %s between other text', (_, block) => {
  const { objects, statements } = read(`I got this:\n\n${block}\nerror: the rest is lost`);
  expect(objects.map(({ value }) => value)).toEqual([POD]);
  expect(statements.map(({ text }) => text)).toEqual(['error: the rest is lost']);
});

test.each([`${YAML}\n---\n${YAML}`, `${YAML}\n\n${YAML}`])('reads objects that follow one another', (text) => {
  expect(read(text).objects).toHaveLength(2);
});

test.each([
  [
    `$ oc get co dns -o yaml | grep -A4 conditions\n${CONDITIONS}`,
    { kind: 'ClusterOperator', metadata: { name: 'dns' } },
  ],
  [CONDITIONS, { kind: 'Unknown', status: { conditions: [{ type: 'Degraded', message: 'it broke' }] } }],
  [
    'containerStatuses:\n- name: app\n  restartCount: 4',
    { kind: 'Pod', status: { containerStatuses: [{ restartCount: 4 }] } },
  ],
  [
    'lastState:\n  terminated:\n    exitCode: 137',
    { kind: 'Pod', status: { containerStatuses: [{ lastState: { terminated: { exitCode: 137 } } }] } },
  ],
  ['"conditions": [\n  { "type": "DiskPressure", "status": "True" }\n],', { kind: 'Node' }],
  [
    `$ oc get co dns -o json | jq '.status.conditions[]'\n${['Degraded', 'Available'].map((type) => JSON.stringify({ status: 'True', type }, null, 2)).join('\n')}`,
    { kind: 'ClusterOperator', status: { conditions: [{ type: 'Degraded' }, { type: 'Available' }] } },
  ],
  [
    `$ oc get po cart-0 -o jsonpath='{..lastState}'\n{"terminated":{"exitCode":137}}`,
    { status: { containerStatuses: [{ lastState: { terminated: { exitCode: 137 } } }] } },
  ],
])('puts the fragment %j in its place', (text, expected) => {
  expect(read(text).objects.map(({ value }) => value)).toMatchObject([{ ...expected, partial: true }]);
});

test("cites a fragment's own lines", () => {
  const [fragment] = read(`\n${CONDITIONS.replace(/^/gm, '> ')}`).objects;
  expect(fragment.linesAt(['status', 'conditions', 0, 'message']).map(({ line }) => line)).toEqual([3, 4]);
});

test.each([
  '{"kind":"Event","apiVersion":"audit.k8s.io/v1","verb":"get"}',
  '{\n  "kind": "Status",\n  "metadata": {},\n  "message": "forbidden"\n}',
  'name: pancakes\ningredients:\n- eggs',
  `$ oc logs operator-0\nI0412 08:15:02.120044 1 status.go:9] Set conditions:\n${CONDITIONS}`,
])('leaves %j as statements', (text) => {
  const { objects, statements } = read(text);
  expect(objects).toEqual([]);
  expect(statements.flatMap(({ lines }) => lines)).toHaveLength(
    text.split('\n').filter((line) => !line.startsWith('$')).length,
  );
});

test('reads what it can of an object that was cut short, and says so', () => {
  const problems = [];
  const { objects } = read(`\n${YAML}\n  message: "cut`, (reason) => problems.push(reason));
  expect(objects).toMatchObject([{ value: { kind: 'Pod' } }]);
  expect(problems).toEqual([expect.stringMatching(/^line \d/)]);
});
