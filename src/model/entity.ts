/** A thing that a finding is about: a Kubernetes object, or a looser kind such as `EtcdMember`, `Host` or `Test`. */
export interface Entity {
  kind: string;
  name: string;
  namespace?: string;
}

export function entity(kind: string, name: string, namespace?: string): Entity {
  return namespace ? { kind, name, namespace } : { kind, name };
}

export function entityKey({ kind, name, namespace }: Entity): string {
  return `${kind}/${namespace ?? ''}/${name}`;
}

/** A paste often leaves the namespace out, so an unknown one matches any. */
export function sameEntity(a: Entity, b: Entity): boolean {
  return a.name === b.name && a.kind === b.kind && (!a.namespace || !b.namespace || a.namespace === b.namespace);
}

export function qualifiedName({ name, namespace }: Pick<Entity, 'name' | 'namespace'>): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function uniqueEntities(entities: Iterable<Entity | undefined>): Entity[] {
  const unique = new Map<string, Entity>();
  for (const each of entities) {
    if (each) unique.set(entityKey(each), entity(each.kind, each.name, each.namespace));
  }
  return [...unique.values()];
}
