// The timeline's section: its controls, its frame, and the details of what was clicked.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ActiveAlert, ReportInterval } from '../../../src/model/report.ts';
import { formatTime } from '../../../src/model/time.ts';
import { whenPhrase } from '../../../src/report/phrases.ts';
import { AlertFacts } from '../context.tsx';
import { Citation, More, RoleTag, Section } from '../parts.tsx';
import { useFirst, usePage, useWindowEvent } from '../state.ts';
import { entityText, searchableText, spanText } from '../words.ts';
import { FindingRows, LaneRows } from './lanes.tsx';
import {
  extentOf,
  incidentOf,
  lanesOf,
  moved,
  overlaps,
  padded,
  placeIn,
  spanOf,
  ticksIn,
  type Bar,
  type Move,
  type Span,
} from './model.ts';

const LEGEND = { error: 'failing', warning: 'warning', planned: 'planned', info: 'normal' };

export function Timeline(): JSX.Element | null {
  const { report } = usePage();
  const extent = useMemo(() => extentOf(report), [report]);
  return extent ? <Zoomable extent={extent} /> : null;
}

function Zoomable({ extent }: { extent: Span }): JSX.Element | null {
  const { report, picked, picking, matches, searching } = usePage();
  const bounds = padded(extent);
  const incident = searching ? undefined : incidentOf(report, extent);
  const [view, setView] = useState(incident ?? bounds);
  const [inspected, setInspected] = useState<Bar[]>([]);
  const pickedSpan = picked && spanOf(picked, extent);
  const zoomTo = (span: Span): void => setView(moved(span, bounds, {}));
  useEffect(() => {
    if (pickedSpan && !overlaps(pickedSpan, view)) zoomTo(padded(pickedSpan, 0.5));
  }, [picking]);

  const intervals = (report.timeline ?? []).filter(({ lane, entity, state }) =>
    matches(lane, entityText(entity), state),
  );
  const findings = report.findings.filter((finding) => finding.start && matches(...searchableText(finding)));
  if (intervals.length + findings.length === 0) return null;
  const sameDay = formatTime(view.from, true).slice(0, 10) === formatTime(view.to, true).slice(0, 10);
  return (
    <Section
      id="timeline"
      title="Timeline"
      note={`${formatTime(view.from, true)} to ${formatTime(view.to, !sameDay)} UTC`}
    >
      <div class="card timeline">
        <div class="toolbar">
          <ul class="legend">
            {Object.entries(LEGEND).map(([level, name]) => (
              <li key={level} class={level}>
                {name}
              </li>
            ))}
          </ul>
          <div class="zoom">
            <span>Drag to zoom</span>
            <Control name="Earlier" sign="←" onClick={() => setView(moved(view, bounds, { shift: -0.3 }))} />
            <Control name="Later" sign="→" onClick={() => setView(moved(view, bounds, { shift: 0.3 }))} />
            <Control name="Zoom out" sign="−" onClick={() => setView(moved(view, bounds, { factor: 2 }))} />
            <Control name="Zoom in" sign="+" onClick={() => setView(moved(view, bounds, { factor: 0.5 }))} />
            {pickedSpan && <Control name="Picked" onClick={() => zoomTo(padded(pickedSpan, 0.3))} />}
            {incident && <Control name="Incident" onClick={() => setView(incident)} />}
            <Control name="All" onClick={() => setView(bounds)} />
          </div>
        </div>
        <Chart view={view} bounds={bounds} highlight={pickedSpan} onView={setView}>
          <FindingRows findings={findings} view={view} extent={extent} />
          {lanesOf(intervals, extent).map((lane) => (
            <LaneRows key={lane.name} lane={lane} view={view} onInspect={setInspected} />
          ))}
        </Chart>
        <div class="details" aria-live="polite">
          {picked && (
            <p>
              <RoleTag finding={picked} /> <a href={`#${picked.key}`}>{picked.title}</a>{' '}
              <span class="when">{whenPhrase(picked, report.cluster)}</span>
            </p>
          )}
          {inspected.length > 0 && (
            <Inspected key={inspected[0]!.interval} bars={inspected} onClose={() => setInspected([])} />
          )}
        </div>
      </div>
    </Section>
  );
}

function Control({ name, sign, onClick }: { name: string; sign?: string; onClick: () => void }): JSX.Element {
  return (
    <button type="button" aria-label={sign && name} title={sign && name} onClick={onClick}>
      {sign ?? name}
    </button>
  );
}

function Inspected({ bars, onClose }: { bars: Bar[]; onClose: () => void }): JSX.Element {
  const { gatheredAt, alerts } = usePage().report.cluster;
  const alertsAt = ({ entity, start }: ReportInterval): ActiveAlert[] =>
    (alerts?.active ?? []).filter(
      ({ name, since }) => entity.kind === 'Alert' && name === entity.name && since === start,
    );
  // Alerts of one name that began together have a bar each, and would each list them all.
  const distinctBars = bars.filter(
    ({ interval }, index) => alertsAt(interval).length === 0 || interval.start !== bars[index - 1]?.interval.start,
  );
  const { shown, ...more } = useFirst(distinctBars, 2);
  return (
    <div class="inspected">
      <Control name="Close" sign="✕" onClick={onClose} />
      {shown.map(({ interval }, index) => (
        <div key={index}>
          <p>
            {entityText(interval.entity)}: <b>{interval.state}</b>{' '}
            <span class="when">{spanText(interval, gatheredAt)}</span>
          </p>
          {alertsAt(interval).map((alert, at) => (
            <AlertFacts key={at} alert={alert} />
          ))}
          {interval.evidence && alertsAt(interval).length === 0 && <Citation evidence={interval.evidence} />}
        </div>
      ))}
      <More {...more} />
    </div>
  );
}

// The timeline's frame: its axis, and zooming by pointer, wheel and keys.

interface Props {
  view: Span;
  bounds: Span;
  highlight: Span | undefined;
  onView: (view: Span) => void;
  children: ComponentChildren;
}

const PIXELS_PER_TICK = 80;
const SHORTEST_DRAG = 0.01;
const KEYS: Record<string, Move> = {
  '+': { factor: 0.5 },
  '=': { factor: 0.5 },
  '-': { factor: 2 },
  '0': { factor: Infinity },
  ArrowLeft: { shift: -0.2 },
  ArrowRight: { shift: 0.2 },
};

function Chart({ view, bounds, highlight, onView, children }: Props): JSX.Element {
  const plot = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(800);
  // As shares of the width; a ref, since the pointer may move again before the page is drawn.
  const dragStart = useRef<number | undefined>(undefined);
  const [dragged, setDragged] = useState<Span>();
  // It has no width while the logs are shown.
  const measure = (): void => setWidth(plot.current!.clientWidth || width);
  useLayoutEffect(measure, []);
  useWindowEvent('resize', measure);

  const shareAt = ({ clientX }: MouseEvent): number => {
    const box = plot.current!.getBoundingClientRect();
    return (clientX - box.left) / box.width;
  };
  const dragTo = (event: MouseEvent): Span | undefined => {
    const [start, end] = [dragStart.current, Math.min(Math.max(shareAt(event), 0), 1)];
    if (start === undefined || Math.abs(end - start) < SHORTEST_DRAG) return undefined;
    const timeAt = (share: number): number => view.from + (view.to - view.from) * share;
    return { from: timeAt(Math.min(start, end)), to: timeAt(Math.max(start, end)) };
  };
  const endDrag = (span: Span | undefined): void => {
    dragStart.current = undefined;
    setDragged(undefined);
    if (span) onView(moved(span, bounds, {}));
  };
  useWindowEvent('pointermove', (event) => setDragged(dragTo(event)));
  useWindowEvent('pointerup', (event) => endDrag(dragTo(event)));
  useWindowEvent('pointercancel', () => endDrag(undefined));

  const ticks = ticksIn(view, Math.max(width / PIXELS_PER_TICK, 2));
  const at = (time: number): { left: string } => ({ left: placeIn(view, { from: time, to: time }).left });
  return (
    <div
      class="chart"
      role="group"
      aria-label="Timeline. Plus and minus zoom, the arrow keys move, and 0 shows all."
      tabIndex={0}
      onPointerDown={(event) => {
        if (event.button === 0 && shareAt(event) >= 0) dragStart.current = shareAt(event);
      }}
      onWheel={(event) => {
        // A pinch on a touchpad arrives like this too. The plain wheel scrolls the page.
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        onView(moved(view, bounds, { factor: Math.exp(event.deltaY / 200), anchor: shareAt(event) }));
      }}
      onKeyDown={(event) => {
        if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        onView(moved(view, bounds, KEYS[event.key]!));
      }}
    >
      <div class="plot" ref={plot} aria-hidden="true">
        {ticks.map(({ time }) => (
          <i key={time} class="rule" style={at(time)} />
        ))}
        {highlight && overlaps(highlight, view) && <i class="highlight" style={placeIn(view, highlight)} />}
        {dragged && <i class="dragged" style={placeIn(view, dragged)} />}
      </div>
      <div class="axis" aria-hidden="true">
        {ticks.map(({ time, label }) => (
          <span key={time} style={at(time)}>
            {label}
          </span>
        ))}
      </div>
      {children}
    </div>
  );
}
