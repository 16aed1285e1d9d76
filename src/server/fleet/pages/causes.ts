import { html } from 'hono/html';
import type { RunOutcome } from '../../../fleet/run.ts';
import { shareOf } from '../../../fleet/statistics.ts';
import type { Causes, FailureGroup } from '../../../fleet/triage/causes.ts';
import type { Group } from '../../../fleet/triage/groups.ts';
import {
  describeConcentration,
  describeFleet,
  describeRate,
  describeTrend,
  minuteOf,
  percent,
} from '../../../fleet/wording.ts';
import { groupBy } from '../../../model/collections.ts';
import { plural } from '../../../model/words.ts';
import { emptyStore, failure, jobLink, layout, reportLink, type Html } from './layout.ts';

const SHOWN_GROUPS = 50;
const [HEIGHT, LEFT] = [70, 44];

export function causesPage(filter: string, causes: Causes | { emptyStore: string } | string): Html {
  return layout(
    'Causes',
    filter,
    html`<form action="/causes">
        <label class="wide"
          >Only these runs<input name="where" value="${filter}" placeholder="last=7d,platform=aws,job=upgrade"
        /></label>
        <button>Filter</button>
      </form>
      ${typeof causes === 'string' ? failure(causes) : overview(causes, filter)}`,
  );
}

export function groupPage(filter: string, group: Group<RunOutcome> | string): Html {
  const back = html`<p><a href="/causes${queryOf(filter)}">All causes${filter && ` of ${filter}`}</a></p>`;
  if (typeof group === 'string') return layout('Causes', 'No such group', html`${failure(group)}${back}`);
  const { name, title, runs } = group;
  const byJob = [...groupBy(runs, ({ job }) => job)].sort(([, a], [, b]) => b.length - a.length);
  const runLine = (run: RunOutcome): Html =>
    html`<li>
      ${reportLink(run, `#${run.buildId}`)} ${minuteOf(run.finished)}
      <span class="muted">${run.title === title ? '' : run.title}</span>
    </li>`;
  return layout(
    'Causes',
    title || name,
    html`${back}
      <section class="panel">
        <h2>${title || name}</h2>
        <p>${group.explained ? `${name} · ` : ''}${plural(runs.length, 'run')} of ${plural(byJob.length, 'job')}</p>
      </section>
      ${byJob.map(
        ([job, own]) =>
          html`<h2>${jobLink(job)}</h2>
            <ul>
              ${own.map(runLine)}
            </ul>`,
      )}`,
  );
}

function queryOf(filter: string): string {
  return filter && `?${new URLSearchParams({ where: filter }).toString()}`;
}

function overview(fleet: Causes | { emptyStore: string }, filter: string): Html {
  if ('emptyStore' in fleet) return emptyStore(fleet.emptyStore);
  const section = (heading: string, groups: FailureGroup[]): Html | undefined => {
    if (groups.length === 0) return undefined;
    const rest =
      groups.length > SHOWN_GROUPS
        ? html`<p class="muted">${groups.length - SHOWN_GROUPS} smaller ones are not shown.</p>`
        : '';
    return html`<h2>${heading}</h2>
      ${groups.slice(0, SHOWN_GROUPS).map((group) => groupRow(group, fleet, filter))} ${rest}`;
  };
  return html`<section class="panel">
      <h2>${describeFleet(fleet)}</h2>
      ${fleet.failed > 0 ? bars('Share of runs that failed', fleet.buckets.failed, fleet, 1200) : ''}
      ${fleet.failed > 0 && fleet.buckets.runs.includes(0) ? html`<p class="muted">Grey columns had no runs.</p>` : ''}
    </section>
    ${section('Causes', fleet.causes)} ${section('Other reasons, which no diagnosis knows', fleet.clusters)}
    ${lonerList(fleet)}`;
}

function lonerList({ loners, newestLoners }: Causes): Html | undefined {
  if (loners === 0) return undefined;
  const older = loners - newestLoners.length;
  return html`<h2>Unlike any other</h2>
    ${newestLoners.map(
      (run) =>
        html`<div class="group">
          <div>
            <p><strong>${run.title || 'No error was found in it.'}</strong></p>
            ${resemblance(run)}
            <p>${reportLink(run, minuteOf(run.finished))} ${run.job}</p>
          </div>
        </div>`,
    )}
    ${older > 0 ? html`<p class="muted">${plural(older, 'older run')} not shown.</p>` : ''}`;
}

function resemblance({ resembles }: { resembles?: string }): Html | undefined {
  return resembles ? html`<p>It resembles ${resembles}, whose runs print the same.</p>` : undefined;
}

function groupRow(group: FailureGroup, fleet: Causes, filter: string): Html {
  const address = `/causes/${group.id}${queryOf(filter)}`;
  const { name, title, runs, firstSeen, lastSeen, overRepresented, examples, counts } = group;
  return html`<article class="group">
    <div>
      <h3><a href="${address}">${name}</a> <span class="muted">· ${plural(runs, 'run')}</span></h3>
      <p class="muted">${title === name ? '' : title}</p>
      ${resemblance(group)}
      <p>${describeTrend(group)}</p>
      <p>first seen ${minuteOf(firstSeen)}, last ${minuteOf(lastSeen)}</p>
      ${overRepresented.slice(0, 3).map((each) => html`<p>more on ${describeConcentration(each)}</p>`)}
      ${examples.map((run) => html`<p>${reportLink(run, minuteOf(run.finished))} <span class="muted">${run.job}</span></p>`)}
      ${runs > examples.length ? html`<p><a href="${address}">All ${plural(runs, 'run')}</a></p>` : ''}
    </div>
    ${bars(`Share of runs over time: ${name}`, counts, fleet, 448)}
  </article>`;
}

function bars(label: string, counts: number[], { buckets }: Causes, width: number): Html {
  const rates = counts.map((hits, index) => ({ hits, total: buckets.runs[index]! }));
  const highest = Math.max(...rates.map(shareOf));
  const step = (width - LEFT) / rates.length;
  const startOf = (index: number): string => minuteOf(buckets.start + index * buckets.length).replace(' 00:00', '');
  const drawn = rates.map((rate, index) => {
    const height = rate.total === 0 ? HEIGHT : Math.round((shareOf(rate) / highest) * HEIGHT);
    return html`<rect
      class="${rate.total === 0 ? 'gap' : 'bar'}"
      x="${(LEFT + index * step + 1).toFixed(1)}"
      y="${HEIGHT - height}"
      width="${(step - 2).toFixed(1)}"
      height="${height}"
    >
      <title>${startOf(index)}: ${rate.total === 0 ? 'no runs' : describeRate(rate)}</title>
    </rect>`;
  });
  return html`<svg viewBox="0 -8 ${width} ${HEIGHT + 26}" role="img" aria-label="${label}">
    <line x1="${LEFT}" x2="${width}" y1="0" y2="0" />
    <line x1="${LEFT}" x2="${width}" y1="${HEIGHT}" y2="${HEIGHT}" />
    <text x="${LEFT - 6}" y="4" text-anchor="end">${percent(highest)}</text>
    <text x="${LEFT - 6}" y="${HEIGHT + 4}" text-anchor="end">0%</text>
    ${drawn}
    <text x="${LEFT}" y="${HEIGHT + 15}">${startOf(0)}</text>
    <text x="${width}" y="${HEIGHT + 15}" text-anchor="end">${startOf(rates.length)}</text>
  </svg>`;
}
