import { expect, test } from 'vitest';
import { expectToBearDamage, fc } from '../../../test/support/property.ts';
import { LokiParameters, nanosecondsOf } from './parameters.ts';

const given = (value: string) => new LokiParameters(new URLSearchParams({ value }));
const nanosecondsIn = (text: string) => nanosecondsOf(given(text).stamp('value')!);

test('a time keeps its nanoseconds in each form that Loki takes', () => {
  const property = fc.property(fc.integer({ min: 1e9, max: 2e9 }), fc.nat(1e9 - 1), (seconds, nanos) => {
    const fraction = String(nanos).padStart(9, '0');
    const iso = new Date(seconds * 1000).toISOString().replace('000Z', `${fraction}Z`);
    for (const text of [seconds + fraction, `${seconds}.${fraction}`, iso])
      expect(nanosecondsIn(text)).toBe(seconds + fraction);
  });
  fc.assert(property);
});

test.each([
  [
    'time',
    ['1741089430123456789', '1741089430.5', '2025-03-04T11:57:10.123456+01:00'],
    (text) => text && nanosecondsIn(text),
  ],
  ['step', ['1.5', '1m30s'], (text) => given(text).duration('value')],
])('a damaged %s is read or refused', (_, samples, read) => expectToBearDamage(samples, read));
