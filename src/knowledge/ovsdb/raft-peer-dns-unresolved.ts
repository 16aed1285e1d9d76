import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { nameUnresolved, peerFailed } from '../shared/ovn/raft-signals.ts';
import { unlessFixed } from '../shared/versions.ts';
import { databaseDown, databaseEntity, latestStatuses, memberAt } from './databases.ts';
import { ELECTION_OBJECTIVE_MS } from './elections.ts';
import { isElected, memberRuns, type MemberRun } from './runs.ts';

const HYPERSHIFT_BUG = {
  title: 'HyperShift: OVN database elections take over a minute after the ovnkube-master pods are recreated',
  url: 'https://bugzilla.redhat.com/show_bug.cgi?id=2096456',
  fixedIn: ['4.11.3'],
};

export const raftPeerDnsUnresolved = defineDiagnosis({
  id: 'ovsdb/raft-peer-dns-unresolved',
  summary: "The members of an OVN database cannot resolve each other's names, so Raft cannot connect.",
  component: OVN_COMPONENT,
  fix: "Have the members' headless Service publish addresses before the pods are ready (publishNotReadyAddresses), start each database only once its own name resolves to its pod's address (an init container can wait for that), and check that cluster DNS answers.",
  details:
    'Only "failed to resolve" proves it. "Address family not supported by protocol" is also logged whenever the resolver\'s cache is empty or has expired. ' +
    'A few seconds while new pods get their addresses are harmless; cached negative answers prolong it.',
  signals: [nameUnresolved, peerFailed],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  breaks: databaseDown(),
  excusedBy: [{ activity: 'install', scope: 'cluster' }],
  find(cluster) {
    const affected = cluster
      .derive(memberRuns)
      .filter(({ unresolved }) => unresolved.length > 0)
      .map((run) => ({ run, ...spanOf(failedLookupsOf(run)) }));
    return incidents(affected, undefined, minutes(2)).map((together) =>
      describeRuns(together.map(({ run }) => run) as NonEmpty<MemberRun>, cluster),
    );
  },
});

/** Whether a DNS finding is only about the members' names. It is then the same fault. */
export function namesAMember(cause: Candidate, effect: Candidate): boolean {
  const names = distinct(cause.basis.map(({ fields }) => fields.name)).map(String);
  const isOnly = ({ fields }: Observation): boolean => names.includes(String(fields.name ?? fields.host));
  return effect.basis.length > 0 && effect.basis.every(isOnly);
}

// The resolver's warning is rate-limited; the failed connections that follow show how long it lasted.
function failedLookupsOf({ unresolved, failures }: MemberRun): Observation[] {
  return [...unresolved, ...failures.filter(({ fields }) => String(fields.reason).startsWith('Address family'))];
}

function describeRuns(runs: NonEmpty<MemberRun>, cluster: Cluster): Draft {
  const basis = runs.flatMap(failedLookupsOf);
  const names = distinct(runs.flatMap(({ unresolved }) => unresolved.map(({ fields }) => String(fields.name))));
  const { start, end } = spanOf(basis);
  const lengthMs = elapsed(start, end);
  const foundLeader = runs.every(({ steps }) => steps.length > 0 && isElected(steps.at(-1)!));
  const isOver = foundLeader && cluster.derive(latestStatuses).every(({ leader }) => leader);
  const isBrief = foundLeader && (lengthMs ?? 0) <= ELECTION_OBJECTIVE_MS;
  const [, service, namespace] = /^[^.]+\.([^.]+)\.([^.]+)\.svc\b/.exec(names[0]!) ?? [];
  return {
    title: `OVN database members ${foundLeader ? 'could not' : 'cannot'} resolve each other's names`,
    explanation: `Lookups of ${listOf(names.map(memberAt))} failed${lengthMs ? `, and connections for want of an address, for ${formatDuration(lengthMs)}` : ''}. Members that cannot connect cannot elect a leader.`,
    confidence: 'high',
    basis,
    status: isOver ? 'recovered' : undefined,
    entities: runs.flatMap(({ database, pod }) => [databaseEntity(database), pod]),
    measurements: { unresolvedSeconds: inSeconds(lengthMs) },
    harmless: isBrief ? { why: 'New pods take a few seconds to get their DNS records.', unless: 'harm' } : undefined,
    knownBugs: service?.startsWith('ovnkube-master') ? unlessFixed(cluster, HYPERSHIFT_BUG) : [],
    next: [
      {
        command: `${inNamespace(cluster, namespace)} get service ${word(service, 'SERVICE')} -o yaml`,
        why: 'without publishNotReadyAddresses, a member has no DNS record until it is ready',
      },
      {
        command: `${inNamespace(cluster, namespace)} get endpointslices`,
        why: 'shows which members have a record now',
      },
    ],
  };
}
