import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import type { Observation, PastedLine } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { alerts, type Alert } from '../shared/alerts.ts';
import { describe, inNamespace, word } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { citeSeen, draftOf, whoOf } from '../shared/pods/incidents.ts';
import { fileNamedIn, looksLikeData, writeIncidents, type WriteIncident } from './mounts.ts';

const FULL =
  /no space left on device|dis[kc] quota exceeded|database or disk is full|flood[ -]stage (?:disk )?watermark|minimum free drive threshold/i;

const noSpace = defineSignal({
  id: 'storage/no-space',
  from: [
    'bminor/glibc sysdeps/gnu/errlist.h',
    'sqlite/sqlite src/main.c',
    'unconfirmed: the wordings of Elasticsearch and MinIO',
  ],
  anchors: [
    'no space left on device',
    'disk quota exceeded',
    'database or disk is full',
    'flood stage disk watermark',
    'flood-stage watermark',
    'minimum free drive threshold',
  ],
  patterns: [FULL],
  // The kernel gives the same errors when it runs out of inotify watches, keys, cgroups or shared memory.
  fields: (_, message) =>
    /inotify|watch(?:er|ers|ing)?\b|keyring|session key|cgroup|shared memory|semget/i.test(message)
      ? undefined
      : { path: fileNamedIn(message, FULL) },
  key: [],
  samples: [
    { line: 'write /prometheus/wal/00000012: no space left on device', path: '/prometheus/wal/00000012' },
    { line: 'PANIC:  could not write to file "pg_wal/xlogtemp.31": No space left on device', path: undefined },
    { line: "OSError: [Errno 122] Disk quota exceeded: '/data/out.csv'", path: '/data/out.csv' },
    {
      line: 'flood stage disk watermark [95%] exceeded on [a1][es-0][/usr/share/elasticsearch/data] free: 1gb',
      path: '/usr/share/elasticsearch/data',
    },
  ],
});

// A row of `df`, with or without -i.
const FULL_ROW = /\s(?:9[89]|100)%\s+(\/\S*)$/;
const OF_NODE_PROGRAM = /^(?:etcd|ovn|ovs|kube-|openshift-(?:etcd|ovn|kube|sdn))/;

export const volumeFull = defineDiagnosis({
  id: 'storage/volume-full',
  summary: 'A persistent volume is out of space or inodes.',
  component: 'Storage',
  fix: "Expand the claim, or delete data and shorten the program's retention.",
  details:
    "The path must be on a volume: the same error under the container's root, a host path or the kubelet's directories " +
    "is the node's disk, and from inotify it is a kernel limit. The alert that only predicts a full volume is harmless.",
  signals: [noSpace],
  canBeRoot: true,
  breaks: podsDown('runs'),
  find(cluster) {
    const errors = cluster.observations(noSpace);
    const rows = cluster.pastes.flat().filter((line) => isFullVolumeRow(line, errors));
    const seems = (error: Observation<Groups>): boolean => rows.length > 0 || seemsOnVolume(error, cluster);
    const incidents = writeIncidents(cluster, errors, ({ onHost }) => !onHost, seems);
    const firing = alerts(cluster, 'KubePersistentVolumeFillingUp', 'KubePersistentVolumeInodesFillingUp').filter(
      ({ state, labels }) =>
        state === 'firing' && !incidents.some(({ mount }) => mount?.claim?.name === labels.persistentvolumeclaim),
    );
    return [
      ...incidents.map((incident) => describeErrors(incident, rows, cluster)),
      ...(incidents.length === 0
        ? rows
            .filter(isInPod)
            .slice(0, 1)
            .map((row) => describeRow(row, cluster))
        : []),
      ...firing.map((alert) => describeAlert(alert, cluster)),
    ];
  },
});

function isInPod({ source }: PastedLine): boolean {
  return /\b(?:exec|rsh)\b/.test(source.command ?? '') || source.pod !== undefined;
}

function isFullVolumeRow(line: PastedLine, errors: readonly Observation<Groups>[]): boolean {
  const mountPoint = line.text.includes('%') ? FULL_ROW.exec(line.text)?.[1] : undefined;
  if (!mountPoint || /^(?:overlay|tmpfs|shm|composefs|\/dev\/loop)/.test(line.text)) return false;
  if (/\/kubelet\/(?:pods|plugins)\/.*(?:pvc-|csi)/.test(mountPoint)) return true;
  if (isInPod(line)) return !/^\/(?:$|etc\/|dev|host|sys|run)/.test(mountPoint);
  return looksLikeData(mountPoint) && errors.some(({ fields }) => fields.path?.startsWith(mountPoint));
}

function seemsOnVolume({ fields: { path }, pod, source, first }: Observation<Groups>, cluster: Cluster): boolean {
  if (OF_NODE_PROGRAM.test(pod?.name ?? source.label ?? '') || /rpc error|kubelet|layer|ovs|etcd/i.test(first.message))
    return false;
  if (cluster.all('Node').some((node) => node.condition('DiskPressure')?.status === 'True')) return false;
  if (path) return looksLikeData(path);
  return (
    /pg_wal|pg_xlog|postmaster|InnoDB|WiredTiger|watermark|could not extend file/.test(first.message) ||
    cluster.all('PersistentVolumeClaim').length > 0
  );
}

function measure(cluster: Cluster, namespace: string | undefined, pod: string | undefined): NonNullable<Draft['next']> {
  return [
    {
      command: `${inNamespace(cluster, namespace)} exec ${word(pod, 'POD')} -- sh -c 'df -h; df -i'`,
      why: 'shows whether space or inodes ran out',
    },
  ];
}

function describeErrors(incident: WriteIncident, rows: PastedLine[], cluster: Cluster): Draft {
  const { seen, mount, pods, workload } = incident;
  const path = mount?.path ?? seen.find(({ fields }) => fields.path)?.fields.path;
  const claims = cluster.all('PersistentVolumeClaim').filter((claim) => claim.source.chosen);
  const claim =
    mount?.claim ?? claims.find(({ name }) => claims.length === 1 || pods.some((pod) => name.endsWith(pod.name)));
  return {
    ...draftOf(incident),
    title: `${claim ? `The volume of claim ${qualifiedName(claim)}` : `A volume of ${whoOf(incident)}`} is full`,
    explanation: `Writes by ${whoOf(incident)}${path ? ` to ${path}` : ''} fail for lack of space.`,
    confidence: mount || rows.length > 0 ? 'high' : 'medium',
    // A program may stay ready while its writes fail.
    status: incident.status === 'active' ? 'active' : undefined,
    entities: [claim, ...pods, workload],
    evidence: [...citeSeen(seen), ...rows.slice(0, 2).map((row) => row.cite())],
    next: measure(cluster, pods[0]?.namespace, pods[0]?.name),
  };
}

function describeRow(row: PastedLine, cluster: Cluster): Draft {
  const { pod, namespace } = row.source;
  return {
    title: `The volume at ${FULL_ROW.exec(row.text)?.[1]} is full`,
    explanation: 'df inside the pod shows no room left on it.',
    confidence: 'medium',
    chosen: true,
    entities: pod ? [entity('Pod', pod, namespace)] : [],
    evidence: [row.cite()],
    next: measure(cluster, namespace, pod),
  };
}

function describeAlert(alert: Alert, cluster: Cluster): Draft {
  const { name, labels, start } = alert;
  const claim = entity('PersistentVolumeClaim', labels.persistentvolumeclaim ?? '', labels.namespace);
  const isCritical = labels.severity === 'critical';
  return {
    title: `The volume of claim ${qualifiedName(claim)} is ${isCritical ? 'nearly full' : 'filling up'}`,
    explanation: `The alert ${name} is firing.`,
    confidence: 'medium',
    status: 'active',
    start,
    entities: [claim],
    evidence: [alert.cite()],
    harmless: isCritical
      ? { why: 'No write has failed yet.', unless: 'harm' }
      : { why: 'It is a prediction, and no write has failed.' },
    next: [{ command: describe(cluster, 'pvc', claim), why: 'shows its size and who uses it' }],
  };
}
