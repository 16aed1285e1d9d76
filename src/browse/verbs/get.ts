import { resourceId, type ApiResource } from '../../kube/kinds.ts';
import { EVENT_KEYS_NOT_IN_TABLE } from '../columns/events.ts';
import { POD_KEYS_NOT_IN_TABLE } from '../columns/pods.ts';
import { isTable, printSelection, type PrintOptions } from '../print/objects.ts';
import type { Reply } from '../reply.ts';
import { sortByField } from '../select/filters.ts';
import { selectObjects, type SelectOptions } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';

export interface GetOptions extends SelectOptions, PrintOptions {
  sortBy?: string;
  showManagedFields?: boolean;
  ignoreNotFound?: boolean;
}

/** The bulk of the largest kinds, which their tables do not show. Not reading it saves much of the time. */
const KEYS_NOT_IN_TABLE = new Map([
  ['pods', ['labels', ...POD_KEYS_NOT_IN_TABLE]],
  ['events', EVENT_KEYS_NOT_IN_TABLE],
  ['clusteroperators.config.openshift.io', ['annotations', 'ownerReferences', 'relatedObjects']],
  ['customresourcedefinitions.apiextensions.k8s.io', ['spec']],
]);

/** `oc get`. `words` are its arguments: `['pods']`, `['pod', 'a', 'b']`, `['pod/a', 'svc/b']`. */
export async function get(bundle: Bundle, words: readonly string[], options: GetOptions = {}): Promise<Reply> {
  const selection = selectObjects(bundle, words, options, { skipKeys: (resource) => unneededKeys(resource, options) });
  const { sortBy } = options;
  if (sortBy) for (const group of selection.groups) group.objects = sortByField(group.objects, sortBy);
  const text = await printSelection(bundle, selection, options);
  if (options.ignoreNotFound) return { text: selection.groups.length > 0 ? text : '' };
  return { text, notes: selection.notes, errors: selection.errors };
}

function unneededKeys(resource: ApiResource, options: GetOptions): string[] {
  const { output = '', sortBy = '', fieldSelector = '', showLabels, selector, labelColumns = [] } = options;
  const paths = `${output} ${sortBy} ${fieldSelector}`;
  if (options.showManagedFields || paths.includes('managedFields')) return [];
  // A label may be called `env` or `ports`, like the keys that would be skipped.
  const readsLabels = showLabels || selector || labelColumns.length > 0;
  const isBareTable = isTable(output) && !sortBy && !fieldSelector && !readsLabels;
  const id = resourceId(resource);
  const showsMore = id === 'events' && output === 'wide';
  return ['managedFields', ...((isBareTable && !showsMore && KEYS_NOT_IN_TABLE.get(id)) || [])];
}
