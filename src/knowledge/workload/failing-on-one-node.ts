import { isDown } from '../../kube/node.ts';
import { containersOf, isTerminating, isUnwell, unwellSince } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft, type Judged } from '../../model/diagnosis.ts';
import { entity, entityKey } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { earliest, elapsed, minutes, type Time } from '../../model/time.ts';
import { listOf, plural, sentences, shorten } from '../../model/words.ts';
import { client, onNode, word } from '../shared/commands.ts';
import { incidents, spanOf } from '../shared/episodes.ts';
import { ofPods, podsDown } from '../shared/needs.ts';
import { latestExit, loopingContainers } from '../shared/pods/restarts.ts';
import { lastWordsOf, type LastLine } from './last-words.ts';
import { isSteady, steadySiblingsOf } from './odd-one-out.ts';

const ID = 'workload/failing-on-one-node';
const FEWEST_WORKLOADS = 3;
const TOGETHER_MS = minutes(3);
const MOST_READ = 30;
// Every failing pod has these, whatever is wrong.
const ROUTINE_EVENT = /^(?:Unhealthy|ProbeError|BackOff|FailedScheduling|NodeNotReady)$/;
// These are faults of the pod's own spec.
const OWN_FAULT = /Image|CreateContainerConfigError|OOMKilled/;

interface Failing {
  pod: Resource;
  start?: Time;
}

interface Message extends LastLine {
  workload: string;
  /** The kubelet or the runtime said it, and not the program. */
  isOfNode: boolean;
}

export const failingOnOneNode = defineDiagnosis({
  id: ID,
  summary: 'Unrelated pods began to fail together on one node that calls itself ready, and nothing known explains it.',
  component: 'Node',
  fix: "Cordon and drain the node, then look in its journal for what happened when the pods' trouble began.",
  details:
    'It takes three workloads, few failures on other nodes, and either well replicas elsewhere or one odd message ' +
    'from the kubelet or runtime for several of them. It is not reported beside a known fault of that node or those pods.',
  signals: [],
  canBeRoot: true,
  breaks: [...podsDown('runs'), ofPods('starts')],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(2) },
  ],
  find(cluster) {
    const looping = cluster.derive(loopingContainers).map(({ pod }) => pod);
    const failing = distinct([...cluster.all('Pod').filter(isUnwell), ...looping])
      .filter((pod) => cluster.nodeOf(pod) && !isTerminating(pod) && !hasOwnReason(pod, cluster))
      .map((pod): Failing => ({ pod, start: onsetOf(pod, cluster) }));
    const [node, here] =
      maxBy([...groupBy(failing, ({ pod }) => cluster.nodeOf(pod)!)], ([, each]) => each.length) ?? [];
    if (!node || !here || here.length < 2 * (failing.length - here.length)) return [];
    const together = maxBy(incidents(here, undefined, TOGETHER_MS), ({ length }) => length)!;
    return distinct([describeNode(node, together, cluster)]);
  },
});

function hasOwnReason(pod: Resource, cluster: Cluster): boolean {
  const containers = containersOf(pod);
  const isNew =
    (cluster.age(pod.createdAt) ?? Infinity) <= minutes(1) && containers.every(({ restarts }) => restarts === 0);
  const isPulling = cluster.events(pod).at(-1)?.reason === 'Pulling';
  return (
    isNew || isPulling || containers.some((each) => OWN_FAULT.test(`${each.waitingReason} ${latestExit(each)?.reason}`))
  );
}

// A crashing pod is ready now and then, which resets its condition's time. Its warnings may be older.
function onsetOf(pod: Resource, cluster: Cluster): Time | undefined {
  const lasting = cluster
    .events(pod)
    .filter(
      ({ type, reason, end }) => type === 'Warning' && reason !== 'Unhealthy' && (cluster.age(end) ?? 0) <= minutes(6),
    );
  return earliest([unwellSince(pod), ...lasting.map(({ start }) => start)]);
}

function describeNode(node: string, failing: NonEmpty<Failing>, cluster: Cluster): Draft | undefined {
  const pods = failing.map(({ pod }) => pod);
  const object = cluster.get(entity('Node', node));
  const firsts = [...groupBy(pods, (pod) => entityKey(cluster.workloadOf(pod))).values()]
    .map(([pod]) => pod)
    .slice(0, MOST_READ);
  const isElsewhere = (pod: Resource): boolean => (cluster.nodeOf(pod) ?? node) !== node;
  if (firsts.length < FEWEST_WORKLOADS || (object && isDown(object))) return undefined;
  if (!cluster.all('Pod').some((pod) => isElsewhere(pod) && isSteady(pod, cluster))) return undefined;
  const wellElsewhere = firsts.filter((pod) => steadySiblingsOf(pod, cluster).some(isElsewhere));
  const odd = oddMessage(firsts, cluster);
  // Clients of one dead database may all happen to run on one node, and say the same of it.
  if (wellElsewhere.length < 2 && !odd?.isOfNode) return undefined;
  const { start } = spanOf(failing);
  const ofNode = cluster
    .events(entity('Node', node))
    .find(({ type, start: at }) => type === 'Warning' && Math.abs(elapsed(at, start) ?? Infinity) <= TOGETHER_MS);
  const namesOf = (some: readonly Resource[]): string => listOf(some.map((pod) => cluster.workloadOf(pod).name));
  return {
    title: `${plural(pods.length, 'pod')} began to fail together on ${node}`,
    explanation: sentences(
      `They belong to ${namesOf(firsts)}.`,
      wellElsewhere.length > 0 && `The pods of ${namesOf(wellElsewhere)} on other nodes are well.`,
      odd && `Several of them have the message: ${shorten(odd.text, 220)}`,
      ofNode && `The node reported at that time: ${shorten(ofNode.message, 160)}`,
    ),
    confidence: odd && wellElsewhere.length > 0 ? 'high' : 'medium',
    status: 'active',
    start,
    chosen: pods.every(({ source }) => source.chosen),
    entities: [entity('Node', node), ...pods],
    evidence: [
      ...distinct([odd?.cite(), ofNode?.cite()]),
      ...firsts.slice(0, 4).map((pod) => pod.cite('spec', 'nodeName')),
    ],
    measurements: { pods: pods.length, workloads: firsts.length },
    missing: [`the journal of ${node}`],
    next: [
      {
        command: onNode(cluster, node, 'journalctl -p warning --since -1h'),
        why: 'shows what the kernel, runtime and kubelet said',
      },
      { command: `${client(cluster)} describe node ${word(node, 'NODE')}`, why: 'shows its conditions and events' },
    ],
  };
}

/** The message that most of these pods share, apart from names and numbers. */
function oddMessage(pods: readonly Resource[], cluster: Cluster): Message | undefined {
  const messages = pods.flatMap((pod): Message[] => {
    const workload = cluster.workloadOf(pod).name;
    const warnings = cluster
      .events(pod)
      .filter(
        ({ type, reason, end }) =>
          type === 'Warning' && !ROUTINE_EVENT.test(reason) && (cluster.age(end) ?? 0) <= minutes(10),
      )
      .map((event) => ({ workload, isOfNode: true, text: event.message, cite: () => event.cite() }));
    const words = lastWordsOf(
      pod,
      containersOf(pod).find(({ ready }) => !ready),
      cluster,
    );
    return [
      ...warnings,
      ...(words ? [{ workload, isOfNode: false, text: words.text, cite: () => words.evidence }] : []),
    ];
  });
  const shapeOf = ({ text, workload }: Message): string =>
    text
      .slice(0, 500)
      .replaceAll(workload, '')
      .replace(/"[^"]*"|[\w.-]*\d[\w.-]*/g, '');
  const spread = (alike: readonly Message[]): number => distinct(alike.map(({ workload }) => workload)).length;
  const commonest = maxBy([...groupBy(messages, shapeOf).values()], spread);
  return commonest && spread(commonest) >= Math.max(2, pods.length / 2) ? commonest[0] : undefined;
}

/** This finding is a guess. It is dropped if another explains the node, or half of these pods. */
export function withdrawIfExplained(ranked: readonly Judged[]): Judged[] {
  const guess = ranked.find(({ id }) => id === ID);
  if (!guess) return [...ranked];
  const concerned = new Set(guess.entities.map(entityKey));
  const others = ranked.filter(
    (each) => each !== guess && each.role !== 'benign' && each.role !== 'anomaly' && each.status !== 'recovered',
  );
  const explained = others
    .filter(({ causes }) => causes.length === 0 || causes.some((cause) => cause !== guess))
    .flatMap(({ entities }) => entities.filter((each) => concerned.has(entityKey(each))));
  const isKnown =
    explained.some(({ kind }) => kind === 'Node') ||
    distinct(explained.map(entityKey)).length >= (concerned.size - 1) / 2;
  if (!isKnown && guess.role === 'cause') return [...ranked];
  for (const cause of guess.causes) cause.effects = cause.effects.filter((each) => each !== guess);
  for (const effect of guess.effects) {
    effect.causes = distinct([...effect.causes.filter((each) => each !== guess), ...guess.causes]);
    for (const cause of guess.causes) cause.effects = distinct([...cause.effects, effect]);
    if (effect.causes.length === 0 && effect.canBeRoot) effect.role = 'cause';
  }
  return ranked
    .filter((each) => each !== guess)
    .sort((a, b) => Number(b.role === 'cause') - Number(a.role === 'cause'));
}
