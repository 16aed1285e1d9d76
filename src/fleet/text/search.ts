import { formatCount, plural, shorten } from '../../model/words.ts';
import { clippedLines, type Excerpt, type RunMatch, type SearchResult } from '../search/search.ts';
import type { SearchQuery } from '../search/query.ts';
import { describeEstimate, minuteOf, type TextLine } from '../wording.ts';

const SHOWN = { jobs: 10, runsOfJob: 2, runs: 20, bugs: 10 };
const LINE_LENGTH = 300;

export function searchLines(result: SearchResult, asked: SearchQuery, all: boolean): TextLine[] {
  return [...summaryLines(result), ...typeHint(result, asked), ...matchLines(result, asked, all)];
}

function summaryLines({ runs, summary, prediction, selection, newestStored, truncated }: SearchResult): TextLine[] {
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

function typeHint({ runs, matching }: SearchResult, { types }: SearchQuery): TextLine[] {
  const mayBeInLogs = runs > 0 && matching === 0 && !types.includes('build-log');
  return mayBeInLogs ? ['Build logs were not searched; --type all includes them.'] : [];
}

function matchLines({ jobs, bugs }: SearchResult, { groupByJob }: SearchQuery, all: boolean): TextLine[] {
  const some = <T>(items: T[], most: number, noun: string, lines: (item: T) => TextLine[]): TextLine[] => {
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

function runLines({ finished, state, url, excerpts }: RunMatch): TextLine[] {
  return [`  ${minuteOf(finished)}  ${state}  ${url}`, ...excerpts.flatMap(excerptLines)];
}

function excerptLines(excerpt: Excerpt): TextLine[] {
  const { file, matching } = excerpt;
  return clippedLines(excerpt, LINE_LENGTH).map((line, index) => {
    const text = shorten(line, LINE_LENGTH);
    return `    ${index === 0 ? file : ' '.repeat(file.length)} ${matching.includes(index) ? '>' : ' '} ${text}`.trimEnd();
  });
}
