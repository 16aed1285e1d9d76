import type { DocumentKind, Origin } from '../../model/origin.ts';

export type PathFacts = Omit<Origin, 'layout'>;
type Groups = Record<string, string | undefined>;

/**
 * A pattern for a path, and what a match says. The path starts with a slash and has lost its compression suffix.
 * Named groups fill the Origin's fields of the same name, unless a function takes them instead.
 */
type Rule = readonly [RegExp, PathFacts | ((groups: Groups) => PathFacts)];

/** Knows paths and nothing else, so it serves a folder and a streamed archive alike. The first rule to match wins. */
export interface Layout {
  name: string;
  rules: readonly Rule[];
}

export const LOG: PathFacts = { content: 'log' };
export const OBJECTS: PathFacts = { content: 'objects' };
export const TEXT: PathFacts = { content: 'text' };
export const OTHER: PathFacts = { content: 'other' };

export function document(kind: DocumentKind): PathFacts {
  return { content: 'document', kind };
}

const FLAGS = new Set(['previous', 'rotated', 'retry']);

export function matchLayout({ name, rules }: Layout, path: string): Origin | undefined {
  for (const [pattern, facts] of rules) {
    const match = pattern.exec(path);
    if (!match) continue;
    if (typeof facts === 'function') return { layout: name, ...facts(match.groups ?? {}) };
    const origin: Origin & Record<string, unknown> = { layout: name, ...facts };
    for (const field in match.groups) {
      const value = match.groups[field];
      if (value !== undefined) origin[field] = FLAGS.has(field) || value;
    }
    if (origin.group === 'core') origin.group = '';
    return origin;
  }
  return undefined;
}
