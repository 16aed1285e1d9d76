// Finding and reading one container's log, whichever layout holds it.
import { statSync } from 'node:fs';
import { compareText, distinct } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { annotationOf, objectsAt, textAt } from '../fields.ts';
import type { Bundle } from '../store/bundle.ts';
import type { StoredFile } from '../store/source.ts';
import { linesOf, withoutOverlap, withoutRuntimeFraming, type Lines } from './lines.ts';

export interface LoggedPod {
  namespace: string;
  name: string;
  /** Undefined where only its logs were gathered. */
  object: JsonObject | undefined;
  files: StoredFile[];
}

export interface RunOptions {
  previous?: boolean;
  /** Put the rotated files before the current one. */
  rotated?: boolean;
  /** Read the gather's second try, even if the first is not empty. */
  insecure?: boolean;
}

const DUMP_SECTION = /^==== (START|END) logs for container (\S+) of pod (\S+) ====\r?$/;

export async function loggedPod(
  bundle: Bundle,
  namespace: string,
  name: string,
  object: JsonObject | undefined,
): Promise<LoggedPod> {
  const isOwn = ({ origin }: StoredFile): boolean =>
    origin.content === 'log' && origin.pod === name && (origin.namespace ?? namespace) === namespace;
  let files = await bundle.files(`namespaces/${namespace}/pods/${name}`, isOwn);
  if (files.length === 0) files = await bundle.files(`namespaces/${namespace}/core/pods/logs`, isOwn);
  if (files.length === 0 && object)
    files = await bundle.files(`namespaces/${namespace}/pods/${name}`, (file) => mayBeDump(file, name));
  return { namespace, name, object, files };
}

/** `kubectl cluster-info dump` writes a pod's containers into one file, or the whole cluster into one stream. */
function mayBeDump({ path, origin }: StoredFile, pod: string): boolean {
  return (
    path.endsWith(`/${pod}/logs.txt`) ||
    (origin.layout === 'loose' && origin.content === 'objects' && !path.includes('/'))
  );
}

/** Init containers first, as they ran. */
export function containersOf({ object, files }: LoggedPod): string[] {
  const declared = ['initContainers', 'containers', 'ephemeralContainers'].flatMap((key) =>
    objectsAt(object, 'spec', key),
  );
  return distinct([
    ...declared.map((container) => textAt(container, 'name')),
    ...files.map(({ origin }) => origin.container),
  ]);
}

/** Empty if neither the pod nor the names of its files tell any. */
export function defaultContainer(pod: LoggedPod): string {
  const annotated = pod.object && annotationOf(pod.object, 'kubectl.kubernetes.io/default-container');
  if (annotated && containersOf(pod).includes(annotated)) return annotated;
  return textAt(pod.object, 'spec', 'containers', 0, 'name') || (containersOf(pod)[0] ?? '');
}

/** The files of one run of a container, oldest first; none if its log was not gathered. */
export function filesOfRun(pod: LoggedPod, container: string, options: RunOptions): StoredFile[] {
  const named = pod.files.filter(({ origin }) => origin.container === container);
  const own = named.length > 0 ? named : pod.files.filter(({ origin }) => !origin.container);
  const run = own.filter(({ origin }) => !origin.rotated && !origin.previous === !options.previous);
  const candidates = run
    .filter(({ origin }) => origin.retry || !options.insecure)
    .sort((a, b) => Number(!!a.origin.retry) - Number(!!b.origin.retry) || newerFirst(a, b));
  const latest = candidates.find((file) => !isEmpty(file)) ?? candidates[0];
  const rotated =
    options.rotated && !options.previous
      ? own
          .filter(({ origin }) => origin.rotated)
          .sort(newerFirst)
          .reverse()
      : [];
  return latest ? [...rotated, latest] : rotated;
}

export function isEmpty({ diskPath }: StoredFile): boolean {
  return statSync(diskPath).size === 0;
}

// The kubelet's names: `0.log.20231102-061208.gz` comes before `0.log`, and that before `1.log`.
function newerFirst(a: StoredFile, b: StoredFile): number {
  const key = ({ path }: StoredFile): string => {
    const [, restart, stamp = '~'] = /\/(\d+)\.log(?:\.([\d-]+))?[^/]*$/.exec(path) ?? [];
    return restart === undefined ? '' : `${restart.padStart(9, '0')} ${stamp}`;
  };
  return compareText(key(b), key(a));
}

export function linesOfRun(bundle: Bundle, pod: LoggedPod, container: string, files: StoredFile[]): Lines {
  const parts = files.map((file) => {
    const lines = linesOf(bundle, file);
    const isDump = file.origin.layout === 'cluster-info' || mayBeDump(file, pod.name);
    return isDump ? dumpSection(lines, `${pod.namespace}/${pod.name}`, container) : withoutRuntimeFraming(lines);
  });
  return parts.length === 1 ? parts[0]! : withoutOverlap(parts);
}

async function* dumpSection(lines: Lines, pod: string, container: string): Lines {
  let inside = false;
  let found = false;
  for await (const batch of lines) {
    yield batch.filter((line) => {
      const [, edge, itsContainer, itsPod] = DUMP_SECTION.exec(line) ?? [];
      if (edge) inside = edge === 'START' && itsPod === pod && (container === '' || itsContainer === container);
      found ||= inside;
      return inside && !edge;
    });
  }
  if (!found) throw new UsageError(`the log of container "${container}" in pod ${pod} was not gathered.`);
}
