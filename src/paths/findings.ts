// Puts the report's findings on the hops that they are about, and marks where the fault lies.
import { distinct } from '../model/collections.ts';
import { sameEntity, type Entity } from '../model/entity.ts';
import { THE_CLUSTER } from '../model/needs.ts';
import type { HopStep } from '../model/path.ts';
import type { Finding } from '../model/report.ts';
import { harmsPodsOfNode } from './pods-and-nodes.ts';
import { broken, withoutName, type OpenHop, type Walk } from './walk.ts';

// These only add detail about an entity that has a hop of its own.
const DETAILS = new Set<HopStep>([
  'requests',
  'backend',
  'load-balancer',
  'selector',
  'port',
  'endpoints',
  'config',
  'call',
  'pressure',
  'scheduling',
  'machine-config',
]);
const MOST_EVIDENCE = 2;

export function placeFindings(walk: Walk, start: Entity, byKey: ReadonlyMap<string, Finding>): void {
  const own = walk.hops.filter(({ step, entity }) => standsForEntity(step, entity));
  const near = own.flatMap(({ entity, step }) => {
    const isPassed = (step === 'node' && start.kind !== 'Node') || step === 'dns' || step === 'router';
    // For a node, DNS or router that the path only passes through, only findings about that thing itself count.
    const counts = (finding: Finding): boolean =>
      subjectsOf(finding).some((each) => sameEntity(each, entity)) && (step !== 'node' || harmsPodsOfNode(finding));
    return walk.findings.get(entity).filter((finding) => !isPassed || counts(finding));
  });
  const found = new Set(near);
  for (const finding of found) for (const key of finding.causedBy) found.add(byKey.get(key)!);
  const causes = new Set([...found].flatMap(({ causedBy }) => causedBy));
  const placed = [...found].map((finding) => {
    const homes = homesOf(finding, walk.hops, own);
    // Another client's failing calls are not part of this path.
    const isAside = finding.role === 'benign' || (finding.id === 'calls/failing' && !causes.has(finding.key));
    if (homes.length > 0 || isAside) return { finding, homes };
    const subject = subjectsOf(finding)[0] ?? THE_CLUSTER;
    walk.add(
      'finding',
      subject,
      broken(withoutName(finding.title, subject), ...finding.evidence.slice(0, MOST_EVIDENCE)),
    );
    return { finding, homes: walk.hops.slice(-1) };
  });
  // A hop takes its words from the first finding that it gets, which should be the deepest.
  placed.sort((a, b) => Number(a.finding.causedBy.length > 0) - Number(b.finding.causedBy.length > 0));
  for (const { finding, homes } of placed) for (const hop of homes) attach(finding, hop);
  markOrigins(walk.hops, byKey);
}

function standsForEntity(step: HopStep, { kind }: Entity): boolean {
  if (step === 'workload') return kind !== 'ClusterOperator';
  if (step === 'pod') return kind === 'Pod';
  if (step === 'policy') return kind === 'NetworkPolicy';
  return step === 'router' ? kind !== 'Route' && kind !== 'Ingress' : !DETAILS.has(step);
}

/** What a finding is about, as against those that it merely hurts. */
function subjectsOf({ defect, entities }: Finding): Entity[] {
  const first = defect?.object ?? entities[0];
  if (!first) return [];
  // A defect names one object, though several nodes may have it.
  return defect && first.kind !== 'Node'
    ? [first]
    : distinct([first, ...entities.filter(({ kind }) => kind === first.kind)]);
}

function homesOf(finding: Finding, hops: readonly OpenHop[], own: readonly OpenHop[]): OpenHop[] {
  const taking = hops.filter((hop) => hop.takes?.(finding));
  const missing = taking.filter(({ step }) => step === 'config');
  if (taking.length > 0 || finding.id === 'calls/failing') return missing.length > 0 ? missing : taking;
  const subjects = subjectsOf(finding);
  return own.filter(({ entity }) => subjects.some((each) => sameEntity(each, entity)));
}

function attach(finding: Finding, hop: OpenHop): void {
  if (finding.role === 'benign') {
    // On a sound hop, what was set aside is only noise.
    if (hop.state !== 'sound' || finding.latent) hop.findings.push(finding.key);
    return;
  }
  hop.findings.push(finding.key);
  if (hop.state === 'broken') return;
  const title = withoutName(finding.title, hop.entity);
  hop.says = hop.state === 'sound' ? `${hop.says}, but ${title}` : title;
  hop.evidence = finding.evidence.slice(0, MOST_EVIDENCE);
  hop.state = 'broken';
  delete hop.collect;
}

const NEVER_ORIGIN = 4;
// A fault further down the path breaks these hops too. The higher the number, the less likely it is the origin.
const FOLLOWS: Partial<Record<HopStep, number>> = {
  pod: 1,
  workload: 2,
  endpoints: 3,
  call: NEVER_ORIGIN,
  requests: NEVER_ORIGIN,
  operator: NEVER_ORIGIN,
  scheduling: NEVER_ORIGIN,
};

function markOrigins(hops: readonly OpenHop[], byKey: ReadonlyMap<string, Finding>): void {
  const findingsOf = (hop: OpenHop): Finding[] => hop.findings.map((key) => byKey.get(key)!);
  const all = hops.filter(({ state }) => state === 'broken');
  let origins = all.filter((hop) => findingsOf(hop).some(({ role }) => role === 'cause'));
  if (origins.length === 0) {
    // With no cause known, the deepest broken hop is the origin, unless planned work excuses it. A defect or a rejected
    // route is never excused: it was set aside only because nothing seemed to use it.
    const isExcused = (hop: OpenHop): boolean =>
      hop.step !== 'route' &&
      hop.findings.length > 0 &&
      findingsOf(hop).every(({ role, defect }) => role === 'benign' && !defect);
    const depthOf = ({ step }: OpenHop): number => FOLLOWS[step] ?? 0;
    const isExplained = (hop: OpenHop): boolean =>
      hop.findings.length > 0 && findingsOf(hop).every(({ causedBy }) => causedBy.length > 0);
    const open = all.filter((hop) => !isExplained(hop));
    const deepest = Math.min(...open.map(depthOf));
    origins = open.filter((hop) => depthOf(hop) === deepest && deepest < NEVER_ORIGIN && !isExcused(hop));
  }
  for (const hop of origins) hop.origin = true;
}
