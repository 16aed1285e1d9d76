// Joins what the subsystems know of changes, and picks those that bear on a report.
import { compareText, groupBy } from '../model/collections.ts';
import type { Judged, TimedChange } from '../model/diagnosis.ts';
import { entityKey, type Entity } from '../model/entity.ts';
import type { Interval } from '../model/interval.ts';
import { elapsed, hours, latest, minutes, seconds, toIso } from '../model/time.ts';
import type { JoinedCluster } from './cluster/cluster.ts';

const MOST_REPORTED = 10;
const MOST_DRAWN = 1000;
const LEAD_MS = hours(1);
// A controller makes a revision a moment after the write that asked for it.
const SAME_CHANGE_MS = seconds(10);
/** Of several records of one change, the one that tells most comes first. */
const DETAIL: TimedChange['source'][] = ['revision', 'rendered-config', 'managed-fields', 'audit-log'];

/** Every change since the installation, in order of time. */
function changesIn(cluster: JoinedCluster): TimedChange[] {
  const [install] = cluster.activities('install');
  // While it runs, only a change with an author can be told from its work.
  const isOfInstallation = ({ time, by }: TimedChange): boolean =>
    install !== undefined && (install.end === undefined ? !by : time <= install.end);
  const all = cluster.knowledge.subsystems
    .flatMap((subsystem) => cluster.attempt('the list of changes', () => subsystem.changes?.(cluster)) ?? [])
    .filter((change) => toIso(change.time) !== null && !isOfInstallation(change))
    .sort(inOrder);
  return [...groupBy(all, ({ entity }) => entityKey(entity)).values()].flatMap(withRecordsJoined).sort(inOrder);
}

function inOrder(a: TimedChange, b: TimedChange): number {
  return a.time - b.time || compareText(a.description, b.description) || compareText(a.by ?? '', b.by ?? '');
}

/** One write may show as a revision, in managed fields and in the audit log. Only the last knows the user. */
function withRecordsJoined(changes: readonly TimedChange[]): TimedChange[] {
  const groups: TimedChange[][] = [];
  for (const change of changes) {
    const last = groups.at(-1) ?? [];
    const isSame = (other: TimedChange): boolean =>
      Boolean(change.source && other.source) &&
      other.source !== change.source &&
      change.time - other.time <= SAME_CHANGE_MS &&
      // A controller's answer to an edit is another write.
      (!other.routine === !change.routine || [change.source, other.source].includes('revision'));
    if (last.length > 0 && last.every(isSame)) last.push(change);
    else groups.push([change]);
  }
  return groups.map((records) => {
    const [fullest] = records.sort((a, b) => DETAIL.indexOf(a.source) - DETAIL.indexOf(b.source));
    const by = records.findLast((each) => each.by)?.by;
    return { ...fullest!, ...(by && { by }), routine: records.every(({ routine }) => routine) };
  });
}

/**
 * What changed in the hour before the leading harm began or, where there is none, before the input ends. The platform's
 * own routine changes count only on an object that a finding names. The last change to an object at fault counts at any age.
 */
export function changesFor(harmful: readonly Judged[], cluster: JoinedCluster): TimedChange[] {
  const changes = cluster.derive(changesIn);
  const onset = harmful.find(({ start }) => toIso(start) !== null)?.start;
  const moment = onset ?? latest([cluster.now, changes.at(-1)?.time]);
  const keysOf = (entities: Entity[]): Set<string> =>
    new Set(entities.flatMap((each) => [each, cluster.workloadOf(each)]).map(entityKey));
  const named = keysOf(harmful.flatMap(({ entities, defect }) => (defect ? [defect.object, ...entities] : entities)));
  const atFault = new Set(
    harmful
      .filter(({ role }) => role === 'cause')
      .flatMap(({ entities, defect }) => (defect ? [defect.object, ...entities] : entities))
      .map(entityKey),
  );
  const edits = changes.filter(({ description }) => !description.endsWith('created'));
  const lastEdits = new Map(edits.map((change) => [entityKey(change.entity), change]));

  const bearing = changes.flatMap((change) => {
    const key = entityKey(change.entity);
    const lead = elapsed(change.time, moment) ?? Infinity;
    const isRecent = lead >= -minutes(1) && lead <= LEAD_MS;
    const isLastToFault = atFault.has(key) && lastEdits.get(key) === change;
    if (isLastToFault || (isRecent && named.has(key))) return [{ ...change, involved: true as const }];
    return isRecent && !change.routine ? [change] : [];
  });
  const rank = ({ involved }: TimedChange): number => Number(involved ?? false);
  return bearing
    .sort((a, b) => rank(a) - rank(b))
    .slice(-MOST_REPORTED)
    .sort(inOrder);
}

export function changeIntervals(cluster: JoinedCluster): Interval[] {
  return cluster
    .derive(changesIn)
    .filter(({ routine, entity }) => !routine && entity.kind !== 'ClusterVersion')
    .slice(-MOST_DRAWN)
    .map(({ time, entity, description, by, cite }) => ({
      lane: 'changes',
      entity,
      state: by ? `${description} by ${by}` : description,
      level: 'info',
      start: time,
      end: time,
      evidence: cite(),
    }));
}
