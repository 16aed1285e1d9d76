import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { hours } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { onNode, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { hasVariant } from '../shared/predicates.ts';
import { capitalised, databaseDown, databaseIn, databaseOf, describeDatabase } from './databases.ts';

const fileDamaged = defineSignal<{ path?: string }>({
  id: 'ovsdb/file-damaged',
  from: [
    'openvswitch/ovs ovsdb/raft.c',
    'openvswitch/ovs ovsdb/log.c',
    'openvswitch/ovs ovsdb/storage.c',
    'unconfirmed: database file contains no schema',
  ],
  anchors: [
    'error reading record',
    'but should have hash',
    'unexpected file format',
    'cannot identify file type',
    'attempts to truncate log from',
    'regresses commit index',
    'advances commit index to',
    'skips past expected index',
    'parse error at offset',
    'bytes starting at offset',
    'inconsistent data',
    'database file contains no schema',
  ],
  patterns: [
    /error reading record \d+ from \S+ log/,
    /have SHA-1 hash \w+ but should have hash/,
    /\.db\w*: (?:unexpected file format|cannot identify file type|parse error at offset \d+|database file contains no schema)/,
    /\.db\w*: (?:error reading \d+ bytes starting at offset|\d+ bytes starting at offset \d+ are not valid JSON)/,
    /record \d+ (?:attempts to truncate log from|regresses commit index|advances commit index to|with index \d+ skips past expected index)/,
    /ovsdb error: inconsistent data|"details":"inconsistent data"/,
  ],
  fields: (_, message) => ({ path: /(?:\/[\w.-]+)+\.db\b/.exec(message)?.[0] }),
  samples: [
    {
      line: 'ovsdb-server: ovsdb error: error reading record 9 from OVN_Northbound log: record 9 advances commit index to 8 but last log index is 7',
    },
    {
      line: 'syntax error: /etc/ovn/ovnsb_db.db: 91 bytes starting at offset 8 have SHA-1 hash 1f but should have hash 2e',
      path: '/etc/ovn/ovnsb_db.db',
    },
    { line: 'ovsdb-server: ovsdb error: /etc/openvswitch/conf.db: unexpected file format' },
    { line: 'ovsdb-tool: ovsdb error: /etc/ovn/ovnnb_db.db: cannot identify file type' },
    { line: 'ovsdb-tool: syntax error: /etc/ovn/ovnnb_db.db: parse error at offset 4096 in header line ""' },
    { line: 'I/O error: /etc/ovn/ovnnb_db.db: error reading 812 bytes starting at offset 77 (End of file)' },
    { line: 'ovsdb-tool: record 12 attempts to truncate log from 90 to 70 entries, but commit index is already 89' },
    { line: 'ovsdb_idl|WARN|transaction error: {"details":"inconsistent data","error":"ovsdb error"}' },
  ],
});

export const databaseCorrupt = defineDiagnosis({
  id: 'ovsdb/database-corrupt',
  summary: 'An OVN or Open vSwitch database file is damaged, and ovsdb-server refuses it.',
  component: OVN_COMPONENT,
  fix: 'Move the file aside and restart: a clustered member then joins again, and a per-node database is rebuilt from the Kubernetes API.',
  details:
    'The same record fails at every start, often after a power cut or a full disk. ' +
    'A constraint or referential integrity violation rejects one transaction and says nothing against the file.',
  signals: [fileDamaged],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: [...databaseDown(hasVariant('clustered')), ofNodes('cni')],
  lacks: [ofNodes('hosts')],
  find: (cluster) =>
    incidents(cluster.observations(fileDamaged), ({ node }) => node, hours(1)).map((seen) =>
      describeDamage(seen, cluster),
    ),
});

function describeDamage(seen: NonEmpty<Observation<{ path?: string }>>, cluster: Cluster): Draft {
  const [{ node, pod, source, first }] = seen;
  const path = seen.find(({ fields }) => fields.path)?.fields.path;
  const isLocal = path?.endsWith('conf.db');
  const name = isLocal ? "Open vSwitch's database" : describeDatabase(databaseIn(first.message) ?? databaseOf(source));
  const state = pod && podState(pod, cluster);
  const isClustered = !isLocal && !pod?.name.startsWith('ovnkube-node');
  // A standalone server drops a torn last record with a warning, and carries on.
  const isTornTail = state === 'well' && seen.every(({ count }) => count === 1) && seen.length === 1;
  return {
    title: capitalised(`${name} is damaged${node ? ` on ${node}` : ''}`),
    explanation: `${path ?? 'Its file'} cannot be used ("${shorten(first.matched, 80)}"). A restart reads the same record again.`,
    confidence: first.matched.includes('inconsistent data') ? 'medium' : 'high',
    variant: isClustered ? 'clustered' : 'standalone',
    basis: seen,
    status: state === 'unwell' ? 'active' : undefined,
    entities: [pod, nodeEntity(node)],
    harmless: isTornTail ? { why: 'It was logged once, and the server is running.', unless: 'harm' } : undefined,
    next: [
      {
        command: `ovsdb-tool ${isClustered ? 'check-cluster' : 'show-log'} ${word(path, 'DATABASE_FILE')}`,
        why: 'run where the server runs, names the first bad record',
      },
      { command: onNode(cluster, node, 'df -h /var /etc'), why: 'a full disk is the usual reason for a torn file' },
    ],
  };
}
