import { gistOf } from '../../formats/error-text.ts';
import type { NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft, Judged } from '../../model/diagnosis.ts';
import { plural } from '../../model/words.ts';
import { countOf } from '../shared/episodes.ts';
import type { Account } from './account.ts';
import { alikeErrors, unexplainedHarm, unknownErrors, type ErrorLine } from './error-lines.ts';
import { vaguenessOf } from './failure-words.ts';

const MOST = 3;

export const fatalLine: AnomalyDetector = {
  id: 'anomaly/fatal-line',
  summary: 'A program died with a panic or a fatal message that no diagnosis knows.',
  component: 'Unknown',
  fix: "Search the program's source and issues for the message.",
  details:
    'In a paste it is always shown. In a bundle it is shown only beside harm that nothing explains, since healthy ' +
    'clusters hold old fatal lines too.',
  find(cluster, findings) {
    const hasHarm = unexplainedHarm(findings).some(({ status }) => status !== 'recovered');
    if (!hasHarm && !cluster.layouts.has('loose')) return [];
    const lines = unknownErrors(cluster, findings).filter(
      (line) => line.fields.fatal && (line.source.chosen || (hasHarm && bearsOnHarm(line, findings))),
    );
    // A fatal line ended its run, so the next step must ask for the previous log.
    const ended = lines.map((line) => ({ ...line, source: { ...line.source, previous: true } }));
    return alikeErrors(ended, cluster)
      .slice(-MOST)
      .map(({ alike, account }) => describe(alike, account));
  },
};

// A step that ran no test has only its own log to tell why it failed.
function bearsOnHarm({ status, source }: ErrorLine, findings: readonly Judged[]): boolean {
  if (!source.file.endsWith('build-log.txt')) return status !== 'recovered';
  return findings.some(({ variant, causes }) => variant === 'step' && causes.length === 0);
}

function describe(lines: NonEmpty<ErrorLine>, account: Account): Draft {
  const [{ source, first }] = lines;
  const { words, circumstances, evidence, entities, next } = account;
  const count = countOf(lines);
  const writer = source.file.endsWith('build-log.txt') ? 'a program in the CI step' : (account.writer ?? 'a program');
  return {
    title: `${/^panic|panicked at/.test(first.message) ? 'Panic' : 'Fatal error'} in ${writer}: ${gistOf(words, 130)}`,
    explanation: `No diagnosis knows this message${count > 1 ? `, which appears ${plural(count, 'time')}` : ''}.${circumstances} It says: ${gistOf(words, 400)}`,
    confidence: source.chosen && vaguenessOf(words) > 1 ? 'low' : 'medium',
    basis: lines,
    evidence: evidence.length > 0 ? evidence : undefined,
    entities: [...lines.map(({ subject }) => subject), ...entities],
    status: lines.some(({ status }) => status === 'active') ? 'active' : 'unknown',
    next,
  };
}
