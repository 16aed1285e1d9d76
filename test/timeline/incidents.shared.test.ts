import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { raft } from '../../src/timeline/raft/raft.ts';
import { timeline } from '../../src/timeline/timeline.ts';
import { traceAllPods } from '../../src/timeline/trace/all-pods.ts';
import { trace } from '../../src/timeline/trace/trace.ts';
import { lacksShared, SHARED, sharedSet } from '../support/shared-data.js';
import { expectCitationsToHold } from './support.ts';

const incident = (name: string) => [join(SHARED, 'incidents', name, 'input')];
const clock = (stamp: string | null | undefined) => stamp?.slice(11, 19);

describe.skipIf(lacksShared)('the founding incidents (needs ../shared)', () => {
  test('the pod trace shows the ADD, the late annotation, the failure and the claim', async () => {
    const inputs = incident('upgrade-pod-creation');
    const { steps } = await trace('pod', 'installer-8-ci-op-b8s8c7wc-8929c-wgbsn-master-2', inputs);
    const step = (name: string, state = 'reached') => steps.find((each) => each.name === name && each.state === state)!;
    expect(clock(step('CNI ADD').time)).toBe('13:58:06');
    expect(step('annotation')).toMatchObject({ delaySeconds: expect.closeTo(24.5, 1), after: 'CNI ADD', late: true });
    expect(step('CNI ADD', 'failed').delaySeconds).toBeCloseTo(30, 0);
    expect(clock(step('port claimed').time)).toBe('13:58:57');
    expectCitationsToHold(inputs[0]!, steps);
  });

  test('raft shows the slow election, and the two later ones apart', async () => {
    const { groups } = await raft(incident('ovsdb-election-slow'));
    const { restarts, leaderless } = groups.find(({ name }) => name === 'OVN_Northbound')!;
    const { peers, leader } = restarts[0]!;
    expect([peers[0], leader, peers.at(-1)].map((each) => Math.round(each!.seconds!))).toEqual([63, 65, 87]);
    expect(leaderless.map(({ seconds, objective }) => [Math.round(seconds!), objective])).toEqual([
      [65, 'missed'],
      [11, 'met'],
      [15, 'met'],
    ]);
  });

  test('the timeline shows the blip apart from the long spell', async () => {
    const { findings, intervals } = await timeline(incident('apiserver-degraded-in-upgrade'));
    const blip = findings.find(({ id }) => id === 'etcd/brief-unavailability');
    expect([clock(blip?.start), blip?.seconds]).toEqual(['19:50:08', 13]);
    const thatDay = intervals.filter(({ lane, start }) => lane === 'operators' && start.startsWith('2020-06-25'));
    expect(thatDay.map(({ start, end }) => [clock(start), clock(end)])).toEqual([['20:12:58', '20:36:54']]);
  });

  test('real pods trace from end to end', { timeout: 120_000 }, async () => {
    const inputs = [sharedSet('mg-gcp-ovn')];
    const all = await traceAllPods(inputs);
    expect(all.steps.filter(({ pods }) => pods > 100)).toHaveLength(10);
    const { steps } = await trace('pod', 'console-bf6f6f7f6-lk9bc', inputs);
    expect(steps.filter(({ state, time }) => state === 'reached' && time)).toHaveLength(11);
    expectCitationsToHold(inputs[0]!, steps);
  });
});
