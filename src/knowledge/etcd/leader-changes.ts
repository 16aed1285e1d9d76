import type { Cluster } from '../../model/cluster.ts';
import { isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { formatDuration, minutes, overlap, seconds } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { alertFired, firing } from '../shared/alerts.ts';
import { durationOf, incidents } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { unlessFixed } from '../shared/versions.ts';
import { COMPONENT, ETCD_OPERATORS, etcdctl, MEMBER_RESTARTS, restartActivities } from './context.ts';
import { etcdHistory, type Term } from './history.ts';
import { entitiesOf } from './members.ts';
import { handOver, leaderKnown } from './raft-signals.ts';

const changesCounted = defineSignal<{ changes: number }>({
  id: 'etcd/leader-changes-counted',
  from: [
    'openshift/cluster-etcd-operator pkg/operator/metriccontroller/fsync_controller.go',
    'openshift/cluster-etcd-operator@2020 pkg/operator/metriccontroller/fsync_controller.go',
  ],
  anchors: ['Detected leader change increase', 'leader changes in last'],
  patterns: [/Detected (?:leader change increase of )?(?<changes>[\d.]+) (?:over|leader changes in last)/],
  fields: ({ changes }) => ({ changes: Number(changes) }),
  peak: 'changes',
  samples: [
    { line: 'EtcdLeaderChangeMetrics: Detected leader change increase of 2.5 over 5 minutes on "GCP"', changes: 2.5 },
    { line: 'Detected 6.25 leader changes in last 5 minutes on "AWS" disk metrics are: …', changes: 6.25 },
  ],
});

const ALERT_BUG = {
  title: 'etcdHighNumberOfLeaderChanges fires in upgrades, in which each control-plane reboot can move the leader',
  url: 'https://bugzilla.redhat.com/show_bug.cgi?id=1972948',
};

export const leaderChanges = defineDiagnosis({
  id: 'etcd/leader-changes',
  summary: 'etcd elected new leaders.',
  component: COMPONENT,
  fix: 'Nothing, if each election matches a restart. Otherwise find what delays the heartbeats: the disk, the CPU or the network.',
  details:
    'Terms are counted, not lines, since each member logs the same election. An election is expected when a leader hands over, ' +
    'and within a minute of a reboot or a new revision; three others, each within an hour of the last, are not. An election that nobody wins is a lost quorum.',
  signals: [leaderKnown, handOver, changesCounted, alertFired],
  canBeRoot: false,
  layer: 'request',
  breaks: [degrades(ETCD_OPERATORS)],
  lacks: [ofNodes('hosts')],
  excusedBy: MEMBER_RESTARTS,
  find(cluster) {
    const elections = cluster.derive(etcdHistory).terms.filter(({ electionLogged }) => electionLogged);
    if (!isNonEmpty(elections)) return fromMetrics(cluster);
    // A term lasts until the next one; here only the moment of its election counts.
    const moments = elections.map((term) => ({ ...term, end: term.start, planned: isPlanned(term, cluster) }));
    return incidents(moments, ({ planned }) => String(planned), minutes(60)).map((run) =>
      describeElections(run, run[0].planned, cluster),
    );
  },
});

function isPlanned({ start }: Term, cluster: Cluster): boolean {
  const handOvers = cluster.observations(handOver);
  if (handOvers.some((each) => overlap(each, { start }, seconds(10)) ?? true)) return true;
  return restartActivities(cluster).some((activity) => {
    const end = activity.end ?? (activity.start === undefined ? undefined : activity.start + activity.usualMs);
    return overlap({ start: activity.start, end }, { start }, minutes(1));
  });
}

const TOO_MANY = 3;

function describeElections(terms: NonEmpty<Term>, planned: boolean, cluster: Cluster): Draft {
  const [first] = terms;
  const last = terms.at(-1)!;
  const lengthMs = durationOf(terms);
  const alerts = firing(cluster, 'etcdHighNumberOfLeaderChanges');
  const basis = terms.map(({ seen }) => seen[0]);
  const which = first === last ? `Term ${first.term}` : `Terms ${first.term} to ${last.term}`;
  const few = { why: 'An election now and then costs a second or two.', unless: 'explained' as const };
  const harmless = terms.length < TOO_MANY ? few : undefined;
  return {
    title: `etcd changed its leader ${terms.length === 1 ? 'once' : plural(terms.length, 'time')}`,
    explanation: `${which}${lengthMs ? `, within ${formatDuration(lengthMs)}` : ''}; ${last.leader.label} leads after it. Writes wait while there is no leader.`,
    confidence: 'high',
    variant: planned ? 'planned' : 'unplanned',
    basis,
    evidence: [...basis.slice(0, 6).flatMap((each) => each.first.evidence), ...alerts.flatMap((each) => each.evidence)],
    entities: entitiesOf(last.leader).slice(0, 1),
    measurements: { count: terms.length, leaderChanges: terms.length },
    harmless: planned ? { why: 'Each election came with a hand-over or a planned restart of a member.' } : harmless,
    knownBugs: planned && alerts.length > 0 ? unlessFixed(cluster, ALERT_BUG) : [],
    next: nextSteps(cluster),
  };
}

function nextSteps(cluster: Cluster): Draft['next'] {
  return [{ command: etcdctl(cluster, 'endpoint status --cluster -w table'), why: 'shows the leader and the term' }];
}

/** Without the members' logs there is only the count that monitoring made. */
function fromMetrics(cluster: Cluster): Draft[] {
  const common = {
    title: 'etcd changed its leader repeatedly',
    confidence: 'medium',
    next: nextSteps(cluster),
  } as const;
  const missing = ["the etcd members' logs"];
  const counted = incidents(cluster.observations(changesCounted)).map((basis): Draft => {
    const changes = Math.round(Math.max(...basis.map(({ peak }) => peak!.fields.changes)));
    const few = { why: 'A few elections are what restarting the members costs.', unless: 'explained' as const };
    const explanation = `The etcd operator counted about ${changes} elections in five minutes.`;
    return { ...common, explanation, basis, missing, harmless: changes <= TOO_MANY ? few : undefined };
  });
  const [alert] = firing(cluster, 'etcdHighNumberOfLeaderChanges');
  if (counted.length > 0 || !alert) return counted;
  const inUpgrade = cluster.activities('upgrade').some(({ end }) => (cluster.age(end) ?? 0) < minutes(30));
  const why = 'An update restarts every member twice, and the alert counts those elections too.';
  const excuse = inUpgrade && {
    harmless: { why, unless: 'explained' as const },
    knownBugs: unlessFixed(cluster, ALERT_BUG),
  };
  return [{ ...alert, ...common, explanation: `The alert ${alert.name} fired.`, missing, ...excuse }];
}
