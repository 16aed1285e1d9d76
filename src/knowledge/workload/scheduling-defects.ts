// Names the field that keeps a pod off the nodes, once the filters have said which obstacle decides.
import { formatTaint, formatTerms, meetsTerms, REQUIRED, termsOfVolume, untolerated } from '../../kube/placement.ts';
import { amountIn, amountOf, formatAmount, podAmount } from '../../kube/requests.ts';
import { formatRequirement, formatRequirements, labelValue, meets, requirementsOf } from '../../kube/selector.ts';
import { containersIn, templatePath, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy, remembered } from '../../model/collections.ts';
import { entity, qualifiedName, reference, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { arrayAt, stringAt, type Path } from '../../model/json.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Defect } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural, shellWord } from '../../model/words.ts';
import { client } from '../shared/commands.ts';
import { fieldName, patch, pathIn } from '../shared/defects.ts';
import { ownerOf, podDefectOf } from '../shared/pods/defects.ts';
import { domainOf, freeOn, holderOf, podsMatching, type Demands } from '../shared/scheduling/filters.ts';
import type { Unscheduled } from '../shared/scheduling/refusals.ts';

export interface SchedulingDefect {
  defect: Defect;
  /** Ends the title, where the objects show more than the scheduler says. */
  meaning?: string;
  /** The change that brought it, as a sentence. */
  history?: string;
  evidence?: Evidence[];
}

interface Context {
  object: Entity;
  demands: Demands;
  nodes: Resource[];
  reason: string;
  cluster: Cluster;
}

const NAMERS: Record<string, (context: Context) => SchedulingDefect | undefined> = {
  resources: nameRequest,
  selector: nameSelector,
  cordoned: nameCordon,
  taint: nameTaint,
  'volume-zone': nameVolume,
  'host-port': nameHostPort,
  'pod-affinity': namePodAffinity,
  'anti-affinity': nameAntiAffinity,
  'topology-spread': nameSpread,
};

export function nameDefect(
  { workload, demands, nodes, obstacle, reason }: Unscheduled,
  cluster: Cluster,
): SchedulingDefect | undefined {
  const object = workload ? ownerOf(workload, cluster) : entity('Pod', UNNAMED);
  const named = NAMERS[obstacle]?.({ object, demands, nodes, reason, cluster });
  const changed = FIELDS[obstacle];
  if (!named || !changed) return named;
  // Where a new revision brought the constraint, going back is surer than any value that we could pick.
  const { history, defect } = podDefectOf(named.defect.type, demands.pod, { changed }, cluster) ?? {};
  return { ...named, history, defect: { ...named.defect, remedy: defect?.remedy ?? named.defect.remedy } };
}

/** The fields of a pod spec that can bring each obstacle. */
const FIELDS: Record<string, RegExp> = {
  resources: /resources/,
  selector: /^nodeSelector|^affinity/,
  taint: /^tolerations/,
  'host-port': /hostPort|^hostNetwork/,
  'pod-affinity': /^affinity/,
  'anti-affinity': /^affinity/,
  'topology-spread': /^topologySpread/,
};

const MEBIBYTE = 2 ** 20;
const MOST_NAMED = 3;
const namesOf = (things: readonly Entity[]): string => listOf(distinct(things.map(({ name }) => name)), MOST_NAMED);
const inSpec = ({ kind }: Entity, ...path: Path): Path => [...templatePath(kind), 'spec', ...path];

/** A defect whose remedy is to drop a constraint. */
function removable(type: string, part: Part, { object, cluster }: Context): Defect {
  const path = pathIn(object, part, cluster);
  return { type, object, field: fieldName(path), remedy: patch(cluster, object, path) };
}

function valuesOf(key: string, nodes: readonly Resource[]): string | undefined {
  const values = distinct(nodes.slice(0, 1000).map(({ labels }) => labelValue(labels[key])));
  if (nodes.length === 0) return undefined;
  return values.length > 0 ? `${key} is ${listOf(values, MOST_NAMED)} on the nodes` : `a node with the label ${key}`;
}

/** The resources that the scheduler names, with the number of nodes that lack each. */
export function shortagesIn(reason: string): { resource: string; count: number }[] {
  const named = reason.matchAll(
    /(?:(\d+) (?:node\(s\) exceed )?)?(?:Insufficient ([\w./-]*\w)|Too many (pods)|max (volume) count)/gi,
  );
  return [...named].map(([, count, resource, pods, volumes]) => ({
    resource: (resource ?? pods ?? `${volumes}s`).toLowerCase(),
    count: Number(count ?? 0),
  }));
}

export function requestType(resource: string | undefined): string {
  return resource === 'cpu' || resource === 'memory' ? `request-${resource}` : 'request-other';
}

const roomiestNodes = (): Map<readonly Resource[], Map<string, Resource | undefined>> => new Map();

// Workloads that may use the same nodes share one list of them.
function roomiestOf(nodes: readonly Resource[], resource: string, cluster: Cluster): Resource | undefined {
  const byResource = remembered(cluster.derive(roomiestNodes), nodes, () => new Map());
  return remembered(byResource, resource, () => maxBy(nodes, (node) => freeOn(node, resource, cluster) ?? -1));
}

function nameRequest({ object, demands, nodes, reason, cluster }: Context): SchedulingDefect | undefined {
  const resource = maxBy(shortagesIn(reason), ({ count }) => count)?.resource;
  if (!resource) return undefined;
  const defect = { type: requestType(resource), object };
  const spec = demands.resources;
  const stated = (spec ? containersIn(spec) : []).flatMap((each) => amountIn(each, 'requests', resource) ?? []);
  const largest = maxBy(stated, (part) => amountOf(part.at()) ?? 0);
  if (!spec || !largest) return { defect };
  const wanted = podAmount(spec, 'requests', resource);
  const roomiest = roomiestOf(nodes, resource, cluster);
  const free = roomiest && freeOn(roomiest, resource, cluster);
  // More room than it wants means that some of the node's pods are not in the input.
  const room =
    free !== undefined && free < wanted
      ? formatAmount(resource, free > 100 * MEBIBYTE ? free - (free % MEBIBYTE) : free)
      : undefined;
  const [found, onNode] = [
    formatAmount(resource, wanted),
    free ? `${roomiest.name} has ${room} free` : 'no node has any free',
  ];
  return {
    defect: {
      ...defect,
      field: fieldName(pathIn(object, largest, cluster)),
      found: stated.length > 1 ? `${found} for the whole pod` : found,
      expected: room && `at most ${room}`,
    },
    meaning: `it requests ${found} of ${resource}${room ? `, and ${free ? 'at best ' : ''}${onNode}` : ''}`,
    evidence: [largest.cite()],
  };
}

function nameSelector(context: Context): SchedulingDefect {
  const { object, demands, nodes } = context;
  const [selector, terms] = [demands.field('nodeSelector'), demands.nodeTerms];
  const wanted = requirementsOf(selector?.at());
  const fitsSome = nodes.some(({ labels }) => wanted.every((each) => meets(each, labels)));
  const isRoutine = wanted.every(({ key }) => /kubernetes\.io\/(?:os|arch)$/.test(key));
  const isAffinity = nodes.length > 0 ? fitsSome : selector && (wanted.length === 0 || (isRoutine && terms.length > 0));
  if (isAffinity) return nameNodeAffinity(context);
  if (!selector) return { defect: { type: 'node-selector', object, field: fieldName(inSpec(object, 'nodeSelector')) } };
  const unmet = wanted.find((each) => !nodes.some(({ labels }) => meets(each, labels)));
  const odd = nodes.length > 0 || wanted.length === 1 ? unmet : undefined;
  const [part, found] = odd
    ? [selector.part(odd.key), formatRequirement(odd)]
    : [selector, formatRequirements(selector.at())];
  return {
    defect: { ...removable('node-selector', part, context), found, expected: odd && valuesOf(odd.key, nodes) },
    meaning: `its nodeSelector ${found} matches no node that it may use`,
    evidence: [part.cite()],
  };
}

function nameNodeAffinity(context: Context): SchedulingDefect {
  const { object, demands, nodes } = context;
  const [affinity, terms] = [demands.field('affinity'), demands.nodeTerms];
  if (!affinity || terms.length === 0) {
    return {
      defect: { type: 'node-affinity', object, field: fieldName(inSpec(object, 'affinity', 'nodeAffinity')) },
      meaning: 'its node affinity matches no node that it may use',
    };
  }
  const required = affinity.part('nodeAffinity', REQUIRED);
  const odd = terms
    .flatMap((term) => requirementsOf({ matchExpressions: arrayAt(term.at('matchExpressions')) }))
    .find((each) => !nodes.some(({ labels }) => meets(each, labels)));
  const found = formatTerms(terms);
  return {
    defect: { ...removable('node-affinity', required, context), found, expected: odd && valuesOf(odd.key, nodes) },
    meaning: `its node affinity ${found} matches no node that it may use`,
    evidence: [required.cite()],
  };
}

function nameCordon({ object, nodes, cluster }: Context): SchedulingDefect {
  const [first] = nodes;
  if (!first) return { defect: { type: 'cordon', object } };
  const verb = client(cluster) === 'oc' ? 'oc adm' : 'kubectl';
  const state = `${namesOf(nodes)} ${nodes.length > 1 ? 'are' : 'is'} cordoned`;
  return {
    defect: { type: 'cordon', object, found: state, remedy: `${verb} uncordon ${shellWord(first.name)}` },
    meaning: `${state}, and no other node fits it`,
    evidence: nodes.slice(0, MOST_NAMED).map((node) => node.cite('spec', 'unschedulable')),
  };
}

function nameTaint({ object, demands, nodes, reason, cluster }: Context): SchedulingDefect {
  const defect = { type: 'taint', object, field: fieldName(inSpec(object, 'tolerations')) };
  const [taint] = nodes[0] ? untolerated(nodes[0], demands.tolerations) : [];
  if (!taint) {
    const [, key, value] = /\{([^:}]+): ?([^}]*)\}/.exec(reason) ?? [];
    return { defect: { ...defect, expected: key && `a toleration of ${key}${value ? `=${value}` : ''}` } };
  }
  const bears = (node: Resource): boolean =>
    node.array('spec', 'taints').some((each) => stringAt(each, 'key') === taint.string('key'));
  const [tainted, text] = [nodes.filter(bears), formatTaint(taint)];
  const verb = client(cluster) === 'oc' ? 'oc adm' : 'kubectl';
  const isOfRole = text.startsWith('node-role.');
  return {
    defect: {
      ...defect,
      found: `${text} on ${namesOf(tainted)}`,
      expected: `a toleration of ${text}`,
      remedy: isOfRole ? undefined : `${verb} taint node ${shellWord(taint.holder.name)} ${shellWord(`${text}-`)}`,
    },
    meaning: `it does not tolerate the taint ${text} of ${namesOf(tainted)}`,
    evidence: [taint.cite('key')],
  };
}

function nameVolume({ object, demands, nodes }: Context): SchedulingDefect {
  const pinned = demands.volumes.filter(({ volume }) => volume && termsOfVolume(volume).length > 0);
  const { claim, volume } =
    pinned.find((each) => !nodes.some((node) => meetsTerms(termsOfVolume(each.volume!), node))) ??
    pinned[0] ??
    demands.volumes[0] ??
    {};
  const named = demands
    .field('volumes')
    ?.parts()
    .map((each) => each.string('persistentVolumeClaim', 'claimName'))
    .find(Boolean);
  const unseen = entity('PersistentVolumeClaim', named ?? UNNAMED, object.namespace);
  const defect = { type: 'volume-topology', object: claim ? reference(claim) : unseen };
  const terms = volume ? termsOfVolume(volume) : [];
  if (!volume || !terms[0]) return { defect };
  const found = formatTerms(terms);
  return {
    defect: { ...defect, found, expected: valuesOf(terms[0].string('matchExpressions', 0, 'key') ?? '', nodes) },
    meaning: `volume ${volume.name} of its claim ${defect.object.name} is only where ${found}, and no node that it may use is`,
    evidence: [terms[0].cite()],
  };
}

function nameHostPort(context: Context): SchedulingDefect {
  const { object, demands, nodes, cluster } = context;
  const holdersOf = (port: Part): Resource[] => nodes.flatMap((node) => holderOf(port, node, cluster) ?? []);
  const port = maxBy(demands.hostPorts, (each) => holdersOf(each).length);
  if (!port) return { defect: { type: 'host-port', object } };
  const [found, holders] = [String(port.number('hostPort')), holdersOf(port).map((pod) => cluster.workloadOf(pod))];
  const isOnHost = demands.field('hostNetwork')?.at() === true;
  const defect = { ...removable('host-port', port.part('hostPort'), context), found, expected: 'a free port' };
  return {
    defect: isOnHost ? { ...defect, remedy: undefined } : defect,
    meaning: `its host port ${found} is taken on each node${holders.length > 0 ? `, by ${namesOf(holders)}` : ''}`,
    evidence: [port.cite('hostPort')],
  };
}

const describeTerm = (term: Part): string =>
  `${formatRequirements(term.at('labelSelector')) || 'any pod'} per ${term.string('topologyKey')}`;

function namePodAffinity(context: Context): SchedulingDefect {
  const { object, demands, cluster } = context;
  const terms = demands.podTerms('podAffinity');
  const lonely = terms.find((term) => podsMatching(term, cluster).length === 0);
  const term = lonely ?? terms[0];
  if (!term)
    return { defect: { type: 'pod-affinity', object, field: fieldName(inSpec(object, 'affinity', 'podAffinity')) } };
  const selector = formatRequirements(term.at('labelSelector'));
  const isCertain = lonely && cluster.hasList('pods', term.holder.namespace);
  return {
    defect: { ...removable('pod-affinity', term, context), found: describeTerm(term) },
    meaning: `it must run beside a pod with ${selector}, and ${isCertain ? 'there is none' : 'no node that it may use has one'}`,
    evidence: [term.cite()],
  };
}

function nameAntiAffinity(context: Context): SchedulingDefect {
  const { object, demands, reason, cluster } = context;
  const type = 'pod-anti-affinity';
  const term = maxBy(demands.podTerms('podAntiAffinity'), (each) => podsMatching(each, cluster).length);
  if (!term) {
    return /existing pods/.test(reason) && !/match pod (?:affinity\/)?anti-affinity/.test(reason)
      ? { defect: { type, object }, meaning: "other pods' anti-affinity keeps it off each node that it could use" }
      : { defect: { type, object, field: fieldName(inSpec(object, 'affinity', 'podAntiAffinity')) } };
  }
  const shunned = podsMatching(term, cluster).map((pod) => cluster.workloadOf(pod));
  const who = shunned.length > 0 ? listOf(distinct(shunned.map(qualifiedName)), MOST_NAMED) : describeTerm(term);
  return {
    defect: { ...removable(type, term, context), found: describeTerm(term) },
    meaning: `its anti-affinity avoids the pods of ${who}, and each node that it could use has one`,
    evidence: [term.cite()],
  };
}

function nameSpread({ object, demands, nodes, reason, cluster }: Context): SchedulingDefect {
  const type = 'topology-spread';
  const unlabelled = demands.spreads.find((each) =>
    nodes.length > 0 ? nodes.every((node) => domainOf(node, each) === undefined) : reason.includes('required label'),
  );
  const spread = unlabelled ?? demands.spreads[0];
  if (!spread) return { defect: { type, object, field: fieldName(inSpec(object, 'topologySpreadConstraints')) } };
  const [key, path] = [spread.string('topologyKey') ?? '', pathIn(object, spread, cluster)];
  const skew = spread.number('maxSkew') ?? 1;
  return {
    defect: {
      type,
      object,
      field: fieldName([...path, unlabelled ? 'topologyKey' : 'maxSkew']),
      found: unlabelled ? key : String(skew),
      expected: unlabelled && 'a label that the nodes have',
      remedy: patch(cluster, object, [...path, 'whenUnsatisfiable'], 'ScheduleAnyway'),
    },
    meaning: unlabelled
      ? `it must spread over ${key}, a label that no node has`
      : `any node that it could use would skew its spread over ${key} by more than ${plural(skew, 'pod')}`,
    evidence: [spread.cite()],
  };
}
