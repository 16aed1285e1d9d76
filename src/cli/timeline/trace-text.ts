import type { PodStatistics } from '../../inspect/trace/all-pods.ts';
import type { TraceStep } from '../../inspect/trace/steps.ts';
import type { Trace } from '../../inspect/trace/trace.ts';
import { qualifiedName } from '../../model/entity.ts';
import { formatCount, plural, shorten } from '../../model/words.ts';
import type { Screen, Style } from '../../report/text-layout.ts';
import { sharedDate, showCitation, showSeconds, showTime, table, type Row } from './show.ts';

const MOST_STUCK = 20;
const STYLES: Record<string, Style> = { LATE: 'yellow', FAILED: 'red', MISSING: 'red' };

export function traceText({ entity, node, steps, alongside, siblings }: Trace, screen: Screen): string[] {
  const date = sharedDate([...steps, ...alongside].map(({ time }) => time));
  const place = node && entity.kind !== 'Node' ? ` on ${node}` : '';
  const rows = steps.map((step) => stepRow(step, date === undefined));
  const asides = alongside.map(({ time, what, evidence }) => ({
    cells: [showTime(time, date === undefined), what, showCitation(evidence)],
  }));
  return [
    screen.paint(`${entity.kind} ${qualifiedName(entity)}${place}${date ? ` · ${date} UTC` : ''}`, 'bold'),
    '',
    ...table(screen, ['TIME', 'STEP', 'DELAY', '', 'SOURCE'], rows),
    ...(asides.length > 0 ? ['', ...table(screen, ['TIME', 'MEANWHILE', 'SOURCE'], asides)] : []),
    ...(siblings.length > 0 ? ['', ...comparison({ name: entity.name, steps }, siblings, screen)] : []),
  ];
}

function markOf({ state, late }: TraceStep): string {
  if (state === 'failed' || state === 'missing') return state.toUpperCase();
  return late ? 'LATE' : '';
}

function stepRow(step: TraceStep, withDate: boolean): Row {
  const { name, state, time, delaySeconds, after, note, evidence } = step;
  if (state === 'unknown' || (state === 'reached' && !evidence)) {
    return { cells: ['', name, '', '', `(${note ?? 'not in the input'})`], style: 'dim' };
  }
  const delay = delaySeconds === null ? '' : `${showSeconds(delaySeconds)} after ${after}`;
  const mark = markOf(step);
  return {
    cells: [showTime(time, withDate), name, delay, mark, showCitation(evidence)],
    style: STYLES[mark],
    below: [note],
  };
}

function comparison(own: Trace['siblings'][number], siblings: Trace['siblings'], screen: Screen): string[] {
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
    ...table(screen, ['STEP', ...machines.map(({ name }) => name)], rows),
  ];
}

export function allPodsText({ pods, steps, slowest, stuck }: PodStatistics, screen: Screen): string[] {
  const stepRows = steps.map((step) => ({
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
  const section = (header: string[], rows: Row[]): string[] =>
    rows.length > 0 ? ['', ...table(screen, header, rows)] : [];
  const lack = steps.length === 0 ? '; the input gives the delay of no step' : '';
  return [
    screen.paint(`${plural(pods, 'pod')}${lack}`, 'bold'),
    ...section(['STEP', 'PODS', 'P50', 'P90', 'P99', 'MAX', 'LATE'], stepRows),
    ...section(['SLOWEST', 'START-UP', 'LONGEST STEP'], slowRows),
    ...section(['STUCK', 'MISSING STEP', 'WHY'], stuckRows),
    ...(stuck.length > MOST_STUCK ? [`${formatCount(stuck.length - MOST_STUCK)} more with --format json`] : []),
  ];
}
