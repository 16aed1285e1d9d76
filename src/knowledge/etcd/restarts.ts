// Members' orderly restarts, and etcd's rows in a timeline.
import type { Cluster } from '../../model/cluster.ts';
import { entity } from '../../model/entity.ts';
import type { Activity, Interval } from '../../model/interval.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, latest, minutes, overlap, seconds } from '../../model/time.ts';
import { etcdHistory, othersKeptLeader } from './history.ts';
import { entitiesOf, etcdMembers, nameOf, type EtcdMember } from './members.ts';
import { memberOutages } from './outages.ts';
import { handOver } from './raft-signals.ts';

// Long enough for a virtual machine to reboot. A longer reboot is an activity of its own.
const USUAL_RESTART_MS = minutes(10);

/** A member's orderly stop, seen in its own log or as a hand-over in a peer's, until it is back. */
export function etcdRestarts(cluster: Cluster): Activity[] {
  const members = cluster.derive(etcdMembers);
  const { stops } = cluster.derive(etcdHistory);
  const handOvers = cluster
    .observations(handOver)
    .map((stopped) => ({ member: members.find({ id: stopped.fields.from }), stopped, next: undefined }));
  const seen: { member: EtcdMember; stopped: Observation }[] = [];
  return [...stops, ...handOvers].flatMap(({ member, stopped, next }): Activity[] => {
    if (seen.some((each) => each.member === member && overlap(each.stopped, stopped, seconds(10)))) return [];
    seen.push({ member, stopped });
    const outage = cluster
      .derive(memberOutages)
      .find((each) => each.member === member && overlap({ start: each.start }, stopped, seconds(30)));
    const end = latest([next?.leaderKnown?.start, outage?.back?.start]) ?? outage?.removed?.start;
    // `etcdctl move-leader` hands over too, and a member that stays away for long was not merely restarted.
    if (stopped.signal === handOver.id && !outage) return [];
    if ((elapsed(stopped.start, end) ?? 0) > USUAL_RESTART_MS) return [];
    // A person who pastes a stop and no return is asking about the member that is missing.
    if (end === undefined && stopped.source.chosen && (elapsed(outage?.start, outage?.end) ?? 0) > minutes(3))
      return [];
    const description = `the orderly restart of ${nameOf(member)}`;
    const { start, first } = stopped;
    const restart = { start, end, usualMs: USUAL_RESTART_MS, evidence: first.evidence, controlPlane: true };
    return [{ ...restart, kind: 'etcd-restart', description, entities: entitiesOf(member) }];
  });
}

export function etcdIntervals(cluster: Cluster): Interval[] {
  const { terms, leaderless } = cluster.derive(etcdHistory);
  const all = [
    ...terms.map(({ leader, term, start, end, seen }) => ({
      member: leader,
      state: `leader (term ${term})`,
      level: 'info' as const,
      start,
      end,
      evidence: seen[0].first.evidence[0],
    })),
    ...leaderless.map((period) => ({
      member: period.member,
      state: othersKeptLeader(period, cluster) && !period.elected ? 'cut off from the leader' : 'no leader',
      level: (elapsed(period.start, period.end) ?? 0) > seconds(5) ? ('error' as const) : ('warning' as const),
      start: period.start,
      end: period.outcome === 'open' ? undefined : period.end,
      evidence: period.seen[0].first.evidence[0],
    })),
    ...cluster.derive(memberOutages).map(({ member, start, end, back, removed, losses }) => ({
      member,
      state: 'unreachable',
      level: 'warning' as const,
      start,
      end: back || removed || losses.every(({ status }) => status === 'recovered') ? end : undefined,
      evidence: losses[0].first.evidence[0],
    })),
    ...cluster.derive(etcdHistory).starts.map(({ member, started, leaderKnown }) => ({
      member,
      state: 'starting',
      level: 'info' as const,
      start: started.start,
      end: leaderKnown?.start ?? started.start,
      evidence: started.first.evidence[0],
    })),
  ];
  return all.flatMap(({ member, start, ...rest }): Interval[] =>
    start === undefined ? [] : [{ ...rest, start, lane: 'etcd', entity: entity('EtcdMember', member.label ?? 'etcd') }],
  );
}
