import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { earliest } from '../../model/time.ts';
import { plural, shorten } from '../../model/words.ts';
import { word } from '../shared/commands.ts';
import { ofNodes } from '../shared/needs.ts';
import { isCordoned, mcoState, nodeEntity } from '../shared/nodes/state.ts';
import { daemonErrors, daemonLog } from './daemon-errors.ts';
import { HOLDS_UP_UPDATES, isDegraded } from './pools.ts';

type Degradation = Observation<{ pool?: string; reason?: string }>;

const degradation = defineSignal<Degradation['fields']>({
  id: 'mco/degraded',
  from: [
    'openshift/machine-config-operator pkg/daemon/writer.go',
    'openshift/machine-config-operator pkg/controller/node/status.go',
    'openshift/machine-config-operator pkg/operator/sync.go',
  ],
  anchors: ['Marking Degraded due to', 'reporting degraded status on sync', 'is not ready, retrying. Status'],
  patterns: [
    /Marking Degraded due to: "(?<reason>.{1,400})"$/,
    /Marking Degraded due to: "?(?<reason>.{1,400})/,
    /\d+ nodes are reporting degraded status on sync/,
    /[Pp]ool (?<pool>[\w-]+) is not ready, retrying\. Status: \((?:pool degraded: true|total: [^)]*degraded: [1-9])/,
  ],
  key: ['pool'],
  samples: [
    {
      line: 'Marking Degraded due to: failed to drain node: w-1 after 1 hour',
      reason: 'failed to drain node: w-1 after 1 hour',
    },
    {
      line: 'error required MachineConfigPool master is not ready, retrying. Status: (total: 3, ready 1, updated: 1, unavailable: 1, degraded: 1)',
      pool: 'master',
    },
    { line: '1 nodes are reporting degraded status on sync' },
    {
      line: 'error MachineConfigPool worker is not ready, retrying. Status: (pool degraded: true total: 3, ready 1, updated: 1)',
      pool: 'worker',
    },
    {
      line: 'Marking Degraded due to: "error running rpm-ostree kargs: exit status 1"',
      reason: 'error running rpm-ostree kargs: exit status 1',
    },
  ],
});

export const poolDegraded = defineDiagnosis({
  id: 'mco/pool-degraded',
  summary: 'A MachineConfigPool has degraded nodes, or cannot render its configuration.',
  component: 'Machine Config Operator',
  fix: 'Mend what the degraded node reports; the pool then goes on by itself.',
  details:
    'The cause is quoted after "is reporting". A pool that is Updating, at 5 to 15 minutes a node, is not degraded.',
  signals: [degradation],
  canBeRoot: false,
  layer: 'outcome',
  onset: 'standing',
  breaks: HOLDS_UP_UPDATES,
  lacks: [ofNodes('serves')],
  find(cluster) {
    const degradations = cluster.observations(degradation);
    const pools = cluster.all('MachineConfigPool');
    const current = degradations.filter(({ status }) => status !== 'recovered');
    if (pools.length > 0) return pools.filter(isDegraded).map((pool) => describePool(pool, current, cluster));
    return daemonErrors(degradations, cluster).map(({ errors, nodes, where, draft }): Draft => {
      const pool = errors.find(({ fields }) => fields.pool)?.fields.pool;
      return {
        ...draft,
        title: pool ? `MachineConfigPool ${pool} is degraded` : `The machine-config daemon on ${where} is degraded`,
        explanation: explain(errors.findLast(({ fields }) => fields.reason)?.last.fields.reason),
        confidence: 'medium',
        entities: [pool ? entity('MachineConfigPool', pool) : undefined, ...nodes.map(nodeEntity)],
        next: nextSteps(pool, nodes[0], cluster),
      };
    });
  },
});

function describePool(pool: Resource, degradations: Degradation[], cluster: Cluster): Draft {
  const raised = pool.conditions.filter(({ type, status }) => type.endsWith('Degraded') && status === 'True');
  const telling = raised.find(({ message }) => message) ?? raised[0];
  const messages = raised.map(({ message }) => message);
  const nodes = distinct([
    ...[...messages.join().matchAll(/Node ([\w.-]+) is reporting/g)].map(([, name]) => name),
    ...cluster
      .all('Node')
      .filter((node) => `node-role.kubernetes.io/${pool.name}` in node.labels && isStuck(node))
      .map(({ name }) => name),
  ]);
  const count = pool.number('status', 'degradedMachineCount');
  const reason = telling?.message || degradations.findLast(({ fields }) => fields.reason)?.last.fields.reason;
  return {
    title: `MachineConfigPool ${pool.name} is degraded${count ? `: ${count} of ${plural(pool.number('status', 'machineCount') ?? count, 'node')}` : ''}`,
    explanation: explain(reason),
    confidence: 'high',
    status: 'active',
    start: earliest(raised.map(({ since }) => since)),
    basis: degradations.filter(({ fields }) => (fields.pool ?? pool.name) === pool.name),
    chosen: pool.source.chosen,
    messages,
    entities: [pool, ...nodes.map(nodeEntity)],
    evidence: [telling?.cite() ?? pool.cite('status', 'degradedMachineCount')],
    measurements: { count: undefined, degradedNodes: count },
    missing: reason ? [] : [`the conditions of MachineConfigPool ${pool.name}`],
    next: nextSteps(pool.name, nodes[0], cluster),
  };
}

function isStuck(node: Resource): boolean {
  const state = mcoState(node);
  return state ? state === 'Degraded' || state === 'Unreconcilable' : isCordoned(node);
}

function explain(reason: string | undefined): string {
  return `No further node is updated. ${reason ? `The error is: ${shorten(reason.replace(/\\+"/g, '"'), 300)}` : 'The input does not give the reason.'}`;
}

function nextSteps(pool: string | undefined, node: string | undefined, cluster: Cluster): Draft['next'] {
  return [
    { command: `oc describe machineconfigpool ${word(pool, 'POOL')}`, why: 'shows what each degraded node reports' },
    daemonLog(node, cluster),
  ];
}
