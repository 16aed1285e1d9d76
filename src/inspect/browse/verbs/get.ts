import type { Answer } from '../answer.ts';
import { EVENT_KEYS_NOT_IN_TABLE } from '../columns/events.ts';
import { POD_KEYS_NOT_IN_TABLE } from '../columns/pods.ts';
import { resourceId, type Resource } from '../kinds/resource.ts';
import { isTable, printSelection, type PrintOptions } from '../print/objects.ts';
import { selectObjects, type SelectOptions } from '../select/objects.ts';
import { sortByField } from '../select/sort.ts';
import type { Bundle } from '../store/bundle.ts';

export interface GetOptions extends SelectOptions, PrintOptions {
  sortBy?: string;
  showManagedFields?: boolean;
  ignoreNotFound?: boolean;
}

/** `oc get`. `words` are its arguments: `['pods']`, `['pod', 'a', 'b']`, `['pod/a', 'svc/b']`. */
export async function get(bundle: Bundle, words: readonly string[], options: GetOptions = {}): Promise<Answer> {
  const selection = selectObjects(bundle, words, options, { skipKeys: (resource) => unneededKeys(resource, options) });
  const { sortBy } = options;
  if (sortBy) for (const group of selection.groups) group.objects = sortByField(group.objects, sortBy);
  const text = await printSelection(bundle, selection, options);
  if (options.ignoreNotFound) return { text: selection.groups.length > 0 ? text : '' };
  return { text, notes: selection.notes, errors: selection.errors };
}

function unneededKeys(resource: Resource, options: GetOptions): string[] {
  const { output = '', sortBy = '', fieldSelector = '', showLabels, selector, labelColumns = [] } = options;
  const paths = `${output} ${sortBy} ${fieldSelector}`;
  if (options.showManagedFields || paths.includes('managedFields')) return [];
  // A label may be called `env` or `ports`, like the keys that would be skipped.
  const readsLabels = showLabels || selector || labelColumns.length > 0;
  const isBareTable = isTable(output) && !sortBy && !fieldSelector && !readsLabels;
  if (isBareTable && resourceId(resource) === 'pods') return ['managedFields', 'labels', ...POD_KEYS_NOT_IN_TABLE];
  if (isBareTable && output === '' && resourceId(resource) === 'events')
    return ['managedFields', ...EVENT_KEYS_NOT_IN_TABLE];
  return isBareTable && resource.kind === 'CustomResourceDefinition' ? ['managedFields', 'spec'] : ['managedFields'];
}
