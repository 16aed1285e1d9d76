// Searches the stored runs and bugs as search.ci does, and cuts the matching lines into excerpts.
import { compileUserRegex, type UserRegex } from '../../formats/user-regex.ts';
import { compareText, groupBy, sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Time } from '../../model/time.ts';
import { hasFailed, runKey, type Bug, type CiRun, type RunId } from '../run.ts';
import { oldestFirst } from '../store/columns.ts';
import type { JobTotals, LineHits, RunText, Selection, Store } from '../store/store.ts';
import { compilePattern, compileRegex } from './pattern.ts';
import type { FileType, SearchQuery } from './query.ts';
import { jobSummary, overallSummary, predict, type Counts, type Prediction } from './summary.ts';

/** Adjoining lines of one text, with the positions of those that match. */
export interface Excerpt {
  pattern: string;
  file: FileType;
  lines: string[];
  matching: number[];
}

export interface RunMatch extends CiRun {
  excerpts: Excerpt[];
}

export interface BugMatch extends Bug {
  excerpts: Excerpt[];
}

export interface JobMatches extends Counts {
  job: string;
  summary: string;
  /** Newest first. */
  matches: RunMatch[];
}

export interface SearchResult extends Counts {
  selection: Selection & { since: Time; until: Time };
  summary: string;
  prediction: Prediction;
  jobs: JobMatches[];
  bugs: BugMatch[];
  /** Lines were left out for `maxBytes`. The counts are complete regardless. */
  truncated: boolean;
  /** Where no run finished in the window: when the store's newest did. */
  newestStored?: Time;
  /** Set where runs finished in the window, and the filters on job names leave none. */
  noJobMatches?: true;
  /** Passing runs that have a pattern only in their build logs; search.ci would not list them. */
  unlisted: (RunId & { pattern: string })[];
}

const RUN_TEXTS: Partial<Record<FileType, RunText>> = { junit: 'junit', 'build-log': 'buildLog' };

export async function search(store: Store, query: SearchQuery): Promise<SearchResult> {
  if (query.patterns.length === 0) throw new UsageError('give a pattern to search for');
  const patterns = query.patterns.map((source) => ({ source, ...compilePattern(source) }));
  const isWanted = jobFilter(query);
  const until = query.until === 'latest' ? ((await newestRun(store)) ?? Date.now()) + 1 : (query.until ?? Date.now());
  const period = { since: Math.max(until - query.maxAge, 0), until };
  const all = await store.jobs(period);
  const jobs = all.filter(({ job }) => isWanted(job));
  const selection = { ...period, jobs: jobs.length < all.length ? jobs.map(({ job }) => job).sort() : undefined };

  const found = new Matches(query);
  const texts = query.types.flatMap((type) => RUN_TEXTS[type] ?? []);
  for (const { source, ...pattern } of patterns) {
    const lines = { ...pattern, maxMatches: query.maxMatches, context: Math.max(query.context, 0) };
    if (texts.length > 0) {
      await store.grepRuns(texts, lines, selection, (run, hits, text) =>
        found.addRun(run, source, text === 'junit' ? text : 'build-log', hits),
      );
    }
    if (query.types.includes('bug') || query.types.includes('issue')) {
      await store.grepBugs(lines, (bug, hits) => query.types.includes(bug.kind) && found.addBug(bug, source, hits));
    }
  }
  const newestStored = all.length === 0 ? await newestRun(store) : undefined;
  return {
    selection,
    ...summarise(found, jobs),
    newestStored,
    ...(all.length > 0 && jobs.length === 0 && { noJobMatches: true }),
  };
}

function jobFilter({ name, excludeName }: SearchQuery): (job: string) => boolean {
  const included = name === undefined ? undefined : compileRegex(name, 'name');
  const excluded = excludeName === undefined ? undefined : compileRegex(excludeName, 'excludeName');
  return (job) => (included?.test(job) ?? true) && !excluded?.test(job);
}

async function newestRun(store: Store): Promise<Time | undefined> {
  return (await store.runs({}, 1))[0]?.finished;
}

function summarise(found: Matches, totals: JobTotals[]): Omit<SearchResult, 'selection'> {
  const matched = [...found.runs.values()].sort(oldestFirst).reverse();
  const listed = groupBy(
    matched.filter(({ excerpts }) => excerpts.length > 0),
    ({ job }) => job,
  );
  const jobs = totals.flatMap(({ job, runs, failed }): JobMatches[] => {
    const matches = listed.get(job);
    const counts = { runs, failed, matching: matches?.length ?? 0 };
    return matches ? [{ job, ...counts, summary: jobSummary(counts), matches }] : [];
  });
  const counts = {
    runs: sumBy(totals, ({ runs }) => runs),
    failed: sumBy(totals, ({ failed }) => failed),
    matching: sumBy(jobs, ({ matching }) => matching),
  };
  // An ingest may add matching runs after the totals were taken.
  const rate = (hits: number, total: number): { hits: number; total: number } => ({
    hits,
    total: Math.max(hits, total),
  });
  const passed = sumBy(totals, (job) => job.passed);
  return {
    ...counts,
    summary: overallSummary(counts, totals.length),
    prediction: predict(
      rate(matched.filter(hasFailed).length, counts.failed),
      rate(matched.filter(({ state }) => state === 'success').length, passed),
    ),
    jobs: jobs.sort((a, b) => b.matching - a.matching || compareText(a.job, b.job)),
    bugs: [...found.bugs.values()].sort((a, b) => compareText(a.key, b.key)),
    truncated: found.bytesLeft < 0,
    unlisted: matched.flatMap(({ job, buildId, excerpts }) =>
      excerpts.length > 0 ? [] : [{ job, buildId, pattern: found.firstPatterns.get(runKey({ job, buildId }))! }],
    ),
  };
}

class Matches {
  readonly runs = new Map<string, RunMatch>();
  readonly bugs = new Map<string, BugMatch>();
  readonly firstPatterns = new Map<string, string>();
  bytesLeft: number;

  constructor(private readonly query: SearchQuery) {
    this.bytesLeft = query.maxBytes;
  }

  addRun(run: CiRun, pattern: string, file: FileType, hits: LineHits): void {
    const match = this.runs.get(runKey(run)) ?? { ...run, excerpts: [] };
    this.runs.set(runKey(run), match);
    if (!this.firstPatterns.has(runKey(run))) this.firstPatterns.set(runKey(run), pattern);
    // search.ci has no build log of a passing run. Such a match counts towards the prediction, and nowhere else.
    if (file !== 'build-log' || run.state !== 'success') this.addExcerpts(match.excerpts, pattern, file, hits);
  }

  addBug(bug: Bug, pattern: string, hits: LineHits): void {
    const match = this.bugs.get(bug.key) ?? { ...bug, excerpts: [] };
    this.bugs.set(bug.key, match);
    this.addExcerpts(match.excerpts, pattern, bug.kind, hits);
  }

  private addExcerpts(excerpts: Excerpt[], pattern: string, file: FileType, hits: LineHits): void {
    if (excerpts.some((known) => known.pattern === pattern && known.file === file)) return;
    const blocks = this.query.context < 0 || this.bytesLeft < 0 ? [] : blocksOf(hits, this.query.context);
    this.bytesLeft -= sumBy(blocks, ({ lines }) => sumBy(lines, (line) => Buffer.byteLength(line)));
    const kept = blocks.length > 0 && this.bytesLeft >= 0 ? blocks : [{ lines: [], matching: [] }];
    excerpts.push(...kept.map((block) => ({ pattern, file, ...block })));
  }
}

/** Groups lines as ripgrep does: matches whose contexts touch are one block, and without context all are. */
function blocksOf({ numbers, window }: LineHits, context: number): Pick<Excerpt, 'lines' | 'matching'>[] {
  const lines = window.split('\n');
  const first = Math.max(numbers[0]! - context, 1);
  const blocks: Pick<Excerpt, 'lines' | 'matching'>[] = [];
  const wanted = new Set(numbers.map((number) => number - first));
  let next = 0;
  for (const position of wanted) {
    const start = Math.max(position - context, next);
    if (blocks.length === 0 || (context > 0 && start > next)) blocks.push({ lines: [], matching: [] });
    const block = blocks.at(-1)!;
    for (next = start; next <= position + context && next < lines.length; next++) {
      if (wanted.has(next)) block.matching.push(block.lines.length);
      // A copy, since a slice would keep the whole window in memory.
      block.lines.push(Buffer.from(lines[next]!).toString());
    }
  }
  return blocks;
}

const COLOUR = /\x1b\[[\d;]*m/g;
/** re2js reads a few megabytes a second, and this runs for each line shown. */
const MOST_SCANNED = 20_000;

let last: { pattern: string; regex: UserRegex } | undefined;

/** An excerpt's lines without colours, each at most `most` long. A matching line keeps the part that matches. */
export function clippedLines({ pattern, lines, matching }: Excerpt, most: number): string[] {
  return lines.map((line, index) => {
    const text = line.replace(COLOUR, '');
    if (text.length <= most) return text;
    const at = matching.includes(index) ? matchIn(pattern, text)[0] : 0;
    const rest = at < most / 2 ? text : `…${text.slice(at - Math.floor(most / 4))}`;
    return rest.length <= most ? rest : `${rest.slice(0, most - 1)}…`;
  });
}

/** Where the first match starts and ends. */
export function matchIn(pattern: string, text: string): [start: number, end: number] {
  if (last?.pattern !== pattern) last = { pattern, regex: compileUserRegex(compilePattern(pattern).regex) };
  const matcher = last.regex.matcher(text.slice(0, MOST_SCANNED));
  return matcher.find() ? [matcher.start(), matcher.end()] : [0, 0];
}
