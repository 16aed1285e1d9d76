import type { Cluster } from '../../model/cluster.ts';
import { maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, uniqueEntities } from '../../model/entity.ts';
import { THE_CLUSTER, type Need } from '../../model/needs.ts';
import { listOf } from '../../model/words.ts';
import { onNode } from '../shared/commands.ts';
import { clears, meanOf, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout, tracksOf } from '../shared/metrics/tracks.ts';
import { calledBy } from '../shared/traffic/clients.ts';
import { culprits, howSlow, slownessDraft } from './culprits.ts';
import { delayOf, SLOWER } from './slow-calls.ts';
import { lossesAt, type Culprit } from './suspects.ts';

export const networkSlow = defineDiagnosis({
  id: 'metrics/network-slow',
  summary: 'Calls to a workload, or across a node, have become slow while nothing there is busy.',
  component: 'Networking',
  fix: "Look for shaping, drops and errors on that pod's or node's interfaces; else for what the service waits on.",
  details:
    'A slow caller with a slow callee is a symptom. Several of the deepest that share a node point at that node. It is ' +
    'packet loss if retransmissions rose, or if only the slowest calls slowed. Without a call graph, the earliest and ' +
    'largest change is named, at low confidence. A fault of those workloads, or of what they call, explains it.',
  signals: [],
  canBeRoot: true,
  layer: 'request',
  find: (cluster) =>
    cluster
      .derive(culprits)
      .filter(({ busy }) => !busy)
      .map((culprit) => describeDelay(culprit, cluster)),
});

function describeDelay({ at, slow, rivals, isGuess }: Culprit, cluster: Cluster): Draft {
  const worst = maxBy(slow, delayOf);
  const isNode = at.kind === 'Node';
  const callees = uniqueEntities(slow.map(({ track }) => track.of));
  const involved = uniqueEntities([at, ...callees, ...slow.map(({ track }) => track.caller)]);
  const loss = maxBy(
    involved.flatMap((each) => lossesAt(each, worst.start, cluster)),
    ({ after }) => after,
  );
  const isLossy = loss !== undefined || slow.filter((call) => onlyTailSlowed(call, cluster)).length > slow.length / 2;
  const draft = slownessDraft(at, [worst, ...(loss ? [loss] : [])], cluster);
  const where = isNode ? `across node ${at.name}` : `to ${qualifiedName(at)}`;
  const isSeenByCallers = slow.some(({ track }) => track.caller);
  const sureness = isSeenByCallers && rivals.length === 0 && slow.length > 1 ? 'high' : 'medium';
  const [pod] = cluster.podsOf(at);
  const node = isNode ? at.name : pod && cluster.nodeOf(pod);
  const called = uniqueEntities(involved.flatMap((each) => calledBy(each, cluster)));
  return {
    ...draft,
    title: `Calls ${where} ${isLossy ? 'lose packets' : 'are delayed'}: ${isNode ? worst.track.of!.name : 'it'} ${howSlow(worst)}`,
    explanation: [
      draft.explanation,
      isNode && `${listOf(callees.map(({ name }) => name))} slowed together, and that node is on the way to each.`,
      tracksOf('cpu', cluster).length + tracksOf('throttling', cluster).length > 0
        ? `${isNode ? 'None of them is' : 'It is not'} busier than before.`
        : 'The input does not show its CPU use.',
      isGuess && 'No call graph is known; it is the earliest and largest change.',
      rivals.length > 0 && `${listOf(rivals.map(({ name }) => name))} would fit as well.`,
    ]
      .filter(Boolean)
      .join(' '),
    confidence: isGuess ? 'low' : sureness,
    variant: isLossy ? 'packet-loss' : 'network-delay',
    defect: { type: isLossy ? 'packet-loss' : 'network-delay', object: at },
    // Calls that wait for something broken are slow too.
    lacks: [
      ...called.map((of): Need => ({ capability: 'serves', of })),
      ...callees.map((of): Need => ({ capability: 'runs', of })),
      ...(node ? (['proxies', 'runs'] as const).map((capability) => ({ capability, of: entity('Node', node) })) : []),
      { capability: 'resolves', of: THE_CLUSTER },
    ],
    next: [
      { command: onNode(cluster, node, 'tc -s qdisc show'), why: 'shows shaping and drops on its interfaces' },
      { command: onNode(cluster, node, 'ip -s link'), why: 'shows their errors' },
    ],
  };
}

/** A delay slows every call; a lost packet costs one call a time-out and leaves the others alone. */
function onlyTailSlowed({ track, start, before = 0, after }: Rise, cluster: Cluster): boolean {
  const typical = tracksAbout(track.of!, 'median-latency', cluster).find(
    ({ caller }) => caller?.name === track.caller?.name,
  );
  const [was, is] = typical ? [meanOf(typical, -Infinity, start), meanOf(typical, start)] : [];
  return (
    was !== undefined &&
    is !== undefined &&
    after - before >= 0.05 &&
    !clears(is, was, SLOWER) &&
    is - was < (after - before) / 10
  );
}
