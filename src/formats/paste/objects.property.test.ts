// Tables and `describe` text.
import { expect, test } from 'vitest';
import { fc, runs, slipsIn } from '../../../test/support/property.ts';
import { alignRows } from '../table.ts';
import { readPaste } from './index.ts';
import { LAYOUTS } from './tables/layouts.ts';

function read(text) {
  const problems = [];
  const { objects } = readPaste(text, { writerOfPath: () => undefined, onProblem: (reason) => problems.push(reason) });
  return { values: objects.map(({ value }) => value), problems };
}

const name = fc.stringMatching(/^[a-z]{3,12}-[a-z\d]{1,10}$/);
const pod = fc.record({
  name,
  node: name,
  restarts: fc.nat(999),
  reason: fc.constantFrom('ErrImagePull', 'CrashLoopBackOff'),
});

test('pods are read back from their table, with or without its header and its alignment', () => {
  const pods = fc.uniqueArray(pod, { minLength: 1, maxLength: 5, selector: ({ name }) => name });
  const property = fc.property(pods, fc.boolean(), fc.constantFrom('$&', ' ', '\t'), (written, hasHeader, gap) => {
    const rows = written.map(({ name, node, restarts, reason }) => [
      name,
      '0/1',
      reason,
      restarts,
      '3d4h',
      '10.1.0.4',
      node,
    ]);
    const table = alignRows([...(hasHeader ? ['NAME READY STATUS RESTARTS AGE IP NODE'.split(' ')] : []), ...rows]);
    const { values, problems } = read(`$ kubectl get pods -o wide\n${table.replace(/ +/g, gap)}`);
    const found = values.map(
      ({
        metadata,
        spec,
        status: {
          containerStatuses: [only],
        },
      }) => {
        return {
          name: metadata.name,
          node: spec.nodeName,
          restarts: only.restartCount,
          reason: only.state.waiting.reason,
        };
      },
    );
    expect({ found, problems }).toEqual({ found: written, problems: [] });
  });
  fc.assert(property, runs(50));
});

test("a pod's labels and containers are read back from its description", () => {
  const containers = fc.uniqueArray(pod, { minLength: 1, maxLength: 3, selector: ({ name }) => name });
  const labels = fc.dictionary(name, name, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
  const property = fc.property(name, labels, containers, (podName, podLabels, written) => {
    const text = [
      `Name:    ${podName}`,
      `Labels:  ${Object.entries(podLabels)
        .map((pair) => pair.join('='))
        .join('\n         ')}`,
      'Containers:',
      ...written.map(
        ({ name, restarts, reason }) =>
          `  ${name}:\n    Image:  cart\n    State:  Waiting\n      Reason:  ${reason}\n    Restart Count:  ${restarts}`,
      ),
    ];
    const containerStatuses = written.map(({ name, restarts, reason }) => ({
      name,
      restartCount: restarts,
      state: { waiting: { reason } },
    }));
    expect(read(text.join('\n')).values).toMatchObject([
      { kind: 'Pod', metadata: { name: podName, labels: podLabels }, status: { containerStatuses } },
    ]);
  });
  fc.assert(property, runs(50));
});

const VALUES = [
  ...'cart-0 True False Unknown Ready Running Warning Bound LoadBalancer 0 7 1/2 25% 5m 2Gi RWO <none> <unset>'.split(
    ' ',
  ),
  ...'80/TCP 10.1.0.4:80 a=b,!c pod/cart-0 Deployment/cart v1.30.1 [a] / : ( constructor __proto__'.split(' '),
  '',
  '9'.repeat(20),
  '3 (5m ago)',
  'a in (b,c)',
  '3 desired | 2 total',
  'http-get http://:80/ delay=1s timeout=1s',
  'Tue, 04 Mar 2025 11:57:10 +0000',
];
const value = fc.noBias(fc.constantFrom(...VALUES));

test('a row of any known table is read or passed over, whatever its cells hold', () => {
  const layout = fc.noBias(
    fc.constantFrom(...LAYOUTS.map(({ table, columns }) => [table.kind, columns.map(({ name }) => name)])),
  );
  const cells = fc.array(fc.option(value, { freq: 2 }), { minLength: 12, maxLength: 12 });
  let objects = 0;
  const property = fc.property(layout, cells, ([kind, header], row) => {
    const table = alignRows([
      header,
      header.map((column, at) => (column === 'NAME' ? 'cart-0' : (row[at] ?? '<none>'))),
    ]);
    const { values } = read(`$ kubectl get ${kind.toLowerCase()}\n${table}`);
    objects += values.length;
    expect(slipsIn(values)).toEqual([]);
  });
  fc.assert(property, runs(200));
  expect(objects).toBeGreaterThan(50);
});

// For each kind, the keys that its reader looks for. `>` marks one that stands a level deeper.
const TEMPLATE = 'Selector,Pod Template,>Labels,>Containers,>>app,>>>Image,>>>Ports,>>>Liveness';
const KEYS = {
  pod: 'Node,Status,Controlled By,Annotations,Containers,>app,>>Image,>>Port,>>State,>>>Exit Code,>>Limits,>>>cpu,>>Readiness,>>Environment,>>>A,>>Mounts,Volumes,>data,>>Type,Tolerations',
  node: 'Taints,Lease,>RenewTime,Addresses,>InternalIP,Capacity,>cpu,Non-terminated Pods,Allocated resources,PodCIDRs',
  deployment: `Replicas,RollingUpdateStrategy,NewReplicaSet,${TEMPLATE}`,
  statefulset: `Replicas,Update Strategy,>Partition,${TEMPLATE},Volume Claims,>Name,>Capacity,>Access Modes`,
  cronjob: `Schedule,Active Jobs,Last Schedule Time,Parallelism,${TEMPLATE}`,
  hpa: 'Reference,Min replicas,Deployment pods',
  pdb: 'Min available,Selector,Status,>Allowed disruptions',
  service: 'Selector,Type,IPs,LoadBalancer Ingress,Port,TargetPort,NodePort,Endpoints',
  endpoints: 'Subsets,>Addresses,>NotReadyAddresses,>Ports,>>http',
  endpointslice: 'AddressType,Ports,Endpoints,>- Addresses,>>Conditions,>>>Ready,>>TargetRef',
  ingress: 'Address,Default backend,TLS,Rules,>Host,>>/a',
  route: 'Requested Host,>exposed on router a,Endpoint Port,Service,Weight',
  networkpolicy:
    'Spec,>PodSelector,>Allowing ingress traffic,>>To Port,>>To Port Range,>>From,>>>PodSelector,>>>IPBlock,>Policy Types',
  pv: 'Claim,Access Modes,Capacity,Node Affinity,>Required Terms,>>Term 0,Source,>Type',
  storageclass: 'IsDefaultClass,Parameters,AllowedTopologies,>Term 0',
  rolebinding: 'Role,>Kind,Subjects,>Kind',
  oven: 'API Version,Kind,Metadata,>Creation Timestamp,Spec,>Rules,>>Name,Status,>Conditions,>>Status,>>Type',
};

test('a description is read, whatever its fields hold', () => {
  const values = fc.array(fc.option(value, { freq: 2 }), { minLength: 20, maxLength: 20 });
  const property = fc.property(fc.constantFrom(...Object.keys(KEYS)), values, (kind, shown) => {
    const fields = KEYS[kind].split(',').map((key, at) => `${key.replaceAll('>', '  ')}:  ${shown[at] ?? ''}`);
    const { values } = read([`$ kubectl describe ${kind} cart`, 'Name:  cart', ...fields].join('\n'));
    expect(values[0]).toMatchObject({ metadata: { name: 'cart' } });
    expect(slipsIn(values)).toEqual([]);
  });
  fc.assert(property, runs(200));
});
