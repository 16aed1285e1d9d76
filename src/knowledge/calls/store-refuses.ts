import { parseLogLine } from '../../formats/log-line.ts';
import {
  STORE_ERROR_ANCHORS,
  STORE_ERROR_PATTERNS,
  storeRefusalOf,
  type Refusal,
  type StoreRefusal,
} from '../../formats/store-error.ts';
import { containersOf, isUnwell } from '../../kube/pod.ts';
import { referencesIn } from '../../kube/references.ts';
import { ownContainersOf } from '../../kube/service.ts';
import { podSpecOf, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Need } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import type { Defect } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, latest, seconds } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { describe, podLogs } from '../shared/commands.ts';
import { isTelemetry } from '../shared/components.ts';
import { fieldName, pathIn } from '../shared/defects.ts';
import { countOf, durationOf } from '../shared/episodes.ts';
import { howOften } from '../shared/noise.ts';
import { clientOf, revisionsOf, workloadsBehind } from '../shared/traffic/clients.ts';
import { isOfApplication, targetNamed } from '../shared/traffic/failed-calls.ts';
import { goesOn, isInShortLog } from '../shared/traffic/going-on.ts';
import { productOf, storeServicesFor, storesOf } from './stores.ts';

const refusal = defineSignal<StoreRefusal>({
  id: 'calls/store-refusal',
  from: [
    'postgres/postgres src/backend/libpq/auth.c',
    'postgres/postgres src/backend/postmaster/postmaster.c',
    'pgbouncer/pgbouncer src/client.c',
    'MariaDB/server sql/share/errmsg-utf8.txt',
    'redis/redis src/server.c',
    'unconfirmed: the wordings of MySQL, MongoDB, SQL Server, Oracle, RabbitMQ, Kafka and Elasticsearch',
  ],
  anchors: STORE_ERROR_ANCHORS,
  patterns: STORE_ERROR_PATTERNS,
  fields: (_, message) => storeRefusalOf(message),
  samples: [
    {
      line: 'connection to server at "db" (10.96.4.4), port 5432 failed: FATAL:  password authentication failed for user "app"',
      refusal: 'credentials',
      host: 'db',
    },
    { line: "SQLException: Access denied for user 'app'@'10.244.1.7' (using password: YES)", from: '10.244.1.7' },
    { line: 'PSQLException: ERROR: cannot execute UPDATE in a read-only transaction', refusal: 'read-only' },
    {
      line: 'The MySQL server is running with the --super-read-only option so it cannot execute this statement',
      product: 'MySQL',
    },
    { line: "ReadOnlyError: You can't write against a read only replica.", product: 'Redis' },
    { line: 'pq: sorry, too many clients already', refusal: 'connections' },
    { line: 'Error 1040: Too many connections', refusal: 'connections', product: 'MySQL' },
    { line: "OOM command not allowed when used memory > 'maxmemory'.", refusal: 'full' },
    { line: 'ERROR:  could not extend file "base/5/16384": No space left on device', refusal: 'full' },
  ],
});

const TOLD: Record<Refusal, { does: string; fix: string }> = {
  credentials: {
    does: 'refuses the credentials of',
    fix: 'Give the client the user and password that the server has.',
  },
  'read-only': {
    does: 'is read-only, and refuses writes',
    fix: 'Make the server writable again, or point its clients at the primary.',
  },
  connections: {
    does: 'has no connections left',
    fix: "End the sessions that hold them, shrink the clients' pools, or raise the server's limit.",
  },
  full: { does: 'is out of space or memory, and refuses writes', fix: 'Free or add space, or raise its memory limit.' },
};

export const storeRefuses = defineDiagnosis({
  id: 'calls/store-refuses',
  summary: 'A database or broker is reached, and refuses: wrong credentials, read-only, no connections left, or full.',
  component: 'Workload',
  fix: "Mend what the server's error names.",
  details:
    "It is read from the server's words, in its own log or a client's. Where they name no host, the server is found by " +
    "the client's settings, then by its port and image. Refusals that have stopped are not reported.",
  signals: [refusal],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find(cluster) {
    const said = cluster
      .observations(refusal)
      .filter((seen) => isOfApplication(seen) && goesOn(seen, cluster) && !isTelemetry(seen.source.container ?? ''));
    const own = new Set(
      said.filter((seen) => isOfServer(seen, cluster)).map(({ pod }) => entityKey(cluster.workloadOf(pod!))),
    );
    const placed = said.map((seen) => place(seen, own, cluster));
    const groups = groupBy(
      placed,
      ({ seen, store }) => `${seen.fields.refusal} ${store ? entityKey(store) : seen.fields.product}`,
    );
    return [...groups.values()].flatMap((each) => describeRefusals(each, cluster) ?? []);
  },
});

// PostgreSQL, MySQL and Redis.
const RESET = /ready to accept connections|reloading configuration files|ready for connections/i;

interface Refused {
  seen: Observation<StoreRefusal>;
  client?: Entity;
  store?: Entity;
  /** Several servers of that product may be meant. */
  isGuess: boolean;
}

function isOfServer({ pod, fields }: Observation<StoreRefusal>, cluster: Cluster): boolean {
  const writer = clientOf(pod && cluster.workloadOf(pod), cluster);
  return writer !== undefined && productOf(writer) === fields.product;
}

/** Finds the client and the server of a refusal. `refusing` holds the servers whose own logs tell of refusals. */
function place(seen: Observation<StoreRefusal>, refusing: ReadonlySet<string>, cluster: Cluster): Refused {
  const { pod, fields } = seen;
  const writer = pod && cluster.workloadOf(pod);
  if (isOfServer(seen, cluster)) {
    const from = fields.from ? cluster.resolve(fields.from) : undefined;
    return { seen, store: writer, client: from?.kind === 'Pod' ? cluster.workloadOf(from) : undefined, isGuess: false };
  }
  const named = fields.host ? targetNamed(fields.host, pod?.namespace, cluster) : undefined;
  const services = named && cluster.get(named) ? [named] : storeServicesFor(writer, fields.product, cluster);
  const behind = uniqueEntities(
    services.flatMap((each) => (each.kind === 'Service' ? workloadsBehind(each, cluster) : [each])),
  );
  const isOutside =
    (fields.host !== undefined && !named && fields.host.includes('.')) ||
    (services.length === 0 && storesOf(fields.product, pod?.namespace, cluster).length === 0);
  const stores =
    behind.length > 0 ? behind : storesOf(fields.product, pod?.namespace, cluster).map(({ workload }) => workload);
  // `registry-mysql` is the likeliest server for the client `registry`, and an unlikely one for any other.
  const likelihood = (store: Entity): number =>
    4 * Number(refusing.has(entityKey(store))) + ownership(store, writer, cluster);
  return { seen, client: writer, store: isOutside ? undefined : maxBy(stores, likelihood), isGuess: stores.length > 1 };
}

function ownership(store: Entity, client: Entity | undefined, cluster: Cluster): number {
  const stem = store.name.replace(/(?:-?db)?(?:-(?:mysql|mariadb|postgres(?:ql)?|redis|mongo(?:db)?))?$/, '');
  if (stem && client?.name.startsWith(stem)) return 1;
  return ['Deployment', 'StatefulSet'].some(
    (kind) => stem !== store.name && cluster.get(entity(kind, stem, store.namespace)),
  )
    ? -1
    : 0;
}

function describeRefusals(refused: NonEmpty<Refused>, cluster: Cluster): Draft | undefined {
  const [{ store, seen: first }] = refused;
  const { refusal: kind, product, host } = first.fields;
  const seen = refused.map((each) => each.seen);
  const clients = uniqueEntities(refused.map(({ client }) => client));
  const isCredentials = kind === 'credentials';
  // Anybody may try a password on a server; that matters once a client of ours is refused.
  if (isCredentials && clients.length === 0 && !cluster.chosen) return undefined;
  if (store && wasResetSince(store, seen, cluster)) return undefined;
  const isHurt = clients.some((client) => clientOf(client, cluster)?.pods.some(isUnwell));
  const server = store
    ? `${product} in ${store.kind} ${qualifiedName(store)}`
    : `${product}${host ? ` at ${host}` : ''}`;
  const who = listOf(clients.map((client) => `${client.kind} ${qualifiedName(client)}`)) || 'a client';
  const storeDefect = store && { type: `store-${kind}`, object: store };
  const pod = store && clientOf(store, cluster)?.pods[0];
  const claims =
    pod && kind === 'full'
      ? referencesIn(podSpecOf(pod))
          .map(({ to }) => to)
          .filter((to) => to.kind === 'PersistentVolumeClaim')
      : [];
  return {
    title: `${server} ${TOLD[kind].does}${isCredentials ? ` ${who}` : ''}`,
    explanation: `The server was reached, and said so ${howOften(seen)}.`,
    confidence: (isCredentials ? clients.length > 0 : store && !refused.every(({ isGuess }) => isGuess))
      ? 'high'
      : 'medium',
    variant: kind,
    fix: TOLD[kind].fix,
    basis: seen,
    status: first.source.chosen && !isHurt ? undefined : 'active',
    defect: isCredentials ? clients[0] && credentialsOf(clients[0], cluster) : storeDefect,
    entities: isCredentials ? [...clients, store] : [store, ...clients],
    // The server's own probe connects as any client does.
    breaks: [...clients, ...(store && !isCredentials ? [store] : [])].map((of): Need => ({ capability: 'calls', of })),
    lacks: claims.map((of) => ({ capability: 'stores', of })),
    harmless:
      isHurt || first.source.chosen || countOf(seen) > 2 || (clients.length > 0 && isInShortLog(first, cluster))
        ? undefined
        : { why: 'It happened once or twice, and the client is ready.' },
    next: [
      isCredentials && clients[0]
        ? { command: describe(cluster, clients[0].kind, clients[0]), why: 'shows where its password comes from' }
        : { command: podLogs(cluster, pod), why: "shows the server's side" },
    ],
  };
}

/** Refusals that ended when the server restarted or reloaded its settings are over, however recent they are. */
function wasResetSince(store: Entity, seen: readonly Observation[], cluster: Cluster): boolean {
  const last = latest(seen.map(({ end }) => end));
  const pods = clientOf(store, cluster)?.pods ?? [];
  const logs = cluster.logs.filter(({ source }) => pods.some(({ name }) => name === source.pod));
  const reloads = logs.flatMap((log) => log.tail()).filter(({ text }) => RESET.test(text));
  const reset = latest([
    ...reloads.map(({ text }) => parseLogLine(text).time),
    ...pods.flatMap(containersOf).map(({ runningSince }) => runningSince),
  ]);
  const usualGap = (durationOf(seen) ?? 0) / countOf(seen);
  const calm = elapsed(reset, cluster.now) ?? 0;
  return (elapsed(last, reset) ?? -1) >= 0 && calm > Math.max(5 * usualGap, seconds(15)) && !pods.some(isUnwell);
}

function passwordsOf(spec: Resource | undefined): Part[] {
  const variables = spec ? ownContainersOf(spec).flatMap((container) => container.parts('env')) : [];
  return variables.filter((each) => /passw|pwd|_pass$/i.test(each.string('name') ?? ''));
}

/** Says where the password comes from, and never what it is. */
function originOf(variable: Part): string {
  const secret = variable.part('valueFrom', 'secretKeyRef');
  return secret.string('name')
    ? `key ${secret.string('key')} of Secret ${secret.string('name')}`
    : 'a value in the spec';
}

function credentialsOf(workload: Entity, cluster: Cluster): Defect {
  const now = passwordsOf(clientOf(workload, cluster)?.spec);
  const before = new Map(
    passwordsOf(revisionsOf(workload, cluster)[1]).map((each) => [each.string('name'), originOf(each)]),
  );
  const changed = now.find((each) => (before.get(each.string('name')) ?? originOf(each)) !== originOf(each));
  const variable = changed ?? (now.length === 1 ? now[0] : undefined);
  return {
    type: 'client-credentials',
    object: workload,
    field: variable && fieldName(pathIn(workload, variable, cluster)),
    found: variable && `${variable.string('name')} from ${originOf(variable)}`,
    expected: changed && `from ${before.get(changed.string('name'))}, as in the revision before`,
  };
}
