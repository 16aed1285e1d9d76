import type { Subsystem } from '../../model/diagnosis.ts';
import { measured, VOLUME } from '../shared/metrics/thresholds.ts';
import { attachFailed } from './attach-failed.ts';
import { backendUnhealthy } from './backend-unhealthy.ts';
import { mountFailed } from './mount-failed.ts';
import { permissionDenied } from './permission-denied.ts';
import { pvcUnbound } from './pvc-unbound.ts';
import { severalDefaultClasses } from './several-default-classes.ts';
import { volumeFull } from './volume-full.ts';
import { volumeLost } from './volume-lost.ts';

export const storage: Subsystem = {
  diagnoses: [
    attachFailed,
    backendUnhealthy,
    mountFailed,
    permissionDenied,
    pvcUnbound,
    severalDefaultClasses,
    measured(volumeFull, VOLUME),
    volumeLost,
  ],
  reads: [
    'persistentvolumeclaims',
    'persistentvolumes',
    'storageclasses.storage.k8s.io',
    'volumeattachments.storage.k8s.io',
    'cephclusters.ceph.rook.io',
    'volumes.longhorn.io',
    'backups.velero.io',
    'backupstoragelocations.velero.io',
  ],
};
