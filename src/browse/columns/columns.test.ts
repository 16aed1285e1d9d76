import { expect, test } from 'vitest';
import { CLUSTER_COLUMNS } from './cluster.ts';
import { NETWORK_COLUMNS } from './network.ts';
import { OPENSHIFT_COLUMNS } from './openshift.ts';
import { POD_COLUMNS } from './pods.ts';
import { STORAGE_COLUMNS } from './storage.ts';
import { WORKLOAD_COLUMNS } from './workloads.ts';

const ALL = { ...CLUSTER_COLUMNS, ...NETWORK_COLUMNS, ...OPENSHIFT_COLUMNS, ...STORAGE_COLUMNS, ...WORKLOAD_COLUMNS };

const up = { ready: true, started: true, state: { running: {} } };
const waiting = (reason: string) => ({ state: { waiting: { reason } } });
const ended = (terminated: object) => ({ state: { terminated } });
const holds = (type: string, status = 'True', reason = '') => ({ conditions: [{ type, status, reason }] });
const inits = [{ name: 'one' }, { name: 'two' }];
const deleted = { deletionTimestamp: '2025-03-04T12:00:00Z' };

test.each<[string, any, any?, any?]>([
  ['0/2 Pending 0', { phase: 'Pending' }],
  ['0/2 SchedulingGated 0', { phase: 'Pending', ...holds('PodScheduled', 'False', 'SchedulingGated') }],
  ['0/2 Evicted 0', { phase: 'Failed', reason: 'Evicted' }],
  ['0/2 ImagePullBackOff 0', { containerStatuses: [waiting('ImagePullBackOff'), ended({ reason: 'Error' })] }],
  ['1/2 Signal:9 0', { containerStatuses: [up, ended({ exitCode: 137, signal: 9 })] }],
  ['1/2 ExitCode:3 0', { containerStatuses: [up, ended({ exitCode: 3 })] }],
  ['1/2 NotReady 0', { containerStatuses: [ended({ reason: 'Completed' }), up] }],
  [
    '0/2 Init:1/2 0',
    { initContainerStatuses: [ended({ exitCode: 0 }), up], containerStatuses: [waiting('PodInitializing')] },
    inits,
  ],
  ['0/2 Init:0/2 0', { initContainerStatuses: [waiting('PodInitializing'), waiting('PodInitializing')] }, inits],
  [
    '0/2 Init:CrashLoopBackOff 4',
    { initContainerStatuses: [{ ...waiting('CrashLoopBackOff'), restartCount: 4 }] },
    inits,
  ],
  [
    '2/2 Running 0',
    {
      phase: 'Running',
      initContainerStatuses: [{ ...ended({ exitCode: 0 }), restartCount: 4 }],
      containerStatuses: [up, up],
    },
    inits,
  ],
  [
    '3/3 Running 1',
    {
      phase: 'Running',
      initContainerStatuses: [{ name: 'side', ...up, restartCount: 1 }],
      containerStatuses: [up, up],
    },
    [{ name: 'side', restartPolicy: 'Always' }],
  ],
  ['2/2 Terminating 0', { phase: 'Running', containerStatuses: [up, up] }, [], deleted],
  ['0/2 Completed 0', { phase: 'Succeeded', containerStatuses: [ended({ reason: 'Completed' })] }, [], deleted],
  ['0/2 Unknown 0', { phase: 'Running', reason: 'NodeLost' }, [], deleted],
])('a pod reads %s', (expected, status, initContainers = [], metadata = {}) => {
  const pod = { metadata, spec: { containers: [{}, {}], initContainers }, status };
  expect(
    POD_COLUMNS.slice(1, 4)
      .map(({ cell }) => cell(pod, undefined))
      .join(' '),
  ).toBe(expected);
});

test.each<[string, string, any, string]>([
  ['services', 'External-IP', { spec: { type: 'LoadBalancer' } }, '<pending>'],
  ['endpoints', 'Endpoints', { subsets: [{ addresses: [{ ip: 'fd00::1' }], ports: [{ port: 80 }] }] }, '[fd00::1]:80'],
  ['jobs.batch', 'Completions', { spec: { parallelism: 3 }, status: { succeeded: 1 } }, '1/1 of 3'],
  ['jobs.batch', 'Status', { status: holds('Failed') }, 'Failed'],
  [
    'persistentvolumeclaims',
    'Access Modes',
    { status: { accessModes: ['ReadWriteMany', 'ReadWriteOnce'] } },
    'RWO,RWX',
  ],
  ['persistentvolumes', 'Status', { metadata: deleted, status: { phase: 'Bound' } }, 'Terminating'],
  ['certificatesigningrequests.certificates.k8s.io', 'Condition', { status: {} }, 'Pending'],
  [
    'apiservices.apiregistration.k8s.io',
    'Available',
    { status: holds('Available', 'False', 'MissingEndpoints') },
    'False (MissingEndpoints)',
  ],
  [
    'routes.route.openshift.io',
    'Host/Port',
    { spec: { host: 'a' }, status: { ingress: [holds('Admitted', 'False', 'HostAlreadyClaimed')] } },
    'HostAlreadyClaimed',
  ],
  ['clusteroperators.config.openshift.io', 'Message', { status: holds('Available', 'False', 'NoPods') }, 'NoPods'],
  [
    'horizontalpodautoscalers.autoscaling',
    'Targets',
    { spec: { metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { averageUtilization: 80 } } }] } },
    'cpu: <unknown>/80%',
  ],
])('%s: %s', (id, name, object, expected) => {
  expect(ALL[id]!.find((column) => column.name === name)!.cell(object, undefined)).toBe(expected);
});

test.each([
  {},
  { metadata: null, spec: 'text', status: [null] },
  { spec: { containers: [null, 1] }, status: { conditions: 'x' } },
])('no column fails on %j', (object) => {
  const texts = [POD_COLUMNS, ...Object.values(ALL)].flat().map(({ cell }) => String(cell(object, 0)));
  expect(texts.filter((text) => /undefined|NaN/.test(text))).toEqual([]);
});
