// What every part of the page can read and change.
import { createContext, options } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { FileSummary } from '../../src/logs/viewer-types.ts';
import { entity, type Entity } from '../../src/model/entity.ts';
import type { Finding, ObjectState, Report } from '../../src/model/report.ts';
import type { Inventory } from '../../src/report/html-data.ts';
import { withParameters } from './logs/api.ts';

export interface PageState {
  report: Report;
  served: boolean;
  inventory: Inventory;
  /** The inventory's, by `entityKey`. */
  objects: Map<string, ObjectState>;
  /** The logs that the server can show; none in a saved page. */
  files: FileSummary[];
  picked: Finding | undefined;
  /** New at each pick, even of the same finding. */
  picking: object;
  /** Highlights a finding across the page, without moving to it. */
  pick: (finding: Finding | undefined) => void;
  /** Whether these texts hold every word of the search. */
  matches: (...texts: (string | undefined)[]) => boolean;
  searching: boolean;
  printing: boolean;
}

export const Page = createContext<PageState>(undefined as never);

export function usePage(): PageState {
  return useContext(Page);
}

/** Calls the latest `listener` for each such event on the window. */
export function useWindowEvent<Name extends keyof WindowEventMap>(
  name: Name,
  listener: (event: WindowEventMap[Name]) => void,
): void {
  useLayoutEffect(() => {
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  });
}

/** Whether the page is being printed. The browser does not wait for a change, so this one is drawn at once. */
export function usePrinting(): boolean {
  const [printing, setPrinting] = useState(false);
  useWindowEvent('beforeprint', () => {
    options.debounceRendering = (draw) => draw();
    setPrinting(true);
    options.debounceRendering = undefined;
  });
  useWindowEvent('afterprint', () => setPrinting(false));
  return printing;
}

/** The first few of `items`, until the reader asks for all. A printed page gets all. */
export function useFirst<Item>(items: Item[], most: number): { shown: Item[]; left: number; showAll: () => void } {
  const [all, setAll] = useState(false);
  const { printing } = usePage();
  const shown = all || printing || items.length <= most + 1 ? items : items.slice(0, most);
  return { shown, left: items.length - shown.length, showAll: () => setAll(true) };
}

// Moving about by the address's fragment. What the reader had on the screen is kept with each entry of the history.

export interface Left {
  search: string;
  scroll: number;
  /** Of the list of lines, in the Logs view. */
  listScroll: number;
}

/** An object, so that following the same link twice moves there twice. */
export interface Visit {
  hash: string;
  /** Set on coming back. */
  left?: Left;
}

export function leftHere(): Left | undefined {
  return (history.state as Left | null) ?? undefined;
}

export function objectLink({ kind, name, namespace }: Entity): string {
  return withParameters('#object', { kind, namespace, name });
}

export function objectAt(hash: string): Entity | undefined {
  if (!hash.startsWith('#object?')) return undefined;
  const place = new URLSearchParams(hash.slice('#object?'.length));
  return entity(place.get('kind') ?? '', place.get('name') ?? '', place.get('namespace') ?? undefined);
}

/** `onVisit` is called for each move but the first. `go` moves without a new entry in the history. */
export function useVisit(search: string, onVisit: (visit: Visit) => void): [visit: Visit, go: (hash: string) => void] {
  const [visit, setVisit] = useState<Visit>({ hash: location.hash });
  const follow = (next: Visit): void => {
    setVisit(next);
    onVisit(next);
  };
  useWindowEvent('hashchange', () => follow({ hash: location.hash, left: leftHere() }));
  useWindowEvent('click', ({ target }) => {
    const hash = (target as Element).closest('a')?.getAttribute('href');
    if (!hash?.startsWith('#')) return;
    const listScroll = document.querySelector('.log-lines')?.scrollTop ?? 0;
    history.replaceState({ search, scroll: scrollY, listScroll } satisfies Left, '');
    if (hash === location.hash) follow({ hash });
  });
  useLayoutEffect(() => (visit.left ? scrollTo(0, visit.left.scroll) : reveal(visit.hash)), [visit]);
  // The browser's own jump to the fragment, as loading ends, drops a focus that was set before it.
  useWindowEvent('load', () => void setTimeout(() => reveal(location.hash)));
  const go = (hash: string): void => {
    history.replaceState(null, '', hash || location.pathname + location.search);
    follow({ hash });
  };
  return [visit, go];
}

function reveal(hash: string): void {
  const target = document.getElementById(hash.slice(1));
  if (target instanceof HTMLDetailsElement) {
    target.open = true;
    target.querySelector('summary')!.focus({ preventScroll: true });
  }
  target?.scrollIntoView();
}
