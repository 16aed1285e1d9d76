export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type Path = readonly (string | number)[];

// Users' files can hold anything at any path, so values are read through these instead of being cast.

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(root: Json | undefined, ...path: Path): Json | undefined {
  return valueOnPath(root, path);
}

/** The same for a caller that holds the path already. Spreading it again would cost more than following it. */
export function valueOnPath(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (let step = 0; step < path.length; step++) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = (value as JsonObject)[path[step]!];
  }
  return value;
}

export function stringAt(root: Json | undefined, ...path: Path): string | undefined {
  const value = valueOnPath(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function numberAt(root: Json | undefined, ...path: Path): number | undefined {
  const value = valueOnPath(root, path);
  return typeof value === 'number' ? value : undefined;
}

export function arrayAt(root: Json | undefined, ...path: Path): Json[] {
  const value = valueOnPath(root, path);
  return Array.isArray(value) ? value : [];
}

export function objectAt(root: Json | undefined, ...path: Path): JsonObject {
  const value = valueOnPath(root, path);
  return isObject(value) ? value : {};
}
