// Claims, volumes, namespaces, quotas and signing requests.
import { accessModes } from '../tables/storage.ts';
import { signingStatus } from '../tables/machines.ts';
import { conditionsOf, phaseOf } from './common.ts';
import { cited, type DraftObject, parsed, textOf } from './draft.ts';
import { type Field, find, flattened, lineOf } from './fields.ts';

export function describedClaim(fields: readonly Field[]): DraftObject {
  return {
    spec: {
      storageClassName: textOf(find(fields, 'StorageClass')),
      volumeName: textOf(find(fields, 'Volume')),
      volumeMode: textOf(find(fields, 'VolumeMode')),
    },
    status: {
      phase: phaseOf(fields),
      capacity: { storage: textOf(find(fields, 'Capacity')) },
      accessModes: parsed(find(fields, 'Access Modes'), accessModes),
      conditions: conditionsOf(fields),
    },
  };
}

export function describedVolume(fields: readonly Field[]): DraftObject {
  return {
    spec: {
      storageClassName: textOf(find(fields, 'StorageClass')),
      claimRef: parsed(find(fields, 'Claim'), (value) => ({
        namespace: value.split('/')[0],
        name: value.split('/')[1],
      })),
      persistentVolumeReclaimPolicy: textOf(find(fields, 'Reclaim Policy')),
      accessModes: parsed(find(fields, 'Access Modes'), accessModes),
      capacity: { storage: textOf(find(fields, 'Capacity')) },
      csi: { driver: textOf(find(find(fields, 'Source')?.children, 'Driver')) },
    },
    status: { phase: phaseOf(fields), message: textOf(find(fields, 'Message')) },
  };
}

export function describedNamespace(fields: readonly Field[]): DraftObject {
  return { status: { phase: phaseOf(fields), conditions: conditionsOf(fields) } };
}

export function describedQuota(fields: readonly Field[]): DraftObject {
  const amounts = flattened(fields).flatMap((field) => {
    const [, resource, used, hard] = /^([a-z][\w./-]*)\s+(\d\S*)\s+(\d\S*)$/.exec(lineOf(field)) ?? [];
    return resource ? [{ resource, used: cited(used, field), hard: cited(hard, field) }] : [];
  });
  const hard = Object.fromEntries(amounts.map((amount) => [amount.resource, amount.hard]));
  return {
    spec: { hard },
    status: { hard, used: Object.fromEntries(amounts.map(({ resource, used }) => [resource, used])) },
  };
}

export function describedSigningRequest(fields: readonly Field[]): DraftObject {
  return {
    spec: { username: textOf(find(fields, 'Requesting User')), signerName: textOf(find(fields, 'Signer')) },
    status: parsed(find(fields, 'Status'), signingStatus),
  };
}
