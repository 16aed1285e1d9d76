import type { Subsystem } from '../../model/diagnosis.ts';
import { pullFailed } from './pull-failed.ts';
import { registryStorageUnconfigured } from './registry-storage-unconfigured.ts';

export const image: Subsystem = {
  diagnoses: [pullFailed, registryStorageUnconfigured],
  reads: ['configs.imageregistry.operator.openshift.io'],
};
