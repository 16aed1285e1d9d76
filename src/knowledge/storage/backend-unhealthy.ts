import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName } from '../../model/entity.ts';
import { describe } from '../shared/commands.ts';

export const STORAGE_CHECKS = [
  {
    product: 'Ceph',
    kind: 'CephCluster',
    group: 'ceph.rook.io',
    path: ['status', 'ceph', 'health'],
    broken: 'HEALTH_ERR',
    impaired: /^HEALTH_WARN$/,
  },
  {
    product: 'Longhorn',
    kind: 'Volume',
    group: 'longhorn.io',
    path: ['status', 'robustness'],
    broken: 'faulted',
    impaired: /^degraded$/,
  },
  {
    product: 'Velero',
    kind: 'BackupStorageLocation',
    group: 'velero.io',
    path: ['status', 'phase'],
    broken: 'Unavailable',
  },
  { product: 'Velero', kind: 'Backup', group: 'velero.io', path: ['status', 'phase'], impaired: /Failed/ },
];

export const backendUnhealthy = defineDiagnosis({
  id: 'storage/backend-unhealthy',
  summary: 'Ceph, Longhorn or Velero reports itself unhealthy.',
  component: 'Storage / add-on',
  fix: "Follow the product's own status: restore its disks, replicas or object store.",
  details: 'A warning, a degraded volume and a past failed backup leave data available, and are harmless.',
  signals: [],
  canBeRoot: true,
  find: (cluster) =>
    STORAGE_CHECKS.flatMap(({ product, kind, group, path, broken, impaired }) =>
      cluster.all(kind).flatMap((object): Draft[] => {
        const state = object.group === group ? object.string(...path) : undefined;
        if (!state || (state !== broken && !impaired?.test(state))) return [];
        return [
          {
            title: `${product} reports ${kind} ${qualifiedName(object)} as ${state}`,
            explanation:
              object.string('status', 'message') ?? `This is ${product}'s own verdict; its status has the details.`,
            confidence: 'low',
            variant: product.toLowerCase(),
            status: 'active',
            chosen: object.source.chosen,
            entities: [object],
            evidence: [object.cite(...path)],
            harmless:
              state === broken || (state === 'Failed' && object.source.chosen)
                ? undefined
                : { why: 'The data is still available.' },
            next: [{ command: describe(cluster, `${kind}s.${group}`, object), why: 'shows the details' }],
          },
        ];
      }),
    ),
});
