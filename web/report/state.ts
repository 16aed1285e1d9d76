import { createContext, options } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { FileSummary } from '../../src/logs/view.ts';
import type { Finding, ObjectState, Report } from '../../src/model/report.ts';
import type { Inventory } from '../../src/report/html-data.ts';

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

/** The first few of `items`, until the reader asks for all. Paper cannot be asked, so it gets all. */
export function useFirst<Item>(items: Item[], most: number): { shown: Item[]; left: number; showAll: () => void } {
  const [all, setAll] = useState(false);
  const { printing } = usePage();
  const shown = all || printing || items.length <= most + 1 ? items : items.slice(0, most);
  return { shown, left: items.length - shown.length, showAll: () => setAll(true) };
}
