// What belongs to an operator, and so which other findings can explain its trouble.
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { stringAt } from '../../model/json.ts';
import type { NextStep } from '../../model/report.ts';
import { minutes } from '../../model/time.ts';
import { shellWord, shorten } from '../../model/words.ts';

// Where an operator's pods are not in `openshift-NAME`.
const NAMESPACES: Record<string, string[]> = {
  authentication: ['openshift-authentication', 'openshift-oauth-apiserver'],
  'machine-approver': ['openshift-cluster-machine-approver'],
  'machine-config': ['openshift-machine-config-operator'],
  network: ['openshift-ovn-kubernetes', 'openshift-sdn', 'openshift-multus', 'openshift-network-diagnostics'],
  'node-tuning': ['openshift-cluster-node-tuning-operator'],
  'openshift-samples': ['openshift-cluster-samples-operator'],
  'operator-lifecycle-manager-catalog': ['openshift-operator-lifecycle-manager'],
  'operator-lifecycle-manager-packageserver': ['openshift-operator-lifecycle-manager'],
  storage: ['openshift-cluster-csi-drivers', 'openshift-cluster-storage-operator'],
};
// Nearly every operator lists these, and none runs pods there.
const SHARED_NAMESPACE = /^(?:openshift-config(?:-managed)?|openshift|kube-system|default)$/;

export function namespacesOf(operator: string, cluster: Cluster): Entity[] {
  const home = operator.startsWith('openshift-') ? operator : `openshift-${operator}`;
  const listed = (cluster.get(entity('ClusterOperator', operator))?.array('status', 'relatedObjects') ?? [])
    .filter((object) => stringAt(object, 'resource') === 'namespaces')
    .map((object) => stringAt(object, 'name'));
  const names = distinct([...(NAMESPACES[operator] ?? [home]), `${home}-operator`, ...listed]);
  return names.filter((name) => !SHARED_NAMESPACE.test(name)).map((name) => entity('Namespace', name));
}

export function operatorSteps(operator: string, cluster: Cluster): NextStep[] {
  const [operand] = namespacesOf(operator, cluster);
  return [
    {
      command: `oc -n ${shellWord(operand!.name)} get pods -o wide`,
      why: "shows which of the operator's pods are unwell, and where",
    },
    {
      command: `oc adm inspect ${shellWord(`clusteroperator/${operator}`)}`,
      why: 'collects its conditions, events and logs',
    },
  ];
}

/** The first line of a condition's message, as a sentence's ending. */
export function saying(message: string): string {
  const [line = ''] = message
    .replace(/^(?:\w+(?:::\w+)*: )(?=\w+(?:Degraded|Available|Progressing): )/, '')
    .split('\n');
  return line.trim() ? ` It says: ${shorten(line, 220)}` : '';
}

export function operatorOf({ entities }: Candidate): string {
  return entities.find(({ kind }) => kind === 'ClusterOperator')?.name ?? '';
}

const ALL = /./;
// Which operators a fault reaches even where no message or pod shows the way.
const REACH: [fault: RegExp, operators: RegExp][] = [
  [/^etcd\/(?:quorum-lost|quota-exceeded|slow-disk)|^apiserver\/(?:unreachable|overloaded)/, ALL],
  [/^etcd\//, /^(?:etcd|kube-apiserver)$/],
  [/^(?:ovn|ovsdb)\/|^network\/(?:cni-not-ready|mtu-mismatch|pod-ip-exhausted)/, /^network$/],
  [/^network\/ingress-unreachable/, /^(?:ingress|authentication|console)$/],
  [/^dns\/(?:cluster-dns-unreachable|forwarding-loop)/, /^dns$/],
  [/^mco\//, /^machine-config$/],
  [
    /^machine\/(?:create-failed|provisioned-without-node)/,
    /^(?:machine-api|control-plane-machine-set|dns|ingress|monitoring)$/,
  ],
  [
    /^node\/not-ready|^machine\/csr-pending/,
    /^(?:dns|network|machine-config|monitoring|storage|node-tuning|image-registry|ingress)$/,
  ],
  [/^image\/registry-storage/, /^image-registry$/],
];
// These only ever follow from an operator's trouble.
const DOWNSTREAM = /^(?:upgrade\/|ci\/test-failed|operator\/(?:degraded|progressing|rollout))/;

const isUpstream = ({ id }: Candidate): boolean => !DOWNSTREAM.test(id);

function reaches(cause: Candidate, effect: Candidate): boolean {
  if (!isUpstream(cause) || cause.harmless) return false;
  const text = effect.messages?.join('\n') ?? '';
  const isNamed = ({ kind, name }: Entity): boolean =>
    /^(?:Node|Pod|Machine)$/.test(kind) && name.length > 3 && text.includes(name);
  return (
    cause.entities.some(isNamed) ||
    REACH.some(([fault, operators]) => fault.test(cause.id) && operators.test(operatorOf(effect)))
  );
}

// Operators wait some minutes before they report anything.
const INERTIA = { maxLagMs: minutes(10), maxLeadMs: minutes(5) };

export const OPERATOR_CAUSES: Edge[] = [
  { id: '*', scope: 'quoted', ...INERTIA, when: isUpstream },
  { id: '*', scope: 'pod', ...INERTIA, when: (cause) => isUpstream(cause) && cause.harmless?.unless !== 'explained' },
  { id: '*', scope: 'cluster', ...INERTIA, when: reaches },
];
