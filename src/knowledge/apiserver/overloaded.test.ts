import { expect, test } from 'vitest';
import { causesIn, crashingWith, outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'apiserver/overloaded';
const TOO_MANY = 'the server has received too many requests and has asked us to try again later';

test.each([
  ['429', 'cause rejecting', [`failed to list *v1.Pod: ${TOO_MANY}`]],
  [
    'timeouts alone',
    'symptom timing-out',
    ['Error from server (Timeout): the server was unable to return a response in the time allotted'],
  ],
  ['a refused eviction', 'nothing', [`error when evicting pod cart-0: ${TOO_MANY}`]],
  [
    "the client's own limiter",
    'nothing',
    [
      'Waited for 1.1s due to client-side throttling, not priority and fairness, request: GET:https://172.30.0.1:443/api',
    ],
  ],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test.each([['a crash loop', [...crashingWith(`panic: ${TOO_MANY}`)]]])(
  'it is the only cause of %s',
  async (_, lines) => {
    expect(await causesIn(...lines)).toEqual([ID]);
  },
);
