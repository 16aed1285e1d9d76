import { expect, test } from 'vitest';
import { causesIn, failedPull, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'dns/upstream-failure';
const forwarded = (query) =>
  Array(3).fill(`[ERROR] plugin/errors: 2 ${query}: read udp 10.244.0.3:4321->192.0.2.53:53: i/o timeout`);

test.each([
  ['forwarded queries time out', 'cause no-answer', [...forwarded('a.test. A')]],
  ['SERVFAIL', 'cause server-failure', ['dial tcp: lookup a.test on 10.96.0.10:53: server misbehaving']],
  ['the self-test', 'benign no-answer', [...forwarded('123.456. HINFO')]],
  [
    'Ignition before DHCP',
    'benign no-answer',
    [
      '[    3.1] ignition[700]: GET error: Get "https://api-int.c.a.test:22623/config/worker": dial tcp: lookup api-int.c.a.test on [::1]:53: read udp [::1]:4321->[::1]:53: read: connection refused',
    ],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  [
    'a failed pull',
    [failedPull('dial tcp: lookup reg.a.test on 192.0.2.53:53: read udp 10.0.0.4:4321->192.0.2.53:53: i/o timeout')],
  ],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});
