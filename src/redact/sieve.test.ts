import { describe, expect, test } from 'vitest';
import { fc, runs } from '../../test/support/property.ts';
import { layersOf } from './escapes.ts';
import { prefixesOf } from './prefixes.ts';
import { Sieve } from './sieve.ts';

const PATTERNS = [
  /\bgh[op]_\w+/g,
  /pass(?:word|wd)?["']?[=:] ?(\S+)/gi,
  /\.(?<=\d\.)\d{1,3}\.\d+/g,
  /:(?:[\da-f]{0,4}:){3}|::/g,
  /(?<quote>["'])\k<quote>a|(?:ab)*c|x?\u201c/g,
  /\w+@/g,
];
const FRAGMENTS = String.raw`ghp_ gho _ PASS pass word wd = : :: " ' 1 25 . fe ab c a x @ \" \\ \n %3D %25 3A &quot; %70 ass`;
const anyText = fc
  .array(fc.constantFrom(...FRAGMENTS.split(' '), ' ', '\x1b[0m', '\xe2\x80\x8b', ' '.repeat(300)), {
    maxLength: 60,
    size: 'max',
  })
  .map((parts) => parts.join(''));

const found = (matches: Iterable<RegExpExecArray>) => Array.from(matches, (match) => [match.index, ...match]);

/** One that has learnt the patterns, and uses its automaton for any text. */
function primedSieve() {
  const sieve = new Sieve(0);
  for (const pattern of PATTERNS) layersOf(sieve.sift(''))[0]!.sifted.matches(pattern);
  return sieve;
}

test.each([
  [/\bgh[op]_\w+/, ['gho_', 'ghp_']],
  [/Sha256~|k(?:ey)?=/, ['sha000~', 'k=', 'key=']],
  [/(?<!a)(?=b)b\d{1,2}\./, ['b0.', 'b00.']],
  [/-----BEGIN CERTIFICATE/, ['-----begin']],
  [/(a|b)\1c/, ['a', 'b']],
  [/ab|\w+@/, ['ab', '']],
])('%s begins with %j', (pattern, prefixes) => {
  expect(prefixesOf(pattern).toSorted()).toEqual(prefixes.toSorted());
});

describe('a sieve finds what a plain search finds', () => {
  const sieve = primedSieve();
  const expectSameIn = (text: string) => {
    for (const { sifted } of layersOf(sieve.sift(text))) {
      for (const pattern of PATTERNS)
        expect(found(sifted.matches(pattern))).toEqual(found(sifted.text.matchAll(pattern)));
    }
  };

  test('in any text, and under each round of unescaping', () => {
    fc.assert(fc.property(anyText, expectSameIn), runs(500));
    expect(PATTERNS.map((pattern) => sieve.automatonFor(pattern) !== undefined)).toEqual([
      ...Array(5).fill(true),
      false,
    ]);
  });

  test('where a match lies across two lanes or blocks', () => {
    for (let shift = 0; shift < 13; shift++) expectSameIn(' '.repeat(shift) + 'password="x" '.repeat(6000));
  });

  test('in a text beyond Latin-1', () => {
    expectSameIn('x\u201c \u0170ass=1 pass=2');
  });
});

test('words are found in any case', () => {
  expect(new Set(new Sieve().sift('to EDGE-7, edge-7').startsOf(['edge-7']))).toEqual(new Set([3, 11]));
});
