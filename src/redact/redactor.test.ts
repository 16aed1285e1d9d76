import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { base64, redact, redactAll } from '../../test/redact/support.ts';
import { tempFolder } from '../../test/support/files.ts';
import { lacksPrograms } from '../../test/support/programs.ts';
import { Survey } from './redactor.ts';

describe('addresses', () => {
  test.each([
    [
      '10.0.7.2 is ip-10-0-7-2.ec2.internal, NODE_ip_10_0_7_2_IP',
      '10.1.4.2 is ip-10-1-4-2.ec2.internal, NODE_ip_10_1_4_2_IP',
    ],
    [
      '10.128.0.5 has 0a:58:0a:80:00:05; 5.0.128.10.in-addr.arpa',
      '10.1.0.5 has 0a:58:0a:01:00:05; 5.0.1.10.in-addr.arpa',
    ],
    ['10.128.0.0/14 holds 10.130.2.0/23 and 10.130.3.9', '10.4.0.0/14 holds 10.6.2.0/23 and 10.6.3.9'],
    ['192.168.1.20:6443 and 203.0.113.9:443', '10.1.1.20:6443 and 240.0.64.9:443'],
    ['a%2010.0.0.4%3A80 "b\\n10.0.0.4" br-ex_10.0.0.4', 'a%2010.1.0.4%3A80 "b\\n10.1.0.4" br-ex_10.1.0.4'],
    ['link 52:54:00:AB:cd:01, mac:52:54:00:ab:cd:01', 'link 02:00:00:00:00:01, mac:02:00:00:00:00:01'],
    ['[fd2e:6f44:5dd8::14]:6443: in fd2e:6f44:5dd8::/64', '[fdff:1:4000::14]:6443: in fdff:1:4000::/64'],
    ['addr:2001:db8::5: refused', 'addr:3fff:1::5: refused'],
  ])('%s', (text, expected) => {
    expect(redact(text)).toBe(expected);
  });

  test.each([
    '127.0.0.1 0.0.0.0/0 169.254.169.2 255.255.255.0 10.0.0.0/8 172.30.0.1:443 10.96.0.10 100.64.0.3',
    '[::1]:53 [fd02::1]:443 ff02::2 ff:ff:ff:ff:ff:ff',
    'version 4.18.0.1, v1.2.3.4, 5.14.0-427.40.1.el9, OID 1.3.6.1.4.1.311',
    '2024-10-24-13-14-59 12:34:56.789 std::bad_alloc AB:CD:EF:01:23:45:67:89:AB:CD',
  ])('%s stays', (text) => {
    expect(redact(text)).toBe(text);
  });
});

describe('names', () => {
  const CLUSTER =
    'server: https://api-int.ocp4.plant.acme.com:6443\nnodeName: rack7-master-a.ocp4.plant.acme.com\nnodeName: zeus\n';

  test.each([
    ['api.ocp4.plant.acme.com', 'api.name1.name2.domain1.example'],
    ['oauth-openshift.apps.ocp4.plant.acme.com', 'oauth-openshift.apps.name1.name2.domain1.example'],
    ['etcd-rack7-master-a.ocp4.plant.acme.com.yaml', 'etcd-master-h1.name1.name2.domain1.example.yaml'],
    ['RACK7-MASTER-A and zeus, not zeuses', 'master-h1 and node-h2, not zeuses'],
    ['NODE_rack7_master_a_ocp4_plant_acme_com_IP', 'NODE_master_h1_name1_name2_domain1_example_IP'],
    ['https://vault.other.co.uk/v1', 'https://name3.sub.domain2.example/v1'],
    [base64('connect to zeus now'), base64('connect to node-h2 now')],
  ])('%s becomes %s', (text, expected) => {
    expect(redactAll(text, CLUSTER)[0]).toBe(expected);
  });

  test("a node's name is not seen in the name of an OVN pod", () => {
    expect(redact('master-0 runs ovnkube-master-0')).toBe('master-h1 runs ovnkube-master-0');
  });

  test("a table's columns stay in place", () => {
    const table = 'NAME                  STATE     IP           AGE\nshop-x7k2p-master-0             10.128.0.5   2d\n';
    expect(redact(table).split('\n')[1]).toBe('cluster1-master-0               10.1.0.5     2d');
  });

  test('hosts that are called after the cluster stay tied to their machine set', () => {
    const [text] = redactAll(
      'shop-x7k2p-worker-a has nodeName: shop-x7k2p-worker-a-8hj4x',
      'infrastructureName: shop-x7k2p',
    );
    expect(text).toBe('cluster1-worker-a has nodeName: cluster1-worker-a-8hj4x');
  });

  test('the name of the cluster is recognised in the names of its machines and static pods', () => {
    expect(redact('etcd-shop-x7k2p-master-0 and shop-x7k2p-worker-a-8hj4x')).toBe(
      'etcd-cluster1-master-0 and cluster1-worker-a-8hj4x',
    );
  });

  test.each([
    'Mar 04 10:00:00 edge7 kubelet[12]: started',
    'NAME    STATUS   ROLES    AGE   VERSION\nedge7   Ready    worker   2d    v1.29.1',
    'cart-1   1/1   Running   0   2d   <none>   edge7   <none>   <none>',
    'Error getting node "edge7": not found',
    `kind: Node\nmetadata:\n  labels:\n${'      a: b\n'.repeat(300)}  name: edge7\n`,
  ])('a host is recognised by its surroundings, %#', (text) => {
    expect(redact(text)).toMatch(/^(?![^]*edge7)[^]*node-h1/);
  });

  test.each([
    'https://quay.io/v2/ registry.redhat.io operators.coreos.com deploymentconfigs.apps.openshift.io',
    'https://cart.shop.svc.cluster.local:8443 java.net.SocketException reflector.go:12 https://sts.amazonaws.com',

    'nodeName: master\nthe master node status is unknown; hostname: prometheus-k8s-0',
  ])('%s stays', (text) => {
    expect(redact(text)).toBe(text);
  });
});

describe.skipIf(lacksPrograms('openssl'))('certificates', () => {
  test('get stand-ins, lose what identifies them, and keep their dates and lines', () => {
    const request =
      'req -x509 -newkey rsa:2048 -nodes -keyout key -subj /CN=system:node:edge7 -addext subjectAltName=DNS:edge7,IP:10.0.0.4';
    const pem = execFileSync('openssl', request.split(' '), { cwd: tempFolder(), encoding: 'utf8', stdio: 'pipe' });
    const redacted = redact(pem);
    const [before, after] = [new X509Certificate(pem), new X509Certificate(redacted)];
    expect(after.subject).toBe('CN=system:node:node-h1');
    expect(after.subjectAltName).toBe('DNS:node-h1, IP Address:10.1.0.4');
    expect([after.validTo, after.serialNumber]).toEqual([before.validTo, '01']);
    expect(redacted.split('\n')).toHaveLength(pem.split('\n').length);
  });
});

test('a text that has changed since the survey is searched again', () => {
  const filler = 'nothing to see here\n'.repeat(100);
  const survey = new Survey();
  survey.read(`${filler}greeting: hunter two`);
  expect(survey.redactor()(`${filler}password: hunter two`)).toBe(`${filler}password: REDACTED`);
});

test('a cluster whose name has a dot gets a stand-in', () => {
  expect(redact('cluster.x-k8s.io/cluster-name: shop-7.eu\n')).toBe('cluster.x-k8s.io/cluster-name: cluster1\n');
});
