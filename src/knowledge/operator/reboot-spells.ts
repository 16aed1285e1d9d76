import type { Cluster } from '../../model/cluster.ts';
import type { Activity } from '../../model/interval.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { lengthOf, operatorSpells, type Spell } from './spells.ts';

/** What one node's drain, reboot and return should cost an operator. */
export const USUAL_SPELL_MS = minutes(15);
const PER_FURTHER_REBOOT_MS = minutes(8);
// A pod that was evicted needs this long after its node is back.
const RETURN_MS = minutes(5);
const SEVERAL_REPLICAS_DOWN =
  /\b(?:[2-9]|\d\d+) of \d+ requested instances are unavailable|\b[01] of 3 members are available/;
const ONE_REPLICA_DOWN =
  /\b1 of \d+ requested instances are unavailable|MasterNodesReady|The master nodes not ready|UnhealthyMembers|\b2 of 3 members are available|Missing operand on node/;

export function isOneReplicaDown({ message }: Pick<Spell, 'message'>): boolean {
  return ONE_REPLICA_DOWN.test(message) && !SEVERAL_REPLICAS_DOWN.test(message);
}

/** The Degraded spells that planned reboots account for, each with those reboots. */
export function rebootSpells(cluster: Cluster): Map<Spell, Activity[]> {
  const reboots = cluster.activities('reboot');
  const degraded = cluster.derive(operatorSpells).filter(({ type }) => type === 'Degraded');
  const accounted = degraded.map((spell) => [spell, rebootsBehind(spell, reboots, cluster)] as const);
  return new Map(accounted.filter(([, behind]) => behind.length > 0));
}

function rebootsBehind(spell: Spell, reboots: Activity[], cluster: Cluster): Activity[] {
  if (SEVERAL_REPLICAS_DOWN.test(spell.message)) return [];
  // While it lasts, only a message about one missing replica shows that the reboot is why.
  if (spell.status !== 'recovered' && spell.message && !isOneReplicaDown(spell)) return [];
  const candidates = isOneReplicaDown(spell) ? reboots.filter(({ controlPlane }) => controlPlane !== false) : reboots;
  const behind: Activity[] = [];
  let reached = spell.start;
  for (const reboot of candidates) {
    const isRunning = reboot.end === undefined && (cluster.age(reboot.start) ?? 0) <= reboot.usualMs;
    const startsInTime = (elapsed(reached, reboot.start) ?? (isRunning ? 0 : Infinity)) <= minutes(1);
    const carriesOn = isRunning || (elapsed(reached, reboot.end) ?? -Infinity) >= -RETURN_MS;
    if (!startsInTime || !carriesOn) continue;
    behind.push(reboot);
    const remaining = spell.status === 'active' ? cluster.age(reboot.end) : elapsed(reboot.end, spell.end);
    if (isRunning || (remaining ?? Infinity) <= RETURN_MS) {
      return (lengthOf(spell, cluster) ?? 0) <= USUAL_SPELL_MS + (behind.length - 1) * PER_FURTHER_REBOOT_MS
        ? behind
        : [];
    }
    reached = reboot.end! + RETURN_MS;
  }
  return [];
}
