import type {
  Container,
  EnvVar,
  EnvVarSource,
  NodeSelector,
  PersistentVolumeClaimSpec,
  PodSpec,
  Probe,
} from 'kubernetes-types/core/v1.js';
import { INGRESS_DOMAIN } from '../cluster/addresses.ts';
import { manifest, type LooseFields, type Manifest, type Ref } from '../cluster/api.ts';
import { AGENT, imageOf } from './images.ts';
import { calledBy, isService, isStore, withRole, type Shape, type Workload } from './shape.ts';
import { gatewayConfig } from './sources.ts';

export const SETTINGS = 'app-settings';
export const CREDENTIALS = 'db-credentials';
export const STORAGE_CLASS = 'local-storage';
export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
/** The first worker has this label, and a pinned workload asks for it. */
export const FAST_DISK = { disktype: 'ssd' };
/** A DaemonSet holds it on every node. */
export const AGENT_HOST_PORT = 9100;
/** Of a service, where the shape is `monitored`. */
export const CPU_LIMIT_MILLICORES = 400;
export const VOLUMES_FOLDER = '/var/lib/volumes';
export const ARCHIVER_USER = 1000;
export const DATABASE_USER = 999;

export function workloadRef({ namespace }: Shape, { name, role }: Workload): Ref {
  return { kind: role === 'database' ? 'StatefulSet' : 'Deployment', name, namespace };
}

export function applicationManifests(shape: Shape, password: string): Manifest[] {
  const { namespace, workloads } = shape;
  const named = (kind: string, name: string, fields?: LooseFields): Manifest =>
    manifest({ kind, name, namespace }, fields);
  const [gateway, archiver] = [withRole(shape, 'gateway'), withRole(shape, 'archiver')];
  const backend = { service: { name: gateway.name, port: { number: gateway.servicePort } } };
  const rule = { host: publicHost(shape), http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } };
  return [
    named('ConfigMap', SETTINGS, { data: { region: 'eu-west', 'page-size': '25' } }),
    named('ConfigMap', `${gateway.name}-config`, {
      data: { 'nginx.conf': gatewayConfig(gateway.port, urlOf(shape, gateway, withRole(shape, 'front'))) },
    }),
    named('Secret', CREDENTIALS, { stringData: { username: 'app', password } }),
    ...workloads
      .filter(({ traits }) => traits.includes('reads-api'))
      .flatMap(({ name }) => [
        named('ServiceAccount', name),
        named('Role', name, { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['get', 'list'] }] }),
        named('RoleBinding', name, {
          roleRef: { kind: 'Role', name },
          subjects: [{ kind: 'ServiceAccount', name, namespace }],
        }),
      ]),
    named('PersistentVolumeClaim', `${archiver.name}-data`, { spec: claimSpec('1Gi') }),
    ...workloads.filter(({ port }) => port > 0).map((workload) => service(shape, workload)),
    named('Ingress', gateway.name, { spec: { ingressClassName: 'traefik', rules: [rule] } }),
    ...workloads.map((workload) => controller(shape, workload)),
    nodeAgent(shape),
  ];
}

export function claimSpec(storage: string): PersistentVolumeClaimSpec {
  return { storageClassName: STORAGE_CLASS, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } };
}

/** A folder on the nodes whose label `key` is `value`. */
export function localVolume(name: string, storage: string, key: string, value: string): Manifest {
  const spec = {
    storageClassName: STORAGE_CLASS,
    accessModes: ['ReadWriteOnce'],
    capacity: { storage },
    local: { path: `${VOLUMES_FOLDER}/${name}` },
    nodeAffinity: { required: nodesWith(key, value) },
  };
  return manifest({ kind: 'PersistentVolume', name }, { spec });
}

export function nodesWith(key: string, value: string): NodeSelector {
  return { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }] };
}

export function agentContainer(shape: Shape, name: string, port: number): Container {
  return {
    name,
    image: imageOf(shape, AGENT),
    args: ['-p', String(port)],
    ports: [{ containerPort: port }],
    resources: { requests: { cpu: '10m', memory: '16Mi' }, limits: { memory: '64Mi' } },
  };
}

/** The variable that holds the address of `target`. */
export function addressVariable(client: Workload, target: Workload): string {
  if (target.role === 'cache') return 'REDIS_HOST';
  if (target.role === 'database') return client.runtime === 'java' ? 'JDBC_URL' : 'DB_HOST';
  return `${target.name.toUpperCase().replaceAll('-', '_')}_API_URL`;
}

function publicHost({ namespace }: Shape): string {
  return `${namespace}.${INGRESS_DOMAIN}`;
}

function hostOf({ namespace }: Shape, client: Workload, { name }: Workload): string {
  return client.traits.includes('full-names') ? `${name}.${namespace}.svc.cluster.local` : name;
}

function urlOf(shape: Shape, client: Workload, target: Workload): string {
  return `http://${hostOf(shape, client, target)}:${target.servicePort}`;
}

function labelsOf({ labelKey, namespace }: Shape, name: string): Record<string, string> {
  return { [labelKey]: name, 'app.kubernetes.io/part-of': namespace };
}

function portName(workload: Workload): string {
  return isStore(workload) ? workload.runtime : 'http';
}

function portOf(workload: Workload): string | number {
  return workload.traits.includes('named-port') ? portName(workload) : workload.port;
}

function service(shape: Shape, workload: Workload): Manifest {
  const { name, servicePort } = workload;
  const ports = [{ name: portName(workload), port: servicePort, targetPort: portOf(workload) }];
  const spec = { selector: { [shape.labelKey]: name }, ports };
  return manifest({ kind: 'Service', name, namespace: shape.namespace }, { spec }, labelsOf(shape, name));
}

function controller(shape: Shape, workload: Workload): Manifest {
  const { name, role, replicas, rollout, traits } = workload;
  const labels = labelsOf(shape, name);
  const strategies = {
    surge: undefined,
    replace: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } },
    recreate: { type: 'Recreate' },
  };
  const ofKind =
    role === 'database'
      ? { serviceName: name, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec('2Gi') }] }
      : { strategy: strategies[rollout], progressDeadlineSeconds: traits.includes('short-deadline') ? 90 : 600 };
  const template = { metadata: { labels }, spec: podSpec(shape, workload) };
  const spec = { replicas, selector: { matchLabels: { [shape.labelKey]: name } }, template, ...ofKind };
  return manifest(workloadRef(shape, workload), { spec }, labels);
}

function podSpec(shape: Shape, workload: Workload): PodSpec {
  const { name, role, port, traits } = workload;
  const limits: Record<string, string> = { memory: '256Mi' };
  const container: Container = {
    name,
    image: imageOf(shape, name),
    ports: port > 0 ? [{ name: portName(workload), containerPort: port }] : [],
    env: environment(shape, workload),
    resources: { requests: { cpu: '50m', memory: '64Mi' }, limits },
    ...probes(workload),
  };
  const pod: PodSpec = { containers: [container], terminationGracePeriodSeconds: 5, enableServiceLinks: false };
  if (shape.monitored && isService(workload)) limits.cpu = `${CPU_LIMIT_MILLICORES}m`;
  if (traits.includes('sidecar')) pod.containers.push(agentContainer(shape, 'metrics', 9102));
  if (traits.includes('pinned')) pod.nodeSelector = FAST_DISK;
  if (traits.includes('reads-api')) pod.serviceAccountName = name;
  if (role === 'gateway') {
    container.volumeMounts = [{ name: 'config', mountPath: '/etc/nginx' }];
    pod.volumes = [{ name: 'config', configMap: { name: `${name}-config` } }];
  }
  if (role === 'database' || role === 'archiver') {
    container.volumeMounts = [{ name: 'data', mountPath: '/data' }];
    pod.securityContext = { runAsUser: role === 'database' ? DATABASE_USER : ARCHIVER_USER };
  }
  if (role === 'archiver') pod.volumes = [{ name: 'data', persistentVolumeClaim: { claimName: `${name}-data` } }];
  if (role === 'front' && shape.standing.includes('optional-config')) {
    container.envFrom = [{ configMapRef: { name: `${name}-overrides`, optional: true } }];
  }
  return pod;
}

function probes(workload: Workload): Pick<Container, `${'startup' | 'liveness' | 'readiness'}Probe`> {
  const port = portOf(workload);
  const timing = { periodSeconds: 5, timeoutSeconds: 5 };
  const get = (path: string, more?: Probe): Probe => ({ httpGet: { path, port }, ...timing, ...more });
  if (isStore(workload)) return { readinessProbe: { tcpSocket: { port }, ...timing } };
  if (workload.role === 'gateway') return { readinessProbe: get('/healthz') };
  if (!isService(workload)) return {};
  return workload.traits.includes('startup-probe')
    ? {
        startupProbe: get('/healthz', { periodSeconds: 2, failureThreshold: 60 }),
        livenessProbe: get('/healthz'),
        readinessProbe: get('/ready'),
      }
    : { livenessProbe: get('/healthz', { initialDelaySeconds: 20 }), readinessProbe: get('/ready') };
}

function environment(shape: Shape, workload: Workload): EnvVar[] {
  const { role, runtime, port, traits } = workload;
  const secret = (key: string): EnvVarSource => ({ secretKeyRef: { name: CREDENTIALS, key } });
  const values: Record<string, string | number | EnvVarSource> = {};
  if (role === 'client') values.TARGET_URL = `http://${publicHost(shape)}/api/items`;
  if (role === 'database') Object.assign(values, { PGDATA: '/data/pgdata', DB_PASSWORD: secret('password') });
  if (isService(workload)) {
    values.PORT = port;
    values.REGION = { configMapKeyRef: { name: SETTINGS, key: 'region' } };
    // A caller's time-out is longer than that of what it calls, so each failure is first logged where it happens.
    values.TIMEOUT_SECONDS = role === 'front' ? 10 : 4 + 3 * Number(runtime === 'node');
    if (traits.includes('json-logs') && runtime !== 'java') values.LOG_FORMAT = 'json';
    if (traits.includes('needs-stores') && calledBy(shape, workload).some(isStore)) values.REQUIRE_STORES = 'true';
    if (traits.includes('reads-api')) values.FEATURE_FLAGS = 'configmaps';
    if (traits.includes('telemetry')) values.USAGE_REPORT_URL = 'http://usage.vendor.example/v1/report';
    for (const target of calledBy(shape, workload)) {
      const [variable, host] = [addressVariable(workload, target), hostOf(shape, workload, target)];
      if (!isStore(target)) values[variable] = urlOf(shape, workload, target);
      else if (runtime === 'java') values[variable] = `jdbc:postgresql://${host}:${target.servicePort}/app`;
      else Object.assign(values, { [variable]: host, [variable.replace('HOST', 'PORT')]: target.servicePort });
      if (target.role === 'database')
        Object.assign(values, { DB_USER: secret('username'), DB_PASSWORD: secret('password') });
    }
  }
  return Object.entries(values).map(([name, value]) =>
    typeof value === 'object' ? { name, valueFrom: value } : { name, value: String(value) },
  );
}

function nodeAgent(shape: Shape): Manifest {
  const name = 'node-metrics';
  const labels = labelsOf(shape, name);
  const spec = {
    hostNetwork: true,
    containers: [agentContainer(shape, name, AGENT_HOST_PORT)],
    tolerations: [{ operator: 'Exists' }],
  };
  const fields = { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } };
  return manifest({ kind: 'DaemonSet', name, namespace: shape.namespace }, fields, labels);
}
