// How files become streams: their labels, their times and their text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/files.ts';
import { lacksShared, SHARED } from '../support/shared-data.js';
import { ask, logPath, pod } from './support.ts';

const timed = async (query: string, files) =>
  (await ask(query, tempFolder(files))).lines.map(({ timeText, text }) => `${timeText} ${text}`.trim());

test('lines of one millisecond are ordered by the rest of their time, in any zone', async () => {
  const files = {
    [logPath('a', 'one', 'c')]: '2031-03-04T10:00:00.000900000Z third\n2031-03-04T10:00:00.000100000Z first\n',
    [logPath('a', 'two', 'c', 'rotated/0.log.1.gz')]: gzipSync('2031-03-04T12:00:00.0005+02:00 stderr F second\n'),
  };
  expect((await ask('{}', tempFolder(files))).texts).toEqual(['first', 'second', 'third']);
});

test('a line without a time takes the last one before it, however far back', async () => {
  const trace = '\tat some.frame()\n'.repeat(40_000);
  const log = `header\n2031-03-04T10:00:00Z old\n2031-03-04T10:00:07Z panic\n${trace}the needle\n`;
  expect(await timed('|~ "needle|header"', { 'app.log': log })).toEqual([
    'header',
    '2031-03-04 10:00:07.000 the needle',
  ]);
});

test.each([
  ['the gather', { timestamp: '2032-01-01 00:10:00 +0000 UTC' }, ['2031-12-31', '2032-01-01']],
  ['another log', { 'z.log': '2032-01-01T00:05:00Z x\n' }, ['2031-12-31', '2032-01-01']],
  ['nowhere', {}, ['Dec 31', 'Jan 01']],
])('a klog line takes its year from %s, across New Year', async (_, more, [before, after]) => {
  const log = 'I1231 23:59:59.000000 1 a.go:1] tick old\nI0101 00:00:01.000000 1 a.go:1] tick new\n';
  expect(await timed('|= "tick" | line_format "."', { 'app.log': log, ...more })).toEqual([
    `${before} 23:59:59.000 .`,
    `${after} 00:00:01.000 .`,
  ]);
});

test.each([
  ['CRLF and a byte order mark', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['no last line feed', (text: string) => text.trimEnd()],
  ['gzip', (text: string) => gzipSync(text)],
])('%s changes nothing', async (_, encode) => {
  const files = { 'app.log': encode('2031-03-04T10:00:00Z café ok\n\n2031-03-04T10:00:01Z also ok\n') };
  const { lines } = await ask('|~ "ok$"', tempFolder(files), { numbersLines: true });
  expect(lines.map(({ line, text }) => `${line} ${text}`)).toEqual(['1 café ok', '3 also ok']);
});

test('a line is found whole where it straddles two reads of a file', async () => {
  const line = `${'-'.repeat(100)} the one needle`;
  const paddings = Array.from({ length: 45 }, (_, index) => 2 ** 18 - index * 3);
  const files = paddings.map((length) => [logPath('a', `p${length}`, 'c'), `${'.'.repeat(length - 1)}\n${line}\n`]);
  expect((await ask('|= "the one needle"', tempFolder(Object.fromEntries(files)))).texts).toEqual(
    paddings.map(() => line),
  );
});

test('a line past the limit is cut with a warning, and later lines keep their numbers', async () => {
  const folder = tempFolder({
    'app.log': `first hit\n${'hit '.repeat(700_000)}\n${'x'.repeat(400_000)} hit\nlast hit`,
  });
  const { lines, warnings } = await ask('|= "hit"', folder, { numbersLines: true });
  expect(lines.map(({ line, text }) => [line, text.length])).toEqual([
    [1, 9],
    [2, 2 ** 20],
    [3, 400_004],
    [4, 8],
  ]);
  expect(warnings[0]).toContain('app.log: a line was cut after 1,048,576 bytes');
});

test("the gather's second try at a log counts only where the first is empty", async () => {
  const files = {
    [logPath('a', 'both', 'c', 'previous.log')]: 'once\n',
    [logPath('a', 'both', 'c', 'previous.insecure.log')]: 'once\n',
    [logPath('a', 'retried', 'c', 'previous.log')]: '',
    [logPath('a', 'retried', 'c', 'previous.insecure.log')]: 'saved\n',
  };
  expect(await timed('{}', files)).toEqual(['once', 'saved']);
});

test('a logcli export keeps its labels, and a filter sees through its escapes', async () => {
  const packed = JSON.stringify({ _entry: 'said "a<b>"', pod: 'web-1' });
  const exported = (host: string) =>
    JSON.stringify({ labels: { host }, line: packed, timestamp: '2031-03-04T10:00:00.25Z' }).replace('<', '\\u003c');
  const folder = tempFolder({ 'export.jsonl': `${exported('a')}\n${exported('b')}\n` });
  const { lines } = await ask('{host="b"} | unpack |= `"a<b>"`', folder);
  expect(lines).toMatchObject([
    { text: 'said "a<b>"', time: '2031-03-04T10:00:00.250Z', labels: { host: 'b', pod: 'web-1' } },
  ]);
});

test("a parser does not replace a stream's own label", async () => {
  const folder = tempFolder({ [logPath('a', 'web', 'c')]: 'pod=other __proto__=x\n' });
  const { lines } = await ask('{pod="web"} | logfmt', folder);
  expect(Object.entries(lines[0].labels)).toEqual(
    expect.arrayContaining([
      ['pod', 'web'],
      ['pod_extracted', 'other'],
      ['__proto__', 'x'],
    ]),
  );
});

/** A CI run's artifacts, with lines about the pod `wanted` on `host` and lines that a query must leave out. */
function prowRun(job: string, build: string, host: string, wanted: string, minute: string) {
  const extra = 'artifacts/e2e/gather-extra/artifacts';
  const ovn = 'openshift-ovn-kubernetes';
  const day = new Date(`${minute}Z`).toUTCString().replace(/\w+, (\d+) (\w+) .*/, '$2 $1');
  const journal = (second: string, program: string) =>
    `${day} ${minute.slice(11)}:${second}.000000 ${host} ${program}[9]: ${program} saw ${wanted}\n`;
  const pods = [
    pod(ovn, 'ovnkube-node-a', host, 'ovnkube-node'),
    pod(ovn, 'ovnkube-node-b', 'elsewhere', 'ovnkube-node'),
  ];
  return {
    'prowjob.json': JSON.stringify({ spec: { job }, status: { build_id: build, startTime: `${minute}:00Z` } }),
    [`${extra}/pods.json`]: JSON.stringify({ kind: 'List', items: pods }),
    [`${extra}/pods/${ovn}_ovnkube-node-a_node.log`]: `${minute}:02Z ADD ${wanted}\n${minute}:05Z ADD another\n`,
    [`${extra}/pods/${ovn}_ovnkube-node-b_node.log`]: `${minute}:06Z on another node\n`,
    [`${extra}/pods/shop_web_main.log`]: `${minute}:07Z outsider saw ${wanted}\n`,
    [`${extra}/nodes/${host}/journal`]: gzipSync(
      journal('01', 'hyperkube') + journal('03', 'crio') + journal('04', 'systemd'),
    ),
  };
}

describe('invoker', () => {
  const files = prowRun('nightly', '1234567890123456789', 'node-a', 'shop/web', '2031-03-04T10:00');
  const invoker = 'openshift-internal-ci/nightly/1234567890123456789';
  const count = async (value: string, folder: string) => (await ask(`{invoker="${value}"}`, folder)).lines.length;

  test('comes from prowjob.json', async () => {
    expect([await count(invoker, tempFolder(files)), await count(`${invoker}0`, tempFolder(files))]).toEqual([7, 0]);
  });

  test("comes from the run's folder, so that runs side by side can be told apart", async () => {
    const folder = tempFolder({
      'nightly/1234567890123456789/build-log.txt': 'one\n',
      'nightly/2234567890123456789/build-log.txt': 'two\ntwo\n',
    });
    expect([await count(invoker, folder), await count(invoker, join(folder, 'nightly/2234567890123456789'))]).toEqual([
      1, 0,
    ]);
  });

  test('selects everything, with a warning, where the input names no job', async () => {
    const { texts, warnings } = await ask(`{invoker="${invoker}"}`, tempFolder({ 'app.log': 'line\n' }));
    expect([texts, warnings]).toEqual([['line'], [expect.stringContaining('does not say which CI job')]]);
  });

  const expr = `{invoker="${invoker}"} | unpack | host="node-a" and app="ovnkube-node"`;
  const [from, to] = ['03', '30'].map((second) => String(Date.parse(`2031-03-04T10:00:${second}Z`)));
  const pane = { queries: [{ expr }], range: { from, to } };
  test.each([
    ['left', [from, to, 'Loki', { expr }]],
    ['left', pane],
    ['panes', { abc: pane }],
  ])('a Grafana link with %s=%j gives its query and its times', async (name, value) => {
    const link = `https://grafana.example/explore?${name}=${encodeURIComponent(JSON.stringify(value))}`;
    expect((await ask(link, tempFolder(files))).texts).toEqual(['ADD another']);
  });
});

describe.skipIf(lacksShared)('the Grafana links of upgrade-pod-creation (needs ../shared)', () => {
  test('run as written, as links and as queries', async () => {
    const report = readFileSync(join(SHARED, 'incidents/upgrade-pod-creation/input/report.txt'), 'utf8');
    const links = report.match(/https:\/\/grafana\S+/g);
    const panes = links.map((link) => JSON.parse(new URL(link).searchParams.get('left')));
    const queries = panes.map((pane) => pane[3].expr);
    const [, job, build, wanted, host] = /invoker="[^/]+\/([^/]+)\/(\d+)".*\|= "([^"]+)".*host="([^"]+)"/.exec(
      queries.join(),
    );
    const minute = new Date(Number(panes[0][0]) + 60_000).toISOString().slice(0, 16);
    const run = tempFolder(prowRun(job, build, host, wanted, minute));
    for (const [first, second] of [links, queries]) {
      expect(await ask(first, run)).toMatchObject({
        texts: [`hyperkube saw ${wanted}`, `ADD ${wanted}`, `crio saw ${wanted}`],
        warnings: [],
      });
      expect((await ask(second, run)).texts).toEqual([`ADD ${wanted}`, 'ADD another']);
    }
  });
});

test("a sosreport's journal is moved from the node's zone to UTC", async () => {
  const files = {
    'sosreport-a/sos_commands/logs/journalctl_--no-pager_--boot': 'Mar 04 13:00:00 a kubelet[1]: tick\n',
    'sosreport-a/sos_commands/date/date': 'Tue Mar  4 14:00:00 CET 2031\n',
  };
  expect(await timed('|= "tick"', files)).toEqual(['2031-03-04 12:00:00.000 tick']);
});
