import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { firstHandOrConditions, isProbe } from '../shared/noise.ts';
import { failedRequests, USUAL_CLUSTER_DNS, type FailedRequest } from '../shared/traffic/failed-requests.ts';

/** Who is at fault: the name's zone, the cluster's DNS Service, or a resolver outside the cluster. */
type Blame = 'record' | 'cluster-dns' | 'upstream';

export function failedLookups(cluster: Cluster, blame: Blame): FailedRequest[] {
  return firstHandOrConditions(cluster.derive(lookupsByBlame).get(blame) ?? []);
}

export function isClusterName(name: string): boolean {
  return /^[\w-]+$|\.svc(?:\.|$)|\.cluster\.local\.?$|^[\w-]+\.(?:default|kube-system)$|-operated$/.test(name);
}

function lookupsByBlame(cluster: Cluster): Map<Blame, FailedRequest[]> {
  const lookups = failedRequests(cluster).filter(
    (each) => each.fields.name && !each.fields.proxied && !isProbe(each) && !cluster.isAccountedFor(each),
  );
  return groupBy(lookups, (lookup) => blameFor(lookup, cluster));
}

function blameFor({ fields: { name = '', reason, resolver }, source }: FailedRequest, cluster: Cluster): Blame {
  // This name always exists, so whoever cannot resolve it did not reach the cluster's DNS.
  if (/^kubernetes(?:\.default(?:\.svc(?:\.cluster\.local)?)?)?$/.test(name) && !resolver) return 'cluster-dns';
  if (reason === 'no-such-host') return 'record';
  // A pod asks the cluster's DNS, whatever the name.
  if (!resolver)
    return isClusterName(name) || (source.pod && !source.about && reason === 'dns-timeout')
      ? 'cluster-dns'
      : 'upstream';
  const askedTheCluster =
    USUAL_CLUSTER_DNS.test(resolver) ||
    cluster.resolve(resolver)?.kind === 'Service' ||
    (resolver.endsWith('.10') && isClusterName(name));
  return askedTheCluster && (reason === 'dns-timeout' || name.includes('.svc')) ? 'cluster-dns' : 'upstream';
}
