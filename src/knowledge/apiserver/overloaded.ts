import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Fields } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { alerts } from '../shared/alerts.ts';
import { client } from '../shared/commands.ts';
import { countOf, incidents } from '../shared/episodes.ts';
import { callsFail, ofCluster } from '../shared/needs.ts';
import { asNoise, firstHand, howOften, isPasted, lasts } from '../shared/noise.ts';
import { isHarmful } from '../shared/predicates.ts';
import { priorityLevels, withAuditedLoad } from './load.ts';

const turnedAway = defineSignal<Fields>({
  id: 'apiserver/turned-away',
  from: [
    'kubernetes/apiserver pkg/server/filters/priority-and-fairness.go',
    'kubernetes/apimachinery pkg/api/errors/errors.go',
    'kubernetes/apiserver pkg/endpoints/handlers/finisher/finisher.go',
    'golang/go src/net/http/server.go',
  ],
  anchors: [
    'Too many requests, please try',
    'has received too many requests',
    'response in the time allotted',
    'did not complete within',
    'http: Handler timeout',
  ],
  patterns: [
    /(?<rejected>Too many requests, please try again later|the server has received too many requests and has asked us to try again later)/,
    /the server was unable to return a response in the time allotted|request did not complete within|http: Handler timeout/,
  ],
  // An eviction that a budget refuses, and a watch cache that is still filling, are answered with 429 too.
  fields: ({ rejected }, message) =>
    /evict|disruption budget|\(re\)initializing/i.test(message) ? undefined : { rejected: rejected !== undefined },
  samples: [
    {
      line: 'Error from server (TooManyRequests): the server has received too many requests and has asked us to try again later',
      rejected: true,
    },
    { line: 'failed to list *v1.Pod: Too many requests, please try again later.', rejected: true },
    {
      line: 'the server was unable to return a response in the time allotted, but may still be processing the request',
      rejected: false,
    },
    { line: 'Timeout: request did not complete within requested timeout 34s', rejected: false },
    { line: 'apiserver was unable to write a JSON response: http: Handler timeout', rejected: false },
  ],
});

export const overloaded = defineDiagnosis({
  id: 'apiserver/overloaded',
  summary: 'The API server rejects requests, or lets them time out, under load.',
  component: 'kube-apiserver',
  fix: 'Find the client that floods the API and stop or throttle it with a FlowSchema, or give the control plane more CPU and memory.',
  details:
    'Only rejections with 429 show overload; timeouts alone are as likely to come from etcd, and are never the cause. ' +
    "`client-side throttling` is the client's own limiter, and a refused eviction is a disruption budget.",
  signals: [turnedAway],
  canBeRoot: true,
  layer: 'request',
  breaks: [...callsFail(), ofCluster('api', { when: isHarmful, lagMs: minutes(2) })],
  lacks: [ofCluster('stores')],
  excusedBy: (['apiserver-restart', 'etcd-restart', 'reboot'] as const).map((activity) => ({
    activity,
    scope: 'cluster',
    when: ({ controlPlane }) => controlPlane !== false,
  })),
  find: (cluster) =>
    withAuditedLoad(
      incidents(firstHand(cluster.observations(turnedAway))).map((seen) => describeLoad(seen, cluster)),
      cluster,
    ),
});

function describeLoad(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const rejections = seen.filter(({ fields }) => fields.rejected);
  const isRejected = rejections.length > 0 && (isPasted(seen) || countOf(rejections) * 10 >= countOf(seen));
  const alert = alerts(cluster, 'KubeAPIErrorBudgetBurn', 'ExtremelyHighIndividualControlPlaneCPU').find(
    ({ state }) => state === 'firing',
  );
  const isOngoing = seen.some(({ status }) => status === 'active');
  const isSustained = lasts(seen) && countOf(seen) >= 100 && isOngoing;
  // The dumps are of the present, and say nothing of a load that is over.
  const dumped = cluster.derive(priorityLevels);
  const levels = isOngoing ? dumped : undefined;
  const basis = isRejected ? [...rejections, ...seen.filter(({ fields }) => !fields.rejected)] : seen;
  return {
    title: isRejected ? 'The API server rejects requests as too many' : 'Requests time out inside the API server',
    explanation: `${isRejected ? `It answered 429 ${howOften(rejections)}.` : `They ran out of time ${howOften(seen)}; load and a slow etcd both do that.`}${alert && isOngoing ? ` ${alert.name} is firing.` : ''}${levels ? ` ${levels.sentence}` : ''}`,
    confidence: isRejected && countOf(rejections) > 3 ? 'high' : 'medium',
    variant: isRejected ? 'rejecting' : 'timing-out',
    canBeRoot: isRejected,
    basis,
    ...(levels?.evidence[0] && { evidence: [...basis[0]!.first.evidence, ...levels.evidence] }),
    entities: [],
    harmless: isSustained || (alert && isOngoing) ? undefined : asNoise(seen, cluster),
    missing: isRejected || !isPasted(seen) ? undefined : ['the logs of etcd'],
    next: [
      ...(dumped
        ? []
        : [
            {
              command: `${client(cluster)} get --raw /debug/api_priority_and_fairness/dump_priority_levels`,
              why: 'shows which priority level queues and rejects',
            },
          ]),
      { command: `${client(cluster)} get --raw '/readyz?verbose'`, why: 'shows whether etcd is what it waits for' },
    ],
  };
}
