import type { Cluster } from '../../model/cluster.ts';
import { maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, hours } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { incidents } from '../shared/episodes.ts';
import { ofCluster } from '../shared/needs.ts';
import { isAboutPools } from '../shared/predicates.ts';
import { CLUSTER_VERSION, workingTowards } from './update-state.ts';

const updateRefused = defineSignal({
  id: 'upgrade/refused',
  from: [
    'openshift/cluster-version-operator pkg/payload/precondition/precondition.go',
    'openshift/cluster-version-operator pkg/cvo/sync_worker.go',
    'openshift/cluster-version-operator pkg/payload/task.go',
    'openshift/cluster-version-operator pkg/cvo/updatepayload.go',
  ],
  anchors: [
    'failed because of',
    'Preconditions failed for payload',
    'Multiple precondition checks failed',
    'may not be safe to',
    'update cannot be verified',
    'UpgradePreconditionCheckFailed',
    'ImageVerificationFailed',
  ],
  patterns: [
    /(?:Precondition "?\w+"? failed because of|The update cannot be verified).{0,300}/,
    /Preconditions failed for payload loaded|Multiple precondition checks failed|it may not be safe to apply this update|the image may not be safe to use|UpgradePreconditionCheckFailed|ImageVerificationFailed/,
  ],
  // A forced update keeps the refusal's text among its accepted risks, and a missing recommendation only warns.
  fields: (_groups, message) =>
    /Forced through|was forced|[aA]cceptedRisks|RecommendedUpdate/.test(message) ? undefined : {},
  quietMs: hours(1),
  samples: [
    {
      line: 'Precondition "ClusterVersionUpgradeable" failed because of "AdminAckRequired": Kubernetes 1.25 removes several APIs',
    },
    { line: 'PreconditionChecks: Preconditions failed for payload loaded version="4.12.1"' },
    { line: 'Multiple precondition checks failed:' },
    { line: 'Unable to apply 4.9.5: it may not be safe to apply this update' },
    { line: 'The update cannot be verified: unable to verify sha256:00 against keyrings: verifier-public-key-redhat' },
    { line: 'Reason: UpgradePreconditionCheckFailed' },
    { line: 'Reason: ImageVerificationFailed' },
  ],
});

const VARIANTS: [pattern: RegExp, variant: string, what: string, fix: string][] = [
  [
    /cannot be verified|unable to verify|ImageVerificationFailed|safe to use/,
    'unverified',
    "the release's signature cannot be verified",
    "Give the cluster the release's signature (a ConfigMap, in a disconnected cluster), or choose a signed release.",
  ],
  [
    /AdminAck/,
    'admin-ack',
    'an administrator has not acknowledged its changes',
    'Check what the message asks for, then set its key in the admin-acks ConfigMap of openshift-config.',
  ],
  [/overrides/i, 'overrides', 'ClusterVersion has overrides', 'Remove spec.overrides from ClusterVersion.'],
  [
    /^/,
    'precondition',
    'a precondition fails',
    'Clear the Upgradeable=False condition that the message names; the update then starts by itself.',
  ],
];

export const blockedByPrecondition = defineDiagnosis({
  id: 'upgrade/blocked-by-precondition',
  summary: 'An update was asked for and refused before it started.',
  component: 'Cluster Version Operator',
  fix: 'Meet the precondition that the message names.',
  details:
    'Every operator is still at the old version, though releases before 4.10 show Progressing and a Partial history ' +
    'entry. Upgradeable=False alone, with no update asked for, is no fault.',
  signals: [updateRefused, workingTowards],
  canBeRoot: true,
  lacks: [ofCluster('updates', { when: isAboutPools })],
  find(cluster) {
    const refusals = incidents(cluster.observations(updateRefused), () => '', hours(1));
    return refusals.length > 0 ? refusals.map((run) => describe(run, cluster)) : describeGate(cluster);
  },
});

function describe(refusals: NonEmpty<Observation>, cluster: Cluster): Draft {
  const { first } = maxBy(refusals, (refusal) => refusal.first.matched.length);
  const [, variant, what, fix] = VARIANTS.find(([pattern]) => pattern.test(first.matched))!;
  const clusterVersion = cluster.get(CLUSTER_VERSION);
  const isStated = refusals.some(({ source }) => source.medium === 'state');
  const advanced = cluster
    .observations(workingTowards)
    .some(({ end, last }) => last.fields.waiting && (elapsed(refusals.at(-1)?.end, end) ?? 1) > 0);
  const wentAhead = !isStated && (clusterVersion?.partial === false || advanced);
  return {
    title: `The update is refused: ${what}`,
    explanation: `Nothing has been changed yet. The version operator says: ${shorten(first.matched, 260)}`,
    confidence: 'high',
    variant,
    fix,
    basis: refusals,
    status: wentAhead ? 'recovered' : undefined,
    entities: [CLUSTER_VERSION],
    evidence: [...first.evidence, ...refusals.flatMap((refusal) => refusal.first.evidence)],
    harmless: wentAhead
      ? { why: 'The version operator no longer reports it, so the update was accepted or withdrawn.' }
      : undefined,
    next: [{ command: 'oc adm upgrade', why: 'shows the whole reason, and what would be accepted' }],
  };
}

/** `oc adm upgrade` prints "Upgradeable=False" whether or not an update has been asked for. */
function describeGate(cluster: Cluster): Draft[] {
  const lines = cluster.pastes.flat();
  const at = lines.findIndex(({ text }) => text.trim() === 'Upgradeable=False');
  if (at < 0) return [];
  const said = lines.slice(at, at + 5).filter(({ text }) => /^\s*(?:Upgradeable=|Reason:|Message:)/.test(text));
  const reason = said
    .slice(1)
    .map(({ text }) => text.trim().replace(/^\w+: /, ''))
    .join(': ');
  const [, variant, what, fix] = VARIANTS.find(([pattern]) => pattern.test(reason))!;
  const wasAsked = lines.some(({ source }) => /adm upgrade .*--to/.test(source.command ?? ''));
  const isUnderWay = cluster.observations(workingTowards).length > 0;
  return [
    {
      title: `The next minor update is held back: ${what}`,
      explanation: `The cluster reports Upgradeable=False. ${shorten(reason, 260)}`.trim(),
      confidence: 'medium',
      variant,
      fix,
      chosen: true,
      status: 'active',
      entities: [CLUSTER_VERSION],
      evidence: said.map((line) => line.cite()),
      harmless:
        wasAsked && !isUnderWay
          ? undefined
          : { why: 'No update is seen to wait for it, and patch updates are not held back.' },
      next: [
        { command: 'oc get clusterversion version -o yaml', why: 'shows whether an update was asked for and accepted' },
      ],
    },
  ];
}
