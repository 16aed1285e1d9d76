import { describe, expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';

const ID = 'mco/drain-failed';
const FAILED = 'error: unable to drain node "w-1" due to error: global timeout reached: 2m0s';

test('alone it is inconclusive', async () => {
  const report = await aPaste(FAILED).analyze();
  expect(report.verdict).toBe('inconclusive');
  expect(report.only(ID).entities).toEqual([{ kind: 'Node', name: 'w-1' }]);
});

test('with a refusal, the budget is reported instead', async () => {
  const report = await aPaste(
    `error when evicting pod "db-0": Cannot evict pod as it would violate the pod's disruption budget.`,
    FAILED,
  ).analyze();
  expect(report.findings.map(({ id }) => id)).toEqual(['mco/drain-blocked-by-pdb']);
});

describe('a drain that the machine-config daemon gave up on', () => {
  const gaveUp = (node: string) =>
    `failed to drain node: ${node} after 1 hour. Please see machine-config-controller logs for more information`;
  const daemon = (state: string, reason = '') => ({
    metadata: {
      annotations: {
        'machineconfiguration.openshift.io/state': state,
        'machineconfiguration.openshift.io/reason': reason,
      },
    },
    spec: { unschedulable: state !== 'Done' },
  });
  const pool = (...nodes: string[]) => {
    const message = nodes.map((node) => `Node ${node} is reporting: "${gaveUp(node)}"`).join(', ');
    const reason = `${nodes.length} nodes are reporting degraded status on sync`;
    return {
      apiVersion: 'machineconfiguration.openshift.io/v1',
      kind: 'MachineConfigPool',
      metadata: { name: 'worker' },
      status: { conditions: [condition('NodeDegraded', 'True', '11:30', reason, message)] },
    };
  };
  const down = (since: string) => ({
    status: {
      conditions: [condition('Ready', 'Unknown', since, 'NodeStatusUnknown', 'Kubelet stopped posting node status.')],
    },
  });
  const stuck = () =>
    aCluster()
      .nodes('master-0', 'w-3')
      .node('w-1', daemon('Degraded', gaveUp('w-1')))
      .node('w-2', daemon('Degraded', gaveUp('w-2')))
      .object(pool('w-1', 'w-2'));

  test('is one cause for all its nodes, from an hour before the report', async () => {
    const report = await stuck().analyze();
    expect(report.only(ID)).toMatchObject({ role: 'cause', title: 'The drains of 2 nodes failed: w-1 and w-2' });
    expect(Date.parse(report.only(ID).start!)).toBe(Date.parse(at('10:30')));
    expect(report.causesOf(report.only('mco/pool-degraded'))).toEqual([ID]);
    expect(report.coverage.notGathered).toContain("the machine-config controller's log");
  });

  test('is found from the pool alone', async () => {
    const report = await aCluster().object(pool('w-1', 'w-2')).analyze();
    expect(report.only(ID).entities.map(({ name }) => name)).toEqual(['w-1', 'w-2']);
  });

  test.each(['10:00', '11:40'])('leads, apart from another node that is down since %s', async (since) => {
    const message =
      'error MachineConfigPool worker is not ready, retrying. Status: (pool degraded: true total: 3, ready 0, updated: 0, unavailable: 3)';
    const report = await stuck()
      .node('w-3', down(since))
      .operator('machine-config', condition('Degraded', 'True', '11:45', 'RequiredPoolsFailed', message))
      .analyze();
    expect(report.causes).toEqual([ID, 'node/not-ready']);
    expect(report.causesOf(report.only('operator/degraded'))).toEqual(['mco/pool-degraded']);
  });

  test.each([
    ['10:20', ['node/not-ready']],
    ['10:35', ['node/not-ready']],
    ['11:40', []],
  ])('its own node, down since %s, gives it the causes %j', async (since, causes) => {
    const report = await stuck().node('w-1', down(since)).analyze();
    const drains = report.findings.filter(({ id }) => id === ID);
    expect(Object.fromEntries(drains.map((each) => [each.title, report.causesOf(each)]))).toEqual({
      'The drain of w-1 failed': causes,
      'The drain of w-2 failed': [],
    });
  });

  test.each([
    ['w-1', ['workload/stuck-terminating']],
    ['w-3', []],
  ])('a pod stuck on %s gives it the causes %j', async (node, causes) => {
    const metadata = { deletionTimestamp: at('10:50'), finalizers: ['a.test/hold'] };
    const report = await stuck().pod('shop/db-0', node, { metadata }).analyze();
    expect(report.causesOf(report.only(ID))).toEqual(causes);
  });

  const CONTROLLER = 'openshift-machine-config-operator/machine-config-controller-5d78c9869d-b7x9k';
  const REFUSED = `error when evicting pods/"db-0" -n "shop" (will retry after 5s): Cannot evict pod as it would violate the pod's disruption budget.`;

  test('yields to a budget that still refuses', async () => {
    const report = await stuck().pod('shop/db-0', 'w-1').log(CONTROLLER, ['11:50', '11:59'], REFUSED).analyze();
    expect(report.causes).toEqual(['mco/drain-blocked-by-pdb']);
  });

  test('does not yield to one that let its pod go', async () => {
    const cluster = stuck().log(CONTROLLER, '10:31', REFUSED).log(CONTROLLER, '10:32', 'Evicted pod shop/db-0');
    expect((await cluster.analyze()).causes).toEqual([ID]);
  });

  test('is not found on a node that has since been updated', async () => {
    const report = await aCluster()
      .node('w-1', daemon('Done', gaveUp('w-1')))
      .analyze();
    expect(report.findings.map(({ id }) => id)).not.toContain(ID);
  });

  test.each([
    [2, 'symptom'],
    [0, 'benign'],
  ])('beside a drain that goes on, an operator that counts %i degraded nodes is %s', async (count, role) => {
    const message = `error required MachineConfigPool worker is not ready, retrying. Status: (total: 3, ready 0, updated: 0, unavailable: 3, degraded: ${count})`;
    const report = await (count > 0 ? stuck() : aCluster())
      .node('w-3', daemon('Working'))
      .operator('machine-config', condition('Degraded', 'True', '11:59', 'RequiredPoolsFailed', message))
      .analyze();
    expect(report.only('operator/degraded').role).toBe(role);
    expect(report.only('node/planned-reboot').benignBecause).toContain('does not show since when');
  });
});
