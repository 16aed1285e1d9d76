import { deploymentBehind, generatorOf, isScheduledJob } from '../kube/names.ts';
import { WORKLOAD_KINDS } from '../kube/workload.ts';
import { entity, EntityIndex, reference, sameEntity, type Entity } from '../model/entity.ts';
import type { Relation } from '../model/graph.ts';
import type { Resource } from '../model/resource.ts';
import { relation, type Objects, type Relator } from './objects.ts';

// Longer than any real chain of owners. It ends a loop of objects that own each other.
const MOST_OWNERS = 8;

export class Owns implements Relator {
  readonly kinds = WORKLOAD_KINDS;
  private readonly pods = new EntityIndex<Resource>();
  private readonly workloads = new Map<Entity, Entity>();

  constructor(private readonly objects: Objects) {
    for (const pod of objects.all('Pod')) {
      const workload = this.follow(pod);
      this.workloads.set(pod, workload);
      this.pods.add(workload, pod);
    }
  }

  from(workload: Entity): Relation[] {
    return this.podsOf(workload)
      .filter((pod) => !sameEntity(pod, workload))
      .map((pod) =>
        pod.owner
          ? relation('owns', workload, pod, () => pod.cite('metadata', 'ownerReferences', 0, 'name'))
          : relation('owns', workload, pod, () => pod.cite(), { basis: 'guessed' }),
      );
  }

  podsOf(workload: Entity): readonly Resource[] {
    return this.pods.get(workload);
  }

  workloadOf(target: Entity): Entity {
    return this.workloads.get(target) ?? this.follow(target);
  }

  private follow(target: Entity): Entity {
    let object = target;
    for (let step = 0; step < MOST_OWNERS && /^(?:Pod|ReplicaSet|ReplicationController)$/.test(object.kind); step++) {
      const resource = this.objects.get(object);
      const known = resource && this.workloads.get(resource);
      if (known && resource.namespace === object.namespace) return known;
      const owner = resource?.owner;
      if (!owner) return resource && !resource.partial ? reference(object) : this.guess(object, resource);
      // The mirror of a static pod is owned by its node, and an installer pod by its revision's ConfigMap.
      if (owner.kind === 'Node' || owner.kind === 'ConfigMap') break;
      object = owner;
    }
    return reference(object);
  }

  private guess(target: Entity, resource: Resource | undefined): Entity {
    const { kind, name, namespace = resource?.namespace } = target;
    if (kind === 'ReplicationController') return reference(target);
    if (kind === 'Pod') {
      const generator = generatorOf(name) ?? '';
      const known = [
        entity('DaemonSet', generator, namespace),
        entity('Job', generator, namespace),
        entity('StatefulSet', name.replace(/-\d+$/, ''), namespace),
      ].find((each) => this.objects.get(each));
      if (known) return known;
      if (isScheduledJob(generator)) return entity('Job', generator, namespace);
    }
    const deployment = deploymentBehind(kind, name);
    return deployment ? entity('Deployment', deployment, namespace) : reference(target);
  }
}
