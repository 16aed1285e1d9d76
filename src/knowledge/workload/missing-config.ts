import { isFinished, isReady, isTerminating } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, qualifiedName } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { listOf, sentences } from '../../model/words.ts';
import { describe, inNamespace } from '../shared/commands.ts';
import { podsDown } from '../shared/needs.ts';
import { citeSeen, isOver, whoOf, type Incident } from '../shared/pods/incidents.ts';
import {
  citeWaiting,
  CONFIGURING,
  harmlessOnceOver,
  lasting,
  MOUNTING,
  podsWaitingWith,
  reportsOf,
  stallsOf,
  type PodStage,
} from '../shared/pods/stalls.ts';
import { absencesOf, keysOf, mistakeOfAbsence, type Absence } from './absent-references.ts';
import { rejectionDraft } from './rejections.ts';

const NOT_FOUND = String.raw`(?<kind>secret|configmap)s? "(?<name>[^"]+)" not found`;
const MOUNT = String.raw`(?<mount>MountVolume\.SetUp failed for volume) .{1,600}?`;

const missing = defineSignal({
  id: 'workload/config-not-found',
  from: [
    'kubernetes/kubernetes pkg/kubelet/kubelet_pods.go',
    'kubernetes/kubernetes pkg/volume/util/operationexecutor/operation_generator.go',
    'kubernetes/kubernetes pkg/volume/configmap/configmap.go',
    'kubernetes/kubernetes plugin/pkg/admission/serviceaccount/admission.go',
  ],
  anchors: [
    'SetUp failed for volume',
    'CreateContainerConfigError',
    'Error: secret',
    'Error: configmap',
    "couldn't find key",
    'error looking up service account',
  ],
  patterns: [
    new RegExp(MOUNT + NOT_FOUND),
    new RegExp(`${MOUNT}references non-existent (?<kind>secret|config) key(?:: (?<key>[\\w.-]+))?`),
    new RegExp(`(?:CreateContainerConfigError: "?|Failed: Error: |^(?:Warning +Failed .{1,120})?Error: )${NOT_FOUND}`),
    /[Cc]ouldn't find key (?<key>\S+) in (?<kind>Secret|ConfigMap) [^/\s]+\/(?<name>[\w.-]+)/,
    /error looking up service account [^/\s]+\/(?<name>[\w.-]+): (?<kind>serviceaccount)s? "[^"]+" not found/,
  ],
  samples: [
    {
      line: 'MountVolume.SetUp failed for volume "tls" : secret "cart-tls" not found',
      kind: 'secret',
      name: 'cart-tls',
    },
    {
      line: 'MountVolume.SetUp failed for volume "conf" : configmap references non-existent config key: app.ini',
      key: 'app.ini',
    },
    { line: 'Failed: Error: configmaps "cart" not found', kind: 'configmap' },
    {
      line: 'failed to "StartContainer" for "app" with CreateContainerConfigError: "secret "db" not found"',
      name: 'db',
    },
    { line: "Error: couldn't find key password in Secret shop/db", key: 'password', name: 'db' },
    {
      line: 'pods "cart-" is forbidden: error looking up service account shop/cart: serviceaccount "cart" not found',
      kind: 'serviceaccount',
    },
  ],
});

const KINDS: Record<string, string> = {
  secret: 'Secret',
  config: 'ConfigMap',
  configmap: 'ConfigMap',
  serviceaccount: 'ServiceAccount',
};

export const missingConfig = defineDiagnosis({
  id: 'workload/missing-config',
  summary: 'A pod refers to a ConfigMap, Secret, key or ServiceAccount that does not exist.',
  component: 'Workload',
  fix: "Create the object in the pod's namespace, or correct the reference to it.",
  details:
    'The event may say FailedMount, but storage is not involved. Operators often create a secret just after its pod, ' +
    'so it counts only while the pod still waits. "not registered" and "failed to sync cache" after a kubelet starts are not reported.',
  signals: [missing],
  canBeRoot: true,
  breaks: podsDown('starts', { when: ({ latent }) => !latent }),
  excusedBy: [
    {
      activity: 'install',
      scope: 'cluster',
      when: (_, { start }, cluster) => (cluster.age(start) ?? Infinity) < minutes(10),
    },
  ],
  find(cluster) {
    const reports = reportsOf(cluster, missing);
    // Events expire, and a List may have none; the references themselves still tell.
    const named = new Set(reports.map(({ pod }) => pod?.name));
    const lacking = ({ holds }: PodStage): Resource[] =>
      cluster
        .all('Pod')
        .filter((pod) => !named.has(pod.name) && pod.string('spec', 'nodeName') && !isTerminating(pod) && holds(pod))
        .filter((pod) => absencesOf(pod, cluster).length > 0);
    const inMounts = stallsOf(
      cluster,
      reports.filter(({ fields }) => fields.mount),
      MOUNTING,
      lacking(MOUNTING),
    );
    // Without a message, the state does not tell a missing reference from a refused security context.
    const others = reports.filter(({ fields }) => !fields.mount);
    const unexplained = podsWaitingWith('CreateContainerConfigError', cluster).filter(
      (pod) =>
        pod.partial &&
        !cluster.events(pod).some(({ reason }) => reason === 'Failed') &&
        !JSON.stringify(pod.value).includes('"message"'),
    );
    const hasOtherWord = cluster.pastes.some((lines) =>
      lines.some(({ text }) => /runAsNonRoot and|non-root policy/.test(text)),
    );
    const held = distinct([
      ...(hasOtherWord ? [] : unexplained),
      ...lacking(CONFIGURING).filter((pod) => !MOUNTING.holds(pod)),
    ]);
    const stalls = [...inMounts, ...stallsOf(cluster, others, CONFIGURING, held)];
    return [
      ...stalls.map((stall) => describeMissing(settled(stall, cluster), cluster)),
      ...nextStartsThatFail(cluster),
    ];
  },
});

function absenceIn({ kind = '', name, key }: Groups): Absence {
  return { kind: KINDS[kind.toLowerCase()]!, name, key };
}

function nameOf({ kind, name, key }: Absence): string {
  const object = `${kind}${name ? ` ${name}` : ''}`;
  return key ? `key ${key} of ${object}` : object;
}

/** It is over once everything that was missed has been created; the kubelet only has yet to try again. */
function settled(stall: Incident<Groups>, cluster: Cluster): Incident<Groups> {
  const namespace = stall.workload?.namespace;
  const existsNow = ({ fields, end, source }: Observation<Groups>): boolean => {
    const { kind, name, key } = absenceIn(fields);
    const object = name && namespace ? cluster.get(entity(kind, name, namespace)) : undefined;
    if (!object || object.manifest || object.namespace !== namespace) return false;
    if (key) return !source.chosen && keysOf(object)?.includes(key) === true;
    return source.medium === 'state' ? !source.chosen : (elapsed(end, object.createdAt) ?? -1) >= 0;
  };
  return stall.seen.length > 0 && stall.seen.every(existsNow) ? { ...stall, status: 'recovered' } : stall;
}

/** A running pod keeps what it has read, so it does not notice that a ConfigMap or Secret is gone. */
function nextStartsThatFail(cluster: Cluster): Draft[] {
  const running = cluster.all('Pod').filter((pod) => isReady(pod) && !isFinished(pod) && !isTerminating(pod));
  return [...groupBy(running, (pod) => entityKey(cluster.workloadOf(pod))).values()].flatMap(([pod]): Draft[] => {
    const workload = cluster.workloadOf(pod);
    const absences = absencesOf(pod, cluster);
    const podDefect = absences[0] && mistakeOfAbsence(absences[0], pod, cluster);
    if (!podDefect) return [];
    return [
      {
        title: `${qualifiedName(workload)} refers to the missing ${listOf(distinct(absences.map(nameOf)), 2)}`,
        explanation: 'Its pods started while it was there, and still run.',
        latent: 'The next start of one of its containers or pods will fail.',
        confidence: 'high',
        status: 'active',
        onset: 'standing',
        chosen: pod.source.chosen,
        variant: absences[0]!.key ? 'key' : absences[0]!.kind.toLowerCase(),
        defect: podDefect.defect,
        entities: [workload],
        evidence: [...podDefect.evidence, ...distinct(absences.map(({ proof }) => proof))],
        next: [{ command: describe(cluster, 'pod', pod), why: 'shows what it refers to' }],
      },
    ];
  });
}

function describeMissing(stall: Incident<Groups>, cluster: Cluster): Draft {
  const { seen, shown, workload, pods } = stall;
  const stillAsked = seen.filter(({ status }) => status !== 'recovered');
  const current = stillAsked.length > 0 ? stillAsked : seen;
  const absences =
    seen.length > 0 ? current.map(({ fields }) => absenceIn(fields)).toReversed() : absencesOf(shown[0]!.pod, cluster);
  const things = distinct(absences.map(nameOf));
  const common = rejectionDraft(stall);
  const objects = absences.map(({ kind, name }) => (name ? entity(kind, name, workload?.namespace) : undefined));
  const kind = absences[0]?.key ? 'key' : objects[0]?.kind.toLowerCase();
  const podDefect =
    absences[0] && !isOver(stall) ? mistakeOfAbsence(absences[0], pods[0] ?? workload, cluster) : undefined;
  return {
    ...common,
    defect: podDefect?.defect,
    title: `${things.length > 0 ? `Missing ${listOf(things, 2)}` : 'A bad reference'} ${isOver(stall) ? 'held' : 'holds'} back ${whoOf(stall)}`,
    explanation: sentences(
      `The pod cannot start until what it refers to exists in its namespace.${lasting(stall, cluster)}`,
      podDefect?.history,
    ),
    confidence: absences.length > 0 ? 'high' : 'low',
    variant: kind,
    entities: [...pods, workload, ...objects],
    evidence: [
      ...citeSeen(current),
      ...(podDefect?.evidence ?? []),
      ...distinct(absences.map(({ proof }) => proof)),
      ...citeWaiting(stall),
    ],
    harmless: harmlessOnceOver(stall, 'The object was created a little later, or the pod is no longer wanted.'),
    missing: absences.length > 0 ? undefined : ["the pod's events, which name the reference"],
    next: [
      {
        command: `${inNamespace(cluster, workload?.namespace)} get secret,configmap,serviceaccount`,
        why: 'shows what exists there',
      },
      {
        command: describe(cluster, pods[0]?.kind ?? workload?.kind ?? 'pod', pods[0] ?? workload),
        why: 'shows what it refers to',
      },
    ],
  };
}
