import { expect, test } from 'vitest';
import { every } from '../../../test/support/cluster.ts';
import { anOvnCluster, NO_BINDING, ovnkubeOn } from '../../../test/support/raft.ts';

const ID = 'ovn/controller-stalled';

const stalled = (container: string, ms: number) =>
  anOvnCluster().log(
    ovnkubeOn('a', container),
    '11:10',
    `Unreasonably long ${ms}ms poll interval (${ms - 9}ms user, 3ms system)`,
  );

test.each([
  { container: 'ovn-controller', ms: 90_000, role: 'cause' },
  { container: 'ovn-controller', ms: 2500, role: 'benign' },
  { container: 'sbdb', ms: 90_000, role: 'symptom' },
])('$ms ms in $container is $role', async ({ container, ms, role }) => {
  const report = await stalled(container, ms).analyze();
  expect(report.only(ID)).toMatchObject({ role, variant: 'busy', measurements: { longestPollMs: ms } });
});

test.each([
  { from: '11:03', causes: [ID] },
  { from: '11:30', causes: [] },
])('a stall from 11:00 to 11:10 explains timeouts from $from: $causes', async ({ from, causes }) => {
  const report = await stalled('ovn-controller', 600_000)
    .pod('shop/web', 'a')
    .event('Pod/shop/web', every(120, from, '11:40'), 'FailedCreatePodSandBox', NO_BINDING)
    .analyze();
  expect(report.causesOf(report.only('ovn/port-binding-timeout'))).toEqual(causes);
});
