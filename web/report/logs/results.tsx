// A LogQL query's result.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { writerOf, type QueryResult, type ResultSeries } from '../../../src/logs/logql/result.ts';
import { distinct, maxBy } from '../../../src/model/collections.ts';
import { formatCount, plural, printable } from '../../../src/model/words.ts';
import { leftHere, useFirst } from '../state.ts';
import { More } from '../parts.tsx';
import { padded, placeIn, ticksIn } from '../timeline/model.ts';
import { fileLink, useAnswer, withParameters } from './api.ts';

type Changes = Record<string, string | number | undefined>;

const PAGE_LINES = 1000;

export function Results({ place }: { place: URLSearchParams }): JSX.Element {
  const { value: result, error, loading } = useAnswer<QueryResult>(`api/query?${place.toString()}`);
  if (loading || !(result || error)) return <p role="status">Searching…</p>;
  if (!result)
    return (
      <pre class="query-error" role="alert">
        {error}
      </pre>
    );
  return (
    <>
      {result.warnings.map((warning) => (
        <p key={warning} class="query-warning">
          {printable(warning)}
        </p>
      ))}
      {result.type === 'series' ? (
        <SeriesChart series={result.series} stepMs={result.stepMs} />
      ) : (
        <Lines result={result} place={place} />
      )}
    </>
  );
}

type LinesResult = QueryResult & { type: 'lines' };

function Lines({ result, place }: { result: LinesResult; place: URLSearchParams }): JSX.Element {
  const { lines, more, sought, skipped = 0 } = result;
  const fromEnd = place.has('last');
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const left = leftHere();
    if (left) list.current!.scrollTop = left.listScroll;
    else list.current!.querySelector('.cited')?.scrollIntoView({ block: 'center' });
  }, [result]);
  const link = (changes: Changes): string => withParameters('#logs', { ...Object.fromEntries(place), ...changes });
  const count = more
    ? `The ${fromEnd ? 'last' : 'first'} ${plural(lines.length, 'line')}`
    : plural(lines.length, 'line');
  const range = `Lines ${formatCount(skipped + 1)}–${formatCount(skipped + lines.length)}${fromEnd ? ' from the end' : ''}`;
  return (
    <div class="card log-card">
      <div class="toolbar">
        <span role="status">{skipped > 0 ? range : count}</span>
        {skipped > 0 && (
          <a href={link({ skip: Math.max(skipped - PAGE_LINES, 0) })}>{fromEnd ? 'Later' : 'Earlier'} lines</a>
        )}
        {more && <a href={link(nextPage(result, fromEnd))}>{fromEnd ? 'Earlier' : 'Later'} lines</a>}
      </div>
      <div ref={list} class="log-lines" tabIndex={0} role="group" aria-label="Matching lines">
        {lines.map((line, index) => (
          <div
            key={index}
            class={`code-line result level-${line.level} ${place.get('mark') === `${line.input}:${line.line}:${line.file}` ? 'cited' : ''}`}
          >
            <span class="time">{line.timeText || 'no time'}</span>
            <a class="writer" href={fileLink(line.input, line.file, line.line)} title={`${line.file}:${line.line}`}>
              {printable(writerOf(line))}
            </a>
            <code>{marked(printable(line.text), sought)}</code>
          </div>
        ))}
      </div>
    </div>
  );
}

/** Pages by time, which costs the server least. Where all the lines of a page have one time, it skips lines instead. */
function nextPage({ lines, skipped = 0 }: LinesResult, fromEnd: boolean): Changes {
  const [first, last] = [lines[0]?.time, lines.at(-1)?.time];
  if (!first || !last || first === last || skipped > 0) return { skip: skipped + lines.length };
  // The next page takes in the millisecond where this one ends, since more lines may share it.
  const bound = fromEnd ? { until: new Date(Date.parse(first) + 1).toISOString() } : { since: last };
  return { ...bound, skip: undefined, mark: undefined };
}

function marked(text: string, sought: string[]): (string | JSX.Element)[] {
  if (sought.length === 0) return [text];
  const literals = sought.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const parts = text.split(new RegExp(`(${literals.join('|')})`, 'i'));
  return parts.map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}

// A metric query's result: a row of bars for each series, on one clock and one scale.

const MOST_TICKS = 7;

type Point = ResultSeries['points'][number];

const peakOf = ({ points }: ResultSeries): number => maxBy(points, ({ value }) => value)?.value ?? 0;
const valueText = (value: number): string => formatCount(Number(value.toPrecision(6)));
// A point whose log gives no year has only `timeText`. Any year will do for drawing it.
const timeOf = ({ time, timeText }: Point): number => Date.parse(time ?? `2000 ${timeText} UTC`);

function SeriesChart({ series, stepMs }: { series: ResultSeries[]; stepMs: number }): JSX.Element {
  const { shown, ...more } = useFirst(
    series.toSorted((a, b) => peakOf(b) - peakOf(a)),
    30,
  );
  const points = series.flatMap((each) => each.points).sort((a, b) => timeOf(a) - timeOf(b));
  // A value counts the lines of the step before its time.
  const [first = 0, last = 0] = [points[0], points.at(-1)].map((point) => point && timeOf(point));
  const view = padded({ from: first - stepMs, to: last });
  const shareOf = (ms: number): number => ms / (view.to - view.from);
  const top = (shown[0] && peakOf(shown[0])) || 1;
  return (
    <div class="card log-card">
      <div class="toolbar">
        <span role="status">{plural(series.length, 'series', 'series')}</span>
        <span>{distinct([points[0]?.timeText, points.at(-1)?.timeText]).join(' to ')}</span>
      </div>
      <div class="log-lines" tabIndex={0} role="group" aria-label="Series">
        {shown.map((each, index) => (
          <div key={index} class="series">
            <code>
              {printable(
                Object.entries(each.labels)
                  .map(([name, value]) => `${name}=${value}`)
                  .join(' ') || 'all',
              )}
            </code>
            <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
              {each.points.map((point) => {
                const height = Math.max(point.value / top, 0.03) || 0;
                return (
                  <rect
                    key={timeOf(point)}
                    x={shareOf(timeOf(point) - stepMs - view.from)}
                    y={1 - height}
                    width={shareOf(stepMs) * 0.85}
                    height={height}
                  >
                    <title>{`${point.timeText}: ${valueText(point.value ?? NaN)}`}</title>
                  </rect>
                );
              })}
            </svg>
            <span>peak {valueText(peakOf(each))}</span>
          </div>
        ))}
        <More {...more} />
        {points.length > 0 && (
          <div class="series-axis" aria-hidden="true">
            <div>
              {ticksIn(view, MOST_TICKS).map(({ time, label }) => (
                <span key={time} style={{ left: placeIn(view, { from: time, to: time }).left }}>
                  {label}
                </span>
              ))}
            </div>
          </div>
        )}
      </div>
    </div>
  );
}
