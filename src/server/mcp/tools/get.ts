import { z } from 'zod';
import { nameOf, namespaceOf } from '../../../browse/fields.ts';
import type { Bundle } from '../../../browse/index.ts';
import { printSelection, type PrintOptions } from '../../../browse/print/objects.ts';
import { sortByField } from '../../../browse/select/filters.ts';
import { selectObjects, type ObjectSelection } from '../../../browse/select/objects.ts';
import { readAll } from '../../../bundle/content.ts';
import { readEntries } from '../../../bundle/read.ts';
import type { LinePlace } from '../../../diff/result.ts';
import { readObjects } from '../../../formats/documents.ts';
import type { ApiResource } from '../../../kube/kinds.ts';
import { newestFirst } from '../../../kube/metadata.ts';
import { groupBy } from '../../../model/collections.ts';
import { entity as entityOf, qualifiedName, type Entity } from '../../../model/entity.ts';
import { objectAt, stringAt, type Json, type JsonObject } from '../../../model/json.ts';
import { DEFAULT_LIMITS } from '../../../model/limits.ts';
import type { Origin } from '../../../model/origin.ts';
import { withoutCredentials } from '../../../redact/parsed-objects.ts';
import type { Incidents, OpenIncident } from '../incident.ts';
import {
  bounded,
  defineTool,
  entity,
  inputs,
  PAGE_CHARACTERS,
  pageOf,
  pagingInput,
  pagingOutput,
  place,
  reading,
  word,
} from '../tool.ts';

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

/**
 * Credentials are removed before printing: `-o jsonpath={.data.password}` would print one without the key that marks
 * it.
 */
function print(bundle: Bundle, selection: ObjectSelection, rows: Row[], options: PrintOptions): Promise<string> {
  const groups = [...groupBy(rows, ({ resource }) => resource)].map(([resource, own]) => ({
    resource,
    objects: own.map(({ object }) => objectAt(withoutCredentials(object))),
  }));
  return printSelection(bundle, { ...selection, groups }, options);
}

// The store behind `get` keeps no positions, so the files of a kind are read once more to cite its objects.

const BULK = new Set(['spec', 'status', 'data', 'managedFields', 'annotations', 'labels']);

/** The line of its name, in the copy with the highest resource version, which is the one that `get` shows. */
async function placeOfObject(incident: OpenIncident, resource: ApiResource, object: Entity): Promise<LinePlace | null> {
  const key = ['places', resource.group, resource.plural];
  const places = await incident.results.get(key, () => placesOf(incident, resource));
  return places.get(qualifiedName(object)) ?? null;
}

async function placesOf({ inputs, settings }: OpenIncident, resource: ApiResource): Promise<Map<string, LinePlace>> {
  const { limits = DEFAULT_LIMITS } = settings;
  const wanted = ({ content, plural, group = resource.group }: Origin, path: string): boolean =>
    plural
      ? plural === resource.plural && group === resource.group
      : content === 'objects' || (content === 'text' && /\.(?:json|ya?ml)(?:\.\w+)?$/.test(path));
  // `get` has reported any damage to these files.
  const options = { limits, wanted, skipKeys: BULK, onProblem: () => {} };
  const places = new Map<string, LinePlace>();
  const newest = new Map<string, Json>();
  for (const [input, path] of inputs.entries()) {
    for await (const entry of readEntries(path, options)) {
      const content = await readAll(entry, limits.documentBytes).catch(() => '');
      for (const located of readObjects(content, options)) {
        const field = (key: string): string => stringAt(located.value, 'metadata', key) ?? '';
        if (!entry.origin.plural && stringAt(located.value, 'kind') !== resource.kind) continue;
        const name = qualifiedName({ name: field('name'), namespace: field('namespace') });
        const earlier = newest.get(name);
        if (earlier !== undefined && newestFirst(earlier, located.value) <= 0) continue;
        newest.set(name, located.value);
        places.set(name, { input, file: entry.path, line: located.linesAt(['metadata', 'name'])[0]!.line });
      }
    }
  }
  return places;
}
