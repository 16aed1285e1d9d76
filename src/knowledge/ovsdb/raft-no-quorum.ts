import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, formatDuration, hours, minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { countOf, durationOf, inSeconds } from '../shared/episodes.ts';
import { ofNodes } from '../shared/needs.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { electionTimeout, peerFailed } from '../shared/ovn/raft-signals.ts';
import {
  capitalised,
  databaseDown,
  databaseEntity,
  databaseIn,
  describeDatabase,
  latestStatuses,
  memberAt,
  statusStep,
  type OvnDatabase,
  type PastedStatus,
} from './databases.ts';
import { databaseElections, databaseTerms, ELECTION_OBJECTIVE_MS, type Election } from './elections.ts';

const strangerMessage = defineSignal({
  id: 'ovsdb/stranger-message',
  from: ['openvswitch/ovs ovsdb/raft-rpc.c'],
  anchors: ['wrong cluster', 'misrouted message'],
  patterns: [/wrong cluster \w{4} \(expected \w{4}\)/, /misrouted message \(addressed to \w{4} but we're \w{4}\)/],
  samples: [
    {
      line: 'raft|INFO|ssl:10.0.0.2:40122: syntax error: Parsing raft hello_request RPC failed: wrong cluster 1a8d (expected 77c0)',
    },
    { line: "raft|INFO|Parsing raft append_request RPC failed: misrouted message (addressed to aee7 but we're 358a)" },
  ],
});

const clientTurnedAway = defineSignal({
  id: 'ovsdb/client-turned-away',
  from: ['openvswitch/ovs lib/ovsdb-cs.c'],
  anchors: ['is disconnected from cluster', 'has not yet joined cluster'],
  patterns: [
    /(?<address>(?:ssl|tcp):\S+): clustered database server (?:is disconnected from|has not yet joined) cluster/,
  ],
  quietMs: minutes(1),
  samples: [
    {
      line: 'ovsdb_cs|INFO|ssl:10.0.0.1:9642: clustered database server is disconnected from cluster; trying another server',
      address: 'ssl:10.0.0.1:9642',
    },
    { line: 'tcp:10.0.0.1:6641: clustered database server has not yet joined cluster; trying another server' },
  ],
});

export const raftNoQuorum = defineDiagnosis({
  id: 'ovsdb/raft-no-quorum',
  summary:
    'An OVN database cluster has no leader and does not recover: its members are down, cut off or in different clusters.',
  component: OVN_COMPONENT,
  fix: 'Bring a majority of the members back and let them reach each other. A member of the wrong cluster must lose its database file and join again.',
  details:
    'Terms keep rising and no leader follows. Existing pods keep their network; new pods and Service changes get none. ' +
    'One member without a leader, beside others that have one, is reported as a symptom only.',
  signals: [electionTimeout, peerFailed, strangerMessage, clientTurnedAway, alertFired],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: databaseDown(({ canBeRoot }) => canBeRoot),
  lacks: [ofNodes('hosts', { leadMs: hours(1) })],
  excusedBy: [
    { activity: 'install', scope: 'cluster' },
    { activity: 'reboot', scope: 'cluster', when: (_, finding) => finding.variant === 'one-member' },
  ],
  find(cluster) {
    const elections = cluster.derive(databaseElections).filter(isStuck);
    const statuses = groupBy(cluster.derive(latestStatuses), ({ database }) => databaseIn(database));
    const logged = elections.map((each) => describeElection(each, statuses.get(each.database) ?? [], cluster));
    const shown = [...statuses]
      .filter(([database, own]) => isSplit(own) || !elections.some((each) => (each.database ?? database) === database))
      .flatMap(([database, own]) => describeStatuses(database, own, cluster));
    const direct = [...logged, ...shown];
    if (direct.some(({ canBeRoot }) => canBeRoot !== false)) return direct;
    const strangers = fromStrangers(cluster);
    return direct.length + strangers.length + statuses.size > 0 ? [...direct, ...strangers] : fromClients(cluster);
  },
});

function isStuck({ elected, waits }: Election): boolean {
  return !elected && waits.some(({ timeouts }) => timeouts.length >= 2);
}

function isSplit(statuses: readonly PastedStatus[]): boolean {
  return distinct(statuses.map(({ clusterId }) => clusterId)).length > 1;
}

const HARM = 'Until there is one, new pods get no network and Service changes have no effect.';

function about(database: OvnDatabase | undefined, cluster: Cluster, clusterWide = true): Omit<Draft, 'explanation'> {
  const name = describeDatabase(database);
  return {
    title: capitalised(clusterWide ? `${name} has no leader` : `a member of ${name} is cut off from its leader`),
    confidence: 'medium',
    entities: [databaseEntity(database)],
    next: [statusStep(cluster, database)],
    ...(!clusterWide && { variant: 'one-member', canBeRoot: false }),
  };
}

function describeElection(election: Election, statuses: PastedStatus[], cluster: Cluster): Draft {
  const { database, waits, start, end, clusterWide } = election;
  const timeouts = waits.flatMap((wait) => wait.timeouts);
  const failures = waits.flatMap(({ run }) => run.failures).filter((each) => (elapsed(start, each.end) ?? 0) >= 0);
  const peers = distinct(failures.map(({ fields }) => memberAt(String(fields.address))));
  const terms = timeouts.map(({ fields }) => fields.term).sort((a, b) => a - b);
  const lengthMs = elapsed(start, end);
  const isConfirmed = statuses.some(({ leader }) => !leader);
  const facts = [
    `Elections timed out up to term ${terms.at(-1)}${lengthMs ? `, for at least ${formatDuration(lengthMs)}` : ''}, and none was won.`,
    peers.length > 0 && `Connections to ${listOf(peers)} fail.`,
    clusterWide ? HARM : 'The other members have a leader.',
  ];
  return {
    ...about(database, cluster, clusterWide),
    explanation: facts.filter(Boolean).join(' '),
    confidence: (lengthMs ?? 0) > ELECTION_OBJECTIVE_MS && (isConfirmed || peers.length > 1) ? 'high' : 'medium',
    basis: [...timeouts, ...failures],
    start,
    status: isConfirmed ? 'active' : undefined,
    entities: [databaseEntity(database), ...waits.map(({ run }) => run.pod)],
    measurements: { leaderlessSeconds: inSeconds(lengthMs), unreachableMembers: peers.length },
  };
}

function describeStatuses(
  database: OvnDatabase | undefined,
  statuses: NonEmpty<PastedStatus>,
  cluster: Cluster,
): Draft[] {
  if (isSplit(statuses)) {
    const ids = distinct(statuses.map(({ clusterId }) => clusterId));
    return [
      {
        ...split(database, cluster),
        explanation: `They report the cluster IDs ${listOf(ids)}, so they ignore each other and their contents drift apart.`,
        confidence: 'high',
        chosen: true,
        evidence: statuses.flatMap((status) => status.cite('Cluster ID')),
      },
    ];
  }
  const leaderless = statuses.filter(({ leader }) => !leader);
  if (!isNonEmpty(leaderless)) return [];
  const clusterWide = leaderless.length === statuses.length;
  const hasGivenUp = leaderless.some(({ status }) => status !== 'cluster member');
  const [{ status, term }] = leaderless;
  const who = listOf(
    leaderless.map(({ address, serverId }) => (address ? memberAt(address) : (serverId ?? 'a member'))),
  );
  return [
    {
      ...about(database, cluster, clusterWide),
      explanation: `cluster/status on ${who} knows no leader${term ? ` at term ${term}` : ''}${status ? ` ("${status}")` : ''}. ${clusterWide ? HARM : 'The other members have one.'}`,
      confidence: hasGivenUp ? 'medium' : 'low',
      chosen: true,
      evidence: leaderless.flatMap((each) => each.cite('Status', 'Leader', 'Connections')),
      missing: statuses.length > 1 ? [] : ['cluster/status of the other members'],
    },
  ];
}

function split(database: OvnDatabase | undefined, cluster: Cluster): Omit<Draft, 'explanation'> {
  const title = `The members of ${describeDatabase(database)} are not in one cluster`;
  return { ...about(database, cluster), title, variant: 'split' };
}

function fromStrangers(cluster: Cluster): Draft[] {
  const basis = cluster.observations(strangerMessage);
  if (countOf(basis) < 2) return [];
  const explanation =
    'A member refuses Raft messages that are meant for another cluster, or for an earlier member at its address.';
  return [{ ...split(undefined, cluster), explanation, basis }];
}

function fromClients(cluster: Cluster): Draft[] {
  const lastElection = Math.max(0, ...cluster.derive(databaseTerms).map(({ start }) => start ?? 0));
  const refusals = cluster
    .observations(clientTurnedAway)
    .filter(({ status, end }) => status !== 'recovered' && (end ?? Infinity) > lastElection);
  const turnedAway = [...groupBy(refusals, ({ fields }) => databaseIn(fields.address))]
    .filter(([, basis]) => distinct(basis.map(({ fields }) => fields.address)).length > 1)
    .filter(([, basis]) => (durationOf(basis) ?? 0) > ELECTION_OBJECTIVE_MS || countOf(basis) >= 6)
    .map(([database, basis]) => ({
      ...about(database, cluster),
      explanation: `Its clients are turned away by one member after another as disconnected from the cluster. ${HARM}`,
      basis,
    }));
  if (turnedAway.length > 0) return turnedAway;
  const alerts = firing(
    cluster,
    'OVNKubernetesNorthboundDatabaseLeaderError',
    'OVNKubernetesSouthboundDatabaseLeaderError',
  );
  return alerts.map((alert) => ({
    ...alert,
    ...about(databaseIn(alert.name), cluster),
    explanation: `The alert ${alert.name} is firing. ${HARM}`,
  }));
}
