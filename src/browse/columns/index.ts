import { resourceId, splitApiVersion, type ApiResource } from '../../kube/kinds.ts';
import type { JsonObject } from '../../model/json.ts';
import { textAt } from '../fields.ts';
import type { Bundle } from '../store/bundle.ts';
import { CLUSTER_COLUMNS, CREATED_AT_COLUMNS } from './cluster.ts';
import type { Column } from './column.ts';
import { declaredColumns, usualColumns } from './custom.ts';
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
