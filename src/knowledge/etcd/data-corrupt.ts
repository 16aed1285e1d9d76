import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { shorten } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { ofNodes } from '../shared/needs.ts';
import { raisedAlarms } from './alarms.ts';
import { COMPONENT, etcdctl, MEMBER_DOWN, statusOfMember } from './context.ts';
import { entitiesOf, etcdMembers, nameOf, type EtcdMember } from './members.ts';

const DAMAGE = {
  snapshot: 'Its snapshot is damaged or does not match its database file',
  wal: 'Its write-ahead log is damaged or incomplete',
  database: 'Its database file is damaged',
  diverged: "Its data differs from its peers'",
};

type Fields = { part: keyof typeof DAMAGE };

const damaged = defineSignal<Fields>({
  id: 'etcd/data-damaged',
  from: [
    'etcd-io/etcd server/etcdserver/bootstrap.go',
    'etcd-io/etcd server/storage/wal/wal.go',
    'etcd-io/etcd server/etcdserver/corrupt.go',
    'etcd-io/etcd@3.4 etcdserver/server.go',
    'etcd-io/raft log.go',
    'etcd-io/bbolt db.go',
    'etcd-io/etcd server/etcdserver/api/etcdhttp/health.go',
  ],
  anchors: [
    'failed to recover v3 backend',
    'recovering backend from snapshot error',
    'snapshot file doesn',
    'does not match with snapshot',
    'crc mismatch',
    'wal: file not found',
    'wal: snapshot not found',
    'wal: slice bounds out of range',
    'max entry size limit exceeded',
    'failed to read WAL',
    'read wal error',
    'Was the raft log corrupted',
    'state.commit ',
    'failed to get all reachable pages',
    'invalid freelist page',
    'invalid page type',
    'Page expected to be',
    'already freed',
    ').checkBucket(',
    '(*DB).freepages',
    '(*freelist).read',
    'cannot open database at',
    'failed to open database',
    'found data inconsistency with peers',
    'etcdserver: corrupt cluster',
    'alarm:CORRUPT',
    'ALARM CORRUPT',
    'alarm raised',
    'alarm activated: CORRUPT',
    'Alarm(s): CORRUPT',
  ],
  patterns: [
    /(?<snapshot>failed to recover v3 backend from snapshot|recovering backend from snapshot error|snap: (?:snapshot file doesn't exist|crc mismatch)|database file \(.*\) does not match with snapshot)/,
    /(?<wal>wal(?:pb)?: (?:crc mismatch|file not found|snapshot not found|slice bounds out of range|max entry size limit exceeded)|failed to read WAL, cannot be repaired|read wal error \(.*\) and cannot be repaired)/,
    /(?<wal>tocommit\(\d+\) is out of range \[lastIndex\(\d+\)\]|state\.commit \d+ is out of range)/,
    /(?<database>freepages: failed to get all reachable pages|invalid freelist page|invalid page type: \d|Page expected to be: \d|page \d+ already freed)/,
    // A damaged page can also end in a bare memory fault; then only the stack shows that the file was being opened.
    /(?<database>bolt\.\(\*(?:\w+\)\.checkBucket|DB\)\.freepages|freelist\)\.read))/,
    /(?<database>(?:cannot|failed to) open database.{0,200}member\/snap\/db.{0,40}(?:invalid database|checksum error|file size too small))/,
    /(?<diverged>found data inconsistency with peers|etcdserver: corrupt cluster|alarm:CORRUPT|ALARM CORRUPT|(?:alarm activated|Alarm\(s\)): CORRUPT|alarm raised", ?"alarm": ?"CORRUPT)/,
  ],
  fields: (groups) => ({ part: Object.keys(groups)[0] as Fields['part'] }),
  samples: [
    { line: '{"level":"panic","msg":"failed to recover v3 backend from snapshot"}', part: 'snapshot' },
    { line: 'etcdserver: recovering backend from snapshot error: database snapshot file path error', part: 'snapshot' },
    { line: 'etcdmain: database file (/var/lib/etcd/member/snap/db index 7) does not match with snapshot (index 9).' },
    { line: '{"level":"fatal","msg":"discovery failed","error":"walpb: crc mismatch"}', part: 'wal' },
    { line: 'etcdserver: open wal error: wal: file not found', part: 'wal' },
    { line: '{"level":"fatal","error":"wal: max entry size limit exceeded, recBytes: 908"}', part: 'wal' },
    { line: 'etcdserver: read wal error (unexpected EOF) and cannot be repaired', part: 'wal' },
    { line: 'panic: tocommit(91) is out of range [lastIndex(0)]. Was the raft log corrupted, truncated, or lost?' },
    { line: 'panic: aaaa1111 state.commit 91 is out of range [10, 80]', part: 'wal' },
    { line: 'panic: freepages: failed to get all reachable pages (page 3: multiple references)', part: 'database' },
    { line: 'panic: assertion failed: Page expected to be: 476, but self identifies as 0', part: 'database' },
    { line: 'mvcc/backend: cannot open database at /var/lib/etcd/member/snap/db (invalid database)' },
    { line: 'go.etcd.io/bbolt.(*Tx).checkBucket(0xc0001)', part: 'database' },
    { line: 'etcdmain: aaaa1111 found data inconsistency with peers', part: 'diverged' },
    { line: 'memberID:797545571571748836 alarm:CORRUPT', part: 'diverged' },
    { line: '[-]data_corruption failed: alarm activated: CORRUPT', part: 'diverged' },
  ],
});

export const dataCorrupt = defineDiagnosis({
  id: 'etcd/data-corrupt',
  summary: "An etcd member's write-ahead log, snapshot or database file is damaged.",
  component: COMPONENT,
  fix: 'With a healthy majority, remove the member, move its data directory aside and add it again. Otherwise restore from a backup.',
  details:
    'The member stops with the same panic at every start, usually after a power cut or a full disk. ' +
    'A torn last record that etcd repairs is harmless. containerd uses the same database library, and its panics are not counted.',
  signals: [damaged],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: MEMBER_DOWN,
  lacks: [ofNodes('hosts')],
  find(cluster) {
    const members = cluster.derive(etcdMembers);
    const seen = cluster.observations(damaged).filter((each) => isOfEtcd(each, cluster));
    const logged = [...groupBy(seen, ({ source }) => members.writerOf(source))].map(([member, own]) =>
      describeDamage(member, own, cluster),
    );
    if (logged.length > 0) return logged;
    return raisedAlarms(cluster, 'CORRUPT').map(({ member, evidence }) => ({
      ...describeMember(member, cluster),
      explanation: `${DAMAGE.diverged}, so the CORRUPT alarm is raised and writes are refused.`,
      variant: 'diverged',
      status: 'active',
      evidence: [evidence],
    }));
  },
});

/** Any program that uses bbolt panics in the same words. */
function isOfEtcd({ fields, source }: Observation<Fields>, cluster: Cluster): boolean {
  if (fields.part !== 'database') return true;
  const writer = source.container ?? source.pod ?? source.unit;
  if (writer) return /etcd|k3s|rke2/.test(writer);
  const lines = cluster.pastes.find(([first]) => first?.source.file === source.file) ?? [];
  const mentions = (pattern: RegExp): boolean => lines.some(({ text }) => pattern.test(text));
  return (
    mentions(/etcdserver|etcdmain|mvcc|member\/snap/) || !mentions(/containerd\/|moby\/|docker\/|influx|hashicorp/)
  );
}

function describeMember(member: EtcdMember, cluster: Cluster): Omit<Draft, 'explanation'> {
  return {
    title: `The data of ${nameOf(member)} is damaged`,
    confidence: 'high',
    entities: entitiesOf(member),
    next: [
      {
        command: etcdctl(cluster, 'endpoint health --cluster', member),
        why: 'shows whether a healthy majority is left to rebuild it from',
      },
      {
        command: overSsh(cluster, member.node, 'ls -l /var/lib/etcd/member/snap /var/lib/etcd/member/wal'),
        why: 'shows missing or empty files; copy the directory before changing anything',
      },
    ],
  };
}

function describeDamage(member: EtcdMember, seen: NonEmpty<Observation<Fields>>, cluster: Cluster): Draft {
  const [{ fields, first }] = seen;
  const result =
    fields.part === 'diverged' ? 'It cannot serve safely.' : 'It cannot start, and restarting will not help.';
  return {
    ...describeMember(member, cluster),
    explanation: `${DAMAGE[fields.part]} ("${shorten(first.matched, 80)}"). ${result}`,
    variant: fields.part,
    basis: seen,
    status: statusOfMember(member, seen, cluster),
  };
}
