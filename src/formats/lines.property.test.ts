import { expect, test } from 'vitest';
import { expectToBearDamage, fc, madeOf, runs } from '../../test/support/property.ts';
import { readHostDate } from './host-date.ts';
import { readJunit } from './junit.ts';
import { parseLogLine } from './log-line.ts';
import { formatMonitorLine, monitorIntervalOf, parseMonitorLine } from './monitor.ts';
import { decodeText } from './text.ts';
import { parseDuration, parseTime } from './time.ts';

const time = fc.integer({ min: Date.UTC(1975, 0), max: Date.UTC(2099, 0) });

test('an RFC 3339 time is read back', () => {
  fc.assert(
    fc.property(time, (ms) => {
      expect(parseTime(new Date(ms).toISOString())).toBe(ms);
    }),
  );
});

/** The parts of a time as a clock shows it that is `ahead` minutes ahead of UTC. */
function shownIn(ms: number, ahead: number) {
  const local = new Date(ms + ahead * 60_000);
  const [weekday, day, month, year, clock] = local.toUTCString().split(/,? /);
  const zone = `${ahead < 0 ? '-' : '+'}${new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16)}`;
  return { weekday, day, month, year, clock, date: local.toISOString().slice(0, 10), zone };
}
const second = time.map((ms) => ms - (ms % 1000));
const minutesAhead = fc.integer({ min: -48, max: 56 }).map((quarters) => quarters * 15);

test("a time in any zone is read back from RFC 3339, RFC 1123, Go's form and `date`", () => {
  const property = fc.property(second, minutesAhead, (ms, ahead) => {
    const { weekday, day, month, year, clock, date, zone } = shownIn(ms, ahead);
    const short = zone.replace(':', '');
    expect(parseTime(`${date}T${clock}${zone}`)).toBe(ms);
    expect(parseTime(`${weekday}, ${day} ${month} ${year} ${clock} ${short}`)).toBe(ms);
    expect(parseTime(`${date} ${clock}.25 ${short} XYZ`)).toBe(ms + 250);
    expect(readHostDate(`${weekday} ${month} ${day} ${clock} ${short} ${year}`).time).toBe(ms);
  });
  fc.assert(property);
});

test('a duration is the sum of its parts', () => {
  const part = fc.tuple(fc.nat(999), fc.constantFrom(['ms', 1], ['s', 1e3], ['m', 6e4], ['h', 36e5], ['d', 864e5]));
  const property = fc.property(fc.array(part, { minLength: 1 }), (parts) => {
    const text = parts.map(([count, [unit]]) => `${count}${unit}`).join('');
    expect(parseDuration(text)).toBe(parts.reduce((sum, [count, [, ms]]) => sum + count * ms, 0));
  });
  fc.assert(property);
});

test('text is read back from UTF-8 and from UTF-16 in either order', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
    const marked = () => Buffer.from(`\ufeff${text}`, 'utf16le');
    for (const bytes of [Buffer.from(`\ufeff${text}`), marked(), marked().swap16()])
      expect(decodeText(bytes)).toBe(text);
  });
  fc.assert(property);
});

test('a damaged line of any logger gives a real time or none', () =>
  expectToBearDamage(
    [
      '2024-03-05T10:20:30.123456789Z stderr F E0305 10:20:30.400000       1 sync.go:88] "It failed" err="EOF"',
      'Mar 05 10:20:30.123456 oak kubenswrapper[912]: W0305 10:20:30.400000     912 a.go:1] slow',
      '{"level":"warn","ts":"2024-03-05T10:20:30.4Z","msg":"slow"}',
      '{"level":"error","ts":1709634030.4,"msg":"slow"}',
      'time="2024-03-05T10:20:30Z" level=error msg="it failed"',
      '2024-03-05T10:20:30.400Z|00012|raft|INFO|term 4: elected leader',
      '2024/03/05 10:20:30 [error] 7#7: *3 connect() failed',
      '[   12.345678] nf_conntrack: table full',
    ],
    parseLogLine,
  ));

test('a damaged monitor interval is read or passed over', async () => {
  const line =
    'Mar 05 10:20:30.400 - 42s   E ns/shop pod/cart-0 reason/NotReady changed Degraded to True: Why: it fell';
  await expectToBearDamage([line], parseMonitorLine);
  const item = fc.dictionary(
    fc.constantFrom('locator', 'message', 'from', 'to', 'tempStructuredLocator', 'tempStructuredMessage'),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('ns/shop', { keys: { pod: 'a' }, annotations: [1] })),
  );
  const property = fc.property(item, (fields) => {
    const interval = monitorIntervalOf({ level: 'Error', locator: '', ...fields });
    const values = Object.values({ ...interval?.keys, ...interval?.annotations });
    expect(values.filter((value) => typeof value !== 'string')).toEqual([]);
  });
  fc.assert(property);
});

test('any mixture of prefixes gives a real time or none, and a message inside the line', () => {
  const times = ['2024-03-05T10:20:30Z ', 'Tue 2024-13-05 10:20:30 UTC ', 'Mar  5 10:20:30 ', 'E0305 10:20:30.4 '];
  const text = madeOf(
    ...times,
    'host unit[1]: ',
    '1 a.go:1] ',
    '{"log":',
    '"x"',
    '}',
    'ts=',
    '9',
    'INFO',
    ' ',
    '[',
    ']',
  );
  const property = fc.property(text, (written) => {
    const line = parseLogLine(written);
    expect(Number.isSafeInteger(line.time ?? 0)).toBe(true);
    expect(line.messageStart).toBeLessThanOrEqual(line.body.length);
  });
  fc.assert(property, runs(400));
});

test('a monitor interval is read back from its line', () => {
  const value = madeOf('a', '/', ' ', '"', '-', 'é').filter((text) => text !== '');
  const fields = fc.record({
    level: fc.constantFrom('info', 'warning', 'error'),
    from: time,
    keys: fc.dictionary(fc.constantFrom('namespace', 'pod', 'e2e-test', 'route'), value),
    annotations: fc.dictionary(fc.constantFrom('reason', 'status', 'cause'), value),
    message: madeOf('a', ' ', '\n', '"', ': ', 'x/y').map((text) => `It ${text}.`),
  });
  const property = fc.property(fields, fc.constantFrom(0, 250, 42_000), (interval, length) => {
    const whole = { ...interval, to: interval.from + length };
    expect(parseMonitorLine(formatMonitorLine(whole))).toEqual(whole);
  });
  fc.assert(property, runs(200));
});

const failure = madeOf('a', ' ', '\n', '<', '>', '&', '"', ']]>', '😀', '</failure>');
function reportOf(failures: string[]) {
  const escaped = failures.map((text) => text.replace(/[<>&"\n]/g, (character) => `&#${character.charCodeAt(0)};`));
  const cases = escaped.map((text, index) => `<testcase name="${index}"><failure>${text}</failure></testcase>\n`);
  return `<testsuite>${cases.join('')}</testsuite>`;
}

test('a failure is read back line by line', () => {
  const property = fc.property(fc.array(failure), (failures) => {
    const tests = readJunit(reportOf(failures), { onProblem: (reason) => expect.fail(reason) });
    const lines = failures.map((text) => text.split('\n').filter((line) => line.trim() !== ''));
    expect(tests.map(({ output }) => output.map(({ text }) => text))).toEqual(lines);
  });
  fc.assert(property);
});

test('a damaged report never throws, and is still cited verbatim', () => {
  const junk = madeOf('<', '>', '</testcase>', '<![CDATA[', ']]>', '<!--', '&', '"', '\r', '\n', '<error/>');
  const property = fc.property(fc.array(failure), fc.nat(), fc.nat(40), junk, (failures, place, removed, added) => {
    const sound = reportOf(failures);
    const xml = sound.slice(0, place % sound.length) + added + sound.slice((place % sound.length) + removed);
    for (const { at, output } of readJunit(xml, { onProblem() {} })) {
      for (const { line, text } of [at, ...output.flatMap(({ lines }) => lines)]) {
        expect(xml.split('\n')[line - 1]).toContain(text);
      }
    }
  });
  fc.assert(property, runs(200));
});
