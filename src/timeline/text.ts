// A timeline as a chart of bars, for a terminal.
import { groupBy } from '../model/collections.ts';
import type { Role } from '../model/report.ts';
import { ago, clockOf, earliest, elapsed, formatDuration, formatTime, latest, type Time } from '../model/time.ts';
import { formatCount } from '../model/words.ts';
import { squeeze, type Screen, type Style } from '../report/text-layout.ts';
import { timeOf } from './result.ts';
import { sharedDate, showCitation, showTime } from './text-parts.ts';
import { LANES, type Stretch, type Timeline, type TimelineInterval } from './timeline.ts';

export interface TimelineView {
  all?: boolean;
  cite?: boolean;
  since?: Time;
  until?: Time;
}

type Level = TimelineInterval['level'];
interface Bar extends Stretch {
  lane: string;
  label: string;
  level: Level;
}
interface Axis {
  from: Time;
  to: Time;
  columns: number;
}

const MOST_PER_LANE = 12;
const MOST_LABEL_LINES = 3;
const HANGING_INDENT = '  ';
const LOOKS: Record<Level, { fill: string; style: Style; weight: number }> = {
  error: { fill: '█', style: 'red', weight: 3 },
  warning: { fill: '▓', style: 'yellow', weight: 2 },
  planned: { fill: '░', style: 'cyan', weight: 1 },
  info: { fill: '─', style: 'dim', weight: 0 },
};
const LEVEL_OF_ROLE: Record<Role, Level> = { cause: 'error', anomaly: 'warning', symptom: 'warning', benign: 'info' };
const LEGEND = '█ error   ▓ warning   ░ planned   ─ other   ▸ not known to be over';

export function timelineText(timeline: Timeline, view: TimelineView, screen: Screen): string[] {
  const bars: Bar[] = [
    ...timeline.findings.map((each) => ({
      ...each,
      lane: 'findings',
      label: `${each.role}: ${each.title}`,
      level: LEVEL_OF_ROLE[each.role],
    })),
    ...timeline.intervals.map((each) => ({ ...each, label: labelOf(each) })),
  ];
  if (bars.length === 0) return ['Nothing in the input that passes the filters has both a state and a time.'];
  const now = timeline.now === null ? undefined : timeOf(timeline.now);
  // Ages and dates cannot be set against each other, so each kind has a chart of its own.
  const charts = [...groupBy(bars, ({ start }) => clockOf(timeOf(start))).values()];
  return [...charts.flatMap((own) => [...chart(own, now, view, screen), '']), screen.paint(LEGEND, 'dim')];
}

function labelOf({ lane, entity: { name, namespace }, state }: TimelineInterval): string {
  if (lane === 'alerts' && namespace) return `${name} ${state} in ${namespace}`;
  return state.includes(name) ? state : `${name} ${state}`;
}

function chart(bars: readonly Bar[], now: Time | undefined, view: TimelineView, screen: Screen): string[] {
  const rows = view.all || view.cite ? bars : withoutRepeats(bars);
  const lanes = ['findings', ...LANES]
    .map((lane) => ({ lane, own: rows.filter((bar) => bar.lane === lane) }))
    .filter(({ own }) => own.length > 0)
    .map(({ lane, own }) => ({ lane, total: own.length, shown: view.all ? own : gravest(own) }));
  const drawn = lanes.flatMap(({ shown }) => shown);
  const date = sharedDate(drawn.map(({ start }) => start));
  const whenOf = (bar: Bar): string => describeStretch(bar, date === undefined);
  const whenWidth = drawn.reduce((most, bar) => Math.max(most, whenOf(bar).length), 0);
  const longestLabel = drawn.reduce((most, { label }) => Math.max(most, label.length), 0);
  const labelWidth = Math.min(longestLabel, Math.max(Math.floor((screen.width - whenWidth) * 0.62), 16));
  const axis = axisOf(drawn, now, view, Math.max(screen.width - labelWidth - whenWidth - 7, 10));
  const rowOf = (bar: Bar): string[] => {
    const [label = '', ...more] = labelLines(bar.label, labelWidth, screen);
    const cells = (text: string, when: string): string =>
      `  ${screen.paint(text).padEnd(labelWidth)}  ${when.padEnd(whenWidth)}  │`;
    return [
      cells(label, whenOf(bar)) + screen.paint(draw(bar, axis), LOOKS[bar.level].style),
      ...more.map((line) => cells(HANGING_INDENT + line, '')),
      ...(view.cite && bar.evidence ? [`      ${screen.paint(showCitation(bar.evidence, Infinity), 'dim')}`] : []),
    ];
  };
  const zone = clockOf(axis.to) === 'relative' ? '' : ' UTC';
  const to = axis.to === ago(0) ? 'the time of the paste' : `${formatTime(axis.to, true)}${zone}`;
  const scale = formatDuration((axis.to - axis.from) / axis.columns);
  return [
    screen.paint(`${formatTime(axis.from, true)} to ${to} · a column is ${scale}`, 'bold'),
    ...lanes.flatMap(({ lane, total, shown }) => [
      '',
      screen.paint(lane.toUpperCase(), 'bold'),
      ...shown.flatMap(rowOf),
      ...(total > shown.length ? [screen.paint(`  ${formatCount(total - shown.length)} more with --all`, 'dim')] : []),
    ]),
  ];
}

/** Broken between words. Only a name that is wider than the column, or the end of a very long label, is cut. */
function labelLines(label: string, width: number, screen: Screen): string[] {
  if (label.length <= width) return [label];
  const room = width - HANGING_INDENT.length;
  const lines = screen.wrap(label, screen.width - room).map((line) => squeeze(line, room));
  if (lines.length <= MOST_LABEL_LINES) return lines;
  const kept = lines.slice(0, MOST_LABEL_LINES);
  return kept.with(-1, kept.at(-1)!.replace(/(?: \S*|..)$/, ' …'));
}

/** Rows that would look the same, such as one alert firing for six targets, become one. */
function withoutRepeats(bars: readonly Bar[]): Bar[] {
  const alike = groupBy(bars, ({ label, start, end }) => `${start} ${end} ${label}`);
  return [...alike.values()].map(([bar, ...repeats]) =>
    repeats.length > 0 ? { ...bar!, label: `${bar!.label} (×${repeats.length + 1})` } : bar!,
  );
}

/** The most severe, then the longest, in their own order. */
function gravest(bars: readonly Bar[]): Bar[] {
  const length = ({ seconds }: Bar): number => seconds ?? Number.MAX_SAFE_INTEGER;
  const ranked = bars.toSorted((a, b) => LOOKS[b.level].weight - LOOKS[a.level].weight || length(b) - length(a));
  const kept = new Set(ranked.slice(0, MOST_PER_LANE));
  return bars.filter((bar) => kept.has(bar));
}

function describeStretch({ start, end, seconds }: Stretch, withDate: boolean): string {
  const from = showTime(start, withDate);
  if (end === null) return `${from} on`;
  if (!seconds) return from;
  const to = seconds < 1 ? '' : `–${showTime(end, false)}`;
  return `${from}${to} ${formatDuration(seconds * 1000)}`;
}

function axisOf(bars: readonly Bar[], now: Time | undefined, { since, until }: TimelineView, columns: number): Axis {
  const first = earliest(bars.map(({ start }) => timeOf(start)))!;
  const onClock = (time: Time | undefined): Time | undefined => (elapsed(first, time) === undefined ? undefined : time);
  const present = clockOf(first) === 'relative' ? ago(0) : now;
  const ends = bars.flatMap(({ start, end }) => [timeOf(start), onClock(end === null ? present : timeOf(end))]);
  const from = Math.max(first, onClock(since) ?? first);
  const last = latest(ends)!;
  return { from, to: Math.max(Math.min(last, onClock(until) ?? last), from), columns };
}

function draw({ start, end, level }: Bar, { from, to, columns }: Axis): string {
  const columnOf = (time: Time): number =>
    Math.min(Math.max(Math.floor(((time - from) / (to - from || 1)) * columns), 0), columns - 1);
  const first = columnOf(timeOf(start));
  const last = end === null ? columns - 1 : Math.max(columnOf(timeOf(end)), first);
  const filled = LOOKS[level].fill.repeat(last - first + 1);
  return ' '.repeat(first) + (end === null ? `${filled.slice(1)}▸` : filled);
}
