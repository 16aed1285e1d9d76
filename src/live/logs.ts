// The ends of containers' logs and of nodes' journals. A large cluster has more than the budget allows, so the logs that
// matter most are fetched first.
import { setMaxListeners } from 'node:events';
import { containersOf, isFinished, isUnwell } from '../kube/pod.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, groupBy } from '../model/collections.ts';
import { entityKey, uniqueEntities, type Entity } from '../model/entity.ts';
import type { Resource } from '../model/resource.ts';
import { hours, type Time } from '../model/time.ts';
import { plural } from '../model/words.ts';
import { withoutCredentialsInText } from '../redact/search.ts';
import { ApiFailure, attempt, inTurns, type Api, type RequestQuery } from './api.ts';
import type { CollectionWriter, PathInCollection } from './store.ts';

export interface LogBudget {
  /** The most logs to fetch. */
  count: number;
  /** The most lines of each. */
  lines: number;
  /** How long it may take. */
  time: number;
}

interface ContainerLog {
  pod: Resource;
  container: string;
  previous: boolean;
}

const BYTES_A_LINE = 1000;
const MOST_JOURNALS = 12;
const FAILURES_OF_A_NODE = 2;
// The kubelet says these with status 200.
const NO_CONTAINER_LOG = /^(?:unable to retrieve container logs for|failed to try resolving symlinks in path) .*\s*$/;
const JOURNAL_LINE = /^[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d|^\d{4}-\d\d-\d\d[T ]|^[IWEF]\d{4} /m;

export class LogCollector {
  stored = 0;
  private readonly signal: AbortSignal;
  private readonly failuresByNode = new Map<string, ApiFailure[]>();

  constructor(
    private readonly api: Api,
    private readonly store: CollectionWriter,
    private readonly budget: LogBudget,
    private readonly onProgress: (done: number, total: number) => void,
  ) {
    this.signal = AbortSignal.timeout(budget.time);
    setMaxListeners(0, this.signal);
  }

  /** `pods` are in the order in which they matter. */
  async readContainers(pods: readonly Resource[]): Promise<void> {
    const logs = pods.flatMap(logsOf);
    const forbidden = new Map<string | undefined, ApiFailure>();
    const missed: { whose: string; failure: ApiFailure }[] = [];
    let [asked, skipped] = [0, 0];
    await inTurns(logs, async (log) => {
      const { namespace } = log.pod;
      const node = log.pod.string('spec', 'nodeName') ?? '';
      let failure = forbidden.get(namespace) ?? this.failuresByNode.get(node)?.[FAILURES_OF_A_NODE - 1];
      if (!failure && asked >= this.budget.count) {
        skipped++;
        return;
      }
      if (!failure) {
        this.onProgress(asked++, Math.min(logs.length, this.budget.count));
        failure = await this.readContainer(log);
        this.noteAnswer(node, failure);
      }
      if (failure?.kind === 'forbidden') forbidden.set(namespace, failure);
      if (failure?.kind === 'out-of-time') skipped++;
      else if (failure) missed.push({ whose: failure.kind === 'forbidden' ? '' : ` on ${node}`, failure });
    });
    for (const [whose, all] of groupBy(missed, (each) => each.whose)) {
      this.store.missed(`${plural(all.length, 'container log')}${whose}`, all[0].failure, false);
    }
    if (skipped > 0) this.store.skipped(`${skipped} of ${plural(logs.length, 'container log')}`, 'see --max-logs');
  }

  /** `nodes` are in the order in which they matter. */
  async readJournals(nodes: readonly Resource[]): Promise<void> {
    const answering = nodes.filter(({ name }) => !this.failuresByNode.has(name)).slice(0, MOST_JOURNALS);
    const read = new Set<Resource>();
    let refusal: ApiFailure | undefined;
    await inTurns(answering, async (node) => {
      const runtime = node.string('status', 'nodeInfo', 'containerRuntimeVersion')?.split(':')[0]?.replace('-', '');
      for (const unit of runtime ? ['kubelet', runtime] : ['kubelet']) {
        const answer = refusal ?? (await this.readJournal(node, unit));
        if (answer instanceof ApiFailure && answer.kind === 'forbidden') refusal = answer;
        if (answer !== true) return;
        read.add(node);
      }
    });
    if (read.size === nodes.length) return;
    const what = `the journals of ${plural(nodes.length - read.size, 'node')}`;
    if (refusal) this.store.missed(what, refusal, false);
    else this.store.skipped(what, read.size > 0 ? 'unwell nodes come first' : 'the kubelets do not offer them');
  }

  // A dead kubelet would make each of its pods wait out the time limit.
  private noteAnswer(node: string, failure: ApiFailure | undefined): void {
    if (!failure) this.failuresByNode.delete(node);
    else if (!/^(?:forbidden|out-of-time)$/.test(failure.kind)) {
      this.failuresByNode.set(node, [...(this.failuresByNode.get(node) ?? []), failure]);
    }
  }

  private async readContainer({ pod, container, previous }: ContainerLog): Promise<ApiFailure | undefined> {
    const { namespace = '', name } = pod;
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/log`;
    const limitBytes = this.budget.lines * BYTES_A_LINE;
    // The limit on bytes cuts off the newest lines, and a log that stops early would make its errors look over.
    for (let tailLines = this.budget.lines; ; tailLines = Math.ceil(tailLines / 10)) {
      const log = await this.get(path, { container, previous, timestamps: true, tailLines, limitBytes });
      // With 400 and 404, the container or the pod has gone since it was listed.
      if (log instanceof ApiFailure) return log.status === 400 || log.status === 404 ? undefined : log;
      if (log.length >= limitBytes && tailLines > 1) continue;
      if (NO_CONTAINER_LOG.test(log.toString('latin1', 0, 1000))) return undefined;
      this.keep(['logs', namespace, name, `${container}${previous ? '.previous' : ''}.log`], log);
      return undefined;
    }
  }

  private async readJournal(node: Resource, unit: string): Promise<boolean | ApiFailure> {
    const root = `/api/v1/nodes/${encodeURIComponent(node.name)}/proxy/logs/`;
    const { lines } = this.budget;
    const query = { query: unit, tailLines: lines };
    // OpenShift has a path of its own, and its older kubelets have other names for the parameters.
    const journal = node.labels['node.openshift.io/os_id']
      ? await this.get(`${root}journal`, { ...query, unit, tail: lines })
      : await this.get(root, query);
    if (journal instanceof ApiFailure) return journal;
    // A kubelet without the feature NodeLogQuery answers with the listing of /var/log.
    if (!JOURNAL_LINE.test(journal.toString('latin1', 0, 4096))) return false;
    this.keep(['journals', node.name, `${unit}.log`], journal);
    return true;
  }

  private get(path: string, query: RequestQuery): Promise<Buffer | ApiFailure> {
    return attempt(this.api.get(path, query, { signal: this.signal, isForeign: true }));
  }

  // Latin-1 gives every byte back unchanged.
  private keep(place: PathInCollection, log: Buffer): void {
    this.store.append(place, Buffer.from(withoutCredentialsInText(log.toString('latin1')), 'latin1'));
    this.stored++;
  }
}

function logsOf(pod: Resource): ContainerLog[] {
  return containersOf(pod).flatMap(({ name: container = '', runningSince, exit, lastExit }) => [
    ...(runningSince !== undefined || exit || lastExit ? [{ pod, container, previous: false }] : []),
    ...(lastExit ? [{ pod, container, previous: true }] : []),
  ]);
}

const LATELY = hours(1);
const REPLICAS_OF_HARMED = 3;

/**
 * Harmed pods; then what they call, what calls them, and the daemons on their nodes; then their namespaces; then the
 * rest. Every workload gets its turn before any gets a second, so that 500 crashing replicas do not use up the budget.
 */
export function podsByInterest(cluster: Cluster): Resource[] {
  const pods = cluster.all('Pod');
  const harmed = new Set(pods.filter((pod) => isHarmed(pod, cluster)));
  const workloads = uniqueEntities([...harmed].map((pod) => cluster.workloadOf(pod)));
  const neighbours = new Set(neighboursOf(workloads, cluster).map(entityKey));
  const nodes = new Set(distinct([...harmed].map((pod) => cluster.nodeOf(pod))));
  const namespaces = new Set(workloads.map(({ namespace }) => namespace));
  const turns = new Map<string, number>();
  const ranked = pods.map((pod) => {
    const workload = entityKey(cluster.workloadOf(pod));
    const isDaemonThere = /^(?:DaemonSet|Node)$/.test(pod.owner?.kind ?? '') && nodes.has(cluster.nodeOf(pod) ?? '');
    const isNear = neighbours.has(workload) || isDaemonThere;
    const tier = [harmed.has(pod), isNear, namespaces.has(pod.namespace), !isFinished(pod), true].indexOf(true);
    const before = turns.get(`${tier}/${workload}`) ?? 0;
    turns.set(`${tier}/${workload}`, before + 1);
    return { pod, tier, round: tier === 0 ? Math.floor(before / REPLICAS_OF_HARMED) : before };
  });
  return ranked.sort((a, b) => a.round - b.round || a.tier - b.tier).map(({ pod }) => pod);
}

function isHarmed(pod: Resource, cluster: Cluster): boolean {
  const isLate = (time: Time | undefined): boolean => (cluster.age(time) ?? Infinity) < LATELY;
  return (
    isUnwell(pod) ||
    pod.string('status', 'phase') === 'Failed' ||
    containersOf(pod).some(({ lastExit }) => isLate(lastExit?.finishedAt)) ||
    cluster.events(pod).some(({ type, end }) => type === 'Warning' && isLate(end))
  );
}

function neighboursOf(workloads: readonly Entity[], { graph }: Cluster): Entity[] {
  const called = uniqueEntities(workloads.flatMap((each) => graph.from(each, 'calls').map(({ to }) => to)));
  const offered = uniqueEntities(workloads.flatMap((each) => graph.to(each, 'selects').map(({ from }) => from)));
  return [
    ...called.flatMap((service) => graph.from(service, 'selects').map(({ to }) => to)),
    ...offered.flatMap((service) => graph.to(service, 'calls').map(({ from }) => from)),
  ];
}
