import { expect, test } from 'vitest';
import { parseLogLine } from './log-line.ts';

const STAMP = '2024-03-05T10:20:30.400Z';
const ABSOLUTE = Date.parse(STAMP);
const YEARLESS = new Date(STAMP).setUTCFullYear(1972);
const KLOG = 'E0305 10:20:30.400123    17 watch.go:12] lost';

test.each([
  [KLOG, YEARLESS, 'error'],
  [`${STAMP} ${KLOG}`, ABSOLUTE, 'error'],
  ['2024-03-05T12:20:30.400+02:00 stderr F lost', ABSOLUTE, undefined],
  [JSON.stringify({ log: `${KLOG}\n`, time: STAMP }), ABSOLUTE, 'error'],
  [`${STAMP}|00009|rconn(handler3)|WARN|lost`, ABSOLUTE, 'warning'],
  ['ovs|00001|vsctl|EMER|lost', undefined, 'fatal'],
  ['2024-03-05 10:20:30.400000 W | lost', ABSOLUTE, 'warning'],
  ['raft2024/03/05 10:20:30 INFO: lost', ABSOLUTE - 400, 'info'],
  [`${STAMP}\tERROR\tlost`, ABSOLUTE, 'error'],
  [`\x1b[36mINFO\x1b[0m[${STAMP}] lost`, ABSOLUTE, 'info'],
  ['Mar 05 10:20:30.400 - 42s   E lost', YEARLESS, 'error'],
  ['[Tue Mar  5 10:20:30 2024] lost', ABSOLUTE - 400, undefined],
  ['[ERROR] lost', undefined, 'error'],
  ['lost', undefined, undefined],
])('peels the prefixes of %j', (text, time, level) => {
  const line = parseLogLine(text);
  expect([line.time, line.level, line.body.slice(line.messageStart)]).toEqual([time, level, 'lost']);
});

test.each([
  `{"level":"warn","ts":"${STAMP}","msg":"slow"}`,
  `{"ts":${ABSOLUTE / 1000},"level":"warn"}`,
  `{"level":"warn","time":${ABSOLUTE}}`,
  'time="2024-03-05 10:20:30.400Z" level=warning msg="slow"',
  `t=${STAMP} lvl=warn msg=slow`,
])('reads the fields of %j', (text) => {
  expect(parseLogLine(text)).toMatchObject({ time: ABSOLUTE, level: 'warning', body: text });
});

const JOURNAL_JSON = { _HOSTNAME: 'node-a', SYSLOG_IDENTIFIER: 'kubelet', MESSAGE: [...Buffer.from(KLOG)] };

test.each([
  [`Mar  5 10:20:30.400000 node-a kubelet[9]: ${KLOG}`, YEARLESS],
  [`2024-03-05T11:20:30.400+0100 node-a kubelet[9]: ${KLOG}`, ABSOLUTE],
  [`Tue 2024-03-05 10:20:30 UTC node-a kubelet[9]: ${KLOG}`, ABSOLUTE - 400],
  [`Tue 2024-03-05 13:20:30 +03 node-a kubelet[9]: ${KLOG}`, ABSOLUTE - 400],
  [`${(ABSOLUTE / 1000).toFixed(6)} node-a kubelet[9]: ${KLOG}`, ABSOLUTE],
  [`[   12.345678] node-a kubelet[9]: ${KLOG}`, YEARLESS],
  [JSON.stringify({ __REALTIME_TIMESTAMP: `${ABSOLUTE}000`, ...JOURNAL_JSON }), ABSOLUTE],
  [JSON.stringify({ __REALTIME_TIMESTAMP: 'never', ...JOURNAL_JSON }), YEARLESS],
])('reads the journal line %j', (text, time) => {
  expect(parseLogLine(text)).toMatchObject({ time, host: 'node-a', program: 'kubelet', level: 'error', body: KLOG });
});

test('two words after a time are no host and program', () => {
  expect(parseLogLine(`${STAMP} dial tcp: refused`)).toMatchObject({ host: undefined, body: 'dial tcp: refused' });
});
