import { allContainers, podState } from '../../graph/state.ts';
import { containersOf, isTerminating, isUnwell, type Container } from '../../kube/pod.ts';
import { probeOf } from '../../kube/probes.ts';
import { containersIn, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import type { Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { elapsed, formatDuration, latest, minutes, seconds } from '../../model/time.ts';
import { plural, sentences } from '../../model/words.ts';
import { describe, podLogs } from '../shared/commands.ts';
import { concernsComponent } from '../shared/components.ts';
import { countOf, durationOf } from '../shared/episodes.ts';
import { ofNodes, podsDown } from '../shared/needs.ts';
import { containerIn, containerSpec, specOf } from '../shared/pods/defects.ts';
import {
  citeSeen,
  draftOf,
  isDirect,
  isOver,
  whoOf,
  workloadIncidents,
  type Incident,
} from '../shared/pods/incidents.ts';
import { latestExit, loopingContainers, mayDieAgain } from '../shared/pods/restarts.ts';
import { portConflict } from './exit-defects.ts';
import { FAILING_POD_NEEDS, isOnPodNetwork, isOpenQuestion } from './needs.ts';
import { defectOfProbe, type ProbeDefect } from './probe-defects.ts';
import { probeFailure, probeKill, probeNotServed, type ProbeFailure } from './probes.ts';

type Failing = Incident<ProbeFailure, Container>;

// The kubelet acts on the third failure in a row, unless the probe says otherwise.
const FAILURE_THRESHOLD = 3;
const USUAL_START_MS = minutes(2);
// Starting or stopping never explains these answers.
const ALWAYS_WRONG = /^(?:status 404|not-tls|wants-tls|not-http|not-grpc|no-such-port|no-command)$/;
const graceMs = minutes(5);

const onlyWaits = (_: unknown, { measurements, confidence, defect }: Candidate): boolean =>
  !measurements?.kills && confidence !== 'high' && !defect;
const mayPass = (_: unknown, finding: Candidate): boolean => isOpenQuestion(finding);
const isOfControlPlane = (_: unknown, { entities }: Candidate): boolean =>
  entities.some(({ name }) =>
    /^(?:etcd|kube-apiserver|kube-controller-manager|(?:openshift-)?kube-scheduler)-/.test(name),
  );

export const probeFailing = defineDiagnosis({
  id: 'workload/probe-failing',
  summary: 'A liveness or startup probe kills a container, or a readiness probe keeps it out of service.',
  component: 'Workload',
  fix: "If the program is well, correct the probe's port, path, timeout or initial delay; if not, mend what its log reports.",
  details:
    'Probes fail as a matter of course while a container starts or stops, and during a rollout. It is the cause when ' +
    "the program is well and the probe's port, protocol, path or timing is wrong, as the declared ports, the Service, " +
    "the other probes, the revision before or the program's log show; a failing dependency in the pod's log, or a fault of its node, is deeper.",
  signals: [probeFailure, probeKill, probeNotServed],
  canBeRoot: true,
  // An API server that is not ready still answers, and is usually so because of etcd.
  breaks: podsDown('serves', { when: (probes) => probes.variant !== 'readiness' || !concernsComponent(probes, 'api') }),
  lacks: [
    ...FAILING_POD_NEEDS,
    ofNodes('networks', { when: (probes, cluster) => isOpenQuestion(probes) && isOnPodNetwork(probes, cluster) }),
  ],
  excusedBy: [
    { activity: 'rollout', scope: 'pod', when: onlyWaits },
    { activity: 'reboot', scope: 'node', graceMs, when: mayPass },
    { activity: 'node-join', scope: 'node', graceMs, when: mayPass },
    { activity: 'revision', scope: 'cluster', when: isOfControlPlane },
    { activity: 'apiserver-restart', scope: 'node', when: isOfControlPlane },
    { activity: 'etcd-restart', scope: 'cluster', when: isOfControlPlane },
  ],
  find(cluster) {
    const seen = [...cluster.observations(probeFailure), ...cluster.observations(probeKill)].filter(isDirect);
    const reported = workloadIncidents(cluster, seen, probedContainers(seen, cluster))
      .filter((failing) => failing.seen.length > 0)
      .filter((failing) => failing.chosen || !isOver(failing) || mostFailures(failing) >= FAILURE_THRESHOLD)
      .map((failing) => describeFailures(failing, cluster));
    const drafts = [...reported, ...unreported(seen, cluster)];
    return drafts.length === 0 && cluster.chosen ? inAccessLogs(cluster) : drafts;
  },
});

/** The containers that are unready, or between two kills, in the pods that the messages name. */
function probedContainers(seen: readonly Observation<ProbeFailure>[], cluster: Cluster): Container[] {
  const byPod = groupBy(seen, ({ pod }) => pod?.name);
  const looping = new Set(cluster.derive(loopingContainers));
  const isKilled = (container: Container): boolean =>
    isBetweenKills(container, byPod.get(container.pod.name) ?? [], cluster);
  return cluster
    .derive(allContainers)
    .filter(({ pod }) => byPod.has(pod.name) || (byPod.has(undefined) && pod.partial))
    .filter((each) => !each.init || each.runningSince !== undefined)
    .filter((each) => looping.has(each) || (each.ready === false && isUnwell(each.pod)) || isKilled(each));
}

// An event and the kubelet's own line report the same failure.
function mostFailures({ seen }: Failing, answer?: string): number {
  const counted = seen.filter(({ fields }) => (answer ? fields.answer === answer : fields.answer !== 'killed'));
  const inEvents = countOf(counted.filter(({ source }) => source.medium === 'event'));
  return Math.max(inEvents, countOf(counted) - inEvents);
}

function isBetweenKills(container: Container, seen: readonly Observation<ProbeFailure>[], cluster: Cluster): boolean {
  const { pod, restarts, name } = container;
  const deadly = seen.filter(({ fields }) => fields.probe !== 'readiness');
  const kills = deadly.filter(
    ({ fields }) => fields.answer === 'killed' && (fields.container ?? name) === (name ?? fields.container),
  );
  if (kills.length === 0 || isTerminating(pod)) return false;
  if (restarts >= 2 && mayDieAgain(container, cluster, seconds(20))) return true;
  // The commands of a transcript are run one after another, so `now` may be a minute after the pod was shown.
  const isRecent =
    mayDieAgain(container, cluster, USUAL_START_MS) ||
    (restarts === 0 && kills.some(({ end }) => (cluster.age(end) ?? Infinity) <= USUAL_START_MS));
  if (!isRecent || restarts >= 3) return isRecent;
  // One kill may be chance, unless the probe is such that it can never pass.
  const main = lastingAnswer(deadly.filter(({ fields }) => fields.probe === 'liveness' && fields.answer !== 'killed'));
  const facts = {
    pod,
    status: container,
    spec: containerSpec(container, cluster),
    kills: true,
    isStarting: false,
    alsoFailing: [],
  };
  const wrong = main && defectOfProbe({ ...facts, ...main.fields, name: 'liveness' }, cluster);
  return wrong?.sure === true && wrong.defect?.type !== 'liveness-timing';
}

/** An access log shows the path that is asked for, and not which of the probes asks. */
function inAccessLogs(cluster: Cluster): Draft[] {
  return workloadIncidents(cluster, cluster.observations(probeNotServed))
    .filter((incident) => !isOver(incident) && countOf(incident.seen) >= FAILURE_THRESHOLD)
    .map((incident): Draft => ({
      ...draftOf(incident),
      title: `A probe of ${whoOf(incident)} asks for ${incident.seen[0]!.fields.path}, which the program does not serve`,
      explanation: `Its access log shows status 404 for ${plural(countOf(incident.seen), 'request')} of the kubelet.`,
      confidence: 'high',
      missing: [`the events of ${whoOf(incident)}`],
      next: [{ command: describe(cluster, 'pod', incident.pods[0]), why: 'shows which probe asks for that path' }],
    }));
}

/** Where the input has no events of a pod, its spec alone may show why it is unready or killed. */
function unreported(seen: readonly Observation[], cluster: Cluster): Draft[] {
  const named = new Set(seen.map(({ pod }) => pod?.name));
  if (named.has(undefined)) return [];
  const unready = cluster
    .derive(allContainers)
    .filter(
      (each) => each.ready === false && each.runningSince !== undefined && !each.init && !isStarting(each, cluster),
    );
  const killed = new Set(
    cluster.derive(loopingContainers).filter((each) => {
      const { code, reason } = latestExit(each) ?? {};
      return reason !== 'OOMKilled' && (code === 137 || code === 143);
    }),
  );
  const silent = distinct([...killed, ...unready]).filter(
    ({ pod }) => !named.has(pod.name) && cluster.events(pod).length === 0 && !isTerminating(pod),
  );
  return workloadIncidents(cluster, [], silent).flatMap((failing): Draft[] => {
    const status = failing.shown[0]!;
    const spec = containerSpec(status, cluster);
    const kills = killed.has(status);
    const name = (kills ? ['startup', 'liveness'] : ['readiness']).find((each) => spec && probeOf(spec, each));
    const facts = { pod: status.pod, status, spec, answer: 'unknown', kills, isStarting: false, alsoFailing: [] };
    const wrong = name ? defectOfProbe({ ...facts, name }, cluster) : undefined;
    if (!wrong?.sure) return [];
    return [
      {
        ...draftOf(failing),
        title: `The ${name} probe of ${whoOf(failing)} ${wrong.says}`,
        explanation: sentences(
          kills ? 'The container is killed again and again.' : 'The container runs, and is not ready.',
          wrong.why,
          wrong.history,
        ),
        confidence: 'medium',
        variant: name,
        defect: wrong.defect,
        evidence: [...(wrong.evidence ?? []), status.cite(kills ? 'restartCount' : 'ready')],
        missing: [`the events of ${whoOf(failing)}`],
        next: [{ command: describe(cluster, 'pod', status.pod), why: 'shows how the probe fails' }],
      },
    ];
  });
}

/** A failure of the probe that does the harm. */
function mainFailure(failing: Failing, cluster: Cluster): Observation<ProbeFailure> {
  const names = new Set(failing.shown.map(({ pod }) => pod.name));
  const ofShown = failing.seen.filter(({ pod }) => pod && names.has(pod.name));
  const seen = ofShown.length > 0 ? ofShown : failing.seen;
  const failures = seen.filter(({ fields }) => fields.answer !== 'killed');
  const hasOutlivedKills = (each: Container): boolean =>
    !isStarting(each, cluster) && each.runningSince !== undefined && !mayDieAgain(each, cluster, USUAL_START_MS);
  const isPastKills =
    failing.shown.length > 0 &&
    failing.shown.every((each) => each.restarts > 0 && each.ready === false && hasOutlivedKills(each));
  const kill = seen.findLast(({ fields }) => fields.answer === 'killed');
  const deadly = failures.filter(
    ({ fields }) => fields.probe !== 'readiness' && (!kill || fields.probe === kill.fields.probe),
  );
  const neverRestarted = failing.shown.length > 0 && failing.shown.every(({ restarts }) => restarts === 0);
  const isDeadly = !isPastKills && (kill !== undefined || (countOf(deadly) >= FAILURE_THRESHOLD && !neverRestarted));
  const readiness = failures.filter(({ fields }) => fields.probe === 'readiness');
  return lastingAnswer(isDeadly || readiness.length === 0 ? deadly : readiness) ?? kill ?? seen[0]!;
}

// Every start and stop brings these, so they count for less.
const PASSING_ANSWERS: Record<string, number> = { refused: 0.3, stopping: 0.3 };

/** The commonest of the latest answers. */
function lastingAnswer(failures: readonly Observation<ProbeFailure>[]): Observation<ProbeFailure> | undefined {
  const last = latest(failures.map(({ end }) => end));
  const recent = failures.filter(({ end }) => (elapsed(end, last) ?? 0) <= minutes(6));
  const weight = (answer: string): number => (ALWAYS_WRONG.test(answer) ? 10 : (PASSING_ANSWERS[answer] ?? 1));
  const [, alike = []] =
    maxBy([...groupBy(recent, ({ fields }) => fields.answer)], ([answer, each]) => weight(answer) * countOf(each)) ??
    [];
  return maxBy(alike, ({ count }) => count);
}

/** Which container's probe it is: the message may say, or else the probe's port or the container's state. */
function probedSpec(
  pod: Entity,
  { seen, shown }: Failing,
  main: Observation<ProbeFailure>,
  cluster: Cluster,
): Part | undefined {
  const spec = specOf(pod, cluster);
  const { probe, port } = main.fields;
  const killed = probe === 'readiness' ? undefined : seen.findLast(({ fields }) => fields.container)?.fields.container;
  const failingNames = shown.map(({ name }) => name);
  const probed = (spec ? containersIn(spec) : []).filter((each) => probeOf(each, probe));
  const fit = (each: Part): number =>
    4 * Number(each.string('name') === killed) +
    2 * Number(failingNames.includes(each.string('name'))) +
    Number(probeOf(each, probe)?.port === port);
  return maxBy(probed, fit) ?? containerIn(spec, killed ?? failingNames[0]);
}

function defectIn(failing: Failing, main: Observation<ProbeFailure>, cluster: Cluster): ProbeDefect | undefined {
  const { seen, shown, pods } = failing;
  const { probe, answer, port } = main.fields;
  const pod = main.pod?.name ? main.pod : pods[0];
  const spec = pod && probedSpec(pod, failing, main, cluster);
  const ofPod = shown.filter((each) => each.pod.name === pod?.name);
  const status = ofPod.find(({ name }) => name === spec?.string('name')) ?? ofPod.find(({ name }) => !name || !spec);
  const kills = probe !== 'readiness' && (mostFailures(failing, 'killed') > 0 || (status?.restarts ?? 0) > 0);
  const isLeaving = shown.length > 0 && shown.every((each) => isTerminating(each.pod));
  const isRepeated = answer === 'killed' || mostFailures(failing, answer) >= FAILURE_THRESHOLD || (kills && status);
  if (isOver(failing) || isLeaving || !isRepeated || (ofPod.length > 0 && !status)) return undefined;
  if (status && isDeadAnyway(status, probe, mostFailures(failing, 'killed'))) return undefined;
  const alsoFailing = seen.filter(
    ({ fields, count }) =>
      fields.answer === 'killed' || count >= (fields.probe === 'liveness' ? FAILURE_THRESHOLD : main.count),
  );
  const wrong = defectOfProbe(
    {
      pod,
      status,
      spec,
      name: probe,
      answer: answer === 'killed' ? 'unknown' : answer,
      port,
      kills,
      isStarting: status !== undefined && isStarting(status, cluster),
      alsoFailing: distinct(alsoFailing.map(({ fields }) => fields.probe)),
    },
    cluster,
  );
  // The container that took the port answers the probe in this one's place.
  const conflict = status && portConflict(status, cluster);
  const isConflict = conflict && (conflict.sure || (answer !== 'refused' && !wrong?.history));
  return isConflict ? { ...conflict, says: `fails, as its container ${conflict.says}`, why: '' } : wrong;
}

/** A container that exits by itself, or never started, fails any probe. */
function isDeadAnyway(container: Container, probe: string, kills: number): boolean {
  const { waitingReason = 'CrashLoopBackOff', exit } = container;
  const { reason, code } = latestExit(container) ?? {};
  if (waitingReason !== 'CrashLoopBackOff' || reason === 'OOMKilled') return true;
  if (probe === 'readiness') return container.waitingReason !== undefined || exit !== undefined;
  return kills === 0 && code !== undefined && ![0, 137, 143].includes(code);
}

function isStarting({ pod, runningSince }: Container, cluster: Cluster): boolean {
  return (cluster.age(runningSince ?? pod.createdAt) ?? Infinity) <= USUAL_START_MS;
}

function describeFailures(failing: Failing, cluster: Cluster): Draft {
  const { seen, pods, shown } = failing;
  const kills = mostFailures(failing, 'killed');
  const main = mainFailure(failing, cluster);
  const { probe, answer } = main.fields;
  const wrong = defectIn(failing, main, cluster);
  const harmless = passing(failing, kills, wrong !== undefined, cluster);
  // Only the program's log tells a wrong probe from a program that is unwell.
  const hasLog = pods.some(({ name }) => cluster.derive(podsWithLogs).has(name));
  const isLikely = wrong || (hasLog && answer !== 'unreachable' && (kills > 0 || shown.length > 0));
  const ifUnsure = isLikely ? 'medium' : 'low';
  const pod = main.pod ?? pods[0];
  return {
    ...draftOf(failing),
    title: `The ${probe} probe of ${whoOf(failing)} ${wrong?.says ?? (isOver(failing) ? 'failed' : 'fails')}`,
    explanation: sentences(howItFails(failing, main, kills), wrong?.why, wrong?.history),
    confidence: wrong?.sure ? 'high' : ifUnsure,
    variant: probe,
    defect: wrong?.defect,
    evidence: [
      ...main.last.evidence,
      ...(wrong?.evidence ?? []),
      ...citeSeen(seen.filter(({ fields }) => fields.answer === 'killed')),
      ...citeSeen(seen),
    ],
    measurements: { count: mostFailures(failing), kills: kills || undefined },
    missing: hasLog || harmless || wrong?.sure ? undefined : [`the log of ${whoOf(failing)}`],
    harmless: harmless ? { why: harmless, unless: 'explained' } : undefined,
    next: [
      { command: describe(cluster, 'pod', pod), why: "shows the probe's port, path and timing" },
      {
        command: podLogs(cluster, pod, main.source.container, kills > 0),
        why: 'shows whether the program was up, and where it listens',
      },
    ],
  };
}

const ANSWER_WORDS: Record<string, string> = {
  refused: ': nothing listens on its port',
  timeout: ': no answer came in time',
  unreachable: ': the kubelet has no route to the pod',
};

function howItFails(failing: Failing, { fields: { answer } }: Observation<ProbeFailure>, kills: number): string {
  const lasted = durationOf(failing.seen);
  const how = answer.startsWith('status') ? ` with HTTP ${answer}` : (ANSWER_WORDS[answer] ?? '');
  const failed = `It failed ${plural(Math.max(mostFailures(failing), kills), 'time')}${lasted ? ` in ${formatDuration(lasted)}` : ''}${how}.`;
  return kills > 0 ? `${failed} The kubelet killed the container for it ${plural(kills, 'time')}.` : failed;
}

function passing(failing: Failing, kills: number, isWrong: boolean, cluster: Cluster): string | undefined {
  const { seen, shown } = failing;
  if (flaps(failing, cluster) || (kills >= FAILURE_THRESHOLD && !isReplacedSince(failing, cluster))) return undefined;
  if (isOver(failing)) return 'The probe passes again, or its pod has been replaced.';
  if (kills > 0 || isWrong || shown.some(({ restarts }) => restarts >= FAILURE_THRESHOLD)) return undefined;
  if (
    (shown.length > 0 && shown.every(({ pod }) => isTerminating(pod))) ||
    seen.every(({ fields }) => fields.answer === 'stopping') ||
    wasStopped(failing, cluster)
  ) {
    return 'The container is being stopped.';
  }
  if (shown.length > 0)
    return shown.every((each) => isStarting(each, cluster)) ? 'The container has only just started.' : undefined;
  const isBrief =
    (durationOf(seen) ?? Infinity) <= USUAL_START_MS / 2 && seen.some(({ source }) => source.medium === 'event');
  const stopped = (cluster.age(failing.end) ?? 0) > USUAL_START_MS;
  return isBrief && stopped ? 'It failed only briefly, and the container was not restarted.' : undefined;
}

function isReplacedSince({ pods }: Failing, cluster: Cluster): boolean {
  return pods.length > 0 && pods.every((pod) => podState(pod, cluster) === 'gone');
}

function wasStopped({ pods, start }: Failing, cluster: Cluster): boolean {
  const stoppedFirst = ({ message, end }: { message: string; end?: number }): boolean =>
    message.startsWith('Stopping container') &&
    (end === undefined || start === undefined || Math.abs(start - end) <= USUAL_START_MS);
  return pods.length > 0 && pods.every((pod) => !cluster.get(pod) && cluster.events(pod).some(stoppedFirst));
}

/** A pod that is ready at this moment may still be restarted again and again by its liveness probe. */
function flaps({ seen, pods, chosen }: Failing, cluster: Cluster): boolean {
  const recent = seen.filter(({ fields, status }) => fields.probe !== 'readiness' && status !== 'recovered');
  const containers = distinct(pods.map((pod) => cluster.get(pod))).flatMap(containersOf);
  const wasRestarted = containers.some(({ restarts }) => restarts >= FAILURE_THRESHOLD);
  return chosen && wasRestarted && countOf(recent) >= 2 * FAILURE_THRESHOLD;
}

function podsWithLogs(cluster: Cluster): Set<string | undefined> {
  return new Set([...cluster.logs, ...cluster.pastes.flat()].map(({ source }) => source.pod));
}
