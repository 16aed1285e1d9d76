// How a defect is written: its field, and the command that mends it.
import { containersIn, podSpecOf, templatePath, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Entity } from '../../model/entity.ts';
import type { Json, Path } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { shellWord } from '../../model/words.ts';
import { client, word } from './commands.ts';

/** `spec.ports[0].targetPort`, or `metadata.labels["app.kubernetes.io/name"]`. */
export function fieldName(path: Path): string {
  const steps = path.map((step) => (/^[a-z][\w-]*$/i.test(String(step)) ? `.${step}` : `[${JSON.stringify(step)}]`));
  return steps.join('').replace(/^\./, '');
}

/**
 * The path of a part of a pod's spec in `owner`, the workload to change. A mesh adds containers to the pod, which
 * shifts their indexes, so a container is looked up by name in the owner's template.
 */
export function pathIn(owner: Entity, part: Part, cluster: Cluster): Path {
  const inSpec = part.path.slice(podSpecOf(part.holder).path.length);
  const [list, index, ...rest] = inSpec;
  const template = cluster.get(owner);
  const name = typeof index === 'number' ? podSpecOf(part.holder).string(list!, index, 'name') : undefined;
  const same = template && name && containersIn(podSpecOf(template)).find((each) => each.string('name') === name);
  return same && String(list).endsWith('ontainers')
    ? [...same.path, ...rest]
    : [...templatePath(owner.kind), 'spec', ...inSpec];
}

/** `kubectl -n NS VERB KIND NAME`. */
export function onObject(cluster: Cluster, verb: string, { kind, name, namespace }: Entity | Resource): string {
  const scope = namespace ? ` -n ${shellWord(namespace)}` : '';
  return `${client(cluster)}${scope} ${verb} ${shellWord(kind.toLowerCase())} ${word(name, 'NAME')}`;
}

/** The command that sets one field, or removes it if `value` is left out. A pod's or Job's spec cannot be patched. */
export function patch(cluster: Cluster, object: Entity, path: Path, value?: Json): string | undefined {
  if (object.kind === 'Pod' || object.kind === 'Job') return undefined;
  const pointer = path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  // `add` also replaces a member of a map, while in a list it would insert.
  const op = typeof path.at(-1) === 'number' ? 'replace' : 'add';
  const change = value === undefined ? { op: 'remove', path: pointer } : { op, path: pointer, value };
  return `${onObject(cluster, 'patch', object)} --type=json -p ${shellWord(JSON.stringify([change]))}`;
}
