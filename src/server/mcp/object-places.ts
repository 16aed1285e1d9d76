// The store behind `get` keeps no positions, so the files of a kind are read once more to cite its objects.
import { readAll } from '../../bundle/content.ts';
import { readEntries } from '../../bundle/read.ts';
import type { LinePlace } from '../../diff/result.ts';
import { readObjects } from '../../formats/documents.ts';
import type { ApiResource } from '../../kube/kinds.ts';
import { newestFirst } from '../../kube/metadata.ts';
import { qualifiedName, type Entity } from '../../model/entity.ts';
import { stringAt, type Json } from '../../model/json.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import type { Origin } from '../../model/origin.ts';
import type { OpenInputs } from './incident.ts';

const BULK = new Set(['spec', 'status', 'data', 'managedFields', 'annotations', 'labels']);

/** The line of its name, in the copy with the highest resource version, which is the one that `get` shows. */
export async function placeOfObject(
  incident: OpenInputs,
  resource: ApiResource,
  object: Entity,
): Promise<LinePlace | null> {
  const key = ['places', resource.group, resource.plural];
  const places = await incident.results.get(key, () => placesOf(incident, resource));
  return places.get(qualifiedName(object)) ?? null;
}

async function placesOf({ inputs, settings }: OpenInputs, resource: ApiResource): Promise<Map<string, LinePlace>> {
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
