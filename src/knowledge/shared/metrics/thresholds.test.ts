import { expect, test } from 'vitest';
import { anApplication, verdictOn } from '../../../../test/support/application.ts';
import { aCluster, aPaste, every } from '../../../../test/support/cluster.ts';
import { counter, gauge, labelsOf, ONSET, TIMES } from '../../../../test/support/metrics.ts';

const SYNCS = 'etcd_disk_wal_fsync_duration_seconds_bucket';
const BOUNDS = [0.004, 0.008, 0.512, 1.024, '+Inf'];
const syncs = (secondsAt) =>
  BOUNDS.map((le) => counter(SYNCS, `instance="a:9979",le="${le}"`, (time) => (secondsAt(time) > le ? 0 : 100))).join(
    '',
  );
const SLOW_SYNC =
  '{"level":"warn","caller":"wal/wal.go:805","msg":"slow fdatasync","took":"1.4s","expected-duration":"1s"}';
const master = () => aCluster().nodes('a').pod('openshift-etcd/etcd-a', 'a');
const withSlowSyncs = () => master().log('openshift-etcd/etcd-a', every(20, '11:52', '11:59'), SLOW_SYNC);
const slowLately = syncs((time) => (time < ONSET ? 0.003 : 0.9));

test("etcd's sync times confirm its log, refute it, or speak alone", async () => {
  const confirmed = (await withSlowSyncs().file('m.txt', slowLately).analyze()).only('etcd/slow-disk');
  expect(confirmed).toMatchObject({ confidence: 'high', charts: [{ after: expect.closeTo(1.02, 1) }] });
  expect(confirmed.evidence.map(({ file }) => file)).toContain('m.txt');
  const refuted = (
    await withSlowSyncs()
      .file(
        'm.txt',
        syncs(() => 0.003),
      )
      .analyze()
  ).only('etcd/slow-disk');
  expect(refuted).toMatchObject({ confidence: 'low', explanation: expect.stringContaining('stayed at or below 4 ms') });
  expect(await verdictOn(master().file('m.txt', slowLately))).toBe('fault: etcd/slow-disk');
  expect(
    await verdictOn(
      master().file(
        'm.txt',
        syncs(() => 0.003),
      ),
    ),
  ).toBe('healthy');
});

test('one pasted scrape gives the percentile since the start', async () => {
  const lines = BOUNDS.map((le, index) => `${SYNCS}{le="${le}"} ${[100, 200, 900, 1000, 1000][index]}`);
  const report = await aPaste('$ curl -s localhost:2381/metrics | grep fsync', ...lines).analyze();
  expect(report.only('etcd/slow-disk').explanation).toContain('is 973 ms');
});

test('a counter that is reset is no burst', async () => {
  const rejections = (increase) =>
    counter('apiserver_flowcontrol_rejected_requests_total', 'instance="a"', increase, 58);
  expect(await verdictOn(master().file('m.txt', rejections(1)))).toBe('healthy');
  expect(await verdictOn(master().file('m.txt', rejections([0, 600])))).toBe('fault: apiserver/overloaded');
});

const climbing = (from, to) => (time) => from + ((to - from) * TIMES.indexOf(time)) / 60;

test.each([
  [climbing(60e6, 104e6), 'healthy: risk workload/oom-killed'],
  [() => 100e6, 'healthy'],
  [climbing(10e6, 50e6), 'healthy'],
])('memory counts when it climbs to its limit', async (level, expected) => {
  const cluster = anApplication({ db: { container: { resources: { limits: { memory: '100Mi' } } } } });
  expect(
    await verdictOn(cluster.file('m.txt', gauge('container_memory_working_set_bytes', labelsOf('db'), level))),
  ).toBe(expected);
});

test('a filling disk is a risk', async () => {
  const disk = (name, level) => gauge(`node_filesystem_${name}_bytes`, 'instance="a",mountpoint="/var"', level);
  const cluster = master().file('m.txt', disk('size', () => 100) + disk('avail', climbing(40, 5)));
  expect(await verdictOn(cluster)).toBe('healthy: risk node/disk-pressure');
});
