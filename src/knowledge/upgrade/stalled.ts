import type { Cluster } from '../../model/cluster.ts';
import { distinct, lastOf, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import { ANY } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { hours, minutes } from '../../model/time.ts';
import { listOf, shellWord, shorten } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { durationOf, incidents } from '../shared/episodes.ts';
import { ofCluster, ofThese } from '../shared/needs.ts';
import { CLUSTER_VERSION, isInstalling, presentProgress, USUAL_UPGRADE_MS, workingTowards } from './update-state.ts';

const updateFailing = defineSignal({
  id: 'upgrade/failing',
  from: [
    'openshift/cluster-version-operator pkg/cvo/status.go',
    'openshift/cluster-version-operator pkg/cvo/updatepayload.go',
    'openshift/origin test/e2e/upgrade/upgrade.go',
    'openshift/installer cmd/openshift-install/create.go',
    'openshift/installer cmd/openshift-install/command/waitfor.go',
    'unconfirmed: changed Failing to True',
  ],
  anchors: [
    'Unable to apply',
    'did not complete upgrade',
    'failed to initialize the cluster',
    'wait has exceeded',
    'changed Failing to True',
    'download and prepare the update',
    'operators were not stable',
  ],
  patterns: [
    /Unable to apply (?<version>\d[\w.-]*\w|\S+@sha256:\w+): (?<why>(?:[^"\\]|(?<= )"[\w./-]+"){0,200})/,
    /(?:Cluster did not complete upgrade|(?<install>failed to initialize the cluster)|changed Failing to True): (?<why>[^"\\]{0,200})/,
    /(?<why>Unable to download and prepare the update[^"\\]{0,200})/,
    /(?<why>wait has exceeded \d+ minutes for these operators[^"\\]{0,200})/,
    /(?<why>(?<install>These cluster operators were not stable): \[[^\]]{1,200}\])/,
  ],
  key: [],
  quietMs: hours(1),
  samples: [
    {
      line: 'Unable to apply 4.16.5: the cluster operator dns is degraded',
      version: '4.16.5',
      why: 'the cluster operator dns is degraded',
    },
    {
      line: 'Cluster did not complete upgrade: timed out waiting for the condition: Cluster operator dns is not available',
    },
    { line: 'level=error msg=failed to initialize the cluster: Cluster operators console, ingress are not available' },
    {
      line: 'Mar 04 10:00:01.785 E clusterversion/version changed Failing to True: ClusterOperatorDegraded: Cluster operator dns is degraded',
    },
    { line: 'Retrieving payload failed failure=Unable to download and prepare the update: deadline exceeded' },
    { line: 'wait has exceeded 40 minutes for these operators: machine-config' },
    {
      line: 'Unable to apply 4.16.5: Could not update deployment "shop/cart" (5 of 894)',
      why: 'Could not update deployment "shop/cart" (5 of 894)',
    },
    {
      line: 'level=error msg=These cluster operators were not stable: [dns, network]',
      why: 'These cluster operators were not stable: [dns, network]',
    },
  ],
});

const OPERATOR_LIST =
  /(?:[Cc]luster operators?|these operators:|waiting (?:up to \d+ minutes )?on|rolled out:|still updating:) ([a-z][a-z0-9-]+(?:, [a-z][a-z0-9-]+)*)/g;

function namedOperators(text: string): string[] {
  const names = [...text.matchAll(OPERATOR_LIST)].flatMap(([, list = '']) => list.split(', '));
  return distinct(names.filter((name) => !/^(?:have|are|has|is)$/.test(name)));
}

function awaitedOperators({ related }: Candidate): Entity[] {
  return related.length > 0 ? related : [entity('ClusterOperator', ANY)];
}

export const stalled = defineDiagnosis({
  id: 'upgrade/stalled',
  summary: 'An update or the installation is failing, or has waited on an operator for too long.',
  component: 'Cluster Version Operator',
  fix: 'Repair the operator that it names; the update goes on by itself. Do not force it.',
  details: 'It names the operator to follow. Failing for a few minutes in an update that then goes on is common.',
  signals: [updateFailing, workingTowards],
  canBeRoot: false,
  layer: 'upgrade',
  lacks: [ofCluster('updates'), ofThese('ClusterOperator', 'works', awaitedOperators, { lagMs: hours(1) })],
  excusedBy: [
    {
      activity: 'install',
      scope: 'cluster',
      when: ({ end }, { variant }) => end === undefined && variant !== 'gave-up',
    },
  ],
  find(cluster) {
    const progress = presentProgress(cluster);
    const overdue = progress && isOverdue(progress, cluster) ? [progress] : [];
    const seen = [...cluster.observations(updateFailing), ...overdue];
    if (seen.length === 0) return unfinishedBootstrap(cluster);
    return incidents(seen, () => '', hours(1)).map((run) => describe(run, cluster));
  },
});

export function isOverdue({ source, start, last }: Observation<Groups>, cluster: Cluster): boolean {
  if (/ over \d+ minutes/.test(last.fields.waiting ?? '')) return true;
  // The machine-config operator comes last, and reboots the control plane.
  const allowed = last.fields.waiting?.includes('machine-config') ? USUAL_UPGRADE_MS + hours(1) : USUAL_UPGRADE_MS;
  return source.medium === 'state' && (cluster.age(start) ?? 0) > (isInstalling(cluster) ? hours(1) : allowed);
}

function describe(seen: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const telling = seen.find(({ source }) => source.medium === 'state') ?? lastOf(seen);
  const { why, waiting = '', progress } = telling.last.fields;
  const version = seen.find(({ fields }) => fields.version)?.fields.version;
  const clusterVersion = cluster.get(CLUSTER_VERSION);
  const failing = clusterVersion?.conditions.find(({ type, status }) => type === 'Failing' && status === 'True');
  const operators = namedOperators(`${why ?? waiting}\n${failing?.message ?? ''}`);
  const gaveUp = seen.some(({ first }) => /did not complete|failed to initialize/.test(first.matched));
  const isOver =
    clusterVersion?.condition('Progressing')?.status === 'False' ||
    (!gaveUp && seen.every(({ status }) => status === 'recovered'));
  const lasted = isOver ? durationOf(seen) : cluster.age(failing?.since);
  const isBrief =
    !gaveUp && lasted !== undefined && lasted < minutes(10) && (isOver || cluster.gatheredAt !== undefined);
  const what =
    seen.some(({ fields }) => fields.install) || isInstalling(cluster)
      ? 'The installation'
      : `The update${version ? ` to ${shorten(version, 40)}` : ''}`;
  return {
    title: `${what} ${isOver ? 'was' : 'is'} held up${operators.length > 0 ? ` by ${listOf(operators)}` : ''}`,
    explanation: why
      ? `The version operator says: ${shorten(why, 220)}`
      : `It stands at ${progress}${waiting}, well past its usual time.`,
    confidence: 'high',
    variant: gaveUp ? 'gave-up' : 'waiting',
    basis: seen,
    status: isOver ? 'recovered' : (seen.find(({ status }) => status === 'active')?.status ?? 'unknown'),
    entities: [CLUSTER_VERSION],
    related: operators.map((name) => entity('ClusterOperator', name)),
    messages: failing ? [failing.message] : [],
    harmless: isBrief
      ? { why: 'An update often reports a failure for a few minutes and then goes on.', unless: 'explained' }
      : undefined,
    next: [
      ...operators.slice(0, 1).map((name) => ({
        command: `oc adm inspect ${shellWord(`clusteroperator/${name}`)}`,
        why: 'collects the conditions and logs of the operator that it waits for',
      })),
      { command: 'oc get clusteroperators', why: 'shows which operators are behind or unwell' },
    ],
  };
}

/**
 * The installer gathers its log bundle when bootstrapping fails, so a bootkube log that never says "complete" is a
 * failure.
 */
function unfinishedBootstrap(cluster: Cluster): Draft[] {
  const log = cluster.logs.find(({ source }) => source.unit === 'bootkube' && !source.chosen);
  const tail = log?.tail() ?? [];
  const last = tail.findLast(({ text }) => text.trim());
  if (!last || tail.some(({ text }) => text.includes('bootkube.service complete'))) return [];
  return [
    {
      title: 'The installation is held up: bootstrapping did not finish',
      explanation: "The bootstrap host's bootkube log ends before it says that it is complete.",
      confidence: 'high',
      variant: 'gave-up',
      status: 'active',
      entities: [CLUSTER_VERSION],
      evidence: [last],
      next: [
        {
          command: overSsh(
            cluster,
            'BOOTSTRAP',
            'journalctl -b -u node-image-pull -u release-image -u bootkube --no-pager',
          ),
          why: 'shows the step that it waits at',
        },
        {
          command: overSsh(cluster, undefined, 'crictl ps -a'),
          why: 'on a control-plane host, shows whether etcd and the API server were started',
        },
      ],
    },
  ];
}
