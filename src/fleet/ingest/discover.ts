import { readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { causeOf } from '../../bundle/disk.ts';
import { isRemote, listRuns } from '../../bundle/remote/index.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import type { RunId } from '../run.ts';

/** A run's folder or URL. Its id is what the path suggests; the run's own files may say otherwise. */
export interface RunSource extends RunId {
  location: string;
}

const MARKER = /^(?:prowjob\.json|started\.json|finished\.json|build-log\.txt(?:\.gz)?)$/;

/** The runs at a URL, newest first and at most `most`, or all at any depth of a folder. */
export async function discoverRuns(
  input: string,
  most: number,
  onProblem: (problem: Problem) => void,
): Promise<RunSource[]> {
  const runs: RunSource[] = [];
  if (isRemote(input)) {
    for await (const { url, job, buildId } of listRuns(input)) {
      if (runs.push({ location: url, job, buildId }) >= most) break;
    }
    return runs;
  }
  if (!isFolder(input))
    throw new UsageError(
      `${input}: not a folder. Give a run's folder, one above it, or a URL; unpack an archive first.`,
    );
  runs.push(...runFolders(input, new Set(), onProblem));
  if (runs.length === 0) {
    throw new UsageError(
      `${input}: no Prow run is there. A run's folder has prowjob.json, finished.json or build-log.txt.`,
    );
  }
  return runs;
}

export function runInFolder(location: string): RunSource {
  const path = resolve(location);
  return { location, job: basename(dirname(path)), buildId: basename(path) };
}

export function isRunFolder(path: string): boolean {
  return isFolder(path) && readdirSync(path).some((name) => MARKER.test(name));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}.`);
  }
}

function* runFolders(folder: string, linked: Set<string>, onProblem: (problem: Problem) => void): Generator<RunSource> {
  let children: Dirent[];
  try {
    children = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return onProblem({ file: folder, reason: `the folder cannot be read (${causeOf(error)})` });
  }
  if (children.some(({ name }) => MARKER.test(name))) return yield runInFolder(folder);
  for (const child of children) {
    const path = join(folder, child.name);
    if (child.isDirectory() || (child.isSymbolicLink() && isNewFolder(path, linked)))
      yield* runFolders(path, linked, onProblem);
  }
}

/** Each link's target is entered once, so that a loop ends. */
function isNewFolder(link: string, linked: Set<string>): boolean {
  try {
    const target = realpathSync(link);
    return statSync(target).isDirectory() && !linked.has(target) && Boolean(linked.add(target));
  } catch {
    return false;
  }
}
