// The JSON of search.ci's routes, field for field. Like Go's `omitempty`, it leaves out what is empty.
import type { Bug, CiRun } from '../../fleet/run.ts';
import type { SearchQuery } from '../../fleet/search/query.ts';
import type { Excerpt, SearchResult } from '../../fleet/search/search.ts';
import { groupBy } from '../../model/collections.ts';
import type { Time } from '../../model/time.ts';

interface Match {
  name: string;
  /** search.ci never sets it on these routes. */
  lastModified: null;
  filename: string;
  context?: string[];
  moreLines?: number;
  url?: string;
  bugInfo?: object;
  issues?: object;
}

interface Found {
  url: string;
  pattern: string;
  match: Match;
}

/**
 * With context, search.ci looks for one match more than it is asked for, and counts the lines that do not fit. Its JSON
 * has the matching line even where its page has only a link.
 */
export function asSearchCiRuns(query: SearchQuery): SearchQuery {
  return query.context > 0 ? { ...query, maxMatches: query.maxMatches + 1 } : { ...query, context: 0 };
}

function allMatches({ bugs, jobs }: SearchResult, query: SearchQuery): Found[] {
  const mostLines = query.maxMatches * (Math.max(query.context, 0) * 2 + 1);
  const found = (url: string, about: Pick<Match, 'name'>, excerpts: Excerpt[]): Found[] =>
    excerpts.map(({ pattern, file, lines }) => {
      const context =
        lines.length > 0 ? lines.slice(0, mostLines).map((line) => withoutTrailingSpaces(line)) : undefined;
      const moreLines = lines.length > mostLines ? lines.length - mostLines : undefined;
      return { url, pattern, match: { ...about, lastModified: null, filename: file, context, moreLines } };
    });
  return [
    ...bugs.flatMap((bug) => found(bug.url, aboutBug(bug), bug.excerpts)),
    ...jobs.flatMap(({ matches }) => matches.flatMap((run) => found(run.url, { name: run.job }, run.excerpts))),
  ];
}

function withoutTrailingSpaces(line: string): string {
  let end = line.length;
  while (line[end - 1] === ' ') end--;
  return line.slice(0, end);
}

function aboutBug({ key, kind, title, status }: Bug): Pick<Match, 'name' | 'bugInfo' | 'issues'> {
  const name = `${kind === 'bug' ? 'Bug' : 'Issue'} ${key}: ${title} ${status}`.trim();
  if (kind === 'issue') return { name, issues: { key, fields: { summary: title, status: { name: status } } } };
  return { name, bugInfo: { id: Number(key) || 0, summary: title, status } };
}

function keyedBy(found: Found[], key: 'url' | 'pattern', valueOf: (group: Found[]) => object): object {
  return Object.fromEntries([...groupBy(found, (each) => each[key])].map(([name, group]) => [name, valueOf(group)]));
}

export function searchJson(result: SearchResult, query: SearchQuery): object {
  return keyedBy(allMatches(result, query), 'url', (ofRun) =>
    keyedBy(ofRun, 'pattern', (group) => group.map(({ match }) => match)),
  );
}

export function searchJsonV2(result: SearchResult, query: SearchQuery): object {
  const withUrls = (group: Found[]): object => ({ matches: group.map(({ url, match }) => ({ ...match, url })) });
  return { results: keyedBy(allMatches(result, query), 'pattern', withUrls) };
}

export function jobsJson(runs: CiRun[]): object {
  const stamp = (time: Time): string => `${new Date(time).toISOString().slice(0, 19)}Z`;
  const items = runs.map(({ job, buildId, type, state, started, finished, url }) => ({
    metadata: { name: `${job}-${buildId}`, creationTimestamp: stamp(started) },
    spec: { type, job },
    status: { state, startTime: stamp(started), completionTime: stamp(finished), url, build_id: buildId },
  }));
  return { items };
}
