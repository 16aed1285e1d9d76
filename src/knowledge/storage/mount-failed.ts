import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { describe, onNode, word } from '../shared/commands.ts';
import { ofNodes, ofPods, podsDown } from '../shared/needs.ts';
import { citeSeen, draftOf, whoOf, type Incident } from '../shared/pods/incidents.ts';
import { citeWaiting, harmlessOnceOver, lasting, MOUNTING, reportsOf, stallsOf } from '../shared/pods/stalls.ts';
import { hasVariant } from '../shared/predicates.ts';
import { claimOfVolume } from './mounts.ts';

// The first that matches is used, so the most specific come first.
const VARIANTS: [variant: string, pattern: RegExp, meaning: string][] = [
  [
    'driver-missing',
    /registered CSI drivers|csi\.sock.{0,40}(?:refused|no such file)|no volume plugin matched/,
    'Its CSI driver is not running on the node.',
  ],
  [
    'denied',
    /access denied by server|mount error\(13\)|mount\.\w+: (?:Operation not permitted|Permission denied)/,
    'The server refuses this node.',
  ],
  [
    'corrupt',
    /UNEXPECTED INCONSISTENCY|'fsck' found errors|[Ss]tructure needs cleaning|can't read superblock/,
    'Its file system is damaged.',
  ],
  [
    'bad-file-system',
    /wrong fs type|bad option|unknown filesystem type|helper program/,
    'The node lacks the mount helper, or the file system or options are wrong.',
  ],
  [
    'no-such-path',
    /hostPath type check failed|reason given by server: No such file|does not exist/,
    'The path to mount does not exist.',
  ],
  [
    'server-unreachable',
    /mount(?:\.\w+| error\(\d+\)): .{0,60}(?:timed out|refused|No route|resolve|unreachable|Host is down|in progress)/i,
    'The storage server does not answer.',
  ],
];
// The kubelet fills Secret, ConfigMap and token volumes from the API server, so their failures are not about storage.
const FROM_THE_API =
  /(?:secret|configmap)s? "[^"]+" not found|non-existent \w+ key|not registered|failed to sync \w+ cache|propagate object cache|failed to fetch token|volume "(?:kube-api-access|[\w-]+-token)-\w{5}"|kubernetes\.io\/(?:secret|configmap|projected)\//;

const mountError = defineSignal({
  id: 'storage/mount-error',
  from: [
    'kubernetes/kubernetes pkg/volume/util/operationexecutor/operation_generator.go',
    'kubernetes/kubernetes pkg/kubelet/kubelet.go',
    'kubernetes/kubernetes@1.11 pkg/kubelet/volumemanager/volume_manager.go',
    'tytso/e2fsprogs e2fsck/util.c',
    'util-linux/util-linux libmount/src/context_mount.c',
    'unconfirmed: the wordings of mount.nfs and mount.cifs',
  ],
  anchors: [
    'failed for volume',
    'Unable to attach or mount volumes',
    'expired waiting for volumes',
    'mount.nfs: ',
    'mount.nfs4: ',
    'mount error(',
    'UNEXPECTED INCONSISTENCY',
    'wrong fs type, bad option',
  ],
  patterns: [
    /\b(?:MountVolume|MapVolume)\.\w+ failed for volume "(?<volume>[^"]+)"(?<reason>.{0,900})/,
    /(?<generic>Unable to attach or mount volumes|[Tt]imeout expired waiting for volumes to attach).{0,300}/,
    /(?<reason>(?<output>mount\.nfs4?: |mount error\(\d+\)|UNEXPECTED INCONSISTENCY|wrong fs type, bad option).{0,200})/,
  ],
  fields({ volume, generic, output }, message) {
    if (generic) return { variant: 'timeout' };
    if (FROM_THE_API.test(message)) return undefined;
    return { volume, variant: VARIANTS.find(([, pattern]) => pattern.test(message))?.[0], output };
  },
  samples: [
    {
      line: 'MountVolume.MountDevice failed for volume "pvc-1" : driver name a.csi.test not found in the list of registered CSI drivers',
      variant: 'driver-missing',
    },
    {
      line: 'MountVolume.SetUp failed for volume "nfs" : mount failed: exit status 32',
      volume: 'nfs',
      variant: undefined,
    },
    { line: 'Output: mount.nfs: access denied by server while mounting 10.0.0.9:/shop', variant: 'denied' },
    { line: 'mount error(115): Operation now in progress', variant: 'server-unreachable' },
    { line: '/dev/sdb: UNEXPECTED INCONSISTENCY; RUN fsck MANUALLY.', variant: 'corrupt' },
    {
      line: 'Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition',
      variant: 'timeout',
    },
    { line: 'timeout expired waiting for volumes to attach or mount for pod "shop"/"cart-0"', variant: 'timeout' },
  ],
});

export const mountFailed = defineDiagnosis({
  id: 'storage/mount-failed',
  summary: 'An attached or network volume cannot be mounted, or its CSI driver is not registered.',
  component: 'Storage / CSI',
  fix: "Mend what the mount's output names: the export's access list, the driver's pod on that node, the mount helper, or the file system.",
  details:
    '"Unable to attach or mount volumes" names no cause, and follows a failed attach or a missing Secret too. ' +
    'Secret and ConfigMap volumes are not storage. A driver that registers a minute after a boot is harmless.',
  signals: [mountError],
  canBeRoot: true,
  breaks: podsDown('starts'),
  lacks: [ofNodes('stores', { when: hasVariant('driver-missing') }), ofPods('starts', { when: hasVariant('timeout') })],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(5) },
  ],
  find: (cluster) =>
    stallsOf(cluster, reportsOf(cluster, mountError), MOUNTING).map((stall) => describeFailure(stall, cluster)),
});

function describeFailure(stall: Incident<Groups>, cluster: Cluster): Draft {
  const { seen, pods, workload } = stall;
  const specific = seen.filter(({ fields }) => fields.variant !== 'timeout');
  const main: Observation<Groups> =
    specific.findLast(({ fields }) => fields.variant) ?? specific.at(-1) ?? seen.at(-1)!;
  const { variant } = main.fields;
  const volume = specific.find(({ fields }) => fields.volume)?.fields.volume;
  const meaning = VARIANTS.find(([name]) => name === variant)?.[2];
  const unexplained =
    specific.length > 0
      ? `The kubelet says: ${shorten(main.last.matched, 260)}.`
      : 'The kubelet gave up waiting for it, and does not say why.';
  const withoutMeaning = specific.length > 0 ? 'medium' : 'low';
  return {
    ...draftOf(stall),
    title: `${volume ? `Volume ${volume}` : 'A volume'} cannot be mounted for ${whoOf(stall)}`,
    explanation: `${meaning ?? unexplained}${lasting(stall, cluster)}`,
    confidence: meaning ? 'high' : withoutMeaning,
    variant,
    entities: [...pods, workload, claimOfVolume(volume, cluster)],
    evidence: [...main.last.evidence, ...citeSeen(specific), ...citeWaiting(stall), ...citeSeen(seen)],
    harmless: harmlessOnceOver(stall, 'The volume was mounted later, or the pod is gone.'),
    missing: specific.length > 0 ? undefined : [`the kubelet's log of ${main.node ?? "the pod's node"}`],
    next: [
      { command: describe(cluster, 'pod', pods[0]), why: "shows its volumes and the mount's output" },
      {
        command: `${onNode(cluster, main.node, 'journalctl -u kubelet')} | grep -F -- ${word(volume ?? pods[0]?.name, 'VOLUME')}`,
        why: 'shows each attempt',
      },
    ],
  };
}
