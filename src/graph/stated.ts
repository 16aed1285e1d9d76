// The relations that one field of an object states outright.
import { referencesIn } from '../kube/references.ts';
import { backendsOf, ROUTE_KINDS } from '../kube/routes.ts';
import { podSpecOf, WORKLOAD_KINDS } from '../kube/workload.ts';
import { entity } from '../model/entity.ts';
import { relation, type Objects, type Relator } from './objects.ts';

export function routes(objects: Objects): Relator {
  return {
    kinds: ROUTE_KINDS,
    from(source) {
      const route = objects.get(source);
      return (route ? backendsOf(route) : []).map(({ service, name, port }) =>
        relation('routes', source, service, () => name.cite(), { port: port?.number() ?? port?.string() }),
      );
    },
  };
}

/** What a pod spec names: `mounts` leads to its claims, and `references` to the rest. */
export function namedInSpec(type: 'mounts' | 'references', objects: Objects): Relator {
  return {
    kinds: ['Pod', ...WORKLOAD_KINDS],
    from(source) {
      const object = objects.get(source);
      return (object ? referencesIn(podSpecOf(object)) : [])
        .filter(({ to }) => (to.kind === 'PersistentVolumeClaim') === (type === 'mounts'))
        .map(({ to, name }) => relation(type, source, to, () => name.cite()));
    },
  };
}

const KIND_BY_FIELD = { volumeName: 'PersistentVolume', storageClassName: 'StorageClass' };

export function binds(objects: Objects): Relator {
  return {
    kinds: ['PersistentVolumeClaim'],
    from(source) {
      const claim = objects.get(source);
      return Object.entries(KIND_BY_FIELD).flatMap(([field, kind]) => {
        const name = claim?.string('spec', field);
        return claim && name ? [relation('binds', claim, entity(kind, name), () => claim.cite('spec', field))] : [];
      });
    },
  };
}

export function limits(objects: Objects): Relator {
  return {
    kinds: ['ResourceQuota', 'LimitRange'],
    from(source) {
      const limit = objects.get(source);
      if (!limit?.namespace) return [];
      return [relation('limits', limit, entity('Namespace', limit.namespace), () => limit.cite())];
    },
  };
}
