// Errors that a program reports of its own files, and whether those files are on a volume.
import { allContainers } from '../../graph/state.ts';
import { isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Observation } from '../../model/observation.ts';
import type { Groups } from '../../model/signal.ts';
import { workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { dataMountsOf, mountHolding, type Mount } from './mounts.ts';

export interface WriteTrouble extends Incident<Groups> {
  /** The mount that holds the file, where the pod's spec is in the input. */
  mount?: Mount;
}

export function isProgramsOwn({ source: { medium, unit, about, quoted, pod, chosen } }: Observation): boolean {
  if (quoted || unit) return false;
  return medium === 'termination' || (medium === 'log' && !about && (pod !== undefined || chosen));
}

/** `seemsOnVolume` decides where the input does not show the pod's mounts. */
export function writeTroubles(
  cluster: Cluster,
  errors: readonly Observation<Groups>[],
  accepts: (mount: Mount) => boolean,
  seemsOnVolume: (error: Observation<Groups>) => boolean,
): WriteTrouble[] {
  const failing = distinct(cluster.derive(allContainers).map(({ pod }) => pod)).filter(isUnwell);
  const soleFailing =
    distinct(failing.map((pod) => cluster.workloadOf(pod).name)).length === 1 ? failing[0] : undefined;
  const mounts = new Map<Observation, Mount>();
  const onVolumes = errors.filter(isProgramsOwn).filter((error) => {
    const known = dataMountsOf(error.pod ?? soleFailing, cluster);
    if (!known) return seemsOnVolume(error);
    const mount = mountHolding(error.fields.path, known);
    if (mount && accepts(mount)) mounts.set(error, mount);
    return mounts.has(error);
  });
  const writers = distinct(
    onVolumes.filter(({ status }) => status !== 'recovered').map(({ pod }) => (pod ? cluster.get(pod) : soleFailing)),
  );
  return workloadIncidents(
    cluster,
    onVolumes,
    writers.filter(isUnwell).map((pod) => ({ pod })),
  ).map((incident) => ({
    ...incident,
    mount: distinct(incident.seen.map((error) => mounts.get(error)))[0],
  }));
}
