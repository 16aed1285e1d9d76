import { describe, expect, test } from 'vitest';
import { ask, object } from '../../test/answers/support.ts';
import { anApplication, LATELY, podOf } from '../../test/support/application.ts';
import { aCluster, aPaste, condition } from '../../test/support/cluster.ts';
import { SUBSYSTEMS } from '../knowledge/index.ts';
import { SOURCES } from './grounds.ts';

const REFUSED = 'dial tcp 10.96.4.3:5432: connect: connection refused';
const EMPTY = 'apiVersion: v1\nitems: []\nkind: List\n';
const ADMITTED = { ingress: [{ routerName: 'default', conditions: [condition('Admitted', 'True')] }] };
const route = (name: string, spec: object, status: object = ADMITTED) =>
  object('route.openshift.io/v1', 'Route', `shop/${name}`, {
    spec: { host: 'shop.apps.test', to: { name: 'web' }, ...spec },
    status,
  });
const policy = (spec: object) => object('networking.k8s.io/v1', 'NetworkPolicy', 'shop/closed', { spec });
const shop = (changes = {}) => anApplication(changes).object(route('front', {}));
const wrongPort = () => shop({ db: { service: { ports: [{ port: 5432, targetPort: 5433 }] } } });
const failing = () => wrongPort().log(podOf('orders'), LATELY, REFUSED);
const down = {
  status: {
    conditions: [condition('Ready', 'Unknown', '11:40', 'NodeStatusUnknown', 'Kubelet stopped posting node status.')],
  },
};
const claimed = { pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] }, ready: false };

describe('a path', () => {
  test('runs from the route through every dependency', async () => {
    const { hops } = await ask('front', shop());
    const service = 'service selector port endpoints policy workload pod node';
    expect(hops.map(({ step }: any) => step).join(' ')).toBe(
      `router route backend ${service} dns call ${service} call ${service}`,
    );
    expect(hops.at(-1).depth).toBe(2);
  });

  test('is sound only where the input shows every hop', async () => {
    const partly = await ask('service/db', shop());
    expect(partly.paths[0].state).toBe('unknown');
    expect(partly.hops.flatMap(({ collect }: any) => collect ?? [])).toEqual([
      'oc -n shop get networkpolicies -o yaml',
    ]);
    const wholly = await ask(
      'service/db',
      shop().file('namespaces/shop/networking.k8s.io/networkpolicies.yaml', EMPTY),
    );
    expect(wholly.answer).toBe('The path of Service shop/db is sound.');
  });

  const from = (peer: object) => ({ podSelector: { matchLabels: { app: 'db' } }, ingress: [{ from: [peer] }] });
  test.each([
    ['service/db', { podSelector: {}, policyTypes: ['Ingress'] }, 'broken'],
    ['service/db', { podSelector: {}, ingress: [{}] }, 'sound'],
    ['service/db', from({ podSelector: { matchLabels: { app: 'orders' } } }), 'unknown'],
    ['pod/' + podOf('orders').split('/').at(-1), from({ podSelector: { matchLabels: { app: 'orders' } } }), 'sound'],
    ['deploy/orders', from({ namespaceSelector: { matchLabels: { team: 'blue' } } }), 'unknown'],
  ])('of %s under the policy %j is %s there', async (name, spec, state) => {
    const listed = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [policy(spec)] });
    const { hops } = await ask(name, shop().file('namespaces/shop/networking.k8s.io/networkpolicies.yaml', listed));
    expect(hops.findLast(({ step }: any) => step === 'policy').state).toBe(state);
  });

  test.each([
    [
      'pods',
      object('apps/v1', 'Deployment', 'shop/lone', {
        spec: { replicas: 2 },
        status: { replicas: 2, readyReplicas: 2 },
      }),
      ['sound', 'unknown'],
    ],
    [
      'Degraded condition',
      object('config.openshift.io/v1', 'ClusterOperator', 'lone', {
        status: { conditions: [condition('Available', 'True'), condition('Degraded', 'Unknown')] },
      }),
      ['unknown', 'unknown'],
    ],
  ])('is not sound without its %s', async (_, lone, states) => {
    const { hops } = await ask('lone', aCluster().object(lone));
    expect(hops.map(({ state }: any) => state)).toEqual(states);
  });

  test('is settled by the output of the command that it names', async () => {
    const input = shop().file('more.txt', `$ oc -n shop get networkpolicies -o yaml\n${EMPTY}`);
    expect((await ask('service/db', input)).paths[0].state).toBe('sound');
  });

  test.each([
    ['nothing', shop(), []],
    ['a target port', failing(), ['port db']],
    ['a named port', shop({ db: { service: { ports: [{ port: 5432, targetPort: 'sql' }] } } }), ['port db']],
    ['a selector', shop({ orders: { service: { selector: { app: 'order' } } } }), ['selector orders']],
    ['no replicas', shop({ db: { replicas: 0 } }), ['workload db']],
    ['a host in a setting', shop({ web: { env: { ORDERS_URL: 'http://order:80/api' } } }), ['call web']],
    ["a route's Service", anApplication().object(route('front', { to: { name: 'webb' } })), ['backend front']],
    ["a route's port", anApplication().object(route('front', { port: { targetPort: 'https' } })), ['backend front']],
    [
      'a rejected route',
      anApplication().object(
        route(
          'front',
          {},
          { ingress: [{ conditions: [condition('Admitted', 'False', '10:00', 'HostAlreadyClaimed')] }] },
        ),
      ),
      ['route front'],
    ],
    [
      'a policy on the way to a dependency',
      shop().object(policy({ podSelector: { matchLabels: { app: 'db' } }, policyTypes: ['Ingress'] })),
      ['policy closed'],
    ],
    [
      'a policy that allows the caller',
      shop().object(
        policy({
          podSelector: { matchLabels: { app: 'db' } },
          ingress: [{ from: [{ podSelector: { matchLabels: { app: 'orders' } } }] }],
        }),
      ),
      [],
    ],
    ['a node', shop({ db: { node: 'b', ready: false } }).node('b', down), ['node b']],
    ['a node that none of its pods is on', shop().node('b', down), []],
    [
      'a claim',
      shop({ db: claimed }).object(
        object('v1', 'PersistentVolumeClaim', 'shop/data', { status: { phase: 'Pending' } }),
      ),
      ['claim data'],
    ],
    [
      'the router',
      shop().crashingPod('openshift-ingress/router-default-7765f988fc-lv8k2', 'b', '11:00'),
      ['router router-default'],
    ],
  ])('marks where the fault lies: %s', async (_, cluster, origins) => {
    const answer = await ask('https://shop.apps.test/', cluster);
    expect(answer.origins).toEqual(origins);
    expect(answer.broken.length > 0).toBe(origins.length > 0);
  });

  test('shows what follows from the fault as broken too', async () => {
    expect((await ask('front', failing())).broken).toEqual(['call orders', 'port db']);
  });

  test('leaves a port unknown that the pods merely do not declare', async () => {
    const { hops, broken } = await ask('service/web', anApplication({ web: { container: { ports: [] } } }));
    expect([broken, hops.find(({ step }: any) => step === 'port')]).toEqual([
      [],
      expect.objectContaining({ state: 'unknown', collect: expect.stringContaining('ss -ltnu') }),
    ]);
  });

  test('of a workload begins at the Service that was meant for it', async () => {
    expect((await ask('deploy/db', shop({ db: { service: { selector: { app: 'bd' } } } }))).origins).toEqual([
      'selector db',
    ]);
  });

  test('ends where calls go round in a circle', async () => {
    const { hops } = await ask('service/web', shop({ db: { env: { WEB_URL: 'http://web:80' } } }));
    expect(hops.filter(({ step }: any) => step === 'workload')).toHaveLength(3);
  });

  test('folds many pods into a few hops', async () => {
    const cluster = aCluster().nodes('a');
    const metadata = { ownerReferences: [{ kind: 'StatefulSet', name: 'queue' }] };
    for (let at = 0; at < 50; at++)
      cluster.pod(`shop/queue-${at}`, 'a', {
        metadata,
        status: { conditions: [condition('Ready', at < 10 ? 'False' : 'True')] },
      });
    const { hops } = await ask('queue', cluster);
    expect(hops.filter(({ step }: any) => step === 'pod').map(({ state, alike }: any) => [state, alike])).toEqual([
      ['broken', undefined],
      ['broken', undefined],
      ['broken', 7],
      ['sound', 39],
    ]);
  });

  test('of an operator leads to its pods', async () => {
    const cluster = aCluster()
      .nodes('a')
      .operator('dns', condition('Degraded', 'True', '11:10'))
      .crashingPod('openshift-dns/resolver', 'a', '11:00');
    expect(await ask('operator/dns', cluster)).toMatchObject({
      broken: ['operator dns', 'pod resolver'],
      origins: ['pod resolver'],
    });
  });

  test('of a node leaves out pods that are unwell for reasons of their own', async () => {
    const cluster = aCluster().nodes('a').pod('shop/well', 'a').crashingPod('shop/ill', 'a', '11:00');
    expect((await ask('node/a', cluster)).broken).toEqual([]);
  });

  test('works on a table', async () => {
    const paste = aPaste(
      '$ kubectl -n shop get pods',
      'NAME                   READY   STATUS             RESTARTS   AGE',
      'web-7765f988fc-lv8k2   0/1     ImagePullBackOff   0          9m',
    );
    expect((await ask('web', paste)).origins).toEqual(['pod web']);
  });
});

describe('what is asked about', () => {
  const rules = [
    {
      host: '*.wild.test',
      http: {
        paths: [
          { path: '/', pathType: 'Prefix', backend: { service: { name: 'web' } } },
          { path: '/sql', pathType: 'Exact', backend: { service: { name: 'db' } } },
        ],
      },
    },
  ];
  const cluster = () =>
    shop()
      .object(route('api', { path: '/api', to: { name: 'orders' } }))
      .object(object('networking.k8s.io/v1', 'Ingress', 'shop/wild', { spec: { rules } }))
      .pod('test/web', 'a');

  test.each([
    ['https://SHOP.apps.test/api/v1?x=1', 'Route api', 'orders'],
    ['shop.apps.test/apiary', 'Route front', 'web'],
    ['http://a.wild.test/sql', 'Ingress wild', 'db'],
    ['http://a.wild.test/sql/more', 'Ingress wild', 'web'],
    ['http://orders.shop.svc.cluster.local:80/x', 'Service orders', 'orders'],
    ['db:5432', 'Service db', 'db'],
    ['10.96.4.3', 'Service db', 'db'],
    ['shop/web', 'Service web', 'web'],
    ['svc/shop/orders', 'Service orders', 'orders'],
    ['deployments.apps/db', 'Deployment db', 'db'],
  ])('%s', async (question, about, service) => {
    const { paths, hops } = await ask(question, cluster());
    expect(paths.map((path: any) => `${path.about.kind} ${path.about.name}`)).toEqual([about]);
    expect(hops.find(({ step }: any) => step === 'service').entity.name).toBe(service);
  });

  test('a namespace settles a name', async () => {
    expect((await ask('web', cluster(), { namespace: 'test' })).paths[0].about).toEqual({
      kind: 'Pod',
      name: 'web',
      namespace: 'test',
    });
  });

  test("a router's 503 is tied to the route that was requested", async () => {
    const curl = '$ curl -sI http://other.apps.test\nHTTP/1.0 503 Service Unavailable\n';
    const input = cluster()
      .object(route('other', { host: 'other.apps.test' }))
      .file('curl.txt', curl);
    const { paths, broken } = await ask('503', input);
    expect([paths.map(({ about }: any) => about.name), broken]).toEqual([['other'], ['requests other']]);
  });

  test.each([
    ['web', 'web names several things. Ask about one of these:\n  service/shop/web\n  pod/test/web'],
    ['ordres', 'nothing called ordres. Near it: service/shop/orders.'],
    ['https://shop.apps.tset/', 'has the address shop.apps.tset. Near it: shop.apps.test'],
    ['job/report', 'does not list the jobs; `oc get jobs -A -o yaml` collects them'],
    ['secret/db', 'a Secret has no path'],
    ['etcd/slow-dsk', 'Near it: etcd/slow-disk.'],
    ['node/not-redy', 'Near it: node/not-ready.'],
    ['f99', 'there is no finding f99'],
    ['503', 'no route with a broken path'],
    ['http://', 'http:// is no URL.'],
  ])('%s is refused', async (question, message) => {
    await expect(ask(question, cluster())).rejects.toThrow(message);
  });
});

describe('a diagnosis', () => {
  const ETCD = 'openshift-etcd/etcd-master-0/etcd';
  const SLOW = '{"level":"warn","msg":"apply request took too long","took":"150ms","expected-duration":"100ms"}';
  const NO_ALERTS = '{"status":"success","data":{"groups":[]}}';
  const VALID = 'apiserver   Mar 01, 2026 10:00 UTC   361d   ca   no';
  const openShift = () => aCluster().nodes('a').installed('08:00', '08:30');
  const plain = () =>
    aPaste(
      '$ kubectl get pods -A',
      'NAMESPACE     NAME               READY   STATUS    RESTARTS   AGE',
      'kube-system   kube-proxy-b7x9k   1/1     Running   0          9d',
    );
  const quiet = () =>
    aCluster().nodes('master-0').log(ETCD, ['10:00', '11:59'], '{"level":"info","msg":"saved snapshot"}');

  test.each([
    ['etcd/slow-disk', quiet(), 'ruled-out', 'None of its messages appears'],
    ['etcd/slow-disk', quiet().log(ETCD, '11:00', SLOW), 'set-aside', 'that is ordinary'],
    ['etcd/slow-disk', shop(), 'unchecked', 'the input lacks the logs of etcd'],
    [
      'etcd/slow-disk',
      aPaste('$ oc -n openshift-etcd logs etcd-master-0 -c etcd', '{"level":"info","msg":"saved snapshot"}'),
      'unchecked',
      'more than an excerpt',
    ],
    [
      'etcd/slow-disk',
      quiet().file('namespaces/shop/core/pods.yaml', 'items:\n- {"a": [\n'),
      'unchecked',
      'could not be read',
    ],
    ['network/policy-blocks-traffic', shop(), 'unchecked', 'the list of networkpolicies'],
    ['network/service-no-endpoints', shop(), 'ruled-out', 'ruled out'],
    ['network/service-no-endpoints', failing(), 'found', 'was found: f1.'],
    ['calls/failing', failing(), 'found', 'It is not the cause, as it follows from f1.'],
    ['apiserver/not-serving', failing(), 'unchecked', 'lacks a live reading of the API server'],
    ['certs/expiring-soon', openShift(), 'unchecked', "lacks the cluster's alerts."],
    ['certs/expiring-soon', openShift().file('monitoring/prometheus/rules.json', NO_ALERTS), 'ruled-out', 'ruled out'],
    ['certs/expiring-soon', plain(), 'unchecked', "lacks kubeadm's table"],
    ['certs/expiring-soon', aPaste('$ kubeadm certs check-expiration', VALID), 'ruled-out', 'ruled out'],
    ['mco/drain-blocked-by-pdb', openShift(), 'unchecked', 'the logs of the machine-config controller'],
    ['mco/drain-blocked-by-pdb', plain(), 'unchecked', 'the output of a drain'],
    ['mco/config-drift', plain(), 'ruled-out', 'this is plain Kubernetes'],
    ['machine/bootstrap-failed', aCluster().installed('11:00', null), 'unchecked', 'the installation finished'],
    ['machine/bootstrap-failed', openShift(), 'ruled-out', 'ruled out'],
    ['storage/backend-unhealthy', failing(), 'unchecked', 'Ceph, Longhorn or Velero'],
    ['ovn/gateway-bridge-failed', openShift(), 'unchecked', 'the logs of ovs-configuration'],
    ['metrics/cpu-saturated', openShift(), 'unchecked', 'metrics of CPU use'],
    ['mco/pool-paused', aCluster().nodes('a').pod('kube-system/coredns', 'a'), 'unchecked', 'machineconfigpools'],
  ])('%s, case %#', async (id, input, outcome, words) => {
    const answer = await ask(id, input);
    expect([answer.outcome, answer.answer]).toEqual([outcome, expect.stringContaining(words)]);
  });

  test('says what it read, or how to collect it', async () => {
    expect((await ask('etcd/slow-disk', quiet())).grounds).toEqual([
      { what: '1 log of etcd, from 2025-03-04 10:00:00 to 2025-03-04 11:59:00' },
    ]);
    expect((await ask('etcd/slow-disk', shop())).grounds).toEqual([
      { what: 'the logs of etcd', collect: 'oc adm inspect ns/openshift-etcd' },
    ]);
  });
});

describe('a finding', () => {
  test.each([
    [
      'f1',
      'f1 is a cause: it can arise by itself, nothing else in the input explains it, and it explains 1 finding.',
      ['f2'],
    ],
    ['f2', 'f2 is a symptom of f1.', []],
  ])('%s', async (key, words, explains) => {
    expect(await ask(key, failing())).toMatchObject({ answer: expect.stringContaining(words), explains });
  });

  test('has the key that analyze gives it under the same filter', async () => {
    const cluster = () => failing().crashingPod('test/job', 'b', '11:00');
    const { findings } = await cluster().analyze({ namespace: 'test' });
    expect((await ask('f1', cluster(), { namespace: 'test' })).findings[0].title).toBe(findings[0]!.title);
  });
});

describe('analyze --about', () => {
  const cluster = () => failing().crashingPod('test/job', 'b', '11:00').pod('test/idle', 'a');

  test("leads with that thing's harm, and keeps the keys", async () => {
    const [plain, about] = [await cluster().analyze(), await cluster().analyze({ about: 'job' })];
    expect(plain.causes).toEqual(['network/service-no-endpoints', 'workload/crash-loop']);
    expect(about.causes).toEqual(['workload/crash-loop', 'network/service-no-endpoints']);
    expect(about.findings[0]).toEqual(plain.only('workload/crash-loop'));
    expect(about.about).toMatchObject({ state: 'broken', findings: [about.findings[0]!.key] });
  });

  test('says so where nothing harms it', async () => {
    expect((await cluster().analyze({ about: 'idle' })).about).toMatchObject({ state: 'sound', findings: [] });
  });
});

test('every subsystem says what it needs, and no row is for a diagnosis that does not exist', () => {
  const ids = SUBSYSTEMS.flatMap(({ diagnoses, anomalies = [] }) => [...diagnoses, ...anomalies]).map(({ id }) => id);
  const subsystems = ids.map((id) => id.split('/')[0]!);
  expect(subsystems.filter((name) => !(name in SOURCES))).toEqual([]);
  expect(Object.keys(SOURCES).filter((key) => !ids.includes(key) && !subsystems.includes(key))).toEqual([]);
});
