import { html } from 'hono/html';
import { shareOf } from '../../../fleet/statistics/fisher.ts';
import type { Causes, FailureGroup } from '../../../fleet/triage/causes.ts';
import {
  describeConcentration,
  describeFleet,
  describeRate,
  describeTrend,
  minuteOf,
  percent,
} from '../../../fleet/wording.ts';
import { plural } from '../../../model/words.ts';
import { failure, layout, reportLink, type Html } from './layout.ts';

const SHOWN_GROUPS = 50;
const [HEIGHT, LEFT] = [70, 44];

export function causesPage(filter: string, causes: Causes | string): Html {
  return layout(
    'Causes',
    html`<form action="/causes">
        <label class="wide"
          >Only these runs<input name="where" value="${filter}" placeholder="last=7d,platform=aws,job=upgrade"
        /></label>
        <button>Filter</button>
      </form>
      ${typeof causes === 'string' ? failure(causes) : overview(causes)}`,
  );
}

function overview(fleet: Causes): Html {
  const section = (heading: string, groups: FailureGroup[]): Html | undefined => {
    if (groups.length === 0) return undefined;
    const rest =
      groups.length > SHOWN_GROUPS
        ? html`<p class="muted">${groups.length - SHOWN_GROUPS} smaller ones are not shown.</p>`
        : '';
    return html`<h2>${heading}</h2>
      ${groups.slice(0, SHOWN_GROUPS).map((group) => groupRow(group, fleet))} ${rest}`;
  };
  return html`<section class="panel">
      <h2>${describeFleet(fleet)}</h2>
      ${fleet.failed > 0 ? bars('Share of runs that failed', fleet.buckets.failed, fleet, 1200) : ''}
    </section>
    ${section('Causes', fleet.causes)} ${section('Unexplained, by what they print', fleet.clusters)} ${lonerList(fleet)}`;
}

function lonerList({ loners, newestLoners }: Causes): Html | undefined {
  if (loners === 0) return undefined;
  const older = loners - newestLoners.length;
  return html`<h2>Unlike any other</h2>
    ${newestLoners.map((run) => html`<p>${reportLink(run, minuteOf(run.finished))} ${run.job}</p>`)}
    ${older > 0 ? html`<p class="muted">${plural(older, 'older run')} not shown.</p>` : ''}`;
}

function groupRow(group: FailureGroup, fleet: Causes): Html {
  const { name, runs, firstSeen, lastSeen, overRepresented, examples, counts } = group;
  return html`<article class="group">
    <div>
      <h3>${name} <span class="muted">· ${plural(runs, 'run')}</span></h3>
      <p class="muted">${examples[0]?.title}</p>
      <p>${describeTrend(group)}</p>
      <p>first seen ${minuteOf(firstSeen)}, last ${minuteOf(lastSeen)}</p>
      ${overRepresented.slice(0, 3).map((each) => html`<p>more on ${describeConcentration(each)}</p>`)}
      <p>
        Reports:
        ${examples.map((run, index) => html`${index > 0 ? ' · ' : ''}${reportLink(run, minuteOf(run.finished))}`)}
      </p>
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
    const height = Math.round((shareOf(rate) / highest) * HEIGHT);
    return html`<rect
      class="bar"
      x="${(LEFT + index * step + 1).toFixed(1)}"
      y="${HEIGHT - height}"
      width="${(step - 2).toFixed(1)}"
      height="${height}"
    >
      <title>${startOf(index)}: ${describeRate(rate)}</title>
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
