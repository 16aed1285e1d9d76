// When a backend did not answer the monitor, and what the cluster was doing then.
import { parseMonitorLine } from '../../formats/monitor.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, sumBy } from '../../model/collections.ts';
import { sameEntity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Interval } from '../../model/interval.ts';
import type { CitedText } from '../../model/observation.ts';
import { formatDuration, formatTime, overlap, seconds, type Span } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { monitorIntervals } from './monitor.ts';
import { infrastructure, type Ownership } from './ownership.ts';

interface Work extends Span {
  description: string;
  evidence?: Evidence;
}

export interface Disruption {
  text: string;
  evidence: Evidence[];
  measurements: Record<string, number>;
  /** Set where the fault lies outside the cluster. */
  owner?: Ownership;
}

// A load balancer takes a few probes to notice that a backend has gone, or is back.
const SLACK_MS = seconds(15);
/** The monitor also polls servers that have nothing to do with the cluster, to test its own network. */
const OUTSIDE = /network-liveness/;

export function isDisruptionTest(name: string): boolean {
  return /\bdisruption\/\S+.* should be available|remains? available|should be available throughout/.test(name);
}

/** `quoted` is the output of the failed tests, which names the backends. */
export function describeDisruption(quoted: readonly CitedText[], cluster: Cluster): Disruption | undefined {
  const backends = new Set(quoted.map(({ text }) => backendIn(text)));
  const intervals = cluster.derive(monitorIntervals);
  const all = intervals.filter(({ entity }) => entity.kind === 'Backend');
  const outages = all.filter(({ entity }) => backends.has(entity.name));
  if (outages.length === 0) return undefined;
  const lengthOf = (some: Interval[]): number =>
    sumBy(some, ({ start, end = start }) => Math.max(end - start, seconds(1)));
  const total = lengthOf(outages);
  const during = (span: Span): Interval[] => outages.filter((outage) => overlap(outage, span, SLACK_MS));

  const ownNetwork = all.filter(({ entity }) => OUTSIDE.test(entity.name));
  const unseen = lengthOf(distinct(ownNetwork.flatMap(during)));
  const works = [...groupBy(workIn(intervals, cluster), ({ description }) => description).values()]
    .map((alike) => ({
      ...alike.find((work) => during(work).length > 0)!,
      ms: lengthOf(distinct(alike.flatMap(during))),
    }))
    .filter(({ ms }) => ms > 0)
    .sort((a, b) => b.ms - a.ms)
    .slice(0, 3);
  const isOutside = unseen > total / 2;
  const shares = works.map(({ ms, description }) => `${formatDuration(ms)} fell in ${description}`);
  const inCluster =
    shares.length > 0
      ? `Of that, ${listOf(shares)}.`
      : 'The input shows no reboot, API server shutdown or node fault at those times.';
  const when = isOutside
    ? `For ${formatDuration(unseen)} of that the monitor could not reach servers outside the cluster either, so its own network was at fault.`
    : inCluster;
  const names = listOf(distinct(outages.map(({ entity }) => entity.name)));
  return {
    text: `${names} did not answer for ${formatDuration(total)} in all, in ${plural(outages.length, 'spell')} from ${formatTime(outages[0]!.start)}. ${when}`,
    evidence: distinct([
      outages[0]!.evidence,
      ...(isOutside ? [ownNetwork[0]!] : works).map(({ evidence }) => evidence),
    ]),
    measurements: { disruptedSeconds: Math.round(total / 1000) },
    owner: isOutside ? infrastructure('build cluster') : undefined,
  };
}

function backendIn(line: string): string | undefined {
  const keys = parseMonitorLine(line)?.keys;
  return keys?.['backend-disruption-name'] ?? keys?.disruption;
}

/**
 * The planned work and node faults that an outage may fall in. An install or upgrade is left out, as it spans every
 * outage.
 */
function workIn(intervals: readonly Interval[], cluster: Cluster): Work[] {
  const planned = cluster.activities('reboot', 'revision', 'etcd-restart', 'apiserver-restart');
  const isPlanned = (interval: Interval): boolean =>
    planned.some((work) => work.entities.some((each) => sameEntity(each, interval.entity)) && overlap(work, interval));
  const monitored = intervals.filter(
    ({ entity, lane }) => lane === 'nodes' || (lane === 'apiserver' && entity.kind === 'Pod'),
  );
  return [
    ...planned.map((work) => ({ ...work, evidence: work.evidence[0] })),
    ...monitored
      .filter((each) => !isPlanned(each))
      .map((each) => ({ ...each, description: `the ${each.state} of ${each.entity.name}` })),
  ];
}
