import type { Random } from '../../parts/random.ts';

type Role = 'client' | 'gateway' | 'front' | 'backend' | 'database' | 'cache' | 'archiver';
export type Runtime = 'node' | 'python' | 'java' | 'nginx' | 'postgres' | 'redis' | 'curl' | 'wget' | 'shell';

export interface Workload {
  name: string;
  role: Role;
  runtime: Runtime;
  replicas: number;
  /** The container's and the Service's; 0 where it serves nothing. */
  port: number;
  servicePort: number;
  /** The names of the workloads that it calls. */
  calls: string[];
  /** Whether a rollout keeps the old pods until the new ones are ready. */
  rollout: 'surge' | 'replace' | 'recreate';
  traits: Trait[];
}

const TRAITS = ['json-logs', 'startup-probe', 'named-port', 'full-names', 'needs-stores', 'short-deadline'] as const;
export type Trait = (typeof TRAITS)[number] | 'sidecar' | 'pinned' | 'reads-api' | 'telemetry';

const STANDING_DEFECTS = [
  'orphan-service',
  'retired-workload',
  'unused-claim',
  'unused-port',
  'optional-config',
  'roomy-quota',
  'open-policy',
  'idle-budget',
  'telemetry',
] as const;
export type StandingDefect = (typeof STANDING_DEFECTS)[number];

export interface Shape {
  namespace: string;
  /** The label that selectors use. */
  labelKey: string;
  workers: [string, string];
  /** A further node that takes no pods. */
  reserved?: { name: string; by: 'taint' | 'cordon' };
  workloads: Workload[];
  standing: StandingDefect[];
  /** Some step records metrics. So the services have a CPU limit, and the kubelets measure often. */
  monitored?: boolean;
}

const list = (text: string): string[] => text.split(' ');
const NAMESPACES = list('shop travel payments-prod media clinic freight team-blue campus');
const NAMES: Record<Role, string[]> = {
  client: list('loadgen synthetic-check kiosk partner-sync'),
  gateway: list('gateway edge public-proxy entry'),
  front: list('web storefront portal bff'),
  backend: list(
    'orders catalog pricing accounts inventory ratings shipping ledger search-api booking profile-svc quotes',
  ),
  database: list('postgres db pg-main records-db'),
  cache: list('redis cache sessions kv-store'),
  archiver: list('archiver exporter report-writer spooler'),
};
const PORTS: Partial<Record<Runtime, number[]>> = {
  node: [3000, 8080, 4000],
  python: [8000, 5000, 8080],
  java: [8080, 8081, 9000],
  nginx: [8080],
  postgres: [5432],
  redis: [6379],
};

/** Draws an application: a client, an ingress, nginx, a front end, three or four back ends, PostgreSQL and Redis. */
export function drawShape(random: Random): Shape {
  const standing = random.shuffle(STANDING_DEFECTS).slice(0, 3 + random.below(3));
  const taken = new Set<string>();
  function draw(role: Role, runtime: Runtime, called: Workload[], ...traits: Trait[]): Workload {
    const name = random.pick(NAMES[role].filter((each) => !taken.has(each)));
    taken.add(name);
    const port = random.pick(PORTS[runtime] ?? [0]);
    const isService = role === 'front' || role === 'backend';
    return {
      name,
      role,
      runtime,
      port,
      servicePort: isService || role === 'gateway' ? random.pick([80, port]) : port,
      replicas: isService && runtime !== 'java' ? random.pick([1, 1, 2]) : 1,
      calls: called.map((each) => each.name),
      rollout: role === 'archiver' ? 'recreate' : random.pick(['surge', 'replace', 'recreate']),
      traits: [...traits, ...TRAITS.filter(() => random.below(3) === 0)],
    };
  }

  const database = draw('database', 'postgres', []);
  const cache = draw('cache', 'redis', []);
  const python = draw('backend', 'python', [database, cache], 'reads-api');
  const java = draw('backend', 'java', [database], 'startup-probe');
  const backends = [python, java, draw('backend', 'node', random.pick([[], [python], [java]]))];
  if (random.below(2) === 0) backends.push(draw('backend', 'python', [cache]));
  random.pick(backends).traits.push('sidecar');
  random.pick(backends).traits.push('pinned');
  if (standing.includes('telemetry')) python.traits.push('telemetry');
  const front = draw('front', random.pick(['node', 'python', 'java']), backends, 'startup-probe');
  const gateway = draw('gateway', 'nginx', [front]);
  const client = draw('client', random.pick(['curl', 'wget']), []);

  const nodeName = random.pick<(index: number) => string>([
    (index) => `worker-${index}`,
    (index) => `ip-192-0-2-1${index + 1}`,
    () => `pool-main-${random.hex(5)}`,
  ]);
  return {
    namespace: random.pick(NAMESPACES),
    labelKey: random.pick(['app', 'app.kubernetes.io/name']),
    workers: [nodeName(0), nodeName(1)],
    reserved: random.pick([undefined, { name: 'master-0', by: 'taint' }, { name: nodeName(2), by: 'cordon' }] as const),
    workloads: [database, cache, ...backends, front, gateway, client, draw('archiver', 'shell', [])],
    standing,
  };
}

/** The first, where several have the role. */
export function withRole(shape: Shape, role: Role): Workload {
  return shape.workloads.find((each) => each.role === role) as Workload;
}

export function calledBy(shape: Shape, { calls }: Workload): Workload[] {
  return shape.workloads.filter(({ name }) => calls.includes(name));
}

export function callersOf(shape: Shape, { name }: Workload): Workload[] {
  return shape.workloads.filter(({ calls }) => calls.includes(name));
}

export const isStore = ({ role }: Workload): boolean => role === 'database' || role === 'cache';
/** Whether it runs one of the programs in sources.ts that serve HTTP. */
export const isService = ({ role }: Workload): boolean => role === 'front' || role === 'backend';
