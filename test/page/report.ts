// A report with something in every section, and with text that would be markup if the page let it.
import type { Finding, Report, ReportInterval } from '../../src/model/report.ts';

export const MARKUP = '</script><img src=x onerror="document.title=1"><!-- & \x1b[31m\u202e';

const at = (time: string) => `2031-03-04T${time}.000Z`;
const node = (name: string) => ({ kind: 'Node', name });
const operator = (name: string) => ({ kind: 'ClusterOperator', name });
const evidence = (text: string) => ({
  input: 0,
  file: 'namespaces/net/pods/agent-7/agent/agent/logs/current.log',
  line: 947,
  text,
  context: { before: ['two lines before', 'the line before'], after: ['the line after'] },
});

function finding(key: string, role: Finding['role'], title: string, more: Partial<Finding> = {}): Finding {
  return {
    key,
    id: 'network/example',
    role,
    status: 'active',
    confidence: 'high',
    title,
    explanation: `What it means that ${title}.`,
    component: 'Networking',
    entities: [],
    start: at('10:20:00'),
    end: null,
    causedBy: [],
    measurements: {},
    evidence: [evidence(`the log says that ${title}`)],
    next: [],
    ...more,
  };
}

function interval(lane: string, entity, state: string, level: ReportInterval['level'], start: string, end?: string) {
  return {
    lane,
    entity,
    state,
    level,
    start: at(start),
    end: end ? at(end) : null,
    evidence: evidence(`now ${state}`),
  };
}

export const REPORT: Report = {
  schemaVersion: 1,
  verdict: 'fault',
  inputs: ['gather.tar.gz'],
  cluster: {
    distribution: 'OpenShift',
    version: '4.99.1',
    platform: 'AWS',
    gatheredAt: at('11:00:00'),
    operators: { total: 30, degraded: 1, unavailable: 0, progressing: 1 },
    etcd: { members: 3, healthy: 3 },
    alerts: { firing: 2, pending: 1 },
    nodes: [
      { name: 'master-0', roles: ['master'], ready: true, flags: [], pods: 40, unhealthyPods: 0 },
      { name: 'worker-1', roles: ['worker'], ready: true, flags: [], pods: 20, unhealthyPods: 4 },
      {
        name: 'worker-2',
        roles: ['worker'],
        ready: false,
        flags: ['SchedulingDisabled', 'DiskPressure'],
        pods: 9,
        unhealthyPods: 0,
      },
      { name: 'worker-3', roles: [], ready: null, flags: [], pods: 0, unhealthyPods: 0 },
    ],
  },
  findings: [
    finding('f1', 'cause', 'flows were rejected on worker-1', {
      entities: [node('worker-1')],
      measurements: { errors: 1204, longestPollMs: 1_318_281 },
      next: [{ command: `oc debug node/worker-1 -- sh -c 'echo "<a>"'`, why: 'shows the missing flows' }],
      fix: 'Restart the agent.',
      knownBugs: [
        { title: 'A known one', url: 'https://bugs.example/1', fixedIn: '4.99.2', hasFix: false },
        { title: 'One from a rule file', url: 'javascript:void(0)' },
      ],
    }),
    finding('f2', 'cause', 'the disk of worker-2 is full', { entities: [node('worker-2')], start: at('10:40:00') }),
    finding('f3', 'anomaly', `a new message: ${MARKUP}`, { evidence: [{ ...evidence(MARKUP), file: MARKUP }] }),
    finding('f4', 'symptom', 'pods cannot reach the API', { causedBy: ['f1'], start: at('10:22:00') }),
    finding('f5', 'symptom', 'the dns operator is Degraded', {
      causedBy: ['f4', 'f2'],
      entities: [operator('dns')],
      status: 'recovered',
      start: at('10:30:00'),
      end: at('10:45:00'),
    }),
    finding('f6', 'symptom', 'a probe failed', { causedBy: ['f4'], start: null, startText: '5 min ago' }),
    finding('f7', 'benign', 'etcd changed its leader', {
      status: 'recovered',
      start: at('08:10:00'),
      end: at('08:10:02'),
      benignBecause: 'It happened during the planned reboot of master-0.',
    }),
  ],
  changes: [
    {
      time: at('10:15:00'),
      entity: node('worker-1'),
      description: 'MachineConfig 99-clock created',
      by: 'kubectl',
      evidence: evidence('name: 99-clock'),
    },
  ],
  timeline: [
    interval('nodes', node('master-0'), 'reboot', 'planned', '08:00:00', '08:12:00'),
    interval('nodes', node('worker-1'), 'reboot', 'planned', '10:16:00', '10:19:00'),
    interval('nodes', node('worker-2'), 'NotReady', 'error', '10:41:00'),
    interval('operators', operator('dns'), 'Degraded', 'error', '10:30:00', '10:45:00'),
    interval('operators', operator('ingress'), MARKUP, 'warning', '10:10:00', '10:50:00'),
    interval('etcd', { kind: 'EtcdMember', name: 'master-0' }, 'elected', 'info', '10:12:00', '10:12:00'),
  ],
  coverage: {
    files: 2140,
    bytes: 131e6,
    problems: [{ file: 'events.yaml', reason: 'the file ends early' }],
    notGathered: ['OVS flows', "workers' journals"],
  },
};
