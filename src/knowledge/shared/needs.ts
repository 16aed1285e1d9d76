// Helpers with which a diagnosis declares what it breaks and what it lacks.
import { podState } from '../../graph/state.ts';
import { isController } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Dependence, Edge } from '../../model/diagnosis.ts';
import { entity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { ANY, THE_CLUSTER, UNNAMED, type Capability, type Timing } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import { minutes } from '../../model/time.ts';
import { concernsComponent, isComponent, type Component } from './components.ts';
import type { FindingTest } from './predicates.ts';

export interface Terms extends Timing {
  when?: FindingTest;
}

/** A capability of whatever `of` picks. */
export function ofThese(kind: string, capability: Capability, of: Dependence['of'], terms: Terms = {}): Dependence {
  const { when = () => true, ...timing } = terms;
  return {
    capability,
    kind,
    ...timing,
    of: (finding, cluster) => (when(finding, cluster) ? of(finding, cluster) : []),
  };
}

/** Of the finding's pods; of its workloads where it names no pod. */
export function ofPods(capability: Capability, terms?: Terms): Dependence {
  const podsOf = ({ entities, related }: Candidate): Entity[] => {
    const pods = [...entities, ...related].filter(({ kind, name }) => kind === 'Pod' && name);
    return orUnnamed('Pod', pods.length > 0 ? pods : [...entities, ...related].filter(isController));
  };
  return ofThese('Pod', capability, podsOf, terms);
}

/** Of the finding's nodes and machines, and those of its pods. */
export function ofNodes(capability: Capability, terms?: Terms): Dependence {
  const nodesOf = ({ entities, related }: Candidate, cluster: Cluster): Entity[] => {
    const names = distinct([...entities, ...related].map((each) => cluster.nodeOf(each)));
    return orUnnamed(
      'Node',
      names.map((name) => entity('Node', name)),
    );
  };
  return ofThese('Node', capability, nodesOf, terms);
}

export function ofAnyNode(capability: Capability, terms?: Terms): Dependence {
  return ofThese('Node', capability, () => [entity('Node', ANY)], terms);
}

/** Of the finding's entities of one kind, such as its Services. */
export function ofIts(kind: string, capability: Capability, terms?: Terms): Dependence {
  const its = ({ entities, related }: Candidate): Entity[] =>
    [...entities, ...related].filter((each) => each.kind === kind);
  return ofThese(kind, capability, its, terms);
}

export function ofCluster(capability: Capability, terms?: Terms): Dependence {
  return ofThese('Cluster', capability, () => [THE_CLUSTER], terms);
}

/** For a fault that degrades these operators even where no message or pod links it to them. */
export function degrades(operators: readonly string[], terms?: Terms): Dependence {
  const when: FindingTest = (finding, cluster) => !finding.harmless && (terms?.when?.(finding, cluster) ?? true);
  const named = (): Entity[] => operators.map((name) => entity('ClusterOperator', name));
  return ofThese('ClusterOperator', 'serves', named, { ...terms, when });
}

/** For a finding of failed requests: it breaks the calls of the pods that logged them, other than `except`'s own. */
export function callsFail(except?: Component): Dependence[] {
  const writers = ({ basis }: Candidate, cluster: Cluster): Entity[] =>
    uniqueEntities(basis.map((each) => writerOf(each, cluster))).filter((pod) => !except || !isComponent(pod, except));
  const by = (component: Component): Terms => ({
    when: ({ basis, harmless }) =>
      component !== except &&
      harmless?.unless !== 'explained' &&
      basis.some(({ pod }) => pod && isComponent(pod, component)),
  });
  return [
    ofThese('Pod', 'calls', writers),
    ofCluster('resolves', by('dns')),
    ofCluster('provisions', { ...by('storage-driver'), leadMs: minutes(60) }),
    ofNodes('cni', by('network-plugin')),
  ];
}

function writerOf({ pod, source, status }: Observation, cluster: Cluster): Entity | undefined {
  if (!pod) {
    const isPastedLog = source.medium === 'log' && !source.unit && /^$|\blogs?\b/.test(source.command ?? '');
    return source.chosen && isPastedLog ? entity('Pod', UNNAMED) : undefined;
  }
  const isOwn = source.medium === 'termination' || (source.medium === 'log' && !source.about);
  // Errors that have stopped are not why the pod is unwell now.
  return isOwn && !(status === 'recovered' && podState(pod, cluster) === 'unwell') ? pod : undefined;
}

const NAME = /[a-z\d][a-z\d.-]*[-.\d][a-z\d.-]*[a-z\d]/g;
const OPERATOR = /(?:clusteroperator\/|luster operators? )([a-z\d-]+(?:, [a-z\d-]+)*)/g;
const MOST_NAMES = 100;

/**
 * For a finding that sums up others, such as an operator's condition: it needs the pods, nodes and operators that it
 * names.
 */
export function namedInMessages(terms?: Terms): Dependence[] {
  const named =
    (kind: string, pattern: RegExp) =>
    ({ messages = [] }: Candidate): Entity[] =>
      distinct([...messages.join('\n').matchAll(pattern)].flatMap((match) => match.at(-1)!.split(', ')))
        .slice(0, MOST_NAMES)
        .map((name) => entity(kind, name));
  return [
    ofThese('Mention', 'works', named('Mention', NAME), terms),
    ofThese('ClusterOperator', 'works', named('ClusterOperator', OPERATOR), terms),
  ];
}

/** For a fault that takes pods out: it breaks their own `capability`, and what they provide to the cluster. */
export function podsDown(capability: Capability, terms: Terms = {}): Dependence[] {
  const being = (component: Component): Terms => ({
    leadMs: minutes(10),
    when: (finding, cluster) => concernsComponent(finding, component) && (terms.when?.(finding, cluster) ?? true),
  });
  return [
    ofPods(capability, terms),
    ofCluster('resolves', being('dns')),
    ofCluster('ingress', being('router')),
    ofCluster('api', being('api')),
    ofCluster('schedules', being('scheduler')),
    ofCluster('controls', being('controller-manager')),
    ofCluster('provisions', being('storage-driver')),
    ofNodes('stores', being('storage-driver')),
    ofNodes('cni', being('network-plugin')),
    ofNodes('proxies', being('service-proxy')),
  ];
}

// A node's conditions change minutes after its fault begins, and its pods take as long to come back.
export const NODE_TIMING: Timing = { leadMs: minutes(10), lagMs: minutes(10) };

/** An edge from each of `causes` to each of `effects`. */
export function edges(
  causes: string | readonly string[],
  effects: string | readonly string[],
  scope: Edge['scope'],
  terms: Omit<Edge, 'cause' | 'effect' | 'scope'> = {},
): Edge[] {
  return [causes].flat().flatMap((cause) => [effects].flat().map((effect) => ({ cause, effect, scope, ...terms })));
}

function orUnnamed(kind: string, named: Entity[]): Entity[] {
  return named.length > 0 ? named : [entity(kind, UNNAMED)];
}
