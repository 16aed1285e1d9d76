// What logcli cannot check: selectors and metric queries, against plain counts of the lines that were written.
import { describe, expect, test } from 'vitest';
import { groupBy } from '../../src/model/collections.ts';
import { tempFolder } from '../support/files.ts';
import { ask, countedGather, START } from './support.ts';

const { files, lines } = countedGather();
const gather = tempFolder(files);
const isError = ({ text }) => text.includes('level=error');

test.each([
  ['{}', () => true],
  ['{namespace="shop"}', (labels) => labels.namespace === 'shop'],
  ['{namespace!="shop"}', (labels) => labels.namespace !== 'shop'],
  ['{namespace=""}', (labels) => !labels.namespace],
  ['{pod=~"web|db-.*"}', (labels) => labels.pod === 'db-0'],
  ['{pod=~".+", container!~"pro.."}', (labels) => labels.container === 'main'],
  ['{host="node-a.lab.test"}', (labels) => labels.host === 'node-a.lab.test'],
  ['{host!="node-a.lab.test"}', (labels) => labels.host === 'node-b.lab.test'],
  ['{app="web", host=~"node-b.*"}', (labels) => labels.pod === 'web-2'],
  ['{app!="web"}', (labels) => labels.app !== 'web'],
  ['{systemd_unit="kubelet.service", host=~"node-a.*"}', (labels) => !labels.pod && labels.host.startsWith('node-a')],
  ['{filename=~".*/proxy/.*"}', (labels) => labels.container === 'proxy'],
  ['{} | app="db" or systemd_unit=~"kube.*"', (labels) => labels.app === 'db' || !labels.pod],
])('%s gives its streams merged in time order', async (query, selects) => {
  const expected = lines.filter(({ labels }) => selects(labels)).map(({ time, text }) => [time, text]);
  const answer = await ask(query, gather);
  expect(expected).not.toEqual([]);
  expect(answer.lines.map(({ time, text }) => [Date.parse(time), text])).toEqual(expected);
});

describe('metric queries', () => {
  /** `name time` to the count of `counted` lines in the window that ends then. */
  function plainCounts(counted: typeof lines, label: string, rangeMs: number, stepMs: number) {
    const counts: Record<string, number> = {};
    for (let end = START - rangeMs; end < START + 3_600_000; end += stepMs) {
      for (const { time, labels } of counted) {
        const key = `${labels[label] ?? ''} ${end}`;
        if (time > end - rangeMs && time <= end) counts[key] = (counts[key] ?? 0) + 1;
      }
    }
    return counts;
  }

  async function values(query: string, label: string, options = {}) {
    const { series } = await ask(query, gather, options);
    const entries = series.flatMap(({ labels, points }) =>
      points.map(({ time, value }) => [`${labels[label] ?? ''} ${Date.parse(time)}`, value]),
    );
    expect(entries).not.toEqual([]);
    return Object.fromEntries(entries);
  }

  const mapped = (counts: Record<string, number>, change: (count: number, key: string) => number) =>
    Object.fromEntries(Object.entries(counts).map(([key, count]) => [key, change(count, key)]));

  test.each([
    ['pod', 60_000, 60_000],
    ['host', 300_000, 60_000],
    ['app', 10_000, 5000],
    ['container', 60_000, 20_000],
  ])('count_over_time and rate by %s, range %d ms, step %d ms', async (label, rangeMs, stepMs) => {
    const counts = plainCounts(lines.filter(isError), label, rangeMs, stepMs);
    const range = `{} |= "error" [${rangeMs}ms]`;
    expect(await values(`sum by (${label}) (count_over_time(${range}))`, label, { stepMs })).toEqual(counts);
    expect(await values(`sum(rate(${range})) by (${label})`, label, { stepMs })).toEqual(
      mapped(counts, (count) => count / (rangeMs / 1000)),
    );
  });

  test('without sum there is a series for each stream', async () => {
    const counts = plainCounts(
      lines.filter(({ labels }) => labels.pod),
      'filename',
      60_000,
      60_000,
    );
    expect(await values('count_over_time({pod=~".+"}[1m])', 'filename')).toEqual(counts);
  });

  test('an extracted label can filter and group', async () => {
    const slow = lines.filter(({ text }) => Number(/took=(\d+)/.exec(text)[1]) > 500);
    const levelled = slow.map((line) => ({ ...line, labels: { level: isError(line) ? 'error' : 'info' } }));
    expect(await values('sum by (level) (count_over_time({}[2m] | logfmt | took > 0.5s))', 'level')).toEqual(
      plainCounts(levelled, 'level', 120_000, 120_000),
    );
  });

  test('topk keeps the greatest at each time', async () => {
    const all = Object.entries(plainCounts(lines, 'pod', 60_000, 60_000));
    const top = await values('topk(2, sum by (pod) (count_over_time({}[1m])))', 'pod');
    const byTime = (entries) => groupBy<[string, number], string>(entries, ([key]) => key.split(' ')[1]);
    const greatest = (entries) => entries.map(([, count]) => count).sort((a, b) => b - a);
    expect(all).toEqual(expect.arrayContaining(Object.entries(top)));
    for (const [time, entries] of byTime(all)) {
      expect(greatest(byTime(Object.entries(top)).get(time))).toEqual(greatest(entries).slice(0, 2));
    }
  });

  test('series divide by label, and compare with a number', async () => {
    const [errors, all] = [lines.filter(isError), lines].map((counted) =>
      plainCounts(counted, 'app', 300_000, 300_000),
    );
    const counted = (filter: string) => `sum by (app) (count_over_time({} ${filter} [5m]))`;
    expect(await values(`100 * ${counted('|= "error"')} / ${counted('')}`, 'app')).toEqual(
      mapped(errors, (count, key) => (100 * count) / all[key]),
    );
    expect(await values(`${counted('')} > 50`, 'app')).toEqual(
      Object.fromEntries(Object.entries(all).filter(([, count]) => count > 50)),
    );
  });

  test.each([
    ['sum(count_over_time({}[10s]))', 8],
    ['sum(count_over_time({}[1m] offset 55s))', 5],
    ['count(sum by (host) (rate({}[1m])))', 2],
    [
      'max(sum without (filename, container, pod, app, namespace, host) (count_over_time({pod="none"}[1m]))) + 1',
      undefined,
    ],
    ['sum(bytes_over_time({}[1s]))', lines[48].text.length],
    ['vector(1) + vector(1) * 3', 4],
  ])('%s at one time is %s', async (query, value) => {
    const { series } = await ask(query, gather, { at: START + 60_000 });
    expect(series.flatMap(({ points }) => points.map((point) => point.value))).toEqual(value ? [value] : []);
  });

  test('lines that a stage could not read are counted, with a warning', async () => {
    const { warnings } = await ask('sum(count_over_time({} | json [1h]))', gather);
    expect(warnings).toEqual([expect.stringContaining('Counted 900 lines that a stage could not read')]);
  });
});
