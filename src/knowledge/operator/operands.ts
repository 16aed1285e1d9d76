// The namespaces and objects that belong to an operator. A finding about one of them can explain why it is Degraded.
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Candidate, Dependence } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { stringAt } from '../../model/json.ts';
import type { Timing } from '../../model/needs.ts';
import type { NextStep } from '../../model/report.ts';
import { minutes } from '../../model/time.ts';
import { shellWord, shorten } from '../../model/words.ts';
import { namedInMessages, ofAnyNode, ofCluster, ofIts, type Terms } from '../shared/needs.ts';
import { lacksWorkers } from '../shared/nodes/state.ts';
import { isAboutPools, reportsDegradedPool } from '../shared/predicates.ts';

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
  const own = Object.hasOwn(NAMESPACES, operator) ? NAMESPACES[operator]! : [home];
  const names = distinct([...own, `${home}-operator`, ...listed]);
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
  // An error chain ends with its reason, so a long one loses its middle.
  const reason = line.length > 320 ? `${shorten(line, 200)} ${line.slice(-140).replace(/^\S* /, '')}` : line;
  return line.trim() ? ` It says: ${reason}` : '';
}

export function operatorOf({ entities }: Candidate): string {
  return entities.find(({ kind }) => kind === 'ClusterOperator')?.name ?? '';
}

// Operators wait some minutes before they report anything.
const INERTIA: Timing = { lagMs: minutes(10), leadMs: minutes(5) };

function being(operators: RegExp): Terms {
  return { ...INERTIA, when: (finding) => operators.test(operatorOf(finding)) };
}

function waitsForNodes(finding: Candidate, cluster: Cluster): boolean {
  const needsWorkers = /^(?:console|authentication|image-registry|kube-storage-version-migrator)$/;
  const operator = operatorOf(finding);
  return (
    /^(?:machine-api|control-plane-machine-set|dns|ingress|monitoring)$/.test(operator) ||
    (needsWorkers.test(operator) && lacksWorkers(cluster))
  );
}

/** These have a pod on every node. One that blames a degraded pool needs only that pool's degraded nodes. */
function needsEveryNode(finding: Candidate): boolean {
  const operators = /^(?:dns|network|machine-config|monitoring|storage|node-tuning|image-registry|ingress)$/;
  return operators.test(operatorOf(finding)) && !reportsDegradedPool(finding);
}

export const OPERATOR_NEEDS: readonly Dependence[] = [
  ofIts('Namespace', 'serves', INERTIA),
  ofIts('ClusterOperator', 'serves', INERTIA),
  ...namedInMessages(INERTIA).filter(({ kind }) => kind !== 'ClusterOperator'),
  ofCluster('api', INERTIA),
  ofCluster('ingress', being(/^(?:ingress|authentication|console)$/)),
  ofCluster('resolves', being(/^dns$/)),
  ofCluster('updates', { ...INERTIA, when: isAboutPools }),
  ofCluster('joins', { ...INERTIA, when: waitsForNodes }),
  ofAnyNode('serves', { ...INERTIA, when: needsEveryNode }),
];
