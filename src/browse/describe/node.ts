import { formatQuantity, parseQuantity } from '../../kube/quantity.ts';
import { sumBy } from '../../model/collections.ts';
import { valueAt, type JsonObject } from '../../model/json.ts';
import { nodeRoles } from '../columns/cluster.ts';
import { AGE } from '../columns/column.ts';
import { isFinished, sidecarsOf } from '../columns/pods.ts';
import { entriesAt, nameOf, namespaceOf, objectsAt, textAt, textsAt, timeAt } from '../fields.ts';
import { longTime } from '../print/age.ts';
import { writeAmounts } from './containers.ts';
import { taintText } from './pod.ts';
import type { RelatedObjects } from './related.ts';
import { writeMetadata, type DescribeSheet } from './sheet.ts';

const SYSTEM_INFO = {
  'Machine ID': 'machineID',
  'System UUID': 'systemUUID',
  'Boot ID': 'bootID',
  'Kernel Version': 'kernelVersion',
  'OS Image': 'osImage',
  'Operating System': 'operatingSystem',
  Architecture: 'architecture',
  'Container Runtime Version': 'containerRuntimeVersion',
  'Kubelet Version': 'kubeletVersion',
  'Kube-Proxy Version': 'kubeProxyVersion',
};
const BOUNDS = ['requests', 'limits'];
const USUAL_RESOURCES = ['cpu', 'memory', 'ephemeral-storage'];

export function describeNode(sheet: DescribeSheet, node: JsonObject, related: RelatedObjects): void {
  sheet.field('Name', nameOf(node));
  sheet.field('Roles', nodeRoles(node));
  writeMetadata(sheet, node);
  sheet.field('CreationTimestamp', longTime(timeAt(node, 'metadata', 'creationTimestamp')));
  sheet.list('Taints', objectsAt(node, 'spec', 'taints').map(taintText));
  sheet.field('Unschedulable', textAt(node, 'spec', 'unschedulable') || 'false');
  writeLease(
    sheet,
    related.objects('Lease', 'kube-node-lease').find((lease) => nameOf(lease) === nameOf(node)),
  );
  writeConditions(sheet, node);
  const addresses = sheet.section('Addresses');
  for (const each of objectsAt(node, 'status', 'addresses'))
    addresses.field(textAt(each, 'type'), textAt(each, 'address'));
  writeAmounts(sheet, 'Capacity', valueAt(node, 'status', 'capacity'));
  writeAmounts(sheet, 'Allocatable', valueAt(node, 'status', 'allocatable'));
  const info = sheet.section('System Info');
  for (const [label, key] of Object.entries(SYSTEM_INFO)) info.field(label, textAt(node, 'status', 'nodeInfo', key));
  sheet.optional('PodCIDR', textAt(node, 'spec', 'podCIDR'));
  sheet.optional('PodCIDRs', textsAt(node, 'spec', 'podCIDRs').join(','));
  sheet.optional('ProviderID', textAt(node, 'spec', 'providerID'));
  if (!related.has('Pod')) return sheet.field('Non-terminated Pods', '<not gathered>');
  const pods = related
    .objects('Pod')
    .filter((pod) => textAt(pod, 'spec', 'nodeName') === nameOf(node) && !isFinished(pod));
  writePods(sheet, node, pods, related);
  writeAllocation(sheet, node, pods);
}

function writeLease(sheet: DescribeSheet, lease: JsonObject | undefined): void {
  if (!lease) return sheet.field('Lease', '<not gathered>');
  const inner = sheet.section('Lease');
  inner.field('HolderIdentity', textAt(lease, 'spec', 'holderIdentity'));
  inner.field('AcquireTime', longTime(timeAt(lease, 'spec', 'acquireTime')));
  inner.field('RenewTime', longTime(timeAt(lease, 'spec', 'renewTime')));
}

function writeConditions(sheet: DescribeSheet, node: JsonObject): void {
  const rows = objectsAt(node, 'status', 'conditions').map((each) => {
    const times = ['lastHeartbeatTime', 'lastTransitionTime'].map((key) => longTime(timeAt(each, key)));
    const cells = [textAt(each, 'type'), textAt(each, 'status'), ...times, textAt(each, 'reason')];
    return [...cells.map((cell) => `${cell} `), textAt(each, 'message')];
  });
  if (rows.length === 0) return;
  sheet
    .section('Conditions')
    .table(['Type', 'Status', 'LastHeartbeatTime', 'LastTransitionTime', 'Reason', 'Message'], rows);
}

function writePods(sheet: DescribeSheet, node: JsonObject, pods: JsonObject[], { bundle }: RelatedObjects): void {
  sheet.field('Non-terminated Pods', `(${pods.length} in total)`);
  const rows = pods.map((pod) => [
    namespaceOf(pod),
    nameOf(pod),
    ...['cpu', 'memory'].flatMap((resource) => BOUNDS.map((bound) => share(node, [pod], resource, bound))),
    `${AGE.cell(pod, bundle.now)}`,
  ]);
  sheet.inner.table(
    ['Namespace', 'Name', 'CPU Requests', 'CPU Limits', 'Memory Requests', 'Memory Limits', 'Age'],
    rows,
  );
}

function writeAllocation(sheet: DescribeSheet, node: JsonObject, pods: JsonObject[]): void {
  const inner = sheet.section('Allocated resources');
  inner.row('(Total limits may be over 100 percent, i.e., overcommitted.)');
  const others = entriesAt(node, 'status', 'allocatable')
    .map(([resource]) => resource)
    .filter((resource) => resource !== 'pods' && !USUAL_RESOURCES.includes(resource));
  const hugePages = others.filter((resource) => resource.startsWith('hugepages-'));
  const counted = others.filter((resource) => !hugePages.includes(resource));
  inner.table(
    ['Resource', 'Requests', 'Limits'],
    [
      ...[...USUAL_RESOURCES, ...hugePages].map((resource) => [
        resource,
        ...BOUNDS.map((bound) => share(node, pods, resource, bound)),
      ]),
      ...counted.map((resource) => [resource, ...BOUNDS.map((bound) => total(pods, resource, bound).text)]),
    ],
  );
}

/** `250m (7%)`. */
function share(node: JsonObject, pods: JsonObject[], resource: string, bound: string): string {
  const { amount, text } = total(pods, resource, bound);
  const allocatable = parseQuantity(textAt(node, 'status', 'allocatable', resource));
  return `${text} (${allocatable ? Math.floor((amount / allocatable) * 100) : 0}%)`;
}

function total(pods: JsonObject[], resource: string, bound: string): { amount: number; text: string } {
  const amount = sumBy(pods, (pod) => podAmount(pod, resource, bound));
  // As in `oc`, the first amount decides the units of the sum: `1Gi` binary, `1G` decimal.
  const containers = pods.flatMap((pod) => [
    ...objectsAt(pod, 'spec', 'containers'),
    ...objectsAt(pod, 'spec', 'initContainers'),
  ]);
  const first = containers.map((container) => textAt(container, 'resources', bound, resource)).find(Boolean) ?? '';
  return { amount, text: formatQuantity(amount, first.endsWith('i')) };
}

/** What the scheduler reserves: the containers that run together, or the hungriest init container if that is more. */
function podAmount(pod: JsonObject, resource: string, bound: string): number {
  const amountOf = (container: JsonObject): number =>
    parseQuantity(textAt(container, 'resources', bound, resource)) ?? 0;
  const together = sumBy([...objectsAt(pod, 'spec', 'containers'), ...sidecarsOf(pod)], amountOf);
  const amount = Math.max(together, ...objectsAt(pod, 'spec', 'initContainers').map(amountOf));
  const overhead = parseQuantity(textAt(pod, 'spec', 'overhead', resource)) ?? 0;
  return amount > 0 || bound === 'requests' ? amount + overhead : 0;
}
