// Metrics with a known meaning, such as etcd's sync time. They confirm a finding, refute it, or make one where no log
// has.
import type { Cluster } from '../../../model/cluster.ts';
import { addNew, append, type NonEmpty } from '../../../model/collections.ts';
import type { Diagnosis, Draft } from '../../../model/diagnosis.ts';
import { entityKey, qualifiedName, type Entity } from '../../../model/entity.ts';
import { formatMeasured, UNDATED, type Measure } from '../../../model/metrics.ts';
import { earliest, latest, minutes, overlap, type Span } from '../../../model/time.ts';
import { chartOf, citeRise, describeRise, labelOf, lastRun, median, type Rise } from './rises.ts';
import { limitOf, NEAR_LIMIT, tracksOf, type Track } from './tracks.ts';

export interface Threshold {
  measure: Measure;
  /** From this value on, it confirms a finding. */
  confirmsAt(track: Track, cluster: Cluster): number | undefined;
  /** From this value on, it is a finding by itself. It is the level of the upstream alert. */
  alarmsAt?: number;
  /** A track that covers a finding's time and stays below this refutes it. */
  refutesBelow?: number;
  /** If set, a track is a finding by itself only while it climbs, and is reported as a risk with this sentence. */
  risk?: string;
  title(name: string): string;
  variant: string;
  kind?: string;
}

const slowDisk = { title: (name: string) => `The disk of the etcd member on ${name} is slow`, variant: 'slow-sync' };
// etcd's FAQ asks for 10 ms and 25 ms.
export const ETCD_SYNC: Threshold = {
  measure: 'etcd-sync',
  confirmsAt: () => 0.02,
  alarmsAt: 0.5,
  refutesBelow: 0.01,
  ...slowDisk,
};
export const ETCD_COMMIT: Threshold = { measure: 'etcd-commit', confirmsAt: () => 0.05, alarmsAt: 0.25, ...slowDisk };
export const ETCD_PEERS: Threshold = {
  measure: 'etcd-peers',
  confirmsAt: () => 0.05,
  alarmsAt: 0.15,
  title: (name) => `The etcd member on ${name} reaches its peers slowly`,
  variant: 'slow',
};
export const ETCD_ELECTIONS: Threshold = {
  measure: 'etcd-elections',
  confirmsAt: () => Number.MIN_VALUE,
  alarmsAt: Number.MIN_VALUE,
  title: () => 'etcd changed its leader repeatedly',
  variant: 'unplanned',
};
export const API_LATENCY: Threshold = {
  measure: 'api-latency',
  confirmsAt: () => 0.3,
  alarmsAt: 1,
  title: () => 'The API server answers slowly',
  variant: 'timing-out',
};
export const API_REJECTIONS: Threshold = {
  measure: 'api-rejections',
  confirmsAt: () => 0.1,
  alarmsAt: 1,
  title: () => 'The API server rejects requests as too many',
  variant: 'rejecting',
};
export const MEMORY: Threshold = {
  measure: 'memory',
  confirmsAt: (track, cluster) => track.unit && NEAR_LIMIT * (limitOf(track, 'memory', cluster)?.amount ?? Infinity),
  risk: 'It will be killed when it gets there.',
  title: (name) => `The memory of ${name} is climbing to its limit`,
  variant: 'climbing',
};
const filling = {
  measure: 'disk-use',
  confirmsAt: () => 0.85,
  risk: 'Writes will fail when it is full.',
  variant: 'filling',
} as const;
export const NODE_DISK: Threshold = { ...filling, kind: 'Node', title: (name) => `The disk of ${name} is filling up` };
export const VOLUME: Threshold = {
  ...filling,
  kind: 'PersistentVolumeClaim',
  title: (name) => `The volume of claim ${name} is filling up`,
};

/** The diagnosis, with its findings checked against these metrics. */
export function measured(diagnosis: Diagnosis, ...thresholds: Threshold[]): Diagnosis {
  return {
    ...diagnosis,
    find(cluster) {
      const drafts = diagnosis.find(cluster);
      for (const threshold of cluster.series.length > 0 ? thresholds : []) weigh(drafts, threshold, cluster);
      return drafts;
    },
  };
}

function weigh(drafts: Draft[], threshold: Threshold, cluster: Cluster): void {
  const byEntity = new Map<string, NonEmpty<Draft>>();
  const general: Draft[] = [];
  const add = (draft: Draft): void => {
    const keys = subjectsOf(draft, cluster).map(entityKey);
    if (keys.length === 0 || /^(?:api|etcd-elections)/.test(threshold.measure)) general.push(draft);
    else for (const key of new Set(keys)) append(byEntity, key, draft);
  };
  for (const draft of drafts) add(draft);
  const weighed = new Set<Draft>();
  for (const track of tracksOf(threshold.measure, cluster, threshold.measure === 'memory' ? 'container' : 'whole')) {
    if (threshold.kind && track.of?.kind !== threshold.kind) continue;
    const about = [...general, ...(track.of ? (byEntity.get(entityKey(track.of)) ?? []) : drafts)];
    const level = threshold.confirmsAt(track, cluster) ?? Infinity;
    const high = lastRun(track, level);
    const during = about.filter((draft) => high && overlap(spanOf(draft), spanOfRise(high), minutes(5)) !== false);
    for (const draft of during) if (addNew(weighed, draft)) confirm(draft, high!);
    if (!high && track.of) for (const draft of byEntity.get(entityKey(track.of)) ?? []) refute(draft, track, threshold);
    const alarm = threshold.risk ? high && isClimbing(track) && high : lastRun(track, threshold.alarmsAt ?? Infinity);
    if (!alarm || during.some(({ harmless }) => !harmless) || (threshold.risk && alarm.end !== undefined)) continue;
    const own = describeAlarm(alarm, threshold);
    drafts.push(own);
    weighed.add(own);
    add(own);
  }
}

function subjectsOf({ entities = [], basis = [] }: Draft, cluster: Cluster): Entity[] {
  const named = [...entities, ...(entities.length > 0 ? [] : basis.map(({ subject }) => subject))];
  return named.flatMap((each) => (each?.name ? [each.kind === 'Pod' ? cluster.workloadOf(each) : each] : []));
}

function spanOf({ start, end, basis = [], status }: Draft): Span {
  const last = status === 'active' ? Number.MAX_SAFE_INTEGER : (end ?? latest(basis.map((each) => each.end)));
  return { start: start ?? earliest(basis.map((each) => each.start)), end: last };
}

function spanOfRise({ start, end, track }: Rise): Span {
  return start === UNDATED ? {} : { start, end: end ?? track.points.at(-1)!.time };
}

function confirm(draft: Draft, rise: Rise): void {
  draft.explanation += ` ${describeRise(rise)}`;
  draft.charts = [...(draft.charts ?? []), ...chartOf(rise)];
  draft.measuredAt = [...(draft.measuredAt ?? []), ...citeRise(rise)];
  if (!draft.harmless) draft.confidence = 'high';
}

function refute(draft: Draft, track: Track, { refutesBelow = -Infinity }: Threshold): void {
  const { start, end = start } = spanOf(draft);
  if (start === undefined || track.points[0]!.time > start || track.points.at(-1)!.time < end!) return;
  const worst = Math.max(...track.points.map(({ value }) => value));
  if (worst >= refutesBelow) return;
  draft.explanation += ` But the ${labelOf(track)} stayed at or below ${formatMeasured(worst, track.unit)}.`;
  draft.measuredAt = [...(draft.measuredAt ?? []), track.cite(start)];
  draft.confidence = 'low';
}

/** Each third is higher than the one before. */
function isClimbing({ points }: Track): boolean {
  const third = Math.floor(points.length / 3);
  const [early, middle, late] = [0, third, 2 * third].map((from) => median(points.slice(from, from + third)));
  return third >= 2 && middle! > early! * 1.01 && late! > middle! * 1.01;
}

function describeAlarm(rise: Rise, { title, variant, risk }: Threshold): Draft {
  const { track, start, end } = rise;
  const isSnapshot = track.points.length === 1;
  const status = end === undefined ? 'active' : 'recovered';
  return {
    title: title(track.of ? qualifiedName(track.of) : 'its host'),
    explanation: `${describeRise(rise)}${isSnapshot ? ' That is over the whole life of the process.' : ''}`,
    confidence: 'medium',
    variant,
    status: isSnapshot ? 'unknown' : status,
    start: isSnapshot ? undefined : start,
    end,
    chosen: track.chosen,
    latent: risk,
    entities: [track.of],
    evidence: citeRise(rise),
    charts: chartOf(rise),
  };
}
