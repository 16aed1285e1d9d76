import { expect } from 'vitest';
import { joinInputs } from '../../src/engine/analyze.ts';
import { judge } from '../../src/engine/judge/judge.ts';
import type { Evidence } from '../../src/model/evidence.ts';
import type { PathHop } from '../../src/model/path.ts';
import { preflight, preflightKnowledge, type PreflightOptions } from '../../src/preflight/preflight.ts';
import { why } from '../../src/why/why.ts';
import { aCluster, at, condition, type TestInput } from '../support/cluster.ts';

function expectTrue(evidence: Evidence[], input: TestInput) {
  const files = input.files();
  for (const { file, line, text } of evidence) expect(String(files[file]).split('\n')[line - 1]).toContain(text);
}

/** Also checks that each hop is cited truly, or says what to collect. */
export async function ask(question: string, input: TestInput, filter = {}) {
  const cluster = await input.cluster();
  const { answer } = why(question, { cluster, findings: judge(cluster) }, ['input'], filter);
  const hops = answer.type === 'path' ? answer.paths.flatMap((path) => path.hops) : [];
  for (const hop of hops) expect(hop.state === 'unknown' ? hop.collect : hop.evidence[0]?.text).toBeTruthy();
  expectTrue(
    hops.flatMap(({ evidence }) => evidence),
    input,
  );
  return {
    ...(answer as any),
    hops,
    origins: originsIn(hops),
    broken: hops.filter(({ state }) => state === 'broken').map(named),
  };
}

const named = ({ step, entity }: PathHop) =>
  `${step} ${entity.name.replace(/-\w{9,10}-\w{5}$|(?<=^report)-\w{5}$/, '')}`;

export const originsIn = (hops: PathHop[]) => [...new Set(hops.filter(({ origin }) => origin).map(named))];

export async function check(input: TestInput, options?: PreflightOptions) {
  const result = preflight(await joinInputs([input.input()], await preflightKnowledge(), {}), ['input'], options);
  const obstacles = result.checks.flatMap(({ id, obstacles: own }) => own.map((each) => ({ id, ...each })));
  for (const { severity, remedy, evidence } of obstacles)
    expect(evidence[0]?.text && (severity === 'note' || remedy)).toBeTruthy();
  expectTrue(
    obstacles.flatMap(({ evidence }) => evidence),
    input,
  );
  return {
    ...result,
    obstacles,
    told: obstacles.map(({ severity, id }) => `${severity} ${id}`),
    unknown: result.checks.filter(({ unseen }) => unseen.length > 0).map(({ id }) => id),
  };
}

export const object = (api: string, kind: string, path: string, rest: any = {}) => {
  const [name, namespace] = path.split('/').reverse();
  return { apiVersion: api, kind, ...rest, metadata: { name, namespace, uid: path, ...rest.metadata } };
};

export const pool = (name: string, rest = {}) =>
  object('machineconfiguration.openshift.io/v1', 'MachineConfigPool', name, rest);
export const clusterVersion = (rest: object) => object('config.openshift.io/v1', 'ClusterVersion', 'version', rest);

export function certificateSecret(path: string, from: string, to: string) {
  const annotations = {
    'auth.openshift.io/certificate-not-before': from,
    'auth.openshift.io/certificate-not-after': to,
  };
  return object('v1', 'Secret', path, { metadata: { annotations } });
}

export function webhook(changes = {}, kind = 'ValidatingWebhookConfiguration') {
  const rules = [{ apiGroups: ['shop.example'], operations: ['CREATE'], resources: ['orders'] }];
  const hook = {
    name: 'check.shop.example',
    failurePolicy: 'Fail',
    clientConfig: { service: { name: 'web', namespace: 'shop' } },
    rules,
    ...changes,
  };
  return object('admissionregistration.k8s.io/v1', kind, 'check', { webhooks: [hook] });
}

export function requestCount(name: string, users: [username: string, userAgent: string][], status = {}) {
  const byUser = users.map(([username, userAgent]) => ({ username, userAgent, requestCount: 7 }));
  const last24h = [{ byNode: [{ byUser }] }];
  return object('apiserver.openshift.io/v1', 'APIRequestCount', name, {
    status: { last24h, requestCount: 7 * users.length, ...status },
  });
}

export function webPod(name: string, spec = {}, memory = '1Gi') {
  const containers = [{ name: 'main', resources: { requests: { memory } } }];
  const ownerReferences = [{ kind: 'StatefulSet', name, controller: true }];
  return { metadata: { labels: { app: name }, ownerReferences }, spec: { containers, ...spec } };
}

export const budget = (name: string, spec: object, status: object) =>
  object('policy/v1', 'PodDisruptionBudget', `shop/${name}`, {
    spec: { selector: { matchLabels: { app: 'web' } }, ...spec },
    status: { disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2, ...status },
  });

export const etcdStatus = (dbSize: number) =>
  JSON.stringify([{ Endpoint: 'https://10.0.0.1:2379', Status: { dbSize } }]);

/** OpenShift 4.15 with all that `preflight` looks at, and nothing in the way of 4.16. */
export function aReadyCluster() {
  const cluster = aCluster().installed('2025-01-01T00:00:00Z', '2025-01-01T01:00:00Z', '4.15.9').operator('dns');
  for (const name of ['master-0', 'a', 'b']) {
    const status = {
      nodeInfo: { kubeletVersion: 'v1.28.7+f1b5f6c' },
      allocatable: { cpu: '4', memory: '8Gi', pods: '250' },
    };
    const taints = name === 'master-0' ? [{ key: 'node-role.kubernetes.io/master', effect: 'NoSchedule' }] : [];
    cluster.node(name, { metadata: { labels: { 'kubernetes.io/hostname': name } }, spec: { taints }, status });
  }
  const namespaces = ['shop', 'openshift-kube-apiserver', 'openshift-etcd', 'openshift-ingress'];
  for (const namespace of namespaces) {
    cluster.object(object('v1', 'Namespace', namespace));
    if (namespace !== 'shop')
      cluster.object(certificateSecret(`${namespace}/serving`, '2025-02-20T00:00:00Z', '2025-03-22T00:00:00Z'));
  }
  const empty = 'apiVersion: v1\nitems: []\nkind: List\n';
  for (const namespace of namespaces.slice(1))
    cluster.file(`namespaces/${namespace}/policy/poddisruptionbudgets.yaml`, empty);
  for (const namespace of ['openshift-kube-apiserver', 'openshift-ingress'])
    cluster.file(`namespaces/${namespace}/core/pods.yaml`, empty);
  cluster.object(object('v1', 'Secret', 'shop/settings', { type: 'Opaque' }));
  const olm = object('config.openshift.io/v1', 'ClusterOperator', 'operator-lifecycle-manager', {
    status: { conditions: [condition('Available', 'True'), condition('Upgradeable', 'True')] },
  });
  const etcd = { metadata: { ownerReferences: [{ kind: 'Node', name: 'master-0' }], creationTimestamp: at('09:00') } };
  return cluster
    .object(olm)
    .object(pool('master', { spec: { paused: false }, status: { machineCount: 1 } }))
    .object(pool('worker', { spec: { paused: false }, status: { machineCount: 2 } }))
    .pod('openshift-etcd/etcd-master-0', 'master-0', etcd)
    .pod('shop/web-0', 'a', webPod('web'))
    .pod('shop/web-1', 'b', webPod('web'))
    .object(object('v1', 'Service', 'shop/web', { spec: { selector: { app: 'web' }, ports: [{ port: 443 }] } }))
    .object(budget('web', { minAvailable: 1 }, {}))
    .object(webhook())
    .object(webhook({ failurePolicy: 'Ignore' }, 'MutatingWebhookConfiguration'))
    .object(requestCount('pods.v1', [['system:admin', 'oc/4.15']]))
    .file('etcd_info/endpoint_status.json', etcdStatus(1e8));
}
