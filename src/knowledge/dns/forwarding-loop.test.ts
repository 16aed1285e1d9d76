import { expect, test } from 'vitest';
import { causesIn, outcomeOf, podTable } from '../../../test/support/outcome.ts';

const ID = 'dns/forwarding-loop';
const LOOP = '[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone "."';

test.each([
  ['the fatal line', 'cause', [LOOP]],
  ['a Corefile with the plugin', 'nothing', ['    forward . /etc/resolv.conf', '    loop']],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([
  [
    "CoreDNS's crash loop",
    [...podTable('coredns-5d78c9869d-abcde CrashLoopBackOff'), '$ kubectl logs coredns-5d78c9869d-abcde', LOOP],
  ],
])('it is the only cause of %s', async (_, lines) => {
  expect(await causesIn(...lines)).toEqual([ID]);
});
