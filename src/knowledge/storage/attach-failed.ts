import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { client, describe, word } from '../shared/commands.ts';
import { ofNodes, podsDown } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { citeSeen, draftOf, whoOf, type Incident } from '../shared/pods/incidents.ts';
import {
  citeWaiting,
  harmlessOnceOver,
  lasting,
  lengthOf,
  MOUNTING,
  reportsOf,
  stallsOf,
} from '../shared/pods/stalls.ts';
import { claimsOf, usersOf } from '../shared/pods/uses.ts';
import { claimOfVolume } from './mounts.ts';

const attachError = defineSignal({
  id: 'storage/attach-error',
  from: [
    'kubernetes/kubernetes pkg/controller/volume/attachdetach/reconciler/reconciler.go',
    'kubernetes/kubernetes pkg/kubelet/volumemanager/volume_manager.go',
    'kubernetes/kubernetes pkg/volume/util/operationexecutor/operation_generator.go',
    'unconfirmed: Failed to attach volume on node',
    'unconfirmed: Waiting for detach for volume',
  ],
  anchors: [
    'Multi-Attach error for volume',
    'Waiting for detach for volume',
    'volume attachment limit',
    'Attach failed for volume',
    'Failed to attach volume',
    'FindAttachablePluginBySpec failed',
    'error: volume is already',
  ],
  patterns: [
    /(?<multi>Multi-Attach error|Waiting for detach) for volume "(?<volume>[^"]+)"(?:.{0,600}?used by pod\(s\) (?<holder>[\w./-]+)|.{0,400})/,
    /(?:AttachVolume\.\w+ failed for|Failed to attach) volume "(?<volume>[^"]+)"(?<reason>.{0,600})/,
    /(?<reason>Node has reached its volume attachment limit)/,
    /(?<multi>Multi-Attach error): volume is already (?:used by pods|exclusively attached)/,
  ],
  key: ['multi', 'volume'],
  samples: [
    { line: 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) cart-0', holder: 'cart-0' },
    {
      line: 'Multi-Attach error for volume "pvc-1" Volume is already exclusively attached to one node and can\'t be attached to another',
      volume: 'pvc-1',
    },
    {
      line: 'AttachVolume.Attach failed for volume "pvc-1" : rpc error: code = Internal desc = disk not found',
      volume: 'pvc-1',
    },
    { line: 'Waiting for detach for volume "pvc-1" Volume is already used by pod(s) cart-0', holder: 'cart-0' },
    {
      line: 'Node has reached its volume attachment limit, rejecting pod. unmounted volumes=[data]',
      reason: 'Node has reached its volume attachment limit',
    },
    { line: 'Failed to attach volume "pvc-1" on node "worker-1" with: VolumeInUse', volume: 'pvc-1' },
    {
      line: '"Multi-Attach error: volume is already used by pods" pods=["shop/db-0"] attachedTo=["w-1"]',
      multi: 'Multi-Attach error',
    },
  ],
});

// The controller waits this long for a node to unmount a volume before it detaches it by force.
const MOVE_MS = minutes(6);

export const attachFailed = defineDiagnosis({
  id: 'storage/attach-failed',
  summary: "A volume cannot be attached to its pod's node.",
  component: 'Storage / CSI',
  fix: 'Free the volume from its old pod or node (use the Recreate strategy with a ReadWriteOnce volume), or mend what the storage provider reports.',
  details:
    'A Multi-Attach error is normal for up to six minutes while a pod moves. If the old node is down, that is the cause; ' +
    "if the old pod still runs, a rolling update is waiting on a ReadWriteOnce volume. The kubelet's mount timeout only follows it.",
  signals: [attachError],
  canBeRoot: true,
  breaks: podsDown('starts'),
  lacks: [ofNodes('serves')],
  find(cluster) {
    const seen = reportsOf(cluster, attachError);
    const stage = { ...MOUNTING, passedBy: new RegExp(`^SuccessfulAttachVolume$|${MOUNTING.passedBy.source}`) };
    return stallsOf(cluster, seen, stage).map((stall) => describeFailure(stall, cluster));
  },
});

/** The other pods that use the volume. */
function holdersOf({ seen, pods, workload }: Incident<Groups>, cluster: Cluster): Entity[] {
  const named = distinct(seen.map(({ fields }) => fields.holder?.split('/').at(-1))).map((name) =>
    entity('Pod', name, workload?.namespace),
  );
  const sharing = pods.flatMap((pod) => claimsOf(pod, cluster)).flatMap((claim) => usersOf(claim, cluster));
  const leaving = workload ? cluster.podsOf(workload).filter((pod) => pod.at('metadata', 'deletionTimestamp')) : [];
  return [...named, ...sharing, ...leaving].filter((holder) => !pods.some(({ name }) => name === holder.name));
}

function describeFailure(stall: Incident<Groups>, cluster: Cluster): Draft {
  const { seen, pods, workload } = stall;
  const main = seen.findLast(({ fields }) => !fields.multi) ?? seen.at(-1)!;
  const { multi, volume, reason = '' } = main.last.fields;
  const holders = multi ? holdersOf(stall, cluster) : [];
  const attachedTo = cluster
    .all('VolumeAttachment')
    .filter(
      (each) =>
        multi &&
        each.string('spec', 'source', 'persistentVolumeName') === volume &&
        each.at('status', 'attached') === true,
    )
    .map((each) => nodeEntity(each.string('spec', 'nodeName')));
  const isHeldForGood = holders.some((holder) => {
    const pod = cluster.get(holder);
    return pod?.condition('Ready')?.status === 'True' && !pod.at('metadata', 'deletionTimestamp');
  });
  const isMoving =
    multi && !isHeldForGood && stall.status === 'active' && (lengthOf(stall, cluster) ?? Infinity) < MOVE_MS / 2;
  const refusal = volume ? 'driver-error' : 'node-limit';
  const heldBy = `It can be attached to one node only, and ${holders[0] ? `pod ${holders[0].name}` : 'another node'} still holds it.`;
  return {
    ...draftOf(stall),
    title: `${volume ? `Volume ${volume}` : 'A volume'} cannot be attached for ${whoOf(stall)}`,
    explanation: `${multi ? heldBy : `The ${volume ? 'driver' : 'kubelet'} says: ${shorten(reason.replace(/^[\s:]+/, ''), 240)}.`}${lasting(stall, cluster)}`,
    confidence: multi && !isHeldForGood ? 'medium' : 'high',
    variant: multi ? 'multi-attach' : refusal,
    entities: [...pods, workload, claimOfVolume(volume, cluster)],
    related: [...holders, ...attachedTo],
    evidence: [...main.last.evidence, ...citeWaiting(stall), ...citeSeen(seen)],
    harmless: isMoving
      ? { why: 'A volume takes some minutes to follow its pod to another node.', unless: 'explained' }
      : harmlessOnceOver(stall, 'The volume was attached later, or the pod is gone.'),
    next: [
      {
        command: `${client(cluster)} get volumeattachments | grep -F -- ${word(volume, 'VOLUME')}`,
        why: 'shows which node has the volume',
      },
      {
        command: describe(cluster, 'pod', holders[0] ?? pods[0]),
        why: holders[0] ? 'shows why the old pod has not left' : "shows the driver's errors",
      },
    ],
  };
}
