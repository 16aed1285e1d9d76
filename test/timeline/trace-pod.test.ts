import { expect, test } from 'vitest';
import { traceAllPods } from '../../src/timeline/trace/all-pods.ts';
import { trace } from '../../src/timeline/trace/trace.ts';
import { faultline } from '../support/cli.ts';
import { aCluster, aPaste, at, condition, type TestCluster, type TestInput } from '../support/cluster.ts';
import { anOvnCluster, ovnkubeOn } from '../support/raft.ts';
import {
  addFinished,
  addStarted,
  ANNOTATED,
  CLAIMED,
  expectCitationsToHold,
  onDisk,
  outline,
  sandbox,
} from './support.ts';

const POD = 'Pod/shop/web-1';
const AGENT = ovnkubeOn('a', 'ovnkube-controller');
const CHASSIS = ovnkubeOn('a', 'ovn-controller');
const traced = (input: TestInput, name = 'web-1') => trace('pod', name, onDisk(input));

function withPod(cluster: TestCluster, started: string, ready: string, restartCount = 0, path = 'shop/web-1') {
  const containerStatuses = [
    { name: 'main', ready: true, restartCount, state: { running: { startedAt: at(started) } } },
  ];
  const conditions = [condition('PodScheduled', 'True', '10:00:01'), condition('Ready', 'True', ready)];
  return cluster.pod(path, 'a', {
    metadata: { creationTimestamp: at('10:00') },
    status: { conditions, containerStatuses },
  });
}

const pending = () =>
  anOvnCluster().pod('shop/web-1', 'a', {
    metadata: { creationTimestamp: at('10:00') },
    status: {
      phase: 'Pending',
      conditions: [condition('PodScheduled', 'True', '10:00:01'), condition('Ready', 'False', '10:00:01')],
      containerStatuses: [{ name: 'main', state: { waiting: { reason: 'ContainerCreating' } } }],
    },
  });

const healthy = () =>
  withPod(anOvnCluster(), '10:00:09', '10:00:19')
    .log(AGENT, '10:00:01.100', ANNOTATED)
    .log(AGENT, '10:00:01.200', '[shop/web-1] addLogicalPort took 1ms')
    .log(AGENT, '10:00:01.500', addStarted())
    .log(CHASSIS, '10:00:01.600', CLAIMED)
    .log(CHASSIS, '10:00:01.700', 'Setting lport shop_web-1 ovn-installed in OVS')
    .log(AGENT, '10:00:02', addFinished())
    .event(POD, '10:00:08', 'Pulled', 'Successfully pulled image "web"');

test('a healthy pod has every step, each with its delay and a citation that holds', async () => {
  const inputs = onDisk(healthy());
  const { steps, node } = await trace('pod', 'shop/web-1', inputs);
  expect(node).toBe('a');
  expect(outline(steps)).toEqual([
    'created reached',
    'scheduled reached 1',
    'annotation reached 0.1',
    'logical port reached 0.1',
    'CNI ADD reached 0.5',
    'port claimed reached 0.1',
    'ovn-installed reached 0.1',
    'network ready reached 0.3',
    'pulled reached 6',
    'started reached 1',
    'ready reached 10',
  ]);
  expectCitationsToHold(inputs[0]!, steps);
});

test('an earlier pod of the same name and a later claim of the same port are left out', async () => {
  const noisy = healthy()
    .log(AGENT, '09:00', addStarted(sandbox('b')))
    .log(CHASSIS, '11:00', CLAIMED);
  expect(outline((await traced(noisy)).steps)).toEqual(outline((await traced(healthy())).steps));
});

test('the step that holds a pod up is missing, with restarts on its own node alongside', async () => {
  const cluster = pending()
    .log(AGENT, '09:59', 'idle')
    .log(AGENT, '10:00:02', addStarted())
    .log(AGENT, '10:00:32', addFinished('timed out waiting for annotations'))
    .log(AGENT, '10:00:40', 'Starting the node network controller manager, Mode: full')
    .log(ovnkubeOn('b', 'ovnkube-controller'), '10:00:41', 'Starting the node network controller manager, Mode: full');
  const { steps, alongside } = await traced(cluster);
  expect(outline(steps).slice(2)).toEqual(['CNI ADD reached 1', 'annotation missing', 'CNI ADD failed 30']);
  expect(alongside.map(({ what }) => what)).toEqual(['ovnkube in ovnkube-node-a started']);
});

test('a step is not missing where the log begins later, nor for a pod that is gone', async () => {
  const late = await traced(pending().log(AGENT, ['11:00', '11:30'], 'idle'));
  expect(outline(late.steps).slice(2)).toEqual(['started missing']);
  const gone = anOvnCluster()
    .event(POD, '10:00', 'Scheduled', 'Successfully assigned shop/web-1 to a', { source: { host: 'a' } })
    .log(AGENT, ['09:00', '11:00'], 'idle');
  expect(outline((await traced(gone)).steps)).toEqual(['scheduled reached']);
});

test('a restart hours later is not a late start', async () => {
  const cluster = withPod(aCluster().nodes('a'), '11:30', '11:31', 1)
    .event(POD, '10:00:01', 'Scheduled', 'Successfully assigned shop/web-1 to a')
    .event(POD, '10:00:03', 'AddedInterface', 'Add eth0 [10.128.0.9/23]');
  expect(outline((await traced(cluster)).steps).slice(-2)).toEqual(['started reached', 'ready reached']);
});

test('a slow pull is late, and a failed try is shown before it', async () => {
  const cluster = withPod(aCluster().nodes('a'), '10:20:01', '10:20:02')
    .event(POD, '10:01:01', 'Failed', 'Failed to pull image "web": i/o timeout')
    .event(POD, '10:20:01', 'Pulled', 'Successfully pulled image "web"');
  expect(outline((await traced(cluster)).steps).slice(2, 4)).toEqual(['pulled failed 60', 'pulled reached 1200 LATE']);
});

test("a pod on the host's network has no network steps", async () => {
  const cluster = withPod(anOvnCluster(), '10:00:02', '10:00:03').object({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { namespace: 'shop', name: 'web-1' },
    spec: { hostNetwork: true },
  });
  const { steps } = await traced(cluster);
  expect(steps.map(({ name }) => name)).toEqual(['created', 'scheduled', 'pulled', 'started', 'ready']);
});

test('a paste without a year keeps its times, and a credential is not quoted', async () => {
  const secret = 'sha256~0123456789abcdefghijklmnopqrstuvwxyzABCDEFG';
  const result = await traced(
    aPaste(
      `I0304 10:00:00.000000 1 cni.go:1] ${addStarted()}`,
      `I0304 10:00:30.000000 1 cni.go:1] ${addFinished(`refused Authorization: Bearer ${secret}`)}`,
    ),
  );
  expect(result.steps.flatMap(({ time }) => time ?? [])).toEqual(['--03-04T10:00:00.000Z', '--03-04T10:00:30.000Z']);
  expect(JSON.stringify(result)).not.toContain(secret.slice(10));
});

test.each([
  ['web-2', 'no pod web-2. Did you mean web-1?'],
  ['web-1', 'Give one of bar/web-1 and shop/web-1'],
  ['other/web-1', 'other has no pod web-1. There is bar/web-1 and shop/web-1'],
])('the name %s gets a way out', async (name, message) => {
  await expect(traced(aCluster().pod('shop/web-1', 'a').pod('bar/web-1', 'a'), name)).rejects.toThrow(message);
});

test('all pods give percentiles per step, the slowest and the stuck', async () => {
  const cluster = pending();
  for (let index = 1; index <= 10; index++) withPod(cluster, '10:00:02', `10:00:${12 + index}`, 0, `app/p${index}`);
  const { steps, slowest } = await traceAllPods(onDisk(cluster), { top: 2, namespace: 'app' });
  const { stuck } = await traceAllPods(onDisk(cluster));
  expect(steps.find(({ name }) => name === 'ready')).toMatchObject({
    pods: 10,
    p50Seconds: 15,
    p90Seconds: 19,
    maxSeconds: 20,
  });
  expect(slowest.map(({ pod, seconds }) => [pod.name, seconds])).toEqual([
    ['p10', 22],
    ['p9', 21],
  ]);
  expect(stuck.map(({ pod }) => pod.name)).toEqual(['web-1']);
});

test('the text has one row for a step that keeps failing, and one line for all that are not recorded', async () => {
  const { stdout } = await faultline(['trace', 'pod', 'checkout-5f6d7c8b9d-t8nrw', 'samples/must-gather']);
  expect(stdout.match(/^.{11}ready .*/gm)).toEqual([expect.stringContaining('MISSING')]);
  expect(stdout).toMatch(/failed at 11:25:40 \(.*events\.yaml:\d+\): BackOff/);
  expect(stdout.match(/.*not recorded, but.*/g)).toEqual([expect.stringMatching(/^scheduled, CNI ADD, /)]);
});
