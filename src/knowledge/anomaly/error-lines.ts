// The error lines that no finding accounts for.
import { lineTemplate } from '../../formats/template.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation, PastedLine } from '../../model/observation.ts';
import { errorLine } from '../../model/signal.ts';
import { accountOf, type Account } from './account.ts';
import { linesOfFailedCommands } from './failed-command.ts';
import { SAYS_NOTHING } from './failure-words.ts';
import { ENDS_A_REQUEST, whyRoutine } from './routine-errors.ts';
import { traceAt, wordsOf, type StackTrace } from './telling-line.ts';

export type ErrorLine = Observation<{ template: string; fatal: boolean; known: boolean }>;

export function unknownErrors(cluster: Cluster, findings: readonly Judged[]): ErrorLine[] {
  const cited = new Set(
    [...findings.flatMap(({ evidence }) => evidence), ...linesOfFailedCommands(cluster).map((line) => line.cite())].map(
      ({ input, file, line }) => `${input}/${file}:${line}`,
    ),
  );
  const isCited = ({ input, file, line }: Evidence): boolean => cited.has(`${input}/${file}:${line}`);
  const used = new Set(findings.flatMap(({ basis }) => basis.map(({ first }) => first.message)));
  const errors = cluster.observations(errorLine).filter(({ source, first, fields }) => {
    if (source.flake || source.hearsay || SAYS_NOTHING.test(first.message) || used.has(first.message)) return false;
    // In a paste a routine error is kept, to be set aside with its reason. One that ended the program is not routine.
    if (source.chosen ? ENDS_A_REQUEST.test(first.message) && fields.fatal : whyRoutine(first.message)) return false;
    // A known message that no diagnosis reported is still kept in a paste, since it is what the person asks about.
    if (fields.known && !source.chosen && !fields.fatal) return false;
    if (!source.chosen && !fields.fatal) return true;
    return !isCited(first.evidence[0]);
  });
  return oneForEachTrace(errors, isCited, cluster);
}

/** A pasted error's own line and the lines around it; undefined for one from a long log. */
export function placeInPaste(
  { last }: Pick<ErrorLine, 'last'>,
  cluster: Cluster,
): { lines: PastedLine[]; index: number } | undefined {
  const [{ input, file, line }] = last.evidence;
  return cluster.derive(pastedByLine).get(`${input}/${file}:${line}`);
}

function pastedByLine(cluster: Cluster): Map<string, { lines: PastedLine[]; index: number }> {
  const places = cluster.pastes
    .filter(([first]) => first?.source.chosen)
    .flatMap((lines) => lines.map((_, index) => ({ lines, index })));
  return new Map(
    places.map((place) => {
      const { input, file, line } = place.lines[place.index]!.cite();
      return [`${input}/${file}:${line}`, place];
    }),
  );
}

/** The trace that each pasted error is part of. A wrapper and its causes share one. */
function tracesByLine(cluster: Cluster): Map<PastedLine, StackTrace> {
  const places = cluster
    .observations(errorLine)
    .flatMap(({ first, last }) => [first, last].flatMap((each) => placeInPaste({ last: each }, cluster) ?? []));
  const traces = new Map<PastedLine, StackTrace>();
  for (const { lines, index } of places.sort((a, b) => a.index - b.index)) {
    if (traces.has(lines[index]!)) continue;
    const trace = traceAt(lines, index);
    for (const line of trace.lines) traces.set(line, trace);
  }
  return traces;
}

/** Whether a line is logged as an error, or is part of such a line's trace. */
export function isInTrace(line: PastedLine, cluster: Cluster): boolean {
  return cluster.derive(tracesByLine).has(line);
}

export function traceOf(error: ErrorLine, cluster: Cluster): StackTrace | undefined {
  const place = error.source.chosen ? placeInPaste(error, cluster) : undefined;
  return place && cluster.derive(tracesByLine).get(place.lines[place.index]!);
}

/** One error for each trace: a fatal one if it has any. A trace whose reason a finding cites has none. */
function oneForEachTrace(errors: ErrorLine[], isCited: (line: Evidence) => boolean, cluster: Cluster): ErrorLine[] {
  return [...groupBy(errors, (error) => traceOf(error, cluster) ?? error).values()].flatMap((alike) => {
    const telling = traceOf(alike[0], cluster)?.telling;
    if (telling && isCited(telling.cite())) return [];
    const fatal = alike.filter(({ fields }) => fields.fatal);
    return fatal.find(({ last }) => last.evidence[0].line === telling?.cite().line) ?? fatal[0] ?? alike[0];
  });
}

/** Groups errors that differ only in their numbers and names, and says what is known of each group. */
export function alikeErrors(errors: ErrorLine[], cluster: Cluster): { alike: NonEmpty<ErrorLine>; account: Account }[] {
  const templateOf = (error: ErrorLine): string => {
    const trace = traceOf(error, cluster);
    return trace ? lineTemplate(wordsOf(trace.telling)) : error.fields.template;
  };
  return [...groupBy(errors, templateOf).values()].map((alike) => ({
    alike,
    account: accountOf(alike[0], alike[0].first.message, traceOf(alike[0], cluster), cluster),
  }));
}

/** The findings that show harm which has no known cause, in no order. */
export function unexplainedHarm(findings: readonly Judged[]): Judged[] {
  return findings.filter(
    ({ role, causes, confidence }) =>
      causes.length === 0 && (role === 'symptom' || (role === 'cause' && confidence !== 'high')),
  );
}
