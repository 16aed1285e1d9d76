import type { Problem } from '../model/evidence.ts';
import type { FailedRun, RunsOverview, SharedReason } from '../model/report.ts';
import { formatCount, listOf, plural } from '../model/words.ts';
import { hanging, Screen, type TextOptions } from './text-layout.ts';

const INDENT = 9;
const SCREEN_LINES = 50;
/** Tried in turn until it fits on one screen. */
const BUDGETS = [
  { reasons: Infinity, runs: 6, suspects: 3 },
  { reasons: Infinity, runs: 2, suspects: 2 },
  { reasons: 9, runs: 1, suspects: 1 },
];
const EVERYTHING = { reasons: Infinity, runs: Infinity, suspects: Infinity };
const RETRIES = { likely: 'a retry is likely to help', unlikely: 'a retry is unlikely to help', unknown: '' };

export function renderRuns(
  overview: RunsOverview,
  { all = false, width = 120, colour = false }: TextOptions = {},
  problems: readonly Problem[] = [],
): string {
  const screen = new Screen(width, colour);
  let lines: string[] = [];
  for (const budget of all ? [EVERYTHING] : BUDGETS) {
    const hidden = overview.reasons.length - budget.reasons;
    lines = [
      ...screen.wrap(headline(overview), 0).map((line) => screen.paint(line, 'bold')),
      ...overview.reasons.slice(0, budget.reasons).flatMap((reason) => ['', ...block(reason, budget, screen)]),
      ...(hidden > 0 ? ['', `${plural(hidden, 'more reason')} with --all`] : []),
      ...unread(problems, all ? Infinity : 3, screen),
    ];
    if (lines.length <= SCREEN_LINES) break;
  }
  return `${lines.join('\n')}\n`;
}

function unread(problems: readonly Problem[], most: number, screen: Screen): string[] {
  const lines = problems.slice(0, most).flatMap(({ file, reason }) => screen.wrap(`${file}: ${reason}`, INDENT));
  if (problems.length > most) lines.push(`${problems.length - most} more with --all`);
  const painted = lines.map((line) => screen.paint(line));
  return lines.length > 0 ? ['', ...hanging(screen.paint('NOT READ', 'bold'), 'NOT READ'.length, painted, INDENT)] : [];
}

function headline({ payload, runs, passed, reasons, earlierPayloads }: RunsOverview): string {
  const failed = reasons.reduce((sum, reason) => sum + reason.runs.length, 0);
  const fresh = reasons.filter(({ isNew }) => isNew).length;
  const counts = `${payload ? `${payload}: ` : ''}${plural(runs, 'run')}, ${formatCount(passed)} passed`;
  if (failed === 0) return `${counts}.`;
  const alone = payload ? '; no earlier payload to compare with' : '';
  const history = earlierPayloads > 0 ? `, ${fresh} of them new` : alone;
  return `${counts}, ${formatCount(failed)} did not, for ${plural(reasons.length, 'reason')}${history}.`;
}

function block(reason: SharedReason, budget: typeof EVERYTHING, screen: Screen): string[] {
  const { title, runs, isNew, suspects } = reason;
  const facts = [reason.class, reason.component, reason.cause, RETRIES[reason.retry ?? 'unknown'], historyOf(reason)];
  const hidden = runs.length - budget.runs;
  const body = [
    ...screen.wrap(title, INDENT, budget === EVERYTHING ? Infinity : 2).map((line) => screen.paint(line, 'bold')),
    ...screen.wrap(facts.filter(Boolean).join(' · '), INDENT).map((line) => screen.paint(line, 'dim')),
    ...runs
      .slice(0, budget.runs)
      .map((run, index) =>
        screen.paint(runPhrase(run) + (hidden > 0 && index === budget.runs - 1 ? ` and ${hidden} more` : '')),
      ),
    ...(suspects ?? [])
      .slice(0, budget.suspects)
      .flatMap(({ repository, subject, url, shared }) =>
        screen
          .wrap(`suspect: ${url ?? repository} ${subject} (shares ${listOf(shared)})`, INDENT, 2)
          .map((line) => screen.paint(line, 'cyan')),
      ),
    ...(suspects?.length === 0 ? [screen.paint('No change in the changelog shares a word with it.', 'dim')] : []),
  ];
  const label = isNew ? `NEW ${runs.length}` : plural(runs.length, 'run');
  return hanging(screen.paint(label, isNew ? 'red' : 'yellow'), Math.min(label.length, INDENT - 1), body, INDENT);
}

function historyOf({ firstPayload, streak = 0, isNew, seenBefore }: SharedReason): string {
  if (!firstPayload) return '';
  const run =
    streak > 1 ? `${streak} payloads in a row, since ${firstPayload}` : `${isNew ? 'first in' : 'in'} ${firstPayload}`;
  return seenBefore ? `${run}; before that in ${seenBefore}` : run;
}

function runPhrase({ job, buildId, state, passedOnRetry }: FailedRun): string {
  return `${job}/${buildId}${state === 'aborted' ? ' (aborted)' : ''}${passedOnRetry ? ' (passed on retry)' : ''}`;
}
