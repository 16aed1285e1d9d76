import { expect, test } from 'vitest';
import { someFiles } from '../../../test/support/cluster.ts';
import { expectToBearDamage, fc, runs } from '../../../test/support/property.ts';
import { joinInputs } from '../../engine/analyze.ts';
import { loadKnowledge } from '../../engine/knowledge.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import { looksLikeDashboard } from './dashboard-heading.ts';
import { Samples } from './series.ts';
import { readTop } from './top.ts';

const START = Date.UTC(2025, 2, 14, 13, 0, 0);
const CPU = 'container_cpu_usage_seconds_total{container="main",pod="cart-0"}';

async function read(content, limits = DEFAULT_LIMITS) {
  const { series, harvest } = await joinInputs([someFiles({ latency: content }).input()], await loadKnowledge(), {
    limits,
  });
  return {
    points: series.map(({ times, values }) => times.map((time, at) => [(time - START) / 1000, values[at]])),
    problems: harvest.problems.map(({ reason }) => reason),
  };
}

const POINTS = [
  [0, 1.5],
  [60, 1200],
];
const s = START / 1000;
const exposition = `# TYPE a_b gauge\na_b 1\n${CPU} 1.5 ${s}\n${CPU} NaN ${s + 30}\n${CPU} 1.2e+03 ${s + 60}.000 # {trace="x"} 1\n`;
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each([
  ['OpenMetrics', exposition],
  ['with a BOM and CRLF', `\ufeff${exposition.slice(exposition.indexOf(CPU)).replaceAll('\n', '\r\n')}`],
  ['with CR alone', exposition.replaceAll('\n', '\r')],
  ['in UTF-16', utf16(exposition)],
  ["Prometheus's text", `${CPU} 1.5 ${START}\n${CPU} 1200 ${START + 60_000}`],
  [
    "promtool's dump",
    [
      [1.5, 0],
      [1200, 60_000],
    ]
      .map(([value, ms]) => `{__name__="container_cpu_usage_seconds_total", container="a"} ${value} ${START + ms}\n`)
      .join(''),
  ],
  [
    'query_range',
    JSON.stringify({
      status: 'success',
      data: {
        resultType: 'matrix',
        result: [
          {
            metric: { pod: 'a' },
            values: [
              [s, '1.5'],
              [s + 30, 'NaN'],
              [s + 60, '1200'],
            ],
          },
        ],
      },
    }),
  ],
  ['CSV', 'Time,cart latency\n2025-03-14 13:00:00,1.5\n2025-03-14 13:00:30,\n2025-03-14 13:01:00,"1,200"\n'],
  ['CSV with units, latest first', `"Time","cart latency"\r\n${START + 60_000},1200 s\r\n${START},1500 ms\r\n`],
  [
    'CSV under a title, in a fence, with the time last',
    `\`\`\`csv\nCart, last hour\n\ncart latency,Time\n1.5,${s}\n1200,${s + 60}\n\`\`\`\n`,
  ],
  ["a spreadsheet's days", 'Time,cart latency\n45730.5416667,1.5\n45730.5423611,1200\n'],
  ['German CSV', '\ufeffsep=;\nTime;cart latency\n14.03.2025 13:00;1,5\n14.03.2025 13:01;1.200,0\n'],
  ['American TSV in UTF-16', utf16('timestamp\tcart latency\n3/14/25 1:00 PM\t1.5\n3/14/25 1:01 PM\t1200\n')],
  ['British CSV', 'Time,cart latency\n14/03/2025 13:00:00,1.5\n14/03/2025 13:00:30,NaN\n14/03/2025 13:01:00,1200\n'],
])('%s', async (_, content) => {
  expect(await read(content)).toEqual({ points: [POINTS], problems: [] });
});

test('a row without a time is named, and the others are read', async () => {
  expect(await read(`time,cart latency\n${s},1.5\nsoon,3\n${s + 60},1200\n`)).toEqual({
    points: [POINTS],
    problems: [expect.stringContaining('line 3')],
  });
});

test('dates that can be read both ways are noted', async () => {
  const { problems } = await read('Time,cart latency\n03/04/2025 13:00,1\n');
  expect(problems).toEqual([expect.stringContaining('month first')]);
});

test('a log that was exported as a table is no dashboard', async () => {
  const { findings } = await someFiles({
    'a.csv': 'Time,Line\n2025-03-14 13:00:00,"nf_conntrack: table full, dropping packet"\n',
  }).analyze();
  expect(findings[0]?.id).toBe('network/conntrack-full');
});

test('nor is a table of states', () => {
  expect(looksLikeDashboard('Time,Pod,Status\n2025-03-14 13:00:00,cart-0,CrashLoopBackOff\n')).toBe(false);
});

test('too many series are refused, and those that nothing asks for do not count', async () => {
  const many = (name) => ['a', 'b', 'c'].map((pod) => `${name}{container="m",pod="${pod}"} 1 ${s}\n`).join('');
  const limits = { ...DEFAULT_LIMITS, series: 2 };
  expect(await read(many('container_threads'), limits)).toEqual({ points: [], problems: [] });
  expect(await read(many('container_cpu_usage_seconds_total'), limits)).toEqual({
    points: [],
    problems: [expect.stringContaining('--limit series=4')],
  });
});

test('a long counter is thinned, and keeps its whole increase across resets', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -1, max: 50 }), { minLength: 1, maxLength: 3000, size: 'max' }), (steps) => {
      const samples = new Samples(true);
      let [raw, total] = [0, 0];
      for (const [index, step] of steps.entries()) {
        [raw, total] = step < 0 ? [0, total] : [raw + step, total + step];
        samples.add(START + index * 1000, raw, index);
      }
      expect(samples.times.length).toBeLessThanOrEqual(240);
      expect([samples.places.at(-1), samples.values.at(-1)]).toEqual([steps.length - 1, total]);
    }),
    runs(50),
  );
});

test('damaged metrics never stop the analysis', async () => {
  const answer = `{"data":{"resultType":"matrix","result":[{"metric":{"pod":"a"},"values":[[${s},"1.5"],[${s + 60},"2"]]}]}}`;
  const whole = fc.constantFrom(
    exposition,
    answer,
    `Time,cart latency,"cart cpu (%)"\n${s},1.5,3\n${s + 60},"1,200",4\n`,
  );
  await fc.assert(
    fc.asyncProperty(
      whole,
      fc.nat(200),
      fc.string({ unit: fc.constantFrom(...'"{},;\n 9e-'.split('')) }),
      async (text, at, noise) => {
        const { coverage } = await someFiles({ m: text.slice(0, at) + noise + text.slice(at) }).analyze();
        expect(coverage.problems.filter(({ reason }) => /undefined|TypeError|Invalid/.test(reason))).toEqual([]);
      },
    ),
    runs(100),
  );
});

test('any samples are read back from each format', async () => {
  const formats = fc.constantFrom(
    (points) => points.map(([at, value]) => `${CPU} ${value} ${s + at}\n`).join(''),
    (points) => points.map(([at, value]) => `${CPU} ${value.toExponential()} ${START + at * 1000}\n`).join(''),
    (points) => `Time,cart latency\n${points.map(([at, value]) => `${s + at},${value}\n`).join('')}`,
    (points) => {
      const values = points.map(([at, value]) => [s + at, String(value)]);
      return JSON.stringify({ data: { resultType: 'matrix', result: [{ metric: { pod: 'a' }, values }] } });
    },
  );
  const property = fc.asyncProperty(fc.array(fc.nat(1e9), { minLength: 2 }), formats, async (counts, write) => {
    // Rising, since a counter that falls has been reset.
    const points = counts.toSorted((a, b) => a - b).map((count, at) => [at * 15, count / 8]);
    expect(await read(write(points))).toEqual({ points: [points], problems: [] });
  });
  await fc.assert(property, runs(30));
});

test('a damaged `kubectl top` gives numbers or nothing', () =>
  expectToBearDamage(['NAMESPACE  POD  NAME  CPU(cores)  MEMORY(bytes)\nshop  cart-0  app  250m  1024Mi'], (text) => {
    const series = readTop(text.split('\n').map((line) => ({ text: line, source: {} })));
    return series[0] && series.map(({ labels, values }) => ({ labels, values }));
  }));
