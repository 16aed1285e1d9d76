import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { writerOf, type QueryResult } from '../../../src/logs/logql/result.ts';
import { formatCount, plural, printable } from '../../../src/model/words.ts';
import { leftHere } from '../navigation.ts';
import { fileLink, useAnswer, withParameters } from './api.ts';
import { SeriesChart } from './series.tsx';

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

/** By time where that moves on, since that costs the server least; else by counting lines. */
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
