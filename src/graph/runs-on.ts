import { isAddress, nodeOfStaticPod } from '../kube/names.ts';
import { groupBy } from '../model/collections.ts';
import { entity, type Entity } from '../model/entity.ts';
import type { Relation } from '../model/graph.ts';
import { stringAt } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { relation, type Objects, type Relator } from './objects.ts';

export class RunsOn implements Relator {
  readonly kinds = ['Pod'];
  private readonly nodeByAlias = new Map<string, string>();
  private readonly nodeByPod = new Map<Entity, string | undefined>();
  private readonly podsByNode: Map<string | undefined, Resource[]>;

  constructor(private readonly objects: Objects) {
    // Later entries win, so an address that a Node lists belongs to it, whatever a Machine or a pod says.
    for (const pod of objects.all('Pod')) {
      const node = pod.string('spec', 'nodeName');
      if (node) this.alias([node, pod.string('status', 'hostIP')], node);
    }
    for (const machine of objects.all('Machine'))
      this.alias(namesOf(machine), machine.string('status', 'nodeRef', 'name') ?? machine.name);
    for (const node of objects.all('Node')) this.alias(namesOf(node), node.name);
    // A sosreport's folder is called `HOST-LABEL`, such as `edge7-case123`; its `hostname` file gives the host.
    for (const { source, value } of objects.all('HostName')) {
      const host = stringAt(value)?.trim().split(/\s/)[0];
      if (source.node && host && source.node !== shortName(host)) this.alias([source.node], this.nodeNamed(host));
    }
    for (const pod of objects.all('Pod')) this.nodeByPod.set(pod, this.placeOf(pod, pod));
    this.podsByNode = groupBy(objects.all('Pod'), (pod) => this.nodeByPod.get(pod));
  }

  from(source: Entity): Relation[] {
    const [pod, node] = [this.objects.get(source), this.nodeOf(source)];
    return pod && node ? [relation('runs-on', pod, entity('Node', node), () => pod.cite('spec', 'nodeName'))] : [];
  }

  nodeNamed(host: string): string {
    return this.nodeByAlias.get(host) ?? (isAddress(host) ? undefined : this.nodeByAlias.get(shortName(host))) ?? host;
  }

  nodeOf(target: Entity): string | undefined {
    if (/^(?:Node|Machine|Host)$/.test(target.kind)) return this.nodeNamed(target.name);
    if (target.kind !== 'Pod') return undefined;
    return this.nodeByPod.get(target) ?? this.placeOf(target, this.objects.get(target));
  }

  podsOn(node: string): Resource[] {
    return this.podsByNode.get(this.nodeNamed(node)) ?? [];
  }

  private placeOf({ name }: Entity, pod: Resource | undefined): string | undefined {
    const host = pod?.string('spec', 'nodeName') || nodeOfStaticPod(name);
    return host ? this.nodeNamed(host) : undefined;
  }

  private alias(aliases: readonly (string | undefined)[], node: string): void {
    for (const alias of aliases) {
      if (!alias) continue;
      this.nodeByAlias.set(alias, node);
      if (!isAddress(alias)) this.nodeByAlias.set(shortName(alias), node);
    }
  }
}

/** The name, host names and addresses of a Node or Machine. */
export function namesOf(host: Resource): (string | undefined)[] {
  return [host.name, ...host.array('status', 'addresses').map((each) => stringAt(each, 'address'))];
}

function shortName(host: string): string {
  return host.split('.', 1)[0]!;
}
