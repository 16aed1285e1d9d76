// Which columns a table has: the built-in ones of its kind, or those of a custom kind.
import { resourceId, splitApiVersion, type ApiResource } from '../../kube/kinds.ts';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { asText, countAt, objectsAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import type { Bundle } from '../store/bundle.ts';
import { compileField } from '../templates/jsonpath.ts';
import { CLUSTER_COLUMNS, CREATED_AT_COLUMNS } from './cluster.ts';
import { AGE, NAME, type Column } from './column.ts';
import { EVENT_COLUMNS } from './events.ts';
import { NETWORK_COLUMNS } from './network.ts';
import { OPENSHIFT_COLUMNS } from './openshift.ts';
import { POD_COLUMNS } from './pods.ts';
import { STORAGE_COLUMNS } from './storage.ts';
import { WORKLOAD_COLUMNS } from './workloads.ts';

const BUILT_IN_COLUMNS = new Map(
  Object.entries({
    pods: POD_COLUMNS,
    events: EVENT_COLUMNS,
    ...CLUSTER_COLUMNS,
    ...WORKLOAD_COLUMNS,
    ...NETWORK_COLUMNS,
    ...STORAGE_COLUMNS,
    ...OPENSHIFT_COLUMNS,
  }),
);

/** The columns that a cluster would print for `objects`, all of one resource. */
export function columnsOf(bundle: Bundle, resource: ApiResource, objects: JsonObject[]): Column[] {
  const id = resourceId(resource);
  const known = BUILT_IN_COLUMNS.get(id);
  if (known) return known;
  if (!mayBeCustom(resource)) return CREATED_AT_COLUMNS;
  const definition = bundle.kinds.definitionOf(resource);
  if (!definition) return usualColumns(id);
  const version = splitApiVersion(textAt(objects[0], 'apiVersion')).version || resource.version;
  return declaredColumns(definition, version, (reason) => bundle.warn({ file: id, reason }));
}

/** Whether a CustomResourceDefinition can define this kind; Kubernetes' own groups have none. */
function mayBeCustom({ group }: ApiResource): boolean {
  return group.includes('.');
}

// The columns of custom kinds, which their definitions give as JSONPath.

const status = (type: string): string => `.status.conditions[?(@.type=="${type}")].status`;
const label = (name: string): string => `.metadata.labels['machine.openshift.io/${name}']`;
const CREATED = '.metadata.creationTimestamp';

/** For bundles that hold these kinds but not their definitions, as Insights archives and CI artifacts do. */
const USUAL_COLUMNS: Record<string, Record<string, string>> = {
  'machines.machine.openshift.io': {
    Phase: '.status.phase',
    Type: label('instance-type'),
    Region: label('region'),
    Zone: label('zone'),
    Age: CREATED,
    Node: '.status.nodeRef.name',
    ProviderID: '.spec.providerID',
    State: ".metadata.annotations['machine.openshift.io/instance-state']",
  },
  'machinesets.machine.openshift.io': {
    Desired: '.spec.replicas',
    Current: '.status.replicas',
    Ready: '.status.readyReplicas',
    Available: '.status.availableReplicas',
    Age: CREATED,
  },
  'machineconfigs.machineconfiguration.openshift.io': {
    GeneratedByController: ".metadata.annotations['machineconfiguration.openshift.io/generated-by-controller-version']",
    IgnitionVersion: '.spec.config.ignition.version',
    Age: CREATED,
  },
  'machineconfigpools.machineconfiguration.openshift.io': {
    Config: '.status.configuration.name',
    Updated: status('Updated'),
    Updating: status('Updating'),
    Degraded: status('Degraded'),
    MachineCount: '.status.machineCount',
    ReadyMachineCount: '.status.readyMachineCount',
    UpdatedMachineCount: '.status.updatedMachineCount',
    DegradedMachineCount: '.status.degradedMachineCount',
    Age: CREATED,
  },
  'clusterserviceversions.operators.coreos.com': {
    Display: '.spec.displayName',
    Version: '.spec.version',
    Replaces: '.spec.replaces',
    Phase: '.status.phase',
  },
  'subscriptions.operators.coreos.com': { Package: '.spec.name', Source: '.spec.source', Channel: '.spec.channel' },
  'installplans.operators.coreos.com': {
    CSV: '.spec.clusterServiceVersionNames[0]',
    Approval: '.spec.approval',
    Approved: '.spec.approved',
  },
};

/** The columns of a custom kind whose definition is not in the bundle. */
function usualColumns(id: string): Column[] {
  const paths = Object.entries(USUAL_COLUMNS[id] ?? { Age: CREATED });
  const ageIndex = paths.findIndex(([, path]) => path === CREATED);
  const isWide = (index: number): boolean => ageIndex >= 0 && index > ageIndex;
  return [
    NAME,
    ...paths.map(([name, path], index) => ({ ...pathColumn(name, path, path === CREATED), wide: isWide(index) })),
  ];
}

/** The columns that a CustomResourceDefinition declares for `version`. */
function declaredColumns(definition: JsonObject, version: string, warn: (reason: string) => void): Column[] {
  const served = objectsAt(definition, 'spec', 'versions').find(({ name }) => name === version);
  const declared = [
    ...objectsAt(served, 'additionalPrinterColumns'),
    ...objectsAt(definition, 'spec', 'additionalPrinterColumns'),
  ];
  if (declared.length === 0) return [NAME, AGE];
  const columns = declared.flatMap((each): Column[] => {
    const path = textAt(each, 'jsonPath') || textAt(each, 'JSONPath');
    try {
      return [{ ...pathColumn(textAt(each, 'name'), path, each.type === 'date'), wide: countAt(each, 'priority') > 0 }];
    } catch (error) {
      warn(`the column ${textAt(each, 'name')} is left out: ${messageOf(error)}`);
      return [];
    }
  });
  return [NAME, ...columns];
}

function pathColumn(name: string, path: string, isDate: boolean): Column {
  const find = compileField(path);
  return {
    name,
    cell(object, now) {
      const [value] = find(object);
      if (value === undefined || value === null) return null;
      return isDate ? ageOf(timeAt(value), now) : asText(value);
    },
  };
}
