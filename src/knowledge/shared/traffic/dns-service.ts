import type { Cluster } from '../../../model/cluster.ts';
import { entity, type Entity } from '../../../model/entity.ts';
import { isPlainKubernetes } from '../commands.ts';
import { isComponent } from '../components.ts';

/** The Service of the cluster's DNS. Where the input has none, it is the one that such a cluster usually has. */
export function dnsService(cluster: Cluster): Entity {
  const usual = cluster.derive(isPlainKubernetes)
    ? entity('Service', 'kube-dns', 'kube-system')
    : entity('Service', 'dns-default', 'openshift-dns');
  return cluster.get(usual) ?? cluster.all('Service').find((each) => isComponent(each, 'dns')) ?? usual;
}
