import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';

const HEADER = 'LAST SEEN   TYPE      REASON         OBJECT         MESSAGE';
const event = (age: string, type: string, reason: string, object: string, message = 'the gear is stuck') =>
  `${age.padEnd(12)}${type.padEnd(10)}${reason}   ${object}   ${message}`;
const stuck = (age: string, object = 'service/cart') => event(age, 'Warning', 'GearFailed', object);
const pod = (ready: string) => [
  'NAME     READY   STATUS    RESTARTS   AGE',
  `cart-0   ${ready}     Running   0          2m`,
];

test.each([
  { what: 'a recent warning', lines: [stuck('1m')], shown: true },
  { what: 'an old one', lines: [stuck('50m')], shown: false },
  {
    what: 'one that was got over',
    lines: [stuck('3m'), event('1m', 'Normal', 'Geared', 'service/cart')],
    shown: false,
  },
  { what: 'one of an unready pod', lines: [stuck('1m', 'pod/cart-0'), '', ...pod('0/1')], shown: true },
  { what: 'one of a ready pod', lines: [stuck('1m', 'pod/cart-0'), '', ...pod('1/1')], shown: false },
  { what: 'a routine one', lines: [event('1m', 'Warning', 'DNSConfigForming', 'pod/cart-0')], shown: false },
])('$what is shown: $shown', async ({ lines, shown }) => {
  const report = await aPaste(HEADER, ...lines).analyze();
  expect(report.all('anomaly/unknown-warning')).toHaveLength(Number(shown));
  expect(report.verdict).toBe(shown ? 'inconclusive' : 'healthy');
});
