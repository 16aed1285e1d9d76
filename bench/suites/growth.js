// Badly broken clusters, in which a step that compared everything with everything would show.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generated } from '../inputs.js';
import { faultline, measure, measureOutput, WORK } from '../measure.js';

const MAX_RATIO = 10;
const MAX_MB = 600;
const [CREATED, BEGAN, LAST] = ['2025-02-01T08:00:00Z', '2025-03-04T11:00:00Z', '2025-03-04T11:55:00Z'];

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const address = (network, index) => `${network}.${index >> 8}.${index & 255}`;
// Without digits, so that no two names fold into one template.
const nameOf = (index) =>
  `app${index.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + parseInt(digit, 26)))}x`;
const listOf = (...lists) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items: lists.flat() }, null, 1);

function object(kind, name, rest, labels) {
  const namespace = kind === 'Node' ? undefined : 'store';
  return { apiVersion: 'v1', kind, metadata: { name, namespace, labels, creationTimestamp: CREATED }, ...rest };
}

function node(index, isUp) {
  const silent = { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  const conditions = [{ type: 'Ready', lastTransitionTime: BEGAN, ...(isUp ? { status: 'True' } : silent) }];
  const addresses = [{ type: 'InternalIP', address: address('10.20', index) }];
  return object('Node', `rack-host${index}`, { status: { conditions, addresses } });
}

function crashingPod(index, { nodes = 80, exitCode = 2, reason = 'Error' } = {}) {
  const name = nameOf(index);
  const lastState = { terminated: { exitCode, reason, startedAt: BEGAN, finishedAt: LAST } };
  const state = { waiting: { reason: 'CrashLoopBackOff' } };
  const spec = {
    nodeName: `rack-host${index % nodes}`,
    containers: [{ name: 'main', image: `images.example/${name}` }],
  };
  const status = {
    phase: 'Running',
    conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: BEGAN }],
    containerStatuses: [{ name: 'main', ready: false, restartCount: 14, state, lastState }],
  };
  return object('Pod', `${name}-0`, { spec, status }, { app: name });
}

function warning(index, reason, message) {
  const involvedObject = { kind: 'Pod', namespace: 'store', name: `${nameOf(index)}-0` };
  const times = { count: 12, firstTimestamp: BEGAN, lastTimestamp: LAST };
  return object('Event', `${involvedObject.name}.1f`, { involvedObject, type: 'Warning', reason, message, ...times });
}

function service(index) {
  const spec = { clusterIP: address('172.30', index), selector: { app: nameOf(index) }, ports: [{ port: 8080 }] };
  return [object('Service', nameOf(index), { spec }), object('Endpoints', nameOf(index))];
}

function pendingClaim(index) {
  const name = nameOf(index);
  const events =
    'Events:\n  Type     Reason              Age                From               Message\n  ----     ------              ----               ----               -------';
  return `$ kubectl get pods
NAME         READY   STATUS    RESTARTS   AGE
${`${name}-0`.padEnd(12)} 0/1     Pending   0          25m
$ kubectl describe pod ${name}-0 | tail -4
${events}
  Warning  FailedScheduling    2m (x9 over 25m)   default-scheduler  0/4 nodes are available: pod has unbound immediate PersistentVolumeClaims.
$ kubectl describe pvc data-${name}
Name:          data-${name}
Namespace:     store
StorageClass:  fast
Status:        Pending
Volume:
Used By:       ${name}-0
${events}
  Warning  ProvisioningFailed  1m (x11 over 25m)  ebs.csi.aws.com    failed to provision volume with StorageClass "fast": rpc error: code = InvalidArgument desc = invalid parameter key tier
`;
}

function failedTest(index) {
  const failure = `fail [net.go:40]: dial tcp ${address('10.20', index)}:8443: i/o timeout`;
  return `<testcase name="[sig-network] ${nameOf(index)} answers"><failure>${failure}</failure></testcase>\n`;
}

const count = ({ findings }, id) => findings.filter((each) => each.id === id && each.role !== 'benign').length;

/** `isRight` checks the report, so that a run cannot be quick by missing the faults. */
const SHAPES = [
  {
    what: 'dead nodes, with four times as many pods unscheduled',
    size: 200,
    file: 'nodes.json',
    text: (size) => {
      const refusal = `0/${size} nodes are available: ${size} node(s) had untolerated taint {node.kubernetes.io/unreachable: }.`;
      return listOf(
        many(size, (index) => node(index, false)),
        many(4 * size, (index) => warning(index, 'FailedScheduling', refusal)),
      );
    },
    isRight: ({ findings }, size) =>
      findings.some(({ id, measurements }) => id === 'node/not-ready' && measurements.nodes === size),
  },
  {
    what: 'Services whose pods crash',
    size: 400,
    file: 'services.json',
    text: (size) => listOf(many(size, crashingPod), many(size, service).flat()),
    isRight: (report, size) => count(report, 'network/service-no-endpoints') === size,
  },
  {
    what: 'pods out of memory on one node',
    size: 500,
    file: 'oom.json',
    text: (size) => listOf(many(size, (index) => crashingPod(index, { nodes: 1, exitCode: 137, reason: 'OOMKilled' }))),
    isRight: (report, size) => count(report, 'workload/oom-killed') === size,
  },
  {
    what: 'crashing pods, each with a failed mount',
    size: 1000,
    file: 'mounts.json',
    text: (size) => {
      const message = (index) => `MountVolume.SetUp failed for volume "keys" : secret "${nameOf(index)}" not found`;
      return listOf(
        many(size, crashingPod),
        many(size, (index) => warning(index, 'FailedMount', message(index))),
      );
    },
    isRight: ({ findings }, size) => findings.filter(({ id }) => id === 'workload/missing-config').length === size,
  },
  {
    what: 'pasted claims that are not provisioned',
    size: 100,
    file: 'claims.txt',
    text: (size) => many(size, pendingClaim).join(''),
    isRight: (report, size) => count(report, 'workload/unschedulable-constraints') === size,
  },
  {
    what: 'failed tests',
    size: 1000,
    file: 'junit.xml',
    text: (size) => `<testsuite name="conformance">\n${many(size, failedTest).join('')}</testsuite>\n`,
    isRight: ({ findings }, size) => findings.some(({ measurements }) => measurements.tests === size),
  },
  {
    what: 'hosts, each with four pods',
    size: 400,
    file: 'hosts.json',
    text: (size) =>
      listOf(
        many(size, (index) => node(index, true)),
        many(4 * size, (index) => crashingPod(index, { nodes: size })),
      ),
    command: 'redact',
  },
];

function runAnalyze(input, size, { isRight }) {
  const { output, ...cost } = measureOutput(faultline('analyze', input, '--format', 'json'));
  const report = JSON.parse(output);
  return { ...cost, isRight: report.coverage.problems.length === 0 && isRight(report, size) };
}

function runRedact(input, size, { file }) {
  const folder = join(WORK, 'growth-redacted');
  rmSync(folder, { recursive: true, force: true });
  const cost = measure(faultline('redact', input, '--output', folder));
  const copy = readFileSync(join(folder, file), 'utf8');
  rmSync(folder, { recursive: true });
  return { ...cost, isRight: !/rack-host|10\.20\./.test(copy) && new Set(copy.match(/node-h\d+/g)).size === size };
}

export default function* rows() {
  for (const shape of SHAPES) {
    const { what, file, text, command = 'analyze' } = shape;
    const [small, large] = [shape.size, 10 * shape.size].map((size) => {
      const folder = generated(`growth-${file}-${size}`, (path) => {
        mkdirSync(path);
        writeFileSync(join(path, file), text(size));
      });
      return (command === 'redact' ? runRedact : runAnalyze)(join(folder, file), size, shape);
    });
    const [ratio, isRight] = [large.cpu / small.cpu, small.isRight && large.isRight];
    yield {
      ...large,
      name: `\`${command}\` ${(10 * shape.size).toLocaleString('en')} ${what}`,
      result: `${ratio.toFixed(1)}× the CPU of a tenth${isRight ? '' : '; WRONG result'}`,
      target: `${MAX_RATIO}×, ${MAX_MB} MB`,
      met: isRight && ratio <= MAX_RATIO && large.peakMb <= MAX_MB,
    };
  }
}
