import { allContainers } from '../../graph/state.ts';
import type { Container } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entityKey, uniqueEntities } from '../../model/entity.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, latest, minutes } from '../../model/time.ts';
import { plural, sentences, shorten } from '../../model/words.ts';
import { describe, onNode, word } from '../shared/commands.ts';
import { countOf, durationOf, incidents, spanOf } from '../shared/episodes.ts';
import { podsDown } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { citeSeen, isDirect, isOver, whoOf, workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { PULL_VARIANTS, pullError, pullSecretAbsent, type PullError, type PullVariant } from '../shared/pull-errors.ts';
import { defectOfPull } from './pull-defects.ts';

type Pull = Incident<PullError, Container>;

const WAITS_FOR_IMAGE =
  /^(?:ImagePullBackOff|ErrImage\w+|InvalidImageName|RegistryUnavailable|ImageInspectError|SignatureValidationFailed)$/;
// These are about the way to the registry, and hit every image that comes from it.
const OF_THE_REGISTRY = /^(?:unreachable|unresolved|untrusted|plain-http|rate-limited|registry-error)$/;
// A retry mends these; a wrong name or credential stays wrong.
const mayPass = (_: unknown, { variant }: Candidate): boolean =>
  /^(?:unreachable|unresolved|registry-error)$/.test(variant ?? '');

export const pullFailed = defineDiagnosis({
  id: 'image/pull-failed',
  summary: 'An image cannot be pulled.',
  component: 'Images / registry',
  fix: "Correct the image's name or the pull secret, or restore the node's way to the registry.",
  details:
    "The end of the runtime's message gives the variant; with mirrors, the mirror's answer counts. One image failing " +
    'points at its name or credentials, one node at its network or disk. A DNS, certificate or proxy error in the ' +
    'message is the deeper cause. A pull that succeeded on a retry within minutes is harmless.',
  signals: [pullError, pullSecretAbsent],
  canBeRoot: true,
  breaks: podsDown('starts'),
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(3), when: mayPass },
    {
      activity: 'node-join',
      scope: 'node',
      graceMs: minutes(3),
      when: (activity, finding) => mayPass(activity, finding) && finding.status === 'recovered',
    },
  ],
  find(cluster) {
    const waiting = cluster
      .derive(allContainers)
      .filter(({ waitingReason = '' }) => WAITS_FOR_IMAGE.test(waitingReason));
    const pulls = workloadIncidents(cluster, ownErrors(cluster), waiting).map((pull) => settled(pull, cluster));
    return incidents(pulls, keyOf).map((alike) => describePull(merged(alike), cluster));
  },
});

/** The runtime and operators repeat the kubelet's errors; their lines count only where the kubelet's are absent. */
function ownErrors(cluster: Cluster): Observation<PullError>[] {
  const all = cluster.observations(pullError);
  const isOfPod = (each: Observation): boolean => each.source.about?.kind === 'Pod' && isDirect(each);
  const covered = new Set(all.filter(isOfPod).map(({ fields }) => fields.registry));
  return all.filter((each) => {
    if (isOfPod(each)) return true;
    if (each.source.chosen) return !each.source.quoted;
    return isDirect(each) && each.fields.registry !== undefined && !covered.has(each.fields.registry);
  });
}

function settled(pull: Pull, cluster: Cluster): Pull {
  const { pods, end, shown, seen } = pull;
  const images = distinct(seen.map(({ fields }) => fields.image));
  const pulledLater = (
    pods.length > 0 ? pods.flatMap((pod) => cluster.events(pod)) : cluster.events().filter(({ about }) => !about.name)
  ).some(
    (event) =>
      event.reason === 'Pulled' &&
      images.some((image) => event.message.includes(`"${image}"`)) &&
      end !== undefined &&
      (event.end ?? end) > end,
  );
  return shown.length === 0 && pods.length <= 1 && pulledLater ? { ...pull, status: 'recovered' } : pull;
}

function reasonOf({ seen }: Pull): Observation<PullError> | undefined {
  const telling = seen.filter(({ fields }) => fields.variant && fields.variant !== 'throttled');
  // Of several reasons the latest holds.
  const end = latest(telling.map((each) => each.end));
  const stated = telling.filter(({ source }) => source.medium === 'state');
  const recent = stated.length > 0 ? stated : telling.filter((each) => (elapsed(each.end, end) ?? 0) <= minutes(1));
  const commonest = maxBy([...groupBy(recent, ({ fields }) => fields.variant).values()], countOf);
  return commonest?.find(({ fields }) => fields.image) ?? commonest?.[0] ?? seen.find(({ fields }) => fields.variant);
}

function imageOf(pull: Pull): string | undefined {
  const named = reasonOf(pull)?.fields.image ?? pull.seen.find(({ fields }) => fields.image)?.fields.image;
  return named ?? stringAt(pull.shown[0]?.spec, 'image');
}

function keyOf(pull: Pull): string {
  const { variant = '', registry } = reasonOf(pull)?.fields ?? {};
  const what = OF_THE_REGISTRY.test(variant) ? registry : imageOf(pull);
  return `${isOver(pull)}|${variant}|${what ?? (pull.workload && entityKey(pull.workload))}`;
}

function merged(alike: NonEmpty<Pull>): Pull {
  const [first] = alike;
  if (alike.length === 1) return first;
  const shown = alike.flatMap((pull) => pull.shown);
  return {
    ...spanOf(alike),
    pods: uniqueEntities(alike.flatMap(({ pods }) => pods)),
    seen: alike.flatMap(({ seen }) => seen),
    shown,
    status: shown.length > 0 ? 'active' : first.status,
    chosen: first.chosen,
  };
}

const DEFECT_WORDS: Record<string, string> = {
  'image-name': 'there is no such image',
  'image-credentials': 'the registry refuses its credentials',
  'image-platform': 'it is built for another processor',
  'registry-dns': "the registry's name does not resolve",
  'registry-unreachable': 'the registry does not answer',
  'registry-untrusted': 'the registry is not trusted',
  'registry-rate-limit': 'the registry throttles pulls',
};

function describePull(pull: Pull, cluster: Cluster): Draft {
  const { seen, shown, pods, workload, start, end, chosen } = pull;
  const reason = reasonOf(pull);
  const variant = reason?.fields.variant;
  const image = imageOf(pull);
  const nodes = distinct([...seen.map(({ node }) => node), ...pods.map((pod) => cluster.nodeOf(pod))]);
  const pod = shown[0]?.pod ?? pods[0];
  const podDefect = isOver(pull) ? undefined : defectOfPull({ pod, container: shown[0]?.name, image, reason }, cluster);
  return {
    title: [titleOf(pull, nodes), DEFECT_WORDS[podDefect?.defect.type ?? '']].filter(Boolean).join(': '),
    explanation: sentences(explain(pull, variant, nodes), podDefect?.history),
    confidence: confidenceIn(variant),
    defect: podDefect?.defect,
    variant,
    basis: seen,
    status: pull.status,
    start,
    end,
    chosen,
    entities: pods.length > 0 ? [...pods, workload] : nodes.map(nodeEntity),
    evidence: [
      ...(reason?.first.evidence ?? []),
      ...shown.slice(0, 2).map((each) => each.cite('state', 'waiting', 'reason')),
      ...(podDefect?.evidence ?? []),
      ...citeSeen(seen),
    ],
    harmless: passing(pull, variant),
    fix: variant && PULL_VARIANTS[variant].fix,
    missing: variant ? undefined : ["the pod's Failed event, which holds the registry's answer"],
    next: [
      ...(pods.length > 0
        ? [
            {
              command: describe(cluster, 'pod', pods[0]),
              why: "shows the image, the pull secrets and the registry's answer",
            },
          ]
        : []),
      {
        command: onNode(cluster, nodes[0], `crictl pull ${word(image, 'IMAGE')}`),
        why: 'repeats the pull from the node',
      },
    ],
  };
}

// Where the way to the registry fails, the message shows that it does but not why.
function confidenceIn(variant: PullVariant | undefined): Draft['confidence'] {
  return !variant || /^(?:unreachable|unresolved|untrusted|no-space|registry-error|throttled)$/.test(variant)
    ? 'medium'
    : 'high';
}

function explain({ seen }: Pull, variant: PullVariant | undefined, nodes: string[]): string {
  const why = variant
    ? `The pull failed because ${PULL_VARIANTS[variant].meaning}.`
    : 'The input does not show what the registry answered.';
  const lasted = durationOf(seen);
  if (!lasted) return why;
  return `${why} The failures span ${formatDuration(lasted)}${nodes.length > 0 ? ` on ${plural(nodes.length, 'node')}` : ''}.`;
}

function passing(pull: Pull, variant: PullVariant | undefined): Draft['harmless'] {
  const isBrief = (durationOf(pull.seen) ?? 0) <= minutes(5);
  if (variant === 'throttled' && isBrief)
    return { why: 'The kubelet limits its own pulls, and retries them.', unless: 'harm' };
  return isOver(pull) && isBrief
    ? { why: 'It lasted a few minutes at most, and no pod waits for the image now.', unless: 'linked' }
    : undefined;
}

function titleOf(pull: Pull, nodes: string[]): string {
  const { variant = '', registry } = reasonOf(pull)?.fields ?? {};
  const image = imageOf(pull);
  const oneImage = image ? `Image ${shorten(image, 90)}` : 'An image';
  const what = registry && OF_THE_REGISTRY.test(variant) ? `Images from ${registry}` : oneImage;
  const failure = `${what} ${isOver(pull) ? 'could not' : 'cannot'} be pulled`;
  if (pull.pods.length > 0) return `${failure} for ${whoOf(pull)}`;
  return nodes.length === 1 ? `${failure} on ${nodes[0]}` : failure;
}
