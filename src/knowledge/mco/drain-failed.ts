import { parseDuration } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { earliest, hours, type Time } from '../../model/time.ts';
import { listOf, plural, shorten } from '../../model/words.ts';
import { client, word } from '../shared/commands.ts';
import { degrades } from '../shared/needs.ts';
import { isNodeReady, mcoState, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { drainFailed as drainError, heldPods } from './drains.ts';
import { MCO } from './pools.ts';

type Failure = Observation<{ node?: string }>;

export const drainFailed = defineDiagnosis({
  id: 'mco/drain-failed',
  summary: 'A drain gave up, and no disruption budget is seen to refuse an eviction.',
  component: 'Node / drain',
  fix: 'Find the pods that are still on the node, and mend what keeps them there.',
  details:
    'A pod may be stuck on a finalizer or an unmount, or its own node may be down; another node that is down does not ' +
    'hold a drain. It is a cause only where a Node or its pool still reports it and nothing shows what holds the pods. ' +
    'It starts when the drain did, so one that failed "after 1 hour" starts an hour before that message.',
  signals: [drainError],
  canBeRoot: false,
  layer: 'outcome',
  breaks: [degrades(['machine-config'])],
  find(cluster) {
    const failures = cluster.observations(drainError).filter(({ fields }) => fields.isFinal);
    if (failures.length === 0 || heldPods(cluster).some(({ wasEvicted }) => !wasEvicted)) return [];
    const stuck = stuckDrains(failures, cluster);
    // A node that is down explains its own drain and no other, so it is not grouped with those that are up.
    const groups = groupBy(stuck, ({ node }) => (isNodeReady(nodeObject(node, cluster)) === false ? node : ''));
    if (groups.size > 0) return [...groups.values()].map((drains) => describeStuck(drains, cluster));
    const pasted = failures.filter(
      ({ source, first }) => source.chosen && source.medium !== 'state' && !/Degraded|is reporting/.test(first.message),
    );
    return isNonEmpty(pasted) ? [describePasted(pasted, cluster)] : [];
  },
});

interface StuckDrain {
  node: string;
  failure: Failure;
}

/** The drains that the machine-config daemon has given up on, by its Node's annotation or its pool's condition. */
function stuckDrains(failures: readonly Failure[], cluster: Cluster): StuckDrain[] {
  return failures
    .filter(({ source }) => source.medium === 'state' && source.about?.kind !== 'Machine')
    .flatMap((failure) => nodesIn(failure).map((name) => ({ node: cluster.nodeNamed(name), failure })))
    .filter(({ node }) => mcoState(nodeObject(node, cluster)) !== 'Done');
}

function nodesIn({ first, fields, source }: Failure): string[] {
  const reporting = [...first.message.matchAll(/Node ([\w.-]+) is reporting: \W*failed to drain node/g)];
  if (reporting.length > 0) return reporting.map(([, name]) => name!);
  return distinct([source.about?.kind === 'Node' ? source.about.name : fields.node]);
}

/** The time of the message, less the wait that it states. */
function beginningOf({ start, first: { message } }: Failure): Time | undefined {
  const [, wholeHours, timeout] = /after (\d+) hours?\b|timeout(?: reached)?: (\d[\d.hms]*[hms])/.exec(message) ?? [];
  const waited = wholeHours ? hours(Number(wholeHours)) : parseDuration(timeout ?? '');
  return start === undefined ? undefined : start - (waited ?? 0);
}

function describeStuck(drains: NonEmpty<StuckDrain>, cluster: Cluster): Draft {
  const nodes = distinct(drains.map(({ node }) => node));
  const failures = distinct(drains.map(({ failure }) => failure));
  const hasLog = cluster.logs.some(({ source }) => source.pod?.startsWith('machine-config-controller'));
  return {
    title:
      nodes.length === 1
        ? `The drain of ${nodes[0]} failed`
        : `The drains of ${plural(nodes.length, 'node')} failed: ${listOf(nodes, 2)}`,
    explanation:
      'The machine-config daemon gave up waiting for the pods to leave, and no update goes on there until they do. ' +
      'Its message does not say which pods stay, or why.',
    confidence: 'medium',
    canBeRoot: true,
    status: 'active',
    start: earliest(failures.map(beginningOf)),
    basis: failures,
    entities: nodes.map(nodeEntity),
    measurements: { count: undefined, nodes: nodes.length },
    missing: hasLog ? [] : ["the machine-config controller's log"],
    next: [
      {
        command: `${MCO} logs deployment/machine-config-controller -c machine-config-controller`,
        why: 'names the pods that could not be evicted, and why',
      },
      ...nextSteps(nodes[0], cluster),
    ],
  };
}

function describePasted(failures: NonEmpty<Failure>, cluster: Cluster): Draft {
  const node = failures.find(({ fields }) => fields.node)?.fields.node;
  return {
    title: `The drain of ${node ?? 'a node'} failed`,
    explanation: `The error is: ${shorten(failures[0].first.message, 300)}`,
    confidence: 'medium',
    start: earliest(failures.map(beginningOf)),
    basis: failures,
    entities: [nodeEntity(node && cluster.nodeNamed(node))],
    next: nextSteps(node, cluster),
  };
}

function nextSteps(node: string | undefined, cluster: Cluster): NonNullable<Draft['next']> {
  return [
    {
      command: `${client(cluster)} get pods -A --field-selector spec.nodeName=${word(node, 'NODE')}`,
      why: 'shows the pods that are still there',
    },
    { command: `${client(cluster)} get pdb -A`, why: 'shows which budgets allow no disruption' },
  ];
}
