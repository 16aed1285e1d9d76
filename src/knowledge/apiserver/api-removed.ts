import { lastBetaRemovedIn } from '../../kube/api-removals.ts';
import { pluralOf } from '../../kube/kinds.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { client, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail } from '../shared/needs.ts';
import { asNoise, clientsOf, firstHandOrConditions, howOften, isFollowedBy } from '../shared/noise.ts';

const notServed = defineSignal({
  id: 'apiserver/not-served',
  from: [
    'kubernetes/apimachinery pkg/api/meta/errors.go',
    'kubernetes/apimachinery pkg/api/errors/errors.go',
    'kubernetes/cli-runtime pkg/resource/builder.go',
    'unconfirmed: no matches for extensions/',
  ],
  anchors: [
    'no matches for kind',
    'could not find the requested resource',
    "doesn't have a resource type",
    'no matches for extensions/',
  ],
  patterns: [
    /no matches for kind "(?<kind>\w+)" in (?:versions?|group) \[?"(?<version>[^"]*)"/,
    /no matches for (?<version>extensions)\/, Kind=(?<kind>\w+)/,
    /[Ff]ailed to (?:list|watch) \*(?<version>v\w+)\.(?<kind>\w+): the server could not find the requested resource/,
    /the server could not find the requested resource \((?:get|post|put|patch) (?<kind>\w+)\.(?<version>[\w.-]+)/,
    /the server doesn't have a resource type "(?<kind>[\w.-]+)"/,
    /[Ff]ailed to (?:list|watch) (?<version>[\w.-]+\/v\w+), (?:Resource|Kind)=(?<kind>\w+): the server could not find the requested resource/,
  ],
  samples: [
    {
      line: 'unable to recognize "app.yaml": no matches for kind "Deployment" in version "extensions/v1beta1"',
      kind: 'Deployment',
    },
    { line: 'failed to list *v1beta1.Ingress: the server could not find the requested resource', version: 'v1beta1' },
    { line: 'the server could not find the requested resource (get things.a.test)', kind: 'things' },
    { line: `error: the server doesn't have a resource type "things"`, kind: 'things' },
    { line: 'no matches for kind "CronJob" in versions ["batch/v1beta1" "batch/v2alpha1"]', version: 'batch/v1beta1' },
    {
      line: 'failed to list policy/v1beta1, Resource=poddisruptionbudgets: the server could not find the requested resource',
      kind: 'poddisruptionbudgets',
    },
  ],
});

export const apiRemoved = defineDiagnosis({
  id: 'apiserver/api-removed',
  summary: 'A client or manifest uses an API version or kind that the server does not serve.',
  component: 'Workload',
  fix: 'Move the manifest, chart or controller to the API version that the server has, or install the missing CRD first.',
  details:
    'It is a 404, whereas an aggregated API that is down gives 503. Controllers that probe for optional APIs, errors before ' +
    'a CRD is installed, and deprecation warnings are harmless.',
  signals: [notServed],
  canBeRoot: true,
  layer: 'request',
  breaks: callsFail(),
  find: (cluster) =>
    incidents(firstHandOrConditions(cluster.observations(notServed)), (seen) =>
      releaseOf(seen) ? seen.fields.kind : seen.pod?.name,
    ).map((seen) => describeMisses(seen, cluster)),
});

function releaseOf({ fields: { kind = '', version = '' } }: Observation<Groups>): string | undefined {
  if (!/beta|alpha|^extensions/.test(version)) return undefined;
  const group = version.includes('/') ? version.split('/')[0] : undefined;
  const minor = lastBetaRemovedIn(/^[A-Z]/.test(kind) ? pluralOf(kind) : kind, group);
  return minor === undefined ? undefined : `1.${minor}`;
}

function describeMisses(seen: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const { kind, version } = seen[0].fields;
  const release = releaseOf(seen[0]);
  const sureness = version === undefined ? 'low' : 'medium';
  const isProbing =
    !release &&
    seen.every(({ first }) => /skipping|ignoring|disabl|optional|PartialObjectMetadata/i.test(first.message));
  const carriedOn = !release && isFollowedBy(seen, /Starting workers|caches are synced/i, cluster);
  return {
    title: `The API server does not serve ${kind}${version ? ` in ${version}` : ''}`,
    explanation: `It was asked for ${howOften(seen)}. ${release ? `No beta version of that kind is served from Kubernetes ${release} on.` : 'Its CRD is not installed, or is of another version.'}`,
    confidence: release ? 'high' : sureness,
    variant: release ? 'removed' : 'not-installed',
    basis: seen,
    entities: seen.slice(0, 5).map(({ subject }) => subject),
    related: clientsOf(seen),
    harmless: isProbing || carriedOn ? { why: 'The client does without it.' } : asNoise(seen, cluster),
    next: [
      {
        command: `${client(cluster)} api-resources | grep -i ${word(kind, 'KIND')}`,
        why: 'shows the version that is served, if any',
      },
    ],
  };
}
