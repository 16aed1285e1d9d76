import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { FilePage } from '../../../src/logs/viewer-types.ts';
import { formatCount, printable } from '../../../src/model/words.ts';
import { fileLink, useAnswer, withParameters } from './api.ts';

const PAGE_LINES = 1000;
const AROUND_MS = 2000;

/** One log as it is on disk, a page at a time. `line` is the one to show and mark, or 0. */
export function FileView({ input, path, line }: { input: number; path: string; line: number }): JSX.Element {
  const [first, setFirst] = useState(Math.max(line - PAGE_LINES / 2, 1));
  const {
    value: page,
    error,
    loading,
  } = useAnswer<FilePage>(withParameters('api/file', { input, path, first, count: PAGE_LINES }));
  const lines = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    lines.current?.scrollTo(0, 0);
    lines.current?.querySelector('.cited')?.scrollIntoView({ block: 'center' });
    // The link that led here is gone, and with it the focus.
    if (line > 0 && !document.activeElement?.closest('.logs')) lines.current?.focus();
  }, [page]);
  if (error)
    return (
      <pre class="query-error" role="alert">
        {error}
      </pre>
    );
  if (!page) return <p role="status">Reading…</p>;

  const lastPage = Math.max(page.total - PAGE_LINES + 1, 1);
  const moves = {
    First: 1,
    Earlier: Math.max(first - PAGE_LINES, 1),
    Later: Math.min(first + PAGE_LINES, Math.max(lastPage, first)),
    Last: Math.max(lastPage, first),
  };
  const moment = page.lines.find(({ number }) => number === line)?.time;
  return (
    <div class="card log-card" aria-busy={loading}>
      <div class="toolbar">
        <span class="path" title={path}>
          <bdi>{printable(path)}</bdi>
        </span>
        {moment && (
          <a href={everythingAround(Date.parse(moment), `${input}:${line}:${path}`)}>All logs around line {line}</a>
        )}
        <span role="status">
          {formatCount(page.lines[0]?.number ?? 0)}–{formatCount(page.lines.at(-1)?.number ?? 0)} of{' '}
          {formatCount(page.total)}
        </span>
        {Object.entries(moves).map(([name, to]) => (
          <button key={name} type="button" disabled={to === first} onClick={() => setFirst(to)}>
            {name}
          </button>
        ))}
      </div>
      <div class="log-lines" ref={lines} tabIndex={0} role="group" aria-label="Lines of the log">
        {page.lines.map(({ number, text, level }) => (
          <div key={number} class={`code-line level-${level} ${number === line ? 'cited' : ''}`}>
            <a class="number" tabIndex={number === line ? 0 : -1} href={fileLink(input, path, number)}>
              {number}
            </a>
            <code>{printable(text)}</code>
          </div>
        ))}
      </div>
    </div>
  );
}

function everythingAround(time: number, mark: string): string {
  const [since, until] = [time - AROUND_MS, time + AROUND_MS].map((each) => new Date(each).toISOString());
  return withParameters('#logs', { query: '{}', since, until, mark });
}
