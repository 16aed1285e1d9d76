// Each member's absences, as its peers saw them.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Observation } from '../../model/observation.ts';
import type { Evidence } from '../../model/evidence.ts';
import { elapsed, minutes, overlap, seconds, type Span } from '../../model/time.ts';
import { spanOf } from '../shared/episodes.ts';
import { etcdHistory } from './history.ts';
import { etcdMembers, type EtcdMember } from './members.ts';
import { memberRemoved, peerBack, peerLost, type PeerLostFields } from './peer-signals.ts';
import { isLasting, othersKeptLeader } from './quorum.ts';

export interface QuorumOutage extends Span {
  member: EtcdMember;
  complaints: NonEmpty<Observation<PeerLostFields>>;
  back?: Observation;
  removed?: Observation;
}

// The prober reports its last result, which can be this old when the peer is already back.
const STALE_PROBE_MS = seconds(35);

/** Use it through `cluster.derive`. */
export function memberOutages(cluster: Cluster): QuorumOutage[] {
  const members = cluster.derive(etcdMembers);
  const aboutPeer = <T extends Observation<{ peer: string }>>(all: T[]): Map<EtcdMember, NonEmpty<T>> =>
    groupBy(all, ({ fields }) => members.find({ id: fields.peer }));
  const returns = aboutPeer(cluster.observations(peerBack));
  const removals = aboutPeer(cluster.observations(memberRemoved));
  return [...aboutPeer(credibleComplaints(cluster))].flatMap(([member, complaints]) =>
    splitAtReturns(complaints, returns.get(member) ?? []).map(({ run, back }) => {
      const { start, end } = spanOf(run);
      const removed = removals.get(member)?.find((each) => overlap(each, { start, end }, minutes(2)));
      return { member, complaints: run, back, removed, start, end: back?.start ?? end };
    }),
  );
}

/** A member that is cut off, or is shutting down, blames peers that are fine. */
function credibleComplaints(cluster: Cluster): Observation<PeerLostFields>[] {
  const members = cluster.derive(etcdMembers);
  const { spells, stops } = cluster.derive(etcdHistory);
  const isolated = spells.filter((spell) => isLasting(spell) && othersKeptLeader(spell, cluster));
  const blind = [...isolated, ...stops.map(({ member, stopped }) => ({ member, start: stopped.start }))];
  return cluster.observations(peerLost).filter((complaint) => {
    const writer = members.writerOf(complaint.source, complaint.fields.self);
    const onset = { start: complaint.start };
    return !blind.some((time) => time.member === writer && (overlap(time, onset, seconds(10)) ?? 'signs' in time));
  });
}

function splitAtReturns(
  complaints: readonly Observation<PeerLostFields>[],
  returns: readonly Observation[],
): { run: QuorumOutage['complaints']; back?: Observation }[] {
  const outages: { run: QuorumOutage['complaints']; back?: Observation }[] = [];
  for (const complaint of complaints) {
    const current = outages.at(-1);
    const sinceReturn = elapsed(current?.back?.start, complaint.start);
    const gap = elapsed(current && spanOf(current.run).end, complaint.start) ?? 0;
    const isStale =
      /prober|health check|failed to reach/.test(complaint.first.matched) && (sinceReturn ?? 0) < seconds(6);
    const continues = sinceReturn === undefined ? gap <= minutes(10) : sinceReturn <= 0 || isStale;
    if (current && continues) current.run.push(complaint);
    else outages.push({ run: [complaint] });
    const outage = outages.at(-1)!;
    outage.back = returnAfter(outage.run, returns);
  }
  return outages;
}

function returnAfter(run: QuorumOutage['complaints'], returns: readonly Observation[]): Observation | undefined {
  const { start, end } = spanOf(run);
  const lastLine = lastOf(run).last.evidence[0];
  const isFurtherDown = ({ file, line }: Evidence): boolean => file === lastLine.file && line > lastLine.line;
  const candidates = returns.filter(({ end: at, last }) => {
    const sinceStart = elapsed(start, at);
    if (sinceStart === undefined) return isFurtherDown(last.evidence[0]);
    return sinceStart > 0 && elapsed(end, at)! > -STALE_PROBE_MS;
  });
  return candidates.find(({ end: at }) => (elapsed(end, at) ?? 0) > -seconds(6)) ?? candidates.at(-1);
}
