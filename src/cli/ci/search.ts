import { clippedLines } from '../../fleet/search/clip.ts';
import { parseQuery, pastedQuery, type SearchQuery } from '../../fleet/search/query.ts';
import { search, type Excerpt, type RunMatch, type SearchResult } from '../../fleet/search/search.ts';
import { describeEstimate, minuteOf } from '../../fleet/wording.ts';
import { formatCount, plural, shorten } from '../../model/words.ts';
import { query, show, type Line, type QueryFlags } from './common.ts';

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

const SHOWN = { jobs: 10, runsOfJob: 2, runs: 20, bugs: 10 };
const LINE_LENGTH = 300;

export async function runSearch(patterns: string[], flags: SearchFlags): Promise<void> {
  const parameters = new URLSearchParams();
  for (const pattern of patterns) {
    for (const [name, value] of pastedQuery(pattern) ?? [['search', pattern]]) parameters.append(name!, value!);
  }
  for (const name of PARAMETERS) if (flags[name] !== undefined) parameters.set(name, flags[name]);
  const asked = parseQuery(parameters);
  const result = await query(flags, (store) => search(store, asked));
  await show(flags, result, () => [
    ...summaryLines(result),
    ...typeHint(result, asked),
    ...matchLines(result, asked, flags.all ?? false),
  ]);
}

function summaryLines({ runs, summary, prediction, selection, newestStored, truncated }: SearchResult): Line[] {
  const period = `${minuteOf(selection.since)} to ${minuteOf(selection.until)} UTC`;
  if (runs === 0) {
    const hint = newestStored
      ? ` The newest finished at ${minuteOf(newestStored)}; try --until latest or a longer --max-age.`
      : '';
    return [`No run${selection.jobs ? ' of those jobs' : ''} finished from ${period}.${hint}`];
  }
  return [
    { heading: summary },
    `  period        ${period}`,
    `  failed runs   ${describeEstimate(prediction.inFailed)}`,
    `  passing runs  ${describeEstimate(prediction.inPassing)}`,
    { heading: prediction.explanation },
    ...(truncated ? ['Some lines are left out for --max-bytes; the counts are complete.'] : []),
  ];
}

function typeHint({ runs, matching }: SearchResult, { types }: SearchQuery): Line[] {
  const mayBeInLogs = runs > 0 && matching === 0 && !types.includes('build-log');
  return mayBeInLogs ? ['Build logs were not searched; --type all includes them.'] : [];
}

function matchLines({ jobs, bugs }: SearchResult, { groupByJob }: SearchQuery, all: boolean): Line[] {
  const some = <T>(items: T[], most: number, noun: string, lines: (item: T) => Line[]): Line[] => {
    const left = all ? 0 : items.length - most;
    if (left <= 0) return items.flatMap(lines);
    return [
      ...items.slice(0, most).flatMap(lines),
      `  ${formatCount(left)} more ${plural(left, noun).replace(/^\S+ /, '')} with --all`,
    ];
  };
  const bugLines = some(bugs, SHOWN.bugs, 'bug', ({ key, title, status, url, excerpts }) => [
    '',
    { heading: [key, status, shorten(title, 100)].filter(Boolean).join('  ') },
    `  ${url}`,
    ...excerpts.flatMap(excerptLines),
  ]);
  if (!groupByJob) {
    const runs = jobs.flatMap(({ matches }) => matches).sort((a, b) => b.finished - a.finished);
    return [...bugLines, '', ...some(runs, SHOWN.runs, 'run', runLines)];
  }
  const jobLines = some(jobs, SHOWN.jobs, 'job', ({ job, summary, matches }) => [
    '',
    { heading: `${job} - ${summary}` },
    ...some(matches, SHOWN.runsOfJob, 'run', runLines),
  ]);
  return [...bugLines, ...jobLines];
}

function runLines({ finished, state, url, excerpts }: RunMatch): Line[] {
  return [`  ${minuteOf(finished)}  ${state}  ${url}`, ...excerpts.flatMap(excerptLines)];
}

function excerptLines(excerpt: Excerpt): Line[] {
  const { file, matching } = excerpt;
  return clippedLines(excerpt, LINE_LENGTH).map((line, index) => {
    const text = shorten(line, LINE_LENGTH);
    return `    ${index === 0 ? file : ' '.repeat(file.length)} ${matching.includes(index) ? '>' : ' '} ${text}`.trimEnd();
  });
}
