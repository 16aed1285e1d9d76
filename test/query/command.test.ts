import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar';
import { expect, test } from 'vitest';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { ask, countedGather, logPath } from './support.ts';

const { files, lines } = countedGather();
const gather = tempFolder(files);
const query = (text: string, ...rest: string[]) => faultline(['query', text, gather, ...rest]);

test('prints the time, the writer and the line', async () => {
  expect(await query('{} |~ `n=[02]$`')).toEqual({
    status: 0,
    stdout:
      '2031-03-04 10:00:00.000  web-1/proxy  level=error took=0ms n=0\n' +
      '2031-03-04 10:00:02.500  node-b/kubelet  level=info took=74ms n=2\n',
    stderr: '',
  });
});

test('prints a row for each value of a metric query', async () => {
  const { stdout } = await query('sum by (level) (count_over_time({} | logfmt [1h]))', '--at', '2031-03-04T10:00:20Z');
  expect(stdout).toBe('2031-03-04 10:00:20  11  {level="info"}\n2031-03-04 10:00:20   6  {level="error"}\n');
});

test.each([
  [['--head', '2'], 0, 2],
  [['--tail', '3'], 897, 900],
  [['--since', '2031-03-04T10:00:05Z', '--until', '2031-03-04T10:00:10Z'], 4, 8],
])('%j gives lines %d to %d', async (flags, from, to) => {
  const { stdout } = await query('{}', '--format', 'raw', ...flags);
  expect(stdout.trimEnd().split('\n')).toEqual(lines.slice(from, to).map(({ text }) => text));
});

test('JSON gives every label, and a file and line that hold the text', async () => {
  const answer = JSON.parse((await query('{} |= "error"', '--format', 'json')).stdout);
  const expected = lines.filter(({ text }) => text.includes('error'));
  expect(answer.lines.map(({ labels }) => labels)).toEqual(expected.map(({ labels }) => labels));
  for (const { file, line, text } of answer.lines) expect(files[file].split('\n')[line - 1]).toContain(text);
});

test('its JSON lines can be queried again', async () => {
  const exported = await query('{}', '--format', 'jsonl');
  const again = await faultline(['query', '{app="db"}', '-'], { input: exported.stdout });
  expect(again.stdout).toBe((await query('{app="db"}')).stdout);
});

test('an archive on standard input whose pods come last gives the same, and leaves no file behind', async () => {
  const archive = join(tempFolder(), 'gather.tgz');
  create({ sync: true, file: archive, cwd: gather, gzip: true }, [...Object.keys(files).slice(1), 'timestamp']);
  const [TMPDIR, text] = [tempFolder(), '{host="node-a.lab.test"} |= "error"'];
  const piped = await faultline(['query', text, '-', '--cite'], { input: readFileSync(archive), env: { TMPDIR } });
  expect(piped).toEqual(await query(text, '--cite'));
  expect(piped.stdout).toContain(`${logPath('shop', 'web-1', 'proxy')}:1  level=error`);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('more lines than are held at once still come once each, in order', async () => {
  const log = (odd: number) =>
    Array.from(
      { length: 160_000 },
      (_, index) => `${new Date(2e12 + index * 2 + odd).toISOString()} ${index * 2 + odd}\n`,
    ).join('');
  const { texts } = await ask('{}', tempFolder({ 'even.log': log(0), 'odd.log': log(1) }));
  expect([texts.length, texts.findIndex((text, index) => text !== String(index))]).toEqual([320_000, -1]);
});

test.each(['text', 'raw', 'json', 'jsonl'])('terminal escapes stay text in %s', async (format) => {
  const { stdout } = await faultline(['query', '{}', '-', '--format', format], { input: 'a\x1b[2Jb\x9bc\u202ed\n' });
  expect(stdout).toMatch(/a\\(?:x|u00)1b\[2Jb\\(?:x|u00)9bc\\u202ed/);
});

test('an expression that would hang a backtracking engine does not', async () => {
  const result = await faultline(['query', '|~ "^(a+)+$"', '-'], { input: `${'a'.repeat(5000)}!\n` });
  expect(result).toEqual({ status: 0, stdout: '', stderr: '' });
});

test.each([
  ['{namespce="shop"}', 'No log has the label namespce. Did you mean namespace?'],
  ['{namespace="shpo"}', 'No log has namespace="shpo". Did you mean "shop"?'],
  ['{systemd_unit="kubelet"}', 'Did you mean "kubelet.service"?'],
  ['{syslog_identifier="kubenswraper"}', 'Did you mean "kubenswrapper"?'],
  ['rate({app="data"}[1m])', 'No log has app="data". Its values are db, relay and web.'],
])('%s suggests what was meant', async (text, hint) => {
  expect(await query(text)).toEqual({ status: 0, stdout: '', stderr: expect.stringContaining(hint) });
});

test('a selector that is right gets no hint, though nothing passes its filter', async () => {
  expect((await query('{namespace="shop", host="node-a.lab.test"} |= "absent"')).stderr).toBe('');
});

test.each([
  [['{pod=}', '/absent'], 'bad query at column 6'],
  [['{}', '/absent'], '/absent: no such file'],
  [['{}', tempFolder({ 'empty.log': '' })], 'no logs found'],
  [['https://grafana.example/d/dashboard', gather], 'the link holds no query'],
  [['{}', gather, '--since', '2031-03-05', '--until', '2031-03-04'], '--since is after --until'],
  [['{}', gather, '--step', '1m'], '--step is for metric queries'],
  [['rate({}[1m])', gather, '--head', '1'], '--head is for log queries'],
])('%j is refused', async (args, message) => {
  expect(await faultline(['query', ...args])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('a damaged archive is named, and the rest is still searched', async () => {
  const broken = tempFolder({ 'good.log': 'found\n', 'bad.log.gz': Buffer.from([0x1f, 0x8b, 8, 0, 1, 2, 3]) });
  const { status, stdout, stderr } = await faultline(['query', '{}', broken]);
  expect([status, stdout, stderr]).toEqual([0, 'good.log  found\n', expect.stringContaining('bad.log.gz: ')]);
});
