import { expect, test } from 'vitest';
import { clippedLines } from './search.ts';

const FILLER = '-'.repeat(100);

test.each([
  ['a short line loses only its colours', '\x1b[31mboom\x1b[0m', [0], 'boom'],
  ['an early match keeps the start', `a boom${FILLER}`, [0], 'a boom-------------…'],
  ['a late match is brought into view', `${FILLER}BOOM${FILLER}`, [0], '…-----BOOM---------…'],
  ['a match at the end keeps the end', `${FILLER}boom`, [0], '…-----boom'],
  ['context keeps its start', `a${FILLER}boom`, [], 'a------------------…'],
])('%s', (_, line, matching, shown) => {
  expect(clippedLines({ pattern: 'bo+m', file: 'junit', lines: [line], matching }, 20)).toEqual([shown]);
});
