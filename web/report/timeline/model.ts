// A report's intervals and findings as lanes of rows, and the arithmetic of looking at a part of them.
import { groupBy } from '../../../src/model/collections.ts';
import { entityKey, type Entity } from '../../../src/model/entity.ts';
import type { Interval } from '../../../src/model/interval.ts';
import type { Finding, Report, ReportInterval } from '../../../src/model/report.ts';
import { days, earliest, hours, latest, minutes, seconds } from '../../../src/model/time.ts';

export interface Span {
  from: number;
  to: number;
}

export interface Bar extends Span {
  interval: ReportInterval;
}

export interface Row {
  entity: Entity;
  bars: Bar[];
}

export interface Lane {
  name: string;
  rows: Row[];
}

/** In the order of drawing: roughly from what acts on a cluster to what suffers. */
const LANE_NAMES = new Map(
  Object.entries({
    upgrade: 'Install and upgrade',
    changes: 'Changes',
    nodes: 'Nodes',
    etcd: 'etcd',
    apiserver: 'API servers',
    ovn: 'OVN',
    pods: 'Pods',
    operators: 'Operators',
    alerts: 'Alerts',
    tests: 'Tests',
  } satisfies Record<Interval['lane'], string>),
);
const SEVERITY = ['info', 'planned', 'warning', 'error'];
const SHORTEST_VIEW = seconds(2);
const TICK_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map(seconds),
  ...[1, 2, 5, 10, 15, 30].map(minutes),
  ...[1, 2, 3, 6, 12].map(hours),
  ...[1, 2, 7, 14, 30, 90, 365].map(days),
];

/** From the first thing that happened to the last, or to the gathering. */
export function extentOf({ findings, timeline = [], cluster }: Report): Span | undefined {
  const times = [...findings, ...timeline]
    .flatMap(({ start, end }) => [start, end])
    .flatMap((iso) => (iso ? Date.parse(iso) : []));
  const from = earliest(times);
  if (from === undefined) return undefined;
  return { from, to: latest([...times, cluster.gatheredAt ? Date.parse(cluster.gatheredAt) : undefined])! };
}

export function spanOf({ start, end, status }: Finding, extent: Span): Span | undefined {
  if (!start) return undefined;
  const from = Date.parse(start);
  if (end) return { from, to: Date.parse(end) };
  return { from, to: status === 'active' ? extent.to : from };
}

/** The first cause and what it led to, with some of the time before. */
export function incidentOf({ findings }: Report, extent: Span): Span | undefined {
  const chain = findings.slice(0, 1).filter(({ role }) => role !== 'benign');
  for (const { key } of chain)
    chain.push(...findings.filter((each) => each.causedBy.includes(key) && !chain.includes(each)));
  const spans = chain.flatMap((finding) => spanOf(finding, extent) ?? []);
  if (spans.length === 0) return undefined;
  const [from, to] = [earliest(spans.map((span) => span.from))!, latest(spans.map((span) => span.to))!];
  const margin = Math.max((to - from) / 2, minutes(10));
  return padded({ from: Math.max(from - margin, extent.from), to: Math.min(to + margin / 2, extent.to) });
}

export function lanesOf(intervals: ReportInterval[], extent: Span): Lane[] {
  const toBar = (interval: ReportInterval): Bar => ({
    interval,
    from: Date.parse(interval.start),
    to: interval.end ? Date.parse(interval.end) : extent.to,
  });
  const order = [...LANE_NAMES.keys()];
  const lanes = [...groupBy(intervals, ({ lane }) => lane)].sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
  return lanes.map(([lane, inLane]) => ({
    name: LANE_NAMES.get(lane) ?? lane,
    rows: [...groupBy(inLane, ({ entity }) => entityKey(entity)).values()].map((ofEntity) => ({
      entity: ofEntity[0].entity,
      bars: ofEntity.map(toBar),
    })),
  }));
}

/** Those in view, in the order of drawing: the worst, and among those the shortest, on top. */
export function barsIn(bars: Bar[], view: Span): Bar[] {
  const severity = ({ interval }: Bar): number => SEVERITY.indexOf(interval.level);
  return bars
    .filter((bar) => overlaps(bar, view))
    .sort((a, b) => severity(a) - severity(b) || b.to - b.from - (a.to - a.from));
}

export function overlaps(a: Span, b: Span): boolean {
  return a.from <= b.to && a.to >= b.from;
}

export function padded({ from, to }: Span, share = 0.015): Span {
  const margin = Math.max((to - from) * share, seconds(5));
  return { from: from - margin, to: to + margin };
}

/** `factor` times as long, around the point `anchor` of its width, and moved by `shift` of its width. */
export interface Move {
  factor?: number;
  anchor?: number;
  shift?: number;
}

export function moved(view: Span, bounds: Span, { factor = 1, anchor = 0.5, shift = 0 }: Move): Span {
  const length = view.to - view.from;
  const newLength = Math.min(Math.max(length * factor, SHORTEST_VIEW), bounds.to - bounds.from);
  const wanted = view.from + (length - newLength) * anchor + length * shift;
  const from = Math.min(Math.max(wanted, bounds.from), bounds.to - newLength);
  return { from, to: from + newLength };
}

/** Where a span lies in the view, as CSS. */
export function placeIn(view: Span, { from, to }: Span): { left: string; width: string } {
  const percent = (time: number): number => Math.min(Math.max((time - view.from) / (view.to - view.from), 0), 1) * 100;
  return { left: `${percent(from)}%`, width: `${percent(to) - percent(from)}%` };
}

export function ticksIn({ from, to }: Span, most: number): { time: number; label: string }[] {
  const step = TICK_STEPS.find((each) => (to - from) / each <= most) ?? (to - from) / most;
  const ticks = [];
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const iso = new Date(time).toISOString();
    ticks.push({ time, label: time % days(1) === 0 ? iso.slice(5, 10) : iso.slice(11, step < minutes(1) ? 19 : 16) });
  }
  return ticks;
}
