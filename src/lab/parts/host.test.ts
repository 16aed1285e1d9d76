import { expect, test } from 'vitest';
import { words } from './host.ts';

test('a value stays within its word, and a list gives a word per item', () => {
  expect(words`ip  --name=${'two words'}/${0} ${['a', 'b c']}
    ${[]} end`).toEqual(['ip', '--name=two words/0', 'a', 'b c', 'end']);
});
