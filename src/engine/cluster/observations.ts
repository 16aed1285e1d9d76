// Places episodes in the cluster: completes their times, finds their pod and node, and says whether they still go on.
import { harmTo } from '../../graph/harm.ts';
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Episode, Observation, Source } from '../../model/observation.ts';
import type { Status } from '../../model/report.ts';
import { DEFAULT_QUIET_MS } from '../../model/signal.ts';
import { byStart, earliest, elapsed, latest, minutes, seconds, type Time } from '../../model/time.ts';
import type { ScannedLog } from '../scan/harvest.ts';
import type { Calendar } from './calendar.ts';

export interface FoundEpisode {
  episode: Episode;
  log?: ScannedLog;
}

export function placeEpisodes(found: readonly FoundEpisode[], cluster: Cluster, calendar: Calendar): Observation[] {
  const observations = found.map((each) => place(each, cluster, calendar)).sort(inFixedOrder);
  // A bundle repeats itself: a kubelet's line is in two journals, a log in its rotated part and its retry.
  const seen = new Set<string>();
  const witnessed = new Set(
    observations.flatMap(({ source, first }) => (source.chosen && !source.hearsay ? [first.matched] : [])),
  );
  return observations.filter(({ start, first, source, subject, count }) => {
    // A person who quotes a line that is there anyway adds nothing to it.
    if (source.hearsay && witnessed.has(first.matched)) return false;
    if (start === undefined || source.chosen) return true;
    const identity = `${start}|${count}|${source.medium}|${subject?.name}|${source.container}|${first.message}`;
    return seen.size < seen.add(identity).size;
  });
}

// Episodes of one file are found in its order, which the sort keeps.
function inFixedOrder(a: Observation, b: Observation): number {
  return byStart(a, b) || a.source.input - b.source.input || compareText(a.source.file, b.source.file);
}

function place({ episode, log }: FoundEpisode, cluster: Cluster, calendar: Calendar): Observation {
  const { source } = episode;
  const settle = (time: Time | undefined): Time | undefined => calendar.settle(time, source);
  const { signal, key, count, first, last, peak } = episode;
  first.time = settle(first.time);
  if (last !== first) last.time = settle(last.time);
  if (peak && peak !== first && peak !== last) peak.time = settle(peak.time);
  // A run that crosses New Year has its ends swapped until it has a year.
  const ends = [settle(episode.start), settle(episode.end)];
  const pod = podOf(source, cluster);
  const node = nodeOf(source, pod, cluster);
  const about = source.about?.kind === 'Test' ? undefined : source.about;
  const subject = (about?.kind === 'Pod' ? pod : about) ?? pod ?? (node ? entity('Node', node) : undefined);
  const start = earliest(ends);
  const end = latest(ends);
  const status = statusOf({ source, start, end, count, pod }, log?.continuous ? settle(log.end) : undefined, cluster);
  return {
    signal,
    key,
    source,
    count,
    start,
    end,
    first,
    last,
    peak,
    fields: first.fields,
    pod,
    node,
    subject,
    status,
  };
}

function podOf(source: Source, cluster: Cluster): Entity | undefined {
  const writer = source.pod && !source.quoted ? entity('Pod', source.pod, source.namespace) : undefined;
  const isAboutAnother = source.about && source.about.kind !== 'Test';
  const pod = isAboutAnother ? source.about : writer;
  if (pod?.kind !== 'Pod') return undefined;
  return pod.namespace ? pod : entity('Pod', pod.name, cluster.get(pod)?.namespace);
}

function nodeOf(source: Source, pod: Entity | undefined, cluster: Cluster): string | undefined {
  const subject = pod ?? source.about;
  const known = subject && cluster.nodeOf(subject);
  return known ?? (source.node && !source.quoted ? cluster.nodeNamed(source.node) : undefined);
}

// The API server lets a repeating event through about every five minutes.
const EVENT_SILENCE_MS = minutes(11);
const EXCERPT_SILENCE_MS = minutes(10);

type Placed = Pick<Observation, 'source' | 'start' | 'end' | 'count' | 'pod'>;

function statusOf(observation: Placed, logEnd: Time | undefined, cluster: Cluster): Status {
  const { source, start, end, count, pod } = observation;
  if (source.medium === 'state' && !source.quoted) return 'active';
  if (pod && isOutlived(observation, pod, cluster)) return 'recovered';
  const age = cluster.age(end);
  const silenceInLog = elapsed(end, logEnd);
  if (source.chosen) {
    if (end !== undefined && end < 0) return -end <= EVENT_SILENCE_MS ? 'active' : 'unknown';
    return silenceInLog !== undefined && silenceInLog > EXCERPT_SILENCE_MS ? 'recovered' : 'unknown';
  }
  if (age === undefined) return 'unknown';
  // What a container said just before it died still holds while it waits to be started again.
  const wasLastWords = source.medium === 'termination' || (silenceInLog ?? Infinity) <= minutes(2);
  if (wasLastWords && pod && age <= 2 * DEFAULT_QUIET_MS && isDown(pod, cluster)) return 'active';
  const period = count > 2 ? (elapsed(start, end) ?? 0) / (count - 1) : minutes(1);
  const longest = source.medium === 'event' ? EVENT_SILENCE_MS : DEFAULT_QUIET_MS;
  const throttled = source.medium === 'event' && count > 20;
  return age <= (throttled ? longest : Math.min(Math.max(3 * period, seconds(90)), longest)) ? 'active' : 'recovered';
}

// A probe that fails just as the container turns ready is reported a moment later.
const REPORT_DELAY_MS = seconds(2);

/** State outranks history: whether the pod is gone, or became ready after this and has stayed so. */
function isOutlived({ source, end }: Placed, pod: Entity, cluster: Cluster): boolean {
  const state = podState(pod, cluster);
  // A log in a paste may be of a pod that came after the table.
  if (state === 'gone') return source.medium === 'event' || !source.chosen;
  const resource = state === 'well' ? cluster.get(pod) : undefined;
  if (!resource || harmTo(pod, cluster).some(({ shownBy }) => shownBy === resource)) return false;
  const isLater = (elapsed(end, resource.condition('Ready')?.since) ?? -Infinity) >= -REPORT_DELAY_MS;
  // In a pod's first seconds, a call that is retried has had no time to show again.
  return isLater && (source.medium === 'event' || (cluster.age(end) ?? 0) >= seconds(30));
}

function isDown(pod: Entity, cluster: Cluster): boolean {
  const resource = cluster.get(pod);
  const finished = /^(?:Succeeded|Failed)$/.test(resource?.string('status', 'phase') ?? '');
  return !finished && resource?.condition('Ready')?.status === 'False';
}
