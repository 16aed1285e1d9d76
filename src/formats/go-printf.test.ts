import { expect, test } from 'vitest';
import { printf } from './go-printf.ts';

// The expected texts are what kubectl 1.34 prints.
test.each([
  ['%x|%X|%o|%b|%x|%05x', [255, 255, 8, 5, -255, -255], 'ff|FF|10|101|-ff|-00ff'],
  ['%#x|%#X|%#o|%#o|%#08x', [255, 255, 8, 0, 255], '0xff|0XFF|010|0|0x000000ff'],
  ['%.4x|%-4x|%+x|%.0x|%08.3x', [255, 10, 10, 0, 10], '00ff|a   |+a||     00a'],
  ['%+d|% d|%05d|%+.1f|%06.1f', [5, 5, -42, 1.5, -1.5], '+5| 5|-0042|+1.5|-001.5'],
  ['%x|%X|% x|%#x|%# x', ['hé', 'hé', 'abc', 'ab', 'ab'], '68c3a9|68C3A9|61 62 63|0x6162|0x61 0x62'],
  ['%.2x|%6x|%x|%x', ['abc', 'a', '', { name: 'a' }], '6162|    61||map[6e616d65:61]'],
  ['%e|%E|%.2e|%e', [1234.5678, 0.00012, 1e100, 0], '1.234568e+03|1.200000E-04|1.00e+100|0.000000e+00'],
  ['%.0e|%.1e|%12.1e|%012.1e', [15.5, 1.25, -1.5, -1.5], '2e+01|1.2e+00|    -1.5e+00|-00001.5e+00'],
  ['%x|%x|%x|%.2x', [1.5, -0.1, 1024.5, 0.1], '0x1.8p+00|-0x1.999999999999ap-04|0x1.002p+10|0x1.9ap-04'],
  ['%o|%e|%x', ['a', 'a', true], '%!o(string=a)|%!e(string=a)|%!x(bool=true)'],
  ['%o|%x', [1.5, undefined], '%!o(float64=1.5)|%!x(<nil>)'],
])('%s', (format, values, expected) => {
  expect(printf(format, ...values)).toBe(expected);
});

test('a verb that it lacks is named', () => {
  expect(() => printf('%p', 1)).toThrow('%p is not supported');
});
