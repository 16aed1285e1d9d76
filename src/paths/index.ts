// Walks from an entity to all that it rests on, with the checks that the diagnoses use.
import { ROUTE_KINDS, type Backend } from '../kube/routes.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';
import type { Cluster } from '../model/cluster.ts';
import { EntityIndex, reference, type Entity } from '../model/entity.ts';
import type { EntityPath, HopState } from '../model/path.ts';
import type { Finding } from '../model/report.ts';
import { addRequests, followCalls } from './calls.ts';
import { placeFindings } from './findings.ts';
import { walkOperator } from './operator.ts';
import { walkNode } from './pods-and-nodes.ts';
import { addFronts, walkRoute } from './route.ts';
import { walkService } from './service.ts';
import { unknown, Walk } from './walk.ts';
import { addWorkload, claimState } from './workload.ts';

/** The kinds that have a path, those that a request meets first coming first. */
export const PATH_KINDS: readonly string[] = [
  ...ROUTE_KINDS,
  'Service',
  ...WORKLOAD_KINDS,
  'Pod',
  'PersistentVolumeClaim',
  'Node',
  'ClusterOperator',
];

/** Where a path starts. A URL leads to only some of a route's backends, or to one port of a Service. */
export interface PathStart {
  entity: Entity;
  backends?: Backend[];
  port?: number;
}

export type PathFinder = (start: PathStart) => EntityPath;

/** Indexes the findings once, so that many paths can be asked for. */
export function pathFinder(cluster: Cluster, findings: readonly Finding[]): PathFinder {
  const byKey = new Map(findings.map((finding) => [finding.key, finding]));
  const byEntity = new EntityIndex<Finding>();
  for (const finding of findings.filter(({ status }) => status !== 'recovered'))
    for (const each of finding.entities) byEntity.add(each, finding);
  return (start) => {
    const walk = new Walk(cluster, byEntity);
    walkFrom(walk, start);
    followCalls(walk);
    placeFindings(walk, start.entity, byKey);
    const { hops, unfollowed } = walk;
    for (const hop of hops) delete hop.takes;
    const has = (state: HopState): HopState | undefined => hops.find((hop) => hop.state === state)?.state;
    const state = has('broken') ?? has('unknown') ?? (unfollowed > 0 ? 'unknown' : 'sound');
    return { about: reference(start.entity), state, hops, ...(unfollowed > 0 && { unfollowed }) };
  };
}

function walkFrom(walk: Walk, { entity: target, backends, port }: PathStart): void {
  const object = walk.cluster.get(target);
  if (target.kind === 'Node') return walkNode(walk, target);
  if (target.kind === 'PersistentVolumeClaim') return walk.add('claim', target, claimState(walk, target));
  if (target.kind === 'Service') {
    addRequests(walk, target);
    return walkService(walk, target, port === undefined ? undefined : { port });
  }
  if (object && target.kind === 'ClusterOperator') return walkOperator(walk, object);
  if (object && ROUTE_KINDS.includes(target.kind)) return walkRoute(walk, object, backends);
  if (object || WORKLOAD_KINDS.includes(target.kind)) {
    // Marked as visited now, so that its Services do not walk into it and it comes after all of them.
    walk.isFirstVisit(walk.cluster.workloadOf(target));
    addFronts(walk, target);
    return addWorkload(walk, target);
  }
  const step = target.kind === 'Pod' ? 'pod' : 'finding';
  walk.add(step, target, unknown('is not in the input', walk.toGet(target.namespace, target.kind)));
}
