// What the two diagnoses of unschedulable pods share.
import type { Cluster } from '../../model/cluster.ts';
import type { Candidate, Dependence, Draft } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Need } from '../../model/needs.ts';
import { minutes } from '../../model/time.ts';
import { NODE_TIMING, ofAnyNode, ofCluster } from '../shared/needs.ts';
import { citeSeen, draftOf, isOver } from '../shared/pods/incidents.ts';
import { citeWaiting, harmlessOnceOver, lengthOf } from '../shared/pods/stalls.ts';
import type { FindingTest } from '../shared/predicates.ts';
import type { Unscheduled } from '../shared/scheduling/refusals.ts';
import { nameDefect, type SchedulingDefect } from './scheduling-defects.ts';

/** What the two diagnoses of scheduling share, and the words for the defect. */
export function schedulingDraft(
  stall: Unscheduled,
  cluster: Cluster,
): Partial<Draft> & Pick<SchedulingDefect, 'meaning' | 'history'> {
  const { defect, meaning, history, evidence = [] } = (!isOver(stall) && nameDefect(stall, cluster)) || {};
  return {
    ...draftOf(stall),
    defect,
    meaning,
    history,
    evidence: [...stall.latest.last.evidence, ...evidence, ...citeWaiting(stall), ...citeSeen(stall.seen)],
    lacks: stall.obstacle === 'node-state' ? stall.nodes.slice(0, MOST_NODES).flatMap(needsOfNode) : [],
    harmless:
      harmlessOnceOver(stall, 'The pod was scheduled later, or is no longer wanted.') ?? awaitsNewNode(stall, cluster),
  };
}

const MOST_NODES = 10;

function needsOfNode({ name }: Entity): Need[] {
  return [{ capability: 'serves', of: entity('Node', name), ...NODE_TIMING }];
}

const NEW_NODE_MS = minutes(10);

function awaitsNewNode(stall: Unscheduled, cluster: Cluster): Draft['harmless'] {
  const events = stall.pods.length > 0 ? stall.pods.flatMap((pod) => cluster.events(pod)) : cluster.events();
  const isComing = events.some(({ reason }) => reason === 'TriggeredScaleUp' || reason === 'Nominated');
  const hasFailed = events.some(({ reason }) => /^(?:FailedScaleUp|NotTriggerScaleUp)$/.test(reason));
  if (!isComing || hasFailed || (lengthOf(stall, cluster) ?? 0) > NEW_NODE_MS) return undefined;
  return { why: 'The autoscaler is adding a node for it.', unless: 'explained' };
}

export function mentionsNodesThatAre(state: RegExp): (cause: unknown, effect: Candidate) => boolean {
  return (_, { basis }) => basis.some(({ fields }) => state.test(String(fields.nodeState ?? '')));
}

/** The nodes that a pod needs may be the ones that are unwell or were never built. */
export const NODES_MISSING: readonly Dependence[] = [
  ofAnyNode('serves', { leadMs: minutes(10), lagMs: minutes(6), when: isKeptOffBy(/not-?ready|unreachable/) }),
  ofAnyNode('networks', { leadMs: minutes(10), when: isKeptOffBy(/not-?ready|network/) }),
  ofAnyNode('hosts', { leadMs: minutes(10), when: isKeptOffBy(/disk|memory|pid/) }),
  ofCluster('joins', {
    when: ({ variant, harmless }) => !harmless && variant !== 'claim' && variant !== 'volume-zone',
  }),
];

function isKeptOffBy(state: RegExp): FindingTest {
  // Schedulers before 1.18, and the newest, do not say which taint it is.
  return ({ basis, harmless, defect }) =>
    !harmless &&
    // A selector or a taint that the nodes themselves show to be in the way is no outage.
    !(defect?.found && !/^request-|anti-affinity|spread|host-port/.test(defect.type)) &&
    basis.some(
      ({ fields, last }) =>
        state.test(String(fields.nodeState ?? '')) || /had taints that|taint\(s\)/.test(last.matched),
    );
}
