import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Activity } from '../../model/interval.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, minutes } from '../../model/time.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { COMPONENT, containerState, ETCD_OPERATORS, etcdctl, isWellNow, MEMBER_RESTARTS } from './context.ts';
import { etcdHistory, hasQuorumNow, isLasting, othersKeptLeader } from './history.ts';
import { entitiesOf, etcdMembers, nameOf, reportedHealth, type EtcdMember } from './members.ts';
import { memberOutages, type MemberOutage } from './outages.ts';
import { memberRemoved, membersAvailable, peerBack, peerLost, type PeerFailure } from './peer-signals.ts';

export const peerUnreachable = defineDiagnosis({
  id: 'etcd/peer-unreachable',
  summary: 'One etcd member is down or cannot be reached by its peers, while the others keep their quorum.',
  component: COMPONENT,
  fix: "Bring the member's host or its etcd container back, or open port 2380 to it. If it is gone for good, replace the member.",
  details:
    'The member at fault is the one that is named, not the one that logs; one that blames all its peers while they are fine is itself cut off. ' +
    'It is expected during a reboot, a new revision and the removal of the bootstrap member, and harmless if the member is back within minutes.',
  signals: [peerLost, peerBack, memberRemoved, membersAvailable, alertFired],
  canBeRoot: true,
  layer: 'request',
  breaks: [degrades(ETCD_OPERATORS)],
  lacks: [ofNodes('hosts')],
  excusedBy: MEMBER_RESTARTS.map((excuse) => ({
    ...excuse,
    when: (activity, finding, cluster) => excuse.when!(activity, finding, cluster) && mayBeAbout(activity, finding),
  })),
  find(cluster) {
    const absences = [...groupBy(cluster.derive(memberOutages), ({ member }) => member).values()].flatMap(joinFlaps);
    const logged = absences.map((outages) => describeOutages(outages, cluster));
    const current = absences.filter((_, index) => logged[index]!.status !== 'recovered').map(([{ member }]) => member);
    const others = [...groupBy(otherAbsences(cluster), ({ member }) => member)]
      .filter(([member]) => !current.includes(member))
      .map(([member, own]) => describeAbsences(member, own, cluster));
    const drafts = [...logged, ...others];
    return drafts.some(({ status }) => status !== 'recovered') ? drafts : [...drafts, ...fromAlert(cluster)];
  },
});

/** One member's restart is no excuse for another's absence. */
function mayBeAbout(activity: Activity, finding: Candidate): boolean {
  if (activity.kind !== 'reboot' && activity.kind !== 'etcd-restart') return true;
  const kind = activity.kind === 'reboot' ? 'Node' : 'EtcdMember';
  const [ours, theirs] = [finding, activity].map(({ entities }) => entities.find((each) => each.kind === kind)?.name);
  return ours === undefined || theirs === undefined || ours === theirs;
}

const PASSING_MS = minutes(5);
const FLAPS = 4;

function joinFlaps(outages: NonEmpty<MemberOutage>): NonEmpty<MemberOutage>[] {
  return incidents(outages, undefined, minutes(5)).flatMap((run) =>
    run.length >= FLAPS ? [run] : run.map((outage): NonEmpty<MemberOutage> => [outage]),
  );
}

const MEANINGS: Record<PeerFailure, string> = {
  refused: 'Its host refuses connections to the peer port, so the host is up and etcd is not running.',
  silent: 'Connections to it get no answer, so its host is down or the network drops them.',
  tls: 'The TLS handshake with it fails.',
  dns: 'Its name does not resolve.',
};

function describeOutages(outages: NonEmpty<MemberOutage>, cluster: Cluster): Draft {
  const { member, back, removed } = outages.at(-1)!;
  const basis = outages.flatMap(({ losses }) => losses);
  const { start, end } = spanOf(outages);
  const lengthMs = elapsed(start, end);
  const report = cluster.derive(reportedHealth).get(member);
  const isSilent = basis.every(({ status }) => status === 'recovered');
  const isOver = Boolean(back ?? removed) || (report?.healthy !== false && (isSilent || report?.healthy === true));
  const failure = basis.findLast(({ fields }) => fields.failure)?.fields.failure;
  const flaps = outages.length > 1;
  const lasted = lengthMs ? ` for ${isOver ? '' : 'at least '}${formatDuration(lengthMs)}` : '';
  const what = flaps ? `Its peers lost it ${outages.length} times` : `Its peers could not reach it${lasted}`;
  const risk = isOver ? '' : ' Losing another member may cost the quorum.';
  return {
    ...describeMember(member, isOver, cluster),
    explanation: `${what}. ${failure ? MEANINGS[failure] : 'They give no reason.'}${risk}`,
    confidence: failure && !flaps && (isOver || cluster.derive(hasQuorumNow)) ? 'high' : 'medium',
    variant: flaps ? 'flapping' : failure,
    basis,
    start,
    end,
    status: statusOf(isOver, report?.healthy === false),
    measurements: { unreachableSeconds: inSeconds(lengthMs), outages: outages.length },
    harmless: harmlessness(outages, isOver || (!failure && isWellNow(member, cluster))),
    ...(removed && !back && { title: `${nameOf(member)} was unreachable when it was removed` }),
  };
}

function statusOf(isOver: boolean, isDownNow: boolean): Draft['status'] {
  if (isOver) return 'recovered';
  return isDownNow ? 'active' : undefined;
}

function harmlessness(outages: NonEmpty<MemberOutage>, isOver: boolean): Draft['harmless'] {
  const [{ start, end, removed }] = outages;
  if (!isOver || outages.length > 1 || (elapsed(start, end) ?? 0) > PASSING_MS) return undefined;
  if (removed) return { why: 'The member was removed from the cluster on purpose.' };
  return { why: 'The member was back within minutes, and etcd tolerates the loss of one.', unless: 'explained' };
}

function describeMember(
  member: EtcdMember,
  isOver: boolean,
  cluster: Cluster,
): Pick<Draft, 'title' | 'entities' | 'next'> {
  return {
    title: `${nameOf(member)} ${isOver ? 'was' : 'is'} unreachable`.replace(/^an/, 'An'),
    entities: entitiesOf(member),
    next: [
      containerState(cluster, member),
      { command: etcdctl(cluster, 'endpoint health --cluster', member), why: 'shows which members answer now' },
    ],
  };
}

interface Absence {
  /** It does not show that the fault is this member's alone. */
  isDoubtful?: boolean;
  member: EtcdMember;
  says: string;
  basis: Observation[];
  evidence: Evidence[];
  chosen: boolean;
}

/** What shows a member to be missing where no peer's log does. */
function otherAbsences(cluster: Cluster): Absence[] {
  const members = cluster.derive(etcdMembers);
  const observed = (member: EtcdMember, says: string, basis: NonEmpty<Observation>): Absence => ({
    member,
    says,
    basis,
    evidence: basis.flatMap(({ first }) => first.evidence),
    chosen: basis[0].source.chosen,
  });
  const counted = cluster
    .observations(membersAvailable)
    .filter(({ status, source }) => status !== 'recovered' && (source.chosen || source.medium === 'state'))
    .flatMap((count) => {
      const says = `The etcd operator finds ${count.fields.available} of ${count.fields.total} members available.`;
      return count.fields.unhealthy.split(' ').map((name) => observed(members.find({ name }), says, [count]));
    })
    .filter(({ member, basis }) => basis[0]!.source.medium === 'state' || !isWellNow(member, cluster));
  const cutOff = cluster
    .derive(etcdHistory)
    .leaderless.filter((period) => period.outcome === 'open' && isLasting(period) && othersKeptLeader(period, cluster))
    .filter(({ seen }) => seen.some(({ status }) => status !== 'recovered'))
    .map(({ member, seen }) => observed(member, 'It finds no leader, though the other members have one.', seen));
  const reports = [...cluster.derive(reportedHealth)];
  const hasQuorum = cluster.derive(hasQuorumNow);
  const checked = reports
    .filter(([, { healthy }]) => !healthy && (hasQuorum || reports.length === 1))
    .map(([member, report]): Absence => {
      const says = hasQuorum
        ? 'It fails a health check, while the others have a quorum.'
        : "It fails a health check. No other member was asked, so the fault may be wider, or lie in the client's flags.";
      return { member, says, basis: [], evidence: [report.cite()], chosen: report.chosen, isDoubtful: !hasQuorum };
    });
  return [...counted, ...cutOff, ...checked];
}

function describeAbsences(member: EtcdMember, absences: NonEmpty<Absence>, cluster: Cluster): Draft {
  const basis = absences.flatMap((each) => each.basis);
  return {
    ...describeMember(member, false, cluster),
    explanation: distinct(absences.map(({ says }) => says)).join(' '),
    confidence: 'medium',
    basis,
    chosen: absences[0].chosen,
    canBeRoot: absences.some(({ isDoubtful }) => !isDoubtful),
    status: isNonEmpty(basis) ? undefined : 'active',
    evidence: absences.flatMap(({ evidence }) => evidence),
    missing: [`the log of ${nameOf(member)}`],
  };
}

function fromAlert(cluster: Cluster): Draft[] {
  return firing(cluster, 'etcdMembersDown')
    .slice(0, 1)
    .map((alert) => ({
      ...alert,
      ...describeMember({}, false, cluster),
      explanation: 'The alert etcdMembersDown is firing. Nothing else in the input tells which member it means.',
      confidence: 'low',
    }));
}
