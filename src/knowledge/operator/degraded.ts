import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import type { Status } from '../../model/report.ts';
import { formatDuration, formatTime, minutes } from '../../model/time.ts';
import { incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { ofIts } from '../shared/needs.ts';
import { reportsDegradedPool } from '../shared/predicates.ts';
import { namespacesOf, OPERATOR_NEEDS, operatorOf, operatorSteps, saying } from './operands.ts';
import {
  conditionChanged,
  conditionPeriods,
  degradedByReboots,
  isOneReplicaDown,
  lengthOf,
  USUAL_DEGRADED_MS,
  type ConditionPeriod,
} from './periods.ts';

export const NEEDS: Record<string, string[]> = {
  'kube-apiserver': ['etcd'],
  'openshift-apiserver': ['etcd', 'kube-apiserver', 'network'],
  dns: ['network'],
  ingress: ['network', 'dns'],
  authentication: ['etcd', 'kube-apiserver', 'network', 'dns', 'openshift-apiserver', 'ingress'],
  console: ['openshift-apiserver', 'ingress', 'authentication'],
  monitoring: ['network', 'openshift-apiserver', 'ingress'],
  'operator-lifecycle-manager-packageserver': ['kube-apiserver', 'network'],
};

// A pool is degraded only once a node's update has failed, so that is no passing effect of planned work.
const passesWithin =
  (ms: number) =>
  (_activity: unknown, finding: Candidate): boolean =>
    (finding.measurements?.longestSeconds ?? Infinity) * 1000 <= ms &&
    !(finding.status === 'active' && reportsDegradedPool(finding));

/**
 * openshift-apiserver and authentication are Degraded in every update, whenever one of their servers is away. So a
 * table, which does not say for how long, is excused in an update's first 90 minutes.
 */
function isReplacingServers({ start, end }: Activity, finding: Candidate, cluster: Cluster): boolean {
  const { variant, measurements, messages = [] } = finding;
  const isYoung = end === undefined && (cluster.age(start) ?? Infinity) <= minutes(90);
  if (!isYoung || variant !== 'degraded' || measurements?.longestSeconds !== undefined) return false;
  return (
    /^(?:openshift-apiserver|authentication)$/.test(operatorOf(finding)) &&
    messages.every((message) => isOneReplicaDown({ message }))
  );
}

export const degraded = defineDiagnosis({
  id: 'operator/degraded',
  summary: 'A ClusterOperator is, or was, Degraded or not Available.',
  component: 'Cluster operators',
  fix: "Correct what the operator's message names; it retries by itself.",
  details:
    'It is a cause only when its message names a fault of its own and nothing deeper is visible. Several operators at ' +
    'once share a cause, and those that depend on another are its symptoms. Short spells in an update are expected.',
  signals: [conditionChanged],
  canBeRoot: false,
  layer: 'operator',
  onset: 'standing',
  breaks: [ofIts('ClusterOperator', 'works')],
  lacks: OPERATOR_NEEDS,
  excusedBy: [
    { activity: 'install', scope: 'cluster', when: ({ end }, { canBeRoot }) => end === undefined && !canBeRoot },
    { activity: 'upgrade', scope: 'cluster', when: passesWithin(minutes(10)) },
    { activity: 'upgrade', scope: 'cluster', when: isReplacingServers },
    { activity: 'revision', scope: 'pod', graceMs: minutes(3), when: passesWithin(minutes(10)) },
    { activity: 'reboot', scope: 'cluster', graceMs: minutes(5), when: passesWithin(minutes(2)) },
    // With one node, every operator goes down with it.
    {
      activity: 'reboot',
      scope: 'cluster',
      graceMs: minutes(10),
      when: (_reboot, _finding, cluster) => cluster.all('Node').length === 1,
    },
  ],
  find(cluster) {
    const planned = cluster.derive(degradedByReboots);
    const periods = cluster
      .derive(conditionPeriods)
      .filter((period) => period.type !== 'Progressing' && !planned.has(period));
    return incidents(periods, ({ operator, status }) => `${operator} ${status === 'recovered'}`, minutes(10)).map(
      (run) => describe(run, cluster),
    );
  },
});

// The machine-config operator starts every failure with this.
const PREAMBLE = /Cluster not available for /;
// Messages that only say that something else is not working.
const PASSES_ON =
  /unavailable|not (?:yet )?(?:available|ready|running)|no (?:pods|\w+ pods)|timed? ?out|deadline|refused|no route|EOF|waiting|rollout|replicas|unhealthy|CrashLoop|members are|Missing operand|unable to handle|\b50[0-4]\b|controller is degraded|UploadFailed|failed to (?:resync|GET)|is terminated/i;

function describe(periods: NonEmpty<ConditionPeriod>, cluster: Cluster): Draft {
  const longest = maxBy(periods, (period) => (lengthOf(period, cluster) ?? 0) + Number(period.message !== ''));
  const { operator } = longest;
  const length = lengthOf(longest, cluster);
  const status: Status = periods.some((period) => period.status === 'active') ? 'active' : longest.status;
  const states = distinct(periods.map(({ type }) => (type === 'Degraded' ? 'Degraded' : 'not Available'))).sort();
  const messages = distinct(periods.map(({ message }) => message || undefined));
  const hasOwnFault =
    status !== 'recovered' &&
    messages.length > 0 &&
    messages.every((message) => message.includes(' ') && !PASSES_ON.test(message.replace(PREAMBLE, '')));
  const unseenReboot = isOneReplicaDown(longest) && cluster.activities('reboot').length === 0;
  return {
    title: `Operator ${operator} ${status === 'recovered' ? 'was' : 'is'} ${states.join(' and ')}${length ? ` for ${formatDuration(length)}` : ''}`,
    explanation: `${history(longest, periods.length, length)}${saying(longest.message)}`.trim(),
    confidence: hasOwnFault ? 'medium' : 'high',
    canBeRoot: hasOwnFault,
    component: `Cluster operators / ${operator}`,
    variant: states.includes('not Available') ? 'unavailable' : 'degraded',
    ...spanOf(periods),
    status,
    chosen: longest.chosen,
    basis: periods.flatMap(({ observations }) => observations.slice(0, 1)),
    entities: [entity('ClusterOperator', operator)],
    related: namespacesOf(operator, cluster),
    messages,
    evidence: distinct([longest, ...periods])
      .slice(0, 3)
      .flatMap((period) => period.evidence()),
    measurements: { longestSeconds: inSeconds(length), spells: periods.length, count: undefined },
    missing:
      unseenReboot && longest.chosen ? ['node events and machine-config daemon logs, which would show reboots'] : [],
    next: operatorSteps(operator, cluster),
  };
}

function history(longest: ConditionPeriod, count: number, length: number | undefined): string {
  const { start, end } = longest;
  const subject = count > 1 ? `The longest of ${count} spells` : 'The spell';
  const ran =
    start !== undefined && end !== undefined ? `${subject} ran from ${formatTime(start)} to ${formatTime(end)}. ` : '';
  if (!isOneReplicaDown(longest)) return ran || (longest.message ? '' : 'The input does not have its message.');
  const tooLong = (length ?? 0) > USUAL_DEGRADED_MS;
  return `${ran}One replica was missing${tooLong ? `, for longer than the ${formatDuration(USUAL_DEGRADED_MS)} that a node's reboot should take` : ', and no planned reboot in the input accounts for it'}.`;
}
