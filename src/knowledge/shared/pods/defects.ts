// Names a defect of a pod on the workload that made it.
import type { Container } from '../../../kube/pod.ts';
import { containersIn, podSpecOf, showsSpec, type Part } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { reference, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Json } from '../../../model/json.ts';
import type { Defect } from '../../../model/report.ts';
import { fieldName, patch, pathIn } from '../defects.ts';
import { changeBefore, describeChange, revisionOf, undo } from './revisions.ts';

/** A defect, with what a finding says of it. */
export interface PodDefect {
  defect: Defect;
  /** The change that brought it, as a sentence. */
  history?: string;
  evidence: Evidence[];
}

/** What a diagnosis knows of the field at fault. */
export interface WrongField {
  /** The field to change. */
  part?: Part;
  found?: string;
  expected?: string;
  /** The value that a patch should set, if one can mend it. */
  mend?: Json;
  /** Picks, by their labels, the changes since the revision before that may have caused it: `/\.image$/`. */
  changed?: RegExp;
}

/** A pod's spec; where only its table row is in the input, the template that it was made from. */
export function specOf(pod: Entity, cluster: Cluster): Part | undefined {
  const holder = [cluster.get(pod), revisionOf(pod, cluster), cluster.get(cluster.workloadOf(pod))].find(
    (each) => each && showsSpec(each),
  );
  return holder && podSpecOf(holder);
}

/** Without a name, the spec's only container. */
export function containerIn(spec: Part | undefined, name: string | undefined): Part | undefined {
  if (!spec) return undefined;
  if (name) return containersIn(spec).find((each) => each.string('name') === name);
  const [only, ...others] = spec.parts('containers');
  return others.length === 0 ? only : undefined;
}

export function containerSpec({ pod, name }: Container, cluster: Cluster): Part | undefined {
  return containerIn(specOf(pod, cluster), name);
}

/** The same container in the revision before. */
export function earlierContainer(pod: Entity, container: Part | undefined, cluster: Cluster): Part | undefined {
  return container && containerIn(changeBefore(pod, cluster)?.earlier, container.string('name'));
}

/** The thing to edit: a Job that a CronJob made is made again from the CronJob. */
export function ownerOf(pod: Entity, cluster: Cluster): Entity {
  const workload = cluster.workloadOf(pod);
  const owner = workload.kind === 'Job' ? cluster.get(workload)?.owner : undefined;
  return owner?.kind === 'CronJob' ? reference(owner) : workload;
}

/** Undefined where a paste does not say which pod it is. */
export function podDefectOf(
  type: string,
  pod: Entity | undefined,
  wrong: WrongField,
  cluster: Cluster,
): PodDefect | undefined {
  if (!pod?.name) return undefined;
  const { part, found, expected, mend, changed } = wrong;
  const object = ownerOf(pod, cluster);
  const path = part && pathIn(object, part, cluster);
  const change = changeBefore(pod, cluster);
  const differences = change?.differences.filter(({ label }) => changed?.test(label)) ?? [];
  const brought = change && differences.length > 0 ? { ...change, differences } : undefined;
  const patched = path && mend !== undefined ? patch(cluster, object, path, mend) : undefined;
  // Undoing a revision also takes back whatever else it changed.
  const isAllThatChanged = differences.length === change?.differences.length;
  const remedy = brought && (isAllThatChanged || !patched) ? undo(brought, cluster) : patched;
  const isCitable = part?.at() !== undefined && !/command|args/.test(part.path.join());
  return {
    defect: { type, object, field: path && fieldName(path), found, expected, remedy },
    history: brought && describeChange(brought, cluster),
    evidence: isCitable ? [part.cite()] : [],
  };
}
