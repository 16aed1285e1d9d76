import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors.ts';

const POLL_MS = 250;
// For things that take a second or two on an idle machine.
export const PATIENCE_SECONDS = 90;

export type WaitCheck<T> = () => Promise<T | false | undefined> | T | false | undefined;

export function pause(seconds: number): Promise<void> {
  return sleep(seconds * 1000);
}

/** Starts timing; the function returned tells the seconds since. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => (performance.now() - start) / 1000;
}

/** The first truthy answer of `check`, or undefined if `limitSeconds` pass without one. */
export async function poll<T>(check: WaitCheck<T>, limitSeconds: number): Promise<T | undefined> {
  const elapsed = stopwatch();
  for (;;) {
    const answer = await check();
    if (answer) return answer;
    if (elapsed() >= limitSeconds) return undefined;
    await sleep(POLL_MS);
  }
}

/** Like `poll`, for something that has to happen. A check that throws is tried again. */
export async function waitFor<T>(what: string, check: WaitCheck<T>, limitSeconds = PATIENCE_SECONDS): Promise<T> {
  let lastError = '';
  const answer = await poll(async () => {
    try {
      return await check();
    } catch (error) {
      lastError = `; last error: ${messageOf(error)}`;
      return undefined;
    }
  }, limitSeconds);
  if (answer === undefined) throw new Error(`waited ${limitSeconds} s for ${what}${lastError}`);
  return answer;
}
