// A small invented must-gather, gathered at 12:00, and ways to open it.
import { dump } from 'js-yaml';
import { openBundle } from '../../src/browse/index.ts';
import { faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';

export type Files = Record<string, string | Buffer>;

export const at = (clock: string) => `2025-03-04T${clock}Z`;
export const yaml = (value: unknown) =>
  `---\n${dump(value, { sortKeys: true, noArrayIndent: true, noRefs: true, quotingType: '"' })}`;
export const list = (kind: string, items: any[]) =>
  yaml({ apiVersion: items[0]?.apiVersion ?? 'v1', items, kind: `${kind}List`, metadata: { resourceVersion: '9' } });

export function object(apiVersion: string, kind: string, path: string, { metadata, ...rest }: any = {}) {
  const [name, namespace] = path.split('/').reverse();
  const place = namespace ? { namespace } : {};
  return {
    apiVersion,
    kind,
    metadata: {
      name,
      ...place,
      uid: `uid-${name}`,
      resourceVersion: '5',
      creationTimestamp: at('09:00:00'),
      ...metadata,
    },
    ...rest,
  };
}

const container = (name: string) => ({
  name,
  image: `example.test/${name}:1`,
  resources: { requests: { cpu: '250m', memory: '64Mi' } },
});
const running = (name: string) => ({
  name,
  ready: true,
  restartCount: 0,
  state: { running: { startedAt: at('09:00:10') } },
});
const ownedBy = (kind: string, name: string) => [
  { apiVersion: 'apps/v1', kind, name, uid: `uid-${name}`, controller: true },
];

export function pod(path: string, labels: object, node: string, status: object = {}) {
  const statuses = [running('app'), running('proxy')];
  return object('v1', 'Pod', path, {
    metadata: { labels, ownerReferences: ownedBy('ReplicaSet', 'web-7d'), managedFields: [{ manager: 'kubelet' }] },
    spec: { nodeName: node, containers: [container('app'), container('proxy')] },
    status: { phase: 'Running', podIP: '10.128.0.5', qosClass: 'Burstable', containerStatuses: statuses, ...status },
  });
}

const crashing = {
  name: 'app',
  ready: false,
  restartCount: 10,
  state: { waiting: { reason: 'CrashLoopBackOff' } },
  lastState: { terminated: { exitCode: 1, reason: 'Error', startedAt: at('11:54:00'), finishedAt: at('11:54:57') } },
};
export const PODS = [
  pod('shop/web-a', { app: 'web', env: 'live' }, 'node-1', { containerStatuses: [crashing, running('proxy')] }),
  pod('shop/web-b', { app: 'web', env: 'test' }, 'node-2', {
    containerStatuses: [{ ...running('app'), restartCount: 9 }, running('proxy')],
  }),
];

function event(name: string, reason: string, type: string, times: object) {
  const involvedObject = { kind: 'Pod', name: name.split('.')[0], namespace: 'shop', uid: `uid-${name.split('.')[0]}` };
  return object('v1', 'Event', `shop/${name}`, {
    involvedObject,
    reason,
    type,
    message: `${reason} happened`,
    source: { component: 'kubelet' },
    ...times,
  });
}
export const EVENTS = [
  event('web-a.1', 'BackOff', 'Warning', { count: 7, firstTimestamp: at('11:30:00'), lastTimestamp: at('11:59:00') }),
  event('web-b.2', 'Scheduled', 'Normal', {
    eventTime: '2025-03-04T09:00:00.500000Z',
    firstTimestamp: null,
    lastTimestamp: null,
  }),
];

export function node(name: string, annotations: object = {}) {
  return object('v1', 'Node', name, {
    metadata: { labels: { 'node-role.kubernetes.io/worker': '' }, annotations },
    spec: name === 'node-2' ? { unschedulable: true } : {},
    status: {
      allocatable: { cpu: '2', memory: '1Gi', pods: '110' },
      conditions: [
        {
          type: 'Ready',
          status: name === 'node-1' ? 'True' : 'Unknown',
          lastHeartbeatTime: at('11:59:30'),
          lastTransitionTime: at('09:00:00'),
        },
      ],
      nodeInfo: { kubeletVersion: 'v1.34.1' },
    },
  });
}

const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [container('app')] } };
const workload = {
  spec: { replicas: 2, selector: { matchLabels: { app: 'web' } }, template },
  status: { replicas: 2, readyReplicas: 1 },
};
const revision = { 'deployment.kubernetes.io/revision': '1' };

const OPERATOR = object('config.openshift.io/v1', 'ClusterOperator', 'dns', {
  status: {
    versions: [{ name: 'operator', version: '4.16.3' }],
    conditions: [
      { type: 'Progressing', status: 'True', message: 'rolling out' },
      { type: 'Degraded', status: 'True', message: 'one pod is down\nsince noon' },
      { type: 'Available', status: 'True', lastTransitionTime: at('11:00:00') },
    ],
  },
});

export const WIDGET_DEFINITION = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.test', {
  spec: {
    group: 'example.test',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets', singular: 'widget', shortNames: ['wd'], categories: ['toys'] },
    versions: [
      {
        name: 'v1',
        storage: true,
        additionalPrinterColumns: [
          { name: 'Size', type: 'string', jsonPath: '.spec.size' },
          { name: 'Made', type: 'date', jsonPath: '.metadata.creationTimestamp' },
          { name: 'Colour', type: 'string', jsonPath: '.spec.colour', priority: 1 },
        ],
      },
    ],
  },
});

export const logPath = (podName: string, name: string, file: string) =>
  `namespaces/shop/pods/${podName}/${name}/${name}/logs/${file}`;
export const APP_LOG = [
  `${at('11:00:00.000000001')} I0304 11:00:00.000000       1 main.go:10] starting`,
  `${at('11:56:00.000000001')} E0304 11:56:00.000000       1 main.go:20] failed`,
  `${at('11:56:00.000000002')} goroutine 1 [running]:`,
  `${at('11:58:00.000000001')} I0304 11:58:00.000000       1 main.go:30] stopping`,
];
export const text = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

export const GATHER: Files = {
  timestamp: '2025-03-04 11:58:00.1 +0000 UTC m=+0.1\n2025-03-04 12:00:00 +0000 UTC m=+120.1\n',
  'cluster-scoped-resources/core/nodes/node-1.yaml': yaml(node('node-1')),
  'cluster-scoped-resources/core/nodes/node-2.yaml': yaml(node('node-2')),
  'cluster-scoped-resources/config.openshift.io/clusteroperators.yaml': list('ClusterOperator', [OPERATOR]),
  'cluster-scoped-resources/config.openshift.io/clusteroperators/dns.yaml': yaml(OPERATOR),
  'cluster-scoped-resources/config.openshift.io/nodes.yaml': list('Node', [
    object('config.openshift.io/v1', 'Node', 'cluster'),
  ]),
  'cluster-scoped-resources/apiextensions.k8s.io/customresourcedefinitions/widgets.example.test.yaml':
    yaml(WIDGET_DEFINITION),
  'namespaces/shop/shop.yaml': yaml(object('v1', 'Namespace', 'shop', { status: { phase: 'Active' } })),
  'namespaces/shop/core/pods.yaml': list('Pod', PODS),
  'namespaces/shop/core/events.yaml': list('Event', EVENTS),
  'namespaces/shop/core/secrets.yaml': list('Secret', []),
  'namespaces/shop/core/services.yaml': list('Service', [
    object('v1', 'Service', 'shop/web', {
      spec: {
        type: 'ClusterIP',
        clusterIP: '172.30.0.9',
        selector: { app: 'web' },
        ports: [{ port: 80, protocol: 'TCP' }],
      },
    }),
  ]),
  'namespaces/shop/apps/deployments.yaml': list('Deployment', [
    object('apps/v1', 'Deployment', 'shop/web', { ...workload, metadata: { annotations: revision } }),
  ]),
  'namespaces/shop/apps/replicasets.yaml': list('ReplicaSet', [
    object('apps/v1', 'ReplicaSet', 'shop/web-7d', {
      ...workload,
      metadata: { labels: { app: 'web' }, annotations: revision, ownerReferences: ownedBy('Deployment', 'web') },
    }),
  ]),
  'namespaces/shop/example.test/widgets/big.yaml': yaml(
    object('example.test/v1', 'Widget', 'shop/big', { spec: { size: '1Gi', colour: 'red' } }),
  ),
  'namespaces/shop/example.test/widgets/small.yaml': yaml(
    object('example.test/v1', 'Widget', 'shop/small', { spec: { size: '900Mi' } }),
  ),
  'namespaces/shop/other.test/gizmos/one.yaml': yaml(object('other.test/v2', 'Gizmo', 'shop/one')),
  'namespaces/shop/pods/web-a/web-a.yaml': yaml(PODS[0]),
  'namespaces/shop/pods/web-b/web-b.yaml': yaml(PODS[1]),
  [logPath('web-a', 'app', 'current.log')]: text(APP_LOG),
  [logPath('web-a', 'app', 'previous.log')]: `${at('10:00:00.0')} the run before\n`,
  [logPath('web-a', 'proxy', 'current.log')]: `${at('11:00:00.0')} proxy of a\n`,
  [logPath('web-b', 'app', 'current.log')]: `${at('11:00:00.0')} app of b\n`,
  'namespaces/tools/core/pods.yaml': list('Pod', [
    pod('tools/debug', { app: 'debug' }, 'node-1', { phase: 'Pending', containerStatuses: [] }),
  ]),
};

export function under(folder: string, files: Files): Files {
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
}

export function without(files: Files, pattern: RegExp): Files {
  return Object.fromEntries(Object.entries(files).filter(([path]) => !pattern.test(path)));
}

/** `warnings` keeps filling as the bundle is read. */
export async function open(input: Files | string = GATHER) {
  const warnings: string[] = [];
  const path = typeof input === 'string' ? input : tempFolder(input);
  const bundle = await openBundle([path], {
    cache: tempFolder(),
    onProblem: ({ file, reason }) => warnings.push(`${file}: ${reason}`),
  });
  return { bundle, warnings };
}

export async function whole(
  answer: { text: string | AsyncIterable<string> } | Promise<{ text: string | AsyncIterable<string> }>,
) {
  let all = '';
  for await (const chunk of (await answer).text) all += chunk;
  return all;
}

/** A table's lines with each gap between cells written as ` | `. */
export const cells = (table: string) =>
  table
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd().replace(/ {3,}/g, ' | '));

/** The command line of a user who has saved nothing yet. */
export function newUser() {
  const env = {
    XDG_STATE_HOME: tempFolder(),
    XDG_CACHE_HOME: tempFolder(),
    FAULTLINE_BUNDLE: undefined,
    FAULTLINE_NAMESPACE: undefined,
  };
  return { env, run: (...args: string[]) => faultline(args, { env }) };
}
