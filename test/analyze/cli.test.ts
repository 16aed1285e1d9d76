import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { readJunit } from '../../src/formats/junit.ts';
import { BIN, faultline, ROOT, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

const SAMPLE = join(ROOT, 'samples/must-gather');
const DROPS = 'Mar 04 10:00:01 worker-1 kernel: nf_conntrack: table full, dropping packet\n';
const POD_LOG = 'namespaces/a/pods/b/c/c/logs/current.log';
const analyzeJson = async (args: string[], input?: string | Uint8Array) =>
  JSON.parse((await faultline(['analyze', ...args, '--format', 'json'], { input })).stdout);
const idsOf = (report: any) => report.findings.map(({ id }: any) => id);

describe('the sample bundle', () => {
  test('gives one screen with the cause, its symptoms, the change before it and next steps', async () => {
    const { status, stdout, stderr } = await faultline(['analyze', SAMPLE]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
    expect(stdout.split('\n').length).toBeLessThanOrEqual(51);
    expect(stdout).toMatch(/^OpenShift 4\.16\.3 .*gathered 2025-03-04 12:00 UTC\n5\/5 nodes Ready/);
    expect(stdout).toMatch(
      /CAUSE +.*OpenFlow.*worker-1[^]*└─[^]*NEXT[^]*CHANGED.*99-worker-chrony.*kubectl-create[^]*SET ASIDE/,
    );
    expect(stdout).not.toContain('\x1b');
  });

  test('gives JSON that the shipped schema accepts', async () => {
    const validate = new Ajv2020({ allowUnionTypes: true }).compile(
      JSON.parse(readFileSync('schema/report.schema.json', 'utf8')),
    );
    const report = await analyzeJson([SAMPLE]);
    expect(validate(report) || validate.errors).toBe(true);
    expect(validate({ ...report, verdict: 'fine' })).toBe(false);
    expect(report.findings.filter(({ role }: any) => role === 'cause').map(({ id }: any) => id)).toEqual([
      'ovn/openflow-programming-failed',
    ]);
  });

  test('gives a bug with the version, the change before the cause, and the evidence', async () => {
    const bug = async (...flags: string[]) => faultline(['analyze', SAMPLE, ...flags]);
    expect((await bug('--format', 'bug')).stdout).toMatch(
      /^## .*OpenFlow[^]*### Version-Release.*\nOpenShift 4\.16\.3[^]*99-worker-chrony[^]*OFPBFC_MSG_FAILED/,
    );
    const { key } = (await analyzeJson([SAMPLE])).findings.find(({ role }: any) => role === 'symptom');
    expect((await bug('--format', 'bug-jira', '--finding', key)).stdout).toMatch(/^h2\. [^]*It follows from/);
    expect(await bug('--finding', 'f2')).toMatchObject({ status: 2, stderr: expect.stringContaining('--format bug') });
  });

  test('gives JUnit whose failures are the verdict and the cause', async () => {
    const output = join(tempFolder(), 'junit.xml');
    const { status, stdout } = await faultline([
      'analyze',
      SAMPLE,
      '--format',
      'junit',
      '--output',
      output,
      '--fail-on',
      'cause',
    ]);
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    const cases = readJunit(readFileSync(output), { onProblem: expect.fail });
    expect(cases.filter(({ outcome }) => outcome === 'failed').map(({ name }) => name)).toEqual([
      'verdict',
      'ovn/openflow-programming-failed',
    ]);
  });

  test.each([
    { filter: ['--node', 'worker-0'], verdict: 'healthy' },
    { filter: ['--namespace', 'shop'], verdict: 'fault' },
    { filter: ['--until', '2025-03-04T11:00:00Z'], verdict: 'healthy' },
    { filter: ['--since', '2025-03-04T11:50:00Z'], verdict: 'fault' },
  ])('filtered by $filter is $verdict, and keeps the causes of what it shows', async ({ filter, verdict }) => {
    const report = await analyzeJson([SAMPLE, ...filter]);
    expect(report.verdict).toBe(verdict);
    const keys = report.findings.map(({ key }: any) => key);
    expect(
      report.findings.flatMap(({ causedBy }: any) => causedBy).filter((key: string) => !keys.includes(key)),
    ).toEqual([]);
  });
});

test.each([
  { input: DROPS, failOn: 'cause', status: 1 },
  { input: 'F0304 10:00:00.000000       1 main.go:1] leaderelection lost\n', failOn: 'cause', status: 0 },
  { input: 'F0304 10:00:00.000000       1 main.go:1] leaderelection lost\n', failOn: 'symptom', status: 1 },
  { input: 'I0304 10:00:00.000000       1 main.go:1] synced\n', failOn: 'symptom', status: 0 },
])('--fail-on $failOn exits with $status for $input', async ({ input, failOn, status }) => {
  expect((await faultline(['analyze', '-', '--fail-on', failOn], { input })).status).toBe(status);
});

test('several inputs are one incident, and each citation names its own', async () => {
  const folder = tempFolder({ 'journal.log.gz': gzipSync(DROPS) });
  const report = await analyzeJson([SAMPLE, join(folder, 'journal.log.gz')]);
  expect(report.findings.find(({ id }: any) => id === 'network/conntrack-full')).toMatchObject({
    start: '2025-03-04T10:00:01.000Z',
    evidence: [{ input: 1, file: 'journal.log.gz', line: 1 }],
  });
});

describe('bad input', () => {
  test.each([
    { what: 'a missing path', args: () => ['no-such-folder'], says: /no-such-folder/ },
    { what: 'an empty folder', args: () => [tempFolder()], says: /nothing could be read/ },
    {
      what: 'only a binary file',
      args: () => [tempFolder({ core: Buffer.alloc(5000) })],
      says: /nothing could be read/,
    },
    {
      what: 'a mistyped node',
      args: () => [SAMPLE, '--node', 'wroker-1'],
      says: /no node wroker-1\. Near it: worker-1/,
    },
    {
      what: 'an output inside an input',
      args: () => [SAMPLE, '--output', join(SAMPLE, 'report.txt')],
      says: /inside one/,
    },
    { what: 'a bad time', args: () => [SAMPLE, '--since', 'noon'], says: /--since/ },
    { what: 'an output that is an input', args: () => ['LICENSE', '--output', './LICENSE'], says: /is an input/ },
  ])('$what is one line and exit 2', async ({ args, says }) => {
    const { status, stdout, stderr } = await faultline(['analyze', ...args()]);
    expect({ status, stdout, lines: stderr.trimEnd().split('\n').length }).toEqual({ status: 2, stdout: '', lines: 1 });
    expect(stderr).toMatch(says);
  });

  test('a report on part of the input, or through a filter, does not say that the cluster is healthy', async () => {
    const cut = tempFolder({
      'a.log': 'I0304 10:00:00.000000       1 main.go:1] synced\n',
      'cut.log.gz': gzipSync(DROPS).subarray(0, 20),
    });
    expect((await faultline(['analyze', cut])).stdout).toMatch(/^Inconclusive: .*could not be read/m);
    expect((await faultline(['analyze', SAMPLE, '--node', 'worker-0'])).stdout).toMatch(
      /looked at\. Outside the filter: \d+ findings of harm/,
    );
  });

  test('unrelated text is no evidence', async () => {
    expect((await analyzeJson(['-'], 'Preheat the oven.\nAn error in timing ruins the cake.\n')).verdict).toBe(
      'no-evidence',
    );
  });

  test('damage is named, in JSON and in text, and the rest is analysed', async () => {
    const folder = tempFolder({
      'namespaces/a/core/pods.yaml': 'apiVersion: v1\nitems:\n- kind: Pod\n  metadata: {name: "unclosed\n',
      'cut.log.gz': gzipSync(Array.from({ length: 9000 }, (_, line) => `line ${line * 7919}\n`).join('')).subarray(
        0,
        3000,
      ),
      [POD_LOG]: Buffer.concat([Buffer.alloc(100e6, 'x'), Buffer.from(`\n${DROPS}`)]),
    });
    symlinkSync('nowhere.log', join(folder, 'dangling.log'));
    const report = await analyzeJson([folder]);
    expect(report.coverage.problems.map(({ file }: any) => file)).toEqual([
      'cut.log.gz',
      'dangling.log',
      'namespaces/a/core/pods.yaml',
      POD_LOG,
    ]);
    expect(report.findings[0].evidence[0]).toMatchObject({ file: POD_LOG, line: 2 });
    expect((await faultline(['analyze', folder])).stdout).toMatch(/NOT READ +cut\.log\.gz/);
  });

  test('empty logs, looping links and invalid UTF-8 are ordinary, and a binary file is named', async () => {
    const folder = tempFolder({
      'empty.log': '',
      'db.bin': Buffer.alloc(9000, 0),
      'a.log': Buffer.concat([Buffer.from([0xc3, 0x28, 0xff, 10]), Buffer.from(DROPS)]),
    });
    mkdirSync(join(folder, 'sub'));
    symlinkSync('..', join(folder, 'sub/loop'));
    const report = await analyzeJson([folder]);
    expect({ ids: idsOf(report), problems: report.coverage.problems }).toEqual({
      ids: ['network/conntrack-full'],
      problems: [{ file: 'db.bin', reason: expect.stringContaining('not text') }],
    });
  });
});

test('a credential beside the evidence is never quoted', async () => {
  const line = `${DROPS.trimEnd()} (Authorization: Bearer sha256~AbCdEfGhIjKlMnOpQrStUvWxYz0123456789)\n`;
  const { stdout } = await faultline(['analyze', '-', '--format', 'json'], { input: line });
  expect(stdout).toContain('table full');
  expect(stdout).not.toContain('AbCdEf');
});

test('nor is one in the lines around it, on the page', async () => {
  const input = `    - name: DB_PASSWORD\n      value: marmalade\n${DROPS}`;
  const { stdout } = await faultline(['analyze', '-', '--format', 'html'], { input });
  expect(stdout).toContain('DB_PASSWORD');
  expect(stdout).not.toContain('marmalade');
});

test('a closed pipe is no error', async () => {
  const { stderr } = await run('sh', ['-c', '"$0" "$1" explain --format markdown | true', process.execPath, BIN]);
  expect(stderr).toBe('');
});

describe('explain', () => {
  test('lists ids with summaries, and describes one', async () => {
    const listed = JSON.parse((await faultline(['explain', '--format', 'json'])).stdout);
    expect(listed).toContainEqual({ id: 'network/conntrack-full', summary: expect.stringContaining('table is full') });
    expect((await faultline(['explain', 'network/conntrack-full'])).stdout).toMatch(/Owner +Node \/ kernel/);
  });

  test('says in plain words what a diagnosis reads, and what it is linked to', async () => {
    const { stdout } = await faultline(['explain', 'etcd/quorum-lost']);
    expect(stdout).toMatch(/^Looks at +the logs of etcd$/m);
    expect(stdout).toMatch(/^Can cause +etcd not taking writes; etcd\/leader-changes/m);
    expect(stdout).toMatch(/^Expected during +installation$/m);
    expect(readFileSync('docs/diagnoses.md', 'utf8')).not.toMatch(/\w \((?:Pod|Node|Cluster)\)|undefined/);
  });

  test('suggests the id that was meant', async () => {
    expect(await faultline(['explain', 'conntrack'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('network/conntrack-full'),
    });
  });

  test('docs/diagnoses.md is what `npm run docs` writes', async () => {
    const page = 'docs/diagnoses.md';
    expect(readFileSync(page, 'utf8')).toBe((await faultline(['explain', '--format', 'markdown'])).stdout);
  });
});
