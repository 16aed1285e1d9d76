import { expect, test } from 'vitest';
import { waitFor } from './wait.ts';

test('a wait that runs out says what it was for, and why the last try failed', async () => {
  const refused = () => Promise.reject(new Error('connection refused'));
  await expect(waitFor('a leader', refused, 0.3)).rejects.toThrow(
    'waited 0.3 s for a leader; last error: connection refused',
  );
});

test('a wait tries again until there is an answer', async () => {
  let tries = 0;
  expect(await waitFor('the third try', () => ++tries === 3 && 'done')).toBe('done');
});
