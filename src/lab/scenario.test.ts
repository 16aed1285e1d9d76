import { expect, test } from 'vitest';
import { checkDiagnosis, meets } from './scenario.ts';

const finding = (id: string, role = 'cause', name = 'master-1'): any => ({
  id,
  role,
  title: id,
  entities: [{ kind: 'EtcdMember', name }],
});
const FAULT = { description: '', cause: 'etcd/quorum-lost', alsoTrue: ['etcd/peer-unreachable'], victim: 'master-1' };
const CONTROL = { description: 'nothing' };

test.each([
  { injected: FAULT, findings: [finding('etcd/quorum-lost'), finding('etcd/peer-unreachable')], mismatch: undefined },
  {
    injected: FAULT,
    findings: [finding('etcd/peer-unreachable'), finding('etcd/quorum-lost')],
    mismatch: 'expected etcd/quorum-lost',
  },
  { injected: FAULT, findings: [finding('etcd/quorum-lost', 'symptom')], mismatch: 'expected etcd/quorum-lost' },
  {
    injected: FAULT,
    findings: [finding('etcd/quorum-lost', 'cause', 'master-2')],
    mismatch: 'expected it to name master-1',
  },
  {
    injected: FAULT,
    findings: [finding('etcd/quorum-lost'), finding('etcd/slow-disk')],
    mismatch: 'did not expect etcd/slow-disk',
  },
  { injected: CONTROL, findings: [finding('etcd/leader-changes', 'benign')], mismatch: undefined },
  { injected: CONTROL, findings: [finding('etcd/slow-disk')], mismatch: 'expected no cause' },
])('judges a report: $mismatch', ({ injected, findings, mismatch }) => {
  expect(checkDiagnosis({ verdict: 'fault', findings }, injected)).toMatchObject({ matches: !mismatch, mismatch });
});

test.each([
  [0, true],
  [30, true],
  [30.01, false],
  [null, false],
])('%s s meets an objective of 30 s: %s', (seconds, met) => {
  expect(meets({ text: '', measurement: 'seconds', atMost: 30 }, { seconds })).toBe(met);
});
