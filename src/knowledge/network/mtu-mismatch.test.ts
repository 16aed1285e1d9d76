import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';
import { failedPull } from '../../../test/support/outcome.ts';

const ID = 'network/mtu-mismatch';
const link = (name, mtu, flags = 'UP,LOWER_UP') => `2: ${name}: <BROADCAST,${flags}> mtu ${mtu} qdisc noqueue`;
const ping = (size, received) => [
  `$ ping -M do -c 2 -s ${size} 10.0.0.9`,
  `PING 10.0.0.9 (10.0.0.9) ${size}(${size + 28}) bytes of data.`,
  `2 packets transmitted, ${received} received, ${100 - 50 * received}% packet loss, time 1001ms`,
];

test.each([
  ['VXLAN over an equal uplink', ['$ ip link', link('ens3', 1450), link('flannel.1', 1450)], true],
  ['Geneve with 50 bytes to spare', ['$ ip link', link('br-ex', 1500), link('ovn-k8s-mp0', 1450)], true],
  ['a setting above the uplink', ['$ ip link', link('eth0', 1400), '$ cat subnet.env', 'FLANNEL_MTU=1450'], true],
  [
    "the network operator's setting",
    ['$ oc get network.operator cluster -o yaml | grep mtu', '    mtu: 8901', '$ ip link', link('ens5', 1500)],
    true,
  ],
  ['a large ping that is lost', [...ping(1300, 2), ...ping(1472, 0)], true],
  [
    'the plugin refusing',
    [
      'F0304 10:00:00.000000 1 ovnkube.go:130] MTU (1400) of network interface br-ex is too small for specified overlay MTU (1458)',
    ],
    true,
  ],
  ['an overlay that fits', ['$ ip link', link('ens3', 1500), link('tun0', 1450)], false],
  ['a device that is down', ['$ ip link', link('ens3', 1400), link('tunl0', 1480, 'NOARP')], false],
  ['a host that answers no ping', [...ping(56, 0), ...ping(1472, 0)], false],
  [
    'a ping above the own MTU',
    ['$ ping -M do -s 1472 10.0.0.9', 'ping: local error: message too long, mtu=1400'],
    false,
  ],
  ['a stall without numbers', [failedPull('net/http: TLS handshake timeout')], false],
])('%s', async (_, lines, isCause) => {
  expect((await aPaste(...lines).analyze()).causes.includes(ID)).toBe(isCause);
});

test.each([
  ['net/http: TLS handshake timeout', [ID]],
  ['dial tcp 10.0.0.9:443: i/o timeout', []],
])('a pull that ends in %s is explained by %j', async (error, causes) => {
  const report = await aPaste(failedPull(error), ...ping(1300, 2), ...ping(1472, 0)).analyze();
  expect(report.causesOf(report.only('image/pull-failed'))).toEqual(causes);
});

test("the plugin's taint names the node", async () => {
  const taints = [{ key: 'k8s.ovn.org/mtu-too-small', effect: 'NoSchedule' }];
  const report = await aCluster().node('a', { spec: { taints } }).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', entities: [{ name: 'a' }] });
});
