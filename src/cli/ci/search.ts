import { parseQuery, pastedQuery } from '../../fleet/search/query.ts';
import { search } from '../../fleet/search/search.ts';
import { searchLines } from '../../fleet/text/search.ts';
import { query, show, type QueryFlags } from './common.ts';

const PARAMETERS = [
  'type',
  'name',
  'excludeName',
  'maxAge',
  'until',
  'context',
  'maxMatches',
  'maxBytes',
  'groupBy',
] as const;

export interface SearchFlags extends QueryFlags, Partial<Record<(typeof PARAMETERS)[number], string>> {
  all?: boolean;
}

export async function runSearch(patterns: string[], flags: SearchFlags): Promise<void> {
  const parameters = new URLSearchParams();
  for (const pattern of patterns) {
    for (const [name, value] of pastedQuery(pattern) ?? [['search', pattern]]) parameters.append(name!, value!);
  }
  for (const name of PARAMETERS) if (flags[name] !== undefined) parameters.set(name, flags[name]);
  const asked = parseQuery(parameters);
  const result = await query(flags, (store) => search(store, asked));
  await show(flags, result, () => searchLines(result, asked, flags.all ?? false));
}
