import { BOOLEAN, flag, items, type Table, UNKNOWN_TIME } from './table.ts';

const ACCESS_MODES = new Map([
  ['RWO', 'ReadWriteOnce'],
  ['ROX', 'ReadOnlyMany'],
  ['RWX', 'ReadWriteMany'],
  ['RWOP', 'ReadWriteOncePod'],
]);
const VOLUME_CELLS = {
  CAPACITY: String.raw`\d[\d.]*[A-Za-z]{0,2}`,
  'ACCESS MODES': 'R[A-Z,]{2,20}',
  VOLUMEMODE: '(?:Filesystem|Block)',
  VOLUMEATTRIBUTESCLASS: String.raw`(?:<unset>|[a-z][\w.-]*)`,
};
const RECLAIM_POLICY = '(?:Retain|Delete|Recycle)';

export function accessModes(text: string | undefined): string[] | undefined {
  return items(text)?.map((mode) => ACCESS_MODES.get(mode) ?? mode);
}

/** The table shows Terminating in place of the phase. */
function lifecycle(shown: string | undefined): { phase?: string; deletionTimestamp?: string } {
  return shown === 'Terminating' ? { deletionTimestamp: UNKNOWN_TIME } : { phase: shown };
}

const claims: Table = {
  kind: 'PersistentVolumeClaim',
  layouts: [
    'NAME,STATUS,VOLUME,CAPACITY,ACCESS MODES?,STORAGECLASS?,VOLUMEATTRIBUTESCLASS?,AGE,VOLUMEMODE?',
    'NAME,STATUS,STORAGECLASS?,VOLUMEATTRIBUTESCLASS?,AGE,VOLUMEMODE?',
  ],
  patterns: { ...VOLUME_CELLS, STATUS: '(?:Pending|Bound|Lost|Terminating)', STORAGECLASS: String.raw`[a-z][\w.-]*` },
  build(cells) {
    const { phase, deletionTimestamp } = lifecycle(cells.STATUS);
    return {
      metadata: { deletionTimestamp },
      spec: { volumeName: cells.VOLUME, storageClassName: cells.STORAGECLASS, volumeMode: cells.VOLUMEMODE },
      status: { phase, capacity: { storage: cells.CAPACITY }, accessModes: accessModes(cells['ACCESS MODES']) },
    };
  },
};

// Without a header, Pending and an age could be a row of many kinds.
const boundClaims: Table = { ...claims, layouts: claims.layouts.slice(0, 1), isDistinctive: true };

const volumes: Table = {
  kind: 'PersistentVolume',
  layouts: [
    'NAME,CAPACITY,ACCESS MODES,RECLAIM POLICY,STATUS,CLAIM?,STORAGECLASS?,VOLUMEATTRIBUTESCLASS?,REASON?,AGE,VOLUMEMODE?',
  ],
  patterns: {
    ...VOLUME_CELLS,
    'RECLAIM POLICY': RECLAIM_POLICY,
    CLAIM: String.raw`[\w-]+/\S+`,
    STORAGECLASS: String.raw`[a-z][\w.-]*`,
  },
  isDistinctive: true,
  build(cells) {
    const { phase, deletionTimestamp } = lifecycle(cells.STATUS);
    const [namespace, name] = cells.CLAIM?.split('/') ?? [];
    return {
      metadata: { deletionTimestamp },
      spec: {
        capacity: { storage: cells.CAPACITY },
        accessModes: accessModes(cells['ACCESS MODES']),
        persistentVolumeReclaimPolicy: cells['RECLAIM POLICY'],
        claimRef: { namespace, name },
        storageClassName: cells.STORAGECLASS,
        volumeMode: cells.VOLUMEMODE,
      },
      status: { phase, reason: cells.REASON },
    };
  },
};

const classes: Table = {
  kind: 'StorageClass',
  layouts: ['NAME,PROVISIONER,RECLAIMPOLICY?,VOLUMEBINDINGMODE?,ALLOWVOLUMEEXPANSION?,AGE'],
  patterns: {
    NAME: String.raw`[a-z\d][\w./-]*(?: \(default\))?`,
    RECLAIMPOLICY: RECLAIM_POLICY,
    ALLOWVOLUMEEXPANSION: BOOLEAN,
  },
  build: (cells) => ({
    metadata: {
      annotations: {
        'storageclass.kubernetes.io/is-default-class': cells.NAME?.endsWith('(default)') ? 'true' : undefined,
      },
    },
    provisioner: cells.PROVISIONER,
    reclaimPolicy: cells.RECLAIMPOLICY,
    volumeBindingMode: cells.VOLUMEBINDINGMODE,
    allowVolumeExpansion: flag(cells.ALLOWVOLUMEEXPANSION),
  }),
};

const attachments: Table = {
  kind: 'VolumeAttachment',
  layouts: ['NAME,ATTACHER,PV?,NODE,ATTACHED,AGE'],
  patterns: { ATTACHED: BOOLEAN },
  build: (cells) => ({
    spec: { attacher: cells.ATTACHER, nodeName: cells.NODE, source: { persistentVolumeName: cells.PV } },
    status: { attached: flag(cells.ATTACHED) },
  }),
};

export const storageTables = [claims, boundClaims, volumes, classes, attachments];
