import { describe, expect, test } from 'vitest';
import { aCluster, aPaste, condition, every, someFiles } from '../../../test/support/cluster.ts';
import { requestFailure } from '../../knowledge/shared/traffic/failed-requests.ts';
import { errorLine } from '../../model/signal.ts';
import { toIso } from '../../model/time.ts';

const refused = (target: string, query = '') =>
  `Get "https://${target}/api${query}": dial tcp ${target}: connect: connection refused`;
const failuresIn = async (input: { cluster: ReturnType<typeof aCluster>['cluster'] }) =>
  (await input.cluster()).observations(requestFailure).map(({ fields, count, start, end, first, last, source }) => ({
    port: fields.port,
    count,
    span: `${toIso(start)?.slice(11, 19)}-${toIso(end)?.slice(11, 19)}`,
    lines: [first.evidence[0].line, last.evidence[0].line],
    text: last.evidence[0].text,
    quoted: source.quoted,
  }));

describe('episodes', () => {
  test('repeats are one episode until a quiet gap, whatever their queries', async () => {
    const cluster = aCluster();
    for (const [index, time] of [...every(30, '10:00', '10:05'), '11:00'].entries())
      cluster.log('a/b', time, refused('10.0.0.1:6443', `?v=${index}`));
    expect(await failuresIn(cluster)).toMatchObject([
      { count: 11, span: '10:00:00-10:05:00', lines: [1, 11], text: expect.stringContaining('?v=10') },
      { count: 1, span: '11:00:00-11:00:00', lines: [12, 12] },
    ]);
  });

  test("lines that differ only in a service's port are not repeats", async () => {
    const cluster = aCluster().log(
      'a/b',
      every(10, '10:00', '10:01'),
      refused('10.0.0.1:10257'),
      refused('10.0.0.1:10259'),
    );
    expect(await failuresIn(cluster)).toMatchObject([
      { port: 10257, count: 7 },
      { port: 10259, count: 7 },
    ]);
  });

  test('an episode that spans chunks keeps its count and line numbers', async () => {
    const filler = `I0304 10:00:00.000000 1 a.go:1] ${'quiet '.repeat(2000)}`;
    const cluster = aCluster().log('a/b', every(1, '10:00:00', '10:09:59'), filler, refused('10.0.0.1:6443'));
    expect(await failuresIn(cluster)).toMatchObject([{ count: 600, span: '10:00:00-10:09:59', lines: [2, 1200] }]);
  });

  test('a message that quotes an older line keeps its time', async () => {
    const quote = `sync failed: installer: W0304 09:15:00.000000       1 cmd.go:1] ${refused('10.0.0.1:6443')}`;
    const cluster = aCluster().log('a/b', every(60, '11:00', '11:59'), quote);
    expect(await failuresIn(cluster)).toMatchObject([{ span: '09:15:00-09:15:00', quoted: true }]);
  });

  test('error lines are counted by template', async () => {
    const errors = [
      'E0304 10:00:00.000000 1 a.go:1] no widget w-17 in bin 4',
      'E0304 10:00:00.000000 1 a.go:1] no widget w-9 in bin 12',
      'level=error msg="out of bins"',
    ];
    const cluster = await aCluster()
      .log('a/b', ['10:00', '10:30'], ...errors, 'I0304 10:00:00.000000 1 a.go:1] fine')
      .cluster();
    expect(cluster.observations(errorLine).map(({ fields, count }) => [fields.template, count])).toEqual([
      ['no widget # in bin #', 4],
      ['level=error msg="out of bins"', 2],
    ]);
  });
});

test.each([0, 1, 2, 3])('an anchor is found at offset %i, in any case', async (offset) => {
  const line = `${'x'.repeat(offset)} Leader Election Lost`;
  expect(
    (await someFiles({ 'namespaces/a/pods/b/c/c/logs/current.log': line }).analyze()).all(
      'operator/leader-election-lost',
    ),
  ).toHaveLength(1);
});

describe('objects', () => {
  test('a message that YAML folds is matched, and cited on its lines', async () => {
    const message = `${'the operator tried very hard but '.repeat(2)}${refused('10.0.0.1:6443')}`;
    const input = aCluster().operator('dns', condition('Degraded', 'True', '11:00', 'X', message));
    const [failure] = (await input.cluster()).observations(requestFailure);
    const lines = String(input.files()[failure!.source.file]).split('\n');
    expect(failure!.first.evidence.map(({ line }) => lines[line - 1]!.trim())).toEqual(
      failure!.first.evidence.map(({ text }) => text),
    );
    expect(failure!.first.evidence.map(({ text }) => text).join(' ')).toContain(
      'dial tcp 10.0.0.1:6443: connect: connection refused',
    );
  });

  test('a spec, and a condition that is well, report nothing', async () => {
    const input = aCluster()
      .pod('a/b', undefined, { spec: { containers: [{ name: 'main', args: [refused('10.0.0.1:6443')] }] } })
      .operator('dns', condition('Degraded', 'False', '11:00', 'AsExpected', refused('10.0.0.1:6443')));
    expect(await failuresIn(input)).toEqual([]);
  });
});

describe('years', () => {
  const lines = ['E1231 23:59:50.000000 1 a.go:1]', 'E0101 00:00:10.000000 1 a.go:1]'].map(
    (header) => `${header} ${refused('10.0.0.1:6443')}`,
  );

  test('come from the bundle, across New Year', async () => {
    const files = {
      'namespaces/a/pods/b/c/c/logs/current.log': lines.join('\n'),
      timestamp: '2026-01-01 02:00:00 +0100 CET',
    };
    const observations = (await someFiles(files).cluster()).observations(requestFailure);
    expect(
      observations
        .flatMap(({ start, end }) => [toIso(start), toIso(end)])
        .filter((_, index, all) => index === 0 || index === all.length - 1),
    ).toEqual(['2025-12-31T23:59:50.000Z', '2026-01-01T00:00:10.000Z']);
  });

  test('are never made up', async () => {
    const report = await aPaste('Mar 04 10:00:01 a kernel: nf_conntrack: table full, dropping packet').analyze();
    expect(report.findings[0]).toMatchObject({ start: null, startText: 'Mar 04 10:00:01' });
  });
});

describe('large loose text', () => {
  const filler = (count: number, prefix = '') =>
    Array.from({ length: count }, () => `${prefix}I0304 10:00:00.000000       1 a.go:1] ${'fine '.repeat(20)}`).join(
      '\n',
    );
  const FATAL = 'F0304 10:00:01.000000       1 a.go:1] the flux capacitor is missing';

  test('keeps the tables after a long log, and whose log it is', async () => {
    const log = `${filler(3000)}\nE0304 10:00:01.000000       1 a.go:1] ${refused('10.0.0.1:6443')}`;
    const table = [
      '$ oc get nodes',
      'NAME   STATUS     ROLES    AGE   VERSION',
      'a      NotReady   worker   9d    v1.29.6',
    ];
    const cluster = await aPaste('$ oc -n shop logs web-0', log, ...table).cluster();
    expect(cluster.all('Node').map((node) => node.cite().line)).toEqual([3005]);
    expect(cluster.observations(requestFailure)).toMatchObject([
      { pod: { name: 'web-0' }, first: { evidence: [{ line: 3002 }] } },
    ]);
  });

  test.each([
    { form: "behind grep's prefix", lines: [filler(32_000, 'pods/a.log:12:'), `pods/a.log:13:${FATAL}`] },
    {
      form: 'after hundreds of other errors',
      lines: [
        filler(3000),
        ...Array.from(
          { length: 400 },
          (_, index) =>
            `E0304 10:00:00.000000       1 a.go:1] no ${'x'.repeat(index % 20)}y ${'z'.repeat(index / 20)}y`,
        ),
        FATAL,
      ],
    },
  ])('shows a fatal line $form', async ({ lines }) => {
    expect((await aPaste(...lines).analyze()).only('anomaly/fatal-line').title).toContain('flux capacitor');
  });
});

test('a log of countless episodes keeps its first and last, and says so', async () => {
  const lines = Array.from({ length: 9000 }, (_, index) => refused(`10.0.${index >> 8}.${index & 255}:6443`));
  const cluster = await aCluster()
    .log('a/b', '10:00', ...lines)
    .cluster();
  const kept = cluster.observations(requestFailure).map(({ first }) => first.evidence[0].line);
  expect([kept.length, kept[0], kept.at(-1)]).toEqual([4000, 1, 9000]);
  expect(cluster.problems).toMatchObject([{ reason: expect.stringContaining('only the first and last were kept') }]);
});
