// What signals and diagnoses read out of messages and commands' output, such as systemd's, Ignition's and etcdctl's.
import { expect, test } from 'vitest';
import { aPaste } from '../../test/support/cluster.ts';
import { damaged, expectToBearDamage, fc, runs, slipsIn } from '../../test/support/property.ts';
import { loadKnowledge } from '../engine/knowledge.ts';

const { signals } = await loadKnowledge();
const SAMPLES = [...signals.values()].flatMap(({ samples }) => samples.map(({ line }) => line));

// `analyze` also checks that no diagnosis threw, and that each citation stands on its line.
async function findingsIn(...lines: string[]) {
  const { findings } = await aPaste(...lines).analyze();
  return findings.map(({ id, title, explanation, entities, measurements, next }) => {
    return { id, title, explanation, entities, measurements, next };
  });
}

test("every signal's damaged samples are diagnosed or passed over", async () => {
  const samples = SAMPLES.filter((line) => slipsIn(line).length === 0);
  const lines = fc.array(damaged(...samples), { minLength: 1, maxLength: 12, size: 'max' });
  const property = fc.asyncProperty(lines, async (some) => {
    expect(slipsIn(await findingsIn(...some))).toEqual([]);
  });
  await fc.assert(property, runs(20));
});

const OUTPUTS = [
  `$ ovs-appctl -t nb.ctl cluster/status OVN_Northbound
Name: OVN_Northbound
Server ID: e67c (e67c0000-0000-4000-8000-000000000000)
Status: disconnected from the cluster (election timeout)
Role: candidate
Term: 41
Leader: unknown
Election timer: 4000
Connections: (->1a2b) (->3c4d)
Servers:
    1a2b (1a2b at ssl:10.0.0.2:9643) last msg 90000 ms ago`,
  `$ etcdctl endpoint health
https://10.0.0.1:2379 is healthy: successfully committed proposal: took = 9ms
https://10.0.0.2:2379 is unhealthy: failed to commit proposal: context deadline exceeded
$ etcdctl alarm list
memberID:13803658152347727308 alarm:NOSPACE`,
  `[core@oak ~]$ systemctl status kubelet
× kubelet.service - Kubernetes Kubelet
     Loaded: loaded (/etc/systemd/system/kubelet.service; enabled)
     Active: failed (Result: exit-code) since Tue 2025-03-04 11:57:10 UTC; 3min ago
Mar 04 11:57:10 oak systemd[1]: kubelet.service: Main process exited, code=exited, status=1/FAILURE
Mar 04 11:57:10 oak systemd[1]: Failed to start Kubernetes Kubelet.`,
  `$ ip link show eth0
2: eth0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 qdisc noqueue state UP
$ ping -M do -c 2 -s 500 reg.test
2 packets transmitted, 2 received, 0% packet loss, time 1001ms
$ ping -M do -c 2 -s 1472 reg.test
2 packets transmitted, 0 received, 100% packet loss, time 1001ms`,
  `[core@oak ~]$ df -h
Filesystem      Size  Used Avail Use% Mounted on
/dev/sda4       120G  120G   20K 100% /var`,
  `$ kubectl get events -n shop
LAST SEEN   TYPE      REASON             OBJECT       MESSAGE
20s         Warning   FailedScheduling   pod/cart-0   0/5 nodes are available: 2 Insufficient cpu, 3 node(s) had untolerated taint {dedicated: batch}.`,
];

test("a tool's damaged output is diagnosed or passed over", () =>
  expectToBearDamage(
    OUTPUTS,
    async (text) => {
      const findings = await findingsIn(text);
      return findings.length > 0 ? findings : undefined;
    },
    25,
  ));
