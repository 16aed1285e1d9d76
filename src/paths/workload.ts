// From a workload to its pods, and to what they need in order to run.
import { harmTo } from '../graph/harm.ts';
import { lookUp } from '../graph/state.ts';
import { absencesOf } from '../knowledge/workload/absent-references.ts';
import { containersOf, isFinished } from '../kube/pod.ts';
import { referencesIn } from '../kube/references.ts';
import { isController, podSpecOf, replicasOf } from '../kube/workload.ts';
import { distinct } from '../model/collections.ts';
import { entity, sameEntity, uniqueEntities, type Entity } from '../model/entity.ts';
import type { Resource } from '../model/resource.ts';
import { listOf, plural } from '../model/words.ts';
import { addNodes, addPods } from './pods-and-nodes.ts';
import { broken, sound, unknown, type HopOutcome, type Walk } from './walk.ts';

/** A pod that has no controller is its own workload. */
export function walkWorkload(walk: Walk, workload: Entity): void {
  if (walk.isFirstVisit(workload)) addWorkload(walk, workload);
}

export function addWorkload(walk: Walk, workload: Entity): void {
  const { cluster } = walk;
  if (isController(workload)) walk.add('workload', workload, workloadState(walk, workload));
  const job = workload.kind === 'CronJob' ? latestJob(walk, workload) : undefined;
  if (job) return walkWorkload(walk, job);
  const all = workload.kind === 'Pod' ? distinct([cluster.get(workload)]) : cluster.podsOf(workload);
  const running = all.filter((pod) => !isFinished(pod));
  // The workload counts ready pods that the input does not have, so their nodes, claims and settings are unknown.
  if (all.length === 0 && hasPodsBy(cluster.get(workload)))
    walk.add('pod', workload, unknown('the input does not show its pods', walk.toGet(workload.namespace, 'Pod')));
  walkPods(walk, running.length > 0 ? running : all);
  walk.callers.push(cluster.workloadOf(workload));
}

function hasPodsBy(workload: Resource | undefined): boolean {
  return workload !== undefined && (replicasOf(workload).ready ?? 0) > 0;
}

function latestJob({ cluster }: Walk, cronJob: Entity): Resource | undefined {
  const jobs = cluster.all('Job').filter(({ owner }) => owner && sameEntity(owner, cronJob));
  return jobs.sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0)).at(-1);
}

export function workloadState(walk: Walk, workload: Entity): HopOutcome {
  const { cluster } = walk;
  const known = lookUp(workload, cluster);
  const collect = walk.toGet(workload.namespace, workload.kind);
  if (known.is !== 'present' || known.value.manifest) return unknown('the input does not show its status', collect);
  const object = known.value;
  if (object.kind === 'CronJob') {
    return object.at('spec', 'suspend') === true
      ? broken('is suspended', object.cite('spec', 'suspend'))
      : sound(`runs at ${object.string('spec', 'schedule') ?? 'its schedule'}`, object.cite('spec', 'schedule'));
  }
  const harm = harmTo(workload, cluster).find(({ shownBy }) => shownBy === object);
  if (object.kind === 'Job') {
    if (harm) return broken(`has failed: ${object.condition('Failed')!.reason}`, harm.cite());
    const complete = object.condition('Complete');
    if (complete?.status === 'True') return sound('is complete', complete.cite());
    return object.partial
      ? unknown('the input does not show its status', collect)
      : sound('has not failed', object.cite('status'));
  }
  const { wanted, ready } = replicasOf(object);
  if (wanted === 0 && object.kind !== 'DaemonSet') return broken('is scaled to zero', object.cite('spec', 'replicas'));
  if (wanted === undefined || ready === undefined) return unknown('the input does not show its status', collect);
  const count = `${ready} of ${plural(wanted, 'pod is', 'pods are')} ready`;
  if (harm) return broken(harm.type === 'stuck-rollout' ? `its rollout is stuck; ${count}` : count, harm.cite());
  return sound(count, object.cite('status', object.kind === 'DaemonSet' ? 'numberReady' : 'readyReplicas'));
}

function walkPods(walk: Walk, pods: readonly Resource[]): void {
  const shown = addPods(walk, pods);
  if (!shown[0]) return;
  addConfig(walk, shown[0]);
  const claims = shown.flatMap((pod) => walk.cluster.graph.from(pod, 'mounts').map(({ to }) => to));
  for (const claim of uniqueEntities(claims))
    if (walk.isFirstVisit(claim)) walk.add('claim', claim, claimState(walk, claim));
  addNodes(
    walk,
    distinct(pods.map((pod) => walk.cluster.nodeOf(pod))).map((name) => entity('Node', name)),
  );
}

function addConfig(walk: Walk, pod: Resource): void {
  const { cluster } = walk;
  const needed = uniqueEntities(
    referencesIn(podSpecOf(pod))
      .filter(({ to, optional }) => !optional && /^(?:ConfigMap|Secret)$/.test(to.kind) && !to.name.endsWith('-ca.crt'))
      .map(({ to }) => to),
  );
  if (needed.length === 0) return;
  const names = listOf(needed.map(({ kind, name }) => `${kind} ${name}`));
  const started = containersOf(pod).filter(({ init }) => !init);
  // A container that has started keeps its settings, even if the ConfigMap or Secret was deleted since.
  if (started.length > 0 && started.every(({ runningSince, exit, lastExit }) => runningSince ?? exit ?? lastExit))
    return walk.add('config', pod, sound(`has started with ${names}`, started[0]!.cite('state')));
  const [absence] = absencesOf(pod, cluster);
  if (absence) {
    const { kind, name = '', key, proof } = absence;
    return walk.add(
      'config',
      entity(kind, name, pod.namespace),
      broken(key ? `has no key ${key}` : 'does not exist', proof!),
      {
        takes: ({ defect }) =>
          /^(?:configmap|secret)-missing$/.test(defect?.type ?? '') && defect!.found === (key ?? name),
      },
    );
  }
  const unseen = needed.filter((each) => !cluster.get(each));
  const collect = walk.toGet(pod.namespace, ...distinct(unseen.map(({ kind }) => kind))).replace(/ -o yaml$/, '');
  const outcome = unseen[0]
    ? unknown(
        `needs ${listOf(unseen.map(({ kind, name }) => `${kind} ${name}`))}, which the input does not show`,
        collect,
      )
    : sound(`finds ${names}`, cluster.get(needed[0]!)!.cite());
  walk.add('config', pod, outcome);
}

export function claimState(walk: Walk, claim: Entity): HopOutcome {
  const known = lookUp(claim, walk.cluster);
  if (known.is === 'absent') return broken('does not exist', known.proof);
  const phase = known.is === 'present' && known.value.string('status', 'phase');
  if (!phase) return unknown('the input does not show its status', walk.toGet(claim.namespace, claim.kind));
  return (phase === 'Bound' ? sound : broken)(`is ${phase}`, known.value.cite('status', 'phase'));
}
