import { setMaxListeners } from 'node:events';
import { UsageError } from '../model/errors.ts';
import { formatDuration } from '../model/time.ts';
import type { Store } from './store/store.ts';

export class TimeLimitError extends UsageError {}

/** Runs `work` on a view of the store whose queries are stopped after `ms`, or once `abandoned` aborts. */
export async function withTimeLimit<T>(
  store: Store,
  ms: number,
  work: (limited: Store) => Promise<T>,
  abandoned?: AbortSignal,
): Promise<T> {
  const control = new AbortController();
  // Each request to each shard listens to it.
  setMaxListeners(0, control.signal);
  const message = `the query took more than ${formatDuration(ms)} and was stopped; narrow it to fewer jobs or days.`;
  const stop = (): void => control.abort(new TimeLimitError(message));
  const timer = setTimeout(stop, Math.min(ms, 2 ** 31 - 1));
  abandoned?.addEventListener('abort', stop);
  try {
    return await work(store.until(control.signal));
  } finally {
    clearTimeout(timer);
    abandoned?.removeEventListener('abort', stop);
  }
}
