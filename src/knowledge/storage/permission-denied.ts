import { isUnwell } from '../../kube/pod.ts';
import type { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { sentences } from '../../model/words.ts';
import { describe, inNamespace, word } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { containerIn, podDefectOf, specOf, type PodDefect } from '../shared/pods/defects.ts';
import { citeSeen, draftOf, isOver, whoOf, workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { loopingContainers } from '../shared/pods/restarts.ts';
import { changeBefore } from '../shared/pods/revisions.ts';
import { fileNamedIn, isProgramsOwn, looksLikeData, writeIncidents, type WriteIncident } from './mounts.ts';

const DENIED =
  /permission denied|operation not permitted|has (?:wrong ownership|invalid permissions)|AccessDeniedException|is not writable|on a read-only directory/i;
const NOT_A_FILE =
  /\b(?:bind|listen|connect|dial|socket|publickey|exec|setrlimit|ulimit|sysctl|iptables|mount\.nfs)\b|\.sock\b|denied (?:for|to) /i;
const FILE_OPERATION = /\b(?:mkdir|open|chown|chmod|touch|creat|writ|director|file|lock)/i;

const denied = defineSignal({
  id: 'storage/write-denied',
  from: [
    'bminor/glibc sysdeps/gnu/errlist.h',
    'postgres/postgres src/backend/utils/init/miscinit.c',
    'unconfirmed: the wordings of the JDK, Grafana and MongoDB',
  ],
  anchors: [
    'permission denied',
    'operation not permitted',
    'has wrong ownership',
    'has invalid permissions',
    'AccessDeniedException',
    'is not writable',
    'on a read-only directory',
  ],
  patterns: [DENIED],
  fields(_, message) {
    const path = fileNamedIn(message, DENIED);
    return NOT_A_FILE.test(message) || !(path || FILE_OPERATION.test(message)) ? undefined : { path };
  },
  samples: [
    {
      line: "mkdir: cannot create directory '/bitnami/postgresql/data': Permission denied",
      path: '/bitnami/postgresql/data',
    },
    { line: "chown: changing ownership of '/var/lib/mysql/': Operation not permitted", path: '/var/lib/mysql/' },
    { line: 'FATAL:  data directory "/var/lib/postgresql/data" has wrong ownership', path: '/var/lib/postgresql/data' },
    {
      line: 'java.nio.file.AccessDeniedException: /usr/share/elasticsearch/data/nodes',
      path: '/usr/share/elasticsearch/data/nodes',
    },
    { line: "GF_PATHS_DATA='/var/lib/grafana' is not writable.", path: '/var/lib/grafana' },
    { line: 'Attempted to create a lock file on a read-only directory: /data/db, terminating', path: '/data/db' },
  ],
});

const readOnlyWrite = defineSignal({
  id: 'storage/read-only-write',
  from: ['bminor/glibc sysdeps/gnu/errlist.h'],
  anchors: ['read-only file system'],
  fields: (_, message) => ({ path: fileNamedIn(message, /read-only file system/i) }),
  samples: [{ line: "OSError: [Errno 30] Read-only file system: '/data/index'", path: '/data/index' }],
});

const selinuxDenial = defineSignal({
  id: 'storage/selinux-denial',
  from: ['torvalds/linux security/selinux/avc.c'],
  anchors: [':container_t:'],
  patterns: [
    /avc: +denied +\{[^}]{0,80}\b(?:write|read|create|add_name|open|setattr)\b.{0,400}:container_t:.{0,200}tcontext=\w+:\w+:(?<label>\w+).{0,80}tclass=(?:dir|file)\b(?! permissive=1)/,
  ],
  samples: [
    {
      line: 'avc:  denied  { write } for  pid=41 comm="cart" name="data" scontext=system_u:system_r:container_t:s0:c1,c2 tcontext=system_u:object_r:var_t:s0 tclass=dir permissive=0',
      label: 'var_t',
    },
  ],
});

export const permissionDenied = defineDiagnosis({
  id: 'storage/permission-denied',
  summary: "A container's user may not write to its volume.",
  component: 'Storage / workload',
  fix: "Set fsGroup, or give the volume's directory an owner, mode and SELinux label that the container's user may write to.",
  details:
    'The pod was admitted and its volume mounted. A path inside the image means an image that assumes a fixed user, ' +
    'and is reported as its crash loop. A warning after which the program runs is harmless.',
  signals: [denied, readOnlyWrite, selinuxDenial],
  canBeRoot: true,
  breaks: podsDown('runs'),
  find(cluster) {
    const labels = cluster.observations(selinuxDenial);
    const seems = ({ fields: { path }, source }: Observation<Groups>): boolean =>
      (path !== undefined && looksLikeData(path)) ||
      (source.chosen && labels.length > 0) ||
      (!path && source.chosen && cluster.all('PersistentVolumeClaim').length > 0);
    const denials = writeIncidents(cluster, cluster.observations(denied), () => true, seems);
    const known = new Set(denials.flatMap(({ seen }) => seen));
    const onOtherMounts = cluster
      .observations(denied)
      .filter((each) => !known.has(each) && each.fields.path && isProgramsOwn(each) && mountOf(each, cluster));
    const onReadOnly = cluster
      .observations(readOnlyWrite)
      .filter((each) => isProgramsOwn(each) && readOnlyFlagOf(each, cluster));
    return [
      ...[...denials, ...ofDyingPods(onOtherMounts, cluster)].map((incident) =>
        describeDenial(incident, labels, cluster),
      ),
      ...ofDyingPods(onReadOnly, cluster).map((incident) => describeReadOnly(incident, cluster)),
    ];
  },
});

/** Many programs log such an error and carry on, so it counts only for a pod that is unwell. */
function ofDyingPods(errors: readonly Observation<Groups>[], cluster: Cluster): Incident<Groups>[] {
  const writers = distinct(errors.map(({ pod, status }) => (status === 'recovered' ? undefined : cluster.get(pod!))));
  const looping = new Set(cluster.derive(loopingContainers).map(({ pod }) => pod));
  const unwell = writers.filter((pod) => isUnwell(pod) || looping.has(pod)).map((pod) => ({ pod }));
  return workloadIncidents(cluster, errors, unwell).filter(({ seen, shown }) => seen.length > 0 && shown.length > 0);
}

/** The mount that holds the file; with no path, that of a claim. */
function mountOf(
  { pod, source, fields: { path } }: Observation<Groups>,
  cluster: Cluster,
): { mount: Part; volume?: Part } | undefined {
  const spec = pod && specOf(pod, cluster);
  const mounts = (writerIn(spec, source.container)?.parts('volumeMounts') ?? []).map((mount) => ({
    mount,
    volume: spec?.parts('volumes').find((each) => each.string('name') === mount.string('name')),
    folder: `${mount.string('mountPath')?.replace(/\/$/, '')}/`,
  }));
  const holding = mounts.filter(({ volume, folder }) =>
    path ? `${path}/`.startsWith(folder) : volume?.at('persistentVolumeClaim'),
  );
  return maxBy(holding, ({ folder }) => folder.length);
}

/**
 * The setting that makes the file read-only, such as readOnly on its mount. Without one, the disk is taken to have
 * failed.
 */
function readOnlyFlagOf(error: Observation<Groups>, cluster: Cluster): Part | undefined {
  const held = mountOf(error, cluster);
  const container = writerIn(error.pod && specOf(error.pod, cluster), error.source.container);
  const flags = held
    ? [held.mount.part('readOnly'), held.volume?.part('persistentVolumeClaim', 'readOnly')]
    : [container?.part('securityContext', 'readOnlyRootFilesystem')];
  return flags.find((flag) => flag?.at() === true);
}

// `logs` without `-c` shows the first container.
function writerIn(spec: Part | undefined, name: string | undefined): Part | undefined {
  return name ? containerIn(spec, name) : spec?.parts('containers')[0];
}

function describeReadOnly(incident: Incident<Groups>, cluster: Cluster): Draft {
  const { seen, status } = incident;
  const error = seen.at(-1)!;
  const part = readOnlyFlagOf(error, cluster)!;
  const isRoot = part.path.includes('securityContext');
  // Described mounts are sorted, so their place in the list is not known.
  const mend = isRoot || part.holder.partial ? undefined : false;
  const wrong = {
    part,
    found: 'true',
    expected: isRoot ? 'a writable volume at that path' : 'false',
    mend,
    changed: /readOnly|olume/,
  };
  const podDefect = podDefectOf('volume-permissions', error.pod, wrong, cluster);
  return {
    ...draftOf(incident),
    title: `A container of ${whoOf(incident)} writes to ${error.fields.path ?? 'its volume'}, which is mounted read-only`,
    explanation: sentences(
      `The pod's own spec makes ${isRoot ? 'its root file system' : 'that mount'} read-only.`,
      podDefect?.history,
    ),
    confidence: status === 'active' ? 'high' : 'medium',
    variant: 'read-only-mount',
    defect: podDefect?.defect,
    fix: 'Mount the volume writable, or have the program write somewhere else.',
    evidence: [...citeSeen(seen), ...(podDefect?.evidence ?? [])],
    next: [{ command: describe(cluster, 'pod', error.pod), why: 'shows its mounts' }],
  };
}

/** The field is the user or group that changed, else fsGroup, which gives a volume to any user. */
function wrongOwner({ pods: [pod], seen }: WriteIncident, cluster: Cluster): PodDefect | undefined {
  const changed = /securityContext\.(?:runAs|fsGroup|supplementalGroups|seLinux)/;
  const difference = pod && changeBefore(pod, cluster)?.differences.find(({ label }) => changed.test(label));
  const spec = pod && specOf(pod, cluster);
  const user = writerIn(spec, seen[0]?.source.container)?.part('securityContext', 'runAsUser');
  const part = difference?.part ?? (user?.at() === undefined ? spec?.part('securityContext', 'fsGroup') : user);
  const wrong = { part, found: difference?.found ?? part?.number()?.toString(), expected: difference?.was, changed };
  return podDefectOf('volume-permissions', pod, wrong, cluster);
}

function describeDenial(incident: WriteIncident, labels: Observation<Groups>[], cluster: Cluster): Draft {
  const { seen, mount, pods, workload, status } = incident;
  const path = seen.find(({ fields }) => fields.path)?.fields.path ?? mount?.path;
  const label = labels.find(({ node }) => !node || !seen[0]?.node || node === seen[0].node);
  const why = label
    ? `SELinux keeps containers from files labelled ${label.fields.label}.`
    : "The volume's owner or mode does not let the container's user write.";
  const podDefect = isOver(incident) ? undefined : wrongOwner(incident, cluster);
  return {
    ...draftOf(incident),
    defect: podDefect?.defect,
    title: `A container of ${whoOf(incident)} may not write to ${path ?? 'its volume'}`,
    explanation: sentences(mount?.claim && `The path is on claim ${mount.claim.name}.`, why, podDefect?.history),
    confidence: (mount || label) && status === 'active' ? 'high' : 'medium',
    variant: label ? 'selinux' : 'ownership',
    entities: [...pods, workload, mount?.claim],
    evidence: [...citeSeen(seen), ...(label?.first.evidence ?? [])],
    harmless: isOver(incident) ? { why: 'The program runs regardless.', unless: 'harm' } : undefined,
    next: [
      {
        command: `${inNamespace(cluster, pods[0]?.namespace)} get pod ${word(pods[0]?.name, 'POD')} -o jsonpath='{.spec.securityContext}{.spec.containers[*].securityContext}'`,
        why: 'shows the user and groups that it runs as',
      },
    ],
  };
}
