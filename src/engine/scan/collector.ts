// The collector is not the cluster: what it failed to get is a gap in the input, and no finding.
import { collectorErrorIn, sortCollectorError } from '../../formats/collector-error.ts';
import { groupBy } from '../../model/collections.ts';
import { stringAt } from '../../model/json.ts';
import type { PastedLine, Source } from '../../model/observation.ts';
import type { Origin } from '../../model/origin.ts';
import { plural, printable, shorten } from '../../model/words.ts';
import type { ScanContext } from './context.ts';
import type { Harvest } from './harvest.ts';

const quoted = (text: string): string => printable(shorten(text.trim(), 300));
const FAILS = /\b(?:error|fail|forbidden|unauthorized|refused|timeout|timed out|deadline)/i;

/** For a support bundle's `*-errors` files and must-gather's own log. */
export function reportCollectorErrors(text: string, source: Source, scan: ScanContext): void {
  const isLog = source.file.endsWith('.logs');
  const messages = isLog
    ? (text.match(/skipping gathering \S+ due to error: [^,\n]*|\bError from server.*|error: gather .*/g) ?? [])
    : text.split('\n');
  const gaps = messages.filter((message) => FAILS.test(message) && sortCollectorError(message) !== 'absent');
  if (gaps[0]) scan.problem(source, `the collector failed to get ${plural(gaps.length, 'item')}: ${quoted(gaps[0])}`);
}

/** In a survey a script ran every command blindly. A person who pastes such an error is asking about it. */
export function setAsideClientErrors(harvest: Harvest): void {
  const setAside = new Set<Source>();
  const asked = harvest.pastes.flat().filter(({ source }) => source.loose && !source.chosen && source.command);
  const gaps: PastedLine[] = [];
  for (const [source, lines] of groupBy(asked, ({ source }) => source)) {
    if (!ASKS.test(source.command ?? '') || !lines.every(({ text }) => collectorErrorIn(text))) continue;
    const errors = lines.map(({ text }) => collectorErrorIn(text));
    if (errors.some((error) => error !== 'absent')) gaps.push(lines[0]);
    // That the cluster did not answer is also a sign of how it is.
    if (!errors.includes('failed')) setAside.add(source);
  }
  for (const [file, [first, ...others]] of groupBy(gaps, ({ source }) => source.file)) {
    const more = others.length > 0 ? `, and so did ${plural(others.length, 'other')}` : '';
    harvest.problems.push({
      file,
      reason: `line ${first.cite().line}: a command failed${more}: ${quoted(first.text)}`,
    });
  }
  if (setAside.size === 0) return;
  const isKept = ({ source }: { source: Source }): boolean => !setAside.has(source);
  harvest.logs = harvest.logs.filter(isKept);
  harvest.pastes = harvest.pastes.map((lines) => lines.filter(isKept)).filter((lines) => lines.length > 0);
}

const ASKS = /\b(?:kubectl|oc)\b.*\b(?:get|describe|logs|top)\b/;

/** must-gather writes a log, if only an empty one, beside each pod that has a folder of its own. */
export class ExpectedLogs {
  private readonly folders = new Map<string, Source>();
  private readonly logged = new Set<string>();

  note({ layout, pod, content }: Origin, source: Source): void {
    if (layout !== 'must-gather' || !pod) return;
    const key = `${source.input}/${source.namespace ?? ''}/${pod}`;
    if (content === 'log') this.logged.add(key);
    else this.folders.set(key, source);
  }

  reportMissing({ values, problems }: Harvest): void {
    const missing = new Map([...this.folders].filter(([key]) => !this.logged.has(key)));
    if (missing.size === 0) return;
    const running = values.flatMap(({ source, located: { value } }) => {
      const key = [source.input, stringAt(value, 'metadata', 'namespace'), stringAt(value, 'metadata', 'name')].join(
        '/',
      );
      return stringAt(value, 'kind') === 'Pod' && stringAt(value, 'status', 'phase') === 'Running'
        ? (missing.get(key) ?? [])
        : [];
    });
    const files = [...new Set(running.map(({ file }) => file))].sort();
    const others = files.length > 1 ? ` and ${plural(files.length - 1, 'other')}` : '';
    if (files[0]) problems.push({ file: files[0], reason: `the gather holds no log of this running pod${others}.` });
  }
}
