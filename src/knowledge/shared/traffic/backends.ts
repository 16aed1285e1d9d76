// What is behind a Service, and if nothing is, why: from its selector and the pods and workloads that the input shows.
import { isFinished, isReady, isTerminating, isUnwell } from '../../../kube/pod.ts';
import { formatRequirement, formatRequirements, labelValue } from '../../../kube/selector.ts';
import { selectorOf } from '../../../kube/service.ts';
import { Part, podLabelsOf } from '../../../kube/workload.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { entity, EntityIndex, qualifiedName, reference, type Entity } from '../../../model/entity.ts';
import type { Evidence } from '../../../model/evidence.ts';
import { arrayAt } from '../../../model/json.ts';
import type { Defect } from '../../../model/report.ts';
import type { Resource } from '../../../model/resource.ts';
import { listOf, plural } from '../../../model/words.ts';
import { isComponent } from '../components.ts';
import { fieldName, onObject, patch } from '../defects.ts';
import { workloadsBehind } from './clients.ts';
import { nearMissOf, servicesOf, type NearMiss } from './near-miss.ts';

export interface Backends {
  variant: 'selector-mismatch' | 'backends-unready' | 'scaled-to-zero' | 'no-pods' | 'unknown';
  /** Set where the input shows both sides of a mismatch. */
  isShown?: boolean;
  /** The pods that it misses are behind no other Service either. */
  strandsPods?: boolean;
  title?: string;
  sentence: string;
  defect?: Defect;
  pods: Resource[];
  evidence: Evidence[];
}

/**
 * The pods behind a Service. If a paste shows no selector and no pod of that name, unwell pods whose names start with
 * the same word stand in.
 */
export function podsBehind(service: Entity, cluster: Cluster): Resource[] {
  const selected = cluster.podsOf(service).filter((pod) => !isFinished(pod));
  if (cluster.get(service)?.at('spec', 'selector')) {
    const labelled = selected.filter(podLabelsOf);
    return labelled.length > 0 ? labelled : selected;
  }
  if (selected.length > 0) return selected;
  const product = `${service.name.split('-', 1)[0]}-`;
  const isIts = (pod: Resource): boolean =>
    isComponent(service, 'dns') ? isComponent(pod, 'dns') : product !== 'kube-' && pod.name.startsWith(product);
  return cluster.derive(unwellPastedPods).filter((pod) => pod.namespace === service.namespace && isIts(pod));
}

function unwellPastedPods(cluster: Cluster): Resource[] {
  return cluster.all('Pod').filter((pod) => pod.source.chosen && isUnwell(pod));
}

export interface Endpoints {
  service: Entity;
  isEmpty: boolean;
  shownBy: Resource;
  cite(): Evidence;
}

/** What the Endpoints or EndpointSlices of a Service say, if the input has them. */
export function endpointsOf(service: Entity, cluster: Cluster): Endpoints | undefined {
  const all = cluster.derive(endpointsByService).get(service);
  return all.find(({ isEmpty }) => !isEmpty) ?? all[0];
}

export function allEndpoints(cluster: Cluster): Endpoints[] {
  const lists = cluster.all('Endpoints').map((shownBy) => ({
    service: entity('Service', shownBy.name, shownBy.namespace),
    isEmpty: shownBy.array('subsets').every((subset) => arrayAt(subset, 'addresses').length === 0),
    shownBy,
    // The API server leaves an empty list out.
    cite: () => (shownBy.at('subsets') === undefined ? shownBy.cite() : shownBy.cite('subsets')),
  }));
  const slices = cluster.all('EndpointSlice').flatMap((shownBy) => {
    const name = labelValue(shownBy.labels['kubernetes.io/service-name']);
    // A table lists the addresses of unready pods too.
    if (!name || shownBy.partial) return [];
    const isEmpty = new Part(shownBy, []).parts('endpoints').every((each) => each.at('conditions', 'ready') === false);
    return [
      { service: entity('Service', name, shownBy.namespace), isEmpty, shownBy, cite: () => shownBy.cite('endpoints') },
    ];
  });
  return [...lists, ...slices].filter(({ shownBy }) => !shownBy.manifest);
}

function endpointsByService(cluster: Cluster): EntityIndex<Endpoints> {
  const index = new EntityIndex<Endpoints>();
  for (const endpoints of cluster.derive(allEndpoints)) index.add(endpoints.service, endpoints);
  return index;
}

/** Whether no ready pod is behind it: by its endpoints, else as the endpoint controller would work them out. */
export function hasNoEndpoints(target: Entity, cluster: Cluster): boolean {
  const listed = endpointsOf(target, cluster);
  if (listed) return listed.isEmpty;
  const service = cluster.get(target);
  if (!service || service.manifest || selectorOf(service).length === 0) return false;
  if (service.string('spec', 'type') === 'ExternalName') return false;
  const pods = podsBehind(target, cluster).filter((pod) => !isTerminating(pod));
  if (pods.length > 0) return pods.every(isUnwell) && service.at('spec', 'publishNotReadyAddresses') !== true;
  const { variant } = backendsOf(target, cluster);
  return variant !== 'unknown';
}

/** Why a Service has no endpoints, its ports aside. */
export function backendsOf(target: Entity, cluster: Cluster): Backends {
  const service = cluster.get(target);
  const pods = podsBehind(target, cluster).filter((pod) => !isTerminating(pod));
  if (pods.length > 0 && pods.every(isUnwell))
    return {
      variant: 'backends-unready',
      sentence: `None of its ${plural(pods.length, 'pod')} is ready.`,
      pods,
      evidence: [],
    };
  const workloads = workloadsBehind(target, cluster).flatMap((each) =>
    each.kind === 'Pod' ? [] : (cluster.get(each) ?? []),
  );
  const selector = service ? selectorOf(service) : [];
  const evidence = selector.length > 0 ? [service!.cite('spec', 'selector', selector[0]!.key)] : [];
  const isSelected = (workload: Resource): boolean => selector.length > 0 && podLabelsOf(workload) !== undefined;
  const miss =
    service && pods.length === 0 && selector.length > 0 && !workloads.some(isSelected)
      ? nearMissOf(service, cluster)
      : undefined;
  const stopped = workloads.filter((each) => each.number('spec', 'replicas') === 0);
  const namesake = stopped.find(({ name }) => name === target.name);
  if (
    namesake
      ? pods.every((pod) => !podLabelsOf(pod))
      : pods.length === 0 && stopped.length > 0 && stopped.length === workloads.length
  )
    return scaledToZero(target, namesake ?? stopped[0]!, cluster);
  if (miss) return mismatch(service!, miss, cluster);
  const wanted = formatRequirements(service?.at('spec', 'selector'));
  const defect = {
    type: 'service-selector',
    object: reference(target),
    field: 'spec.selector',
    found: wanted || undefined,
  };
  const ready = pods.find(isReady);
  if (ready) {
    const sentence = `${ready.name} is ready and is not among its endpoints, so the selector${wanted && ` ${wanted}`} or a named port does not match it.`;
    const isSelectorRight = selector.length > 0 && podLabelsOf(ready) !== undefined;
    return {
      variant: 'selector-mismatch',
      sentence,
      defect: isSelectorRight ? undefined : defect,
      pods,
      evidence: [...evidence, ready.cite()],
    };
  }
  if (pods.length > 0 || !cluster.hasList('pods', target.namespace))
    return { variant: 'unknown', sentence: 'The input does not show its pods.', pods, evidence };
  if (workloads.length > 0)
    return { variant: 'no-pods', sentence: `${workloads[0]!.kind} ${workloads[0]!.name} has no pod.`, pods, evidence };
  const showsWorkloads =
    selector.length > 0 &&
    cluster.hasList('deployments', target.namespace) &&
    cluster.hasList('statefulsets', target.namespace);
  return {
    variant: 'no-pods',
    sentence: 'It selects no pod.',
    defect: showsWorkloads ? defect : undefined,
    pods,
    evidence,
  };
}

function scaledToZero(service: Entity, workload: Resource, cluster: Cluster): Backends {
  const remedy = `${onObject(cluster, 'scale', workload)} --replicas=1`;
  return {
    variant: 'scaled-to-zero',
    isShown: true,
    title: `${workload.kind} ${qualifiedName(workload)} is scaled to zero, so Service ${service.name} has no endpoints`,
    sentence: `Its ${workload.kind} is scaled to zero.`,
    defect: {
      type: 'zero-replicas',
      object: reference(workload),
      field: 'spec.replicas',
      found: '0',
      expected: '1 or more',
      remedy,
    },
    pods: [],
    evidence: [workload.cite('spec', 'replicas')],
  };
}

function mismatch(service: Resource, { pod, workload, unmet }: NearMiss, cluster: Cluster): Backends {
  const labels = podLabelsOf(pod) ?? {};
  const has = unmet.map(({ key }) => (key in labels ? `${key}=${labelValue(labels[key])}` : `no label ${key}`));
  const kept = selectorOf(service).flatMap(({ key }) => (key in labels ? [[key, labels[key]!] as const] : []));
  // If the selector's key is mistyped, as in `ap=cart`, the label that has its value was meant.
  const byValue = Object.entries(labels).filter(([, value]) => unmet.some(({ values }) => values[0] === value));
  const mended = Object.fromEntries(kept.length > 0 ? kept : byValue.slice(0, 1));
  const isMended = Object.keys(mended).length > 0;
  const object = reference(service);
  return {
    variant: 'selector-mismatch',
    isShown: true,
    strandsPods: servicesOf(pod, cluster).length === 0,
    title: `Service ${qualifiedName(service)} selects ${unmet.map(formatRequirement).join(',')}; the pods of ${workload.name} have ${listOf(has)}`,
    sentence: `Its selector ${formatRequirements(service.at('spec', 'selector'))} matches no pod; ${pod.name} has ${listOf(has)}.`,
    defect: {
      type: 'service-selector',
      object,
      field: fieldName(['spec', 'selector']),
      found: formatRequirements(service.at('spec', 'selector')),
      expected: isMended ? formatRequirements(mended) : undefined,
      remedy: isMended ? patch(cluster, object, ['spec', 'selector'], mended) : undefined,
    },
    pods: [],
    evidence: [
      service.cite('spec', 'selector', unmet[0]!.key),
      pod.cite('metadata', 'labels', ...(unmet[0]!.key in labels ? [unmet[0]!.key] : [])),
    ],
  };
}
