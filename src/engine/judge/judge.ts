import { groupBy, maxBy, sumBy, type NonEmpty } from '../../model/collections.ts';
import type { Candidate, Judged } from '../../model/diagnosis.ts';
import { uniqueEntities } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { byStart, earliest, elapsed, latest } from '../../model/time.ts';
import type { JoinedCluster } from '../cluster/cluster.ts';
import { distinctEvidence, toCandidate } from './candidates.ts';
import { Excuser } from './excuses.ts';
import { findLinks } from './links.ts';
import { doubtRivals, joinRepeats } from './one-cause.ts';
import { rank } from './rank.ts';
import { assignRoles } from './roles.ts';

/** Runs every diagnosis, sets aside what planned work accounts for, links the rest, and ranks them all. */
export function judge(cluster: JoinedCluster): Judged[] {
  const { subsystems } = cluster.knowledge;
  const diagnoses = subsystems.flatMap((subsystem) => subsystem.diagnoses);
  const excusesById = new Map(diagnoses.map(({ id, excusedBy = [] }) => [id, excusedBy]));
  const all = diagnoses.flatMap((diagnosis) =>
    run(cluster, diagnosis.id, () => diagnosis.find(cluster).map((draft) => toCandidate(draft, diagnosis))),
  );
  const excuser = new Excuser(cluster);
  const settledBy = new Map<Judged, Activity>();
  for (const finding of all) {
    for (const subsystem of subsystems) {
      const harmless = subsystem.harmless?.(finding, cluster);
      if (!finding.harmless || (harmless && !harmless.unless)) finding.harmless = harmless;
    }
    const excuses = excusesById.get(finding.id) ?? [];
    const excused = cluster.attempt(finding.id, () => excuser.excuse(finding, excuses));
    if (excused?.settledBy) settledBy.set(finding, excused.settledBy);
    if (excused && (!finding.harmless || finding.harmless.unless)) finding.harmless = { why: excused.why };
  }
  const open = all.filter(({ harmless }) => !harmless || harmless.unless);
  if (cluster.chosen) promoteLatent(open);
  assignRoles(all, cluster.attempt('linking', () => findLinks(open, subsystems, cluster)) ?? []);
  joinRepeats(rank(open, cluster), cluster);
  doubtRivals(all);

  const findings = foldSettled(all, settledBy);
  const anomalies: Judged[] = [];
  for (const detector of subsystems.flatMap((subsystem) => subsystem.anomalies ?? [])) {
    const known = detector.isLastResort ? [...findings, ...anomalies] : findings;
    const found = run(cluster, detector.id, () =>
      detector.find(cluster, known).map((draft) => toCandidate(draft, { ...detector, canBeRoot: false })),
    );
    for (const anomaly of found)
      anomalies.push({
        ...anomaly,
        role: anomaly.harmless ? 'benign' : 'anomaly',
        benignBecause: anomaly.harmless?.why,
      });
  }
  return rank([...findings, ...anomalies], cluster);
}

function run(cluster: JoinedCluster, id: string, find: () => Candidate[]): Judged[] {
  const candidates = cluster.attempt(id, find) ?? [];
  const cited = candidates.filter(({ evidence }) => evidence.length > 0);
  if (cited.length < candidates.length)
    cluster.problems.push({ file: '', reason: `${id} made a claim without evidence` });
  return cited.map((candidate) => ({ ...candidate, role: 'symptom', causes: [], effects: [], paths: new Map() }));
}

/** If someone pastes a Service with a wrong port and nothing else is wrong, that is the cause, and not just a risk. */
function promoteLatent(findings: readonly Judged[]): void {
  if (findings.some(({ harmless, status }) => !harmless && status !== 'recovered')) return;
  for (const finding of findings) if (finding.latent !== undefined && finding.defect) finding.harmless = undefined;
}

/** An installation leaves hundreds of passing faults. Those of one kind become one finding. */
function foldSettled(findings: readonly Judged[], settledBy: ReadonlyMap<Judged, Activity>): Judged[] {
  const byActivity = groupBy(findings, (finding) => settledBy.get(finding));
  return [...byActivity].flatMap(([activity, settled]) =>
    activity ? [...groupBy(settled, ({ id }) => id).values()].map(fold) : settled,
  );
}

function fold(alike: NonEmpty<Judged>): Judged {
  const [first] = alike.sort(byStart);
  if (alike.length === 1) return first;
  const greatest = (name: string): number => Math.max(...alike.map(({ measurements }) => measurements?.[name] ?? 0));
  const names = Object.keys(first.measurements ?? {}).filter((name) => first.measurements?.[name] !== undefined);
  return {
    ...first,
    // A title may state a duration, so it is the longest finding's.
    title: `${maxBy(alike, ({ start, end }) => elapsed(start, end) ?? 0).title} (and ${alike.length - 1} more)`,
    start: earliest(alike.map(({ start }) => start)),
    end: latest(alike.map(({ end }) => end)),
    basis: alike.flatMap(({ basis }) => basis),
    entities: uniqueEntities(alike.flatMap(({ entities }) => entities)),
    evidence: distinctEvidence(alike.map(({ evidence }) => evidence[0]!)),
    measurements: {
      ...Object.fromEntries(names.map((name) => [name, greatest(name)])),
      count: sumBy(alike, ({ measurements }) => measurements?.count ?? 1),
      episodes: alike.length,
    },
  };
}
