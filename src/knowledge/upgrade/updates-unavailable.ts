import type { Cluster } from '../../model/cluster.ts';
import { isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft, type Judged } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { shorten } from '../../model/words.ts';
import { openshiftVersion } from '../shared/versions.ts';
import { CLUSTER_VERSION } from './update-state.ts';

const graphUnavailable = defineSignal({
  id: 'upgrade/graph-unavailable',
  from: ['openshift/cluster-version-operator pkg/cvo/availableupdates.go'],
  anchors: ['Unable to retrieve available updates'],
  patterns: [/Unable to retrieve available updates: (?<why>.{0,400})/],
  key: [],
  samples: [
    {
      line: 'VersionNotFound: Unable to retrieve available updates: currently reconciling cluster version 4.16.3 not found in the "stable-4.15" channel',
    },
    { line: 'Message: Unable to retrieve available updates: unexpected HTTP status: 503 Service Unavailable' },
  ],
});

const RISK = 'It will be offered no update, not even a security fix.';

export const updatesUnavailable = defineDiagnosis({
  id: 'upgrade/updates-unavailable',
  summary: 'The cluster cannot fetch the update graph, or its version is not in its channel.',
  component: 'Cluster Version Operator',
  fix: 'Let the cluster reach the update service, or point spec.upstream at a local one.',
  details:
    'It harms no workload and explains nothing else. It is normal with no channel, and on nightly and CI builds.',
  signals: [graphUnavailable],
  canBeRoot: true,
  find(cluster) {
    const isSettled = cluster.get(CLUSTER_VERSION)?.condition('RetrievedUpdates')?.status === 'True';
    const failures = cluster
      .observations(graphUnavailable)
      .filter(({ source }) => source.medium === 'state' || source.chosen);
    return isNonEmpty(failures) && !isSettled ? [describe(failures, cluster)] : [];
  },
});

/**
 * Makes this finding a risk where something else does harm: nobody with failing pods is asking about the list of
 * updates.
 */
export function yieldToHarm(ranked: readonly Judged[]): Judged[] {
  const isAlone = ({ id, role, causes, effects }: Judged): boolean =>
    id === updatesUnavailable.id && role !== 'benign' && causes.length + effects.length === 0;
  const others = ranked.filter((finding) => !isAlone(finding));
  if (!others.some(({ role, status }) => (role === 'cause' || role === 'symptom') && status !== 'recovered'))
    return [...ranked];
  const risks = ranked
    .filter(isAlone)
    .map((each): Judged => ({ ...each, role: 'benign', latent: RISK, benignBecause: RISK }));
  return [...others, ...risks];
}

function describe(failures: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const [{ fields, source }] = failures;
  const why = fields.why ?? '';
  const notInChannel = why.includes('not found in the');
  const isUnreleased = /-0\.(?:nightly|ci|test)/.test(`${openshiftVersion(cluster)} ${why}`);
  return {
    title: notInChannel
      ? "The cluster's version is not in its update channel"
      : 'The cluster cannot fetch its update graph',
    explanation: `No updates are offered; nothing that runs is affected. The version operator says: ${shorten(why, 220)}`,
    // In a whole bundle it is seldom what the user came for, so it is only a risk.
    latent: source.chosen || isUnreleased ? undefined : RISK,
    confidence: source.chosen ? 'medium' : 'low',
    variant: notInChannel ? 'version-not-found' : 'unreachable',
    fix: notInChannel ? 'Choose a channel that holds this version: oc adm upgrade channel NAME.' : undefined,
    basis: failures,
    entities: [CLUSTER_VERSION],
    harmless: isUnreleased ? { why: 'Nightly and CI builds are in no channel.' } : undefined,
    next: [
      {
        command: "oc get clusterversion version -o jsonpath='{.spec}'",
        why: 'shows the channel and the update service in use',
      },
    ],
  };
}
