import { randomBytes } from 'node:crypto';
import type { Program } from '../../programs.ts';
import { installIngress } from '../cluster/add-ons.ts';
import { manifest, type LooseFields, type Manifest } from '../cluster/api.ts';
import { CONTROL_PLANE_PROGRAMS, NODE_PROGRAMS, type LabCluster } from '../cluster/cluster.ts';
import { AGENT, imageOf, pushImages } from './images.ts';
import {
  agentContainer,
  applicationManifests,
  ARCHIVER_USER,
  claimSpec,
  DATABASE_USER,
  FAST_DISK,
  HOSTNAME,
  localVolume,
  STORAGE_CLASS,
  VOLUMES_FOLDER,
  ZONE,
} from './manifests.ts';
import { withRole, type Shape, type StandingDefect } from './shape.ts';

/** All that a cluster with the application needs. */
export const KUBERNETES_PROGRAMS: Program[] = [
  ...CONTROL_PLANE_PROGRAMS,
  ...NODE_PROGRAMS,
  'traefik',
  'prometheus',
  'redis-server',
  'javac',
  '/usr/bin/python3',
  '/usr/share/java/postgresql.jar',
  '/usr/lib/postgresql/15/bin/postgres',
  '/usr/lib/python3/dist-packages/psycopg2',
  '/usr/lib/python3/dist-packages/redis',
  '/usr/lib/python3/dist-packages/requests',
];

export function nodeNames({ workers, reserved }: Shape): string[] {
  return reserved ? [...workers, reserved.name] : workers;
}

/** Everything starts at once, so each log opens with errors about what was not up yet. */
export async function installApplication(cluster: LabCluster, shape: Shape): Promise<void> {
  const { api } = cluster;
  const { namespace } = shape;
  await labelNodes(cluster, shape);
  await Promise.all([installIngress(cluster), pushImages(cluster, shape)]);
  await api.create(
    manifest({ kind: 'Namespace', name: namespace }),
    manifest({ kind: 'StorageClass', name: STORAGE_CLASS }, { provisioner: 'kubernetes.io/no-provisioner' }),
  );
  const volumes = [
    { size: '2Gi', user: DATABASE_USER, claim: `data-${withRole(shape, 'database').name}-0` },
    { size: '1Gi', user: ARCHIVER_USER, claim: `${withRole(shape, 'archiver').name}-data` },
  ];
  for (const [index, node] of cluster.nodes.entries()) {
    const { size, user, claim } = volumes[index] ?? {};
    if (!size) continue;
    const volume = localVolume(`local-pv-${index + 1}`, size, HOSTNAME, node.name);
    volume.spec.claimRef = { namespace, name: claim };
    await node.shell(`install -d -o ${user} -m 750 ${VOLUMES_FOLDER}/${volume.metadata.name}`);
    await api.create(volume);
  }
  await cluster.waitFor('the default account', () => api.get({ kind: 'ServiceAccount', name: 'default', namespace }));
  await api.create(...applicationManifests(shape, randomBytes(12).toString('hex')), migration(shape));
  for (const defect of shape.standing) await addStandingDefect(cluster, shape, defect);
}

async function labelNodes({ api }: LabCluster, shape: Shape): Promise<void> {
  for (const [index, name] of nodeNames(shape).entries()) {
    const reservedBy = name === shape.reserved?.name && shape.reserved.by;
    const role = `node-role.kubernetes.io/${reservedBy === 'taint' ? 'control-plane' : 'worker'}`;
    await api.edit({ kind: 'Node', name }, ({ metadata, spec }) => {
      Object.assign(
        metadata.labels,
        { [role]: '', [ZONE]: index === 1 ? 'eu-west-1b' : 'eu-west-1a' },
        index === 0 && FAST_DISK,
      );
      if (reservedBy === 'cordon') spec.unschedulable = true;
      if (reservedBy === 'taint') spec.taints = [...(spec.taints ?? []), { key: role, effect: 'NoSchedule' }];
    });
  }
}

function migration(shape: Shape): Manifest {
  const { resources } = agentContainer(shape, AGENT, 0);
  const containers = [
    { name: 'migrate', image: imageOf(shape, AGENT), command: ['echo', 'the schema is up to date'], resources },
  ];
  const spec = { template: { spec: { restartPolicy: 'Never', containers } } };
  return manifest({ kind: 'Job', name: 'migrate', namespace: shape.namespace }, { spec });
}

/** Adds a latent defect, such as a Service without pods. `optional-config` and `telemetry` are in the pods' manifests. */
async function addStandingDefect({ api }: LabCluster, shape: Shape, defect: StandingDefect): Promise<void> {
  const { namespace, labelKey } = shape;
  const create = (kind: string, name: string, spec: LooseFields): Promise<void> =>
    api.create(manifest({ kind, name, namespace }, { spec }));
  const labels = { [labelKey]: 'legacy-admin' };
  if (defect === 'orphan-service')
    await create('Service', 'recommendations', {
      selector: { [labelKey]: 'recommendations' },
      ports: [{ port: 8080 }],
    });
  if (defect === 'unused-claim')
    await create('PersistentVolumeClaim', 'scratch', { ...claimSpec('10Gi'), storageClassName: 'gp2' });
  if (defect === 'roomy-quota') await create('ResourceQuota', 'team-limits', { hard: { pods: '60', services: '30' } });
  if (defect === 'open-policy') await create('NetworkPolicy', 'allow-ingress', { podSelector: {}, ingress: [{}] });
  if (defect === 'idle-budget')
    await create('PodDisruptionBudget', 'legacy-admin', { minAvailable: 1, selector: { matchLabels: labels } });
  if (defect === 'retired-workload') {
    const template = { metadata: { labels }, spec: { containers: [agentContainer(shape, 'admin', 8080)] } };
    await create('Deployment', 'legacy-admin', { replicas: 0, selector: { matchLabels: labels }, template });
  }
  if (defect === 'unused-port') {
    await api.edit({ kind: 'Service', name: withRole(shape, 'front').name, namespace }, ({ spec }) =>
      spec.ports.push({ name: 'debug', port: 6060 }),
    );
  }
}
