import { formatSelector } from '../../kube/selector.ts';
import { maxBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { conditionOf, nameOf, textAt } from '../fields.ts';
import {
  containersOf,
  defaultContainer,
  filesOfRun,
  isEmpty,
  linesOfRun,
  loggedPod,
  type LoggedPod,
  type RunOptions,
} from '../logs/container.ts';
import { asChunks, narrowLines, withoutStamp, type LineOptions } from '../logs/lines.ts';
import type { LongReply } from '../reply.ts';
import { selectObjects, type ObjectSelection } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';
import type { StoredFile } from '../store/source.ts';

export interface LogOptions extends RunOptions, LineOptions {
  namespace?: string;
  container?: string;
  allContainers?: boolean;
  /** Every pod of a workload, not just one. */
  allPods?: boolean;
  selector?: string;
  /** Put `[pod/NAME/CONTAINER]` before each line. */
  prefix?: boolean;
  /** False takes off the time that the kubelet put before each line. */
  timestamps?: boolean;
}

interface Run {
  pod: LoggedPod;
  container: string;
  files: StoredFile[];
}

/** `oc logs`. `target` is `POD` or `TYPE/NAME`, and is left out with a selector. */
export async function logs(bundle: Bundle, target: string | undefined, options: LogOptions = {}): Promise<LongReply> {
  const notes: string[] = [];
  const pods = await podsMeant(bundle, target, options, notes);
  const runs = pods.flatMap((pod) =>
    containersMeant(pod, options, notes).map((container) => ({
      pod,
      container,
      files: filesOfRun(pod, container, options),
    })),
  );
  const missing = runs.filter(({ files }) => files.length === 0).map((run) => notGathered(run, options));
  if (missing.length > 0 && missing.length === runs.length) throw new UsageError(missing.join('\n'));
  const gathered = runs.filter(({ files }) => files.length > 0);
  if (runs.length === 1 && runs[0]?.files.every(isEmpty))
    notes.push(`${runs[0].files[0]?.path} was gathered, and is empty.`);
  return { text: printRuns(bundle, gathered, options), notes: [...notes, ...missing] };
}

async function podsMeant(
  bundle: Bundle,
  target: string | undefined,
  options: LogOptions,
  notes: string[],
): Promise<LoggedPod[]> {
  if (!target === !options.selector)
    throw new UsageError('name one pod or TYPE/NAME, or else give a selector with -l.');
  const namespace = options.namespace || bundle.defaultNamespace();
  const select = (word: string, selector?: string): ObjectSelection =>
    selectObjects(bundle, [word], { namespace, selector }, { skipKeys: () => ['managedFields'] });
  const withLogs = (objects: JsonObject[]): Promise<LoggedPod[]> =>
    Promise.all(objects.map((object) => loggedPod(bundle, namespace, nameOf(object), object)));

  const word = target?.includes('/') ? target : `pods${target ? `/${target}` : ''}`;
  const {
    groups: [group],
    errors,
    notes: remarks,
  } = select(word, options.selector);
  if (group?.resource.kind === 'Pod') return withLogs(group.objects);
  if (!target) {
    notes.push(...remarks);
    return [];
  }
  if (!group) {
    const [type = '', name = ''] = word.split('/');
    const orphan = await loggedPod(bundle, namespace, name, undefined);
    if (bundle.kinds.resolve(type)[0]?.kind === 'Pod' && orphan.files.length > 0) return [orphan];
    throw new UsageError([...remarks, ...errors].join('\n'));
  }
  const selector = formatSelector(valueAt(group.objects[0], 'spec', 'selector'));
  if (!selector) throw new UsageError(`${target} selects no pods, so it has no logs.`);
  const pods = await withLogs(select('pods', selector).groups.flatMap(({ objects }) => objects));
  const best = maxBy(pods, usefulness);
  if (!best) throw new UsageError(`the bundle has no pod of ${target}.`);
  if (options.allPods) return pods;
  if (pods.length > 1) notes.push(`Found ${pods.length} pods, using pod/${best.name}`);
  return [best];
}

function usefulness({ object = {}, files }: LoggedPod): number {
  const isReady = conditionOf(object, 'Ready')?.status === 'True';
  return 4 * Number(files.length > 0) + 2 * Number(textAt(object, 'status', 'phase') === 'Running') + Number(isReady);
}

function containersMeant(pod: LoggedPod, { container, allContainers }: LogOptions, notes: string[]): string[] {
  const known = containersOf(pod);
  if (container && allContainers) throw new UsageError('give either a container or --all-containers, not both.');
  if (container) {
    if (known.length === 0 || known.includes(container)) return [container];
    throw new UsageError(`container ${container} is not valid for pod ${pod.name}. It has: ${known.join(', ')}.`);
  }
  if (allContainers && known.length > 0) return known;
  const chosen = defaultContainer(pod);
  if (known.length > 1) notes.push(`Defaulted container "${chosen}" out of: ${known.join(', ')}`);
  return [chosen];
}

function notGathered({ pod, container }: Run, { previous }: LogOptions): string {
  return `the ${previous ? 'previous ' : ''}log of container "${container}" in pod "${pod.name}" was not gathered.`;
}

async function* printRuns(bundle: Bundle, runs: Run[], options: LogOptions): AsyncGenerator<string> {
  for (const { pod, container, files } of runs) {
    const prefix = options.prefix || options.allPods ? `[pod/${pod.name}/${container}] ` : '';
    const lines = narrowLines(bundle, files[0]?.path ?? '', linesOfRun(bundle, pod, container, files), options);
    yield* asChunks(lines, (line) => prefix + (options.timestamps === false ? withoutStamp(line) : line));
  }
}
