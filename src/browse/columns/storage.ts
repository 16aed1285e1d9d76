import { valueAt, type JsonObject } from '../../model/json.ts';
import { annotationOf, joinOrNone, nameOf, objectsAt, textAt, textsAt } from '../fields.ts';
import { AGE, column, NAME, textColumn, textOr, wide, type ColumnSets } from './column.ts';

const ACCESS_MODES = { ReadWriteOnce: 'RWO', ReadOnlyMany: 'ROX', ReadWriteMany: 'RWX', ReadWriteOncePod: 'RWOP' };

function accessModes(object: JsonObject, part: 'spec' | 'status'): string {
  const modes = textsAt(object, part, 'accessModes');
  return Object.entries(ACCESS_MODES)
    .flatMap(([mode, short]) => (modes.includes(mode) ? [short] : []))
    .join(',');
}

function claimOf(volume: JsonObject): string {
  const claim = valueAt(volume, 'spec', 'claimRef');
  return claim ? `${textAt(claim, 'namespace')}/${textAt(claim, 'name')}` : '';
}

function className(storageClass: JsonObject): string {
  const marks = ['storageclass.kubernetes.io/is-default-class', 'storageclass.beta.kubernetes.io/is-default-class'];
  const isDefault = marks.some((mark) => annotationOf(storageClass, mark) === 'true');
  return `${nameOf(storageClass)}${isDefault ? ' (default)' : ''}`;
}

const STATUS = column('Status', (object) =>
  valueAt(object, 'metadata', 'deletionTimestamp') ? 'Terminating' : textAt(object, 'status', 'phase'),
);
const CLASSES = [
  column(
    'StorageClass',
    (object) =>
      annotationOf(object, 'volume.beta.kubernetes.io/storage-class') || textAt(object, 'spec', 'storageClassName'),
  ),
  textOr('<unset>', 'VolumeAttributesClass', 'spec', 'volumeAttributesClassName'),
];
const VOLUME_MODE = wide(textOr('<unset>', 'VolumeMode', 'spec', 'volumeMode'));

export const STORAGE_COLUMNS: ColumnSets = {
  persistentvolumes: [
    NAME,
    textColumn('Capacity', 'spec', 'capacity', 'storage'),
    column('Access Modes', (volume) => accessModes(volume, 'spec')),
    textColumn('Reclaim Policy', 'spec', 'persistentVolumeReclaimPolicy'),
    STATUS,
    column('Claim', claimOf),
    ...CLASSES,
    textColumn('Reason', 'status', 'reason'),
    AGE,
    ...VOLUME_MODE,
  ],
  persistentvolumeclaims: [
    NAME,
    STATUS,
    textColumn('Volume', 'spec', 'volumeName'),
    textColumn('Capacity', 'status', 'capacity', 'storage'),
    column('Access Modes', (claim) => accessModes(claim, 'status')),
    ...CLASSES,
    AGE,
    ...VOLUME_MODE,
  ],
  'storageclasses.storage.k8s.io': [
    column('Name', className),
    textColumn('Provisioner', 'provisioner'),
    textOr('Delete', 'ReclaimPolicy', 'reclaimPolicy'),
    textOr('Immediate', 'VolumeBindingMode', 'volumeBindingMode'),
    textOr('false', 'AllowVolumeExpansion', 'allowVolumeExpansion'),
    AGE,
  ],
  'csidrivers.storage.k8s.io': [
    NAME,
    textOr('true', 'AttachRequired', 'spec', 'attachRequired'),
    textOr('false', 'PodInfoOnMount', 'spec', 'podInfoOnMount'),
    textOr('false', 'StorageCapacity', 'spec', 'storageCapacity'),
    column(
      'TokenRequests',
      (driver) =>
        objectsAt(driver, 'spec', 'tokenRequests')
          .map((each) => textAt(each, 'audience'))
          .join(',') || '<unset>',
    ),
    textOr('false', 'RequiresRepublish', 'spec', 'requiresRepublish'),
    column('Modes', (driver) => joinOrNone(textsAt(driver, 'spec', 'volumeLifecycleModes'))),
    AGE,
  ],
  'csinodes.storage.k8s.io': [NAME, column('Drivers', (node) => objectsAt(node, 'spec', 'drivers').length), AGE],
  'volumeattachments.storage.k8s.io': [
    NAME,
    textColumn('Attacher', 'spec', 'attacher'),
    textColumn('PV', 'spec', 'source', 'persistentVolumeName'),
    textColumn('Node', 'spec', 'nodeName'),
    textOr('false', 'Attached', 'status', 'attached'),
    AGE,
  ],
};
