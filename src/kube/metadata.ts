// What any object says of itself: its API group, who owns it, and which of its copies is the newest.
import { arrayAt, isObject, stringAt, valueAt, type Json, type JsonObject } from '../model/json.ts';
import { splitApiVersion } from './kinds.ts';

/** Of an object or an owner reference. Empty for the core group, and where no `apiVersion` is given. */
export function groupOf(object: Json): string {
  return splitApiVersion(stringAt(object, 'apiVersion') ?? '').group;
}

function ownerReferencesOf(object: Json): JsonObject[] {
  return arrayAt(object, 'metadata', 'ownerReferences').filter(isObject);
}

/** The reference to the one owner that manages the object, such as a pod's ReplicaSet. */
export function controllerOf(object: Json): JsonObject | undefined {
  return ownerReferencesOf(object).find(({ controller }) => controller === true);
}

/** The reference to its controller, or else to its first owner. */
export function ownerOf(object: Json): JsonObject | undefined {
  return controllerOf(object) ?? ownerReferencesOf(object)[0];
}

export function isOwnedBy(object: Json, owner: JsonObject): boolean {
  const ownerName = stringAt(owner, 'metadata', 'name');
  return ownerReferencesOf(object).some(({ kind, name }) => kind === owner.kind && name === ownerName);
}

/** Orders the copies of one object by resource version. A copy that has none, such as a manifest, comes last. */
export function newestFirst(a: Json, b: Json): number {
  return versionOf(b) - versionOf(a);
}

function versionOf(object: Json): number {
  return Number(valueAt(object, 'metadata', 'resourceVersion')) || 0;
}
