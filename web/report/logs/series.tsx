// A metric query's result: a row of bars for each series, on one clock and one scale.
import type { JSX } from 'preact';
import type { ResultSeries } from '../../../src/logs/logql/result.ts';
import { distinct, maxBy } from '../../../src/model/collections.ts';
import { formatCount, plural, printable } from '../../../src/model/words.ts';
import { More } from '../parts.tsx';
import { useFirst } from '../state.ts';
import { padded, placeIn, ticksIn } from '../timeline/model.ts';

const MOST_TICKS = 7;

type Point = ResultSeries['points'][number];

const peakOf = ({ points }: ResultSeries): number => maxBy(points, ({ value }) => value)?.value ?? 0;
const valueText = (value: number): string => formatCount(Number(value.toPrecision(6)));
// A time without a year is in no other form, and any year serves for drawing.
const timeOf = ({ time, timeText }: Point): number => Date.parse(time ?? `2000 ${timeText} UTC`);

export function SeriesChart({ series, stepMs }: { series: ResultSeries[]; stepMs: number }): JSX.Element {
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
