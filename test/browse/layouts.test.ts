import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { events, get, logs, nodeLogs } from '../../src/browse/index.ts';
import { tempFolder } from '../support/files.ts';
import { APP_LOG, at, cells, GATHER, open, PODS, text, whole, yaml, type Files } from './gather.ts';

const LOG = text(APP_LOG);
const { kind: _kind, apiVersion: _apiVersion, ...BARE_POD } = PODS[0];
const POD_LIST = JSON.stringify({ kind: 'PodList', apiVersion: 'v1', items: [BARE_POD] }, null, 2);
const section = (container: string, lines: string) =>
  `==== START logs for container ${container} of pod shop/web-a ====\n${lines}==== END logs for container ${container} of pod shop/web-a ====\n`;
const DUMPED_LOGS = section('proxy', 'other\n') + section('app', LOG);
const EXTRA = 'artifacts/e2e/gather-extra/artifacts';

function tarOf(files: Files) {
  const path = join(tempFolder(), 'bundle.tar.gz');
  execFileSync('tar', ['czf', path, '-C', tempFolder(files), '.']);
  return path;
}

test.each<[string, () => Files | string]>([
  [
    'oc adm inspect',
    () => ({
      'inspect.local.1/namespaces/shop/core/pods/web-a.yaml': yaml(PODS[0]),
      'inspect.local.1/namespaces/shop/pods/web-a/app/app/logs/current.log': LOG,
    }),
  ],
  [
    'an Insights archive',
    () =>
      tarOf({
        'config/id': 'x',
        'config/pod/shop/web-a.json': JSON.stringify(BARE_POD),
        'config/pod/shop/logs/web-a/app_current.log': LOG,
      }),
  ],
  [
    'a support bundle',
    () => ({
      'sb/cluster-resources/pods/shop.json': POD_LIST,
      'sb/cluster-resources/pods/logs/shop/web-a/app.log': LOG,
    }),
  ],
  [
    'gather-extra',
    () => ({
      'prowjob.json': '{}',
      [`${EXTRA}/pods.json.gz`]: gzipSync(POD_LIST),
      [`${EXTRA}/pods/shop_web-a_app.log.gz`]: gzipSync(LOG),
    }),
  ],
  [
    'a Prow run with a packed must-gather',
    () => ({
      'prowjob.json': '{}',
      'artifacts/e2e/gather-must-gather/artifacts/must-gather.tar': readFileSync(tarOf(GATHER)),
    }),
  ],
  ['a cluster-info dump', () => ({ 'dump/shop/pods.json': POD_LIST, 'dump/shop/web-a/logs.txt': DUMPED_LOGS })],
  [
    'a cluster-info dump in one stream',
    () => join(tempFolder({ 'dump.txt': `${POD_LIST}\n${DUMPED_LOGS}` }), 'dump.txt'),
  ],
])('%s gives its pods and their logs', async (_layout, input) => {
  const { bundle } = await open(input());
  const { text: table } = await get(bundle, ['pod/web-a'], { namespace: 'shop', noHeaders: true });
  expect(cells(table)[0]).toMatch(/^web-a \| 1\/2 \| CrashLoopBackOff \| 10 /);
  expect(JSON.parse((await get(bundle, ['pod/web-a'], { namespace: 'shop', output: 'json' })).text)).toMatchObject({
    apiVersion: 'v1',
    kind: 'Pod',
  });
  expect(await whole(logs(bundle, 'web-a', { namespace: 'shop', container: 'app' }))).toBe(LOG);
  expect((await get(bundle, ['pods'], { namespace: 'elsewhere' })).notes).toEqual([
    expect.stringContaining('was not gathered'),
  ]);
});

test('a lone file of objects has no logs, and says so', async () => {
  const { bundle } = await open(join(tempFolder({ 'saved.yaml': yaml(PODS[0]) }), 'saved.yaml'));
  expect((await get(bundle, ['pods'], { output: 'name' })).text).toBe('pod/web-a\n');
  await expect(whole(logs(bundle, 'web-a'))).rejects.toThrow(/was not gathered/);
});

test('a lone file that is empty is named in a warning', async () => {
  const { bundle, warnings } = await open(join(tempFolder({ 'saved.yaml': '' }), 'saved.yaml'));
  await get(bundle, ['pods']);
  expect(warnings).toEqual(['saved.yaml: is empty']);
});

test("an Insights archive's objects without metadata are read", async () => {
  const { bundle, warnings } = await open({
    'config/id': 'x',
    'events/shop.json': JSON.stringify({
      items: [1, 2].map((n) => ({
        namespace: 'shop',
        lastTimestamp: at('11:00:00'),
        reason: 'Failed',
        message: `no ${n}`,
        type: 'Warning',
      })),
    }),
    'config/clusteroperator/operator.openshift.io/etcd/cluster.json':
      '{"apiVersion":"operator.openshift.io/v1","kind":"Etcd","name":"cluster","spec":{}}',
    'config/certificatesigningrequests/csr-1.json':
      '{"TypeMeta":{},"ObjectMeta":{"name":"csr-1"},"Spec":{"Username":"node-1"}}',
  });
  expect(cells((await events(bundle, { noHeaders: true })).text)).toEqual([
    '0s | Warning | Failed | no 1',
    '0s | Warning | Failed | no 2',
  ]);
  expect((await get(bundle, ['etcd,csr'], { output: 'jsonpath={..name} {..username}' })).text).toBe(
    'cluster csr-1 node-1',
  );
  expect(warnings).toEqual([]);
});

test("a sosreport and an installer's bundle give their journals", async () => {
  const line = (program: string) => `Mar 04 11:59:00 node-1 ${program}[7]: hello\n`;
  const sos = await open({
    'sosreport-node-1-2025-03-04-abcdefg/sos_commands/logs/journalctl_--no-pager': line('crio') + line('kubenswrapper'),
  });
  expect(await whole(nodeLogs(sos.bundle, 'kubelet'))).toBe(line('kubenswrapper'));
  const installer = await open({ 'log-bundle-1/bootstrap/journals/bootkube.log': line('bootkube.sh') });
  expect(await whole(nodeLogs(installer.bundle, 'bootkube'))).toBe(line('bootkube.sh'));
});

test("an Insights archive's ConfigMaps are put together from their keys", async () => {
  const { bundle } = await open({
    'config/id': 'x',
    'config/configmaps/openshift-config/limits/cpu': '2',
    'config/configmaps/openshift-config/limits/memory': '1Gi',
  });
  const { text: json } = await get(bundle, ['cm/limits'], { namespace: 'openshift-config', output: 'json' });
  expect(JSON.parse(json)).toMatchObject({ kind: 'ConfigMap', data: { cpu: '2', memory: '1Gi' } });
});

test('a name that is in another namespace is pointed to', async () => {
  const { bundle } = await open(GATHER);
  expect((await get(bundle, ['pod/web-a'], { namespace: 'default' })).errors).toEqual([
    'Error from server (NotFound): pods "web-a" not found. It is in shop; give -n.',
  ]);
});
