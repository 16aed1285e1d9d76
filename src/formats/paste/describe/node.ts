import { items, timeOf } from '../tables/table.ts';
import { conditionsOf, listOf, taintOf } from './common.ts';
import {
  cited,
  citedAll,
  dateOf,
  flagOf,
  mapOf,
  parsed,
  textOf,
  type DraftObject,
  type DraftValue,
  type Related,
} from './draft.ts';
import { find, flattened, lineOf, type Field } from './fields.ts';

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
      allocated: allocated(fields),
      nodeInfo: Object.fromEntries(Object.entries(SYSTEM_INFO).map(([name, key]) => [name, textOf(find(info, key))])),
    },
  };
}

const SHARE = String.raw`\s+(\d\S*)(?: \(-?\d+%+\))?`;
const POD_ROW = new RegExp(String.raw`^(\S+)\s+(\S+)${SHARE.repeat(4)}(?:\s+(\S+))?$`);
const TOTAL_ROW = new RegExp(String.raw`^([a-z]\S*)${SHARE.repeat(2)}$`);

function rowsIn(section: Field | undefined, row: RegExp): [cells: (string | undefined)[], field: Field][] {
  return flattened(section?.children).flatMap((field) => {
    const cells = row.exec(lineOf(field))?.slice(1);
    return cells ? [[cells, field]] : [];
  });
}

/** What the node's pods ask for. kubectl adds this up; the API has no such field. */
function allocated(fields: readonly Field[]): DraftValue {
  const [totals, pods] = [find(fields, 'Allocated resources'), find(fields, 'Non-terminated Pods')];
  const column = (index: number): DraftValue =>
    Object.fromEntries(rowsIn(totals, TOTAL_ROW).map(([cells, at]) => [cells[0]!, cited(cells[index], at)]));
  const listed = rowsIn(pods, POD_ROW).map(([[namespace, name, cpu, cpuLimit, memory, memoryLimit], at]) =>
    cited({ namespace, name, requests: { cpu, memory }, limits: { cpu: cpuLimit, memory: memoryLimit } }, at),
  );
  return citedAll({ requests: column(1), limits: column(2), pods: cited(listed, pods) }, [totals ?? pods ?? []].flat());
}

export function leaseAndPodsOfNode(fields: readonly Field[]): Related[] {
  const node = find(fields, 'Name')?.value;
  const lease = find(fields, 'Lease');
  const pods = rowsIn(find(fields, 'Non-terminated Pods'), POD_ROW).map(([cells, at]): Related => {
    const draft = { mention: true, metadata: { creationTimestamp: timeOf(cells[6]) }, spec: { nodeName: node } };
    return { kind: 'Pod', namespace: cells[0], name: cells[1], at, draft };
  });
  if (!lease?.children.length) return pods;
  const spec = {
    holderIdentity: textOf(find(lease.children, 'HolderIdentity')),
    acquireTime: dateOf(find(lease.children, 'AcquireTime')),
    renewTime: dateOf(find(lease.children, 'RenewTime')),
  };
  return [{ kind: 'Lease', namespace: 'kube-node-lease', name: node, at: lease, draft: { spec } }, ...pods];
}
