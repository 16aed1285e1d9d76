import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { degrades } from '../shared/needs.ts';
import { citeSeen } from '../shared/pods/incidents.ts';

const unusable = defineSignal({
  id: 'image/registry-unusable',
  from: [
    'openshift/cluster-image-registry-operator pkg/storage/storage.go',
    'openshift/cluster-image-registry-operator pkg/operator/status.go',
    'openshift/cluster-image-registry-operator pkg/storage/pvc/pvc.go',
    'openshift/openshift-controller-manager pkg/build/controller/build/build_controller.go',
  ],
  anchors: [
    'storage backend not configured',
    'StorageNotConfigured',
    'The registry is removed',
    'the necessary access mode',
    'replica of the image registry',
    'registry is not configured',
    'InvalidOutputReference',
    'Output image could not be resolved',
  ],
  patterns: [
    /(?<noStorage>storage backend not configured|StorageNotConfigured)/,
    /(?<accessMode>does not contain the necessary access modes?|access mode with more than one replica of the image registry)/,
    /(?<removed>The registry is removed)/,
    /(?<needed>integrated (?:container image|Docker) registry is not configured)/,
    /(?<hinted>InvalidOutputReference|Output image could not be resolved)/,
  ],
  samples: [
    { line: 'Unable to apply resources: storage backend not configured' },
    { line: 'PVC image-registry-storage does not contain the necessary access modes: ReadWriteMany' },
    { line: 'cannot use ReadWriteOnce access mode with more than one replica of the image registry' },
    { line: 'Available: The registry is removed' },
    {
      line: 'an image stream cannot be used as build output because the integrated container image registry is not configured',
    },
    { line: 'cart-1   Source   Git   New (InvalidOutputReference)' },
  ],
});

const OPERATOR = entity('ClusterOperator', 'image-registry');
const INTERNAL_REGISTRY = /image-registry\.openshift-image-registry|docker-registry\.default/;

export const registryStorageUnconfigured = defineDiagnosis({
  id: 'image/registry-storage-unconfigured',
  summary: "OpenShift's internal image registry has no usable storage, or is Removed while something needs it.",
  component: 'Image Registry',
  fix: 'In configs.imageregistry/cluster, set spec.storage to storage that fits the number of replicas, and spec.managementState to Managed.',
  details:
    'Removed is the default on bare metal and vSphere, and a fault only when a build or a pull needs the registry. ' +
    'A claim that is configured and stays Pending is the deeper cause.',
  signals: [unusable],
  canBeRoot: true,
  onset: 'standing',
  breaks: [degrades(['image-registry'])],
  find(cluster) {
    const seen = cluster.observations(unusable).filter(({ source }) => !source.quoted);
    const removedIn = cluster.all('Config').find(isRemoved);
    const needs = seen.filter(({ fields }) => fields.needed ?? fields.hinted);
    return seen.length > 0 || (removedIn && (needs.length > 0 || removedIn.source.chosen))
      ? [describeRegistry(seen, removedIn, cluster)]
      : [];
  },
});

export function needsRegistry(_: Candidate, { basis }: Candidate): boolean {
  return basis.some(({ first }) => INTERNAL_REGISTRY.test(first.message));
}

function isRemoved(config: Resource): boolean {
  return config.group.startsWith('imageregistry.') && config.string('spec', 'managementState') === 'Removed';
}

function describeRegistry(seen: Observation<Groups>[], removedIn: Resource | undefined, cluster: Cluster): Draft {
  const having = (field: string): Observation[] => seen.filter(({ fields }) => fields[field]);
  const broken = [...having('noStorage'), ...having('accessMode')];
  const needs = [...having('needed'), ...having('hinted')];
  const isOnlyHinted = !removedIn && having('hinted').length === seen.length;
  const operator = cluster.get(OPERATOR);
  const isWell =
    operator?.condition('Available')?.status === 'True' && operator.condition('Degraded')?.status !== 'True';
  const isMended =
    broken.length > 0 && needs.length === 0 && isWell && !broken.some(({ source }) => source.medium === 'state');
  const ofStorage = having('noStorage').length > 0 ? 'no-storage' : 'access-mode';
  const unneeded = broken.length === 0 && needs.length === 0;
  return {
    title:
      broken.length > 0
        ? 'The internal image registry has no usable storage'
        : 'The internal image registry is not deployed',
    explanation:
      broken.length > 0
        ? `Its operator says: ${broken[0]!.first.matched}.`
        : 'Builds cannot push to image streams, nor pods pull from them, until it is.',
    confidence: isOnlyHinted ? 'low' : 'high',
    variant: broken.length > 0 ? ofStorage : 'removed',
    basis: seen,
    status: isMended ? 'recovered' : undefined,
    chosen: removedIn?.source.chosen,
    entities: [OPERATOR],
    related: [entity('Namespace', 'openshift-image-registry')],
    evidence: [
      ...citeSeen(broken),
      ...(removedIn ? [removedIn.cite('spec', 'managementState')] : []),
      ...citeSeen(having('removed')),
      ...needs.slice(0, 3).flatMap(({ first }) => first.evidence),
    ],
    harmless:
      unneeded || isMended
        ? { why: isMended ? 'It has been given storage since.' : 'Nothing is shown to need it.', unless: 'harm' }
        : undefined,
    next: [
      {
        command: 'oc get configs.imageregistry.operator.openshift.io cluster -o yaml',
        why: 'shows its management state and storage',
      },
    ],
  };
}
