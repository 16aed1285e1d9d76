import { isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, qualifiedName, sameEntity } from '../../model/entity.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest, formatDuration, minutes } from '../../model/time.ts';
import { listOf, plural, shorten } from '../../model/words.ts';
import { client, inNamespace, word } from '../shared/commands.ts';
import { ofNodes } from '../shared/needs.ts';
import { citeSeen } from '../shared/pods/incidents.ts';
import { usersOf } from '../shared/pods/uses.ts';

const heldUp = defineSignal({
  id: 'workload/deletion-held-up',
  from: [
    'kubernetes/kubernetes pkg/controller/namespace/deletion/status_condition_utils.go',
    'kubernetes/kubernetes pkg/kubelet/kubelet.go',
    'kubernetes/apiserver pkg/admission/plugin/namespace/lifecycle/admission.go',
    'unconfirmed: The system is ensuring all content is removed',
  ],
  anchors: [
    'has finalizers remaining',
    'Some resources are remaining',
    'error killing pod',
    'because it is being terminated',
    'ensuring all content is removed',
  ],
  patterns: [
    /Some content in the namespace has finalizers remaining: (?<finalizers>.{1,300})/,
    /Some resources are remaining: .{1,300}/,
    /(?<kill>error killing pod): .{1,600}/,
    /unable to create new content in namespace (?<namespace>[\w-]+) because it is being terminated/,
    /namespaces "(?<namespace>[\w-]+)": The system is ensuring all content is removed/,
  ],
  key: ['namespace', 'finalizers'],
  samples: [
    { line: 'Some content in the namespace has finalizers remaining: a.test/clean in 2 resource instances' },
    { line: 'Some resources are remaining: widgets.a.test has 2 resource instances' },
    { line: 'FailedKillPod: error killing pod: failed to "KillPodSandbox"' },
    { line: 'unable to create new content in namespace shop because it is being terminated', namespace: 'shop' },
    {
      line: 'Operation cannot be fulfilled on namespaces "shop": The system is ensuring all content is removed from this namespace.',
      namespace: 'shop',
    },
  ],
});

const KINDS = [
  'Namespace',
  'Pod',
  'PersistentVolumeClaim',
  'PersistentVolume',
  'Service',
  'Deployment',
  'StatefulSet',
  'Job',
  'CustomResourceDefinition',
];
const USUAL_MS = minutes(10);

export const stuckTerminating = defineDiagnosis({
  id: 'workload/stuck-terminating',
  summary: 'A pod, namespace or other object stays Terminating.',
  component: 'Workload / finalizers',
  fix: 'Restore the controller that owns the finalizer, so that it can clean up; remove the finalizer by hand only if that controller is gone for good.',
  details:
    'Deletion may take some minutes, and a claim is protected for as long as a pod uses it. ' +
    'A failed API discovery, a failing webhook or a dead node is the deeper cause.',
  signals: [heldUp],
  canBeRoot: true,
  onset: 'standing',
  lacks: [ofNodes('serves')],
  excusedBy: [{ activity: 'reboot', scope: 'node', graceMs: minutes(5) }],
  find(cluster) {
    const deleted = KINDS.flatMap((kind) => cluster.all(kind)).filter(isTerminating);
    const messages = cluster.observations(heldUp).filter(({ source }) => !source.quoted);
    const overdue = deleted.filter((each) => (waitOf(each, cluster) ?? Infinity) > USUAL_MS);
    const groups = groupBy(
      overdue,
      (each) => `${each.kind}/${each.kind === 'Pod' ? (cluster.nodeOf(each) ?? each.namespace) : each.namespace}`,
    );
    // A message is about an object that it names, or a namespace; a pasted one may name nothing.
    const byName = groupBy(messages, ({ source, fields }) => source.about?.name || fields.namespace || '');
    const places = new Map(messages.map((message, place) => [message, place]));
    const drafts = [...groups.values()].map((objects) => {
      const near = distinct(['', ...objects.map(({ name }) => name)]).flatMap((name) => byName.get(name) ?? []);
      return describeStuck(
        objects,
        near.sort((a, b) => places.get(a)! - places.get(b)!),
        cluster,
      );
    });
    return deleted.some(({ kind }) => kind === 'Namespace') ? drafts : [...drafts, ...fromMessages(messages, cluster)];
  },
});

function isTerminating(object: Resource): boolean {
  return Boolean(object.at('metadata', 'deletionTimestamp')) || object.string('status', 'phase') === 'Terminating';
}

/**
 * How long it has been Terminating. In a paste, `now` is often the deletion's own time, so a short wait proves nothing.
 */
function waitOf(object: Resource, cluster: Cluster): number | undefined {
  const since = object.time('metadata', 'deletionTimestamp');
  const stop = cluster.events(object).findLast(({ reason }) => reason === 'Killing');
  const wait = cluster.age(since ?? stop?.start);
  const isExact = cluster.gatheredAt !== undefined || !object.source.chosen || (since ?? stop?.start ?? 0) < 0;
  const age = cluster.age(object.createdAt);
  if (isExact && wait !== undefined) return wait;
  if (object.partial && age !== undefined && (object.createdAt ?? 0) < 0 && age <= USUAL_MS) return age;
  return wait !== undefined && wait > USUAL_MS ? wait : undefined;
}

function describeStuck(objects: NonEmpty<Resource>, messages: Observation[], cluster: Cluster): Draft {
  const [first] = objects;
  const concerns = ({ source: { about, chosen }, fields }: Observation): boolean =>
    objects.some((each) =>
      about?.name
        ? sameEntity(about, each)
        : fields.namespace === each.name ||
          (chosen && !fields.namespace && (each.kind === 'Pod') === Boolean(fields.kill)),
    );
  const basis = messages.filter(concerns);
  const remaining = basis.find(({ fields }) => fields.finalizers)?.fields.finalizers;
  const finalizers = distinct(
    objects.flatMap((each) => each.array('metadata', 'finalizers').map((name) => stringAt(name))),
  );
  const holders = remaining ? [shorten(String(remaining), 160)] : finalizers;
  const wait = waitOf(first, cluster);
  const isShown = holders.length > 0 || basis.length > 0 || wait !== undefined;
  const withoutHolders = isShown && first.kind !== 'Pod' ? 'medium' : 'low';
  const place = first.namespace ? inNamespace(cluster, first.namespace) : client(cluster);
  return {
    title: `${objects.length > 1 ? `${plural(objects.length, first.kind)} stay` : `${first.kind} ${qualifiedName(first)} stays`} Terminating`,
    explanation: `${wait ? `Its deletion was due ${formatDuration(wait)} ago.` : 'It has been deleted and is still there.'} ${holders.length > 0 ? `It waits for ${listOf(holders)}.` : 'The input shows no finalizer that holds it.'}`,
    confidence: holders.length > 0 ? 'high' : withoutHolders,
    variant: first.kind.toLowerCase(),
    basis,
    status: 'active',
    start: earliest(objects.map((each) => each.time('metadata', 'deletionTimestamp'))),
    chosen: first.source.chosen,
    entities: objects,
    evidence: [
      ...basis.slice(0, 3).flatMap((each) => each.first.evidence),
      ...(finalizers.length > 0 ? [first.cite('metadata', 'finalizers', 0)] : []),
      ...objects
        .slice(0, 3)
        .map((each) =>
          each.at('metadata', 'deletionTimestamp')
            ? each.cite('metadata', 'deletionTimestamp')
            : each.cite('status', 'phase'),
        ),
    ],
    messages: objects.flatMap(({ conditions }) => conditions.map(({ message }) => message)),
    measurements: { finalizers: holders.length },
    harmless: expected(objects, isShown, cluster),
    next: [
      {
        command: `${place} get ${first.kind.toLowerCase()} ${word(first.name, 'NAME')} -o jsonpath='{.metadata.finalizers}{.status.conditions}'`,
        why: 'shows what holds it',
      },
    ],
  };
}

function expected(objects: NonEmpty<Resource>, isShown: boolean, cluster: Cluster): Draft['harmless'] {
  const [{ kind, source }] = objects;
  // Whoever pastes nothing but such pods is asking about them.
  const isAskedAbout =
    cluster.chosen && cluster.all('Pod').length === objects.length && cluster.all('Node').length === 0;
  if (kind === 'Pod' && !isShown && !isAskedAbout)
    return {
      why: 'Pods are Terminating while they shut down, and the input does not show for how long.',
      unless: 'explained',
    };
  const isInUse = (claim: Resource): boolean =>
    usersOf(claim, cluster).some((pod) => !isFinished(pod) && !isTerminating(pod));
  if (kind === 'PersistentVolumeClaim' && !source.chosen && objects.every(isInUse))
    return { why: 'A claim is kept for as long as a pod uses it.' };
  return undefined;
}

/** A paste may show a namespace's conditions, or a refusal to use it, without the namespace. */
function fromMessages(messages: Observation[], cluster: Cluster): Draft[] {
  const basis = messages.filter(
    ({ source, fields }) =>
      source.chosen && !fields.kill && (source.medium === 'state' || !source.about?.name) && !source.pod,
  );
  if (basis.length === 0) return [];
  const name = distinct(basis.map(({ fields }) => fields.namespace))[0]?.toString();
  const finalizers = basis.find(({ fields }) => fields.finalizers)?.fields.finalizers;
  return [
    {
      title: `${name ? `Namespace ${name}` : 'A namespace'} stays Terminating`,
      explanation: finalizers
        ? `It waits for ${shorten(String(finalizers), 160)}.`
        : 'Its content has not all been removed.',
      confidence: finalizers ? 'high' : 'low',
      variant: 'namespace',
      basis,
      entities: name ? [entity('Namespace', name)] : [],
      evidence: citeSeen(basis),
      measurements: { finalizers: finalizers ? 1 : 0 },
      next: [
        {
          command: `${client(cluster)} get namespace ${word(name, 'NAME')} -o jsonpath='{.status.conditions}'`,
          why: 'shows what is left in it',
        },
      ],
    },
  ];
}
