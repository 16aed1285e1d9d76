import { isTerminating } from '../../kube/pod.ts';
import { podSpecOf, templatePath } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entityKey, qualifiedName, uniqueEntities } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { earliest, elapsed, latest, minutes, seconds, type Time } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { fieldName, onObject, patch } from '../shared/defects.ts';
import { ofCluster, podsDown } from '../shared/needs.ts';
import { whoOf } from '../shared/pods/incidents.ts';
import { Demands } from '../shared/scheduling/filters.ts';
import { leaderOf, type Leader } from './leaders.ts';

const DEFAULT = 'default-scheduler';
// A scheduler that works answers within a second or two.
const USUAL_MS = seconds(15);
// Events are kept for an hour.
const EVENTS_KEPT_MS = minutes(50);
const OF_A_SCHEDULER = /^(?:Scheduled|FailedScheduling)$/;

export const schedulerSilent = defineDiagnosis({
  id: 'workload/scheduler-silent',
  summary: 'Pods stay Pending with no scheduling attempt: the scheduler is down, or they name one that does not run.',
  component: 'Control plane / scheduler',
  fix: "Start kube-scheduler again, or correct the pod's schedulerName.",
  details:
    'Such a pod has no node, no PodScheduled condition and no event. `describe` does not show schedulerName, so there ' +
    'a renewed lease or a later pod that was scheduled tells the two apart. A scheduler whose pod fails is the deeper cause.',
  signals: [],
  canBeRoot: true,
  breaks: podsDown('starts'),
  lacks: [ofCluster('schedules', { when: ({ variant }) => variant === 'stopped', leadMs: minutes(10) })],
  find(cluster) {
    const leader = leaderOf('scheduler', cluster);
    const ignored = cluster.all('Pod').filter((pod) => isIgnored(pod, leader, cluster));
    const byWorkload = [...groupBy(ignored, (pod) => entityKey(cluster.workloadOf(pod))).values()];
    const namesAnother = ([pod]: NonEmpty<Resource>): boolean => {
      const name = schedulerOf(pod, cluster);
      return name ? name !== DEFAULT : (leader.isAtWork ?? wasPassedOver(pod, cluster));
    };
    const others = byWorkload.filter((pods) => !namesAnother(pods)).flat();
    return [
      ...byWorkload.filter(namesAnother).map((pods) => describeName(pods, leader, cluster)),
      ...(others.length > 0 || leader.stoppedAt !== undefined ? [describeStop(others, leader, cluster)] : []),
    ];
  },
});

function isIgnored(pod: Resource, leader: Leader, cluster: Cluster): boolean {
  // Only a kubelet writes container statuses, so a pod with them has a node, even if a paste leaves nodeName out.
  const hasNode =
    pod.string('spec', 'nodeName') ?? (pod.partial ? undefined : pod.at('status', 'containerStatuses', 0));
  const isPending = pod.string('status', 'phase') === 'Pending' && !hasNode;
  if (!isPending || pod.conditions.length > 0 || isTerminating(pod) || cluster.events(pod).length > 0) return false;
  const age = cluster.age(pod.createdAt);
  // Without a stated time of gathering, the pod's own creation may be the last moment that the input knows.
  const isAgeExact = cluster.gatheredAt !== undefined || pod.partial;
  if (isAgeExact && (age ?? Infinity) < USUAL_MS && leader.isAtWork !== false) return false;
  if (!pod.partial || pod.at('status', 'conditions')) return true;
  // A table's row shows no conditions, so only the events can show that nobody tried.
  const hasNoEvent =
    !pod.source.chosen && cluster.hasList('events', pod.namespace) && (age ?? Infinity) < EVENTS_KEPT_MS;
  return hasNoEvent || leader.isAtWork === false;
}

function schedulerOf(pod: Resource, cluster: Cluster): string | undefined {
  const field = new Demands(pod, cluster.get(cluster.workloadOf(pod)), cluster).field('schedulerName');
  return field && (field.string() ?? DEFAULT);
}

function lastAttempt(cluster: Cluster): Time | undefined {
  return latest(cluster.events().map(({ reason, end }) => (OF_A_SCHEDULER.test(reason) ? end : undefined)));
}

/** Whether a scheduler has dealt with another pod since this one was created. */
function wasPassedOver(pod: Resource, cluster: Cluster): boolean {
  return (elapsed(pod.createdAt, cluster.derive(lastAttempt)) ?? 0) > USUAL_MS;
}

function schedulersInUse(cluster: Cluster): Set<string | undefined> {
  const placed = cluster.all('Pod').filter((pod) => pod.string('spec', 'nodeName'));
  return new Set(placed.map((pod) => podSpecOf(pod).string('schedulerName')));
}

function describeName(pods: NonEmpty<Resource>, leader: Leader, cluster: Cluster): Draft {
  const [pod] = pods;
  const [workload, name] = [cluster.workloadOf(pod), schedulerOf(pod, cluster)];
  const path = [...templatePath(workload.kind), 'spec', 'schedulerName'];
  const hasWorked = name !== undefined && cluster.derive(schedulersInUse).has(name);
  const who = whoOf({ workload, pods });
  const atWork = leader.reason ?? 'Later pods have been scheduled.';
  return {
    title: name
      ? `${workload.kind} ${qualifiedName(workload)} names the scheduler ${name}, which does not schedule it`
      : `${workload.kind} ${qualifiedName(workload)} seems to name a scheduler that does not run`,
    explanation: `No scheduler has tried to place ${who}. ${
      name
        ? `The default scheduler leaves it to ${name}${hasWorked ? ', which has placed other pods' : ''}.`
        : `${atWork} So the pod is meant for another.`
    }`,
    confidence: name && !hasWorked ? 'high' : 'medium',
    variant: 'other-name',
    status: 'active',
    start: earliest(pods.map(({ createdAt }) => createdAt)),
    chosen: pod.source.chosen,
    defect: {
      type: 'scheduler-name',
      object: workload,
      field: fieldName(path),
      found: name,
      expected: DEFAULT,
      remedy: hasWorked ? undefined : patch(cluster, workload, path, DEFAULT),
    },
    entities: [...pods, workload],
    evidence: [
      ...(pod.at('spec', 'schedulerName') ? [pod.cite('spec', 'schedulerName')] : leader.evidence),
      pod.cite('status', 'phase'),
    ],
    missing: name ? undefined : [`the YAML of pod ${pod.name}`],
    next: [
      {
        command: `${onObject(cluster, 'get', pod)} -o jsonpath='{.spec.schedulerName}'`,
        why: 'shows the scheduler that it waits for',
      },
    ],
  };
}

function describeStop(pods: Resource[], leader: Leader, cluster: Cluster): Draft {
  const workloads = uniqueEntities(pods.map((pod) => cluster.workloadOf(pod)));
  const who = listOf(workloads.map(qualifiedName));
  // `describe` hides schedulerName, so a single waiting pod may just be meant for another scheduler.
  const isTold = leader.isAtWork === false || workloads.length > 1 || pods.some((pod) => schedulerOf(pod, cluster));
  const unsure = isTold && !leader.isAtWork ? 'medium' : 'low';
  return {
    title: isTold
      ? `No scheduler is at work${who && `: ${who} ${workloads.length > 1 ? 'wait' : 'waits'} for a node`}`
      : `No scheduler has tried to place ${who}`,
    explanation: [
      isNonEmpty(pods) && `${whoOf({ pods })} ${pods.length > 1 ? 'are' : 'is'} Pending with no scheduling attempt.`,
      leader.reason ?? (isTold ? undefined : 'Either kube-scheduler is down, or the pod names another scheduler.'),
    ]
      .filter(Boolean)
      .join(' '),
    confidence: leader.isAtWork === false ? 'high' : unsure,
    variant: 'stopped',
    status: 'active',
    start: leader.stoppedAt ?? earliest(pods.map(({ createdAt }) => createdAt)),
    chosen: cluster.chosen,
    defect: isTold ? { type: 'scheduler-down', object: leader.home } : undefined,
    latent: pods.length > 0 ? undefined : 'New pods will stay Pending.',
    lacks: leader.lacks,
    entities: [...pods, ...workloads],
    evidence: [...leader.evidence, ...pods.slice(0, 3).map((pod) => pod.cite('status', 'phase'))],
    missing: leader.missing,
    next: leader.next,
  };
}
