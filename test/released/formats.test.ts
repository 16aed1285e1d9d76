// A small store of each released format still opens. A Parquet store is in test/fleet/released-store.test.ts, and a
// sweep's capture in test/lab/score.test.ts.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readCluster } from '../../src/engine/analyze.ts';
import { analyze } from '../../src/index.ts';
import { newUser } from '../browse/gather.ts';
import { startServer } from '../fleet/clickhouse.ts';
import { tempFile } from '../support/archives.ts';
import { faultline } from '../support/cli.ts';
import { aPaste } from '../support/cluster.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';

const fixture = (name: string) => join(import.meta.dirname, 'fixtures', name);
const textOf = (name: string) => readFileSync(fixture(name), 'utf8');

test('a saved context, and the unpacked copy of its archive', async () => {
  const user = newUser();
  cpSync(fixture('browsing-v1/state'), user.env.XDG_STATE_HOME, { recursive: true });
  cpSync(fixture('browsing-v1/cache'), user.env.XDG_CACHE_HOME, { recursive: true });
  expect(await user.run('get', 'pods', '-o', 'name')).toMatchObject({
    stdout: 'pod/cart-0\n',
    stderr: expect.stringContaining('the archive ends early'),
  });
});

test('a collection, with each kind of file that it can hold', async () => {
  const cluster = await readCluster([fixture('collection-v1')]);
  const counts = ['Node', 'Pod', 'Service', 'ApiServerMetrics'].map((kind) => cluster.all(kind).length);
  expect(counts).toEqual([1, 1, 1, 1]);
  expect(cluster.series.map(({ values }) => values)).toEqual([[1, 4]]);
  expect(cluster.logs.map(({ source }) => source)).toMatchObject([
    { node: 'oak', unit: 'kubelet' },
    { pod: 'cart-0', container: 'app' },
    { pod: 'cart-0', container: 'app', previous: true },
  ]);
  const { cluster: summary, coverage, findings } = await analyze([fixture('collection-v1')]);
  expect(summary).toMatchObject({ version: '1.34.1', gatheredAt: '2025-03-04T12:00:00.000Z' });
  expect(coverage.notGathered).toContain('namespaces other than shop');
  expect(coverage.problems.map(({ reason }) => reason)).toContain('some services in shop could not be collected.');
  expect(findings.flatMap(({ evidence }) => evidence.map(({ text }) => text)).join()).toContain('[-]etcd failed');
});

test('a rule file with every field', async () => {
  const rules = [{ file: 'rules.yaml', text: textOf('rules-v1.yaml') }];
  const report = await aPaste('E0304 10:00:00.000000 1 main.go:7] the seal is broken in attic').analyze({ rules });
  expect(report.only('shop/seal-broken')).toMatchObject({
    role: 'cause',
    title: 'The seal in attic is broken',
    component: 'Shop team',
    fix: 'Seal it again.',
    next: [{ command: 'oc get seals' }],
  });
});

test('a redaction map is replaced, by one of the same form', async () => {
  const map = tempFile('map.json', textOf('map-v1.json').replace('edge7', 'older'));
  await faultline(['redact', tempFile('a.log', 'nodeName: edge7\n'), '--output', tempFolder(), '--map', map]);
  expect(JSON.parse(readFileSync(map, 'utf8'))).toEqual(JSON.parse(textOf('map-v1.json')));
});

test.skipIf(lacksPrograms('clickhouse-server'))('a ClickHouse store', async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  for (const statement of textOf('clickhouse-v1.sql').trim().split('\n')) expect(await server.sql(statement)).toBe('');
  const store = ['--store', `clickhouse://${server.host}/released`, '--format', 'json'];
  const ci = async (...args: string[]) => JSON.parse((await faultline(['ci', ...args, ...store])).stdout);
  expect(await ci('search', 'widget', '--until', 'latest')).toMatchObject({
    jobs: [{ matches: [{ buildId: '101', cause: 'etcd/quota-exceeded' }] }],
    bugs: [{ key: 'SHOP-1' }],
  });
  expect(await ci('payload', '4.19.0-0.nightly-2025-03-04-010203')).toMatchObject({
    reasons: [{ title: 'etcd is full' }],
  });
});
