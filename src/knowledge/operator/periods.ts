// When each operator was Degraded, not Available or Progressing, and which of those periods planned reboots explain. A
// ClusterOperator holds only its present conditions, so the history is read from events, logs and the CI monitor.
import type { Cluster } from '../../model/cluster.ts';
import { append, distinct, type NonEmpty } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Activity } from '../../model/interval.ts';
import type { Observation } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { byStart, elapsed, hours, latest, minutes, seconds, type Span, type Time } from '../../model/time.ts';

export type ConditionType = 'Degraded' | 'Available' | 'Progressing';
const TYPES: ConditionType[] = ['Degraded', 'Available', 'Progressing'];
const AT_REST: Record<ConditionType, string> = { Degraded: 'False', Available: 'True', Progressing: 'False' };

/** The new status of each condition that changed; one event can tell of several. */
type Transition = Partial<Record<ConditionType, string>> & { operator: string };

export const conditionChanged = defineSignal<Transition>({
  id: 'operator/condition-changed',
  from: [
    'openshift/library-go pkg/config/clusteroperator/v1helpers/status.go',
    'openshift/origin pkg/monitor/monitorapi/types.go',
    "unconfirmed: the installer's Cluster operator X Degraded is True with",
  ],
  anchors: TYPES.flatMap((type) => [
    `${type} changed from`,
    `changed ${type} to`,
    `condition/${type}`,
    ...reportedAnchors(type),
  ]),
  patterns: [
    /clusteroperator\/(?<operator>[\w-]+) changed: /,
    /clusteroperator\/(?<operator>[\w-]+) (?:changed (?<type>\w+) to|condition\/(?<monitored>\w+)(?: reason\/\S+)? status\/) ?(?<status>\w+)/,
    /Cluster operator (?<operator>[\w-]+) (?<type>Degraded|Available|Progressing) is (?<status>True|False) with/,
  ],
  fields({ operator = '', type, monitored, status }, message) {
    const named = type ?? monitored;
    if (named) return TYPES.includes(named as ConditionType) ? { operator, [named]: status } : undefined;
    const changes = [...message.matchAll(/\b(Degraded|Available|Progressing) changed from \w+ to (\w+)/g)];
    return { operator, ...Object.fromEntries(changes.map(([, changed, to]) => [changed, to])) } as Transition;
  },
  keep: 'each',
  samples: [
    {
      line: 'Status for clusteroperator/etcd changed: Degraded changed from False to True ("x"),Available changed from True to False ("y")',
      operator: 'etcd',
      Degraded: 'True',
      Available: 'False',
    },
    { line: 'Mar 04 10:00:01.785 E clusteroperator/dns changed Degraded to True: DNSDegraded: x', Degraded: 'True' },
    {
      line: 'Mar 04 10:00:01.785 - 42s   E clusteroperator/dns condition/Available reason/X status/False y',
      Available: 'False',
    },
    {
      line: 'Mar 04 10:00:01.785 W clusteroperator/dns condition/Progressing status/True reason/X y',
      Progressing: 'True',
    },
    {
      line: 'level=error msg=Cluster operator console Degraded is True with RouteHealth_FailedGet: x',
      operator: 'console',
    },
  ],
});

// As in the installer's closing summary: "Cluster operator console Degraded is True with …".
function reportedAnchors(type: ConditionType): string[] {
  return [`${type} is ${AT_REST[type] === 'True' ? 'False' : 'True'} with`];
}

/** A period in which an operator was Degraded, not Available, or Progressing. It has no `end` unless it is over. */
export interface ConditionPeriod extends Span {
  operator: string;
  type: ConditionType;
  status: Status;
  /** The operator's reason and message, or the whole line that told of them. */
  message: string;
  chosen: boolean;
  observations: Observation[];
  evidence(): Evidence[];
}

interface ConditionChange extends Span {
  observation: Observation;
  atRest: boolean;
}

// A second "went Degraded" this long after the first, with no recovery between, means that lines are missing.
const LONGEST_UNCONFIRMED_MS = hours(3);

export function conditionPeriods(cluster: Cluster): ConditionPeriod[] {
  const changesByCondition = new Map<string, NonEmpty<ConditionChange>>();
  for (const observation of cluster.observations(conditionChanged)) {
    for (const type of TYPES) {
      const status = observation.fields[type];
      if (!status || status === 'Unknown') continue;
      for (const span of spansOf(observation)) {
        append(changesByCondition, `${observation.fields.operator}/${type}`, {
          ...span,
          observation,
          atRest: status === AT_REST[type],
        });
      }
    }
  }
  const monitoredUntil = latest(cluster.observations(conditionChanged).map(({ end }) => end));
  const names = distinct([
    ...cluster.all('ClusterOperator').map(({ name }) => name),
    ...[...changesByCondition.keys()].map((key) => key.split('/')[0]),
  ]);
  return names
    .flatMap((name) =>
      TYPES.flatMap((type) => {
        const history = pastPeriods(name, type, changesByCondition.get(`${name}/${type}`)?.sort(byStart) ?? []);
        reopenIfCutShort(history.at(-1), monitoredUntil);
        return withPresentState(history, type, cluster.get({ kind: 'ClusterOperator', name }));
      }),
    )
    .sort(byStart);
}

// A monitor's interval lasts from its start to its end; a repeated event happened at both.
function spansOf({ start, end, count }: Observation): Span[] {
  if (start === end) return [{ start }];
  return count > 1 ? [{ start }, { start: end }] : [{ start, end }];
}

function pastPeriods(operator: string, type: ConditionType, changes: ConditionChange[]): ConditionPeriod[] {
  const periods: ConditionPeriod[] = [];
  for (const { start, end, observation, atRest } of changes) {
    let period = periods.at(-1);
    // The same change is told by an event, a log line and the monitor, a moment apart.
    const echoes = period?.end !== undefined && (elapsed(period.end, start) ?? Infinity) < 0;
    const isOpen =
      period?.status === 'unknown' &&
      (elapsed(period.start, start) ?? 0) < (atRest ? Infinity : LONGEST_UNCONFIRMED_MS);
    if (!period || (!isOpen && !echoes)) {
      if (atRest || repeatsStart(period, start)) continue;
      periods.push((period = openPeriod(operator, type, start, observation)));
    }
    period.observations.push(observation);
    const closedAt = atRest ? start : end;
    if (!echoes && (atRest || end !== undefined)) Object.assign(period, { end: closedAt, status: 'recovered' });
  }
  return periods;
}

// The CI monitor closes the intervals that are open when it stops, which is no recovery.
function reopenIfCutShort(period: ConditionPeriod | undefined, monitoredUntil: Time | undefined): void {
  const sawRecovery = period?.observations.some(({ fields }) => fields[period.type] === AT_REST[period.type]);
  if (!period || sawRecovery || (elapsed(period.start, period.end) ?? 0) < minutes(10)) return;
  if ((elapsed(period.end, monitoredUntil) ?? Infinity) < minutes(1)) period.status = 'unknown';
}

function repeatsStart(period: ConditionPeriod | undefined, start: Time | undefined): boolean {
  return (elapsed(period?.start, start) ?? Infinity) < seconds(1);
}

function openPeriod(
  operator: string,
  type: ConditionType,
  start: Time | undefined,
  { first, source }: Observation,
): ConditionPeriod {
  const told = first.message.slice(first.message.indexOf(first.matched) + first.matched.length);
  const quoted = new RegExp(String.raw`${type} changed from \w+ to \w+ \("(.*?)(?:"\)(?:,|$)|$)`, 's').exec(told)?.[1];
  const observations: Observation[] = [];
  return {
    operator,
    type,
    start,
    status: 'unknown',
    message: (quoted ?? told).replace(/^[:\s]+/, '').replaceAll(String.raw`\n`, '\n'),
    chosen: source.chosen,
    observations,
    evidence: () =>
      distinct([observations[0], observations.at(-1)]).flatMap((observation) => observation.first.evidence.slice(0, 1)),
  };
}

function withPresentState(
  history: ConditionPeriod[],
  type: ConditionType,
  operator: Resource | undefined,
): ConditionPeriod[] {
  const condition = operator?.condition(type);
  if (!operator || !condition) return history;
  const atRest = condition.status === AT_REST[type] || condition.status === 'Unknown' || condition.status === '';
  const beganBefore = ({ start }: ConditionPeriod): boolean => (elapsed(start, condition.since) ?? 0) > seconds(5);
  const current = atRest ? [] : history.filter((period) => period.status === 'unknown' && !beganBefore(period));
  const past = history.filter((period) => !current.includes(period));
  for (const period of past.filter(({ status }) => status === 'unknown')) {
    // lastTransitionTime dates only the latest recovery. An earlier period ends at the last line about it.
    const isLast = atRest && period === history.at(-1) && beganBefore(period);
    Object.assign(period, { status: 'recovered', end: isLast ? condition.since : period.observations.at(-1)?.start });
  }
  return atRest ? past : [...past, presentPeriod(operator, type, condition, current[0])];
}

function presentPeriod(
  operator: Resource,
  type: ConditionType,
  condition: Condition,
  told: ConditionPeriod | undefined,
): ConditionPeriod {
  return {
    operator: operator.name,
    type,
    start: condition.since ?? told?.start,
    status: 'active',
    message: [condition.reason, condition.message].filter(Boolean).join(': ') || (told?.message ?? ''),
    chosen: operator.source.chosen,
    observations: told?.observations ?? [],
    evidence: () => [...condition.citeWhole(), ...(told?.evidence() ?? [])],
  };
}

/** How long it lasted, or has lasted so far. */
export function lengthOf({ start, end, status }: ConditionPeriod, cluster: Cluster): number | undefined {
  return status === 'active' ? cluster.age(start) : elapsed(start, end);
}

/** How long an operator is normally Degraded while one node drains, reboots and returns. */
export const USUAL_DEGRADED_MS = minutes(15);
const PER_FURTHER_REBOOT_MS = minutes(8);
// A pod that was evicted needs this long after its node is back.
const RETURN_MS = minutes(5);
const SEVERAL_REPLICAS_DOWN =
  /\b(?:[2-9]|\d\d+) of \d+ requested instances are unavailable|\b[01] of 3 members are available/;
const ONE_REPLICA_DOWN =
  /\b1 of \d+ requested instances are unavailable|MasterNodesReady|The master nodes not ready|UnhealthyMembers|\b2 of 3 members are available|Missing operand on node/;

export function isOneReplicaDown({ message }: Pick<ConditionPeriod, 'message'>): boolean {
  return ONE_REPLICA_DOWN.test(message) && !SEVERAL_REPLICAS_DOWN.test(message);
}

/** The Degraded periods that planned reboots explain, each with those reboots. */
export function degradedByReboots(cluster: Cluster): Map<ConditionPeriod, Activity[]> {
  const reboots = cluster.activities('reboot');
  const degraded = cluster.derive(conditionPeriods).filter(({ type }) => type === 'Degraded');
  const accounted = degraded.map((period) => [period, rebootsBehind(period, reboots, cluster)] as const);
  return new Map(accounted.filter(([, behind]) => behind.length > 0));
}

function rebootsBehind(period: ConditionPeriod, reboots: Activity[], cluster: Cluster): Activity[] {
  if (SEVERAL_REPLICAS_DOWN.test(period.message)) return [];
  // An operator that is still Degraded is excused only if its message says that one replica is missing.
  if (period.status !== 'recovered' && period.message && !isOneReplicaDown(period)) return [];
  const candidates = isOneReplicaDown(period) ? reboots.filter(({ controlPlane }) => controlPlane !== false) : reboots;
  const behind: Activity[] = [];
  let reached = period.start;
  for (const reboot of candidates) {
    const isRunning = reboot.end === undefined && (cluster.age(reboot.start) ?? 0) <= reboot.usualMs;
    const startsInTime = (elapsed(reached, reboot.start) ?? (isRunning ? 0 : Infinity)) <= minutes(1);
    const carriesOn = isRunning || (elapsed(reached, reboot.end) ?? -Infinity) >= -RETURN_MS;
    if (!startsInTime || !carriesOn) continue;
    behind.push(reboot);
    const remaining = period.status === 'active' ? cluster.age(reboot.end) : elapsed(reboot.end, period.end);
    if (isRunning || (remaining ?? Infinity) <= RETURN_MS) {
      return (lengthOf(period, cluster) ?? 0) <= USUAL_DEGRADED_MS + (behind.length - 1) * PER_FURTHER_REBOOT_MS
        ? behind
        : [];
    }
    reached = reboot.end! + RETURN_MS;
  }
  return [];
}
