// Compares a good input with a bad one: their log lines, their findings and their objects.
import { buildReport } from '../engine/report.ts';
import type { ScanOptions } from '../engine/scan/scan.ts';
import { distinct, sumBy } from '../model/collections.ts';
import type { Judged } from '../model/diagnosis.ts';
import { UsageError } from '../model/errors.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';
import { compareObjects, objectsOf } from './changes.ts';
import { compareLines } from './lines.ts';
import { programsOf } from './programs.ts';
import type { Diff, LoneFinding, SideSummary } from './result.ts';
import { readInput, sideOf, type Side } from './side.ts';

/** A file, folder, archive or URL, or only what it holds of one node. */
interface Subject {
  input: string;
  node?: string;
}

export async function diff(goodOne: Subject, badOne: Subject, options: ScanOptions = {}): Promise<Diff> {
  const isOneInput = goodOne.input === badOne.input;
  if (isOneInput && badOne.input === '-' && !badOne.node) throw new UsageError('only one side can be standard input.');
  const goodReading = await readInput(goodOne.input, options);
  const badReading = isOneInput ? goodReading : await readInput(badOne.input, options);
  const [good, bad] = [sideOf(goodReading, 0, goodOne.node), sideOf(badReading, 1, badOne.node)];
  if (isOneInput && good.node && good.node === bad.node) throw new UsageError(`both sides are the node ${good.node}.`);

  const summaries = { good: summarise(good, goodOne), bad: summarise(bad, badOne) };
  const [onlyGood, onlyBad] = [findingsOnlyIn(good, bad), findingsOnlyIn(bad, good)];
  const causes = onlyBad.filter(({ role, status }) => role === 'cause' && status !== 'recovered');
  const byFile = bad.node !== undefined || summaries.good.logs > 1 || summaries.bad.logs > 1;
  const isNoisy = byFile && bad.lines.some(({ log }) => log.origin.layout !== 'loose');
  return {
    schemaVersion: 1,
    ...summaries,
    ...compareLines(programsOf(good, byFile, []), programsOf(bad, byFile, causes), {
      isNoisy,
      sharesClock: isOneInput,
    }),
    findings: { onlyBad: describeFindings(bad, onlyBad), onlyGood: describeFindings(good, onlyGood) },
    changes: compareObjects(good, bad),
    problems: (isOneInput ? [bad] : [good, bad]).flatMap(problemsOf),
  };
}

function summarise(side: Side, { input }: Subject): SideSummary {
  const logs = distinct(side.lines.map(({ log }) => log)).length;
  const objects = objectsOf(side).size;
  if (logs + objects === 0) throw new UsageError(`${input}: it holds no log lines or objects to compare.`);
  return { input, node: side.node, logs, lines: sumBy(side.lines, ({ count }) => count), objects };
}

function problemsOf({ reading, input }: Side): Diff['problems'] {
  const once = new Map(reading.problems.map((problem) => [`${problem.file}\0${problem.reason}`, problem]));
  return [...once.values()].map(({ file, reason }) => ({ input, file, reason: cutBeforeCredential(reason) }));
}

/**
 * The findings of `own` that `other` lacks. A finding that has recovered there is no match for one that is still going
 * on here.
 */
function findingsOnlyIn(own: Side, other: Side): Judged[] {
  const isLike = (finding: Judged, twin: Judged): boolean =>
    twin.id === finding.id &&
    twin.variant === finding.variant &&
    twin.role !== 'benign' &&
    (twin.status !== 'recovered' || finding.status === 'recovered') &&
    scopeOf(twin) === scopeOf(finding);
  return own.findings.filter(
    (finding) => finding.role !== 'benign' && !other.findings.some((twin) => isLike(finding, twin)),
  );
}

function scopeOf({ entities: [first] }: Judged): string | undefined {
  return first?.kind === 'ClusterOperator' ? first.name : first?.namespace;
}

function describeFindings({ reading, input }: Side, findings: Judged[]): LoneFinding[] {
  const unlinked = findings.map((finding) => ({ ...finding, causes: [] }));
  return buildReport(reading.cluster, unlinked, [], {}).findings.map(
    ({ id, role, status, title, entities, start, evidence }) => ({
      id,
      role,
      status,
      title,
      entities,
      start,
      evidence: evidence.map((each) => ({ ...each, input })),
    }),
  );
}
