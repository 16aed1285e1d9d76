// An object's managed fields say which program last set each field, and when that program last changed anything.
import { pluralOf } from '../../kube/kinds.ts';
import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { TimedChange } from '../../model/diagnosis.ts';
import { qualifiedName, reference } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, seconds } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { MCO_PREFIX } from '../shared/nodes/state.ts';
import { meaningOf } from './meanings.ts';
import { ownedFields, type OwnedField } from './owned-fields.ts';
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
// A program that owns more than this may have changed any one of them.
const MOST_FIELDS = 8;
// A list of owned fields that is this long has far more, and need not be followed to tell.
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

/** Only such a field's line is cited, since another's could give a secret away. */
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
