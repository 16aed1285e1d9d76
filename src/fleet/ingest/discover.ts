// Finds the CI runs in a folder, in an archive or at a URL.
import { readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { causeOf } from '../../bundle/disk.ts';
import { readEntries } from '../../bundle/read.ts';
import { isRemote, listRuns } from '../../bundle/remote/index.ts';
import { UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { plural } from '../../model/words.ts';
import type { RunId } from '../run.ts';

/** A run's folder or URL. Its id is what the path suggests; the run's own files may say otherwise. */
export interface RunSource extends RunId {
  location: string;
}

export interface FoundRuns {
  runs: RunSource[];
  /** What could not be searched, and what looks like part of a run and lies in none. */
  problems: Problem[];
}

const MARKER = /^(?:prowjob\.json|started\.json|finished\.json|build-log\.txt(?:\.gz)?)$/;
const BUILD_ID = /^\d{10,}$/;
const EVIDENCE = /\.(?:xml|log|tar|tgz|gz|xz|zst|zip)$/;
/** `analyze` asks of every folder whether it holds runs, and a must-gather has thousands of others. */
const MOST_PROBED = 60;

/** The runs at a URL, newest first and at most `most`, or all at any depth of a folder. */
export async function discoverRuns(input: string, most: number): Promise<FoundRuns> {
  if (isRemote(input)) {
    const runs: RunSource[] = [];
    for await (const { url, job, buildId } of listRuns(input)) {
      if (runs.push({ location: url, job, buildId }) >= most) break;
    }
    return { runs, problems: [] };
  }
  if (!isFolder(input))
    throw new UsageError(
      `${input}: not a folder. Give a run's folder, one above it, or a URL; unpack an archive first.`,
    );
  const found = runsIn(input, Infinity);
  if (found.runs.length === 0) {
    throw new UsageError(
      `${input}: no Prow run is there. A run's folder has prowjob.json, finished.json, build-log.txt or JUnit files under artifacts/.`,
    );
  }
  return found;
}

/** The runs below `input`, if it is a folder of several. The steps of one run look like runs, but have no build ids. */
export function severalRunsIn(input: string): FoundRuns | undefined {
  if (!statSync(input, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  const found = runsIn(input, MOST_PROBED);
  const isWhole = ({ buildId, location }: RunSource): boolean =>
    /^\d+$/.test(buildId) || readdirSync(location).includes('prowjob.json');
  return found.runs.length > 1 && found.runs.every(isWhole) ? { ...found, runs: parentsLast(found.runs) } : undefined;
}

/** An aggregated job is read after its child runs, so that their reasons are known. */
export function parentsLast(runs: RunSource[]): RunSource[] {
  const isParent = ({ job }: RunSource): number => Number(job.startsWith('aggregat'));
  return runs.toSorted((a, b) => isParent(a) - isParent(b));
}

export function runInFolder(location: string): RunSource {
  const path = resolve(location);
  return { location, job: basename(dirname(path)), buildId: basename(path) };
}

export function isRunFolder(path: string): boolean {
  return isFolder(path) && isRun(path, readdirSync(path));
}

function isRun(folder: string, names: string[]): boolean {
  if (names.some((name) => MARKER.test(name))) return true;
  const hasReports = (some: string[]): boolean => some.some((name) => /^junit$|junit.*\.xml/.test(name));
  if (BUILD_ID.test(basename(resolve(folder)))) return names.includes('artifacts') || hasReports(names);
  const artifacts = join(folder, 'artifacts');
  return names.includes('artifacts') && isFolder(artifacts) && hasReports(readdirSync(artifacts));
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}.`);
  }
}

/** Gives up once `patience` folders have shown no run. */
function runsIn(root: string, patience: number): FoundRuns {
  const found: FoundRuns = { runs: [], problems: [] };
  const [linked, strays] = [new Set<string>(), [] as string[]];
  const enter = (folder: string): void => {
    if (found.runs.length === 0 && patience-- <= 0) return;
    let children: Dirent[];
    try {
      children = readdirSync(folder, { withFileTypes: true });
      if (
        isRun(
          folder,
          children.map(({ name }) => name),
        )
      )
        return void found.runs.push(runInFolder(folder));
    } catch (error) {
      return void found.problems.push({ file: folder, reason: `the folder cannot be read (${causeOf(error)})` });
    }
    if (BUILD_ID.test(basename(folder)))
      found.problems.push({ file: folder, reason: "it is named like a run, and has none of a run's files" });
    for (const child of children) {
      const path = join(folder, child.name);
      if (child.isDirectory() || (child.isSymbolicLink() && isNewFolder(path, linked))) enter(path);
      else if (EVIDENCE.test(child.name)) strays.push(path);
    }
  };
  enter(root);
  if (strays[0]) {
    const others = strays.length > 1 ? `, like ${plural(strays.length - 1, 'other file')}` : '';
    found.problems.push({ file: strays[0], reason: `it lies in no run's folder and was not read${others}` });
  }
  return found;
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

const ARCHIVE = /\.(?:tar(?:\.(?:gz|xz|zst))?|tgz|zip)$/;
const IN_A_RUN = /^(?:.*?\/)??\d+(?=\/(?:artifacts\/|[\w.-]+$))/;
const OF_THE_RUN = /^\/(?:prowjob\.json|finished\.json|build-log\.txt)/;
/** Every archive that `analyze` is given is probed, so the probe stops after this many members outside any run. */
const MOST_PROBED_MEMBERS = 20;

/** Whether `input` is an archive of several runs, which `analyze` then treats like their folder. */
export async function holdsSeveralRuns(input: string): Promise<boolean> {
  if (!ARCHIVE.test(input) || !statSync(input, { throwIfNoEntry: false })?.isFile()) return false;
  const runs = new Set<string>();
  let patience = MOST_PROBED_MEMBERS;
  // The analysis that follows reports any damage.
  for await (const { path } of readEntries(input, { onProblem: () => {} })) {
    const [run] = IN_A_RUN.exec(path) ?? [];
    if (run && OF_THE_RUN.test(path.slice(run.length)) && runs.add(run).size > 1) return true;
    if (run) patience = MOST_PROBED_MEMBERS;
    else if (--patience === 0) return false;
  }
  return false;
}
