import { ABSENT } from '../partial.ts';
import { accessModes } from '../tables/storage.ts';
import { items } from '../tables/table.ts';
import { conditionsOf, labelsOf, listOf, phaseOf } from './common.ts';
import { cited, flagOf, parsed, shownAs, textOf, type DraftObject, type DraftValue } from './draft.ts';
import { find, type Field } from './fields.ts';
import { volumeSource } from './pod.ts';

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
  const affinity = find(fields, 'Node Affinity');
  const terms = find(affinity?.children, 'Required Terms')?.children.map((term) => ({
    matchExpressions: listOf(term, requirement),
  }));
  return {
    spec: {
      storageClassName: shownAs(find(fields, 'StorageClass'), (value) => value || ABSENT),
      claimRef: parsed(find(fields, 'Claim'), (value) => ({
        namespace: value.split('/')[0],
        name: value.split('/')[1],
      })),
      persistentVolumeReclaimPolicy: textOf(find(fields, 'Reclaim Policy')),
      accessModes: parsed(find(fields, 'Access Modes'), accessModes),
      volumeMode: textOf(find(fields, 'VolumeMode')),
      capacity: { storage: textOf(find(fields, 'Capacity')) },
      nodeAffinity: cited(terms ? { required: { nodeSelectorTerms: terms } } : ABSENT, affinity),
      ...volumeSource(find(fields, 'Source')?.children),
    },
    status: { phase: phaseOf(fields), message: textOf(find(fields, 'Message')) },
  };
}

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'];

// `kubernetes.io/hostname in [oak, elm]`
function requirement(text: string): DraftObject {
  const [, key, operator, values] = /^(\S+) (\w+)(?: \[(.*)\])?/.exec(text) ?? [];
  return { key, operator: OPERATORS.find((each) => each.toLowerCase() === operator), values: items(values) };
}

export function describedClass(fields: readonly Field[]): DraftObject {
  const isDefault = parsed(find(fields, 'IsDefaultClass'), (value) => String(value === 'Yes'));
  const topology = (text: string): DraftValue => ({ ...requirement(text), operator: undefined });
  return {
    // Its annotations are printed joined by commas, which their values may hold too.
    metadata: { annotations: { 'storageclass.kubernetes.io/is-default-class': isDefault } },
    provisioner: textOf(find(fields, 'Provisioner')),
    parameters: labelsOf(find(fields, 'Parameters')),
    allowVolumeExpansion: flagOf(find(fields, 'AllowVolumeExpansion')),
    mountOptions: listOf(find(fields, 'MountOptions'), (text) => text),
    reclaimPolicy: textOf(find(fields, 'ReclaimPolicy')),
    volumeBindingMode: textOf(find(fields, 'VolumeBindingMode')),
    allowedTopologies: find(fields, 'AllowedTopologies')?.children.map((term) => ({
      matchLabelExpressions: listOf(term, topology),
    })),
  };
}
