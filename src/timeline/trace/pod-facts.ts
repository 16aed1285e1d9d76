// What the input holds of one pod: its object, its events and the lines of OVN-Kubernetes.
import { networkStepsOf, POD_STEPS, type PodFields } from '../../knowledge/ovn/pod-steps.ts';
import { containersOf } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { compareText, sumBy } from '../../model/collections.ts';
import { entity, qualifiedName, uniqueEntities, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { ClusterEvent, Resource } from '../../model/resource.ts';
import { elapsed, type Span, type Time } from '../../model/time.ts';
import { ROUNDING_MS, type StepDraft } from './steps.ts';

export interface PodFacts {
  object?: Resource;
  node?: string;
  events: ClusterEvent[];
  network: Observation<PodFields>[];
  restarts: number;
  /** The kubelet runs it from a file. Its object is only a mirror, made at any time, and it is never scheduled. */
  isStatic: boolean;
}

/** Every pod that has an object, an event or a line of OVN-Kubernetes. */
export function knownPods(cluster: Cluster): Entity[] {
  const logged = POD_STEPS.flatMap((signal) => cluster.observations(signal)).map(({ fields }) =>
    entity('Pod', fields.pod, fields.namespace),
  );
  const told = cluster.events().flatMap(({ about }) => (about.kind === 'Pod' ? [about] : []));
  const pods = uniqueEntities([...cluster.all('Pod'), ...told, ...logged]).filter(({ name }) => name);
  const placed = new Set(pods.filter(({ namespace }) => namespace).map(({ name }) => name));
  return pods
    .filter(({ name, namespace }) => namespace ?? !placed.has(name))
    .sort((a, b) => compareText(qualifiedName(a), qualifiedName(b)));
}

export function factsOf(pod: Entity, cluster: Cluster): PodFacts {
  const object = cluster.get(pod);
  const isStatic = object?.owner?.kind === 'Node' || object?.annotation('kubernetes.io/config.mirror') !== undefined;
  const allEvents = cluster.events(pod);
  // A StatefulSet gives a new pod the name of the old one, so only the latest life counts.
  const born = object?.createdAt ?? allEvents.findLast(({ reason }) => reason === 'Scheduled')?.start;
  const isOfThisLife = ({ start }: Span): boolean => isAfter(start, born);
  const events = allEvents.filter(isOfThisLife);
  const network = networkStepsOf(pod, cluster).filter(isOfThisLife);
  const onItsNode = network.find(({ signal, node }) => node && /cni-add|port-claimed/.test(signal));
  return {
    object,
    node: cluster.nodeOf(pod) ?? events.find(({ host }) => host)?.host ?? onItsNode?.node,
    events,
    network,
    restarts: object ? sumBy(containersOf(object), ({ restarts }) => restarts) : 0,
    isStatic,
  };
}

/**
 * Whether `time` is at or after `reference`, allowing for times rounded to seconds. True if they cannot be compared.
 */
export function isAfter(time: Time | undefined, reference: Time | undefined): boolean {
  return (elapsed(reference, time) ?? 0) > -2 * ROUNDING_MS;
}

export function eventDraft(name: string, state: StepDraft['state'], event: ClusterEvent): StepDraft {
  const repeats = event.count > 1 ? ` (${event.count} times)` : '';
  const note = state === 'failed' ? `${event.reason}${repeats}: ${event.message}` : undefined;
  return { name, state, time: event.start, evidence: event.cite(), note };
}

/** The first event that tells why a step did not succeed, unless the step had succeeded by then. */
export function failureBefore(step: StepDraft, events: readonly ClusterEvent[], tells: RegExp): StepDraft[] {
  const failure = events.find(({ reason, message }) => tells.test(`${reason}: ${message}`));
  const wasOver = step.state === 'reached' && (elapsed(failure?.start, step.time) ?? 0) < 0;
  return failure && !wasOver ? [{ ...eventDraft(step.name, 'failed', failure), after: step.after }] : [];
}
