import { gistOf, ownWords } from '../../formats/error-text.ts';
import { parseLogLine } from '../../formats/log-line.ts';
import { voiceOf } from '../../formats/paste/prose.ts';
import { lineTemplate } from '../../formats/template.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, isNonEmpty, maxBy, type NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft, Judged } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { PastedLine } from '../../model/observation.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { client } from '../shared/commands.ts';
import { accountOf } from './account.ts';
import { accountedFor, complaintsIn, hasFirmReason, showsHarm, showsPlannedWork } from './context.ts';
import { isInTrace } from './error-lines.ts';
import { STATUS_LINE, TYPING_MISTAKE } from './failed-command.ts';
import { complains, FailureLevel, failureLevelOf, vaguenessOf } from './failure-words.ts';
import { isInNoKnownForm } from './not-understood.ts';
import { whyRoutine } from './routine-errors.ts';
import { isMendedLater, isStackFrame, traceAt, wordsOf } from './telling-line.ts';

const MOST_LINES = 2000;
const SHORT_PASTE_LINES = 40;
const ENDING_LINES = 5;
const MOST_CITED = 6;
const OF_A_CLUSTER =
  /\b(?:pods?|nodes?|cluster|namespace|container|kubelet|operator|replicas?|deployment|volume|etcd)\b/i;
const ALL_IS_WELL =
  /\b(?:success\w*|succeeded|completed?|created|configured|healthy|ready|running|passed|started|accepted|opened|ok|done|rolled out)\b|^(?!Waiting)[A-Z][a-z]+ing /i;
// It has several words. A setting or a lone value is never quoted, since it may be a credential.
const READS_AS_MESSAGE = /[a-z] \S+ \S+ [a-z]/;
const WAITS = /^\W*(?:still )?(?:waiting (?:for|on|to)|retrying)\b|\bnot yet\b|\bwill retry\b/i;
const LONG_WAIT_MS = minutes(5);
const UNIT_EXITED = /^\S+\.service: (?:Main|Control) process exited/;

/** A line that reports a failure, and where it stands in its paste. */
interface Suspect {
  line: PastedLine;
  lines: readonly PastedLine[];
  index: number;
  failure: number;
}

export const unknownMessage: AnomalyDetector = {
  id: 'anomaly/unknown-message',
  summary: 'A paste reports trouble in words that no diagnosis knows, and no firm cause was found in it.',
  component: 'Unknown',
  fix: "Mend what the message names; search its program's source for it if that is not plain.",
  details:
    "It takes what is not logged as an error: a warning, the text of a condition or an event, a shell's complaint, a " +
    "failed unit, a failed request in an access log, an error quoted in a sentence, and last the writer's own " +
    'complaint. Routine warnings, and errors that the same writer later reports success for, are set aside.',
  isLastResort: true,
  find(cluster, findings) {
    if (!cluster.chosen || hasFirmReason(findings) || showsPlannedWork(findings)) return [];
    // A test's failure has its own reason, and what passing tests print is no evidence.
    if (findings.some(({ failure }) => failure)) return [];
    const pastes = textsOf(cluster);
    const suspects = pastes.flatMap((lines) => suspectsIn(lines, findings, cluster));
    if (isNonEmpty(suspects)) return [describeSuspects(suspects, findings, cluster)];
    if (findings.length > 0) return [];
    const routine = pastes.flatMap(routineWarningsIn).slice(0, 1);
    if (isNonEmpty(routine))
      return [
        { ...describeSuspects(routine, findings, cluster), harmless: { why: whyRoutine(routine[0].line.text)! } },
      ];
    const complaints = complaintsIn(cluster);
    if (isNonEmpty(complaints)) return [describeComplaint(complaints, cluster)];
    const unknown = cluster.recognised ? [] : bareStatementsIn([...pastes.flat(), ...cluster.remarks]);
    return isNonEmpty(unknown) ? [describeSuspects(unknown, findings, cluster)] : [];
  },
};

/** The lines of each paste, and the ending of each log that was too long to keep. */
function textsOf({ pastes, logs }: Cluster): PastedLine[][] {
  const pasted = new Set(pastes.map(([first]) => `${first?.source.input}/${first?.source.file}`));
  const endings = logs
    .filter(({ source }) => !pasted.has(`${source.input}/${source.file}`))
    .map((log) =>
      log
        .tail()
        .slice(-ENDING_LINES)
        .map((cited) => ({ text: cited.text, source: log.source, cite: () => cited })),
    );
  return [...pastes.map((lines) => lines.slice(-MOST_LINES)), ...endings];
}

// The more findings there are already, the more plainly an unknown line must report a failure to count.
function suspectsIn(lines: readonly PastedLine[], findings: readonly Judged[], cluster: Cluster): Suspect[] {
  const isAlone = findings.length === 0;
  const isAskedAbout = isAlone && (!cluster.recognised || complaintsIn(cluster).length > 0);
  const hasHarm = showsHarm(findings);
  const isShort = lines.length <= SHORT_PASTE_LINES;
  const isAccountedFor = accountedFor(findings);
  const told = new Set(lines.filter((line) => isAccountedFor(line.cite())).map((line) => lineTemplate(wordsOf(line))));
  return lines.flatMap((line, index) => {
    const { level } = parseLogLine(line.text);
    const words = wordsOf(line);
    // Other detectors have handled the answers to a person's commands, and what is logged as an error.
    if (!isAskedAbout && (TYPING_MISTAKE.test(line.text) || STATUS_LINE.test(words))) return [];
    if (isStackFrame(words) || whyRoutine(words) || isAnsweredLater(lines, index)) return [];
    if (!isAlone && (line.source.hearsay || level === 'error' || isInTrace(line, cluster))) return [];
    if (!isShort && !isAskedAbout && index < lines.length - ENDING_LINES) return [];
    const failure = failureLevelAt(lines, index, isAskedAbout || (isShort && hasHarm));
    const isLastWord = index === lines.length - 1 && (hasHarm || findings.every(({ id }) => id.startsWith('anomaly/')));
    const least =
      isAskedAbout || (isShort && (isAlone ? level === 'warning' : isLastWord))
        ? FailureLevel.mild
        : FailureLevel.plain;
    if (failure < least || told.has(lineTemplate(words)) || isMendedLater(lines, index)) return [];
    // Beside harm that is reported already, only a reason adds anything.
    return hasHarm && vaguenessOf(ownWords(words)) > 0 ? [] : { line, lines, index, failure };
  });
}

function isAnsweredLater(lines: readonly PastedLine[], index: number): boolean {
  return STATUS_LINE.test(lines[index]!.text) && lines.slice(index + 1).some(({ text }) => STATUS_LINE.test(text));
}

function failureLevelAt(lines: readonly PastedLine[], index: number, isAskedAbout: boolean): number {
  const line = lines[index]!;
  const { level } = parseLogLine(line.text);
  const words = wordsOf(line);
  const failure = failureLevelOf(words);
  // A person's own sentence may tell of what is past or feared, unless it quotes a program.
  if (line.source.hearsay && /^[A-Z].*[.?!]$/.test(words) && !/["`]|: /.test(words) && !complains(words))
    return OF_A_CLUSTER.test(words) ? Math.min(failure, FailureLevel.mild) : FailureLevel.none;
  if (index === lines.length - 1 && WAITS.test(words) && hasWaitedLong(lines)) return FailureLevel.plain;
  if (index === lines.length - 1 && WAITS.test(words) && !level) return Math.max(failure, FailureLevel.mild);
  if (isLastBeforeExit(lines, index)) return Math.max(failure, FailureLevel.plain);
  if (level === 'warning' && !ALL_IS_WELL.test(words)) return Math.max(failure, FailureLevel.mild);
  if (level !== 'info' && level !== 'debug') return failure;
  // Controllers log at info level what they will retry, so it counts only as the last line, or if nothing else was
  // found.
  const isUnsettled = isAskedAbout || (lines.length <= SHORT_PASTE_LINES && index === lines.length - 1);
  return failure === FailureLevel.plain && isUnsettled && level === 'info' ? FailureLevel.plain : FailureLevel.none;
}

/** Whether the last line has been repeated for minutes, or many times where there is no clock. */
function hasWaitedLong(lines: readonly PastedLine[]): boolean {
  const last = lines.at(-1)!;
  const template = lineTemplate(wordsOf(last));
  const alike = lines.slice(-SHORT_PASTE_LINES).filter((line) => lineTemplate(wordsOf(line)) === template);
  const waited = elapsed(alike[0]!.time, last.time);
  return waited === undefined ? alike.length >= ENDING_LINES : alike.length > 2 && waited >= LONG_WAIT_MS;
}

/** What a service wrote just before systemd saw it exit is its reason, in whatever words. */
function isLastBeforeExit(lines: readonly PastedLine[], index: number): boolean {
  const [line, next] = [lines[index]!, lines[index + 1]];
  if (!next || !UNIT_EXITED.test(wordsOf(next)) || /^\++ /.test(wordsOf(line))) return false;
  return line.source.unit !== 'systemd' && parseLogLine(line.text).level !== 'info';
}

/**
 * A few lines about a cluster that report neither success nor failure. Someone pasted them for a reason, so they count.
 */
function bareStatementsIn(lines: readonly PastedLine[]): Suspect[] {
  if (lines.length > ENDING_LINES || lines.some((line) => ALL_IS_WELL.test(wordsOf(line)))) return [];
  return lines.flatMap((line, index) =>
    (isInNoKnownForm(line) ? OF_A_CLUSTER.test(line.text) : isUnlevelledInJournal(line)) &&
    voiceOf(line.text) !== 'person' &&
    !line.source.command &&
    READS_AS_MESSAGE.test(line.text)
      ? { line, lines, index, failure: FailureLevel.none }
      : [],
  );
}

function isUnlevelledInJournal({ text }: PastedLine): boolean {
  const { program, level } = parseLogLine(text);
  return program !== undefined && !program.startsWith('systemd') && level === undefined;
}

function routineWarningsIn(lines: readonly PastedLine[]): Suspect[] {
  return lines.flatMap((line, index) =>
    whyRoutine(line.text) &&
    (parseLogLine(line.text).level === 'warning' || failureLevelOf(wordsOf(line)) > FailureLevel.none)
      ? { line, lines, index, failure: FailureLevel.mild }
      : [],
  );
}

// Ranks a reason above a summary, a program's words above a person's, and plain words of failure above mild ones.
function weightOf({ line, failure }: Suspect): number {
  const isNotice = parseLogLine(line.text).level !== undefined;
  const vagueness = vaguenessOf(ownWords(wordsOf(line)));
  // Breaks a tie: a sentence tells more than a word or two.
  const length = Math.min(wordsOf(line).split(' ').length, 8) / 100;
  return length + 3 * failure - 2 * vagueness - 4 * Number(line.source.hearsay === true) - Number(isNotice) / 2;
}

function describeSuspects(suspects: NonEmpty<Suspect>, findings: readonly Judged[], cluster: Cluster): Draft {
  const { line, lines, index } = maxBy(suspects, weightOf);
  const { source, time } = line;
  const pod = source.pod ? entity('Pod', source.pod, source.namespace) : undefined;
  const account = accountOf({ source, pod, node: source.node }, line.text, traceAt(lines, index), cluster);
  const { words, writer, circumstances, entities, evidence, next } = account;
  const others = suspects.toSorted((a, b) => weightOf(b) - weightOf(a)).map((each) => each.line);
  const unlike = [...new Map(others.toReversed().map((each) => [lineTemplate(wordsOf(each)), each])).values()];
  const gist = gistOf(words, 130);
  return {
    title: writer && !gist.includes(`${writer}:`) ? `${writer} says: ${gist}` : gist,
    explanation: `No diagnosis knows this message.${circumstances} It says: ${gistOf(words, 400)}`,
    // If the only error so far is a summary such as "exit status 1", this line is probably its reason.
    confidence: findings.some(isOnlySummary) ? 'medium' : 'low',
    chosen: true,
    start: time,
    entities,
    evidence: [
      ...evidence,
      ...distinct(others.filter((each) => unlike.includes(each))).map((each) => each.cite()),
    ].slice(0, MOST_CITED),
    next,
  };
}

function isOnlySummary({ role, basis }: Judged): boolean {
  return role === 'anomaly' && basis.length > 0 && basis.every(({ first }) => vaguenessOf(ownWords(first.message)) > 1);
}

function describeComplaint(complaints: NonEmpty<PastedLine>, cluster: Cluster): Draft {
  // The output that was pasted with it is cited too, since it may well hold the reason.
  const shown = cluster.pastes.flat().filter(({ source, text }) => !source.hearsay && READS_AS_MESSAGE.test(text));
  const [{ text }] = complaints;
  return {
    title: `The writer reports: ${shorten(text, 130)}`,
    explanation: `${cluster.recognised || shown.length > 0 ? 'No output in the input is known to show this or its reason' : 'The input has no output of a program to check this against'}.`,
    confidence: 'low',
    chosen: true,
    evidence: [...complaints.slice(0, 2), ...shown.slice(2 - MOST_CITED)].map((line) => line.cite()),
    next: [
      { command: 'faultline analyze --live', why: 'looks for it in the running cluster' },
      {
        command: `${client(cluster)} get events -A --field-selector type=Warning`,
        why: 'shows what the cluster itself reports',
      },
    ],
  };
}
