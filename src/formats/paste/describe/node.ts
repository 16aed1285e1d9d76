import { items } from '../tables/table.ts';
import { conditionsOf, listOf, taintOf } from './common.ts';
import { cited, type DraftObject, flagOf, mapOf, parsed, textOf } from './draft.ts';
import { type Field, find } from './fields.ts';

const SYSTEM_INFO = {
  machineID: 'Machine ID',
  systemUUID: 'System UUID',
  bootID: 'Boot ID',
  kernelVersion: 'Kernel Version',
  osImage: 'OS Image',
  operatingSystem: 'Operating System',
  architecture: 'Architecture',
  containerRuntimeVersion: 'Container Runtime Version',
  kubeletVersion: 'Kubelet Version',
  kubeProxyVersion: 'Kube-Proxy Version',
};

export function describedNode(fields: readonly Field[]): DraftObject {
  const info = find(fields, 'System Info')?.children;
  return {
    spec: {
      taints: listOf(find(fields, 'Taints'), taintOf),
      unschedulable: flagOf(find(fields, 'Unschedulable')),
      podCIDR: textOf(find(fields, 'PodCIDR')),
      podCIDRs: parsed(find(fields, 'PodCIDRs'), items),
      providerID: textOf(find(fields, 'ProviderID')),
    },
    status: {
      conditions: conditionsOf(fields),
      addresses: find(fields, 'Addresses')?.children.map((field) =>
        cited({ type: field.key, address: field.value }, field),
      ),
      capacity: mapOf(find(fields, 'Capacity')),
      allocatable: mapOf(find(fields, 'Allocatable')),
      nodeInfo: Object.fromEntries(Object.entries(SYSTEM_INFO).map(([name, key]) => [name, textOf(find(info, key))])),
    },
  };
}
