import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { isRemote } from '../../bundle/remote/index.ts';
import { locate, runAt } from '../../bundle/remote/location.ts';
import { UsageError } from '../../model/errors.ts';
import { runKey, type RunId } from '../run.ts';
import type { Store } from '../store/store.ts';
import { reasonOf } from '../triage/reasons.ts';
import type { SoughtFailure } from '../triage/similar.ts';
import { readArtifacts } from './artifacts.ts';
import { isRunFolder, runInFolder } from './discover.ts';
import { signatureOf } from './signature.ts';

/** What `input` shows: a stored run as `JOB/BUILD` or `BUILD`, a stored bug by its key, or anything that `analyze` takes. */
export async function subjectOf(store: Store, input: string): Promise<SoughtFailure> {
  const isPlace = input === '-' || isRemote(input) || existsSync(input);
  const id = runIdOf(input, isPlace);
  const stored = id && (await storedRun(store, id));
  if (stored) return stored;
  if (!isPlace) {
    const bug = (await store.bugs()).find(({ key }) => key === input);
    if (bug) return bug;
    const run = await runWithBuildId(store, input);
    if (run) return run;
    throw new UsageError(`${input}: no such file or folder, and no stored run (JOB/BUILD) or bug has that name.`);
  }
  const isText = input === '-' || (!isRemote(input) && !statSync(input).isDirectory());
  const artifacts = await readArtifacts(input, isText ? (path) => path === basename(input) : undefined);
  return { cause: reasonOf(artifacts.report).cause, traits: signatureOf(artifacts, true).traits };
}

function runIdOf(input: string, isPlace: boolean): RunId | undefined {
  if (isRemote(input)) return runAt(locate(input));
  return !isPlace || (input !== '-' && isRunFolder(input)) ? runInFolder(input) : undefined;
}

async function runWithBuildId(store: Store, buildId: string): Promise<SoughtFailure | undefined> {
  const [run, other] = (await store.outcomes({})).filter((each) => each.buildId === buildId);
  if (run && other)
    throw new UsageError(`several jobs have a run ${buildId}; name one, such as ${run.job}/${buildId}.`);
  return run && storedRun(store, run);
}

async function storedRun(store: Store, id: RunId): Promise<SoughtFailure | undefined> {
  const [run] = await store.find([id]);
  if (!run) return undefined;
  const holders = await store.holders('traits', { jobs: [run.job], since: run.finished, until: run.finished + 1 });
  const traits = holders.find(({ buildId }) => buildId === run.buildId)?.values ?? [];
  return { key: runKey(run), cause: run.cause, traits };
}
