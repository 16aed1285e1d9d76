// Each member's absences, as its peers saw them.
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, lastOf, type NonEmpty } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, minutes, overlap, seconds, type Span } from '../../model/time.ts';
import { spanOf } from '../shared/episodes.ts';
import { etcdHistory, isLasting, othersKeptLeader } from './history.ts';
import { etcdMembers, type EtcdMember } from './members.ts';
import { memberRemoved, peerBack, peerLost, type PeerLostFields } from './peer-signals.ts';

export interface MemberOutage extends Span {
  member: EtcdMember;
  losses: NonEmpty<Observation<PeerLostFields>>;
  back?: Observation;
  removed?: Observation;
}

// The prober reports its last result, which can be this old when the peer is already back.
const STALE_PROBE_MS = seconds(35);

/** Use it through `cluster.derive`. */
export function memberOutages(cluster: Cluster): MemberOutage[] {
  const members = cluster.derive(etcdMembers);
  const aboutPeer = <T extends Observation<{ peer: string }>>(all: T[]): Map<EtcdMember, NonEmpty<T>> =>
    groupBy(all, ({ fields }) => members.find({ id: fields.peer }));
  const returns = aboutPeer(cluster.observations(peerBack));
  const removals = aboutPeer(cluster.observations(memberRemoved));
  return [...aboutPeer(credibleLosses(cluster))].flatMap(([member, losses]) =>
    splitAtReturns(losses, returns.get(member) ?? []).map(({ run, back }) => {
      const { start, end } = spanOf(run);
      const removed = removals.get(member)?.find((each) => overlap(each, { start, end }, minutes(2)));
      return { member, losses: run, back, removed, start, end: back?.start ?? end };
    }),
  );
}

/**
 * The reports of lost peers, except from a member that is itself cut off or shutting down: it blames peers that are
 * fine.
 */
function credibleLosses(cluster: Cluster): Observation<PeerLostFields>[] {
  const members = cluster.derive(etcdMembers);
  const { leaderless, stops } = cluster.derive(etcdHistory);
  const isolated = leaderless.filter((period) => isLasting(period) && othersKeptLeader(period, cluster));
  const blind = [...isolated, ...stops.map(({ member, stopped }) => ({ member, start: stopped.start }))];
  return cluster.observations(peerLost).filter((loss) => {
    const writer = members.writerOf(loss.source, loss.fields.self);
    const onset = { start: loss.start };
    return !blind.some((time) => time.member === writer && (overlap(time, onset, seconds(10)) ?? 'seen' in time));
  });
}

function splitAtReturns(
  losses: readonly Observation<PeerLostFields>[],
  returns: readonly Observation[],
): { run: MemberOutage['losses']; back?: Observation }[] {
  const outages: { run: MemberOutage['losses']; back?: Observation }[] = [];
  for (const loss of losses) {
    const current = outages.at(-1);
    const sinceReturn = elapsed(current?.back?.start, loss.start);
    const gap = elapsed(current && spanOf(current.run).end, loss.start) ?? 0;
    const isStale = /prober|health check|failed to reach/.test(loss.first.matched) && (sinceReturn ?? 0) < seconds(6);
    const continues = sinceReturn === undefined ? gap <= minutes(10) : sinceReturn <= 0 || isStale;
    if (current && continues) current.run.push(loss);
    else outages.push({ run: [loss] });
    const outage = outages.at(-1)!;
    outage.back = returnAfter(outage.run, returns);
  }
  return outages;
}

function returnAfter(run: MemberOutage['losses'], returns: readonly Observation[]): Observation | undefined {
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
