import { claimSpec, HOSTNAME, localVolume, nodesWith, ZONE } from '../application/manifests.ts';
import type { Workload } from '../application/shape.ts';
import { refOf, type LooseFields, type Manifest } from '../cluster/api.ts';
import { fault, podFault, type Fault } from './fault.ts';

const ARCHIVER = { suits: ({ role }: Workload) => role === 'archiver' };

/** Moves the victim to a new claim and a new volume, which would bind but for `spoil`. */
function claimFault(
  type: string,
  summary: string,
  spoil: (claim: LooseFields, volume: Manifest) => unknown,
  why = /unbound immediate/,
): Fault {
  const inject: Fault['inject'] = async (stage, victim) => {
    const suffix = stage.random.hex(4);
    const [spec, volume] = [
      claimSpec('5Gi'),
      localVolume(`local-pv-${suffix}`, '5Gi', HOSTNAME, stage.shape.workers[0]),
    ];
    spoil(spec, volume);
    await stage.create(refOf(volume), volume);
    const object = await stage.create(stage.ref('PersistentVolumeClaim', `${victim.name}-data-${suffix}`), { spec });
    await stage.editPod(victim, (pod) => (pod.volumes[0].persistentVolumeClaim.claimName = object.name));
    return { description: summary, object, harm: stage.watch.blocked(victim, why) };
  };
  return fault(type, summary, inject, ARCHIVER);
}

export const STORAGE_FAULTS: Fault[] = [
  podFault(
    'claim-missing',
    'a workload names a claim that does not exist',
    'blocked',
    /persistentvolumeclaim \S+ not found/,
    {
      'its claim is misnamed': (pod, _, __, { name }) =>
        (pod.volumes[0].persistentVolumeClaim.claimName = `${name}-storage`),
    },
    ARCHIVER,
  ),
  claimFault('claim-class', "a claim's storage class does not exist", (claim) => (claim.storageClassName = 'fast-ssd')),
  claimFault(
    'claim-capacity',
    'a claim asks for more than the free volume holds',
    (claim) => (claim.resources.requests.storage = '50Gi'),
  ),
  claimFault(
    'claim-access-mode',
    "the free volume lacks a claim's access mode",
    (claim) => (claim.accessModes = ['ReadWriteMany']),
  ),
  claimFault('claim-selector', "a claim's selector matches no volume", (claim, { metadata }) => {
    claim.selector = { matchLabels: { tier: 'gold' } };
    metadata.labels = { tier: 'silver' };
  }),
  claimFault('volume-taken', 'the volume that fits a claim is reserved for another', (_, { spec }) => {
    spec.claimRef = { namespace: 'analytics', name: 'warehouse' };
  }),
  claimFault(
    'volume-topology',
    "a claim's volume is in a zone that has no node",
    (_, { spec }) => (spec.nodeAffinity = { required: nodesWith(ZONE, 'eu-west-1c') }),
    /(?:volume node|PersistentVolume's node) affinity/,
  ),
  podFault(
    'volume-permissions',
    'a workload cannot write to its volume',
    'restarting',
    /Permission denied|Read-only file system/,
    {
      'it runs as another user': (pod) => (pod.securityContext.runAsUser = 10_001),
      'the mount is read-only': (_, { volumeMounts }) => (volumeMounts[0].readOnly = true),
    },
    ARCHIVER,
  ),
];
