// What a series is about, by its labels or its title.
import { serviceNamed } from '../../../graph/calls.ts';
import type { Cluster, SourcedSeries } from '../../../model/cluster.ts';
import { groupBy } from '../../../model/collections.ts';
import { entity, reference, type Entity } from '../../../model/entity.ts';
import type { Labels, Measure } from '../../../model/metrics.ts';
import { workloadsBehind } from '../traffic/clients.ts';

export interface SeriesSubject {
  /** A workload, node or claim; for a call, the one that is called. */
  of?: Entity;
  /** The workload that timed the call, where that is not `of` itself. */
  caller?: Entity;
  /** The pod that reported it, and its node. */
  pod?: Entity;
  node?: string;
  container?: string;
  /** Tells apart what must not be added up, such as the disks of one node. */
  part?: string;
}

const NAMED_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Service', 'Pod', 'Node'];
const MOST_WORDS_OF_A_NAME = 12;
const CALLEE_LABELS = ['server_address', 'client_name', 'clientName', 'net_peer_name', 'host'];
const WORKLOAD_LABELS = ['workload', 'deployment', 'app', 'service', 'service_name', 'job', 'container'];

/** The first that fits counts. */
const TITLE_WORDS: [Measure | 'successes', RegExp][] = [
  ['etcd-sync', /\b(?:wal|fsync)\b/],
  ['throttling', /\bthrottl\w*|\bcfs\b/],
  [
    'median-latency',
    /\bp?50(?:th)? ?(?:latency|duration|response time)|(?:latency|duration|response time) p?50\b|\bp50\b|\bmedian\b/,
  ],
  ['latency', /latency|duration|response time|\bp9\d+\b|\brtt?\b/],
  ['successes', /\bsuccess\w*|\bavailability\b/],
  ['loss', /\b(?:retrans\w*|packet loss|loss|drop(?:s|ped)?)\b/],
  ['errors', /\b(?:errors?|5xx|failures?|failed)\b/],
  ['cpu', /\bcpu\b(?! (?:limit|request))/],
  ['memory', /\b(?:mem|memory|rss|working set)\b(?! (?:limit|request))/],
  ['requests', /\b(?:[rqt]ps|requests?|req|throughput|workload|load|traffic)\b/],
];

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+/g) ?? [];
}

export function subjectByLabels(series: SourcedSeries, byCaller: boolean, cluster: Cluster): SeriesSubject {
  const { labels, source } = series;
  const label = (...keys: string[]): string | undefined => keys.map((key) => labels[key]).find(Boolean);
  const namespace = label('namespace', 'k8s_namespace_name', 'kubernetes_namespace') ?? source.namespace;
  const host = label('node', 'nodename', 'instance')?.replace(/:\d+$/, '') ?? source.node;
  const podName = label('pod', 'pod_name', 'k8s_pod_name', 'kubernetes_pod_name') ?? source.pod;
  const atAddress = host ? cluster.resolve(host) : undefined;
  const pod = podName ? entity('Pod', podName, namespace) : atAddress?.kind === 'Pod' && atAddress;
  const hostNode = host && cluster.get(entity('Node', cluster.nodeNamed(host)))?.name;
  const node = (pod && cluster.nodeOf(pod)) || hostNode || label('node');
  const claim = labels.persistentvolumeclaim;
  if (claim) return { of: entity('PersistentVolumeClaim', claim, namespace) };
  const own = pod
    ? cluster.workloadOf(pod)
    : WORKLOAD_LABELS.map((key) => named(labels[key], namespace, cluster)).find(Boolean);
  // Host daemons are scraped through pods of their own, which are not what is measured.
  const isOfHost =
    /^(?:node|etcd|apiserver)_/.test(series.name ?? '') &&
    (!pod || !own || /node-exporter|^etcd|apiserver/.test(pod.name));
  const reporter = { pod: pod || undefined, node, container: labels.container, part: labels.mountpoint };
  if (isOfHost || (!own && node)) {
    const name = node ?? host;
    return {
      ...reporter,
      of: name ? entity('Node', name) : undefined,
      part: labels.mountpoint ?? (name ? undefined : source.file),
    };
  }
  if (labels.destination_workload) return { ...reporter, ...endsInMesh(labels, cluster) };
  return byCaller
    ? { ...reporter, of: calleeAt(label(...CALLEE_LABELS), namespace, cluster), caller: own }
    : { ...reporter, of: own };
}

function endsInMesh(labels: Labels, cluster: Cluster): SeriesSubject {
  const end = (side: string): Entity | undefined =>
    named(labels[`${side}_workload`], labels[`${side}_workload_namespace`], cluster);
  return { of: end('destination'), caller: labels.reporter === 'source' ? end('source') : undefined };
}

function calleeAt(address: string | undefined, namespace: string | undefined, cluster: Cluster): Entity | undefined {
  const host = address?.replace(/:\d+$/, '');
  const target = host && (cluster.resolve(host) ?? serviceNamed(host, namespace, cluster));
  return target ? named(target.name, target.namespace, cluster) : undefined;
}

/** Splits a title into the thing, which is the longest known name in it, and the measure, which the rest tells. */
export function readTitle(
  series: SourcedSeries,
  cluster: Cluster,
): SeriesSubject & { measure?: Measure | 'successes' } {
  const title = series.title ?? '';
  const [, from, to] = /^(.+?)(?: ?(?:->|→|=>) ?| to )(.+)$/.exec(title) ?? [];
  const caller = from && readTitle({ ...series, title: `${from} latency` }, cluster);
  if (caller && caller.of) {
    // A host's name goes on with its namespace and domain.
    const { of, measure } = readTitle({ ...series, title: to!.replace(/\.svc\b[\w.]*/, '') }, cluster);
    return { ...caller, of, measure, caller: caller.of };
  }
  const labels = Object.fromEntries([...title.matchAll(/(\w+)="([^"]*)"/g)].map(([, key, value]) => [key!, value!]));
  const labelled = { ...series, labels: { ...labels, ...series.labels } };
  const words = wordsOf(title.replace(/\{.*\}/, ''));
  const measureIn = (rest: readonly string[]) => TITLE_WORDS.find(([, pattern]) => pattern.test(rest.join(' ')));
  const byLabels = Object.keys(labelled.labels).length > 0 ? subjectByLabels(labelled, false, cluster) : {};
  if (byLabels.of) return { ...byLabels, measure: measureIn(words)?.[0] };

  const names = cluster.derive(entitiesByName);
  for (let length = Math.min(words.length, MOST_WORDS_OF_A_NAME); length > 0; length--) {
    for (let start = 0; start + length <= words.length; start++) {
      const candidates = names.get(words.slice(start, start + length).join(' '));
      const measure = candidates && measureIn(words.toSpliced(start, length))?.[0];
      const found = measure && pick(candidates, words);
      if (found) return { ...subjectOf(found, cluster), measure };
    }
  }
  if (names.size > 0) return { measure: measureIn(words)?.[0] };
  // With no objects to tell by, the thing is what stands before the measure.
  const name =
    /^[a-z\d][a-z\d.-]*?(?=[-_:/ ]+(?:cpu|mem|p\d\d|latency|[rqt]ps|success|error|req|throttl|workload|load|retrans|packet|duration|response|[-:] ))/i.exec(
      title,
    )?.[0];
  return {
    of: name ? entity('Deployment', name.toLowerCase()) : undefined,
    measure: measureIn(wordsOf(title.slice(name?.length)))?.[0],
  };
}

/** Several namespaces may have that name; the title must then say which. */
function pick(candidates: readonly Entity[], words: readonly string[]): Entity | undefined {
  const isMentioned = ({ namespace = '' }: Entity): boolean => words.join(' ').includes(wordsOf(namespace).join(' '));
  return candidates.every(({ namespace }) => namespace === candidates[0]!.namespace)
    ? candidates[0]
    : candidates.find(isMentioned);
}

function subjectOf(found: Entity, cluster: Cluster): SeriesSubject {
  if (found.kind === 'Pod') return { of: cluster.workloadOf(found), pod: found, node: cluster.nodeOf(found) };
  if (found.kind === 'Node') return { of: found, node: found.name };
  return { of: found.kind === 'Service' ? workloadsBehind(found, cluster)[0] : found };
}

function named(name: string | undefined, namespace: string | undefined, cluster: Cluster): Entity | undefined {
  if (!name || name === 'unknown') return undefined;
  const names = cluster.derive(entitiesByName);
  if (names.size === 0) return entity('Deployment', name, namespace);
  const found = names
    .get(wordsOf(name).join(' '))
    ?.find((each) => !namespace || !each.namespace || each.namespace === namespace);
  return found && found.kind !== 'Node' ? subjectOf(found, cluster).of : undefined;
}

function entitiesByName(cluster: Cluster): Map<string, Entity[]> {
  const owners = cluster.all('Pod').map((pod) => cluster.workloadOf(pod));
  const all = [...owners, ...NAMED_KINDS.flatMap((kind) => cluster.all(kind)).map(reference)];
  const byName = groupBy(all, ({ name }) => wordsOf(name).join(' '));
  return new Map(
    [...byName].map(([name, alike]) => [
      name,
      [...groupBy(alike, ({ namespace }) => namespace).values()].map(([first]) => first),
    ]),
  );
}
