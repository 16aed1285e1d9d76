// A metric query's result: a row of bars for each series, on one clock and one scale.
import type { JSX } from 'preact';
import type { ResultSeries } from '../../../src/inspect/logql/result.ts';
import { distinct, maxBy } from '../../../src/model/collections.ts';
import { formatCount, plural, printable } from '../../../src/model/words.ts';
import { More } from '../parts.tsx';
import { useFirst } from '../state.ts';

type Point = ResultSeries['points'][number];

const peakOf = ({ points }: ResultSeries): number => maxBy(points, ({ value }) => value)?.value ?? 0;
const valueText = (value: number): string => formatCount(Number(value.toPrecision(6)));
// A time without a year is in no other form, and any year serves for drawing.
const timeOf = ({ time, timeText }: Point): number => Date.parse(time ?? `2000 ${timeText} UTC`);

export function SeriesChart({ series }: { series: ResultSeries[] }): JSX.Element {
  const { shown, ...more } = useFirst(
    series.toSorted((a, b) => peakOf(b) - peakOf(a)),
    30,
  );
  const points = series.flatMap((each) => each.points).sort((a, b) => timeOf(a) - timeOf(b));
  const times = distinct(points.map(timeOf));
  const step = times.reduce((least, time, index) => Math.min(least, (times[index + 1] ?? Infinity) - time), Infinity);
  const slots = times.length > 1 ? (times.at(-1)! - times[0]!) / step + 1 : 1;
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
            <svg viewBox={`0 0 ${slots} 1`} preserveAspectRatio="none" aria-hidden="true">
              {each.points.map((point) => {
                const height = Math.max(point.value / top, 0.03) || 0;
                return (
                  <rect
                    key={timeOf(point)}
                    x={(timeOf(point) - times[0]!) / step}
                    y={1 - height}
                    width={0.9}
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
      </div>
    </div>
  );
}
