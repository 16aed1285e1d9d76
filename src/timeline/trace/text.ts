// A trace, for a terminal.
import { groupBy } from '../../model/collections.ts';
import { qualifiedName } from '../../model/entity.ts';
import { formatCount, plural, shorten } from '../../model/words.ts';
import type { Screen, Style } from '../../report/text-layout.ts';
import { section, sharedDate, showCitation, showSeconds, showTime, table, type TextRow } from '../text-parts.ts';
import type { PodStatistics } from './all-pods.ts';
import type { TraceStep } from './steps.ts';
import type { LifeTrace } from './trace.ts';

const MOST_STUCK = 20;
const STYLES: Record<string, Style> = { LATE: 'yellow', FAILED: 'red', MISSING: 'red' };

export function traceText({ entity, node, steps, alongside, siblings }: LifeTrace, screen: Screen): string[] {
  const date = sharedDate([...steps, ...alongside].map(({ time }) => time));
  const place = node && entity.kind !== 'Node' ? ` on ${node}` : '';
  const rows = stepRows(steps.filter(isRecorded), date === undefined);
  const gaps = gapLines(steps, screen);
  const asides = alongside.map(({ time, what, evidence }) => ({
    cells: [showTime(time, date === undefined), what, showCitation(evidence)],
  }));
  return [
    screen.paint(`${entity.kind} ${qualifiedName(entity)}${place}${date ? ` · ${date} UTC` : ''}`, 'bold'),
    ...section(screen, ['TIME', 'STEP', 'DELAY', '', 'SOURCE'], rows),
    ...(gaps.length > 0 ? ['', ...gaps] : []),
    ...section(screen, ['TIME', 'MEANWHILE', 'SOURCE'], asides),
    ...(siblings.length > 0 ? ['', ...comparison({ name: entity.name, steps }, siblings, screen)] : []),
  ];
}

function markOf({ state, late }: TraceStep): string {
  if (state === 'failed' || state === 'missing') return state.toUpperCase();
  return late ? 'LATE' : '';
}

function isRecorded({ state, evidence }: TraceStep): boolean {
  return state !== 'unknown' && (state !== 'reached' || evidence !== null);
}

/** The steps without a record, on one line for each reason. */
function gapLines(steps: readonly TraceStep[], screen: Screen): string[] {
  const gaps = steps.filter((step) => !isRecorded(step));
  return [...groupBy(gaps, ({ note }) => note ?? 'not in the input')]
    .flatMap(([why, own]) => screen.wrap(`${own.map(({ name }) => name).join(', ')}: ${why}`, 0))
    .map((line) => screen.paint(line, 'dim'));
}

/** A failed try at the step that is still missing says why it is, so it goes under that step's row. */
function stepRows(steps: readonly TraceStep[], withDate: boolean): TextRow[] {
  const triesAt = ({ name, state }: TraceStep): TraceStep[] => {
    const namesakes = state === 'missing' ? steps.filter((step) => step.name === name) : [];
    const lastSuccess = namesakes.findLastIndex((step) => step.state === 'reached');
    return namesakes.slice(lastSuccess + 1).filter((step) => step.state === 'failed');
  };
  const folded = new Set(steps.flatMap(triesAt));
  return steps.filter((step) => !folded.has(step)).map((step) => stepRow(step, triesAt(step), withDate));
}

function describeTry({ time, note, evidence }: TraceStep, withDate: boolean): string {
  return `failed${time ? ` at ${showTime(time, withDate)}` : ''} (${showCitation(evidence)})${note ? `: ${note}` : ''}`;
}

function stepRow(step: TraceStep, tries: readonly TraceStep[], withDate: boolean): TextRow {
  const { name, time, delaySeconds, after, note, evidence } = step;
  const delay = delaySeconds === null ? '' : `${showSeconds(delaySeconds)} after ${after}`;
  const mark = markOf(step);
  return {
    cells: [showTime(time, withDate), name, delay, mark, showCitation(evidence)],
    style: STYLES[mark],
    below: [note, ...tries.map((each) => describeTry(each, withDate))],
  };
}

function comparison(own: LifeTrace['siblings'][number], siblings: LifeTrace['siblings'], screen: Screen): string[] {
  const machines = [own, ...siblings];
  const cellOf = (step: TraceStep | undefined): string =>
    step && (step.elapsedSeconds !== null || markOf(step))
      ? `${showSeconds(step.elapsedSeconds)} ${markOf(step)}`.trim()
      : (step?.state ?? '');
  const rows = own.steps.map(({ name }) => ({
    cells: [name, ...machines.map(({ steps }) => cellOf(steps.find((step) => step.name === name)))],
  }));
  return [
    screen.paint('Time since creation, beside siblings that joined', 'bold'),
    ...table(screen, ['STEP', ...withoutSharedStart(machines.map(({ name }) => name))], rows),
  ];
}

/** Machines' names open with the same long name of their cluster, and four of those are wider than a terminal. */
function withoutSharedStart(names: readonly string[]): string[] {
  const words = names.map((name) => name.split('-'));
  const shared = words[0]!.findIndex((word, index) => words.some((other) => other[index] !== word));
  return shared > 1 ? words.map((each) => `…-${each.slice(shared).join('-')}`) : [...names];
}

export function allPodsText({ pods, steps, slowest, stuck }: PodStatistics, screen: Screen): string[] {
  const percentileRows = steps.map((step) => ({
    cells: [
      step.name,
      formatCount(step.pods),
      ...[step.p50Seconds, step.p90Seconds, step.p99Seconds, step.maxSeconds].map(showSeconds),
      formatCount(step.late),
    ],
  }));
  const slowRows = slowest.map(({ pod, seconds, slowestStep: { name, delaySeconds } }) => ({
    cells: [qualifiedName(pod), showSeconds(seconds), `${name}, ${showSeconds(delaySeconds)}`],
  }));
  const stuckRows = stuck
    .slice(0, MOST_STUCK)
    .map(({ pod, step }) => ({ cells: [qualifiedName(pod), step.name, shorten(step.note ?? '', 60)] }));
  const lack = steps.length === 0 ? '; the input gives the delay of no step' : '';
  return [
    screen.paint(`${plural(pods, 'pod')}${lack}`, 'bold'),
    ...section(screen, ['STEP', 'PODS', 'P50', 'P90', 'P99', 'MAX', 'LATE'], percentileRows),
    ...section(screen, ['SLOWEST', 'START-UP', 'LONGEST STEP'], slowRows),
    ...section(screen, ['STUCK', 'MISSING STEP', 'WHY'], stuckRows),
    ...(stuck.length > MOST_STUCK ? [`${formatCount(stuck.length - MOST_STUCK)} more with --format json`] : []),
  ];
}
