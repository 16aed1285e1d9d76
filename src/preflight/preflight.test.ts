import { describe, expect, test } from 'vitest';
import {
  aReadyCluster,
  budget,
  certificateSecret,
  check,
  clusterVersion,
  etcdStatus,
  object,
  pool,
  requestCount,
  webhook,
  webPod,
} from '../../test/answers/support.ts';
import { certificate } from '../../test/live/support.ts';
import { aCluster, aPaste, condition, someFiles, type TestCluster } from '../../test/support/cluster.ts';

type Row = [what: string, change: (cluster: TestCluster) => unknown, told: string[], to?: string];

const no = (type: string, reason: string, message = 'not now') => condition(type, 'False', '11:00', reason, message);
const operator = (name: string, ...conditions: object[]) =>
  object('config.openshift.io/v1', 'ClusterOperator', name, {
    status: { conditions: [condition('Available', 'True'), ...conditions] },
  });
const saying = (...conditions: object[]) => clusterVersion({ status: { conditions } });
const GATE = 'ack-4.15-kube-1.29-api-removals-in-4.16';
const gates = (cluster: TestCluster, key: string, acks: object) =>
  cluster
    .object(
      object('v1', 'ConfigMap', 'openshift-config-managed/admin-gates', { data: { [key]: 'Read the article first.' } }),
    )
    .object(object('v1', 'ConfigMap', 'openshift-config/admin-acks', { data: acks }));
const csv = (most: string, path = 'shop/audit.v1', labels = {}) =>
  object('operators.coreos.com/v1alpha1', 'ClusterServiceVersion', path, {
    metadata: {
      labels,
      annotations: {
        'operatorframework.io/properties': `{"properties":[{"type":"olm.maxOpenShiftVersion","value":${most}}]}`,
      },
    },
    status: { phase: 'Succeeded' },
  });
const kubelet = (kubeletVersion: string) => ({ status: { nodeInfo: { kubeletVersion } } });
const FLOWS = 'flowschemas.v1beta2.flowcontrol.apiserver.k8s.io';
const PODS = [{ apiGroups: [''], operations: ['CREATE'], resources: ['pods'] }];
const alone = (cluster: TestCluster) => cluster.pod('shop/web-1', 'a', webPod('web'));
const UNREADY = { status: { conditions: [no('Ready', 'Down')] } };
const apart = (topologyKey: string) => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchLabels: { app: 'db' } } }],
    },
  },
});
const offered = (status: object) =>
  clusterVersion({
    spec: { channel: 'stable-4.16' },
    status: { conditions: [condition('RetrievedUpdates', 'True')], ...status },
  });

test('a cluster with nothing in the way is ready', async () => {
  const { verdict, from, to, checks } = await check(aReadyCluster());
  expect({ verdict, from, to }).toEqual({ verdict: 'ready', from: '4.15.9', to: '4.16' });
  expect(checks.map(({ result }) => result)).toEqual(Array(15).fill('passed'));
});

test.each<Row>([
  ['an older target', () => {}, ['blocker version'], '4.15.2'],
  ['a later patch', () => {}, [], '4.15.20'],
  ['an update under way', (c) => c.object(saying(condition('Progressing', 'True'))), ['blocker version']],
  ['a target that is offered', (c) => c.object(offered({ availableUpdates: [{ version: '4.16.4' }] })), []],
  [
    'a target that is not',
    (c) => c.object(offered({ availableUpdates: [{ version: '4.16.4' }] })),
    ['warning version'],
    '4.16.40',
  ],
  [
    'a target with a known risk',
    (c) =>
      c.object(
        offered({
          conditionalUpdates: [
            { release: { version: '4.16.4' }, risks: [{ name: 'Slow' }], conditions: [no('Recommended', 'Slow')] },
          ],
        }),
      ),
    ['warning version'],
  ],
  [
    'an operator that objects, and the summary of it',
    (c) =>
      c
        .object(operator('dns', no('Upgradeable', 'Old')))
        .object(saying(no('Upgradeable', 'Old', 'Cluster operator dns should not be upgraded'))),
    ['blocker upgradeable'],
  ],
  [
    'the same, for a patch',
    (c) => c.object(operator('dns', no('Upgradeable', 'Old'))),
    ['note upgradeable'],
    '4.15.20',
  ],
  [
    'an objection of the cluster',
    (c) => c.object(saying(no('Upgradeable', 'ResourceDeletesInProgress'))),
    ['blocker upgradeable'],
  ],
  [
    'an override, for a patch',
    (c) => c.object(clusterVersion({ spec: { overrides: [{ kind: 'Deployment', name: 'x', unmanaged: true }] } })),
    ['blocker upgradeable'],
    '4.15.20',
  ],
  [
    'an open gate',
    (c) => gates(c, GATE, { [GATE]: 'false' }).object(saying(no('Upgradeable', 'AdminAckRequired'))),
    ['blocker admin-acks'],
  ],
  [
    'a gate that only a condition tells of',
    (c) => c.object(saying(no('Upgradeable', 'AdminAckRequired'))),
    ['blocker admin-acks'],
  ],
  ['an acknowledged gate', (c) => gates(c, GATE, { [GATE]: 'true' }), []],
  ['the gate of another version', (c) => gates(c, 'ack-4.1-other', {}), []],
  ['a degraded operator', (c) => c.operator('dns', condition('Degraded', 'True')), ['blocker operators']],
  ['a progressing one', (c) => c.operator('dns', condition('Progressing', 'True')), ['warning operators']],
  [
    'an add-on that ends at 4.15, and its copy',
    (c) => c.object(csv('"4.15"')).object(csv('"4.15"', 'other/audit.v1', { 'olm.copiedFrom': 'shop' })),
    ['blocker add-on-operators'],
  ],
  ['one that ends at 4.16', (c) => c.object(csv('"4.16"')), []],
  ['one that ends at the number 4.20', (c) => c.object(csv('4.20')), []],
  ['one whose maximum is invalid', (c) => c.object(csv('"4.17.2"')), ['blocker add-on-operators']],
  ['paused workers', (c) => c.object(pool('worker', { spec: { paused: true } })), ['warning pools']],
  ['a paused control plane', (c) => c.object(pool('master', { spec: { paused: true } })), ['blocker pools']],
  [
    'a paused pool without nodes',
    (c) => c.object(pool('infra', { spec: { paused: true }, status: { machineCount: 0 } })),
    [],
  ],
  [
    'a degraded pool',
    (c) => c.object(pool('worker', { status: { conditions: [condition('NodeDegraded', 'True')] } })),
    ['blocker pools'],
  ],
  ['a node that is down', (c) => c.node('master-0', UNREADY), ['blocker nodes']],
  ['a cordoned node', (c) => c.node('master-0', { spec: { unschedulable: true } }), ['warning nodes']],
  ['a kubelet that will be two behind an even version', (c) => c.node('a', kubelet('v1.27.9')), []],
  ['three behind', (c) => c.node('a', kubelet('v1.26.9')), ['blocker version-skew']],
  [
    'two behind an odd version',
    (c) => c.installed('2025-01-01T00:00:00Z', '10:00', '4.16.1'),
    ['blocker version-skew'],
  ],
  ['a database near its quota', (c) => c.file('etcd_info/endpoint_status.json', etcdStatus(1.8e9)), ['warning etcd']],
  [
    'the same under a larger quota',
    (c) =>
      c.file('etcd_info/endpoint_status.json', etcdStatus(1.8e9)).object(
        object('v1', 'Pod', 'openshift-etcd/etcd-master-0', {
          spec: { containers: [{ name: 'etcd', env: [{ name: 'ETCD_QUOTA_BACKEND_BYTES', value: '8589934592' }] }] },
        }),
      ),
    [],
  ],
  [
    "an alarm among a member's errors",
    (c) => c.file('etcd_info/endpoint_status.json', '[{"Status":{"dbSize":1,"errors":["memberID:1 alarm:NOSPACE "]}}]'),
    ['blocker etcd'],
  ],
  ['an alarm', (c) => c.file('etcd_info/alarm_list.json', '{"alarms":[{"memberID":1,"alarm":1}]}'), ['blocker etcd']],
  [
    'an unhealthy member',
    (c) => c.file('etcd_info/endpoint_health.json', '[{"endpoint":"https://10.0.0.1:2379","health":false}]'),
    ['blocker etcd'],
  ],
  [
    'a budget for all its pods',
    (c) => c.object(budget('web', { minAvailable: 2 }, { disruptionsAllowed: 0, desiredHealthy: 2 })),
    ['blocker budgets'],
  ],
  [
    'a budget of zero whose status lags',
    (c) => c.object(budget('web', { maxUnavailable: 0 }, {})),
    ['blocker budgets'],
  ],
  [
    'a budget that is used up',
    (c) => c.object(budget('web', {}, { disruptionsAllowed: 0, currentHealthy: 1 })),
    ['blocker budgets'],
  ],
  ['two budgets on one pod', (c) => c.object(budget('again', { minAvailable: 1 }, {})), ['blocker budgets']],
  [
    'a budget that selects nothing',
    (c) =>
      c.object(
        budget('idle', { selector: { matchLabels: { app: 'none' } } }, { disruptionsAllowed: 0, expectedPods: 0 }),
      ),
    [],
  ],
  [
    "a budget on a DaemonSet's pods",
    (c) =>
      c
        .pod('shop/agent-1', 'a', {
          metadata: { labels: { app: 'agent' }, ownerReferences: [{ kind: 'DaemonSet', name: 'agent' }] },
        })
        .object(
          budget(
            'agent',
            { selector: { matchLabels: { app: 'agent' } }, maxUnavailable: 0 },
            { disruptionsAllowed: 0 },
          ),
        ),
    [],
  ],
  ['a pod that just fits elsewhere', (c) => c.pod('shop/db-0', 'a', webPod('db', {}, '6Gi')), []],
  ['pods that fit only one by one', (c) => c.pod('shop/db-0', 'a', webPod('db', {}, '6500Mi')), ['warning drain']],
  [
    'a pod tied to its node',
    (c) => c.pod('shop/db-0', 'a', webPod('db', { nodeSelector: { 'kubernetes.io/hostname': 'a' } })),
    ['warning drain'],
  ],
  [
    'a replica on every node',
    (c) => ['a', 'b'].map((node, at) => c.pod(`shop/db-${at}`, node, webPod('db', apart('kubernetes.io/hostname')))),
    ['note drain'],
  ],
  [
    'a replica that may stay in its zone',
    (c) =>
      ['a', 'b'].map((node) =>
        c.node(node, { metadata: { labels: { zone: 'east' } } }).pod('shop/db-0', 'a', webPod('db', apart('zone'))),
      ),
    [],
  ],
  [
    'two tied pods under a budget of one',
    (c) =>
      [2, 3].map((at) =>
        c.pod(`shop/web-${at}`, 'a', webPod('web', { nodeSelector: { 'kubernetes.io/hostname': 'a' } })),
      ),
    ['blocker drain', 'note drain'],
  ],
  ['a pod without a controller', (c) => c.pod('shop/debug', 'a'), ['warning drain']],
  ['a webhook on one node', alone, ['warning webhooks']],
  ['one that fails open', (c) => alone(c).object(webhook({ failurePolicy: 'Ignore' })), []],
  ['one that must admit its own pods', (c) => alone(c).object(webhook({ rules: PODS })), ['blocker webhooks']],
  [
    'one that leaves its own namespace out',
    (c) =>
      alone(c).object(
        webhook({
          rules: PODS,
          namespaceSelector: {
            matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['shop'] }],
          },
        }),
      ),
    ['warning webhooks'],
  ],
  [
    'one whose Service is gone',
    (c) => c.object(webhook({ clientConfig: { service: { name: 'gone', namespace: 'shop' } } })),
    ['blocker webhooks'],
  ],
  [
    'a client of a removed API',
    (c) => c.object(requestCount(FLOWS, [['system:serviceaccount:openshift-gitops:argo', 'argocd/v2']])),
    ['blocker removed-apis'],
  ],
  [
    'the garbage collector on it',
    (c) => c.object(requestCount(FLOWS, [['system:admin', 'kube-controller-manager/v1.28']])),
    ['note removed-apis'],
  ],
  [
    "an operator of the cluster's on it",
    (c) => c.object(requestCount(FLOWS, [['system:serviceaccount:openshift-dns-operator:dns', 'dns/v0']])),
    ['note removed-apis'],
  ],
  ['no requests to it', (c) => c.object(requestCount(FLOWS, [])), []],
  ['an API that goes later', (c) => c.object(requestCount(FLOWS.replace('beta2', 'beta3'), [['ann', 'curl']])), []],
  [
    'one that only the cluster knows to go',
    (c) => c.object(requestCount('things.v1beta1.new.k8s.io', [['ann', 'curl']], { removedInRelease: '1.29' })),
    ['blocker removed-apis'],
  ],
  [
    'a certificate past its renewal',
    (c) => c.object(certificateSecret('shop/tls', '2024-03-10T00:00:00Z', '2025-03-10T00:00:00Z')),
    ['warning certificates'],
  ],
  [
    'a fresh one that lasts a day',
    (c) => c.object(certificateSecret('shop/tls', '2025-03-04T10:00:00Z', '2025-03-05T10:00:00Z')),
    [],
  ],
  [
    "an expired one of the platform's",
    (c) => c.object(certificateSecret('openshift-etcd/peer', '2022-01-01T00:00:00Z', '2025-01-01T00:00:00Z')),
    ['blocker certificates'],
  ],
  [
    "an old revision's copy of it",
    (c) => c.object(certificateSecret('openshift-etcd/peer-3', '2022-01-01T00:00:00Z', '2025-01-01T00:00:00Z')),
    [],
  ],
])('%s', async (_, change, told, to) => {
  const cluster = aReadyCluster();
  change(cluster);
  const result = await check(cluster, { to });
  expect(result.told).toEqual(told);
  expect(result.unknown).toEqual([]);
});

test('says who requests a removed API, and what replaces it', async () => {
  const users: [string, string][] = [
    ['system:admin', 'kube-controller-manager/v1.28'],
    ['ci-bot', 'helm/3.9 (linux)'],
  ];
  const { obstacles } = await check(aReadyCluster().object(requestCount(FLOWS, users)));
  expect(obstacles[0]).toMatchObject({
    explanation: expect.stringMatching(/^From ci-bot \(helm, 7\) and system:admin/),
    remedy: 'Move those clients to flowcontrol.apiserver.k8s.io/v1beta3.',
  });
});

test("reads a Secret's certificate where no annotation gives its dates", async () => {
  const secret = object('v1', 'Secret', 'shop/tls', { data: { 'tls.crt': btoa(certificate().cert) } });
  const { obstacles } = await check(
    aReadyCluster().object(secret).file('timestamp', '2999-01-01 00:00:00.000000000 +0000 UTC m=+0.1\n'),
  );
  expect(obstacles.map(({ title }) => title)).toContainEqual(expect.stringContaining('shop/tls expired'));
});

describe('never passes on what it could not see', () => {
  test.each([
    [/machineconfigpools/, ['pools']],
    [/shop\/policy/, ['budgets']],
    [/core\/namespaces/, ['budgets', 'drain', 'certificates']],
    [/shop\/core\/secrets/, ['certificates']],
    [/shop\/core\/(?:pods|services)/, ['drain', 'webhooks']],
    [/mutatingwebhook/, ['webhooks']],
    [/apirequestcounts/, ['removed-apis']],
    [/openshift-etcd\/core\/secrets/, ['certificates']],
    [/etcd_info/, ['etcd']],
    [/core\/nodes/, ['nodes', 'version-skew', 'drain']],
    [/clusteroperators/, ['upgradeable', 'operators', 'add-on-operators']],
  ])('without %s', async (missing, unknown) => {
    const files = Object.entries(aReadyCluster().files()).filter(([path]) => !missing.test(path));
    expect(await check(someFiles(Object.fromEntries(files)))).toMatchObject({ verdict: 'unknown', unknown });
  });

  test('what `oc adm inspect` wrote, which has no ClusterVersion, is not taken for whole', async () => {
    const files = Object.entries(aReadyCluster().files()).filter(([path]) => !path.includes('clusterversions'));
    const { checks } = await check(someFiles(Object.fromEntries(files)));
    expect(checks.filter(({ result }) => result === 'passed').map(({ id }) => id)).toEqual(['etcd', 'input']);
  });
  test('a certificate whose dates cannot be read', async () => {
    const secret = object('v1', 'Secret', 'shop/tls', { type: 'kubernetes.io/tls', data: { 'tls.crt': 'elided' } });
    const { checks } = await check(aReadyCluster().object(secret));
    expect(checks.find(({ id }) => id === 'certificates')).toMatchObject({
      result: 'unknown',
      unseen: [{ what: 'the time that is left to the certificates in shop/tls' }],
    });
  });

  const STATUS = 'https://10.0.0.1:2379, aaaa1111bbbb2222, 3.5.12, 100 MB, true, false, 5, 90, 90, ';
  test.each([
    ['', 'unknown'],
    ['etcdserver: alarm disarmed memberID:797545571571748836 alarm:NOSPACE', 'unknown'],
    [STATUS, 'passed'],
    [`${STATUS}memberID:797545571571748836 alarm:NOSPACE`, 'blocker'],
    ['https://10.0.0.1:2379 is unhealthy: failed to commit proposal: Active Alarm(s): NOSPACE', 'blocker'],
    ['memberID:797545571571748836 alarm:CORRUPT', 'blocker'],
  ])("with etcd's pods, its size and %j, etcd is %s", async (pasted, result) => {
    const files = Object.entries(aReadyCluster().files()).filter(([path]) => !path.includes('etcd_info'));
    const loose = {
      'metrics.txt': 'apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} 1e+08\n',
      'etcdctl.txt': `${pasted}\n`,
    };
    const { checks } = await check(someFiles({ ...Object.fromEntries(files), ...loose }));
    const etcd = checks.find(({ id }) => id === 'etcd')!;
    expect(etcd.result).toBe(result);
    expect(etcd.unseen.map(({ what }) => what)).toEqual(result === 'unknown' ? ["etcd's alarms"] : []);
  });

  test('a file that is cut', async () => {
    const result = await check(aReadyCluster().file('namespaces/shop/core/secrets.yaml', 'items:\n- {"a": [\n'));
    expect([result.verdict, result.unknown, result.problems[0]?.file]).toEqual([
      'unknown',
      ['certificates', 'input'],
      'namespaces/shop/core/secrets.yaml',
    ]);
  });

  test('a log passes nothing but its reading', async () => {
    const { checks } = await check(aPaste('E0304 10:00:00.000000 1 main.go:1] failed'));
    expect(checks.filter(({ result }) => result !== 'unknown').map(({ id }) => id)).toEqual(['input']);
  });

  test("operators' maximum versions beyond the next, for which OLM does not vouch", async () => {
    expect(await check(aReadyCluster(), { to: '4.17' })).toMatchObject({
      told: ['warning version'],
      unknown: ['add-on-operators'],
    });
  });
});

describe('a drain', () => {
  const tight = () =>
    aReadyCluster()
      .object(budget('web', { maxUnavailable: 0 }, { disruptionsAllowed: 0 }))
      .object(pool('worker', { spec: { paused: true } }));

  test.each([
    ['a', ['blocker budgets']],
    ['master-0', []],
  ])('of %s meets only what is on that node', async (drain, told) => {
    expect((await check(tight(), { drain })).told).toEqual(told);
  });

  test('of an unknown node names the near ones', async () => {
    await expect(check(tight(), { drain: 'master0' })).rejects.toThrow('no node master0. Near it: master-0.');
  });
});

describe('plain Kubernetes', () => {
  const plain = (server: string, worker: string) =>
    aCluster()
      .node('master-0', kubelet(server))
      .node('a', kubelet(worker))
      .pod('kube-system/kube-apiserver-master-0', 'master-0', {
        spec: { containers: [{ name: 'main', image: `registry.k8s.io/kube-apiserver:${server}` }] },
      });
  const toldOn = async (cluster: TestCluster, to?: string) => (await check(cluster, { to })).told;

  test("has none of OpenShift's checks", async () => {
    const { distribution, to, checks } = await check(plain('v1.30.2', 'v1.30.2'));
    expect([distribution, to, checks.map(({ id }) => id).join(' ')]).toEqual([
      'Kubernetes',
      '1.31',
      'version nodes version-skew etcd budgets drain webhooks removed-apis certificates input',
    ]);
  });

  test.each([
    ['v1.30.2', 'v1.28.0', undefined, []],
    ['v1.30.2', 'v1.27.0', undefined, ['blocker version-skew']],
    ['v1.26.2', 'v1.24.0', undefined, ['blocker version-skew']],
    ['v1.30.2', 'v1.31.0', undefined, ['warning version-skew']],
    ['v1.30.2', 'v1.30.2', '1.32', ['blocker version']],
  ])('server %s, kubelet %s, to %s', async (server, worker, to, told) => {
    expect(await toldOn(plain(server, worker), to)).toEqual(told);
  });

  test('reads metrics, manifests and kubeadm beside the bundle', async () => {
    const cluster = plain('v1.24.2', 'v1.24.2')
      .file(
        'metrics.txt',
        'apiserver_requested_deprecated_apis{group="batch",removed_release="1.25",resource="cronjobs",subresource="",version="v1beta1"} 1\nkubernetes_build_info{major="1",minor="24"} 1\n',
      )
      .file(
        'budget.yaml',
        'apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata:\n  name: web\nspec:\n  minAvailable: 1\n',
      )
      .file(
        'certs.txt',
        'apiserver                  Mar 09, 2025 10:00 UTC   4d              ca                      no\n',
      );
    const { told, unknown } = await check(cluster);
    expect(told).toEqual(['warning removed-apis', 'blocker removed-apis', 'warning certificates']);
    expect(unknown).not.toContain('removed-apis');
  });

  test.each([
    ['4.17', 'this cluster is Kubernetes, so --to takes a version of that, such as 1.31.'],
    ['latest', 'latest is no version.'],
  ])('refuses --to %s', async (to, message) => {
    await expect(check(plain('v1.30.2', 'v1.30.2'), { to })).rejects.toThrow(message);
  });
});

test.each<[string, (cluster: TestCluster) => unknown]>([
  ['operators', (c) => c.object(operator('dns', condition('Degraded', 'Unknown')))],
  [
    'pools',
    (c) =>
      c.object(object('machineconfiguration.openshift.io/v1', 'MachineConfigPool', 'new', { spec: {}, status: {} })),
  ],
])('%s does not pass on a status that says nothing', async (wanted, change) => {
  const cluster = aReadyCluster();
  change(cluster);
  expect((await check(cluster)).checks.find(({ id }) => id === wanted)!.result).toBe('unknown');
});

const emptyList = (what: string) => `$ kubectl get ${what} -o yaml\napiVersion: v1\nitems: []\nkind: List\n`;

test.each([
  [emptyList('secrets -A'), 'unknown'],
  [emptyList('csr'), 'unknown'],
  [emptyList('csr') + emptyList('secrets -A'), 'passed'],
])("with %j beside kubeadm's dates, the certificates are %s", async (requests, result) => {
  const dates = 'apiserver                  Mar 09, 2026 10:00 UTC   300d            ca                      no';
  const { checks } = await check(aPaste(`$ kubeadm certs check-expiration\n${dates}\n${requests}`));
  expect(checks.find(({ id }) => id === 'certificates')!.result).toBe(result);
});
