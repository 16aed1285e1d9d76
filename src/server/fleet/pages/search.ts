import { html } from 'hono/html';
import { hasFailed } from '../../../fleet/run.ts';
import {
  clippedLines,
  matchIn,
  type BugMatch,
  type Excerpt,
  type JobMatches,
  type RunMatch,
  type SearchResult,
} from '../../../fleet/search/search.ts';
import { DEFAULT_TYPE, SEARCH_TYPES, type SearchQuery } from '../../../fleet/search/query.ts';
import { shareOf, type Estimate } from '../../../fleet/statistics.ts';
import type { JobTotals } from '../../../fleet/store/store.ts';
import { newestOf } from '../../../fleet/filter.ts';
import { describeEstimate, describeRate, minuteOf } from '../../../fleet/wording.ts';
import { sumBy } from '../../../model/collections.ts';
import { plural } from '../../../model/words.ts';
import { emptyStore, failure, layout, outsideLink, reportLink, type Html } from './layout.ts';

type Answer = { query: SearchQuery; result: SearchResult } | { jobs: JobTotals[] } | { emptyStore: string };

const SHOWN = { jobs: 100, runsOfJob: 20, runs: 500, bugs: 100 };
/** A line that does not wrap is cut so that its match is in view. */
const LINE_LENGTH = { wrapped: 2000, plain: 150 };
const LABELS: Record<string, string> = {
  search: 'Regular expression',
  'search type': 'In',
  name: 'Jobs matching',
  excludeName: 'Except jobs',
  maxAge: 'Period',
  until: 'Ending',
  context: 'Context lines',
  maxMatches: 'Matches per file',
};

export function searchPage(given: URLSearchParams, answer: Answer | string): Html {
  return layout(
    'Search',
    given.getAll('search').join(' or '),
    html`${searchForm('/', given)}${typeof answer === 'string' ? searchFailure(answer) : answerTo(given, answer)}`,
  );
}

/** An error names a parameter, which the form knows by its label. */
export function searchFailure(message: string): Html {
  return failure(
    message.replace(/(?<=^Bad input: )(?:search type|\w+)/, (name) =>
      Object.hasOwn(LABELS, name) ? `"${LABELS[name]}"` : name,
    ),
  );
}

function wraps(given: URLSearchParams): boolean {
  return !/^(?:|false|off|0)$/i.test(given.get('wrap') ?? '');
}

export function searchForm(action: string, given: URLSearchParams): Html {
  const field = (name: string, placeholder: string): Html =>
    html`<label
      >${LABELS[name]}<input name="${name}" value="${given.get(name) ?? ''}" placeholder="${placeholder}"
    /></label>`;
  const choice = (
    name: string,
    label: string,
    values: string[],
    chosen = given.get(name)?.replaceAll(' ', '+'),
  ): Html => {
    const options = values.map(
      (value) => html`<option value="${value}" ${value === chosen ? 'selected' : ''}>${value || 'off'}</option>`,
    );
    return html`<label
      >${label}<select name="${name}">
        ${options}
      </select></label
    >`;
  };
  const [first = '', ...others] = given.getAll('search');
  return html`<form action="${action}" role="search">
    <label class="wide">Regular expression, or a search.ci URL<input name="search" value="${first}" /></label>
    <button>Search</button>
    ${others.map((pattern) => html`<label class="wide">Or<input name="search" value="${pattern}" /></label>`)}
    ${choice('type', 'In', SEARCH_TYPES)} ${field('name', 'any')} ${field('excludeName', 'none')}
    ${field('maxAge', '48h')} ${field('until', 'now')} ${field('context', '1')} ${field('maxMatches', '5')}
    ${choice('groupBy', 'Group by', ['job', 'none'])}
    ${choice('wrap', 'Wrap lines', ['', 'on'], wraps(given) ? 'on' : '')}
  </form>`;
}

function answerTo(given: URLSearchParams, answer: Answer): Html {
  if ('emptyStore' in answer) return emptyStore(answer.emptyStore);
  if ('jobs' in answer) {
    const { jobs } = answer;
    const newest = `; the newest finished at ${minuteOf(newestOf(jobs))} UTC`;
    return html`<p>
      The store holds
      ${plural(
        sumBy(jobs, ({ runs }) => runs),
        'run',
      )}
      of ${plural(jobs.length, 'job')}${newest}.
    </p>`;
  }
  const { query, result } = answer;
  const room = LINE_LENGTH[wraps(given) ? 'wrapped' : 'plain'];
  const runs = result.jobs.flatMap(({ matches }) => matches).sort((a, b) => b.finished - a.finished);
  const byJob = (): Html[] =>
    some(
      result.jobs,
      SHOWN.jobs,
      'job',
      (each) =>
        html`<h2>${each.job}</h2>
          <p>
            ${trueRates(each)} <span class="muted">As search.ci counts: <em>${each.summary}</em></span>
          </p>
          ${some(each.matches, SHOWN.runsOfJob, 'run', (run) => runMatch(run, `#${run.buildId}`, room))}`,
    );
  return html`${result.runs > 0 ? summaryPanel(given, query, result) : emptyPeriod(given, result)}
    <div class="${wraps(given) ? 'wrap' : ''}">
      ${some(result.bugs, SHOWN.bugs, 'bug', (bug) => bugMatch(bug, room))}
      ${query.groupByJob ? byJob() : some(runs, SHOWN.runs, 'run', (run) => runMatch(run, `${run.job} #${run.buildId}`, room))}
    </div>`;
}

/** search.ci divides all matching runs by the failed ones, which can pass 100%. */
function trueRates({ runs, failed, matches }: JobMatches): string {
  const hits = matches.filter(hasFailed).length;
  const ofFailed =
    failed > 0 ? `In ${describeRate({ hits, total: failed })} of its failed runs` : 'None of its runs failed';
  return `${ofFailed}; in ${describeRate({ hits: matches.length - hits, total: runs - failed })} of the others.`;
}

function some<T>(items: T[], most: number, noun: string, render: (item: T) => Html): Html[] {
  const rest = html`<p class="muted">
    ${plural(items.length - most, `further ${noun}`)} not shown; /search lists all.
  </p>`;
  return [...items.slice(0, most).map(render), ...(items.length > most ? [rest] : [])];
}

function emptyPeriod(given: URLSearchParams, { selection, newestStored, noJobMatches }: SearchResult): Html {
  if (noJobMatches) return html`<p class="panel">No job matches, of those that ran ${periodOf(selection)}.</p>`;
  const latest = new URLSearchParams(given);
  latest.set('until', 'latest');
  const hint =
    newestStored &&
    html`<a href="/?${latest.toString()}">Search up to the newest run</a>, of ${minuteOf(newestStored)}.`;
  return html`<p class="panel">No such run finished ${periodOf(selection)}. ${hint}</p>`;
}

function periodOf({ since, until }: SearchResult['selection']): string {
  return `from ${minuteOf(since)} to ${minuteOf(until)} UTC`;
}

function summaryPanel(given: URLSearchParams, { types }: SearchQuery, result: SearchResult): Html {
  const { summary, prediction, truncated, selection, runs, failed } = result;
  const everywhere = new URLSearchParams(given);
  everywhere.set('type', 'all');
  const mayBeInLogs = prediction.verdict === 'no-matches' && !types.includes('build-log');
  return html`<section class="panel">
    <h2>${mayBeInLogs ? 'Nothing matches in what was searched.' : prediction.explanation}</h2>
    ${mayBeInLogs ? html`<p>Build logs were not searched. <a href="/?${everywhere.toString()}">Search them too</a></p>` : ''}
    <div class="rates">
      ${rateRow('Failed runs', prediction.inFailed)}${rateRow('Passing runs', prediction.inPassing)}
    </div>
    <p>
      ${plural(runs, 'run')} ${periodOf(selection)} · ${failed > 0 ? html`<em>${summary}</em>` : 'none failed'} ·
      <a href="${chartAddress(given)}">Chart</a>
    </p>
    ${truncated ? html`<p class="error">Some lines are left out for maxBytes; the counts are complete.</p>` : ''}
  </section>`;
}

/** The chart has other defaults, which would make it show other runs than the search did. */
export function chartAddress(given: URLSearchParams): string {
  const same = new URLSearchParams(given);
  if (!same.get('type')) same.set('type', DEFAULT_TYPE);
  if (!same.get('name')) same.set('name', '.');
  return `/chart?${same.toString()}`;
}

function rateRow(label: string, rate: Estimate): Html {
  const at = (share: number): string => `${(share * 100).toFixed(2)}%`;
  return html`<span>${label}</span>
    <svg height="12" aria-hidden="true">
      <rect class="track" width="100%" height="12" />
      <rect
        class="bar"
        x="${at(rate.low)}"
        width="${at(rate.total > 0 ? rate.high - rate.low : 0)}"
        height="12"
        opacity="0.35"
      />
      <rect class="bar" y="3" width="${at(shareOf(rate))}" height="6" />
    </svg>
    <span>${describeEstimate(rate)}</span>`;
}

function bugMatch({ key, title, status, url, excerpts }: BugMatch, room: number): Html {
  return html`<h2>${outsideLink(url, key) ?? key}: ${title} <span class="muted">${status}</span></h2>
    ${excerpts.map((each) => excerpt(each, room))}`;
}

function runMatch(run: RunMatch, label: string, room: number): Html {
  const files = [...new Set(run.excerpts.map(({ file }) => file))].join(', ');
  return html`<p>
      ${reportLink(run, label)} <span class="${run.state}">${run.state}</span>
      <span class="muted">${minuteOf(run.finished)} · ${files}${run.cause && ` · ${run.cause}`}</span>
      ${outsideLink(run.url, 'Prow')}
    </p>
    ${run.excerpts.map((each) => excerpt(each, room))}`;
}

function excerpt(found: Excerpt, room: number): Html | undefined {
  const shown = clippedLines(found, room).map((text, index) => {
    if (!found.matching.includes(index)) return [text, '\n'];
    // What was cut may have been part of the match.
    const [start, end] = matchIn(found.pattern, text);
    return [
      text.slice(0, start),
      html`<mark>${text.slice(start, end || undefined)}</mark>`,
      end ? text.slice(end) : '',
      '\n',
    ];
  });
  return shown.length > 0 ? html`<pre tabindex="0">${shown.flat()}</pre>` : undefined;
}
