import { groupBy, type NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft } from '../../model/diagnosis.ts';
import { plural } from '../../model/words.ts';
import { countOf } from '../common/episodes.ts';
import { gistOf, unknownErrors, writerOf, type ErrorLine } from './unknown-errors.ts';

const MOST = 3;
// A person who pastes this little chose the errors in it.
const SHORT_PASTE_LINES = 40;
const REPEATS = 3;

export const unknownError: AnomalyDetector = {
  id: 'anomaly/unknown-error',
  summary: 'A paste holds an error that no diagnosis knows, and no cause was found.',
  component: 'Unknown',
  fix: "Search the program's source and issues for the message, or teach it to faultline with --rules.",
  details:
    'It counts as harm when it is in the last lines of a short paste, repeats until the end, or stands beside other ' +
    'harm. An error that the program went on from is listed as benign.',
  find(cluster, findings) {
    if (
      !cluster.layouts.has('loose') ||
      findings.some(({ role, confidence }) => role === 'cause' && confidence === 'high')
    )
      return [];
    if (!cluster.recognised && findings.length === 0) return [];
    const hasHarm = findings.some(({ role }) => role !== 'benign');
    const errors = unknownErrors(cluster, findings).filter(({ source, fields }) => source.excerpt && !fields.fatal);
    const logOf = ({ source }: ErrorLine) =>
      cluster.logs.find(
        (log) =>
          log.source.file === source.file && log.source.command === source.command && log.source.node === source.node,
      );
    const isLastWord = (alike: NonEmpty<ErrorLine>): boolean => {
      const last = alike.at(-1)!;
      const log = logOf(last);
      const reach = countOf(alike) >= REPEATS ? 5 : Number((log?.lines ?? 0) <= SHORT_PASTE_LINES) * 2;
      return reach > 0 && (log?.tail().slice(-reach) ?? []).some(({ line }) => line === last.last.evidence[0].line);
    };
    return [...groupBy(errors, ({ fields }) => fields.template).values()]
      .map((alike) => ({ alike, lasts: isLastWord(alike) }))
      .sort((a, b) => Number(b.lasts) - Number(a.lasts) || countOf(b.alike) - countOf(a.alike))
      .slice(0, MOST)
      .map(({ alike, lasts }) => describe(alike, lasts, hasHarm));
  },
};

function describe(lines: NonEmpty<ErrorLine>, lasts: boolean, hasHarm: boolean): Draft {
  const [first] = lines;
  const count = countOf(lines);
  return {
    title: `Error in ${writerOf(first)}: ${gistOf(first, 110)}`,
    explanation: `No diagnosis knows this message${count > 1 ? `, which appears ${plural(count, 'time')}` : ''}. It says: ${gistOf(first, 300)}`,
    confidence: lasts ? 'medium' : 'low',
    basis: lines,
    harmless:
      lasts || hasHarm ? undefined : { why: 'The program went on, and nothing in the input shows harm from it.' },
    next: [
      {
        command: 'faultline analyze MUST_GATHER_OR_WHOLE_LOG',
        why: 'with more around it, the error can be tied to a pod, a node and a time',
      },
    ],
  };
}
