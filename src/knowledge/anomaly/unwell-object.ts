import { gistOf } from '../../formats/error-text.ts';
import { presentHarm, type Harm } from '../../graph/harm.ts';
import { apiVersionOf } from '../../kube/kinds.ts';
import { replicasOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { AnomalyDetector, Draft, Judged } from '../../model/diagnosis.ts';
import { qualifiedName } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { hours, minutes, seconds } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { describe, inNamespace, podLogs } from '../shared/commands.ts';
import { containersOf, isFinished, isUnwell, type Container } from '../../kube/pod.ts';
import { podState } from '../../graph/state.ts';
import { hasFirmCause, showsHarm, showsPlannedWork } from './context.ts';
import { byColumn, ownBadState, type BadState } from './own-status.ts';

const MOST = 3;
const USUAL_START_MS = minutes(5);
const QUICK_START_MS = seconds(30);
const MANY_RESTARTS = 20;
const STARTING = /^(?:ContainerCreating|PodInitializing)$/;
// These stay behind, or are unready on purpose, in healthy clusters.
const LEFT_OVER = /^(?:installer|revision-pruner)-\d|-guard-|-debug\b/;
const ADD_ON_KINDS = (
  'Certificate CertificateRequest Issuer ClusterIssuer HelmRelease HelmRepository Kustomization GitRepository ' +
  'ExternalSecret SecretStore ClusterSecretStore SealedSecret ScaledObject Kafka KafkaTopic VirtualMachine ' +
  'VirtualMachineInstance DataVolume NodeClaim NodePool InferenceService Revision Gateway Prometheus'
).split(' ');

export const unwellObject: AnomalyDetector = {
  id: 'anomaly/unwell-object',
  summary: 'A pod, workload or custom resource is not well, and nothing in the input says why.',
  component: 'Unknown',
  fix: "Read the object's events and its pods' logs, and analyse them together with this input.",
  details:
    'Pods that have only just been created, failed pods that are old or were replaced, and anything during planned work ' +
    'are left out. Where another finding shows harm, only an object with a message of its own is added.',
  find(cluster, findings) {
    if (hasFirmCause(findings) || showsPlannedWork(findings)) return [];
    const speaksOf = ({ status, latent, chosen }: Judged): boolean =>
      latent === undefined && (chosen || status !== 'recovered');
    const named = new Set(findings.filter(speaksOf).flatMap(({ entities }) => entities.map(({ name }) => name)));
    const hasHarm = showsHarm(findings);
    const badStates = [
      // In a whole cluster, many custom resources are unready on purpose.
      ...cluster.everything.flatMap((object) => (cluster.chosen ? ownBadState(object) : addOnBadState(object)) ?? []),
      ...cluster.all('Pod').flatMap((pod) => podBadState(pod, cluster) ?? []),
      ...cluster.derive(presentHarm).flatMap((harm) => missingReplicas(harm, cluster) ?? []),
    ].filter(({ object, message }) => !named.has(object.name) && (message || !hasHarm));
    return badStates.slice(0, MOST).map((each) => describeBadState(each, badStates.length, cluster));
  },
};

function addOnBadState(object: Resource): BadState | undefined {
  const listed = object.partial && !apiVersionOf(object.kind) ? byColumn(object) : undefined;
  return (ADD_ON_KINDS.includes(object.kind) ? failingCondition(object) : undefined) ?? listed;
}

function failingCondition(object: Resource): BadState | undefined {
  const failing = object.conditions.find(
    ({ type, status, message }) =>
      message && (status === 'False' ? /^(?:Ready|Available|Synced)$/ : /^(?:Degraded|Failed|Stalled)$/).test(type),
  );
  if (!failing || failing.status === 'Unknown') return undefined;
  return { object, state: `is ${failing.type}=${failing.status}`, message: failing.message, evidence: failing.cite() };
}

function podBadState(pod: Resource, cluster: Cluster): BadState | undefined {
  if (LEFT_OVER.test(pod.name) || pod.at('metadata', 'deletionTimestamp')) return undefined;
  const phase = pod.string('status', 'phase');
  const age = cluster.age(pod.createdAt);
  const containers = containersOf(pod);
  const failure = containers.find(({ exit }) => exit && exit.code !== 0)?.exit?.reason;
  const waiting = containers.find(({ waitingReason }) => waitingReason)?.waitingReason;
  const badState = (state: string): BadState => {
    const message = pod.string('status', 'message');
    return { object: pod, state, message, evidence: pod.cite('status', message ? 'message' : 'phase') };
  };
  if (phase === 'Failed') {
    const reason = pod.string('status', 'reason') ?? failure;
    // A whole cluster always has some; a Job that has given up is found by itself.
    return !pod.source.chosen || isPast(pod, cluster)
      ? undefined
      : badState(`has failed${reason ? ` (${reason})` : ''}`);
  }
  if (!isUnwell(pod)) {
    const restless = isFinished(pod) ? undefined : containers.find((each) => restartsOften(each, age, cluster));
    return restless && badState(`has been restarted ${plural(restless.restarts, 'time')}, and lately again`);
  }
  const mayBeStarting = !failure && (!waiting || STARTING.test(waiting));
  if (mayBeStarting && isYoung(pod, age, cluster)) return undefined;
  return badState(phase === 'Running' && !waiting ? 'is not ready' : `does not start (${waiting ?? failure ?? phase})`);
}

/** Whether it restarts too seldom for CrashLoopBackOff, and yet regularly. */
function restartsOften({ restarts, lastExit }: Container, age: number | undefined, cluster: Cluster): boolean {
  const [usualRun, quiet] = [(age ?? Infinity) / restarts, cluster.age(lastExit?.finishedAt) ?? Infinity];
  return restarts >= MANY_RESTARTS && usualRun <= hours(2) && quiet <= usualRun;
}

/** Whether a failed pod is a leftover: others of its family work, or it is old and other pods do. */
function isPast(pod: Resource, cluster: Cluster): boolean {
  const familyOf = ({ name }: Resource): string => name.replace(/(?:-[a-z\d]*\d[a-z\d]*)*-[a-z\d]{5,6}$/, '');
  const working = cluster
    .all('Pod')
    .filter((each) => podState(each, cluster) === 'well' || each.string('status', 'phase') === 'Succeeded');
  const age = cluster.age(pod.createdAt) ?? 0;
  const isSuccessor = (each: Resource): boolean =>
    familyOf(each) === familyOf(pod) && (cluster.age(each.createdAt) ?? 0) <= age;
  return working.some(isSuccessor) || (working.length > 0 && age > hours(24));
}

/**
 * Whether it may still be starting. A pod gets less time if no other pod of its workload is ready, unless it was
 * pasted.
 */
function isYoung(object: Resource, age: number | undefined, cluster: Cluster): boolean {
  const workload = cluster.workloadOf(object);
  const isDown = !object.source.chosen && !cluster.podsOf(workload).some((pod) => podState(pod, cluster) === 'well');
  return (age ?? 0) <= (isDown ? QUICK_START_MS : USUAL_START_MS);
}

/** A workload that is short of pods, and not just of ready ones. */
function missingReplicas({ type, shownBy: workload, since, ...harm }: Harm, cluster: Cluster): BadState | undefined {
  if (type !== 'short' && type !== 'stuck-rollout') return undefined;
  const { wanted = 0, ready = 0 } = replicasOf(workload);
  const pods = cluster.podsOf(workload).filter((pod) => !isFinished(pod));
  if (pods.some(isUnwell) || (type === 'short' && (pods.length >= wanted || (workload.source.chosen && ready > 0))))
    return undefined;
  if (isYoung(workload, cluster.age(since ?? workload.createdAt), cluster)) return undefined;
  const short =
    ready === 0 ? `has no ready pod, and wants ${wanted}` : `has ${ready} of ${plural(wanted, 'pod')} ready`;
  return { object: workload, state: type === 'short' ? short : 'cannot finish its rollout', evidence: harm.cite() };
}

function describeBadState({ object, state, message, evidence }: BadState, total: number, cluster: Cluster): Draft {
  const hasRun = object.kind === 'Pod' && object.string('status', 'phase') !== 'Pending';
  const isKnown = object.kind !== 'Unknown';
  const subject = `${isKnown ? object.kind : 'An object'} ${qualifiedName(object)}`.trimEnd();
  const others = total > MOST ? ` It is one of ${plural(total, 'object')} that are not well.` : '';
  return {
    title: `${subject} ${state}${message ? `: ${gistOf(message, 100)}` : ''}`,
    explanation: `${message ? `No diagnosis knows its message: ${gistOf(message, 400)}` : 'The input does not say why.'}${others}`,
    confidence: message ? 'medium' : 'low',
    status: 'active',
    chosen: object.source.chosen,
    entities: isKnown ? [object] : [],
    evidence: [evidence],
    missing: message ? undefined : [`the events of ${qualifiedName(object)}`],
    next: [
      {
        command: isKnown
          ? describe(cluster, object.kind, object)
          : `${inNamespace(cluster, object.namespace)} describe KIND NAME`,
        why: 'shows its conditions and events',
      },
      ...(hasRun ? [{ command: podLogs(cluster, object), why: 'shows what its container says' }] : []),
    ],
  };
}
