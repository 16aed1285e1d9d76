import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { plannedReboot } from '../../../test/support/operators.ts';

const ID = 'operator/leader-election-lost';
const LOSS = ['failed to renew lease a/b: timed out waiting for the condition', 'leaderelection lost'];
const twoLosses = () =>
  aCluster()
    .nodes('master-0', 'master-1')
    .log('a/one', '10:03', ...LOSS)
    .log('b/two', '10:03:20', ...LOSS);

test('controllers that lose their leases together are one symptom', async () => {
  const report = await twoLosses().analyze();
  expect(report.only(ID)).toMatchObject({ role: 'symptom', causedBy: [], measurements: { controllers: 2 } });
});

test('it is expected in a control-plane reboot', async () => {
  expect((await plannedReboot(twoLosses(), 'master-0', '10:00', '10:06').analyze()).only(ID).role).toBe('benign');
});

test.each([[['leader election lost']], [['failed to renew lease a/b: context canceled', 'leader election lost']]])(
  'a controller that is told to stop has lost nothing: %s',
  async (lines) => {
    expect(
      (
        await aCluster()
          .log('a/one', '10:03', ...lines)
          .analyze()
      ).only(ID).role,
    ).toBe('benign');
  },
);

test("it explains that pod's crash loop, and no other's", async () => {
  const cluster = aCluster().nodes('n').crashingPod('a/one', 'n', '11:40').crashingPod('a/other', 'n', '11:40');
  const report = await cluster.log('a/one/main/previous', '11:58', ...LOSS).analyze();
  const explained = report.all('workload/crash-loop').filter(({ causedBy }) => causedBy.includes(report.only(ID).key));
  expect(explained.flatMap(({ entities }) => entities.map(({ name }) => name))).toEqual(
    expect.arrayContaining(['one']),
  );
  expect(explained).toHaveLength(1);
});
