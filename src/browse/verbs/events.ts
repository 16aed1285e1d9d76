import { UsageError } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { column, wide } from '../columns/column.ts';
import {
  EVENT_MESSAGE,
  EVENT_SOURCE,
  firstSeen,
  lastSeen,
  oldestFirst,
  seenInterval,
  timesSeen,
  WHAT_HAPPENED,
} from '../columns/events.ts';
import { textAt } from '../fields.ts';
import { apiTime } from '../print/age.ts';
import { printSelection, type PrintOptions } from '../print/objects.ts';
import type { Reply } from '../reply.ts';
import { namespaceIn, selectObjects, type NamespaceScope } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';

export interface EventOptions extends NamespaceScope, Pick<PrintOptions, 'output' | 'noHeaders'> {
  /** `TYPE/NAME`. */
  for?: string;
  /** `Normal`, `Warning`. */
  types?: string[];
}

const COLUMNS = [
  column('Last Seen', seenInterval),
  ...wide(
    column('First Time', (event) => apiTime(firstSeen(event))),
    column('Last Time', (event) => apiTime(lastSeen(event))),
    column('Count', timesSeen),
  ),
  ...WHAT_HAPPENED,
  ...wide(EVENT_SOURCE),
  EVENT_MESSAGE,
];

/** `oc events`: oldest first. */
export async function events(bundle: Bundle, options: EventOptions = {}): Promise<Reply> {
  const isOfType = typeFilter(options.types ?? []);
  const target = options.for === undefined ? undefined : parseTarget(bundle, options.for);
  // The events of a node or an operator are kept in whichever namespace their author chose.
  const scope = { ...options, allNamespaces: options.allNamespaces || target?.namespaced === false };
  const selection = selectObjects(bundle, ['events'], scope, { skipKeys: () => ['managedFields'] });
  const isWanted = (event: JsonObject): boolean => isOfType(event) && (!target || target.isAbout(event));
  const groups = selection.groups
    .map((group) => ({ ...group, objects: oldestFirst(group.objects.filter(isWanted)) }))
    .filter(({ objects }) => objects.length > 0);
  const text = await printSelection(bundle, { ...selection, groups }, scope, COLUMNS);
  if (groups.length === selection.groups.length) return { text, notes: selection.notes };
  const namespace = namespaceIn(bundle, scope);
  return { text, notes: [namespace === undefined ? 'No events found.' : `No events found in ${namespace} namespace.`] };
}

function typeFilter(types: string[]): (event: JsonObject) => boolean {
  const wanted = types.map((type) => type.toLowerCase());
  const unknown = wanted.find((type) => type !== 'normal' && type !== 'warning');
  if (unknown !== undefined) throw new UsageError(`--types: "${unknown}" is neither Normal nor Warning.`);
  return (event) => wanted.length === 0 || wanted.includes(textAt(event, 'type').toLowerCase());
}

function parseTarget(
  bundle: Bundle,
  written: string,
): { namespaced: boolean; isAbout: (event: JsonObject) => boolean } {
  const [type, name] = written.split('/');
  const [resource] = type && name ? bundle.kinds.resolve(type) : [];
  if (!resource) throw new UsageError(`--for: write TYPE/NAME, such as pod/web-0, not "${written}".`);
  return {
    namespaced: resource.namespaced,
    isAbout: (event) =>
      textAt(event, 'involvedObject', 'name') === name && textAt(event, 'involvedObject', 'kind') === resource.kind,
  };
}
