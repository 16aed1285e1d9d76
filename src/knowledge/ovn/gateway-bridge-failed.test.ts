import { expect, test } from 'vitest';
import { aPaste } from '../../../test/support/cluster.ts';
import { anOvnCluster, ovnkubeOn } from '../../../test/support/raft.ts';

const ID = 'ovn/gateway-bridge-failed';

test('a fatal line about br-ex is deeper than the crash loop', async () => {
  const report = await anOvnCluster()
    .crashingPod('openshift-ovn-kubernetes/ovnkube-node-a', 'a', '11:00', {}, 'ovnkube-node')
    .log(
      ovnkubeOn('a', 'ovnkube-node', 'previous'),
      '11:58',
      'error looking up gw interface: "br-ex", error: Link not found',
    )
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.causesOf(report.only('ovn/controller-down'))).toEqual([ID]);
});

const FAILED = 'Mar 04 10:00:00 w1 configure-ovs.sh[14]: ERROR: Unable to find default gateway interface';
const BUILT = 'Mar 04 10:05:00 w1 systemd[1]: Finished Configures OVS with proper host networking configuration.';

test.each([
  { lines: [FAILED], found: [{ role: 'cause', entities: [{ name: 'w1' }] }] },
  { lines: [FAILED, BUILT], found: [{ role: 'benign' }] },
  { lines: ['  echo "ERROR: Unable to find default gateway interface"'], found: [] },
  { lines: ['ovs-vsctl: no port named br-ex'], found: [] },
])('$lines', async ({ lines, found }) => {
  expect((await aPaste(...lines).analyze()).all(ID)).toMatchObject(found);
});
