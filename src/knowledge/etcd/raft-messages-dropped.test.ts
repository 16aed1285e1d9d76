import { expect, test } from 'vitest';
import { every } from '../../../test/support/cluster.ts';
import { anEtcdCluster, C, etcdOn, zap } from '../../../test/support/raft.ts';

const ID = 'etcd/raft-messages-dropped';

test.each([
  { active: false, role: 'benign' },
  { active: true, role: 'symptom' },
])('five minutes of drops for a peer that is active: $active are $role', async ({ active, role }) => {
  const fields = { 'remote-peer-id': C, 'remote-peer-active': active };
  const dropped = zap('dropped internal Raft message since sending buffer is full (overloaded network)', fields);
  const finding = (
    await anEtcdCluster()
      .log(etcdOn(1), every(10, '11:00', '11:05'), dropped)
      .analyze()
  ).only(ID);
  expect(finding.role).toBe(role);
  expect(finding.title).toContain('master-3');
});
