import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation, PastedLine } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { onNode } from '../shared/commands.ts';
import { perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { isSure } from '../shared/predicates.ts';
import { fromTaints, pressureSignal, pressureObservations, underPressure } from './pressure.ts';

const HOST_PATH =
  /(?:\/var\/lib\/(?:containers|containerd|docker|kubelet|etcd|rancher|ovn|openvswitch|cni|crio|origin)|\/var\/log\/(?:pods|containers|journal|kube|openshift|audit)|\/var\/tmp\/(?:container_images_)?storage|\/etc\/(?:ovn|openvswitch|kubernetes|machine-config|cni)|\/run\/(?:containerd|crio|containers|runc|mco)|\/sysroot|\/ostree|\/boot\b)[\w./~@-]*/;
const HOST_WORK =
  /register layer|extract layer|writing blob|storing blob|tar file|ApplyLayer|pull(?:ing)? (?:and unpack )?image|rpm-ostree|min-free-space|Thin Pool|pod sandbox/i;
const HOST_PROGRAM =
  /^(?:kubelet|crio|containerd|dockerd.*|systemd.*|rpm-ostree.*|ostree|podman|k3s|rke2|rsyslogd|auditd)$/;
// The same errno stands for several kernel limits, and for a full volume that is merely mounted under the kubelet.
const NOT_THE_HOST_DISK =
  /inotify|fsnotify|watch|\/sys\/fs\/cgroup|netns|namespace:|keyring|kubernetes\.io~(?!empty|secret|configmap|projected)|\/dev\/shm/i;

const noSpace = defineSignal<{ path?: string; byHost: boolean }>({
  id: 'node/no-space',
  from: [
    'golang/go src/syscall/zerrors_linux_amd64.go',
    'ostreedev/ostree src/libostree/ostree-repo-commit.c',
    'moby/moby@20.10 daemon/graphdriver/devmapper/deviceset.go',
  ],
  anchors: ['no space left on device', 'min-free-space', 'which is less than minimum required'],
  patterns: [
    /[^\s(]{0,200}:? ?(?:write failed )?\(?no space left on device/i,
    /min-free-space-\w+ \S+ would be exceeded/,
    /Thin Pool has \d+ free \w+ blocks which is less than minimum required/,
  ],
  fields: (_, message) =>
    NOT_THE_HOST_DISK.test(message)
      ? undefined
      : { path: HOST_PATH.exec(message)?.[0], byHost: HOST_WORK.test(message) || HOST_PATH.test(message) },
  key: ['byHost'],
  samples: [
    { line: 'write /var/lib/containers/storage/overlay/1f/link: no space left on device', byHost: true },
    {
      line: 'ovsdb_log|WARN|/etc/ovn/ovnsb_db.db: write failed (No space left on device)',
      path: '/etc/ovn/ovnsb_db.db',
    },
    {
      line: 'devmapper: Thin Pool has 90 free data blocks which is less than minimum required 163 free data blocks',
      byHost: true,
    },
    { line: 'failed to register layer: write /usr/lib/a.so: no space left on device', byHost: true },
    { line: "Writing content object: min-free-space-percent '3%' would be exceeded", byHost: true },
    { line: 'could not write to file "/data/wal": No space left on device', byHost: false },
  ],
});

const collectionFailed = defineSignal({
  id: 'node/image-collection-failed',
  from: [
    'kubernetes/kubernetes pkg/kubelet/images/image_gc_manager.go',
    'kubernetes/kubernetes@1.17 pkg/kubelet/images/image_gc_manager.go',
  ],
  anchors: ['to garbage collect required amount', 'Insufficient free disk space on the node'],
  samples: [
    {
      line: 'ImageGCFailed: failed to garbage collect required amount of images. Wanted to free 51 bytes, but freed 0 bytes',
    },
    { line: "FreeDiskSpaceFailed: Insufficient free disk space on the node's image filesystem (91% of 40 GiB used)." },
  ],
});

export const diskPressure = defineDiagnosis({
  id: 'node/disk-pressure',
  summary: "A node's filesystem is out of space or inodes, so the kubelet evicts pods or writes fail.",
  component: 'Node / host filesystem',
  fix: 'Find and remove what fills the disk (logs, images, emptyDir volumes, core dumps), or make it larger.',
  details:
    '"No space left on device" also comes from inotify and cgroup limits and from a full volume, so the path decides. ' +
    '"Exceeds its request" in an eviction only ranks the victims. An image filesystem of capacity 0 at start is normal.',
  signals: [pressureSignal, noSpace, collectionFailed],
  canBeRoot: true,
  layer: 'reason',
  breaks: [ofNodes('hosts', { ...NODE_TIMING, when: isSure })],
  find: findFullDisks,
});

function findFullDisks(cluster: Cluster): Draft[] {
  const writes = cluster
    .observations(noSpace)
    .filter(({ fields, source }) => fields.byHost || HOST_PROGRAM.test(source.unit ?? ''));
  const groups = perNode<Observation>([
    ...writes,
    ...pressureObservations(cluster, 'DiskPressure'),
    ...cluster.observations(collectionFailed),
  ]);
  const full = fullFilesystems(cluster);
  if (groups.length + full.length === 0) return fromTaints(cluster, 'disk');
  if (groups.length === 0) return full.slice(0, 1).map((filesystem) => describeUsage(filesystem, cluster));
  return groups.map((seen) => {
    const [{ node }] = seen;
    return describeShortage(
      seen,
      full.find((each) => !node || !each.node || each.node === node),
      cluster,
    );
  });
}

function describeShortage(seen: NonEmpty<Observation>, full: FullFilesystem | undefined, cluster: Cluster): Draft {
  const node = seen[0].node ?? full?.node;
  const { evictions, ...common } = underPressure(seen, 'DiskPressure', cluster);
  const write = seen.find(({ signal }) => signal === noSpace.id);
  const isPressure = seen.some(({ signal }) => signal === pressureSignal.id);
  const isOnlyFilling = !write && !isPressure && !full;
  const usage = full ? ` df shows ${full.mount} at ${full.percent}%.` : '';
  const [variant, what] = formOf(write, isPressure);
  return {
    ...common,
    title: isOnlyFilling ? `The disk of ${node ?? 'a node'} is filling up` : `${node ?? 'A node'} is out of disk space`,
    explanation: `${what}${evictions}${usage}`,
    confidence: isOnlyFilling ? 'medium' : 'high',
    variant,
    entities: [nodeEntity(node)],
    harmless:
      isOnlyFilling && !seen[0].source.chosen
        ? { why: 'Nothing was evicted and no write failed.', unless: 'harm' }
        : undefined,
    next: nextSteps(node, cluster),
  };
}

function formOf(write: Observation | undefined, isPressure: boolean): [variant: string, explanation: string] {
  if (write)
    return [
      'writes-fail',
      `Writes${write.fields.path ? ` to ${write.fields.path}` : ''} fail for lack of space on the host's filesystem.`,
    ];
  if (isPressure)
    return [
      'eviction',
      "Free space or inodes fell below the kubelet's eviction threshold, so it evicts pods and admits no new ones.",
    ];
  return ['image-collection', 'The disk is above the threshold for deleting images, and too few of them are unused.'];
}

function describeUsage({ node, mount, percent, line }: FullFilesystem, cluster: Cluster): Draft {
  return {
    title: `${node ?? 'A node'} is out of disk space`,
    explanation: `df shows ${mount} at ${percent}%. The kubelet, the runtime and every container's log write there.`,
    confidence: percent === 100 ? 'high' : 'medium',
    variant: 'usage',
    status: 'active',
    chosen: true,
    entities: [nodeEntity(node)],
    evidence: [line.cite()],
    measurements: { usedPercent: percent },
    next: nextSteps(node, cluster),
  };
}

function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [
    {
      command: onNode(cluster, node, 'df --output=target,pcent,ipcent / /var'),
      why: 'shows whether space or inodes ran out',
    },
    { command: onNode(cluster, node, 'du -xh --max-depth=3 --threshold=1G /var'), why: 'shows what fills the disk' },
  ];
}

interface FullFilesystem {
  line: PastedLine;
  node?: string;
  mount: string;
  percent: number;
}

const DF_ROW = /^(\/dev\/\S+) +(?:[a-z]\w+ +)?(?:[\d.,]+[KMGTP]?i? +){3}(\d{1,3})% +(\/\S*)$/;
const HOST_MOUNT =
  /^(?:\/host)?\/(?:host|sysroot|var|var\/log|var\/lib(?:\/(?:containers|containerd|docker|kubelet|etcd|rancher))?)?$/;
// Below this, df shows a disk that the kubelet is still looking after.
const FULL_PERCENT = 97;

/** The host's own filesystems that pasted `df` output shows to be out of space or inodes. */
function fullFilesystems(cluster: Cluster): FullFilesystem[] {
  return cluster.pastes.flat().flatMap((line) => {
    const [, device, percent, mount = ''] = DF_ROW.exec(line.text.trim()) ?? [];
    // A loop device holds a read-only image, which is always full.
    if (!device || device.startsWith('/dev/loop') || line.source.pod) return [];
    if (Number(percent) < FULL_PERCENT || !HOST_MOUNT.test(mount)) return [];
    return [{ line, node: line.source.node && cluster.nodeNamed(line.source.node), mount, percent: Number(percent) }];
  });
}
