// Reads a running cluster into a folder, in the layout of bundle/layouts/collection.ts.
import { readCluster } from '../engine/analyze.ts';
import { compareText } from '../model/collections.ts';
import { COLLECTION_VERSION, type Collection } from '../model/collector.ts';
import { UsageError } from '../model/errors.ts';
import { stringAt, type Json } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { minutes, seconds } from '../model/time.ts';
import { VERSION } from '../model/version.ts';
import { plural } from '../model/words.ts';
import { isWantedMetric } from '../preflight/metrics.ts';
import { Api, ApiFailure, attempt, type TimeLimits } from './api.ts';
import { connect, type ClusterChoice, type Connection } from './kubeconfig.ts';
import { chooseNamespaces, ListReader } from './lists.ts';
import { LogCollector, podsByInterest } from './logs.ts';
import { connectToPrometheus, readPrometheus } from './prometheus.ts';
import { discover, isOnlyForPreflight } from './resources.ts';
import { CollectionWriter } from './store.ts';

export interface CollectOptions extends ClusterChoice, Partial<TimeLimits> {
  namespace?: string;
  maxLogs?: number;
  /** The most lines of each log. */
  tail?: number;
  /** Leaves out what only `preflight` looks at. */
  withoutPreflight?: boolean;
  /** The URL of a Prometheus to read metrics from. */
  prometheus?: string;
  onConnect?(context: string, server: string): void;
  onProgress?(label: string, done: number, total?: number): void;
}

export interface Collected extends Collection {
  objects: number;
  logs: number;
}

const DEFAULTS = { requestTimeout: seconds(10), timeout: minutes(3), maxLogs: 300, tail: 2000 };

/** A cluster that does not answer gives a collection that says so. Only a fault on the user's side throws. */
export async function collect(folder: string, options: CollectOptions): Promise<Collected> {
  const prometheus =
    options.prometheus === undefined
      ? undefined
      : connectToPrometheus(options.prometheus, options.insecureSkipTlsVerify);
  const connection = await connect(options);
  options.onConnect?.(connection.context, connection.server.origin);
  const { requestTimeout = DEFAULTS.requestTimeout, timeout = DEFAULTS.timeout } = options;
  const api = new Api(connection, { requestTimeout, timeout });
  const store = new CollectionWriter(folder);
  try {
    const { objects = 0, logs = 0, namespaces, outage } = await readInto(store, api, connection, options);
    if (prometheus) {
      options.onProgress?.('fetching metrics', 0);
      await readPrometheus(store, prometheus, { requestTimeout, timeout: timeout / 3 }, api.now);
    }
    const gaps = store.gaps.sort((a, b) => compareText(a.what, b.what));
    const server = connection.server.origin;
    const collection: Collection = {
      version: COLLECTION_VERSION,
      collector: VERSION,
      server,
      namespaces,
      outage,
      gaps,
    };
    store.append(['collection.json'], `${JSON.stringify(collection, null, 1)}\n`);
    return { ...collection, objects, logs };
  } finally {
    api.close();
  }
}

async function readInto(
  store: CollectionWriter,
  api: Api,
  connection: Connection,
  options: CollectOptions,
): Promise<Partial<Collected>> {
  const { onProgress = () => {}, maxLogs = DEFAULTS.maxLogs, tail = DEFAULTS.tail } = options;
  const stampTime = (): void => store.append(['timestamp'], `${new Date(api.now).toISOString()}\n`);
  const version = await attempt(api.get('/version'));
  if (version instanceof ApiFailure && version.kind !== 'forbidden' && version.kind !== 'not-found') {
    stampTime();
    return { outage: { kind: version.kind, message: version.message } };
  }
  if (!isOfKubernetes(version)) throw new UsageError(`${connection.server.origin} answers, but is no Kubernetes API.`);
  if (!(version instanceof ApiFailure)) store.append(['version.json'], version);

  const [notReady, resources, namespaces] = await Promise.all([
    failedChecks(api),
    discover(api, store),
    chooseNamespaces(api, options.namespace, connection.namespace),
  ]);
  const lists: ListReader = new ListReader(api, store, (done, total) =>
    onProgress(`${plural(lists.objects, 'object')} read`, done, total),
  );
  const wanted = resources.filter((resource) => !options.withoutPreflight || !isOnlyForPreflight(resource));
  await lists.readAll(wanted, namespaces);
  // Ages are measured from the moment of the objects' state, not from when the last log came in.
  stampTime();
  const found = { objects: lists.objects, namespaces, outage: notReady ?? api.trouble };
  if (api.outage || lists.objects === 0) return found;

  const cluster = await readCluster([store.folder]);
  const budget = { count: maxLogs, lines: tail, time: (options.timeout ?? DEFAULTS.timeout) / 3 };
  const logs = new LogCollector(api, store, budget, (done, total) => onProgress('fetching logs', done, total));
  await logs.readContainers(podsByInterest(cluster));
  const isReady = (node: Resource): number => Number(node.condition('Ready')?.status === 'True');
  if (maxLogs > 0) await logs.readJournals(cluster.all('Node').toSorted((a, b) => isReady(a) - isReady(b)));
  if (!options.withoutPreflight) await readMetrics(api, store);
  return { ...found, logs: logs.stored };
}

/** A failure here is not recorded as a gap: only `preflight` reads these metrics, and it says when they are missing. */
async function readMetrics(api: Api, store: CollectionWriter): Promise<void> {
  const answer = await attempt(api.get('/metrics'));
  const lines = answer instanceof ApiFailure ? [] : answer.toString().split('\n').filter(isWantedMetric);
  if (lines.length > 0) store.append(['metrics.json'], `${JSON.stringify(lines, null, 1)}\n`);
}

function isOfKubernetes(version: Buffer | ApiFailure): boolean {
  if (version instanceof ApiFailure) return version.kind === 'forbidden';
  try {
    return stringAt(JSON.parse(version.toString()) as Json, 'gitVersion') !== undefined;
  } catch {
    return false;
  }
}

/** The server's own word on why it is not ready, such as `[-]etcd failed: reason withheld`. */
async function failedChecks(api: Api): Promise<Collection['outage']> {
  const answer = await attempt(api.get('/readyz'));
  const failed = answer instanceof ApiFailure && answer.message.match(/\[-\][^\n\\]+/g);
  return failed ? { kind: 'not-ready', message: failed.join('; ') } : undefined;
}
