import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Fields } from '../../model/signal.ts';
import { hours } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { incidents } from '../shared/episodes.ts';
import { failedRequests, requestFailure, UNANSWERED, type FailedRequest } from '../shared/traffic/failed-requests.ts';
import { hasPassed, jobReported, searchFor } from './job.ts';
import { isCiRun, runFailures } from './run-failure.ts';

const SERVICES = {
  lease: 'the lease server',
  release: 'the registry of release images',
  registry: 'an image registry',
  source: 'the source host',
  mirror: 'a package mirror',
  cloud: "the cloud's API",
  insights: 'the Insights gateway',
  outside: 'an outside service',
};
type Service = keyof typeof SERVICES;

const serviceFailed = defineSignal<{ service: Service }>({
  id: 'ci/service-failed',
  from: [
    'openshift/ci-tools pkg/steps/lease.go',
    'openshift/ci-tools pkg/steps/release/import_release.go',
    'containers/container-libs image/v5/docker/distribution_error.go',
    'git/git remote-curl.c',
    'rpm-software-management/libdnf libdnf/repo/Repo.cpp',
    'curl/curl lib/http.c',
    'openshift/insights-operator pkg/insights/insightsclient/requests.go',
    "unconfirmed: the clouds' error codes",
  ],
  anchors: [
    'failed to acquire lease',
    'Failed to acquire resource',
    'unable to import',
    'unexpected HTTP status',
    'toomanyrequests',
    'failed to clone',
    'fatal: unable to access',
    'RPC failed; HTTP',
    'download metadata for repo',
    'Cannot download repomd.xml',
    'Failed to fetch http',
    'RequestLimitExceeded',
    'Rate exceeded',
    'rateLimitExceeded',
    'requested URL returned error',
    'InternalServerError',
    'backendError',
    'InternalError: An internal',
    'gateway server reported unexpected error',
  ],
  patterns: [
    /(?<lease>failed to acquire lease for|failed to acquire lease: resources not found|Failed to acquire resource, current capacity)[^\\]{0,150}/,
    /(?<release>unable to import \S+ release image)[^\\]{0,250}/,
    /(?<registry>received unexpected HTTP status: 5\d\d|toomanyrequests)[^"\\]{0,80}/,
    /(?<source>failed to clone|fatal: unable to access|RPC failed; HTTP 5)[^\\]{0,200}/,
    /(?<mirror>Failed to download metadata for repo|Cannot download repomd\.xml|Failed to fetch http)[^\\]{0,200}/,
    /(?<cloud>RequestLimitExceeded|Throttling\w*: Rate exceeded|[rR]ateLimitExceeded)/,
    /(?<cloud>Code="InternalServerError"|googleapi: Error 50\d.{0,200}?backendError|InternalError: An internal error has occurred)/,
    /(?<outside>curl: \(22\) The requested URL returned error: (?:5\d\d|429))/,
    /(?<insights>gateway server reported unexpected error code: 5\d\d)/,
  ],
  fields: (groups) => ({ service: Object.keys(groups)[0] as Service }),
  quietMs: hours(3),
  samples: [
    { line: 'failed to acquire lease for "aws-quota-slice": resources not found', service: 'lease' },
    { line: 'Failed to acquire resource, current capacity: 0 free, 150 leased', service: 'lease' },
    { line: 'unable to import latest release image: timed out waiting for the condition', service: 'release' },
    { line: 'reading manifest latest: received unexpected HTTP status: 502 Bad Gateway', service: 'registry' },
    { line: 'toomanyrequests: You have reached your pull rate limit', service: 'registry' },
    {
      line: "fatal: unable to access 'https://git.example.test/a.git/': The requested URL returned error: 503",
      service: 'source',
    },
    { line: 'error: RPC failed; HTTP 502 curl 22', service: 'source' },
    { line: "Error: Failed to download metadata for repo 'baseos': Cannot download repomd.xml", service: 'mirror' },
    { line: 'E: Failed to fetch http://mirror.example.test/a.deb  503  Service Unavailable', service: 'mirror' },
    { line: 'creating Load Balancer: Code="InternalServerError" Message="An error occurred."', service: 'cloud' },
    { line: 'googleapi: Error 503: Internal error. Please try again., backendError', service: 'cloud' },
    { line: 'curl: (22) The requested URL returned error: 503', service: 'outside' },
    { line: 'RequestLimitExceeded: Request limit exceeded.', service: 'cloud' },
    { line: 'ThrottlingException: Rate exceeded', service: 'cloud' },
    { line: 'googleapi: Error 403: Quota exceeded, rateLimitExceeded', service: 'cloud' },
    {
      line: 'Unable to report: gateway server reported unexpected error code: 500 (request=): {}',
      service: 'insights',
    },
  ],
});

export const externalServiceError = defineDiagnosis({
  id: 'ci/external-service-error',
  summary: 'A CI job failed on a service outside the cluster under test.',
  component: 'CI infrastructure',
  fix: 'Run the job again once the service has recovered; the change under test is not at fault.',
  details:
    'Unrelated jobs fail the same way in the same hour. An error that was retried with success, or that came in a ' +
    'gather or teardown step, did not fail the job.',
  signals: [serviceFailed, requestFailure, jobReported],
  canBeRoot: true,
  layer: 'reason',
  find(cluster) {
    const inCi = cluster.derive(isCiRun);
    // Only ci-operator logs leases and release imports, so those count even where nothing else shows a CI job.
    const known = cluster
      .observations(serviceFailed)
      .filter(({ fields }) => inCi || /^(?:lease|release)$/.test(fields.service));
    const others =
      inCi && known.length === 0
        ? failedRequests(cluster, 'outside').filter((request) => isTheirFault(request, cluster))
        : [];
    const errors: Observation<Fields>[] = [...known, ...others];
    return incidents(errors, ({ fields }) => String(fields.service ?? fields.host), hours(6)).map((run) =>
      describe(run, cluster),
    );
  },
});

// An error answer is the service's fault. No answer is so only if no cluster is involved, whose own network may be to
// blame.
function isTheirFault({ fields, source }: FailedRequest, cluster: Cluster): boolean {
  if (/^(?:server-error|rate-limited)$/.test(fields.reason)) return true;
  const hasCluster = cluster.all('Node').length + cluster.all('Pod').length + cluster.all('ClusterOperator').length > 0;
  return (
    source.chosen && !hasCluster && !fields.proxied && /[a-z]$/.test(fields.host) && UNANSWERED.includes(fields.reason)
  );
}

function describe(errors: NonEmpty<Observation>, cluster: Cluster): Draft {
  const [{ fields, first }] = errors;
  const service = (fields.service ?? 'outside') as Service;
  const host = fields.host ?? /(?:https?|docker):\/\/([\w.-]+)/.exec(first.message)?.[1];
  const isAccounted = hasPassed(cluster) || cluster.tests.length + cluster.derive(runFailures).drafts.length > 0;
  return {
    title: `The job could not use ${SERVICES[service]}${host ? ` (${host})` : ''}`,
    explanation: `The fault is outside the cluster under test: ${shorten(first.matched, 240)}`,
    confidence: service === 'outside' ? 'medium' : 'high',
    variant: service,
    basis: errors,
    status: 'unknown',
    entities: [entity('ExternalService', String(host ?? service))],
    evidence: distinct([errors[0], errors.at(-1)]).flatMap((error) => [
      ...error.first.evidence,
      ...error.last.evidence,
    ]),
    harmless: isAccounted
      ? { why: 'No failed test or step shows it, so it was retried or did not matter.', unless: 'harm' }
      : undefined,
    next: searchFor(first.matched),
    failure: { class: 'infrastructure', retry: 'likely', reason: shorten(first.matched, 240), weight: 0 },
  };
}
