import { namespacesOf } from '../../knowledge/operator/operands.ts';
import { DEPRECATED_APIS, PROOF_OF_READING } from '../../kube/api-server-metrics.ts';
import { LAST_KNOWN_MINOR, removalOf, removesAny, type Removal } from '../../kube/api-removals.ts';
import { pluralOf } from '../../kube/kinds.ts';
import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, sumBy } from '../../model/collections.ts';
import { entity, qualifiedName } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { formatCount, listOf, plural, shellWord } from '../../model/words.ts';
import { COLLECT_ALL, hasWholeList, type CheckSheet, type PreflightCheck } from '../check.ts';
import { samplesOf, toGetMetrics } from '../metrics.ts';
import { parseVersion } from '../plan.ts';

// These request every API that is served, and may do so under any account: on the bootstrap host it is system:admin.
const CONTROLLERS = /^(?:kube-controller-manager|cluster-policy-controller|kube-apiserver)$/;
const MOST_USERS = 5;

export const removedApis: PreflightCheck = {
  id: 'removed-apis',
  summary: 'Nothing requests an API version that the target no longer serves.',
  run({ cluster, distribution, from, to, isPatch }, sheet) {
    if (isPatch) return 'none is removed within a minor version';
    if (!to) {
      sheet.lacks('the version to go to', 'faultline preflight --to VERSION');
      return '';
    }
    const goes = (minor: number | undefined): minor is number =>
      minor !== undefined && minor <= to.kubernetes && minor > (from?.kubernetes ?? 0);
    const counts = cluster.all('APIRequestCount').filter(({ partial }) => !partial);
    for (const count of counts) {
      const [resource = '', version, ...group] = count.name.split('.');
      const known = removalOf([group.join('.'), version].filter(Boolean).join('/'), resource);
      const minor = parseVersion(count.string('status', 'removedInRelease'))?.minor ?? known?.minor;
      if (goes(minor)) addRequests(count, minor, known, cluster, sheet);
    }
    const samples = counts.length > 0 ? [] : samplesOf(cluster, DEPRECATED_APIS);
    for (const [name, [sample]] of groupBy(
      samples,
      ({ labels }) => `${labels.resource}.${labels.version}.${labels.group}`,
    )) {
      const { group, version, resource = '', removed_release: release } = sample.labels;
      const minor = parseVersion(release)?.minor;
      if (!goes(minor)) continue;
      // The garbage collector's own requests count too, and cannot be told from a client's.
      sheet.add('warning', entity('API', name), {
        title: `${name}, which 1.${minor} removes, has been requested`,
        explanation: 'The metric does not say by whom; the audit log marks such requests with k8s.io/removed-release.',
        evidence: [sample.cite()],
        remedy: moveTo(removalOf(`${group}/${version}`, resource), 'its clients'),
      });
    }
    for (const manifest of cluster.everything.filter((each) => each.manifest)) {
      const api = manifest.string('apiVersion') ?? '';
      const removal = removalOf(api, pluralOf(manifest.kind));
      if (!removal || removal.minor > to.kubernetes) continue;
      sheet.add('blocker', manifest, {
        title: `The manifest of ${manifest.kind} ${qualifiedName(manifest)} uses ${api}, which 1.${removal.minor} removes`,
        explanation: 'It can no longer be applied then.',
        evidence: [manifest.cite('apiVersion')],
        remedy: moveTo(removal, 'it'),
      });
    }
    if (counts.length > 0 && hasWholeList('APIRequestCount', cluster))
      return `the last day's requests to ${plural(counts.length, 'API')}`;
    if (samplesOf(cluster, PROOF_OF_READING).length > 0) return 'the requests to one API server since it started';
    if (from && to.kubernetes <= LAST_KNOWN_MINOR && !removesAny(from.kubernetes, to.kubernetes))
      return `1.${to.kubernetes} removes none`;
    const collect = distribution === 'OpenShift' ? COLLECT_ALL : toGetMetrics(cluster);
    sheet.lacks('which deprecated APIs are requested', collect);
    return '';
  },
};

function moveTo(removal: Removal | undefined, what: string): string {
  return `Move ${what} to ${removal?.successor ?? 'the version that replaces it'}.`;
}

function addRequests(
  count: Resource,
  minor: number,
  removal: Removal | undefined,
  cluster: Cluster,
  sheet: CheckSheet,
): void {
  const status = new Part(count, ['status']);
  // The present hour is among the last 24 too.
  const hours = status.parts('last24h').length > 0 ? status.parts('last24h') : [status.part('currentHour')];
  const entries = hours.flatMap((hour) => hour.parts('byNode')).flatMap((node) => node.parts('byUser'));
  const requestsIn = (some: readonly Part[]): number => sumBy(some, (entry) => entry.number('requestCount') ?? 0);
  const total = status.number('requestCount') ?? requestsIn(entries);
  if (total === 0) return;
  const agentOf = (entry: Part): string => entry.string('userAgent')?.split(/[/ ]/)[0] || 'no user agent';
  const isPlatform = (entry: Part): boolean =>
    CONTROLLERS.test(agentOf(entry)) ||
    cluster
      .derive(platformNamespaces)
      .has(/^system:serviceaccount:([^:]+)/.exec(entry.string('username') ?? '')?.[1] ?? '');
  const users = [...groupBy(entries, (entry) => `${entry.string('username')} ${agentOf(entry)}`).values()].sort(
    (a, b) => Number(isPlatform(a[0])) - Number(isPlatform(b[0])) || requestsIn(b) - requestsIn(a),
  );
  const who = users.map((own) => `${own[0].string('username')} (${agentOf(own[0])}, ${formatCount(requestsIn(own))})`);
  const isHarmless = entries.length > 0 && entries.every(isPlatform);
  const consequence = isHarmless
    ? 'These belong to the platform, and stop with the update.'
    : 'Those requests will fail.';
  sheet.add(isHarmless ? 'note' : 'blocker', count, {
    title: `${count.name}, which 1.${minor} removes, had ${plural(total, 'request')} in the last day`,
    explanation: `${who.length > 0 ? `From ${listOf(who, MOST_USERS)}. ` : ''}${consequence}`,
    evidence: [status.cite('requestCount'), ...users.slice(0, 1).map(([entry]) => entry.cite('username'))],
    ...(!isHarmless && {
      remedy: moveTo(removal, 'those clients'),
      command: `oc get apirequestcount ${shellWord(count.name)} -o yaml`,
    }),
  });
}

/** Those of the cluster's own operators, which the update replaces. An add-on's may begin with `openshift-` too. */
function platformNamespaces(cluster: Cluster): Set<string> {
  const own = cluster.all('ClusterOperator').flatMap(({ name }) => namespacesOf(name, cluster));
  const names = ['openshift-cluster-version', 'openshift-infra', ...own.map(({ name }) => name)];
  return new Set(names.filter((name) => name.startsWith('openshift-') && name !== 'openshift-operators'));
}
