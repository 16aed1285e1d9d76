import { X509Certificate } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import * as reports from '../../src/browse/reports/index.ts';
import { summarise } from '../../src/browse/reports/summary.ts';
import { tempFolder } from '../support/files.ts';
import { at, cells, GATHER, list, node, object, open, whole, yaml, type Files } from './gather.ts';

const bundleWith = async (files: Files) => (await open({ ...GATHER, ...files })).bundle;

describe('etcd', () => {
  test('keeps 64-bit ids exact, even those that differ only past 53 bits', async () => {
    const status = (id: string) =>
      `{"Endpoint":"e","Status":{"header":{"member_id":${id}},"leader":18446744073709551615,"dbSize":2500000,"dbSizeInUse":1000000}}`;
    const bundle = await bundleWith({
      'etcd_info/endpoint_status.json': `[${status('18446744073709551615')},${status('18446744073709551614')}]`,
    });
    expect((await reports.etcd(bundle, 'status', 'simple')).text).toBe(
      'e, ffffffffffffffff, , 2.5 MB/1.0 MB, 60%, true, false, 0, 0, 0, \ne, fffffffffffffffe, , 2.5 MB/1.0 MB, 60%, false, false, 0, 0, 0, \n',
    );
  });

  test("rounds sizes as Go's humanize does: to a tenth, and then a half to the even number", async () => {
    const status = { Endpoint: 'e', Status: { dbSize: 117_460_000, dbSizeInUse: 116_453_376 } };
    const bundle = await bundleWith({ 'etcd_info/endpoint_status.json': JSON.stringify([status]) });
    expect((await reports.etcd(bundle, 'status', 'simple')).text).toContain('118 MB/116 MB');
  });

  test('tells no alarm from no data', async () => {
    const alarms = async (content: string) =>
      reports.etcd(await bundleWith({ 'etcd_info/alarm_list.json': content }), 'alarm');
    expect((await alarms('{"alarms":[{"memberID":255,"alarm":1}]}')).text).toContain('| ff        | NOSPACE |');
    expect((await alarms('{}')).notes).toEqual(['No alarms were raised.']);
    await expect(alarms('Error: context deadline exceeded\n')).rejects.toThrow(/alarm_list.json: holds no data/);
    await expect(reports.etcd(await bundleWith({}), 'alarm')).rejects.toThrow(/not gathered/);
  });
});

test('alerts are listed by rule or by instance', async () => {
  const alert = (pod: string, state: string, clock: string) => ({
    state,
    activeAt: at(clock),
    labels: { alertname: 'Down', severity: 'warning', pod },
  });
  const rules = [
    {
      type: 'alerting',
      name: 'Down',
      state: 'firing',
      labels: { severity: 'warning' },
      lastEvaluation: at('11:59:30'),
      alerts: [alert('a', 'pending', '11:50:00'), alert('b', 'firing', '10:05:00')],
    },
    { type: 'alerting', name: 'Calm', state: 'inactive', alerts: [] },
    { type: 'recording', name: 'sum' },
  ];
  const bundle = await bundleWith({
    'monitoring/prometheus/rules.json': JSON.stringify({
      data: { groups: [{ name: 'shop', file: '/rules/shop.yaml', rules }] },
    }),
  });
  expect(cells((await reports.alerts(bundle, [], { noHeaders: true })).text)).toEqual([
    'Down | warning | firing | 30s | 2 | 04 Mar 25 10:05 UTC',
    'Calm | inactive | <unknown> | 0 | ----',
  ]);
  expect(
    cells((await reports.alerts(bundle, [], { instances: true, state: ['pending'], noHeaders: true })).text),
  ).toEqual(['Down | warning | pending | 04 Mar 25 11:50 UTC | pod=a']);
  expect((await reports.alertGroups(bundle, [], { filename: 'other.yaml' })).notes).toEqual(['No resources found.']);
});

test('a certificate is judged at the moment of gathering', async () => {
  const pem = rootCertificates[0]!;
  const expiry = Date.parse(new X509Certificate(pem).validTo);
  const data = {
    'tls.crt': btoa(pem),
    'bad.crt': btoa('-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----'),
  };
  const inspect = async (daysAfterExpiry: number, options = {}) => {
    const { bundle, warnings } = await open({
      timestamp: new Date(expiry + daysAfterExpiry * 86_400_000).toISOString(),
      'namespaces/shop/core/secrets.yaml': list('Secret', [object('v1', 'Secret', 'shop/tls', { data })]),
    });
    const records = JSON.parse((await reports.certificates(bundle, ['secrets'], { output: 'json', ...options })).text);
    expect(warnings).toEqual([expect.stringMatching(/^Secret shop\/tls: a certificate in bad.crt cannot be read/)]);
    return records.map((record: any) => record.atGathering);
  };
  expect(await inspect(3)).toEqual(['EXPIRED 3d ago']);
  expect(await inspect(-20, { expiring: 30 * 86_400_000 })).toEqual(['20d left']);
  expect(await inspect(-40, { expiring: 30 * 86_400_000 })).toEqual([]);
});

describe('machine-config', async () => {
  const config = (name: string, files: object[], rest = {}) =>
    object('machineconfiguration.openshift.io/v1', 'MachineConfig', name, {
      spec: {
        config: {
          storage: { files },
          systemd: { units: [{ name: 'a.service', dropins: [{ name: '10.conf', contents: '[Unit]\n' }] }] },
        },
        ...rest,
      },
    });
  const file = (path: string, source: string, compression?: string) => ({
    path,
    contents: { source, ...(compression && { compression }) },
  });
  const bundle = await bundleWith({
    'cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs.yaml': list('MachineConfig', [
      config('old', [file('/etc/a', 'data:,caf%C3%A9%201%0A'), file('/../../../../escape', 'data:,x')]),
      config(
        'new',
        [
          file('/etc/a', `data:;base64,${gzipSync('café 2\n').toString('base64')}`, 'gzip'),
          file('/etc/b', 'https://example.test/b'),
        ],
        { kernelArguments: ['nosmt'] },
      ),
    ]),
  });

  test('extract decodes files and units, and keeps them inside the folder', () => {
    const folder = tempFolder();
    reports.extractMachineConfigs(bundle, ['old'], join(folder, 'out'));
    expect(readdirSync(folder)).toEqual(['out']);
    const read = (path: string) => readFileSync(join(folder, 'out/old', path), 'utf8');
    expect(['storage/files/etc/a', 'storage/files/escape', 'systemd/units/a.service.d/10.conf'].map(read)).toEqual([
      'café 1\n',
      'x',
      '[Unit]\n',
    ]);
  });

  test('compare names what differs, and diff shows it', () => {
    expect(reports.compareMachineConfigs(bundle, ['old', 'new'], false).text).toBe(
      '[*CHANGED] settings.json\n[-REMOVED] storage/files/escape\n[*CHANGED] storage/files/etc/a\n[+ADDED] storage/files/etc/b.source\n',
    );
    const diff = reports.compareMachineConfigs(bundle, ['old', 'new'], true).text;
    expect(diff).toContain('-café 1\n+café 2\n');
    expect(diff).toMatch(/^\+ +"nosmt"/m);
    expect(() => reports.compareMachineConfigs(bundle, ['old', 'neww'], true)).toThrow(
      /"neww" not found. Did you mean new/,
    );
  });
});

test("ovn reads the nodes' annotations, in their old and new shapes", async () => {
  const subnets = (name: string, value: string) => ({
    [`cluster-scoped-resources/core/nodes/${name}.yaml`]: yaml(node(name, { 'k8s.ovn.org/node-subnets': value })),
  });
  const bundle = await bundleWith({
    ...subnets('node-1', '{"default":"10.128.0.0/23"}'),
    ...subnets('node-2', '{"default":["10.129.0.0/23","fd01::/64"],"blue":["10.9.0.0/24"]}'),
  });
  expect(cells((await reports.ovn(bundle, 'subnets', {})).text)).toEqual([
    'HOST/NODE | ROLE | NODE SUBNET',
    'node-1 | worker | 10.128.0.0/23',
    'node-2 | worker | 10.129.0.0/23,fd01::/64',
  ]);
  await expect(reports.ovn(bundle, 'extrainfo', {})).rejects.toThrow(/not an OVN-Kubernetes cluster/);
});

test('haproxy backends lists each route once, and one without servers too', async () => {
  const config =
    'backend be_edge_http:shop:web\n  mode http\n\n  server pod:web-a:web:http:10.128.0.5:8080 10.128.0.5:8080 weight 1\n\n# next\nbackend be_tcp:shop:idle\n  balance source\nbackend be_tcp:openshift-x:y\n';
  const bundle = await bundleWith({
    'ingress_controllers/default/r1/haproxy.config': config,
    'ingress_controllers/default/r2/haproxy.config': config,
  });
  expect(cells((await reports.haproxyBackends(bundle, { output: 'wide', noHeaders: true })).text)).toEqual([
    'shop | web | default | web | http(8080) | edge | 1 | r1,r2',
    'shop | idle | default | passthrough | 0 | r1,r2',
  ]);
});

test('adm upgrade and use read the ClusterVersion', async () => {
  const status = {
    desired: { version: '4.16.4' },
    history: [
      { state: 'Partial', version: '4.16.4' },
      { state: 'Completed', version: '4.16.3' },
    ],
    conditions: [{ type: 'Progressing', status: 'True', message: 'Working towards 4.16.4' }],
    availableUpdates: ['4.16.5', '4.16.10', '4.16.9'].map((version) => ({ version, image: 'i' })),
    conditionalUpdates: [
      { release: { version: '4.17.0' }, conditions: [{ type: 'Recommended', status: 'False', reason: 'Risk' }] },
    ],
  };
  const bundle = await bundleWith({
    'cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml': yaml(
      object('config.openshift.io/v1', 'ClusterVersion', 'version', { status }),
    ),
    'gather.logs': 'error: the server doesn\'t have a resource type "x"\nUnable to connect to the server: EOF\n',
  });
  expect(reports.upgradeStatus(bundle, { newestOnly: true }).text.match(/4\.1\d\.\d+/g)).toEqual([
    '4.16.4',
    '4.16.10',
    '4.16.9',
  ]);
  expect(reports.upgradeStatus(bundle, { includeNotRecommended: true }).text).toMatch(
    /Version: 4.17.0\n.*\n {2}Reason: Risk/,
  );
  expect(await summarise(bundle, {})).toMatch(
    /ClusterVersion : 4.16.3 \(moving to 4.16.4\)\n[^]*GatherErrors {3}: 1, so it may be incomplete/,
  );
});

test.each<Files>([{}, { 'ceph/namespaces/storage/core/pods.yaml': list('Pod', []) }])(
  'ceph replays stored output',
  async (more) => {
    const bundle = await bundleWith({
      ...more,
      'ceph/must_gather_commands/ceph_osd_tree': 'tree\n',
      'ceph/must_gather_commands_json_output/ceph_osd_tree_--format_json-pretty': '{}\n',
    });
    expect(await whole(reports.cephOutput(bundle, ['ceph', 'osd', 'tree']))).toBe('tree\n');
    expect(await whole(reports.cephOutput(bundle, ['ceph', 'osd', 'tree', '--format', 'json']))).toBe('{}\n');
    await expect(reports.cephOutput(bundle, ['ceph', 'osd'])).rejects.toThrow(
      /not gathered. These were:\n {2}ceph osd tree/,
    );
  },
);
