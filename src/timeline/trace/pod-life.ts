import { ovnkubeChanges } from '../../knowledge/ovn/restarts.ts';
import { databaseTerms } from '../../knowledge/ovsdb/elections.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import { earliest, latest, minutes, overlap, type Span } from '../../model/time.ts';
import { podSigns } from './pod.ts';
import { factsOf } from './pod-facts.ts';
import { asidesOf, stepsOf, type Aside, type Life, type Sign } from './steps.ts';

const CHANGES = { 'leader-won': 'became the leader', 'leader-lost': 'lost the leadership', 'node-started': 'started' };

export function podLife(pod: Entity, cluster: Cluster): Life {
  const facts = factsOf(pod, cluster);
  const signs = podSigns(facts, cluster);
  const alongside = networkChanges(waitForNetwork(signs, cluster), facts.node, cluster);
  return { entity: pod, node: facts.node ?? null, steps: stepsOf(signs), alongside, siblings: [] };
}

function waitForNetwork(signs: readonly Sign[], cluster: Cluster): Span {
  const last = signs.findLastIndex(({ name }) => name === 'network ready');
  const times = signs.slice(0, last + 1).map(({ time }) => time);
  const isWaiting = signs.slice(0, last + 1).some(({ state }) => state === 'missing');
  return { start: earliest(times), end: latest(isWaiting ? [...times, cluster.now] : times) };
}

/** Restarts of ovnkube on the pod's node, and changes of any leader that its network depends on. */
function networkChanges(wait: Span, node: string | undefined, cluster: Cluster): Aside[] {
  if (wait.start === undefined) return [];
  const restarts = cluster
    .derive(ovnkubeChanges)
    .filter((change) => change.kind !== 'node-started' || !node || !change.node || change.node === node)
    .map(({ kind, program, pod, start, evidence }) => ({
      start,
      what: `${program}${pod ? ` in ${pod.name}` : ''} ${CHANGES[kind]}`,
      evidence,
    }));
  const elections = cluster.derive(databaseTerms).map(({ database, name, server, term, start, elected }) => ({
    start,
    what: `${database ?? 'an OVN database'} is led by ${name ?? server ?? 'a member'} in term ${term}`,
    evidence: elected.first.evidence[0],
  }));
  return asidesOf([...restarts, ...elections].filter(({ start }) => overlap(wait, { start }, minutes(1))));
}
