import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { countOf, durationOf, incidents } from '../shared/episodes.ts';
import { COMPONENT, etcdctl, MEMBER_DOWN, statusOfMember } from './context.ts';
import { etcdHistory } from './history.ts';
import { entitiesOf, etcdMembers, nameOf, type EtcdMember } from './members.ts';
import { ID, memberId, zapField } from './wording.ts';

const DISAGREEMENTS = {
  'cluster-id':
    'It has another cluster ID than its peers, so they ignore each other. It was started on an empty or foreign data directory as a new cluster.',
  removed: 'It was removed from the cluster, and its data directory still belongs to that old membership.',
  bootstrapped: 'Its data directory is empty, but the cluster knows it as a member that has already started.',
  'peer-list': 'The peers that it is configured with are not those that the cluster has.',
  address: 'The cluster knows it under another name or address than it has now, as after a change of IP address.',
  'member-id': 'Its peers call it by the id of an earlier member at the same address.',
};

type Fields = { kind: keyof typeof DISAGREEMENTS; self?: string; peer?: string };

const mismatch = defineSignal<Fields>({
  id: 'etcd/membership-mismatch',
  from: [
    'etcd-io/etcd server/etcdserver/api/rafthttp/http.go',
    'etcd-io/etcd server/etcdserver/server.go',
    'etcd-io/etcd server/etcdserver/bootstrap.go',
    'etcd-io/etcd server/etcdserver/api/membership/cluster.go',
    "unconfirmed: the wordings of k3s, and of OpenShift's discover-etcd-initial-cluster",
  ],
  anchors: [
    'cluster ID mismatch',
    'permanently removed from the cluster',
    'has already been bootstrapped',
    'member count is unequal',
    'unmatched member while checking',
    'PeerURLs: no match found',
    'request ignored (ID mismatch',
    'streaming request; ID mismatch',
    'not found in member list',
    'not a member of the etcd cluster',
  ],
  patterns: [
    new RegExp(String.raw`(?<cluster_id>cluster ID mismatch)(?:: (?:peer|remote)\[(?<peer>${ID})\])?`),
    /(?<removed>the member has been permanently removed from the cluster)/,
    /(?<removed>member "[^"]+" dataDir has been destroyed|not found in member list.{0,200}(?:dataDir|data dir|check operator logs))/,
    new RegExp(`(?<bootstrapped>member (?<self>${ID}) has already been bootstrapped)`),
    /(?<peer_list>member count is unequal|unmatched member while checking PeerURLs|PeerURLs: no match found for existing member)/,
    /(?<address>this server is (?:a )?not a member of the etcd cluster)/,
    /(?<member_id>streaming request ignored \(ID mismatch|ignored streaming request; ID mismatch)/,
  ],
  fields: (groups, message) => ({
    kind: Object.keys(groups)[0]!.replace('_', '-') as Fields['kind'],
    self: memberId(groups.self ?? zapField(message, 'local-member-id')),
    peer: memberId(groups.peer ?? zapField(message, 'remote-peer-id', 'remote-peer-server-name')),
  }),
  samples: [
    { line: 'rafthttp: request cluster ID mismatch (got cccc0001 want cccc0002)', kind: 'cluster-id' },
    { line: 'request sent was ignored (cluster ID mismatch: peer[aaaa1111]=c1, local=c2)', peer: 'aaaa1111' },
    {
      line: '{"msg":"request sent was ignored by remote peer due to cluster ID mismatch","remote-peer-id":"aaaa1111"}',
    },
    { line: 'etcdserver: the member has been permanently removed from the cluster', kind: 'removed' },
    {
      line: 'member "https://10.0.0.3:2380" not found in member list, check operator logs for possible scaling problems',
    },
    {
      line: 'this server is a not a member of the etcd cluster. Found [a=https://10.0.0.2:2380], expect: a=10.0.0.9',
      kind: 'address',
    },
    { line: 'etcdmain: member aaaa1111 has already been bootstrapped', kind: 'bootstrapped', self: 'aaaa1111' },
    { line: 'error validating peerURLs {ClusterID:c1 Members:[]}: member count is unequal', kind: 'peer-list' },
    { line: 'error validating peerURLs {ClusterID:c1}: unmatched member while checking PeerURLs', kind: 'peer-list' },
    { line: 'rafthttp: streaming request ignored (ID mismatch got aaaa1111 want bbbb2222)', kind: 'member-id' },
    { line: '{"msg":"ignored streaming request; ID mismatch","local-member-id":"aaaa1111"}', kind: 'member-id' },
  ],
});

export const memberMismatch = defineDiagnosis({
  id: 'etcd/member-mismatch',
  summary: "An etcd member's data directory or flags disagree with the cluster's membership or its cluster ID.",
  component: COMPONENT,
  fix: 'Remove the member with etcdctl, move its data directory aside, add it again, and start it with --initial-cluster-state=existing.',
  details:
    'Both sides log a cluster ID mismatch; the odd one is the member that disagrees with most peers. ' +
    'A member that logs its removal once and stops was removed on purpose, as the bootstrap member is.',
  signals: [mismatch],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: MEMBER_DOWN,
  excusedBy: [{ activity: 'install', scope: 'cluster', when: (_, finding) => finding.variant === 'removed' }],
  find: (cluster) =>
    incidents(cluster.observations(mismatch), undefined, minutes(10)).map((seen) => describeMismatch(seen, cluster)),
});

function oddMember(seen: NonEmpty<Observation<Fields>>, cluster: Cluster): EtcdMember {
  const members = cluster.derive(etcdMembers);
  const writerOf = ({ source, fields }: Observation<Fields>): EtcdMember => members.writerOf(source, fields.self);
  const own = seen.find(({ fields }) => fields.kind !== 'cluster-id');
  if (own) return writerOf(own);
  const peersOf = (lines: Observation<Fields>[]): string[] => distinct(lines.map(({ fields }) => fields.peer));
  const [writer, lines] = maxBy([...groupBy(seen, writerOf)], ([, each]) => peersOf(each).length)!;
  const peers = peersOf(lines);
  const isLeaderless = cluster.derive(etcdHistory).leaderless.some((each) => each.member === writer && !each.elected);
  if (peers.length > 1 || isLeaderless) return writer;
  return peers.length === 1 ? members.find({ id: peers[0] }) : {};
}

function describeMismatch(seen: NonEmpty<Observation<Fields>>, cluster: Cluster): Draft {
  const member = oddMember(seen, cluster);
  const [{ fields, source }] = seen;
  const status = statusOfMember(member, seen, cluster);
  const isPassing = !source.chosen && status !== 'active' && (durationOf(seen) ?? 0) < minutes(5);
  const wasReplaced = isPassing && seen.every((each) => each.status === 'recovered') && countOf(seen) < 100;
  return {
    title: `${nameOf(member)} does not fit the cluster's membership`.replace(/^an/, 'An'),
    explanation: DISAGREEMENTS[fields.kind],
    confidence: 'high',
    variant: fields.kind,
    basis: seen,
    status,
    entities: entitiesOf(member),
    harmless: wasReplaced ? { why: 'It passed within minutes, as when a member is replaced.' } : undefined,
    next: [
      {
        command: etcdctl(cluster, 'member list -w table', member),
        why: "shows the cluster's members, to compare with the ids and addresses in this one's log",
      },
    ],
  };
}
