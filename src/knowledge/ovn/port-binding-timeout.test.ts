import { expect, test } from 'vitest';
import { every } from '../../../test/support/cluster.ts';
import { anOvnCluster, NO_BINDING } from '../../../test/support/raft.ts';

const ID = 'ovn/port-binding-timeout';

test.each([
  { times: ['11:00'], phase: 'Running', role: 'benign', status: 'recovered' },
  { times: every(120, '11:00', '11:20'), phase: 'Running', role: 'symptom', status: 'recovered' },
  { times: every(120, '11:00', '11:58'), phase: 'Pending', role: 'symptom', status: 'active' },
])('$times.length timeouts of a pod that is $phase are $role', async ({ times, phase, role, status }) => {
  const report = await anOvnCluster()
    .pod('shop/web', 'a', { status: { phase } })
    .event('Pod/shop/web', times, 'FailedCreatePodSandBox', NO_BINDING)
    .analyze();
  expect(report.only(ID)).toMatchObject({ role, status, entities: [{ name: 'a' }, { name: 'web' }] });
});
