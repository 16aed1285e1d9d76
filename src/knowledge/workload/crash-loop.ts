import { allContainers } from '../../graph/state.ts';
import { isFinished, isTerminating, unwellSince, type Container, type Exit } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { entity, entityKey, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { earliest, latest, minutes, seconds } from '../../model/time.ts';
import { plural, sentences, shorten } from '../../model/words.ts';
import { describe, podLogs } from '../shared/commands.ts';
import { countOf, durationOf } from '../shared/episodes.ts';
import { ofNodes, ofThese, podsDown } from '../shared/needs.ts';
import {
  citeSeen,
  draftOf,
  isDirect,
  isOver,
  whoOf,
  workloadIncidents,
  type Incident,
} from '../shared/pods/incidents.ts';
import { latestExit, loopingContainers, mayDieAgain, STABLE_AFTER_MS } from '../shared/pods/restarts.ts';
import { defectOfExit } from './exit-defects.ts';
import { failedInstallers } from './installers.ts';
import { lastWordsOf, anonymousLastWords, type LastWords } from './last-words.ts';
import { FAILING_POD_NEEDS, isOnPodNetwork, isOpenQuestion } from './needs.ts';

const backOff = defineSignal({
  id: 'workload/restart-back-off',
  from: [
    'kubernetes/kubernetes pkg/kubelet/kuberuntime/kuberuntime_manager.go',
    'unconfirmed: restarting failed docker container',
  ],
  anchors: ['restarting failed container', 'restarting failed docker container'],
  patterns: [
    /[Bb]ack-off (?:\w+ )?restarting failed (?:docker )?container(?:[= ](?<container>[a-z\d][a-z\d-]*) (?:in )?pod)?/,
  ],
  key: [],
  samples: [
    { line: 'BackOff: Back-off restarting failed container' },
    { line: 'BackOff: Back-off restarting failed docker container' },
    { line: 'Back-off restarting failed container app in pod cart-0_shop(0a1b2c3d-1111)', container: 'app' },
    {
      line: 'CrashLoopBackOff: back-off 5m0s restarting failed container=app pod=cart-0_shop(0a1b2c3d)',
      container: 'app',
    },
  ],
});

type Loop = Incident<Groups, Container>;

export const crashLoop = defineDiagnosis({
  id: 'workload/crash-loop',
  summary: 'A container exits again and again.',
  component: 'Workload',
  fix: "Correct what the container's last log lines complain of: its arguments, its configuration or a dependency.",
  details:
    'It is the cause only when nothing explains the exits. Status 137 with the reason Error is a kill, usually after ' +
    'a failed probe, and not a lack of memory. Old restarts of a container that is ready now are not reported, and ' +
    "a static pod's failed installer is over once a later one has run on that node.",
  signals: [backOff],
  canBeRoot: true,
  layer: 'outcome',
  breaks: podsDown('serves'),
  lacks: [
    ...FAILING_POD_NEEDS,
    ofThese('Service', 'serves', unreachableHosts, { leadMs: minutes(30), when: isOpenQuestion }),
    ofNodes('networks', { when: (loop, cluster) => loop.confidence === 'low' && isOnPodNetwork(loop, cluster) }),
  ],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5), when: (_, { status }) => status !== 'active' },
    { activity: 'node-join', scope: 'node', graceMs: minutes(5), when: (_, loop) => isOpenQuestion(loop) },
    {
      activity: 'revision',
      scope: 'cluster',
      when: (_, { status, entities }) => status !== 'active' && isControlPlanePod(entities),
    },
  ],
  find(cluster) {
    const seen = cluster.observations(backOff).filter(isDirect);
    const dying = [
      ...cluster.derive(loopingContainers),
      ...retriedJobContainers(cluster),
      ...justRestarted(seen, cluster),
    ];
    const loops = workloadIncidents(cluster, seen, distinct(dying));
    return [...loops.map((loop) => describeLoop(loop, loops.length === 1, cluster)), ...failedInstallers(cluster)];
  },
});

/** A young loop has few restarts, and may be caught just as its container runs again. */
function justRestarted(seen: readonly Observation[], cluster: Cluster): Container[] {
  const backedOff = new Set(seen.filter(({ status }) => status !== 'recovered').map(({ pod }) => pod?.name));
  return cluster
    .derive(allContainers)
    .filter(({ pod, ready, restarts }) => backedOff.has(pod.name) && ready === false && restarts > 0)
    .filter(({ pod, waitingReason }) => !isFinished(pod) && !isTerminating(pod) && !waitingReason)
    .filter((each) => (each.exit ? !each.init || each.exit.code !== 0 : mayDieAgain(each, cluster, seconds(5))));
}

const CANNOT_CONNECT = /refused|ECONNREFUSED|could not connect|can't connect|timed out|i\/o timeout/i;

function isControlPlanePod(entities: Candidate['entities']): boolean {
  return entities.some(({ namespace }) => /^openshift-(?:etcd|kube-)/.test(namespace ?? ''));
}

/** Whether the container's probes fail because it is dead, rather than it being killed because they fail. */
export function diesByItself(loop: Candidate, probes: Candidate): boolean {
  if (!isOpenQuestion(loop) || !isOpenQuestion(probes)) return !isOpenQuestion(loop);
  if (probes.variant === 'readiness' || /^(?:fatal-error|out-of-memory|crashed)$/.test(loop.variant ?? '')) return true;
  return !probes.measurements?.kills && /^(?:exits|not-executable|command-not-found)$/.test(loop.variant ?? '');
}

function describeLoop(loop: Loop, isAlone: boolean, cluster: Cluster): Draft {
  const { seen, shown, pods } = loop;
  const worst = maxBy(shown, (each) => Number(latestExit(each)?.code !== undefined) * 1e6 + each.restarts);
  const pod = worst?.pod ?? pods[0];
  const container = worst?.name ?? seen.find(({ fields }) => fields.container)?.fields.container;
  const exit = worst && latestExit(worst);
  const words = isOver(loop) ? undefined : findLastWords(loop, isAlone, cluster);
  const { variant, sentence } = explainExit(exit);
  const wasKilled = variant === 'killed' || variant === 'out-of-memory';
  const stateLine = worst?.waitingReason ? worst.cite('state', 'waiting', 'reason') : worst?.cite('restartCount');
  const wrong = worst && defectOfExit(worst, cluster);
  const isLikely = wrong || words?.fatal || variant === 'completes' || (words && !wasKilled);
  const ifUnsure = isLikely ? 'medium' : 'low';
  return {
    ...draftOf(loop),
    ...timesOf(loop, cluster),
    title: `${container ? `Container ${container} of` : 'A container of'} ${whoOf(loop)} ${wrong?.says ?? (isOver(loop) ? 'kept exiting' : 'keeps exiting')}`,
    explanation: sentences(
      howOften(loop, worst),
      sentence,
      wrong?.history,
      words && `Its last words: ${shorten(words.text, 220)}`,
    ),
    confidence: wrong?.sure ? 'high' : ifUnsure,
    defect: wrong?.defect,
    variant: words?.fatal && !wasKilled && variant !== 'completes' ? 'fatal-error' : variant,
    evidence: [
      words?.evidence,
      ...(wrong?.evidence ?? []),
      stateLine,
      exit?.code === undefined ? undefined : exit.cite('exitCode'),
    ]
      .filter((each) => each !== undefined)
      .concat(citeSeen(seen)),
    messages: wrong?.sure ? undefined : words?.ending,
    measurements: { restarts: worst?.restarts, exitCode: exit?.code },
    harmless: passing(loop),
    missing: words || wrong?.sure || isOver(loop) ? undefined : [`the end of the previous log of ${whoOf(loop)}`],
    next: [
      { command: podLogs(cluster, pod, container, true), why: 'shows what the container said before it died' },
      { command: describe(cluster, 'pod', pod), why: 'shows its exit status, arguments and events' },
    ],
  };
}

function findLastWords({ shown, pods, chosen }: Loop, isAlone: boolean, cluster: Cluster): LastWords | undefined {
  const found =
    shown.length > 0
      ? shown.slice(0, 5).map((each) => lastWordsOf(each.pod, each, cluster))
      : pods.slice(0, 5).map((pod) => lastWordsOf(pod, undefined, cluster));
  const own = found.find((words) => words?.fatal) ?? found.find(Boolean);
  return own ?? (chosen && isAlone ? anonymousLastWords(cluster) : undefined);
}

function timesOf({ shown, start, end, status }: Loop, cluster: Cluster): Pick<Draft, 'start' | 'end' | 'status'> {
  const exits = shown.map((each) => latestExit(each)?.finishedAt);
  const gaveUp =
    shown.length > 0 && shown.every(({ pod }) => !pod.partial && pod.string('status', 'phase') === 'Failed');
  return {
    start: earliest([start, ...shown.map(({ pod }) => unwellSince(pod))]),
    end: latest([end, ...exits]),
    status: gaveUp && (cluster.age(latest(exits)) ?? 0) > 6 * STABLE_AFTER_MS ? 'recovered' : status,
  };
}

function howOften({ seen, shown }: Loop, worst: Container | undefined): string {
  if (worst?.restarts) return `It has been restarted ${plural(worst.restarts, 'time')}.`;
  if (shown.length > 1) return `It has failed in ${shown.length} pods.`;
  return worst
    ? 'The kubelet waits before each restart.'
    : `The kubelet put off its restart ${plural(countOf(seen), 'time')}.`;
}

function passing(loop: Loop): Draft['harmless'] {
  if (!isOver(loop)) return undefined;
  if ((durationOf(loop.seen) ?? 0) > STABLE_AFTER_MS) return undefined;
  return { why: 'The restarts stopped within minutes, and no pod fails that way now.', unless: 'linked' };
}

/** The Services that the loop's last words say it cannot connect to. */
function unreachableHosts({ messages: [words = ''] = [], entities }: Candidate, cluster: Cluster): Entity[] {
  if (!CANNOT_CONNECT.test(words)) return [];
  const hosts = [...words.matchAll(/(?:tcp |to |at |on |host |\/\/|@)["']?([a-z][a-z\d-]{1,62})(?=[.:"']| port)/g)];
  return hosts
    .filter(([, host]) => !entities.some(({ name }) => name.startsWith(`${host}-`)))
    .map(([, host]) => entity('Service', host!, entities[0]?.namespace))
    .filter((service) => cluster.get(service) ?? cluster.podsOf(service).length > 0);
}

/** The failed containers of Jobs that have tried more than once, each time in a new pod, and never succeeded. */
function retriedJobContainers(cluster: Cluster): Container[] {
  return [...ofKnownJobs(cluster), ...ofListedJobs(cluster)];
}

// A table names no owners, but only a Job makes pod after pod from one name and leaves them failed.
function ofListedJobs(cluster: Cluster): Container[] {
  const listed = cluster
    .derive(allContainers)
    .filter(({ pod }) => pod.partial && /-[a-z\d]{5}$/.test(pod.name) && cluster.workloadOf(pod).kind === 'Pod');
  return [...groupBy(listed, ({ pod }) => `${pod.namespace}/${pod.name.slice(0, -6)}`).values()]
    .filter((attempts) => new Set(attempts.map(({ pod }) => pod)).size > 1)
    .filter((attempts) => attempts.every(({ pod, exit }) => isFinished(pod) && exit?.reason === 'Error'))
    .map((attempts) => attempts.find((each) => lastWordsOf(each.pod, each, cluster)) ?? attempts[0]);
}

function ofKnownJobs(cluster: Cluster): Container[] {
  const failed = cluster
    .derive(allContainers)
    .filter(({ pod, exit }) => pod.string('status', 'phase') === 'Failed' && !pod.string('status', 'reason') && exit)
    .filter(({ pod, exit }) => exit?.code !== 0 && cluster.workloadOf(pod).kind === 'Job');
  return [...groupBy(failed, ({ pod }) => entityKey(cluster.workloadOf(pod))).values()]
    .filter((attempts) => new Set(attempts.map(({ pod }) => pod)).size > 1)
    .filter(
      ([{ pod }]) =>
        !cluster.podsOf(cluster.workloadOf(pod)).some((each) => each.string('status', 'phase') === 'Succeeded'),
    )
    .flat();
}

const MEANINGS: Record<number, [variant: string, meaning: string]> = {
  0: ['completes', 'its command finishes, though the pod is meant to keep running'],
  126: ['not-executable', 'its command is not executable'],
  127: ['command-not-found', 'a command or library was not found'],
  132: ['crashed', 'SIGILL: the processor lacks an instruction that the program uses'],
  134: ['crashed', 'SIGABRT'],
  137: ['killed', 'SIGKILL; the runtime does not report it as an out-of-memory kill'],
  139: ['crashed', 'SIGSEGV'],
  143: ['killed', 'SIGTERM: it was told to stop'],
};

function explainExit(exit: Exit | undefined): { variant?: string; sentence?: string } {
  if (exit?.reason === 'OOMKilled')
    return { variant: 'out-of-memory', sentence: 'It was last killed for lack of memory.' };
  if (exit?.code === undefined) return {};
  const [variant = 'exits', meaning] = MEANINGS[exit.code] ?? [];
  return { variant, sentence: `It last exited with status ${exit.code}${meaning ? ` (${meaning})` : ''}.` };
}
