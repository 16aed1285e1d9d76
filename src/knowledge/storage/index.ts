import type { Subsystem } from '../../model/diagnosis.ts';
import { attachFailed } from './attach-failed.ts';
import { mountFailed } from './mount-failed.ts';
import { permissionDenied } from './permission-denied.ts';
import { pvcUnbound } from './pvc-unbound.ts';
import { volumeFull } from './volume-full.ts';

export const storage: Subsystem = {
  diagnoses: [attachFailed, mountFailed, permissionDenied, pvcUnbound, volumeFull],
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
