import { expect, test } from 'vitest';
import { fc, runs } from '../../test/support/property.ts';
import { readJunit } from './junit.ts';
import { parseLogLine } from './log-line.ts';
import { formatMonitorLine, parseMonitorLine } from './monitor.ts';
import { parseTime } from './time.ts';

const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 10 });
const time = fc.integer({ min: Date.UTC(1975, 0), max: Date.UTC(2099, 0) });

test('an RFC 3339 time is read back', () => {
  fc.assert(
    fc.property(time, (ms) => {
      expect(parseTime(new Date(ms).toISOString())).toBe(ms);
    }),
  );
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
  fc.assert(property, runs(1000));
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
  fc.assert(property, runs(500));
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
  fc.assert(property, runs(500));
});
