/** A kind of object, as API discovery describes it. */
export interface ApiResource {
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  /** Empty for the core group. */
  group: string;
  version: string;
  namespaced: boolean;
  categories: string[];
}

export function apiVersionOf({ group, version }: ApiResource): string {
  return group ? `${group}/${version}` : version;
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** `pods`, `deployments.apps`: unique in a cluster, and the name of a custom kind's definition. */
export function resourceId({ plural, group }: Pick<ApiResource, 'plural' | 'group'>): string {
  return group ? `${plural}.${group}` : plural;
}

/** `pod`, `deployment.apps`: what `-o name` puts before the slash. */
export function qualifiedKind({ kind, group }: ApiResource): string {
  return resourceId({ plural: kind.toLowerCase(), group });
}

export function guessPlural(kind: string): string {
  const lower = kind.toLowerCase();
  if (/(?:s|x|ch|sh)$/.test(lower)) return `${lower}es`;
  return /[^aeiou]y$/.test(lower) ? `${lower.slice(0, -1)}ies` : `${lower}s`;
}
