import { gistOf, ownWords } from '../../formats/error-text.ts';
import { parseLogLine } from '../../formats/log-line.ts';
import type { Cluster } from '../../model/cluster.ts';
import { lastOf, type NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft } from '../../model/diagnosis.ts';
import type { Log, PastedLine } from '../../model/observation.ts';
import { elapsed } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { countOf } from '../shared/episodes.ts';
import type { Account } from './account.ts';
import { complaintsIn, hasFirmReason, isPaste } from './context.ts';
import { alikeErrors, placeInPaste, traceOf, unknownErrors, type ErrorLine } from './error-lines.ts';
import { vaguenessOf } from './failure-words.ts';
import { whyRoutine } from './routine-errors.ts';
import { isMendedLater } from './telling-line.ts';

const MOST = 3;
// In a paste this short, the person chose the errors on purpose.
const SHORT_PASTE_LINES = 40;
const REPEATS = 3;
const FEWEST_GOING_ON = 10;
const MOST_LOOKED_AT = 100;

export const unknownError: AnomalyDetector = {
  id: 'anomaly/unknown-error',
  summary: 'A paste holds an error that no diagnosis knows, and no cause was found.',
  component: 'Unknown',
  fix: "Search the program's source and issues for the message, or teach it to faultline with --rules.",
  details:
    'It counts as harm in a short paste, when it repeats until the end, or beside other harm. It is benign if it is a ' +
    'routine one, if its writer later reports success, or if a long log goes on without it.',
  find(cluster, findings) {
    if (!isPaste(cluster) || hasFirmReason(findings)) return [];
    const hasHarm = findings.some(({ role }) => role !== 'benign');
    const errors = unknownErrors(cluster, findings).filter(({ source, fields }) => source.chosen && !fields.fatal);
    const weighed = alikeErrors(errors, cluster).map(({ alike, account }) => ({
      alike,
      account,
      vagueness: vaguenessOf(ownWords(account.words)),
      lasts: isLastWord(alike, cluster),
      why: whyHarmless(alike, account.words, hasHarm, cluster),
    }));
    return weighed
      .filter(({ vagueness }) => vagueness < 2 || !hasHarm)
      .sort(
        (a, b) =>
          Number(!b.why) - Number(!a.why) ||
          a.vagueness - b.vagueness ||
          Number(b.lasts) - Number(a.lasts) ||
          countOf(b.alike) - countOf(a.alike),
      )
      .slice(0, MOST)
      .map(({ alike, account, vagueness, lasts, why }, rank) => ({
        ...describe(alike, account, why),
        confidence: rank === 0 && !why && vagueness < 2 && (lasts || weighed.length > 1) ? 'medium' : 'low',
      }));
  },
};

function logOf({ source }: ErrorLine, cluster: Cluster): Log | undefined {
  return cluster.logs.find(
    (log) =>
      log.source.file === source.file && log.source.command === source.command && log.source.node === source.node,
  );
}

function isLastWord(alike: NonEmpty<ErrorLine>, cluster: Cluster): boolean {
  const last = lastOf(alike);
  const log = logOf(last, cluster);
  // A long log keeps only the first line of a template, and the time of its last.
  if (countOf(alike) >= REPEATS && elapsed(last.end, log?.end) === 0) return true;
  const ending = log?.tail().slice(countOf(alike) >= REPEATS ? -5 : -2) ?? [];
  return ending.some(({ line }) => line === last.last.evidence[0].line);
}

function whyHarmless(
  alike: NonEmpty<ErrorLine>,
  words: string,
  hasHarm: boolean,
  cluster: Cluster,
): string | undefined {
  const last = lastOf(alike);
  const routine = whyRoutine(words);
  if (routine || hasHarm) return routine;
  const place = placeInPaste(last, cluster);
  if (place && isMendedLater(place.lines, place.index)) return 'The same program later reports success.';
  const isLong = (logOf(last, cluster)?.lines ?? 0) > SHORT_PASTE_LINES;
  if (!isLong || isLastWord(alike, cluster) || complaintsIn(cluster).length > 0) return undefined;
  // Only ordinary log records show that the program went on; a stack trace, a usage text or more errors do not.
  const end = (place?.index ?? 0) + (traceOf(last, cluster)?.lines.length ?? 1);
  const after = place?.lines.slice(end, end + MOST_LOOKED_AT);
  return !after || after.filter(isOrdinaryRecord).length >= FEWEST_GOING_ON ? 'The log goes on without it.' : undefined;
}

function isOrdinaryRecord({ text }: PastedLine): boolean {
  const { level, time } = parseLogLine(text);
  return level ? level === 'info' || level === 'debug' : time !== undefined;
}

function describe(lines: NonEmpty<ErrorLine>, account: Account, why: string | undefined): Omit<Draft, 'confidence'> {
  const { words, writer = 'a program', circumstances, evidence, entities, next } = account;
  return {
    title: `Error in ${writer}: ${gistOf(words, 130)}`,
    explanation: `${whyRoutine(words) ? 'It' : 'No diagnosis knows it. It'} appears ${plural(countOf(lines), 'time')}.${circumstances} It says: ${gistOf(words, 400)}`,
    basis: lines,
    evidence: evidence.length > 0 ? evidence : undefined,
    entities: [...lines.map(({ subject }) => subject), ...entities],
    harmless: why ? { why } : undefined,
    next,
  };
}
