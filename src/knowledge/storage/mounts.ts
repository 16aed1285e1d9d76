// Which volume holds a path that an error names.
import type { Cluster } from '../../model/cluster.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { arrayAt, stringAt } from '../../model/json.ts';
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
export function dataMountsOf(pod: Entity | undefined, cluster: Cluster): Mount[] | undefined {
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
export function mountHolding(path: string | undefined, mounts: readonly Mount[]): Mount | undefined {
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
export function pathIn(message: string, words: RegExp): string | undefined {
  const at = message.search(words);
  const paths = (text: string): string[] => text.match(/(?<=^|[\s'"`‘(=[])\/[\w.@-][\w.@/+-]*/g) ?? [];
  return paths(message.slice(0, at)).at(-1) ?? paths(message.slice(at))[0];
}
