// A new user's store has a handful of runs, often only failed ones. The answers must say what those cannot show.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { aRun, range, storeWith } from './records.ts';

const store = tempFolder();
const ci = (...args: string[]) => faultline(['ci', ...args, '--store', store]);
const failed = (number: number, fields = {}) => aRun(number, { state: 'failure', ...fields });
const loners = range(7).map((number) => failed(10 + number));

beforeAll(async () => {
  const cause = 'etcd/slow-disk';
  const runs = [
    failed(1, { cause, traits: ['the valve leaks'], junit: `${'a b '.repeat(200)}the valve leaks` }),
    failed(2, { cause, traits: ['the valve leaks'], buildLog: 'only in the log' }),
    failed(3, { cause }),
    failed(3, { cause, job: 'another' }),
  ];
  await (await storeWith([...runs, ...loners], store)).close();
});

test('causes names the failures that are unlike any other, newest first', async () => {
  const listed = ({ stdout }: { stdout: string }) => stdout.split('UNLIKE ANY OTHER')[1]!.match(/https:\S+|\d+ older/g);
  const urls = loners.map(({ url }) => url).reverse();
  expect(listed(await ci('causes'))).toEqual([...urls.slice(0, 5), '2 older']);
  expect(listed(await ci('causes', '--all'))).toEqual(urls);
});

test('similar takes a build id, counts the runs with the cause, and warns of unknown noise', async () => {
  const { stdout } = await ci('similar', '1');
  expect(stdout).toContain('1 stored run failed the same way, and 3 in all have that cause.');
  expect(stdout).toContain('No passing run is stored');
  expect(await ci('similar', '3')).toMatchObject({ status: 2, stderr: expect.stringContaining('several jobs have') });
});

test('compare says why it found nothing', async () => {
  const [few, enough, unmatched, early] = await Promise.all([
    ci('compare', '--base', 'job=another', '--sample', 'job!=another'),
    ci('compare'),
    ci('compare', '--only', 'nothing like it'),
    ci('compare', '--fixed-at', '2025-04-01'),
  ]);
  expect(few.stdout).toContain('too few runs for any change to show');
  expect([enough.status, enough.stdout.includes('too few')]).toEqual([0, false]);
  expect(unmatched.stdout).toContain('--only matches no test');
  expect(early.stderr).toContain('no run has passed or failed since the fix');
});

test('search shows a match far along its line, and says when it left the build logs out', async () => {
  const search = async (...args: string[]) => (await ci('search', ...args, '--until', 'latest')).stdout;
  expect(await search('valve leaks')).toMatch(/> ….*the valve leaks/);
  expect(await search('only in the log')).toContain('--type all includes them');
  expect(await search('only in the log', '--type', 'all')).toContain('build-log > only in the log');
});

test('a file given as the store is refused', async () => {
  const file = join(tempFolder({ 'runs.db': '' }), 'runs.db');
  const { status, stderr } = await faultline(['ci', 'causes', '--store', file]);
  expect([status, stderr]).toEqual([2, `faultline: ${file} is not a folder, so it cannot be a CI store.\n`]);
});
