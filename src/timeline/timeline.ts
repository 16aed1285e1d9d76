import { readCluster, type AnalyzeOptions } from '../engine/analyze.ts';
import type { JoinedCluster } from '../engine/cluster/cluster.ts';
import { filterFindings, inScope, inTime, type Filter } from '../engine/filter.ts';
import { judge } from '../engine/judge/judge.ts';
import { intervalsOf } from '../engine/timeline.ts';
import { distinct } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import { entity, type Entity } from '../model/entity.ts';
import { UsageError } from '../model/errors.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Interval } from '../model/interval.ts';
import type { Role, Status } from '../model/report.ts';
import { elapsed, withYearOf, type Span } from '../model/time.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';
import { citation, resultOf, secondsOf, stampOf, unknownName, type ResultHeader, type Stamp } from './result.ts';

export const LANES = [
  'upgrade',
  'changes',
  'operators',
  'nodes',
  'apiserver',
  'etcd',
  'ovn',
  'alerts',
  'pods',
  'tests',
] as const satisfies Interval['lane'][];

export interface TimelineOptions extends AnalyzeOptions {
  /** Lanes (`etcd`, `findings`) or kinds of object (`ClusterOperator`); all if left out. */
  kinds?: readonly string[];
}

export interface Stretch {
  start: Stamp;
  /** Null where it is not known to be over. */
  end: Stamp | null;
  seconds: number | null;
  evidence: Evidence | null;
}

export interface TimelineInterval extends Stretch, Pick<Interval, 'lane' | 'entity' | 'state' | 'level'> {}

export interface TimelineFinding extends Stretch {
  id: string;
  role: Role;
  status: Status;
  title: string;
}

export interface Timeline extends ResultHeader {
  /** The moment of gathering, else the latest time in the input. */
  now: Stamp | null;
  /** In rank order. Those without a time are left out. */
  findings: TimelineFinding[];
  /** By start. */
  intervals: TimelineInterval[];
}

/** Every state and finding that has a time, on one clock. */
export async function timeline(inputs: readonly string[], options: TimelineOptions = {}): Promise<Timeline> {
  if ((elapsed(options.since, options.until) ?? 0) < 0) throw new UsageError('--since is after --until.');
  const cluster = await readCluster(inputs, options);
  const all = intervalsOf(cluster);
  const judged = judge(cluster);
  checkNames(options, [...all.map((each) => each.entity), ...judged.flatMap(({ entities }) => entities)], cluster);
  const isOfKind = (lane: string, entities: readonly Entity[]): boolean =>
    !options.kinds?.length ||
    options.kinds.some((kind) => [lane, ...entities.map((each) => each.kind)].some((name) => isSameKind(name, kind)));
  const intervals = all
    .filter((each) => isOfKind(each.lane, [each.entity]) && isInWindow(each, options))
    .filter((each) => inScope(placesOf(each), options, cluster))
    .map(toInterval);
  const findings = filterFindings(judged, options, cluster)
    .filter(({ entities }) => isOfKind('findings', entities))
    .flatMap(toFinding);
  return { ...resultOf(inputs, cluster), now: stampOf(cluster.now), findings, intervals };
}

function isSameKind(a: string, b: string): boolean {
  const singular = (name: string): string => name.toLowerCase().replace(/s$/, '');
  return singular(a) === singular(b);
}

// A mistyped filter would otherwise look like a quiet cluster.
function checkNames({ node, namespace, kinds = [] }: TimelineOptions, shown: Entity[], cluster: JoinedCluster): void {
  const entities = [...shown, ...cluster.all('Node'), ...cluster.all('Pod')];
  const nodes = distinct(entities.map((each) => cluster.nodeOf(each)));
  if (node && !nodes.includes(cluster.nodeNamed(node))) throw unknownName('node', node, nodes);
  const namespaces = distinct(entities.map((each) => (each.kind === 'Namespace' ? each.name : each.namespace)));
  if (namespace && !namespaces.includes(namespace)) throw unknownName('namespace', namespace, namespaces);
  const known = distinct(['findings', ...LANES, ...shown.map(({ kind }) => kind)]);
  const unknown = kinds.find((kind) => !known.some((name) => isSameKind(name, kind)));
  if (unknown !== undefined) throw unknownName('lane or kind', unknown, known);
}

/** A time without a year is taken to be of the filter's year. */
function isInWindow({ start, end }: Span, filter: Filter): boolean {
  const reference = filter.since ?? filter.until;
  const [from, to] = [start, end].map((time) => (time === undefined ? undefined : withYearOf(time, reference)));
  return inTime({ start: from, end: to }, filter);
}

// An etcd member is named after its node.
function placesOf({ entity: subject }: Interval): Entity[] {
  return subject.kind === 'EtcdMember' ? [subject, entity('Node', subject.name)] : [subject];
}

function toInterval({ lane, entity: subject, state, level, start, end, evidence }: Interval): TimelineInterval {
  return {
    lane,
    entity: entity(subject.kind, subject.name, subject.namespace),
    state: cutBeforeCredential(state),
    level,
    ...stretchOf(start, end, evidence),
  };
}

function toFinding({ id, role, status, title, start, end, evidence }: Judged): TimelineFinding[] {
  if (start === undefined) return [];
  const stretch = stretchOf(start, status === 'active' ? undefined : (end ?? start), evidence[0]);
  return [{ id, role, status, title: cutBeforeCredential(title), ...stretch }];
}

function stretchOf(start: number, end: number | undefined, evidence: Evidence | undefined): Stretch {
  return {
    start: stampOf(start),
    end: stampOf(end),
    seconds: secondsOf(elapsed(start, end)),
    evidence: citation(evidence),
  };
}
