import { z } from 'zod';
import { parseQuery, SEARCH_TYPES } from '../../../fleet/search/query.ts';
import { search, type BugMatch, type RunMatch } from '../../../fleet/search/search.ts';
import { withTimeLimit, type Store } from '../../../fleet/store/store.ts';
import { minutes, toIso } from '../../../model/time.ts';
import { bounded, defineTool, pageOf, pagingInput, pagingOutput, word } from '../tool.ts';

const TIME_LIMIT_MS = minutes(5);
const MATCHES_IN_FILE = '3';

export const ciSearchTool = defineTool({
  name: 'ci_search',
  description:
    'Finds a message in stored CI runs and bugs, as search.ci does, and says whether it predicts failure or is as common in runs that pass. Bugs come first, then runs from the newest.',
  input: {
    pattern: word.describe('RE2; it ignores case unless it has a capital.'),
    type: z.enum(SEARCH_TYPES).default('all'),
    name: word.optional().describe('Only jobs whose name matches this pattern.'),
    excludeName: word.optional(),
    maxAge: word.default('48h').describe('How far back from until to look, such as 14d.'),
    until: word.default('latest').describe('A UTC time, or latest for the newest stored run.'),
    context: z.number().int().min(0).max(2).default(1).describe('Lines around a match.'),
    ...pagingInput(10, 100),
  },
  output: {
    since: z.string().nullable(),
    until: z.string().nullable(),
    summary: z.string(),
    prediction: z.looseObject({ verdict: z.string(), explanation: z.string() }),
    jobs: z.array(z.looseObject({ job: z.string(), summary: z.string() })).describe('Those with the most matches.'),
    matches: z.array(
      z.looseObject({
        kind: z.enum(['run', 'bug', 'issue']),
        url: z.string(),
        title: z.string().describe("A bug's title, or the cause found for a run."),
        excerpts: z.array(z.looseObject({ file: z.string(), lines: z.array(z.string()) })),
      }),
    ),
    ...pagingOutput,
  },
  async run({ pattern, offset, limit, ...rest }, store: Store, cancelled) {
    const parameters = new URLSearchParams({ search: pattern, maxMatches: MATCHES_IN_FILE });
    for (const [name, value] of Object.entries(rest)) if (value !== undefined) parameters.set(name, String(value));
    const query = parseQuery(parameters);
    const found = await withTimeLimit(store, TIME_LIMIT_MS, (limited) => search(limited, query), cancelled);
    const runs = found.jobs.flatMap(({ matches }) => matches).sort((a, b) => b.finished - a.finished);
    const { items, ...paging } = pageOf([...found.bugs.map(toBug), ...runs.map(toRun)], { offset, limit });
    const { selection, summary, prediction } = found;
    const jobs = found.jobs.map((each) => ({ job: each.job, summary: each.summary }));
    const head = { since: toIso(selection.since), until: toIso(selection.until), summary, prediction, jobs };
    return { ...bounded(head), matches: items, ...paging };
  },
});

function toBug({ kind, key, title, status, url, excerpts }: BugMatch): object {
  return { kind, key, title, status, url, excerpts };
}

function toRun({ job, buildId, state, finished, title, url, excerpts }: RunMatch): object {
  return { kind: 'run', job, buildId, state, finished: toIso(finished), title, url, excerpts };
}
