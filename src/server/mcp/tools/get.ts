import { z } from 'zod';
import { nameOf, namespaceOf } from '../../../browse/fields.ts';
import type { Bundle } from '../../../browse/index.ts';
import { printSelection, type PrintOptions } from '../../../browse/print/objects.ts';
import { selectObjects, type ObjectSelection } from '../../../browse/select/objects.ts';
import { sortByField } from '../../../browse/select/sort.ts';
import type { ApiResource } from '../../../kube/kinds.ts';
import { groupBy } from '../../../model/collections.ts';
import { entity as entityOf } from '../../../model/entity.ts';
import { objectAt, type JsonObject } from '../../../model/json.ts';
import { withoutCredentials } from '../../../redact/parsed-objects.ts';
import type { Incidents } from '../incident.ts';
import { placeOfObject } from '../object-places.ts';
import { bounded, PAGE_CHARACTERS, pageOf, pagingInput, pagingOutput } from '../page.ts';
import { entity, inputs, place, reading, word } from '../schemas.ts';
import { defineTool } from '../tool.ts';

interface Row {
  resource: ApiResource;
  object: JsonObject;
}

const TOO_LARGE = 'The object is too large for one page and was cut. Ask for a part of it with jsonpath=.';

export const getTool = defineTool({
  name: 'get',
  description:
    'Answers as `oc get` would have when the bundle was gathered, for any kind, and cites where each object is. Ages count from the moment of gathering.',
  input: {
    inputs,
    resource: word.describe('As for oc: pods, co, nodes, events, deploy,ds, machines.machine.openshift.io.'),
    name: word.optional(),
    namespace: word.optional().describe('Default: all namespaces.'),
    selector: word.optional().describe('A label selector.'),
    fieldSelector: word.optional().describe('Such as spec.nodeName=worker-1 or status.phase!=Running.'),
    sortBy: word.optional().describe('A JSONPath such as .lastTimestamp.'),
    output: word
      .regex(/^(?:wide|name|yaml|json)$|^(?:jsonpath|custom-columns)=/)
      .optional()
      .describe('wide, name, yaml, json, jsonpath=TEMPLATE or custom-columns=SPEC. Default: a table.'),
    ...pagingInput(50, 200),
  },
  output: {
    ...reading,
    text: z.string().describe("This page's objects in the chosen format."),
    objects: z.array(entity.extend({ place: place.nullable() })),
    notes: z.array(z.string()).describe('Such as that a kind was not gathered, which is not that none exists.'),
    ...pagingOutput,
  },
  async run(given, incidents: Incidents) {
    const incident = await incidents.open(given.inputs);
    const bundle = await incident.bundle();
    const options = { ...given, allNamespaces: !given.namespace };
    const words = given.name ? [given.resource, given.name] : [given.resource];
    const selection = selectObjects(bundle, words, options, { skipKeys: () => ['managedFields'] });
    const rows = selection.groups.flatMap(({ resource, objects }) =>
      (given.sortBy ? sortByField(objects, given.sortBy) : objects).map((object) => ({ resource, object })),
    );
    const asked = rows.slice(given.offset, given.offset + given.limit);
    const { text, count } = await printWhatFits(bundle, selection, asked, options);
    const cited = [];
    for (const { resource, object } of asked.slice(0, count)) {
      const named = entityOf(resource.kind, nameOf(object), namespaceOf(object));
      cited.push({ ...named, place: await placeOfObject(incident, resource, named) });
    }
    const objects = pageOf(cited, { offset: 0, limit: count }).items;
    const end = given.offset + objects.length;
    const shown =
      objects.length < count ? await print(bundle, selection, asked.slice(0, objects.length), options) : text;
    const notes = [...selection.errors, ...selection.notes, ...(shown.length > PAGE_CHARACTERS ? [TOO_LARGE] : [])];
    return {
      ...bounded({ inputs: incident.inputs, problems: incident.problems, notes }),
      text: shown.slice(0, PAGE_CHARACTERS),
      objects,
      total: rows.length,
      nextOffset: end < rows.length ? end : null,
    };
  },
});

async function printWhatFits(
  bundle: Bundle,
  selection: ObjectSelection,
  rows: Row[],
  options: PrintOptions,
): Promise<{ text: string; count: number }> {
  const text = await print(bundle, selection, rows, options);
  if (text.length <= PAGE_CHARACTERS || rows.length <= 1) return { text, count: rows.length };
  const share = Math.max(Math.floor((rows.length * PAGE_CHARACTERS) / text.length), 1);
  return printWhatFits(bundle, selection, rows.slice(0, share), options);
}

/** Credentials go first, since a template could print one without the key that marks it. */
function print(bundle: Bundle, selection: ObjectSelection, rows: Row[], options: PrintOptions): Promise<string> {
  const groups = [...groupBy(rows, ({ resource }) => resource)].map(([resource, own]) => ({
    resource,
    objects: own.map(({ object }) => objectAt(withoutCredentials(object))),
  }));
  return printSelection(bundle, { ...selection, groups }, options);
}
