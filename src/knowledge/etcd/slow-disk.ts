import type { Cluster } from '../../model/cluster.ts';
import { groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { formatDuration, minutes, overlap, seconds } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { onNode } from '../shared/commands.ts';
import { countOf, incidents } from '../shared/episodes.ts';
import { degrades, ofCluster } from '../shared/needs.ts';
import { COMPONENT, ETCD_OPERATORS, MEMBER_RESTARTS, SLOW_DISK_TIMING } from './context.ts';
import { defragmenting, lateHeartbeat, slowRequest, slowSync, syncMeasured, type Delay } from './disk-signals.ts';
import { entitiesOf, etcdMembers, nameOf, type EtcdMember } from './members.ts';

type Delays = Observation<Delay>[];

export const slowDisk = defineDiagnosis({
  id: 'etcd/slow-disk',
  summary: "An etcd member's disk is slow to sync, so its writes and heartbeats are late.",
  component: COMPONENT,
  fix: 'Give etcd a disk of its own whose fsync takes under 10 ms at the 99th percentile, and move other I/O off it.',
  details:
    'Only a slow sync proves it. Late heartbeats alone may be a starved CPU. Slow requests alone are no proof: ' +
    'they also come with large responses, defragmentation and a lost leader, and healthy clusters log hundreds under a second.',
  signals: [slowSync, syncMeasured, lateHeartbeat, slowRequest, defragmenting, alertFired],
  canBeRoot: true,
  layer: 'request',
  breaks: [ofCluster('stores', { ...SLOW_DISK_TIMING, when: ({ canBeRoot }) => canBeRoot }), degrades(ETCD_OPERATORS)],
  excusedBy: MEMBER_RESTARTS.map((excuse) => ({
    ...excuse,
    when: (activity, finding, cluster) => finding.variant !== 'slow-sync' && excuse.when!(activity, finding, cluster),
  })),
  find(cluster) {
    const members = cluster.derive(etcdMembers);
    const delays = [slowSync, syncMeasured, lateHeartbeat, slowRequest].flatMap((each) => cluster.observations(each));
    const logged = [...groupBy(delays, ({ source }) => members.writerOf(source))].flatMap(([member, own]) =>
      incidents(own, undefined, minutes(5)).map((run) => describeSlowness(member, run, cluster)),
    );
    const isShown = logged.some(({ variant, harmless }) => variant === 'slow-sync' && !harmless);
    return isShown ? logged : [...logged, ...fromAlerts(cluster)];
  },
});

function longestOf(delays: Delays): number {
  return Math.max(0, ...delays.map(({ peak }) => peak!.fields.tookMs));
}

function describeSlowness(member: EtcdMember, delays: NonEmpty<Observation<Delay>>, cluster: Cluster): Draft {
  const of = (...ids: string[]): Delays => delays.filter(({ signal }) => ids.includes(signal));
  const [syncs, heartbeats, requests] = [of(slowSync.id, syncMeasured.id), of(lateHeartbeat.id), of(slowRequest.id)];
  const common = {
    entities: entitiesOf(member),
    measurements: {
      slowSyncs: countOf(syncs),
      longestSyncMs: isNonEmpty(syncs) ? Math.round(longestOf(syncs)) : undefined,
      lateHeartbeats: countOf(heartbeats),
      slowRequests: countOf(requests),
      longestRequestMs: Math.round(longestOf(requests)),
    },
    next: nextSteps(cluster, member.node),
  };
  if (isNonEmpty(syncs)) return { ...common, ...describeSyncs(member, syncs, [...heartbeats, ...requests]) };
  const defragmented = cluster.observations(defragmenting).some((each) => overlap(each, delays[0], minutes(1)) ?? true);
  const draft = isNonEmpty(heartbeats)
    ? describeHeartbeats(member, heartbeats, requests)
    : describeRequests(member, requests);
  const why = 'The member was being defragmented, which blocks it meanwhile.';
  return { ...common, ...draft, ...(defragmented && { harmless: { why } }) };
}

function describeSyncs(member: EtcdMember, syncs: NonEmpty<Observation<Delay>>, others: Delays): Draft {
  const [count, longest] = [countOf(syncs), longestOf(syncs)];
  const measured = syncs.some(({ signal }) => signal === syncMeasured.id);
  const lasting = measured || count >= 3 || longest >= seconds(5);
  const chosen = syncs[0].source.chosen && (count > 1 || countOf(others) > 1 || longest >= seconds(2));
  const what = measured
    ? `A sync was measured at ${formatDuration(longest)}`
    : `${plural(count, 'sync')} of its write-ahead log took over a second, the longest ${formatDuration(longest)}`;
  return {
    title: `The disk of ${nameOf(member)} is slow`,
    explanation: `${what}; etcd needs under 10 ms. Every write waits for such a sync, and so do a leader's heartbeats.`,
    confidence: lasting && !measured ? 'high' : 'medium',
    variant: 'slow-sync',
    basis: [...syncs, ...others],
    harmless: lasting || chosen ? undefined : { why: 'A slow sync or two, and nothing came of it.', unless: 'harm' },
  };
}

function describeHeartbeats(member: EtcdMember, heartbeats: Delays, requests: Delays): Draft {
  const [count, longest] = [countOf(heartbeats), longestOf(heartbeats)];
  // One line is written for each follower, and followers wait a second before they call an election.
  const worst = Math.max(longest, longestOf(requests));
  // An excerpt holds a few lines of many, so there a long delay or a high count is enough.
  const serious = heartbeats[0]!.source.chosen
    ? worst >= seconds(1) || (count >= 6 && worst >= seconds(0.5))
    : count >= 6 && worst >= seconds(1);
  return {
    title: `The heartbeats of ${nameOf(member)} are late`,
    explanation: `They were late ${plural(count, 'time')}, by up to ${formatDuration(longest)}. No slow sync is logged, so the CPU may be as much to blame as the disk.`,
    confidence: 'low',
    variant: 'late-heartbeats',
    basis: [...heartbeats, ...requests],
    harmless: serious ? undefined : { why: 'Too few and too short to cost the leadership.', unless: 'linked' },
  };
}

function describeRequests(member: EtcdMember, requests: Delays): Draft {
  const [count, longest] = [countOf(requests), longestOf(requests)];
  // The bar is higher for a gather: it has the whole log, and would show a slow sync if there had been one.
  const chosen = requests[0]!.source.chosen;
  const serious = chosen ? longest >= seconds(1) && count >= 3 : longest >= seconds(5) && count >= 100;
  const why = 'etcd warns of any request over 100 ms; with no slow sync or late heartbeat, that is ordinary.';
  return {
    title: `Requests to ${nameOf(member)} were slow`,
    explanation: `${plural(count, 'request')} took longer than etcd expects${longest > 0 ? `, up to ${formatDuration(longest)}` : ''}. That alone does not show a slow disk: load or a missing leader does the same.`,
    confidence: 'low',
    variant: 'slow-requests',
    basis: requests,
    canBeRoot: false,
    harmless: serious ? undefined : { why },
  };
}

function nextSteps(cluster: Cluster, node: string | undefined): Draft['next'] {
  return [
    {
      command: onNode(cluster, node, 'cat /proc/pressure/io /proc/pressure/cpu /proc/diskstats'),
      why: 'shows whether the host waits for its disk or for its CPU; see also etcd_disk_wal_fsync_duration_seconds',
    },
  ];
}

function fromAlerts(cluster: Cluster): Draft[] {
  const alerts = firing(cluster, 'etcdHighFsyncDurations', 'etcdHighCommitDurations');
  return [...groupBy(alerts, ({ labels }) => labels.pod).values()].map(([alert]) => {
    const member = cluster.derive(etcdMembers).all.find(({ pod }) => pod && pod.name === alert.labels.pod) ?? {};
    return {
      ...alert,
      title: `The disk of ${nameOf(member)} is slow`,
      explanation: `The alert ${alert.name} is firing: syncs have been slow at the 99th percentile for ten minutes or more.`,
      confidence: 'medium',
      variant: 'slow-sync',
      entities: entitiesOf(member),
      next: nextSteps(cluster, member.node),
    };
  });
}
