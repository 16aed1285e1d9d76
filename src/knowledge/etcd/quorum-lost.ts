import type { Cluster } from '../../model/cluster.ts';
import { distinct, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, minutes, overlap, seconds } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { durationOf, incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { ofCluster } from '../shared/needs.ts';
import { clientError } from './brief-unavailability.ts';
import { COMPONENT, containerState } from './context.ts';
import {
  ELECTION_OBJECTIVE_MS,
  etcdHistory,
  hasQuorumNow,
  isLasting,
  othersKeptLeader,
  type LeaderlessPeriod,
} from './history.ts';
import { entitiesOf, etcdMembers, reportedHealth, type EtcdMember } from './members.ts';
import { memberOutages } from './outages.ts';
import { membersAvailable } from './peer-signals.ts';
import { campaign, leaderLost, stuckWithoutLeader } from './raft-signals.ts';

export const quorumLost = defineDiagnosis({
  id: 'etcd/quorum-lost',
  summary: 'A majority of the etcd members is down or cut off, so there is no leader and nothing can be written.',
  component: COMPONENT,
  fix: 'Bring a majority of the members back. If their data is gone, restore one from a backup and add the others anew.',
  details:
    'A member that is cut off logs the same elections, so this is not reported where another member kept its leader or passes a health check. ' +
    'A leader within 30 s is an ordinary election. Slow reads meanwhile wait for a leader, not for the disk. Two members tolerate no loss.',
  signals: [leaderLost, campaign, stuckWithoutLeader, membersAvailable, clientError, alertFired],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: [ofCluster('stores')],
  excusedBy: [{ activity: 'install', scope: 'cluster', when: (_, finding) => finding.status === 'recovered' }],
  find(cluster) {
    const periods = cluster.derive(etcdHistory).leaderless.filter((s) => isLasting(s) && !othersKeptLeader(s, cluster));
    const logged = incidents(periods, undefined, minutes(2)).map((together) => describePeriods(together, cluster));
    if (logged.some(({ status }) => status !== 'recovered') || cluster.derive(hasQuorumNow)) return logged;
    const indirect =
      fromCounts(cluster) ?? fromPeers(cluster) ?? (logged.length > 0 ? undefined : fromClients(cluster));
    return indirect ? [...logged, indirect] : logged;
  },
});

function describe(cluster: Cluster, missing: EtcdMember[], isOver = false): Pick<Draft, 'title' | 'entities' | 'next'> {
  const names = distinct(missing.map(({ label }) => label));
  const who = names.length > 0 ? `: ${listOf(names)} dropped out` : '';
  return {
    title: `etcd ${isOver ? 'was' : 'is'} without a quorum${who}`,
    entities: missing.flatMap(entitiesOf),
    next: (missing.length > 0 ? missing.slice(0, 2) : [undefined]).map((member) => containerState(cluster, member)),
  };
}

function describePeriods(periods: NonEmpty<LeaderlessPeriod>, cluster: Cluster): Draft {
  const span = spanOf(periods);
  const seen = periods.flatMap((period) => period.seen);
  const outages = cluster
    .derive(memberOutages)
    .filter((outage) => overlap(outage, span, seconds(15)) !== false)
    .filter(({ member }) => !periods.some((period) => period.member === member));
  const elected = periods.findLast((period) => period.elected)?.elected;
  const isOver = periods.every(({ outcome }) => outcome !== 'open') && elected !== undefined;
  const lengthMs = elapsed(span.start, span.end);
  const lasted = lengthMs ? ` for ${isOver ? '' : 'at least '}${formatDuration(lengthMs)}` : '';
  const missing = distinct(outages.map(({ member }) => member));
  const basis: Observation[] = [...seen, ...outages.flatMap(({ losses }) => losses)];
  const hasDeeperCause = basis.some(({ fields }) => fields.failure === 'tls' || fields.failure === 'dns');
  const campaigned = seen.some(({ signal }) => signal === campaign.id);
  return {
    ...describe(cluster, missing, isOver),
    ...span,
    explanation: `No election was won${lasted}, so no write and no consistent read could succeed and the API server could not work.${isOver ? ' Then a leader was elected.' : ''}`,
    confidence: missing.length > 0 && campaigned && !hasDeeperCause ? 'high' : 'medium',
    basis,
    status: isOver ? 'recovered' : undefined,
    measurements: { leaderlessSeconds: inSeconds(lengthMs), unreachableMembers: missing.length },
    missing: missing.length > 0 ? [] : ["the other etcd members' logs"],
  };
}

/** The operator, etcdctl or an alert has counted too few members. */
function fromCounts(cluster: Cluster): Draft | undefined {
  const members = cluster.derive(etcdMembers);
  const counted = cluster.observations(membersAvailable).findLast(({ status }) => status !== 'recovered');
  if (counted) {
    const { available, total, unhealthy } = counted.fields;
    const missing = unhealthy.split(' ').map((name) => members.find({ name }));
    const explanation = `The etcd operator finds ${available} of ${total} members available, which is no majority.`;
    return { ...describe(cluster, missing), explanation, confidence: 'medium', basis: [counted] };
  }
  const failed = [...cluster.derive(reportedHealth)].filter(([, { healthy }]) => !healthy);
  if (failed.length >= 2 || failed.some(([, { error }]) => error?.includes('no leader'))) {
    return {
      ...describe(cluster, []),
      entities: failed.flatMap(([member]) => entitiesOf(member)),
      explanation:
        'No member passes the health check of etcdctl, which needs a quorum. Wrong client certificates fail it in the same way.',
      confidence: failed.some(([, { error }]) => error?.includes('no leader')) ? 'medium' : 'low',
      chosen: failed[0]![1].chosen,
      evidence: failed.map(([, report]) => report.cite()),
    };
  }
  const [alert] = firing(cluster, 'etcdInsufficientMembers', 'etcdNoLeader');
  if (!alert) return undefined;
  const explanation = `The alert ${alert.name} is firing. No member's log confirms it.`;
  return { ...alert, ...describe(cluster, []), explanation, confidence: 'low' };
}

/** An excerpt without the elections, in which a majority is still unreachable at the end. */
function fromPeers(cluster: Cluster): Draft | undefined {
  const away = cluster
    .derive(memberOutages)
    .filter(({ back, removed, losses }) => !back && !removed && losses.some((c) => c.status !== 'recovered'))
    .filter(({ losses }) => losses.some(({ fields }) => fields.failure));
  const missing = distinct(away.map(({ member }) => member));
  const size = Math.max(3, cluster.derive(etcdMembers).all.filter(({ id }) => id).length);
  if (missing.length * 2 <= size) return undefined;
  return {
    ...describe(cluster, missing),
    explanation: `${missing.length} of ${size} members cannot be reached. Either they are down, or the member that says so is itself cut off.`,
    confidence: 'medium',
    basis: away.flatMap(({ losses }) => losses),
    missing: ["the other etcd members' logs"],
  };
}

function fromClients(cluster: Cluster): Draft | undefined {
  const refusals = cluster
    .observations(clientError)
    .filter(({ fields, status }) => fields.error === 'no leader' && status !== 'recovered');
  if (!isNonEmpty(refusals) || (durationOf(refusals) ?? 0) <= ELECTION_OBJECTIVE_MS) return undefined;
  return {
    ...describe(cluster, []),
    explanation: `For ${formatDuration(durationOf(refusals)!)} etcd answered its clients that it has no leader.`,
    confidence: 'low',
    basis: refusals,
    missing: ["the etcd members' logs"],
  };
}
