import { expect, test } from 'vitest';
import { formatSelector } from '../../kube/selector.ts';
import { labelFilter } from './filters.ts';

const OBJECT = { metadata: { labels: { 'example.test/role': '', app: 'web', rank: '7' } } };

test.each([
  ['app=web', true],
  ['app == web , rank', true],
  ['app!=web', false],
  ['absent!=web', true],
  ['example.test/role', true],
  ['example.test/role=', true],
  ['absent=', false],
  ['!example.test/role', false],
  ['constructor', false],
  ['app in (db, web),rank notin (1,2)', true],
  ['absent notin (a)', true],
  ['absent in (a)', false],
  ['rank>10', false],
  ['rank<10', true],
  ['example.test/role<10', false],
])('%s is %s', (selector, matches) => {
  expect(labelFilter(selector)(OBJECT)).toBe(matches);
});

test.each(['a,', 'a in (b', '=b', 'a=b=c'])('%s is refused', (selector) => {
  expect(() => labelFilter(selector)).toThrow(/label selector/);
});

test("an object's selector is written as -l takes it", () => {
  const matchExpressions = [
    { key: 'c', operator: 'NotIn', values: ['y', 'x'] },
    { key: 'a', operator: 'DoesNotExist' },
  ];
  expect(formatSelector({ matchLabels: { b: '1' }, matchExpressions })).toBe('!a,b=1,c notin (x,y)');
  expect(formatSelector({ matchExpressions: [{ key: 'a', operator: 'In', values: ['x'] }] })).toBe('a in (x)');
  expect(formatSelector({ b: '1', a: '2' })).toBe('a=2,b=1');
});
