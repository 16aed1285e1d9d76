// Pairs the objects of two sides and says what differs in each pair.
import { isDeepStrictEqual } from 'node:util';
import { groupOf } from '../kube/metadata.ts';
import { compareText, distinct, groupBy } from '../model/collections.ts';
import { entity, entityKey, type Entity } from '../model/entity.ts';
import { objectAt, stringAt, type Path } from '../model/json.ts';
import { shorten } from '../model/words.ts';
import { withoutCredentials } from '../redact/parsed-objects.ts';
import { familyOfName } from './mask.ts';
import { factsOf, isCompared, type Fact, type FoundObject } from './objects.ts';
import type { ObjectChange } from './result.ts';
import type { Side } from './side.ts';

interface Compared extends FoundObject {
  input: number;
  entity: Entity;
  /** Its kind, group and namespace. */
  list: string;
}

const TYPE_ORDER: ObjectChange['type'][] = ['version', 'condition', 'added', 'removed', 'configuration'];
// Changes are listed in this order: kinds that describe the whole cluster or that administrators edit come before those
// that operators generate, such as ConfigMaps.
const KIND_ORDER = [
  /^ClusterVersion$/,
  /^(?:Node|Machine)$/,
  /^(?:ClusterOperator|MachineConfigPool|Network|Proxy|APIServer|FeatureGate|Ingress|DNS|OAuth|Image|Scheduler)$/,
  /^(?:MachineConfig|MachineSet|KubeletConfig|\w+WebhookConfiguration|NetworkPolicy|Subscription|StorageClass)$/,
  /^(?!ConfigMap$)/,
  /^/,
];

export function compareObjects(good: Side, bad: Side): ObjectChange[] {
  const [before, after] = [objectsOf(good), objectsOf(bad)];
  const changes =
    good.node && bad.node
      ? [...before.values()].flatMap((node) => [...after.values()].flatMap((other) => changesIn(node, other)))
      : compareAll(before, after);
  const kindRank = ({ entity: { kind } }: ObjectChange): number => KIND_ORDER.findIndex((kinds) => kinds.test(kind));
  return foldRepeats(changes).sort(
    (a, b) =>
      TYPE_ORDER.indexOf(a.type) - TYPE_ORDER.indexOf(b.type) ||
      Number(gotWorse(b)) - Number(gotWorse(a)) ||
      kindRank(a) - kindRank(b) ||
      compareText(entityKey(a.entity), entityKey(b.entity)),
  );
}

export function objectsOf({ objects, input }: Side): Map<string, Compared> {
  const compared = objects
    .filter(({ located }) => isCompared(located.value))
    .sort((a, b) => compareText(a.file, b.file))
    .map((found): [string, Compared] => {
      const text = (...path: Path): string => stringAt(found.located.value, ...path) ?? '';
      const [kind, name, namespace] = [text('kind'), text('metadata', 'name'), text('metadata', 'namespace')];
      const list = `${kind}.${groupOf(found.located.value)}/${namespace}`;
      return [`${list}/${name}`, { ...found, input, list, entity: entity(kind, name, namespace) }];
    });
  return new Map(compared);
}

function compareAll(before: Map<string, Compared>, after: Map<string, Compared>): ObjectChange[] {
  const changes = [...after].flatMap(([key, object]) => (before.has(key) ? changesIn(before.get(key)!, object) : []));
  const [removed, added] = [unmatched(before, after), unmatched(after, before)];
  for (const family of distinct([...removed.keys(), ...added.keys()])) {
    const [olds, news] = [removed.get(family) ?? [], added.get(family) ?? []];
    // Nodes, machines and numbered revisions have other names in another cluster or at a later time.
    const paired = Math.min(olds.length, news.length);
    changes.push(
      ...news.slice(0, paired).flatMap((object, index) => changesIn(olds[index]!, object)),
      ...news.slice(paired).map((object) => presence('added', object)),
      ...olds.slice(paired).map((object) => presence('removed', object)),
    );
  }
  return changes;
}

/**
 * The objects that only `own` has, by family: `web-1` and `web-2` are one. An object is left out if the other side has
 * none of its kind in that namespace, since that list was probably not gathered.
 */
function unmatched(own: Map<string, Compared>, other: Map<string, Compared>): Map<string, Compared[]> {
  const lists = new Set([...other.values()].map(({ list }) => list));
  const lone = [...own].filter(([key, { list }]) => !other.has(key) && lists.has(list)).map(([, object]) => object);
  return groupBy(lone, ({ list, located, entity: { kind, name } }) => {
    const labels = objectAt(located.value, 'metadata', 'labels');
    if (kind === 'Machine') return `${list}/${stringAt(labels, 'machine.openshift.io/cluster-api-machine-role')}`;
    if (kind === 'Node') return `${list}/${Object.keys(labels).some((key) => /\/(?:master|control-plane)$/.test(key))}`;
    return `${list}/${familyOfName(name)}`;
  });
}

function changesIn(good: Compared, bad: Compared): ObjectChange[] {
  if (isDeepStrictEqual(good.located.value, bad.located.value)) return [];
  const [before, after] = [
    factsOf(withoutCredentials(good.located.value)),
    factsOf(withoutCredentials(bad.located.value)),
  ];
  // A table or `describe` text shows only some fields.
  const isPartial = [good, bad].some(({ located }) => objectAt(located.value).partial);
  return distinct([...after.keys(), ...before.keys()]).flatMap((field): ObjectChange[] => {
    const [was, is] = [before.get(field), after.get(field)];
    const { type } = (is ?? was)!;
    if ((!was || !is) && (isPartial || (type === 'condition' && !isUnhealthy(field, is?.value)))) return [];
    const values = differingValues(was?.value, is?.value);
    if (!values) return [];
    const sides = { good: cite(good, was, values[0]), bad: cite(bad, is, values[1]) };
    return [{ type, entity: bad.entity, alsoIn: [], field, ...sides }];
  });
}

function gotWorse({ type, field, bad }: ObjectChange): boolean {
  return type === 'condition' && isUnhealthy(field, bad?.value);
}

function isUnhealthy(condition: string, status: string | null | undefined): boolean {
  if (/Degraded$|Pressure$|Fail|Unavailable$/.test(condition)) return status === 'True';
  return /(?:Ready|Available)$/.test(condition) && (status === 'False' || status === 'Unknown');
}

function presence(type: 'added' | 'removed', object: Compared): ObjectChange {
  const place = cite(object, undefined, stringAt(object.located.value, 'status', 'phase') ?? null);
  const [good, bad] = type === 'added' ? [null, place] : [place, null];
  return { type, entity: object.entity, alsoIn: [], field: '', good, bad };
}

function cite({ input, file, located }: Compared, fact: Fact | undefined, value: string | null): ObjectChange['good'] {
  return { input, file, line: located.linesAt(fact?.path ?? ['metadata', 'name'])[0]!.line, value };
}

function foldRepeats(changes: ObjectChange[]): ObjectChange[] {
  const groups = groupBy(changes, ({ type, entity: { kind, name }, field, good, bad }) =>
    JSON.stringify([type, kind, field || familyOfName(name), good?.value, bad?.value]),
  );
  return [...groups.values()].map(([first, ...rest]) => ({ ...first, alsoIn: rest.map((each) => each.entity) }));
}

const MOST_CHARACTERS = 200;
const LEAD_CHARACTERS = 40;
// Certificates, ids, digests and times, which differ without anybody having changed anything.
const INCIDENTAL =
  /-----BEGIN [^-]*-----[^]*?(?:-----END [^-]*-----|$)|[\w+/]{120,}=*|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.]+/g;

/** What to show of a field's two values: the part that differs. Undefined if they are as good as equal. */
function differingValues(
  good: string | undefined,
  bad: string | undefined,
): [string | null, string | null] | undefined {
  if (good === bad) return undefined;
  const [was, is] = [good, bad].map((value) => value?.replace(INCIDENTAL, '…').replace(/…(?:\s*…)+/g, '…'));
  if (was === is) return undefined;
  const [lost, gained] = [linesOnlyIn(was, is), linesOnlyIn(is, was)];
  if (lost === '' && gained === '' && was !== undefined && is !== undefined) return undefined;
  let common = 0;
  while (common < lost.length && lost[common] === gained[common]) common++;
  const show = (text: string): string =>
    shorten(common > 2 * LEAD_CHARACTERS ? `…${text.slice(common - LEAD_CHARACTERS)}` : text, MOST_CHARACTERS);
  return [was === undefined ? null : show(lost), is === undefined ? null : show(gained)];
}

function linesOnlyIn(own = '', other = ''): string {
  const theirs = new Set(other.split('\n'));
  return own
    .split('\n')
    .filter((line) => !theirs.has(line))
    .join(' ');
}
