import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Report } from '../../src/model/report.ts';
import { tarOf, tempFile } from '../support/archives.ts';
import { faultline, ROOT } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { diagnosisOf, filesIn, invented, plantedCredentials, privateKey, revealed } from './support.ts';

const SAMPLE = join(ROOT, 'samples/must-gather');
const ORIGINAL = /(?:master|worker)-[01]\b|10\.0\.0\.\d|10\.128\.|demo\.example/;
const JOURNAL =
  'Mar 04 11:30:00 worker-1 kubelet[9]: E0304 11:30:00.000000 9 kubelet.go:1] Get "https://10.0.0.9:6443/api/v1/nodes": dial tcp 10.0.0.9:6443: connect: connection refused\n';

async function copyOf(inputs: string[], input?: string) {
  const output = join(tempFolder(), 'copy');
  const result = await faultline(['redact', ...inputs, '--output', output], { input });
  expect(result.status).toBe(0);
  return { ...result, output, files: Object.fromEntries(filesIn(output)) };
}

async function reportOn(args: string[], input?: string): Promise<Report> {
  return JSON.parse((await faultline(['analyze', '--format=json', ...args], { input })).stdout);
}

function expectCitationsIn(report: Report, textOf: (input: number, file: string) => string | undefined) {
  const evidence = report.findings.flatMap((finding) => finding.evidence);
  expect(evidence).not.toEqual([]);
  for (const { input, file, line, text } of evidence)
    expect(textOf(input, file)?.split('\n')[line - 1]).toContain(text);
}

describe('redact', () => {
  test('the copy holds no credential, name or address, and gives the same findings', async () => {
    const { files: planted, secrets } = plantedCredentials();
    const input = tempFolder({ ...planted, 'nodes/worker-1/dmesg': 'booted\n' });
    cpSync(SAMPLE, input, { recursive: true });
    const { files, output } = await copyOf([input]);
    const everything = revealed(Object.entries(files).flat().join('\n'));
    expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
    expect(everything.replaceAll(/rendered-\w+-\d/g, '')).not.toMatch(ORIGINAL);
    expect(Object.keys(files)).toContain('insights-data/planted.tar.gz/inner.tar/kubeconfig.gz');
    expect(diagnosisOf(await reportOn([output]))).toEqual(diagnosisOf(await reportOn([input])));
  });

  test('a folder and its archives in any order give the same copy', async () => {
    const members = [...filesIn(SAMPLE)];
    const { files } = await copyOf([tempFile('a.tar', tarOf(Object.fromEntries(members.toReversed())))]);
    expect(files).toEqual((await copyOf([SAMPLE])).files);
  });

  test('a binary file is left out and named; other encodings are read', async () => {
    const input = tempFolder({
      'core.dump': Buffer.from(Array.from({ length: 512 }, (_, n) => n % 32)),
      'windows.log': Buffer.from('\ufeffpassword=hunter\r\n', 'utf16le'),
      'latin.log': Buffer.from('caf\xe9 10.0.0.4', 'latin1'),
      'empty.log': '',
    });
    const { files, stderr } = await copyOf([input]);
    expect(files).toEqual({ 'windows.log': 'password=REDACTED\r\n', 'latin.log': 'caf\xe9 10.1.0.4', 'empty.log': '' });
    expect(stderr).toContain('core.dump: the file is binary');
  });

  test('nothing slips through where a large file is cut into pieces', async () => {
    const { pem, lines } = privateKey('large');
    const secret = (n: number) =>
      `- apiVersion: v1\n  data:\n    a: plainword\n    b: plainword${'x'.repeat(n % 900)}\n  kind: Secret\n`;
    const logged = `10:00 ${pem.trimEnd().replaceAll('\n', '\n10:00 ')}\n10:00 name: DB_PASSWORD\n10:00 value: plainword\n`;
    const given = {
      'secrets.yaml': Array.from({ length: 8000 }, (_, n) => secret(n)).join(''),
      'keys.log': logged.repeat(12_000),
    };
    const { files } = await copyOf([tempFolder(given)]);
    for (const [path, text] of Object.entries(given)) {
      expect(files[path]!.split('\n').length).toBe(text.split('\n').length);
      expect(['plainword', ...lines].filter((each) => files[path]!.includes(each))).toEqual([]);
    }
  });

  test('an output inside the input, even through a link, or one that is not empty is refused', async () => {
    const input = tempFolder({ 'a.log': 'text\n' });
    const full = tempFolder({ kept: 'kept' });
    symlinkSync(input, join(full, 'link'));
    for (const [output, message] of [
      [join(input, 'out'), 'lies in the input'],
      [join(full, 'link/out'), 'lies in the input'],
      [full, 'is not empty'],
      [join(full, 'kept'), 'cannot write the copy here'],
    ] as const) {
      expect(await faultline(['redact', input, '--output', output])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(message),
      });
    }
    expect(readdirSync(input)).toEqual(['a.log']);
  });

  test("the map is its owner's alone, holds no credential, and replaces only a map of its own version", async () => {
    const input = tempFile('a.log', `nodeName: edge7\npassword=${invented('map')}\n`);
    const map = tempFile('map.json', '{"format":"faultline-redaction-map","version":1}');
    const attempt = (file: string, output = tempFolder()) =>
      faultline(['redact', input, '--output', output, '--map', file]);
    expect((await attempt(map)).status).toBe(0);
    expect(statSync(map).mode & 0o777).toBe(0o600);
    expect(JSON.parse(readFileSync(map, 'utf8'))).toEqual({
      format: 'faultline-redaction-map',
      version: 1,
      standIns: [{ original: 'edge7', standIn: 'node-h1' }],
    });
    for (const other of ['{"format":"faultline-redaction-map","version":2}', 'notes']) {
      writeFileSync(map, other);
      expect((await attempt(map)).status).toBe(2);
      expect(readFileSync(map, 'utf8')).toBe(other);
    }
    const output = tempFolder();
    expect((await attempt(join(output, 'map.json'), output)).stderr).toContain('would be shared');
  });
});

describe('analyze --redact', () => {
  test.each(['text', 'json', 'markdown', 'junit', 'html'])('%s names only stand-ins', async (format) => {
    const { stdout } = await faultline(['analyze', SAMPLE, '--redact', '--all', '--format', format]);
    expect(stdout).toContain('worker-h5');
    expect(stdout.replaceAll(/rendered-\w+-\d/g, '')).not.toMatch(ORIGINAL);
  });

  test('cites the redacted copy, takes --node by its real name, and writes the map on request', async () => {
    const map = join(tempFolder(), 'map.json');
    const { files } = await copyOf([SAMPLE]);
    expectCitationsIn(await reportOn([SAMPLE, '--redact-map', map, '--node', 'worker-1']), (_, file) => files[file]);
    expect(existsSync(map)).toBe(true);
  });

  test('standard input and a bundle share their stand-ins, and no copy of the pipe is left', async () => {
    const { files } = await copyOf([SAMPLE, '-'], JOURNAL);
    expect(files['1/-']).toContain(' worker-h5 kubelet');
    const TMPDIR = tempFolder();
    const { stdout } = await faultline(['analyze', SAMPLE, '-', '--redact', '--format=json'], {
      input: JOURNAL,
      env: { TMPDIR },
    });
    expectCitationsIn(JSON.parse(stdout), (input, file) => files[`${input}/${file}`]);
    expect(stdout).toContain('"file": "-"');
    expect(readdirSync(TMPDIR).filter((name) => existsSync(join(TMPDIR, name, '-')))).toEqual([]);
  });
});

test('without the flag, a report that quotes a long message holds no part of a credential in it', async () => {
  const secret = invented('long message', 200, 'hex');
  const failure = `Failed to pull image "quay.io/shop/cart:1": proxyconnect http://bot:${secret}@10.0.0.9:3128: unauthorized: authentication required`;
  const events = `LAST SEEN   TYPE      REASON   OBJECT       MESSAGE\n2m          Warning   Failed   pod/cart-1   ${failure}\n`;
  const report = await reportOn(
    ['-'],
    `${events}\npanic: cannot reach postgres://bot:${secret}@db:5432\n\ngoroutine 1 [running]:\n`,
  );
  expect(JSON.stringify(report)).toContain('://bot:');
  expect(JSON.stringify(report)).not.toContain(secret.slice(0, 5));
});
