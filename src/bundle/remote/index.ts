// Every command that takes an input loads this file, so the HTTP client is imported only when it is used.
import type { Patience } from '../entry.ts';
import { locate, runAt, type RemoteRun } from './location.ts';

export { isRemote, type RemoteRun } from './location.ts';

/** The runs of a job, newest first; a run's URL yields that run. Each `url` can be given to `readEntries`. */
export async function* listRuns(url: string, patience?: Partial<Patience>): AsyncGenerator<RemoteRun> {
  const location = locate(url);
  const run = runAt(location);
  if (run) yield run;
  else yield* (await import('./runs.ts')).runsOfJob(url, location, { patience });
}
