// Requests that were lost on the way to a Service's cluster address.
import type { Cluster } from '../../../model/cluster.ts';
import { firstHand, isProbe } from '../noise.ts';
import { failedRequests, type FailedRequest } from './failed-requests.ts';

/**
 * A refusal counts only for the API's Service; from any other it just means that there is no backend. Calls to webhooks
 * and aggregated APIs have diagnoses of their own.
 */
export function vipFailures(cluster: Cluster): FailedRequest[] {
  const failures = failedRequests(cluster, 'api-service', 'service').filter((each) => {
    const { reason, proxied } = each.fields;
    const isLost = reason === 'dial-timeout' || reason === 'no-route';
    if (proxied || !(isLost || (reason === 'refused' && each.target === 'api-service'))) return false;
    if (each.target === 'service' && /webhook|failing or missing response/.test(each.first.message)) return false;
    return !isProbe(each) && !cluster.isAccountedFor(each);
  });
  return firstHand(failures).map((each) => ({ ...each, node: each.node ?? checkingNode(each, cluster) }));
}

/** A PodNetworkConnectivityCheck belongs to the node from which it is made. */
function checkingNode({ subject }: FailedRequest, cluster: Cluster): string | undefined {
  const owner = subject?.kind === 'PodNetworkConnectivityCheck' ? cluster.get(subject)?.owner : undefined;
  return owner?.kind === 'Node' ? owner.name : undefined;
}
