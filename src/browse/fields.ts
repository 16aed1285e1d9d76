// Reading the fields that most kinds share. A bundle can hold anything at any path, so none of these throws.
import { toTime } from '../formats/time.ts';
import { compareText } from '../model/collections.ts';
import { arrayAt, isObject, objectAt, valueAt, type Json, type JsonObject, type Path } from '../model/json.ts';
import type { Time } from '../model/time.ts';

export const NONE = '<none>';

/** A scalar as text, a map or list as JSON, and nothing as the empty string. */
export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function textAt(root: Json | undefined, ...path: Path): string {
  return asText(valueAt(root, ...path));
}

/** Go leaves a zero out, so an absent number is 0. */
export function countAt(root: Json | undefined, ...path: Path): number {
  return Number(valueAt(root, ...path)) || 0;
}

export function timeAt(root: Json | undefined, ...path: Path): Time | undefined {
  const value = valueAt(root, ...path);
  // The API's own form is nearly all there is, and V8 reads it natively.
  const isApiTime = typeof value === 'string' && value.length === 20 && value[0] === '2' && value[19] === 'Z';
  return (isApiTime && Date.parse(value)) || toTime(value);
}

export function objectsAt(root: Json | undefined, ...path: Path): JsonObject[] {
  return arrayAt(root, ...path).filter(isObject);
}

export function textsAt(root: Json | undefined, ...path: Path): string[] {
  return arrayAt(root, ...path).map(asText);
}

/** The entries of a map, sorted by key. */
export function entriesAt(root: Json | undefined, ...path: Path): [string, string][] {
  return Object.entries(objectAt(root, ...path))
    .map(([key, value]): [string, string] => [key, asText(value)])
    .sort(([a], [b]) => compareText(a, b));
}

/** `key=value` for each entry of a map, sorted by key. */
export function pairsAt(root: Json | undefined, ...path: Path): string[] {
  return entriesAt(root, ...path).map(([key, value]) => `${key}=${value}`);
}

export function nameOf(object: JsonObject): string {
  return isObject(object.metadata) ? asText(object.metadata.name) : '';
}

export function namespaceOf(object: JsonObject): string {
  return isObject(object.metadata) ? asText(object.metadata.namespace) : '';
}

export function annotationOf(object: JsonObject, key: string): string {
  return textAt(object, 'metadata', 'annotations', key);
}

export function conditionOf(object: JsonObject, type: string): JsonObject | undefined {
  return objectsAt(object, 'status', 'conditions').find((condition) => condition.type === type);
}

export function joinOrNone(items: readonly string[], separator = ','): string {
  return items.join(separator) || NONE;
}

/** JSON that is kept in a string, as annotations do; undefined if it is none. */
export function parseEmbeddedJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}
