import { html } from 'hono/html';
import { clippedLines } from '../../../fleet/search/clip.ts';
import { DEFAULT_TYPE, SEARCH_TYPES, type SearchQuery } from '../../../fleet/search/query.ts';
import type { BugMatch, Excerpt, RunMatch, SearchResult } from '../../../fleet/search/search.ts';
import { shareOf } from '../../../fleet/statistics/fisher.ts';
import type { Estimate } from '../../../fleet/statistics/interval.ts';
import type { JobTotals } from '../../../fleet/store/store.ts';
import { newestOf } from '../../../fleet/filter.ts';
import { describeEstimate, minuteOf } from '../../../fleet/wording.ts';
import { sumBy } from '../../../model/collections.ts';
import { plural } from '../../../model/words.ts';
import { failure, layout, outsideLink, reportLink, type Html } from './layout.ts';

type Answer = { query: SearchQuery; result: SearchResult } | { jobs: JobTotals[] };

const SHOWN = { jobs: 100, runsOfJob: 20, runs: 500, bugs: 100 };
const LINE_LENGTH = 2000;

export function searchPage(given: URLSearchParams, answer: Answer | string): Html {
  return layout(
    'Search',
    html`${searchForm('/', given)}${typeof answer === 'string' ? failure(answer) : answerTo(given, answer)}`,
  );
}

export function searchForm(action: string, given: URLSearchParams): Html {
  const field = (name: string, label: string, placeholder: string): Html =>
    html`<label>${label}<input name="${name}" value="${given.get(name) ?? ''}" placeholder="${placeholder}" /></label>`;
  const choice = (name: string, label: string, values: string[]): Html => {
    const options = values.map(
      (value) =>
        html`<option value="${value}" ${value === given.get(name)?.replaceAll(' ', '+') ? 'selected' : ''}>
          ${value || 'off'}
        </option>`,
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
    ${choice('type', 'In', SEARCH_TYPES)} ${field('name', 'Jobs matching', 'any')}
    ${field('excludeName', 'Except jobs', 'none')} ${field('maxAge', 'Period', '48h')}
    ${field('until', 'Ending', 'now')} ${field('context', 'Context lines', '1')}
    ${field('maxMatches', 'Matches per file', '5')} ${choice('groupBy', 'Group by', ['job', 'none'])}
    ${choice('wrap', 'Wrap lines', ['', 'on'])}
  </form>`;
}

function answerTo(given: URLSearchParams, answer: Answer): Html {
  if ('jobs' in answer) {
    const { jobs } = answer;
    const newest = jobs.length > 0 ? `; the newest finished at ${minuteOf(newestOf(jobs))} UTC` : '';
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
  const runs = result.jobs.flatMap(({ matches }) => matches).sort((a, b) => b.finished - a.finished);
  const byJob = (): Html[] =>
    some(
      result.jobs,
      SHOWN.jobs,
      'job',
      ({ job, summary, matches }) =>
        html`<h2>${job}</h2>
          <p><em>${summary}</em></p>
          ${some(matches, SHOWN.runsOfJob, 'run', (run) => runMatch(run, `#${run.buildId}`))}`,
    );
  return html`${result.runs > 0 ? summaryPanel(given, result) : emptyPeriod(given, result)}
    <div class="${given.get('wrap') ? 'wrap' : ''}">
      ${some(result.bugs, SHOWN.bugs, 'bug', bugMatch)}
      ${query.groupByJob ? byJob() : some(runs, SHOWN.runs, 'run', (run) => runMatch(run, `${run.job} #${run.buildId}`))}
    </div>`;
}

function some<T>(items: T[], most: number, noun: string, render: (item: T) => Html): Html[] {
  const rest = html`<p class="muted">
    ${plural(items.length - most, `further ${noun}`)} not shown; /search lists all.
  </p>`;
  return [...items.slice(0, most).map(render), ...(items.length > most ? [rest] : [])];
}

function emptyPeriod(given: URLSearchParams, { selection, newestStored }: SearchResult): Html {
  const latest = new URLSearchParams(given);
  latest.set('until', 'latest');
  const hint =
    newestStored &&
    html`<a href="/?${latest.toString()}">Search up to the newest run</a>, of ${minuteOf(newestStored)}.`;
  return html`<p class="panel">
    No such run finished from ${minuteOf(selection.since)} to ${minuteOf(selection.until)} UTC. ${hint}
  </p>`;
}

function summaryPanel(given: URLSearchParams, { summary, prediction, truncated }: SearchResult): Html {
  return html`<section class="panel">
    <h2>${prediction.explanation}</h2>
    <div class="rates">
      ${rateRow('Failed runs', prediction.inFailed)}${rateRow('Passing runs', prediction.inPassing)}
    </div>
    <p><em>${summary}</em> · <a href="${chartAddress(given)}">Chart</a></p>
    ${truncated ? html`<p class="error">Some lines are left out for maxBytes; the counts are complete.</p>` : ''}
  </section>`;
}

/** The chart has other defaults, which would make it show other runs than the search did. */
function chartAddress(given: URLSearchParams): string {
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

function bugMatch({ key, title, status, url, excerpts }: BugMatch): Html {
  return html`<h2>${outsideLink(url, key) ?? key}: ${title} <span class="muted">${status}</span></h2>
    ${excerpts.map(excerpt)}`;
}

function runMatch(run: RunMatch, label: string): Html {
  const files = [...new Set(run.excerpts.map(({ file }) => file))].join(', ');
  return html`<p>
      ${reportLink(run, label)} <span class="${run.state}">${run.state}</span>
      <span class="muted">${minuteOf(run.finished)} · ${files}${run.cause && ` · ${run.cause}`}</span>
      ${outsideLink(run.url, 'Prow')}
    </p>
    ${run.excerpts.map(excerpt)}`;
}

function excerpt(found: Excerpt): Html | undefined {
  const shown = clippedLines(found, LINE_LENGTH).map((text, index) => [
    found.matching.includes(index) ? html`<mark>${text}</mark>` : text,
    '\n',
  ]);
  return shown.length > 0 ? html`<pre tabindex="0">${shown.flat()}</pre>` : undefined;
}
