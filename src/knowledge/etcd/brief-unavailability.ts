import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, formatDuration, minutes, overlap, seconds } from '../../model/time.ts';
import { listOf, plural } from '../../model/words.ts';
import { countOf, durationOf, incidents, inSeconds, spanOf } from '../shared/episodes.ts';
import { degrades, ofCluster } from '../shared/needs.ts';
import { failedRequests, UNANSWERED } from '../shared/traffic/failed-requests.ts';
import { COMPONENT, ETCD_OPERATORS, etcdctl, MEMBER_RESTARTS } from './context.ts';
import { etcdHistory } from './history.ts';

const QUIET_MS = seconds(45);

export const clientError = defineSignal<{ error: string }>({
  id: 'etcd/client-error',
  from: ['etcd-io/etcd api/v3rpc/rpctypes/error.go', 'etcd-io/etcd@3.5 client/v2/client.go'],
  anchors: [
    'etcdserver: leader changed',
    'etcdserver: request timed out',
    'etcdserver: no leader',
    'etcdserver: server stopped',
    'etcd cluster is unavailable',
    'etcdserver: too many requests',
  ],
  patterns: [
    /etcdserver: (?<error>leader changed|no leader|server stopped|too many requests|request timed out(?:, possibly due to previous leader failure)?)/,
    /(?<error>etcd cluster is unavailable) or misconfigured/,
  ],
  // "publish error" is logged by a member about itself, not by a client.
  fields: ({ error }, message) => (/publish (?:error|local)/.test(message) ? undefined : { error: error! }),
  quietMs: QUIET_MS,
  samples: [
    { line: 'failed to update lease, error: etcdserver: request timed out', error: 'request timed out' },
    { line: 'Error from server: etcdserver: request timed out, possibly due to previous leader failure' },
    { line: 'rpc error: code = Unavailable desc = etcdserver: leader changed', error: 'leader changed' },
    { line: 'watch chan error: etcdserver: no leader', error: 'no leader' },
    { line: 'rpc error: code = Unknown desc = etcdserver: server stopped' },
    { line: 'client: etcd cluster is unavailable or misconfigured; error #0: EOF' },
    { line: 'Error from server: etcdserver: too many requests', error: 'too many requests' },
  ],
});

export const briefUnavailability = defineDiagnosis({
  id: 'etcd/brief-unavailability',
  summary: "etcd's clients got errors for a while, as they do for seconds around an election or a restart.",
  component: COMPONENT,
  fix: "Nothing, if it lasted seconds. Otherwise read the members' logs for slow syncs and elections.",
  details:
    'Clients retry, so up to a minute of "leader changed" or "request timed out" is harmless. ' +
    'Errors that last or keep coming back are the symptom of a slow disk or a lost quorum, which only the logs of etcd can tell apart.',
  signals: [clientError],
  canBeRoot: false,
  layer: 'request',
  breaks: [degrades(ETCD_OPERATORS)],
  lacks: [ofCluster('stores')],
  excusedBy: MEMBER_RESTARTS.map((excuse) => ({ ...excuse, graceMs: minutes(1) })),
  find(cluster) {
    // Failed dials count only in a paste. In a whole gather, clients redial members that have left for as long as they
    // run.
    const dials = failedRequests(cluster, 'etcd').filter(
      ({ source, fields }) => source.chosen && fields.port === 2379 && UNANSWERED.includes(fields.reason),
    );
    const errors: Observation[] = [...cluster.observations(clientError), ...dials];
    // Without its source, an error that a condition quotes is not taken to last until now.
    const moments = errors.map((each) => ({ each, start: each.start, end: each.end }));
    const bursts = incidents(moments, undefined, QUIET_MS).map(
      (run) => run.map(({ each }) => each) as NonEmpty<Observation>,
    );
    const runs = bursts.map((burst) => ({ ...spanOf(burst), burst }));
    return incidents(runs, undefined, minutes(10)).flatMap((near) =>
      near.length >= RECURRING && !near.some((each) => isPlanned(each.burst, cluster))
        ? [
            describeErrors(
              near.flatMap(({ burst }) => burst),
              near.length,
              cluster,
            ),
          ]
        : near.map(({ burst }) => describeErrors(burst, 1, cluster)),
    );
  },
});

const RECURRING = 5;
const BRIEF_MS = minutes(1);
const BEHIND =
  'A member says "too many requests" when it is 5,000 writes behind in applying them, from a slow disk or a flood of writes.';

function isPlanned(errors: readonly Observation[], cluster: Cluster): boolean {
  return cluster
    .activities('install', 'upgrade', 'reboot', 'etcd-restart')
    .some(({ start, end = cluster.now }) => overlap({ start, end }, spanOf(errors), minutes(1)));
}

function describeErrors(errors: Observation[], bursts: number, cluster: Cluster): Draft {
  const lengthMs = durationOf(errors);
  const texts = distinct(errors.map(({ fields }) => (fields.error ? `"${fields.error}"` : 'no connection')));
  const isBrief = bursts === 1 && (lengthMs ?? 0) <= BRIEF_MS && hasPassed(errors, cluster);
  const isBehind = errors.some(({ fields }) => fields.error === 'too many requests');
  const lasted = lengthMs && lengthMs >= 1000 ? ` for ${formatDuration(lengthMs)}` : '';
  const why = 'Clients retry, and a few seconds of errors are what an election or a restart of a member costs.';
  return {
    title: bursts > 1 ? `etcd failed its clients in ${bursts} bursts` : `etcd failed its clients${lasted}`,
    explanation: `Its clients got ${listOf(texts)}, ${plural(countOf(errors), 'time')} in all.${isBehind ? ` ${BEHIND}` : ''}`,
    confidence: 'medium',
    variant: isBrief ? 'brief' : 'lasting',
    basis: errors,
    entities: [],
    measurements: { durationSeconds: inSeconds(lengthMs) },
    harmless: isBrief ? { why, unless: 'explained' } : undefined,
    missing: cluster.derive(etcdHistory).terms.length > 0 ? [] : ["the etcd members' logs"],
    next: [
      {
        command: etcdctl(cluster, 'endpoint status --cluster -w table'),
        why: 'shows whether every member has a leader',
      },
    ],
  };
}

/** Whether the errors are seen to end. Ten lines of timeouts at the end of a paste span only seconds, but may go on. */
function hasPassed(errors: readonly Observation[], cluster: Cluster): boolean {
  if (errors.every(({ fields, source }) => !source.chosen || /leader (?:changed|failure)/.test(String(fields.error)))) {
    return true;
  }
  const span = spanOf(errors);
  if (cluster.derive(etcdHistory).terms.some(({ start }) => overlap({ start }, span, seconds(15)))) return true;
  const { file, command } = errors.at(-1)!.source;
  const log = cluster.logs.find(({ source }) => source.file === file && source.command === command);
  const endsBadly = log
    ?.tail()
    .slice(-3)
    .some(({ text }) => /panic|fatal|^F\d{4} |deadline exceeded|^Error/.test(text));
  return (
    !endsBadly &&
    (elapsed(span.end, log?.end) ?? 0) >= seconds(5) &&
    (elapsed(span.start, log?.end) ?? 0) > 2 * (durationOf(errors) ?? 0)
  );
}
