// Whether NetworkPolicies let a connection through. An answer is undefined where the input does not show enough.
import { BlockList, isIP } from 'node:net';
import type { Json, JsonObject } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { matches, requirementsOf } from './selector.ts';
import { numberOrName } from './service.ts';
import { Part } from './workload.ts';

export type Direction = 'Ingress' | 'Egress';

/** One end of a connection. */
export interface Peer {
  /** Undefined for a pod of some other namespace, such as a router that the input does not show. */
  namespace?: string;
  namespaceLabels?: JsonObject;
  labels?: JsonObject;
  address?: string;
  /** It is no pod, so only an `ipBlock` fits it. */
  outside?: boolean;
}

/** The port on the pod that is dialled, not the Service's. */
export interface Port {
  number?: number;
  name?: string;
  protocol: string;
}

type Answer = boolean | undefined;

/** The policies that block the connection: those that isolate the pod, if none has a rule that may allow it. */
export function denying(
  policies: readonly Resource[],
  direction: Direction,
  pod: Peer,
  other: Peer,
  port: Port,
): Resource[] {
  const applying = isolating(policies, direction, pod);
  const mayAllow = applying.some((policy) => admits(policy, direction, pod, other, port) !== false);
  return mayAllow ? [] : applying.filter((policy) => selects(policy, pod));
}

/**
 * Whether the input proves that the connection is allowed. An empty `denying` is weaker: a policy may only be
 * unreadable.
 */
export function surelyAllow(
  policies: readonly Resource[],
  direction: Direction,
  pod: Peer,
  other: Peer,
  port: Port,
): boolean {
  // A table shows a policy's selector, and nothing of what it does.
  const isUnread = (policy: Resource): boolean =>
    policy.partial && policy.array('spec', 'policyTypes').length === 0 && selects(policy, pod) !== false;
  const applying = isolating(policies, direction, pod);
  return (
    (applying.length === 0 && !policies.some(isUnread)) ||
    applying.some((policy) => selects(policy, pod) && admits(policy, direction, pod, other, port))
  );
}

/** Those that isolate the pod in this direction, or may. */
export function isolating(policies: readonly Resource[], direction: Direction, pod: Peer): Resource[] {
  return policies.filter((policy) => isolates(policy, direction) && selects(policy, pod) !== false);
}

function selects(policy: Resource, pod: Peer): Answer {
  return fits(policy.at('spec', 'podSelector'), pod.labels);
}

function admits(policy: Resource, direction: Direction, pod: Peer, other: Peer, port: Port): Answer {
  const rules = new Part(policy, ['spec']).parts(direction.toLowerCase());
  return anyOf(
    rules.map((rule) => {
      const [peers, ports] = [rule.parts(direction === 'Ingress' ? 'from' : 'to'), rule.parts('ports')];
      return both(
        peers.length === 0 || anyOf(peers.map((peer) => isPeer(peer, other, pod.namespace))),
        ports.length === 0 || anyOf(ports.map((each) => isPort(each, port))),
      );
    }),
  );
}

function anyOf(answers: readonly Answer[]): Answer {
  return answers.includes(true) || (answers.includes(undefined) ? undefined : false);
}

function both(a: Answer, b: Answer): Answer {
  return b === false ? false : a && b;
}

/** Without `policyTypes`, the API server sets Ingress, and Egress too if there are such rules. */
function isolates(policy: Resource, direction: Direction): boolean {
  const types = policy.array('spec', 'policyTypes');
  if (types.length > 0) return types.includes(direction);
  return !policy.partial && (direction === 'Ingress' || policy.array('spec', 'egress').length > 0);
}

function fits(selector: Json | undefined, labels: JsonObject | undefined): Answer {
  return requirementsOf(selector).length === 0 || (labels && matches(selector, labels));
}

const NAME_LABEL = 'kubernetes.io/metadata.name';

function isPeer(rule: Part, peer: Peer, home: string | undefined): Answer {
  const block = rule.string('ipBlock', 'cidr');
  if (block) {
    const { address } = peer;
    if (!address) return undefined;
    const isExcepted = rule.parts('ipBlock', 'except').some((each) => inBlock(address, each.string() ?? ''));
    return !isExcepted && inBlock(address, block);
  }
  if (peer.outside) return false;
  const isItsPod = fits(rule.at('podSelector'), peer.labels);
  const namespaces = rule.at('namespaceSelector') ?? undefined;
  if (namespaces === undefined) return peer.namespace === home && isItsPod;
  // Every namespace carries its name as a label.
  const named = peer.namespace ? { [NAME_LABEL]: peer.namespace } : undefined;
  const asksOnlyName = requirementsOf(namespaces).every(({ key }) => key === NAME_LABEL);
  const labels = asksOnlyName ? named : peer.namespaceLabels && { ...peer.namespaceLabels, ...named };
  return both(isItsPod, fits(namespaces, labels));
}

function inBlock(address: string, cidr: string): Answer {
  const [network = '', length = ''] = cidr.split('/');
  const version = isIP(network);
  if (!version || !isIP(address) || !/^\d+$/.test(length) || Number(length) > (version === 4 ? 32 : 128))
    return undefined;
  const list = new BlockList();
  list.addSubnet(network, Number(length), version === 4 ? 'ipv4' : 'ipv6');
  return list.check(address, isIP(address) === 4 ? 'ipv4' : 'ipv6');
}

function isPort(rule: Part, { number, name, protocol }: Port): Answer {
  if ((rule.string('protocol') ?? 'TCP') !== protocol) return false;
  const first = numberOrName(rule.part('port'));
  if (first === undefined) return true;
  if (typeof first === 'string') return name === undefined ? undefined : name === first;
  return number === undefined ? undefined : number >= first && number <= (rule.number('endPort') ?? first);
}
