// An object's managed fields say which program last set each field, and when that program last changed anything.
import { shownValue } from '../../kube/differences.ts';
import { pluralOf } from '../../kube/kinds.ts';
import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { TimedChange } from '../../model/diagnosis.ts';
import { qualifiedName, reference } from '../../model/entity.ts';
import { isObject, valueAt, type Json, type JsonObject } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, seconds } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { MCO_PREFIX } from '../shared/nodes/state.ts';
import { contentsOf } from './rendered-configs.ts';

/** What an administrator configures, by API group. A write counts unless a known part of the platform made it. */
const SETTINGS: Record<string, string[]> = {
  'config.openshift.io':
    'APIServer Authentication DNS FeatureGate Image Infrastructure Ingress Network OAuth Proxy Scheduler'.split(' '),
  'machineconfiguration.openshift.io': [
    'MachineConfig',
    'MachineConfigPool',
    'KubeletConfig',
    'ContainerRuntimeConfig',
  ],
  'machine.openshift.io': ['MachineSet'],
};
/** What any operator may write. A write counts if a tool that people deploy with made it. */
const OBJECTS: Record<string, string[]> = {
  '': ['Node', 'Service', 'ConfigMap', 'ResourceQuota'],
  apps: ['Deployment', 'StatefulSet', 'DaemonSet'],
  batch: ['CronJob'],
  policy: ['PodDisruptionBudget'],
  'networking.k8s.io': ['Ingress', 'NetworkPolicy'],
  'route.openshift.io': ['Route'],
};
/** These can do harm just by being made. */
const RESTRICTING = ['NetworkPolicy', 'ResourceQuota', 'PodDisruptionBudget'];
const FROM_THE_INSTALLER = /^(?:cluster|master|worker)$/;
const PLATFORM = /operator|bootstrap|controller|^machine-config/;
const TOOLS = /^(?:kubectl|oc$|helm|argocd|kustomize|terraform|hashicorp|pulumi|openapi-generator|mozilla|k9s)/i;
// If a program owns more fields than this, they are not listed: it may have changed any one of them.
const MOST_FIELDS = 8;
// A `fieldsV1` of this many characters has far more than MOST_FIELDS, so it need not be followed.
const OWNS_MOST_OF_IT = 800;

const kindsIn = (table: Record<string, string[]>): { kind: string; group: string }[] =>
  Object.entries(table).flatMap(([group, kinds]) => kinds.map((kind) => ({ kind, group })));

export const EDITED_RESOURCES = [...kindsIn(SETTINGS), ...kindsIn(OBJECTS)].map(({ kind, group }) =>
  group ? `${pluralOf(kind)}.${group}` : pluralOf(kind),
);

export function edits(cluster: Cluster): TimedChange[] {
  const objectsIn = (table: Record<string, string[]>): Resource[] =>
    kindsIn(table).flatMap(({ kind, group }) => cluster.all(kind).filter((each) => each.group === group));
  return [
    ...objectsIn(SETTINGS)
      .filter((object) => !isGenerated(object))
      .flatMap((object) => editsOf(object, (by) => PLATFORM.test(by ?? ''))),
    ...objectsIn(OBJECTS).flatMap((object) => editsOf(object, (by) => !TOOLS.test(by ?? ''))),
  ];
}

function isGenerated(object: Resource): boolean {
  return (
    Boolean(object.annotation(`${MCO_PREFIX}generated-by-controller-version`)) || object.name.startsWith('rendered-')
  );
}

/** Its creation, and each manager's last write to more than its status. */
function editsOf(object: Resource, isRoutine: (manager: string | undefined) => boolean): TimedChange[] {
  const { kind, createdAt } = object;
  const subject = `${kind} ${qualifiedName(object)}`;
  const writes = new Part(object, ['metadata']).parts('managedFields').flatMap((entry) => {
    const time = object.time(...entry.path, 'time');
    return time === undefined || entry.string('subresource') === 'status'
      ? []
      : [{ entry, time, by: entry.string('manager') }];
  });
  const isCreation = ({ time }: { time: number }): boolean => (elapsed(createdAt, time) ?? Infinity) <= seconds(1);
  const common = (by: string | undefined): Pick<TimedChange, 'entity' | 'by' | 'source' | 'routine'> => ({
    entity: reference(object),
    ...(by && { by }),
    source: 'managed-fields',
    routine: isRoutine(by),
  });
  const later = writes
    .filter((write) => !isCreation(write))
    .flatMap(({ entry, time, by }): TimedChange[] => {
      if (isRoutine(by) && JSON.stringify(entry.at('fieldsV1') ?? '').length > OWNS_MOST_OF_IT) return [];
      const owned = ownedFields(entry);
      if (owned?.length === 0) return [];
      const fields = owned && owned.length <= MOST_FIELDS ? owned : [];
      if (fields.length === 0 && isRoutine(by)) return [];
      return [
        {
          ...common(by),
          time,
          description: describeEdit(subject, kind, fields),
          ...(fields.length > 0 && { fields: fields.map(({ field, value }) => ({ field, ...(value && { value }) })) }),
          cite: () => fields.find(isShownWhole)?.part.cite() ?? entry.cite('time'),
        },
      ];
    });
  const creator = writes.find(isCreation)?.by;
  if (createdAt === undefined || (isRoutine(creator) && !RESTRICTING.includes(kind))) return later;
  if (!creator && FROM_THE_INSTALLER.test(object.name)) return later;
  const contents = contentsOf(object);
  const creation: TimedChange = {
    ...common(creator),
    time: createdAt,
    description: `${subject}${contents.length > 0 ? `, which sets ${listOf(contents)},` : ''} created`,
    cite: () => object.cite('metadata', 'creationTimestamp'),
  };
  return [creation, ...later];
}

/** Whether the report shows its value in full. Only then is its line cited, since another could give a secret away. */
function isShownWhole({ value, part }: OwnedField): boolean {
  return value === (part.string() ?? JSON.stringify(part.at()));
}

function describeEdit(subject: string, kind: string, fields: readonly OwnedField[]): string {
  if (fields.length === 0) return `${subject} changed`;
  const settings = fields.some(({ value }) => value)
    ? listOf(fields.map(({ field, value }) => (value ? `${field} set to ${value}` : `${field} set`)))
    : `${listOf(fields.map(({ field }) => field))} set`;
  const meanings = fields.flatMap(({ field, value = '' }) => meaningOf(kind, field, value) ?? []);
  return meanings.length > 0 ? `${listOf(meanings)}: ${subject} had ${settings}` : `${subject} had ${settings}`;
}

export interface OwnedField {
  /** `spec.ports[80].targetPort` */
  field: string;
  /** Left out where it may be secret. */
  value?: string;
  part: Part;
}

const BOOKKEEPING = /^(?:status|metadata\.(?:ownerReferences|finalizers|annotations))/;
const MAY_BE_SECRET = /^(?:data|binaryData|spec\.(?:config|tls))\b/;

/**
 * The fields that the entry's manager set and that hold something; undefined where the entry does not list them. In
 * `fieldsV1`, `f:port` is a field, `k:{"name":"web"}` the item of a list that has these values, `v:"x"` the item of a
 * set, and `.` the thing itself.
 */
function ownedFields(entry: Part): OwnedField[] | undefined {
  const owned = entry.at('fieldsV1');
  return isObject(owned) ? below(owned, new Part(entry.holder, []), '') : undefined;
}

function below(owned: JsonObject, part: Part, label: string): OwnedField[] {
  return Object.entries(owned).flatMap(([key, inner]): OwnedField[] => {
    const [child, field] = stepInto(part, label, key) ?? [];
    if (!child || !field || BOOKKEEPING.test(field) || child.at() === undefined) return [];
    if (isObject(inner) && Object.keys(inner).length > 0) return below(inner, child, field);
    if (MAY_BE_SECRET.test(field)) return [{ field, part: child }];
    const value = shownValue(child.at(), field);
    return value ? [{ field, value, part: child }] : [];
  });
}

function stepInto(part: Part, label: string, key: string): [Part, string] | undefined {
  const name = key.slice(2);
  if (key.startsWith('f:')) return [part.part(name), label ? `${label}.${name}` : name];
  const wanted = key.startsWith('k:') ? Object.entries(parseKey(name)) : [];
  if (wanted.length === 0) return undefined;
  const item = part
    .parts()
    .find((each) => wanted.every(([field, value]) => (valueAt(each.at(), field) ?? value) === value));
  return item && [item, `${label}[${JSON.stringify(wanted[0]![1]).replaceAll('"', '')}]`];
}

function parseKey(text: string): JsonObject {
  try {
    const key = JSON.parse(text) as Json;
    return isObject(key) ? key : {};
  } catch {
    return {};
  }
}

/** What a setting does, for those whose name does not say it. */
const MEANINGS: Record<string, (value: string) => string | false> = {
  'APIServer spec.encryption.type': (type) => `etcd encryption was turned ${type === 'identity' ? 'off' : 'on'}`,
  'APIServer spec.audit.profile': (profile) => profile === 'None' && 'Audit logging was turned off',
  'FeatureGate spec.featureSet': (set) => set.endsWith('NoUpgrade') && 'Features that rule out upgrades were turned on',
  'Scheduler spec.mastersSchedulable': (value) => value === 'true' && 'The control plane was opened to workloads',
  'MachineConfigPool spec.paused': (value) => `Updates of its nodes were ${value === 'true' ? 'paused' : 'resumed'}`,
  'Node spec.unschedulable': (value) => value === 'true' && 'A node was cordoned',
};

export function meaningOf(kind: string, field: string, value: string): string | undefined {
  return MEANINGS[`${kind} ${field}`]?.(value) || undefined;
}
