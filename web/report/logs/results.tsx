import type { JSX } from 'preact';
import { writerOf, type QueryResult } from '../../../src/inspect/logql/result.ts';
import { plural, printable } from '../../../src/model/words.ts';
import { fileLink, useAnswer, withParameters } from './api.ts';
import { SeriesChart } from './series.tsx';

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
      {result.type === 'series' ? <SeriesChart series={result.series} /> : <Lines result={result} place={place} />}
    </>
  );
}

function Lines({ result, place }: { result: QueryResult & { type: 'lines' }; place: URLSearchParams }): JSX.Element {
  const { lines, more, sought } = result;
  const fromEnd = place.has('last');
  const edge = (fromEnd ? lines[0] : lines.at(-1))?.time;
  // The next page takes in the millisecond where this one ends, since more lines may share it.
  const onward = edge && (fromEnd ? { until: new Date(Date.parse(edge) + 1).toISOString() } : { since: edge });
  return (
    <div class="card log-card">
      <div class="toolbar">
        <span role="status">
          {more && `The ${fromEnd ? 'last' : 'first'} `}
          {plural(lines.length, 'line')}
        </span>
        {more && onward && (
          <a href={withParameters('#logs', { ...Object.fromEntries(place), ...onward })}>
            {fromEnd ? 'Earlier' : 'Later'} lines
          </a>
        )}
      </div>
      <div class="log-lines" tabIndex={0} role="group" aria-label="Matching lines">
        {lines.map((line, index) => (
          <div key={index} class={`code-line result level-${line.level}`}>
            <span class="time">{line.timeText}</span>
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

function marked(text: string, sought: string[]): (string | JSX.Element)[] {
  if (sought.length === 0) return [text];
  const literals = sought.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const parts = text.split(new RegExp(`(${literals.join('|')})`, 'i'));
  return parts.map((part, index) => (index % 2 === 1 ? <mark key={index}>{part}</mark> : part));
}
