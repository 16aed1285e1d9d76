import { buildReport } from '../engine/report.ts';
import type { Judged } from '../model/diagnosis.ts';
import type { LoneFinding } from './result.ts';
import type { Side } from './side.ts';

/** The harm on one side that the other has nothing like. Harm that is over there does not match harm that lasts here. */
export function findingsOnlyIn(own: Side, other: Side): Judged[] {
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

export function describeFindings({ reading, input }: Side, findings: Judged[]): LoneFinding[] {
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
