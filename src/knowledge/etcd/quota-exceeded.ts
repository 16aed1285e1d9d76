import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Evidence } from '../../model/evidence.ts';
import { objectAt, stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed } from '../../model/time.ts';
import { formatCount, listOf } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { spanOf } from '../shared/episodes.ts';
import { ofCluster } from '../shared/needs.ts';
import { raisedAlarms } from './alarms.ts';
import { COMPONENT, etcdctl } from './context.ts';
import { entitiesOf } from './members.ts';
import { zapField } from './wording.ts';

const spaceExceeded = defineSignal<{ quota?: string }>({
  id: 'etcd/space-exceeded',
  from: [
    'etcd-io/etcd api/v3rpc/rpctypes/error.go',
    'etcd-io/etcd server/etcdserver/server.go',
    'etcd-io/etcd server/etcdserver/api/etcdhttp/health.go',
    'etcd-io/etcd etcdctl/ctlv3/command/ep_command.go',
    'etcd-io/etcd@3.5 server/etcdserver/apply.go',
  ],
  anchors: [
    'database space exceeded',
    'exceeded backend quota',
    'etcdserver: no space',
    'alarm:NOSPACE',
    'alarm NOSPACE',
    'alarm raised',
    'Alarm(s): NOSPACE',
  ],
  patterns: [
    /(?:etcdserver: )?mvcc: database space exceeded|message exceeded backend quota|etcdserver: no space(?! left)/,
    /alarm:NOSPACE|alarm NOSPACE raised|ALARM NOSPACE|alarm raised", ?"alarm": ?"NOSPACE|Active Alarm\(s\): NOSPACE/,
  ],
  fields: (_, message) => (message.includes('disarmed') ? undefined : { quota: zapField(message, 'quota-size') }),
  samples: [
    { line: 'Error from server: etcdserver: mvcc: database space exceeded' },
    { line: '{"msg":"message exceeded backend quota; raising alarm","quota-size":"8.6 GB"}', quota: '8.6 GB' },
    { line: '{"msg":"failed to apply request","error":"etcdserver: no space"}' },
    { line: '{"msg":"alarm raised","alarm":"NOSPACE","from":"aaaa1111"}' },
    { line: 'etcdserver: alarm NOSPACE raised by peer aaaa1111' },
    { line: 'memberID:797545571571748836 alarm:NOSPACE' },
    { line: '{"msg":"/health error","output":"{"health":"false","reason":"ALARM NOSPACE"}"}' },
    { line: 'https://10.0.0.1:2379 is unhealthy: failed to commit proposal: Active Alarm(s): NOSPACE' },
  ],
});

const alarmDisarmed = defineSignal({
  id: 'etcd/alarm-disarmed',
  from: ['etcd-io/etcd@3.5 server/etcdserver/apply.go'],
  anchors: ['alarm disarmed'],
  patterns: [/alarm disarmed.{0,60}NOSPACE/],
  samples: [
    { line: '{"msg":"alarm disarmed","alarm":"NOSPACE","from":"aaaa1111"}' },
    { line: 'etcdserver: alarm disarmed memberID:797545571571748836 alarm:NOSPACE' },
  ],
});

export const quotaExceeded = defineDiagnosis({
  id: 'etcd/quota-exceeded',
  summary: "etcd's database has reached its quota, and the NOSPACE alarm refuses all writes.",
  component: COMPONENT,
  fix: 'Delete what fills it, compact, defragment each member in turn, and then run etcdctl alarm disarm.',
  details:
    'Reads still work and the filesystem has room. The alarm outlives the clean-up until it is disarmed. ' +
    'The line that names the quota at start, and "required revision has been compacted", are normal.',
  signals: [spaceExceeded, alarmDisarmed, alertFired],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  breaks: [ofCluster('stores')],
  find(cluster) {
    const refusals = cluster.observations(spaceExceeded);
    const alarms = raisedAlarms(cluster, 'NOSPACE');
    if (refusals.length + alarms.length === 0) return nearlyFull(cluster).map((each) => withContents(each, cluster));
    const quota = refusals.find(({ fields }) => fields.quota)?.fields.quota;
    const isOver = alarms.length === 0 && wasDisarmed(refusals, cluster);
    const draft: Draft = {
      title: `etcd's database ${isOver ? 'was' : 'is'} full, and writes ${isOver ? 'were' : 'are'} refused`,
      explanation: `It reached its quota${quota ? ` of ${quota}` : ''}, which raised the NOSPACE alarm. Until that is disarmed only reads and deletes work, so nothing can be created or updated.`,
      confidence: 'high',
      basis: refusals,
      entities: alarms.flatMap(({ member }) => entitiesOf(member)),
      ...(refusals.length === 0 && { evidence: alarms.map(({ evidence }) => evidence) }),
      ...((alarms.length > 0 || refusals.some(isListedAlarm)) && { status: 'active' }),
      ...(isOver && { status: 'recovered' }),
    };
    return [withContents(draft, cluster)];
  },
});

/** Whether it is a row of etcdctl's output, which unlike a log line shows that the alarm is raised now. */
function isListedAlarm({ first }: Observation): boolean {
  return /^\W*(?:memberID:\d+ )?alarm:NOSPACE/.test(first.message);
}

function wasDisarmed(refusals: readonly Observation[], cluster: Cluster): boolean {
  const { end } = spanOf(refusals);
  return cluster.observations(alarmDisarmed).some((each) => (elapsed(end, each.end) ?? -1) >= 0);
}

/** Says what fills the database where the gather counted it, and otherwise asks. */
function withContents(draft: Draft, cluster: Cluster): Draft {
  const next = [
    { command: etcdctl(cluster, 'endpoint status --cluster -w table'), why: "shows each database's size and alarms" },
  ];
  const largest = largestKinds(cluster);
  if (!largest) {
    const keys = {
      command: etcdctl(cluster, 'get / --prefix --keys-only'),
      why: 'shows which kind of object fills it',
    };
    return { ...draft, next: [...next, keys] };
  }
  const evidence = draft.evidence ?? draft.basis?.slice(0, 3).flatMap(({ first }) => first.evidence) ?? [];
  return {
    ...draft,
    explanation: `${draft.explanation} ${largest.sentence}`,
    evidence: [...evidence, largest.evidence],
    next,
  };
}

function nearlyFull(cluster: Cluster): Draft[] {
  return firing(cluster, 'etcdDatabaseQuotaLowSpace', 'etcdBackendQuotaLowSpace')
    .slice(0, 1)
    .map((alert) => ({
      ...alert,
      title: "etcd's database is close to its quota",
      explanation: `The alert ${alert.name} is firing. At the quota, etcd will refuse all writes.`,
      confidence: 'medium',
      variant: 'nearly-full',
      harmless: { why: 'No write has been refused yet; make room before one is.' },
    }));
}

interface Stored {
  name: string;
  count: number;
  /** As `numfmt --to=iec` prints it: `1.2G`. */
  size?: string;
  cite(): Evidence;
}

/** The three kinds that take most room, or are most numerous where no size was gathered. */
function largestKinds(cluster: Cluster): { sentence: string; evidence: Evidence } | undefined {
  const stored = cluster
    .all('EtcdObjectCounts')
    .slice(0, 1)
    .flatMap(storedIn)
    .filter(({ count }) => count > 0)
    .sort((a, b) => bytesOf(b) - bytesOf(a) || b.count - a.count);
  const [largest] = stored;
  if (!largest) return undefined;
  const kinds = stored
    .slice(0, 3)
    .map(({ name, count, size }) => `${formatCount(count)} ${name}${size ? ` (${size})` : ''}`);
  return {
    sentence: `${largest.size ? 'Most room goes to' : 'Its most numerous keys are'} ${listOf(kinds)}.`,
    evidence: largest.cite(),
  };
}

// Older gathers map each kind to its count; newer ones list a key prefix, a count and a size. All are strings.
function storedIn(document: Resource): Stored[] {
  if (document.at('etcd_resources') === undefined) {
    return Object.entries(objectAt(document.at())).map(([name, count]) => ({
      name,
      count: Number(count),
      cite: () => document.citeWithin(`"${name}"`, name)[0],
    }));
  }
  return document.array('etcd_resources').map((row, index) => {
    const prefix = stringAt(row, 'object_name') ?? '';
    return {
      name: prefix.replace(/^\/[^/]+\//, ''),
      count: Number(stringAt(row, 'object_count')),
      size: stringAt(row, 'object_size'),
      cite: () => document.citeWithin(prefix, 'etcd_resources', index, 'object_name')[0],
    };
  });
}

function bytesOf({ size = '0' }: Stored): number {
  return (parseFloat(size) || 0) * 1024 ** ('KMGT'.indexOf(size.at(-1) ?? '-') + 1);
}
