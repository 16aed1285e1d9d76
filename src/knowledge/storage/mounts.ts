// Errors that a program reports about its own files, such as "no space left on device", and the volume that holds each
// file.
import { allContainers } from '../../graph/state.ts';
import { isUnwell } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { arrayAt, stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Groups } from '../../model/signal.ts';
import { workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { claimNameOf } from '../shared/pods/uses.ts';

/** The claim that is bound to the volume of this name. */
export function claimOfVolume(volume: string | undefined, cluster: Cluster): Entity | undefined {
  return volume
    ? cluster.all('PersistentVolumeClaim').find((claim) => claim.string('spec', 'volumeName') === volume)
    : undefined;
}

export interface Mount {
  path: string;
  claim?: Entity;
  onHost: boolean;
}

/** A pod's writable mounts of storage that outlives it, the deepest first; undefined where the input does not show them. */
function dataMountsOf(pod: Entity | undefined, cluster: Cluster): Mount[] | undefined {
  const resource = pod && cluster.get(pod);
  const containers = [
    ...(resource?.array('spec', 'initContainers') ?? []),
    ...(resource?.array('spec', 'containers') ?? []),
  ];
  const mounts = containers.flatMap((container) => arrayAt(container, 'volumeMounts'));
  if (!resource || (resource.partial && (mounts.length === 0 || !resource.at('spec', 'volumes')))) return undefined;
  return mounts
    .flatMap((mount): Mount[] => {
      const volume = resource
        .array('spec', 'volumes')
        .find((each) => stringAt(each, 'name') === stringAt(mount, 'name'));
      const [path, name] = [stringAt(mount, 'mountPath'), claimNameOf(volume)];
      const onHost = stringAt(volume, 'hostPath', 'path') !== undefined;
      if (!path || !(name || onHost || stringAt(volume, 'nfs', 'server'))) return [];
      return [
        {
          path: path.replace(/\/$/, ''),
          onHost,
          claim: name ? entity('PersistentVolumeClaim', name, resource.namespace) : undefined,
        },
      ];
    })
    .sort((a, b) => b.path.length - a.path.length);
}

/** A relative path, or none, is taken to be in the program's data directory. */
function mountHolding(path: string | undefined, mounts: readonly Mount[]): Mount | undefined {
  if (!path?.startsWith('/')) return mounts.find(({ onHost }) => !onHost);
  return mounts.find((mount) => `${path}/`.startsWith(`${mount.path}/`));
}

// Where images keep the data that people put on volumes.
const DATA_PATH =
  /^\/(?:data|mnt|srv|storage|backups?|bitnami|prometheus|alertmanager|loki|registry|export|pgdata|nexus-data|vault|var\/(?:jenkins_home|loki|opt|www\/html|lib\/(?!containers|docker|kubelet|containerd|etcd|rancher|cni|ovn|openvswitch|origin|nginx|apt|dpkg|rpm)))|\/(?:data|pgdata|wal|uploads)(?:\/|$)/;
const NODE_PATH =
  /^\/(?:var\/lib\/(?:containers|docker|kubelet|containerd|etcd|rancher)|var\/log|run|sys|proc|dev|tmp|etc|boot|sysroot)\b/;

export function looksLikeData(path: string): boolean {
  return DATA_PATH.test(path) && !NODE_PATH.test(path);
}

/** The file that an error is about: the last absolute path before the error's words, else the first after them. */
export function fileNamedIn(message: string, words: RegExp): string | undefined {
  const at = message.search(words);
  const paths = (text: string): string[] => text.match(/(?<=^|[\s'"`‘(=[])\/[\w.@-][\w.@/+-]*/g) ?? [];
  return paths(message.slice(0, at)).at(-1) ?? paths(message.slice(at))[0];
}

export interface WriteIncident extends Incident<Groups> {
  /** The mount that holds the file, where the pod's spec is in the input. */
  mount?: Mount;
}

/** Whether a container's program wrote the line, and not the kubelet, a systemd unit or an event that quotes it. */
export function isProgramsOwn({ source: { medium, unit, about, quoted, pod, chosen } }: Observation): boolean {
  if (quoted || unit) return false;
  return medium === 'termination' || (medium === 'log' && !about && (pod !== undefined || chosen));
}

/**
 * The errors that are about files on a volume, by workload. Where the input does not show the pod's mounts,
 * `seemsOnVolume` decides from the error alone.
 */
export function writeIncidents(
  cluster: Cluster,
  errors: readonly Observation<Groups>[],
  accepts: (mount: Mount) => boolean,
  seemsOnVolume: (error: Observation<Groups>) => boolean,
): WriteIncident[] {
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
