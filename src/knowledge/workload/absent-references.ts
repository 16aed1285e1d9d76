// Checks each ConfigMap, Secret and key that a pod names against those that exist.
import { lookUp } from '../../graph/state.ts';
import { referencesIn, type Reference } from '../../kube/references.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { objectAt } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { nearest } from '../../model/words.ts';
import { onObject } from '../shared/defects.ts';
import { podDefectOf, specOf, type PodDefect } from '../shared/pods/defects.ts';
import { changeBefore } from '../shared/pods/revisions.ts';

/** An object, or one key of it, that is not there. A message may leave out the object's name. */
export interface Absence {
  kind: string;
  name?: string;
  key?: string;
  proof?: Evidence;
}

const TYPES: Record<string, string> = {
  ConfigMap: 'configmap-missing',
  Secret: 'secret-missing',
  ServiceAccount: 'service-account-missing',
};

/** Undefined where the input does not show them, as a table's row does not. */
export function keysOf(object: Resource): string[] | undefined {
  if (object.manifest || (object.partial && object.at('data') === undefined)) return undefined;
  return ['data', 'binaryData', 'stringData'].flatMap((field) => Object.keys(objectAt(object.value, field)));
}

/** What the pod cannot start without, and the input proves to be absent. */
export function absencesOf(pod: Resource, cluster: Cluster): Absence[] {
  const spec = specOf(pod, cluster);
  const needed = (spec && pod.namespace ? referencesIn(spec) : []).filter(
    // The cluster itself puts its CA bundles in every namespace.
    ({ to, optional }) => !optional && /^(?:ConfigMap|Secret)$/.test(to.kind) && !to.name.endsWith('-ca.crt'),
  );
  return needed.flatMap(({ to, key }): Absence[] => {
    const known = lookUp(to, cluster);
    if (known.is === 'absent') return [{ kind: to.kind, name: to.name, proof: known.proof }];
    const lacksKey = known.is === 'present' && key && keysOf(known.value)?.includes(key) === false;
    return lacksKey ? [{ kind: to.kind, name: to.name, key, proof: known.value.cite() }] : [];
  });
}

export function mistakeOfAbsence(absence: Absence, pod: Entity | undefined, cluster: Cluster): PodDefect | undefined {
  const { kind, name, key } = absence;
  const spec = pod && specOf(pod, cluster);
  const fits = (each: Reference): boolean =>
    each.to.kind === kind && each.to.name === (name ?? each.to.name) && (!key || each.key === key);
  const reference = spec && referencesIn(spec).find((each) => fits(each) && !each.optional);
  const part = key ? reference?.keyName : reference?.name;
  const found = key ?? name;
  const differences = (pod && changeBefore(pod, cluster)?.differences) ?? [];
  const before = differences.find((each) => each.found === found && /(?:name|Name|key)$/.test(each.label))?.was;
  const expected = before ?? (reference && found ? nearest(found, existing(reference, key, cluster), 1)[0] : undefined);
  const changed =
    kind === 'ServiceAccount' ? /^serviceAccount/ : /^volumes|volumeMounts|\.env(?:From|\[[^\]]*\](?:$|\.valueFrom))/;
  // A similar name is a hint; only the name that worked before is safe to patch in.
  const podDefect = podDefectOf(TYPES[kind]!, pod, { part, found, expected, mend: before, changed }, cluster);
  if (podDefect && kind === 'ServiceAccount' && name)
    podDefect.defect.remedy ??= onObject(cluster, 'create', entity(kind, name, pod?.namespace));
  return podDefect;
}

function existing({ to }: Reference, key: string | undefined, cluster: Cluster): string[] {
  const object = cluster.get(to);
  if (key) return (object && keysOf(object)) ?? [];
  return (cluster.derive(configsByPlace).get(`${to.kind}/${to.namespace}`) ?? []).slice(0, 200).map(({ name }) => name);
}

function configsByPlace(cluster: Cluster): Map<string, Resource[]> {
  return groupBy(
    [...cluster.all('ConfigMap'), ...cluster.all('Secret')],
    ({ kind, namespace }) => `${kind}/${namespace}`,
  );
}
