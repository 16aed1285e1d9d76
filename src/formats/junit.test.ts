import { expect, test } from 'vitest';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { looksLikeJunit, readJunit } from './junit.ts';

function read(xml: string | Buffer, limits = {}) {
  const problems: string[] = [];
  const tests = readJunit(xml, { limits: { ...DEFAULT_LIMITS, ...limits }, onProblem: (p) => problems.push(p) });
  return { tests, problems, outcomes: tests.map(({ name, outcome }) => `${name} ${outcome}`) };
}
const suite = (...cases: string[]) => `<testsuite name="s">\n${cases.join('\n')}\n</testsuite>\n`;
const testCase = (name: string, inside = '') => `<testcase name="${name}">${inside}</testcase>`;
const FAILURE = '<failure>boom</failure>';

test.each([
  { inside: [''], outcome: 'passed' },
  { inside: [FAILURE], outcome: 'failed' },
  { inside: ['<error/>'], outcome: 'failed' },
  { inside: ['<skipped message="no"/>'], outcome: 'skipped' },
  { inside: [`${FAILURE}<skipped/>`], outcome: 'failed' },
  { inside: ['<flakyFailure message="once"/>'], outcome: 'flaked' },
  { inside: [FAILURE, ''], outcome: 'flaked' },
  { inside: ['', FAILURE], outcome: 'flaked' },
  { inside: [FAILURE, FAILURE], outcome: 'failed' },
  { inside: ['<skipped/>', FAILURE], outcome: 'failed' },
  { inside: ['', '<skipped/>'], outcome: 'passed' },
  { inside: [`<!-- ${FAILURE} -->`], outcome: 'passed' },
  { inside: [`<system-out><![CDATA[</system-out>${FAILURE}]]></system-out>`], outcome: 'passed' },
])('attempts $inside are one test that $outcome', ({ inside, outcome }) => {
  const result = read(suite(...inside.map((each) => testCase('t', each))));
  expect(result).toMatchObject({ outcomes: [`t ${outcome}`], problems: [] });
});

test('a test belongs to its innermost suite, and a namesake in another suite or class is no flake', () => {
  const inner = `<testsuite name="inner">${testCase('t', FAILURE)}</testsuite>`;
  const { tests } = read(
    `<testsuites>${suite(inner, testCase('t'), '<testcase name="t" classname="c"/>')}</testsuites>`,
  );
  expect(tests.map((each) => `${each.suite} ${each.outcome}`)).toEqual(['inner failed', 's passed', 's passed']);
});

test('output is decoded and cited as it was written', () => {
  const tag = '<testcase name="a &#34;b&#34; > c" time="1.5e1">';
  const text = 'got &#34;é&#34;&#xD;&#xA;&#xA;  &lt;nil&gt;\r\n<![CDATA[a &amp; <b>]]>';
  const { tests } = read(
    suite(testCase('😀', '<system-out>1\n2</system-out>'), `${tag}<failure>${text}</failure></testcase>`),
  );
  expect(tests[0]!.output).toEqual([]);
  expect(tests[1]).toMatchObject({ name: 'a "b" > c', durationSeconds: 15, at: { line: 4, text: tag } });
  expect(tests[1]!.output).toEqual([
    { text: 'got "é"', lines: [{ line: 4, text: 'got &#34;é&#34;&#xD;' }] },
    { text: '  <nil>', lines: [{ line: 4, text: '  &lt;nil&gt;' }] },
    { text: 'a &amp; <b>', lines: [{ line: 5, text: 'a &amp; <b>' }] },
  ]);
});

test.each([
  { inside: '<failure message="a&#10;b &amp; c"/>', output: ['a', 'b & c'] },
  { inside: "<error type='x' message='a > b'>\n</error>", output: ['a > b'] },
  { inside: '<failure message="short">long</failure>', output: ['long'] },
  { inside: `<system-out>before&#xA;boom</system-out>${FAILURE}`, output: ['boom', 'before'] },
  { inside: '<failure>\x1b[31mred & <nil>\0</failure>', output: ['\x1b[31mred & <nil>\0'] },
])('the output of $inside', ({ inside, output }) => {
  const { tests, problems } = read(suite(testCase('t', inside)));
  expect([tests[0]!.output.map(({ text }) => text), problems]).toEqual([output, []]);
});

test.each([
  { end: '<testcase name="b"><failure>bo', outcomes: ['a passed', 'b failed'], count: '2 tests' },
  { end: '<testcase name="b"><system-out>so far', outcomes: ['a passed'], count: '1 test' },
  { end: '<testcase na', outcomes: ['a passed'], count: '1 test' },
])('a report that ends with $end keeps what is certain', ({ end, outcomes, count }) => {
  const problems = [`line 2: the XML ends early; ${count} could be read`];
  expect(read(`<testsuite>${testCase('a')}\n${end}`)).toMatchObject({ outcomes, problems });
});

test('UTF-16, joined reports and an empty file are no problem', () => {
  const report = `<?xml version="1.0"?>\n${suite(testCase('a'))}`;
  expect(read(Buffer.from(`\ufeff${report}`, 'utf16le'))).toMatchObject({ outcomes: ['a passed'], problems: [] });
  const joined = report + report.replace('"a"', '"b"');
  expect(read(joined)).toMatchObject({ outcomes: ['a passed', 'b passed'], problems: [] });
  expect(read('')).toMatchObject({ tests: [], problems: [] });
});

test('entities are not expanded', () => {
  const { tests, problems } = read(`<!DOCTYPE t [<!ENTITY e "x">]>${suite(testCase('&e;', '<failure>&e;</failure>'))}`);
  expect(tests).toMatchObject([{ name: '&e;', output: [{ text: '&e;' }] }]);
  expect(problems).toEqual(['line 2: not valid XML (undefined entity); 1 test could be read']);
});

test('limits are enforced', () => {
  expect(read('<testsuite>'.repeat(300)).problems[0]).toMatch(/limit of 200 levels/);
  expect(read(suite(), { documentBytes: 5 }).problems[0]).toMatch(/limit of 5 bytes/);
});

test.each([
  ['<testsuites>', true],
  ['\ufeff<?xml version="1.0"?>\n<!-- a > b -->\n  <testsuite name="a">', true],
  ['<html><testsuite>', false],
  ['error: no <testsuite> in the file', false],
])('looksLikeJunit(%j) is %s', (head, expected) => {
  expect(looksLikeJunit(head)).toBe(expected);
});
