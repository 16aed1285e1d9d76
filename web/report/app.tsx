import type { JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import type { FileSummary } from '../../src/logs/viewer-types.ts';
import { entityKey } from '../../src/model/entity.ts';
import type { Finding, Report } from '../../src/model/report.ts';
import { plural } from '../../src/model/words.ts';
import type { PageData } from '../../src/report/html-data.ts';
import { nodeShortener } from '../../src/report/node-names.ts';
import { Alerts, ApiClients, Changes, Coverage } from './context.tsx';
import { Findings, Risks, SetAside } from './findings.tsx';
import { CausalGraph } from './graph.tsx';
import { Header } from './header.tsx';
import { useAnswer } from './logs/api.ts';
import { Logs } from './logs/logs.tsx';
import { Nodes } from './nodes.tsx';
import { ObjectPanel, Objects } from './objects.tsx';
import { objectAt, Page, usePage, usePrinting, useVisit, useWindowEvent, type PageState } from './state.ts';
import { Timeline } from './timeline/timeline.tsx';
import { Verdict } from './verdict.tsx';

export function App(data: PageData): JSX.Element {
  const { served, inventory } = data;
  const report = useMemo(() => withShortNodeNames(data.report), [data]);
  const objects = useMemo(() => new Map(inventory.objects.map((each) => [entityKey(each.entity), each])), [data]);
  const findingAt = (hash: string): Finding | undefined => report.findings.find(({ key }) => `#${key}` === hash);
  const [picking, setPicking] = useState({ finding: findingAt(location.hash) });
  const pick = (finding: Finding | undefined): void => setPicking({ finding });
  const [search, setSearch] = useState('');
  const printing = usePrinting();
  const { value: files = [] } = useAnswer<FileSummary[]>(served ? 'api/files' : undefined);

  const stepping = useRef(false);
  const [visit, go] = useVisit(search, ({ hash, left }) => {
    if (left) return setSearch(left.search);
    if (findingAt(hash)) pick(findingAt(hash));
    // A search could hide what a link leads to, so it is cleared. Not for the logs or a panel, which open over the report.
    if (!stepping.current && !/^#(?:logs|object)/.test(hash)) setSearch('');
  });
  const goKeepingSearch = (hash: string): void => {
    stepping.current = true;
    go(hash);
    stepping.current = false;
  };
  const showsLogs = served && visit.hash.startsWith('#logs');
  const shownObject = objectAt(visit.hash);

  useWindowEvent('keydown', (event) => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || shownObject) return;
    const isTyping = target.matches('input, textarea');
    if (isTyping && event.key === 'Escape') target.blur();
    else if (isTyping) return;
    else if (event.key === '/') document.querySelector<HTMLElement>('#logql, #search')?.focus();
    else if (event.key === 'Escape') pick(undefined);
    else if (!showsLogs && (event.key === 'j' || event.key === 'k'))
      stepThroughFindings(picking.finding, event.key === 'j' ? 1 : -1, goKeepingSearch);
    else return;
    event.preventDefault();
  });

  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const state: PageState = {
    report,
    served,
    inventory,
    objects,
    files,
    picked: picking.finding,
    picking,
    pick,
    matches: (...texts) => words.every((word) => texts.some((text) => text?.toLowerCase().includes(word))),
    searching: words.length > 0,
    printing,
  };
  return (
    <Page.Provider value={state}>
      <Header showsLogs={showsLogs} search={search} onSearch={setSearch} />
      {showsLogs && <Logs place={new URLSearchParams(visit.hash.slice('#logs?'.length))} />}
      {/* Hidden and not removed, so that it is as it was on coming back. */}
      <ReportView hidden={showsLogs} missing={/^#f\d+$/.test(visit.hash) && !findingAt(visit.hash) ? visit.hash : ''} />
      {shownObject && <ObjectPanel about={shownObject} onClose={() => goKeepingSearch('')} />}
    </Page.Provider>
  );
}

function ReportView({ hidden, missing }: { hidden: boolean; missing: string }): JSX.Element {
  const { report, searching } = usePage();
  return (
    <main class="report" hidden={hidden}>
      {missing && (
        <p class="notice" role="alert">
          This report has no finding {missing.slice(1)}. It has {plural(report.findings.length, 'finding')}; the link
          may be from another report.
        </p>
      )}
      {!searching && <Verdict />}
      {!searching && <CausalGraph />}
      {!searching && <Timeline />}
      {searching && <Objects />}
      <Findings />
      <Risks />
      {searching && <Timeline />}
      <Nodes />
      <Alerts />
      <Changes />
      <ApiClients />
      <SetAside />
      {!searching && <Coverage />}
    </main>
  );
}

function withShortNodeNames(report: Report): Report {
  const shortened = nodeShortener(report.cluster);
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, title: shortened(finding.title) })) };
}

function stepThroughFindings(from: Finding | undefined, step: number, go: (hash: string) => void): void {
  const keys = [...document.querySelectorAll('.finding')].map(({ id }) => id);
  const key = keys[from ? keys.indexOf(from.key) + step : 0];
  if (key) go(`#${key}`);
}
