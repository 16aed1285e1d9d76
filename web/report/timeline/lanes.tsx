import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { sameEntity } from '../../../src/model/entity.ts';
import type { Finding, ReportInterval } from '../../../src/model/report.ts';
import { whenPhrase } from '../../../src/report/phrases.ts';
import { captionOf } from '../../../src/report/sparkline.ts';
import { MeasureLine, More } from '../parts.tsx';
import { useFirst, usePage } from '../state.ts';
import { entityText, spanText } from '../words.ts';
import { barsIn, overlaps, placeIn, spanOf, type Bar, type Lane, type Row, type Span } from './model.ts';

interface LaneProps {
  lane: Lane;
  view: Span;
  onInspect: (bars: Bar[]) => void;
}

/** The share of the view from which a bar has room for its text. */
const LABELLED = 0.07;

export function FindingRows({
  findings,
  view,
  extent,
}: {
  findings: Finding[];
  view: Span;
  extent: Span;
}): JSX.Element {
  const { report, picked, pick, searching } = usePage();
  const inView = findings.filter(
    (finding) => (searching || finding.role !== 'benign') && overlaps(spanOf(finding, extent)!, view),
  );
  const { shown, ...more } = useFirst(inView, 6);
  const rows = picked?.start && !shown.includes(picked) ? [...shown, picked] : shown;
  return (
    <div class="lane">
      {rows.map((finding) => {
        const span = spanOf(finding, extent)!;
        const toggle = (): void => pick(picked === finding ? undefined : finding);
        const title = `${finding.title}\n${whenPhrase(finding, report.cluster)}`;
        return (
          <div key={finding.key} class={`row of-finding ${finding.role} ${picked === finding ? 'involved' : ''}`}>
            <button type="button" class="row-name" title={title} aria-pressed={picked === finding} onClick={toggle}>
              {finding.title}
            </button>
            <div class="track" aria-hidden="true">
              {overlaps(span, view) && <i class="bar" style={placeIn(view, span)} title={title} onClick={toggle} />}
            </div>
          </div>
        );
      })}
      {(picked ?? report.findings[0])?.charts?.map((chart) => (
        <div key={chart.label} class="row of-measure">
          <span class="row-name">{captionOf(chart)}</span>
          <div class="track">
            <MeasureLine chart={chart} view={view} />
          </div>
        </div>
      ))}
      <More {...more} />
    </div>
  );
}

/** Closed, a lane is one row of all its bars, and the rows of what the picked finding involves. */
export function LaneRows({ lane, view, onInspect }: LaneProps): JSX.Element | null {
  const { picked, searching } = usePage();
  const [toggled, setToggled] = useState(false);
  const open = toggled !== searching;
  const rows = lane.rows.map((row) => ({ ...row, bars: barsIn(row.bars, view) })).filter(({ bars }) => bars.length > 0);
  const isInvolved = ({ entity }: Row): boolean => picked?.entities.some((each) => sameEntity(each, entity)) ?? false;
  const { shown, ...more } = useFirst(open ? rows : rows.filter(isInvolved), open ? 40 : 6);
  if (rows.length === 0) return null;
  const all = open
    ? []
    : barsIn(
        rows.flatMap(({ bars }) => bars),
        view,
      );
  return (
    <div class="lane">
      <div class="row lane-head">
        <button type="button" class="row-name" aria-expanded={open} onClick={() => setToggled(!toggled)}>
          {lane.name} <span>{rows.length}</span>
        </button>
        <Track
          bars={all}
          view={view}
          label={({ entity, state }) => (rows.length === 1 ? `${entity.name}: ${state}` : '')}
          onInspect={onInspect}
        />
      </div>
      {shown.map((row) => (
        <div key={entityText(row.entity)} class={`row of-entity ${isInvolved(row) ? 'involved' : ''}`}>
          <button
            type="button"
            class="row-name"
            title={entityText(row.entity)}
            onClick={() => onInspect(row.bars.toSorted((a, b) => a.from - b.from))}
          >
            <bdi>{row.entity.name}</bdi>
          </button>
          <Track bars={row.bars} view={view} label={({ state }) => state} onInspect={onInspect} />
        </div>
      ))}
      <More {...more} />
    </div>
  );
}

// Hidden from screen readers and the tab key, which reach the same intervals as a list through the row's name.
function Track({
  bars,
  view,
  label,
  onInspect,
}: Omit<LaneProps, 'lane'> & { bars: Bar[]; label: (interval: ReportInterval) => string }): JSX.Element {
  const { gatheredAt } = usePage().report.cluster;
  const share = ({ from, to }: Span): number =>
    (Math.min(to, view.to) - Math.max(from, view.from)) / (view.to - view.from);
  return (
    <div class="track" aria-hidden="true">
      {bars.map((bar, index) => {
        const { entity, state, level, start, end } = bar.interval;
        return (
          <i
            key={index}
            class={`bar ${level} ${start === end ? 'instant' : ''}`}
            style={placeIn(view, bar)}
            title={`${entityText(entity)}: ${state}\n${spanText(bar.interval, gatheredAt)}`}
            onClick={() => onInspect([bar])}
          >
            {share(bar) > LABELLED && label(bar.interval)}
          </i>
        );
      })}
    </div>
  );
}
