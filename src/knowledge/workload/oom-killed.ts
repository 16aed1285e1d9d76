import { allContainers, podState } from '../../graph/state.ts';
import { isFinished, isUnwell, type Container } from '../../kube/pod.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import { containersIn, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { earliest, hours, latest } from '../../model/time.ts';
import { plural, sentences } from '../../model/words.ts';
import { describe, inNamespace, topVerb, word } from '../shared/commands.ts';
import { ofPods, podsDown } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import {
  containerIn,
  containerSpec,
  earlierContainer,
  podDefectOf,
  specOf,
  type PodDefect,
} from '../shared/pods/defects.ts';
import { citeSeen, draftOf, isOver, whoOf, workloadIncidents, type Incident } from '../shared/pods/incidents.ts';
import { latestExit, STABLE_AFTER_MS } from '../shared/pods/restarts.ts';

const cgroupKill = defineSignal({
  id: 'workload/cgroup-oom-kill',
  from: [
    'torvalds/linux mm/oom_kill.c',
    'opencontainers/runc libcontainer/process_linux.go',
    'cri-o/cri-o internal/config/cgmgr/cgmgr_linux.go',
    'moby/moby daemon/daemon_unix.go',
    'unconfirmed: killed as a result of limit of',
  ],
  anchors: [
    'Memory cgroup out of memory',
    'CONSTRAINT_MEMCG',
    'killed as a result of limit of',
    'init was OOM-killed',
    'set memory limit',
    'Minimum memory limit',
  ],
  patterns: [
    /Memory cgroup out of memory: Kill(?:ed)? process \d+ \((?<process>[^)]+)\)/,
    /constraint=CONSTRAINT_MEMCG.{0,300}?oom_memcg=(?<cgroup>[^,]+)(?:.{0,600}?,task=(?<process>[^,]+))?/,
    /killed as a result of limit of (?<cgroup>\S+)/,
    /container init was OOM-killed/,
    /unable to set memory limit to \d+ \(current usage|set memory limit \d+ too low|Minimum memory limit allowed/,
  ],
  fields: ({ process, cgroup }) => ({
    process,
    uid: /pod([\da-f]{8}[\da-f_-]{24,28})/.exec(cgroup ?? '')?.[1]?.replaceAll('_', '-'),
    // The limit of all pods together, or of a system service, is the node's own.
    ofNode: cgroup && !/pod[\da-f]{8}|docker|crio|containerd/.test(cgroup) ? cgroup : undefined,
  }),
  samples: [
    {
      line: 'Memory cgroup out of memory: Killed process 4211 (java) total-vm:4100000kB, anon-rss:520000kB',
      process: 'java',
    },
    {
      line: 'oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg=/kubepods.slice/kubepods-pod0a1b2c3d_1111_2222_3333_444455556666.slice,task=java,pid=4211',
      uid: '0a1b2c3d-1111-2222-3333-444455556666',
    },
    {
      line: 'Task in /kubepods/burstable/pod0a1b2c3d/ab killed as a result of limit of /kubepods',
      ofNode: '/kubepods',
    },
    { line: 'unable to start container process: container init was OOM-killed (memory limit too low?)' },
    { line: 'Error: set memory limit 1048576 too low; should be at least 12582912' },
  ],
});

type Kills = Incident<Groups, Container>;

export const oomKilled = defineDiagnosis({
  id: 'workload/oom-killed',
  summary: 'A container used more memory than its limit and was killed.',
  component: 'Workload',
  fix: "Raise the container's memory limit, or make the program use less: size its heap to the limit, or mend the leak.",
  details:
    'Only the reason OOMKilled or the kernel\'s "Memory cgroup out of memory" shows it; exit status 137 alone does not. ' +
    'A container without a limit is killed only when its node runs out. A kill long ago, of a container that has run since, is harmless.',
  signals: [cgroupKill],
  canBeRoot: true,
  breaks: [...podsDown('runs'), ofPods('starts', { when: (kills) => kills.basis.some(isAtStart) })],
  find(cluster) {
    const killed = cluster.derive(allContainers).filter((each) => latestExit(each)?.reason === 'OOMKilled');
    return workloadIncidents(cluster, kernelKills(cluster, killed), killed).map((kills) =>
      describeKills(withStatus(kills, cluster), cluster),
    );
  },
});

/** The kernel names a pod by its UID, on one line of its report; the report's other lines go with it. */
function kernelKills(cluster: Cluster, killed: readonly Container[]): Observation<Groups>[] {
  const all = cluster.observations(cgroupKill);
  if (all.length === 0) return all;
  const byUid = new Map(cluster.all('Pod').map((pod) => [pod.string('metadata', 'uid'), pod]));
  const limitedNodes = new Set(all.filter(({ fields }) => fields.ofNode).map(({ node }) => node));
  const uids = new Map(
    all.filter(({ fields }) => fields.uid).map(({ node, fields }) => [`${node}/${fields.process}`, fields.uid]),
  );
  return all
    .filter(({ node, fields }) => fields.uid || !limitedNodes.has(node))
    .map((kill) => {
      const uid = kill.fields.uid ?? uids.get(`${kill.node}/${kill.fields.process}`);
      const onNode = killed.filter(({ pod }) => kill.node && cluster.nodeOf(pod) === kill.node);
      const pod = (uid ? byUid.get(uid) : undefined) ?? (onNode.length === 1 ? onNode[0]?.pod : undefined);
      return pod ? { ...kill, pod: entity('Pod', pod.name, pod.namespace) } : kill;
    });
}

/** The runtime, and not the kernel, reports a limit that is too low for the container even to start. */
function isAtStart({ source }: Observation): boolean {
  return source.about?.kind === 'Pod' || source.medium === 'termination';
}

function withStatus(kills: Kills, cluster: Cluster): Kills {
  const { shown, seen, pods } = kills;
  if (shown.length === 0 && seen.every(isAtStart)) {
    const waits = kills.status !== 'recovered' && pods.some((pod) => podState(pod, cluster) === 'unwell');
    return waits ? { ...kills, status: 'active' } : kills;
  }
  // A killed child process leaves its container running, so a ready pod does not mean that it is over.
  if (shown.length === 0) return { ...kills, status: undefined };
  const times = shown.map((each) => latestExit(each)?.finishedAt);
  const end = latest([kills.end, ...times]);
  const age = cluster.age(end);
  const isDown = shown.some(({ pod, ready }) => !isFinished(pod) && !ready && isUnwell(pod));
  const ifUp = age === undefined || (kills.chosen && cluster.gatheredAt === undefined) ? 'unknown' : 'recovered';
  const isRecent =
    (!kills.chosen && (age ?? Infinity) <= STABLE_AFTER_MS) || seen.some(({ status }) => status === 'active');
  return { ...kills, start: earliest([kills.start, ...times]), end, status: isDown || isRecent ? 'active' : ifUp };
}

function limitOf(container: Part | undefined): string | undefined {
  const limit = container?.at('resources', 'limits', 'memory');
  return typeof limit === 'string' || typeof limit === 'number' ? String(limit) : undefined;
}

function bytesOf(container: Part | undefined): number {
  return parseQuantity(limitOf(container) ?? '') ?? Infinity;
}

/** Where no status names the container, it is the one with the lowest limit. */
function limitedSpec({ pods: [pod] }: Kills, worst: Container | undefined, cluster: Cluster): Part | undefined {
  if (worst?.name) return containerSpec(worst, cluster);
  const spec = pod && specOf(pod, cluster);
  return containerIn(spec, undefined) ?? (spec && maxBy(containersIn(spec), (each) => -bytesOf(each)));
}

function lowLimit(pod: Entity | undefined, container: Part | undefined, cluster: Cluster): PodDefect | undefined {
  const before = pod && earlierContainer(pod, container, cluster);
  const expected = bytesOf(before) > bytesOf(container) ? limitOf(before) : undefined;
  const part = container?.part('resources', 'limits', 'memory');
  const wrong = { part, found: limitOf(container), expected, mend: expected, changed: /resources\..*memory/ };
  return podDefectOf('memory-limit', pod, wrong, cluster);
}

function describeKills(kills: Kills, cluster: Cluster): Draft {
  const { seen, shown, pods } = kills;
  const worst = maxBy(shown, ({ restarts }) => restarts);
  const spec = limitedSpec(kills, worst, cluster);
  const limit = limitOf(spec);
  const hasLimit = limit !== undefined;
  const isUnlimited = spec !== undefined && !hasLimit && seen.length === 0;
  const podDefect = isUnlimited || isOver(kills) ? undefined : lowLimit(worst?.pod ?? pods[0], spec, cluster);
  const [process] = distinct(seen.map(({ fields }) => fields.process));
  const what = worst?.name
    ? `Container ${worst.name} of ${whoOf(kills)}`
    : `${process ? `Process ${process}` : 'A container'} of ${whoOf(kills)}`;
  const overLimit = `It went over its memory limit${hasLimit ? ` of ${limit}` : ''}.`;
  const isLongAgo = isOver(kills) && !kills.chosen && (cluster.age(kills.end) ?? 0) > hours(1);
  return {
    ...draftOf(kills),
    title: `${what} was killed ${hasLimit ? `at its memory limit of ${limit}` : 'for lack of memory'}`,
    defect: podDefect?.defect,
    explanation: sentences(
      isUnlimited ? 'It has no memory limit, so it was its node that ran out.' : overLimit,
      !!worst?.restarts && `It has been restarted ${plural(worst.restarts, 'time')}.`,
      podDefect?.history,
    ),
    confidence: hasLimit || seen.length > 0 ? 'high' : 'medium',
    variant: isUnlimited ? 'no-limit' : 'over-limit',
    entities: pods.length > 0 ? [...pods, kills.workload] : seen.map(({ node }) => nodeEntity(node)),
    evidence: [
      ...shown.slice(0, 3).map((each) => latestExit(each)!.cite('reason')),
      ...(podDefect?.evidence ?? []),
      ...seen.slice(0, 3).flatMap(({ first }) => first.evidence),
      ...citeSeen(seen),
    ],
    measurements: { restarts: worst?.restarts },
    harmless: isLongAgo ? { why: 'It was over an hour ago, and has not happened since.', unless: 'linked' } : undefined,
    next: [
      { command: describe(cluster, 'pod', pods[0]), why: 'shows its limit and how it last ended' },
      {
        command: `${inNamespace(cluster, pods[0]?.namespace)} ${topVerb(cluster)} pod ${word(pods[0]?.name, 'POD')} --containers`,
        why: 'shows what it uses now',
      },
    ],
  };
}
