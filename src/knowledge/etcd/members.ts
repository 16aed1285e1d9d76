// Works out who etcd's members are. One line names a member by its id, another by its address, a third by its pod.
import type { Cluster } from '../../model/cluster.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Observation, Source } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { etcdctlReports, type MemberReport } from './etcdctl.ts';
import { memberNamed, membersAvailable, peerLost } from './peer-signals.ts';
import { campaign, leaderKnown, leaderLost, memberStarted, stuckWithoutLeader } from './raft-signals.ts';

export interface Alias {
  id?: string;
  name?: string;
  address?: string;
}

export interface EtcdMember extends Alias {
  /** The best of its name, node, address and id; undefined where a paste tells none of them. */
  label?: string;
  node?: string;
  pod?: Entity;
}

export interface EtcdMembers {
  all: EtcdMember[];
  find(alias: Alias): EtcdMember;
  /** The member that wrote a line; `self` is the id that the line itself gives. */
  writerOf(source: Source, self?: string): EtcdMember;
}

const NOT_A_MEMBER = /^etcd-(?:operator|guard|quorum-guard|backup|defrag|manager|client|snapshot)\b/;

function isMemberPod(name: string | undefined): boolean {
  return name !== undefined && /^(?:master-)?etcd-|-etcd-\d+$/.test(name) && !NOT_A_MEMBER.test(name);
}

export function memberPods(cluster: Cluster): Resource[] {
  return cluster.all('Pod').filter(({ name }) => isMemberPod(name));
}

// A static pod is `etcd-NODE` and its member is named after the node; a StatefulSet's member is named after its pod.
function nameOfPod(pod: string): string {
  return /etcd-\d+$/.test(pod) ? pod : pod.replace(/^(?:master-)?etcd-(?:member-)?/, '');
}

/** People name a saved log after its pod. */
function podNamedBy(label: string | undefined, cluster: Cluster): string | undefined {
  if (!label || !isMemberPod(label)) return undefined;
  return cluster.get(entity('Pod', label)) || /^etcd-(?:master|cp|control|node|ip)\D*\d/.test(label)
    ? label
    : undefined;
}

export function writerKey({ input, file, command, node, namespace, pod, label }: Source): string {
  return (pod ? [namespace, pod] : [input, file, command, node, label]).join('|');
}

/** Use it through `cluster.derive`. */
export function etcdMembers(cluster: Cluster): EtcdMembers {
  const speakers: Observation<{ self?: string }>[] = [
    ...[leaderKnown, leaderLost, campaign, stuckWithoutLeader, memberStarted].flatMap((each) =>
      cluster.observations(each),
    ),
    ...cluster.observations(peerLost),
  ];
  const byWriter = groupBy(speakers, ({ source }) => writerKey(source));
  // A paste may run several members' logs together; then only the lines themselves tell whose they are.
  const ownIds = new Map([...byWriter].map(([key, lines]) => [key, distinct(lines.map(({ fields }) => fields.self))]));
  const aliasOf = (source: Source): Alias => {
    const ids = ownIds.get(writerKey(source)) ?? [];
    const pod = source.pod ?? podNamedBy(source.label, cluster);
    const name = pod ? nameOfPod(pod) : source.node && cluster.nodeNamed(source.node);
    return ids.length > 1 && !source.pod ? {} : { id: ids.at(-1), name };
  };

  const directory = new Directory(cluster);
  for (const report of cluster.derive(etcdctlReports)) directory.add(report);
  for (const { fields, source } of cluster.observations(memberNamed)) {
    directory.add({ ...fields, id: fields.id ?? (fields.own ? aliasOf(source).id : undefined) });
  }
  for (const { fields } of cluster.observations(peerLost)) directory.add({ id: fields.peer, address: fields.address });
  for (const [{ source }] of byWriter.values()) directory.add(aliasOf(source));
  for (const pod of memberPods(cluster)) directory.addPod(pod, nameOfPod(pod.name));

  nameTheMissing(directory, cluster);

  const unnamed = new Map<string, EtcdMember>();
  return {
    all: directory.members(),
    find: (alias) => directory.find(alias),
    writerOf(source, self) {
      const alias = self ? { id: self } : aliasOf(source);
      const key = writerKey(source);
      if (!alias.id && !alias.name && !unnamed.has(key)) unnamed.set(key, {});
      const member = alias.id || alias.name ? directory.find(alias) : unnamed.get(key)!;
      if (source.pod && isMemberPod(source.pod)) member.pod ??= entity('Pod', source.pod, source.namespace);
      return member;
    },
  };
}

/** Where a paste has one id that peers cannot reach and one name that the operator calls unhealthy, they are one member. */
function nameTheMissing(directory: Directory, cluster: Cluster): void {
  const lost = distinct(cluster.observations(peerLost).map(({ fields }) => directory.find({ id: fields.peer })));
  const names = distinct(cluster.observations(membersAvailable).flatMap(({ fields }) => fields.unhealthy.split(' ')));
  const [[member], [name]] = [lost, names];
  if (lost.length !== 1 || names.length !== 1 || member!.name || directory.find({ name }).id) return;
  directory.add({ id: member!.id, name });
}

class Directory {
  private readonly byKey = new Map<string, EtcdMember>();

  constructor(private readonly cluster: Cluster) {}

  members(): EtcdMember[] {
    return distinct(this.byKey.values());
  }

  find(alias: Alias): EtcdMember {
    const known = this.keysOf(alias).map((key) => this.byKey.get(key));
    return known.find((member) => member !== undefined) ?? this.add(alias);
  }

  add(alias: Alias): EtcdMember {
    const keys = this.keysOf(alias);
    const [member = {}, ...twins] = distinct(keys.map((key) => this.byKey.get(key)));
    for (const { id, name, address } of [...twins, alias]) {
      member.id ??= id;
      member.name ??= name;
      member.address ??= address;
    }
    for (const { pod, node } of twins) Object.assign(member, { pod: member.pod ?? pod, node: member.node ?? node });
    if (twins.length > 0) for (const [key, each] of this.byKey) if (twins.includes(each)) this.byKey.set(key, member);
    for (const key of keys) this.byKey.set(key, member);
    member.node = this.knownNode(member.name) ?? this.knownNode(member.address) ?? member.node;
    member.label = member.name ?? member.node ?? member.address ?? member.id;
    return member;
  }

  addPod(pod: Resource, name: string): void {
    const member = this.add({ name, address: pod.string('status', 'podIP') });
    member.pod = entity('Pod', pod.name, pod.namespace);
    member.node ??= this.cluster.nodeOf(pod);
  }

  private knownNode(host: string | undefined): string | undefined {
    const node = host && this.cluster.nodeNamed(host);
    return node && this.cluster.get(entity('Node', node)) ? node : undefined;
  }

  private keysOf({ id, name, address }: Alias): string[] {
    const hosts = distinct([name, address]).map((host) => this.cluster.nodeNamed(host));
    // `etcd-0.etcd-discovery.NS.svc` is the member `etcd-0`.
    const pod = /^([\w-]+-\d+)\.[a-z]/.exec(address ?? '')?.[1];
    return [...(id ? [`id ${id}`] : []), ...distinct([...hosts, pod]).map((host) => `host ${host}`)];
  }
}

export function nameOf({ label }: EtcdMember): string {
  return label ? `etcd member ${label}` : 'an etcd member';
}

/** The member, its node and its pod. */
export function entitiesOf({ label, node, pod }: EtcdMember): Entity[] {
  return [
    ...(label ? [entity('EtcdMember', label)] : []),
    ...(node ? [entity('Node', node)] : []),
    ...(pod ? [pod] : []),
  ];
}

/** The latest result of `endpoint health` for each member. Use it through `cluster.derive`. */
export function reportedHealth(cluster: Cluster): Map<EtcdMember, MemberReport> {
  const members = cluster.derive(etcdMembers);
  const reports = cluster.derive(etcdctlReports).filter(({ healthy }) => healthy !== undefined);
  const byEndpoint = new Map(reports.map((report) => [report.address ?? report.endpoint, report]));
  return new Map(
    [...byEndpoint.values()]
      // From 3.5 on an alarm fails the check too, though the member is up.
      .map((report) => (report.error?.includes('Alarm') ? { ...report, healthy: true } : report))
      .map((report) => [members.find(report.id || report.address ? report : { address: report.endpoint }), report]),
  );
}
