import { expect, test } from 'vitest';
import { aCluster, aPaste, at, every } from '../../../test/support/cluster.ts';
import { instanceIntervals } from './instances.ts';

const ID = 'apiserver/unreachable';
const refused = (host) =>
  `failed to list: Get "https://${host}/api/v1/pods": dial tcp ${host}: connect: connection refused`;
const KUBECTL = 'The connection to the server api.a.test:6443 was refused - did you specify the right host or port?';

function restarting(masters, down) {
  const cluster = aCluster()
    .nodes(...masters, 'a')
    .pod('shop/app', 'a');
  for (const master of masters) cluster.pod(`openshift-kube-apiserver/kube-apiserver-${master}`, master);
  for (const master of down) {
    const pod = `Pod/openshift-kube-apiserver/kube-apiserver-${master}`;
    cluster.event(pod, '10:00', 'ShutdownInitiated', 'Received signal to terminate');
    cluster.event(pod, '10:04', 'KubeAPIReadyz', 'readyz=true');
  }
  return cluster.log('shop/app', every(5, '10:01', '10:04'), refused('10.0.0.1:6443'));
}

test('refusals while no instance is ready are symptoms of that outage', async () => {
  const cluster = restarting(['master-0', 'master-1'], ['master-0', 'master-1']);
  const report = await cluster.log('shop/app', every(5, '10:01', '10:04'), refused('172.30.0.1:443')).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', status: 'recovered', measurements: { durationSeconds: 240 } });
  expect(report.causesOf(report.only('network/service-vip-unreachable'))).toEqual([ID]);
});

test.each([[['master-0', 'master-1']], [['master-0']]])('one restart among %j is expected', async (masters) => {
  const report = await restarting(masters, ['master-0']).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test('the timeline shows when an instance was not ready', async () => {
  const intervals = instanceIntervals(await restarting(['master-0'], ['master-0']).cluster());
  expect(intervals.map(({ state, start }) => [state, start])).toEqual([
    ['not ready', Date.parse(at('10:00'))],
    ['ready', Date.parse(at('10:04'))],
  ]);
});

test.each([
  { lines: [KUBECTL], role: 'symptom', variant: 'refused' },
  { lines: [refused('10.0.0.1:6443'), 'Caches are synced for scheduler'], role: 'benign', variant: 'refused' },
  { lines: ['Unable to connect to the server: EOF'], role: 'symptom', variant: 'no-answer' },
  { lines: [KUBECTL.replace('api.a.test:6443', 'localhost:8080')], role: 'benign', variant: 'no-kubeconfig' },
  { lines: [KUBECTL, '$ curl -k https://localhost:6443/readyz', 'ok'], role: 'cause', variant: 'load-balancer' },
])('a paste with $variant is a $role', async ({ lines, ...expected }) => {
  expect((await aPaste(...lines).analyze()).only(ID)).toMatchObject(expected);
});

test("a load balancer's health checks are nothing", async () => {
  const line =
    'I0304 10:00:00.000000 1 log.go:172] http: TLS handshake error from 10.0.0.9:4321: read tcp 10.0.0.1:6443->10.0.0.9:4321: read: connection reset by peer';
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});
