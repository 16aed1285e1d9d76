// The columns of custom kinds, which their definitions give as JSONPath.
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { asText, countAt, objectsAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import { compileField } from '../templates/jsonpath.ts';
import { AGE, NAME, type Column } from './column.ts';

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
export function usualColumns(id: string): Column[] {
  const paths = Object.entries(USUAL_COLUMNS[id] ?? { Age: CREATED });
  const ageIndex = paths.findIndex(([, path]) => path === CREATED);
  const isWide = (index: number): boolean => ageIndex >= 0 && index > ageIndex;
  return [
    NAME,
    ...paths.map(([name, path], index) => ({ ...pathColumn(name, path, path === CREATED), wide: isWide(index) })),
  ];
}

/** The columns that a CustomResourceDefinition declares for `version`. */
export function declaredColumns(definition: JsonObject, version: string, warn: (reason: string) => void): Column[] {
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
