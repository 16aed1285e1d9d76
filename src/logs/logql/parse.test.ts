import { expect, test } from 'vitest';
import { fc, runs } from '../../../test/support/property.ts';
import { UsageError } from '../../model/errors.ts';
import { parseQuery } from './parse.ts';

test.each([
  ['', 'column 1: expected a selector such as {namespace="default"}, a filter such as |= "text", or a function'],
  ['{pod}', 'column 5: expected =, !=, =~ or !~, found }'],
  ['{pod=web}', 'column 6: expected a string in double quotes or backticks, found web'],
  ['{pod="a"', 'column 9: expected "," or "}", found the end of the query'],
  ['{pod="a}', 'column 6: expected a closing quote'],
  ['{pod="a"} "x"', 'column 11: expected a line filter such as |= "text"'],
  ['{pod="a"} |~ "\\d"', String.raw`column 14: \d is no escape; write \\d, or use backticks`],
  ['{pod="a"} |~ `(?=x)`', 'column 14: error parsing regexp'],
  ['{pod="a"}\n  | jsno', 'line 2, column 5: expected a label filter'],
  ['{pod="a"} | logftm', 'Did you mean logfmt?'],
  ['{pod="a"} | json | took > fast', 'column 27: expected a number, a duration such as 250ms or a size'],
  ['{pod="a"} | json a="b..c"', 'column 20: expected a path'],
  ['{pod="a"} | regexp `(\\d+)`', 'expected at least one named group'],
  ['{pod="a"} | pattern "<a><b>"', 'expected text between <a> and the next capture'],
  ['{pod="a"} | line_format "{{.a"', 'expected }} in the template'],
  ['{pod="a"} | line_format "{{if .a}}x"', 'expected {{end}}'],
  ['{pod="a"} | line_format "{{.a | uper}}"', 'uper is not supported in a template. Did you mean upper?'],
  ['{pod="a"} | line_format "{{trunc .a}}"', 'expected 2 arguments for trunc, found 1'],
  ['rate({pod="a"})', 'column 15: expected a range such as [5m]'],
  ['rate({pod="a"}[$__auto])', 'column 16: expected a duration such as 5m'],
  ['count_over_tim({pod="a"}[1m])', 'Did you mean count_over_time?'],
  ['sum({pod="a"})', 'expected count_over_time(…) or rate(…) around this selector'],
  ['topk(rate({pod="a"}[1m]))', 'column 6: expected the number of series to keep'],
  [`${'('.repeat(5000)}1`, 'nested more than 100 levels deep'],
])('%j is refused with its place and what was expected', (query, message) => {
  expect(() => parseQuery(query)).toThrow(message);
});

test.each([
  ['unwrap', 'sum(rate({a="b"} | unwrap size [1m]))'],
  ['quantile_over_time', 'quantile_over_time(0.9, {a="b"} | unwrap size [1m])'],
  ['label_replace', 'label_replace(rate({a="b"}[1m]), "a", "b", "c", "d")'],
  ['unless', 'rate({a="b"}[1m]) unless vector(1)'],
  ['on', 'rate({a="b"}[1m]) / on (a) rate({a="c"}[1m])'],
  ['bool', 'rate({a="b"}[1m]) > bool 1'],
  ['range', '{a="b"} | line_format "{{range .a}}x{{end}}"'],
  ['toDate', '{a="b"} | line_format `{{toDate "2006" .a}}`'],
])('%s is refused by name', (name, query) => {
  expect(() => parseQuery(query)).toThrow(`: ${name} is not supported`);
});

test('an error points at its place', () => {
  expect(() => parseQuery('{pod="a"} |= 5')).toThrow('\n  {pod="a"} |= 5\n               ^');
});

test('a damaged query is read or refused, and never crashes', () => {
  const whole =
    'topk(2, sum by (a) (rate({a=~"b"} |= "c" or ip("::1") | json d="e[0]" | (f>1s, g="h") | line_format `{{if .i}}{{lower .j}}{{end}}` [1m] offset 1h))) > 2';
  const place = fc.nat(whole.length);
  const outcome = (text: string) => {
    try {
      return parseQuery(text).root.type;
    } catch (error) {
      return error instanceof UsageError ? 'refused' : error;
    }
  };
  expect(outcome(whole)).toBe('operation');
  const property = fc.property(place, fc.nat(12), fc.string({ maxLength: 2 }), (at, cut, added) => {
    expect(outcome(whole.slice(0, at) + added + whole.slice(at + cut))).toBeTypeOf('string');
  });
  fc.assert(property, runs(500));
});
