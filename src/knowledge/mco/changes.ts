// What people changed in the configuration of nodes, and who they were.
import { toTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { TimedChange } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { objectAt, stringAt, valueAt } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, seconds } from '../../model/time.ts';
import { MCO_PREFIX } from '../node/state.ts';

export const CONFIG_RESOURCES = [
  'machineconfigs.machineconfiguration.openshift.io',
  'kubeletconfigs.machineconfiguration.openshift.io',
  'containerruntimeconfigs.machineconfiguration.openshift.io',
  'machinesets.machine.openshift.io',
];
const KINDS = ['MachineConfig', 'KubeletConfig', 'ContainerRuntimeConfig', 'MachineSet'];
const CONTROLLERS =
  /^(?:cluster-bootstrap|machine-config-(?:controller|operator)|machineset-controller|machine-controller-manager|cluster-version-operator)$/;

export function configChanges(cluster: Cluster): TimedChange[] {
  const [install] = cluster.activities('install');
  const isOfInstallation = ({ time }: TimedChange): boolean =>
    install !== undefined && (elapsed(install.end, time) ?? 0) <= 0;
  return KINDS.flatMap((kind) => cluster.all(kind))
    .filter((object) => !isGenerated(object))
    .flatMap(changesOf)
    .filter((change) => !isOfInstallation(change) && !CONTROLLERS.test(change.by ?? ''));
}

function isGenerated(object: Resource): boolean {
  return (
    Boolean(object.annotation(`${MCO_PREFIX}generated-by-controller-version`)) || object.name.startsWith('rendered-')
  );
}

/** Its creation, and each manager's last write to its spec. */
function changesOf(object: Resource): TimedChange[] {
  const { kind, name, namespace, createdAt } = object;
  const writes = object.array('metadata', 'managedFields').flatMap((entry, index) => {
    const time = toTime(valueAt(entry, 'time'));
    const owned = Object.keys(objectAt(entry, 'fieldsV1'));
    const isOfSpec = stringAt(entry, 'subresource') !== 'status' && (owned.length === 0 || owned.includes('f:spec'));
    return time !== undefined && isOfSpec ? [{ time, by: stringAt(entry, 'manager'), index }] : [];
  });
  const creator = writes.find(({ time }) => (elapsed(createdAt, time) ?? Infinity) <= seconds(1));
  const change = (time: number, verb: string, by: string | undefined, ...path: (string | number)[]): TimedChange => ({
    time,
    entity: entity(kind, name, namespace),
    description: `${kind} ${name} ${verb}`,
    ...(by && { by }),
    evidence: object.cite('metadata', ...path),
  });
  return [
    ...(createdAt === undefined ? [] : [change(createdAt, 'created', creator?.by, 'creationTimestamp')]),
    ...writes
      .filter((write) => write !== creator)
      .map(({ time, by, index }) => change(time, 'changed', by, 'managedFields', index, 'time')),
  ];
}
