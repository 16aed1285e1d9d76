import { expect, test } from 'vitest';
import { formatMonitorLine, monitorIntervalOf, parseMonitorLine } from './monitor.ts';

const STAMP = 'Mar 04 10:00:01.785';
const START = Date.UTC(1972, 2, 4, 10, 0, 1, 785);
const DEGRADED = {
  level: 'error',
  keys: { clusteroperator: 'dns' },
  annotations: { condition: 'Degraded', reason: 'DNSDegraded', status: 'True' },
  message: 'no pods\nat all',
};
const ANNOTATED = String.raw`condition/Degraded reason/DNSDegraded status/True no pods\nat all`;
const CURRENT = `E clusteroperator/dns ${ANNOTATED}`;

test.each([
  {
    line: String.raw`${STAMP} E clusteroperator/dns changed Degraded to True: DNSDegraded: no pods\nat all`,
    to: START,
  },
  { line: `${STAMP} - 42s   ${CURRENT}`, to: START + 42_000 },
  { line: `${STAMP} - 371ms ${CURRENT}`, to: START + 371 },
  { line: `${STAMP} - -9223372036854ms ${CURRENT}`, to: undefined },
  { line: `  unexpected: ${STAMP} - 42s ${CURRENT}`, to: START + 42_000 },
])('reads $line', ({ line, to }) => {
  expect(parseMonitorLine(line)).toEqual({ ...DEGRADED, from: START, to });
});

test.each([
  ['ns/a pod/b node/ - reason/Killing stop', { namespace: 'a', pod: 'b' }, { reason: 'Killing' }, 'stop'],
  ['e2e-test/"a \\"b\\" c/d" started', { 'e2e-test': 'a "b" c/d' }, {}, 'started'],
  ['node/a reason/X deployment/b is down', { node: 'a' }, { reason: 'X' }, 'deployment/b is down'],
  ['node/a cause/ novel/1 reason/X', { node: 'a' }, { novel: '1', reason: 'X' }, ''],
  ['node/a node/b reason/X', { node: 'a' }, { node: 'b', reason: 'X' }, ''],
  ['co/a changed Available to False', { co: 'a' }, { condition: 'Available', status: 'False' }, ''],
  ['co/a changed Failing to True: it is: so', { co: 'a' }, { condition: 'Failing', status: 'True' }, 'it is: so'],
])('tells locator, annotations and message apart in %s', (rest, keys, annotations, message) => {
  const interval = { level: 'info', from: START, to: START, keys, annotations, message };
  expect(parseMonitorLine(`${STAMP} I ${rest}`)).toEqual(interval);
});

test.each([
  '',
  'I think so',
  `${STAMP} host kubelet[1]: a/b`,
  `${STAMP}: INFO: pod/a`,
  '2024-01-02T03:04:05Z W | etcd',
])('%j is no interval', (line) => expect(parseMonitorLine(line)).toBeUndefined());

const OLD = { locator: 'clusteroperator/dns', message: ANNOTATED.replace('\\n', '\n') };
const locator = { type: 'ClusterOperator', keys: DEGRADED.keys };
const message = { reason: 'DNSDegraded', cause: '', humanMessage: DEGRADED.message, annotations: DEGRADED.annotations };
const UNCONVERTED = { tempStructuredLocator: { keys: null }, tempStructuredMessage: { reason: '', humanMessage: '' } };

test.each([
  { age: 'old', fields: OLD },
  {
    age: 'between',
    fields: { locator: '', message: '', tempStructuredLocator: locator, tempStructuredMessage: message },
  },
  { age: 'between, unconverted', fields: { ...OLD, ...UNCONVERTED } },
  { age: 'current', fields: { locator, message } },
])('an item of the $age form gives the same line', ({ fields }) => {
  const interval = monitorIntervalOf({
    level: 'Error',
    from: '2024-03-04T10:00:01Z',
    to: '2024-03-04T10:00:43Z',
    ...fields,
  });
  expect(formatMonitorLine(interval!)).toBe(`2024-03-04T10:00:01.000Z - 42s   ${CURRENT}`);
});

test('an open item has no end, and other JSON is no item', () => {
  const interval = monitorIntervalOf({
    level: 'Info',
    source: 'Alert',
    ...OLD,
    from: '2024-03-04T10:00:01Z',
    to: null,
  });
  expect(interval).toMatchObject({ source: 'Alert', to: undefined });
  expect([null, [], { level: 'info', msg: 'x' }].map(monitorIntervalOf)).toEqual([undefined, undefined, undefined]);
});

test.each([
  `${STAMP} ${CURRENT}`,
  `2024-03-04T10:00:01.000Z - open  ${CURRENT}`,
  `${STAMP} - 988ms W namespace/a node/b pod/c container/d alert/e e2e-test/"f" cause/"g h" reason/I`,
  CURRENT,
])('%s is written back as it was', (line) => {
  expect(formatMonitorLine(parseMonitorLine(line)!)).toBe(line);
});
