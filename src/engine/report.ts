// Turns judged findings into the JSON contract.
import { compareText, distinct } from '../model/collections.ts';
import type { Judged, TimedChange } from '../model/diagnosis.ts';
import { reference } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import type { Relation } from '../model/graph.ts';
import type {
  About,
  Change,
  ClusterSummary,
  Defect,
  Finding,
  Hop,
  JobFailure,
  Report,
  ReportInterval,
} from '../model/report.ts';
import { formatTime, toIso } from '../model/time.ts';
import { withoutFalseFlags } from '../model/words.ts';
import { cutBeforeCredential } from '../redact/credentials.ts';
import { withoutCredentialsInText } from '../redact/search.ts';
import { changesFor } from './changes.ts';
import type { JoinedCluster } from './cluster/cluster.ts';
import { checkFilter, filterFindings, inScope, inTime, type Filter } from './filter.ts';
import { verdictOf } from './judge/rank.ts';
import { intervalsOf } from './timeline.ts';

export interface ReportOptions extends Filter {
  /** Fill the report's `timeline`. */
  timeline?: boolean;
  /** Picks the findings that are to lead. */
  chooseLead?(findings: readonly Finding[]): About;
}

type Context = NonNullable<Evidence['context']>;

const MOST_ENTITIES = 50;

export function buildReport(
  cluster: JoinedCluster,
  judged: readonly Judged[],
  inputs: string[],
  options: ReportOptions,
): Report {
  return cluster.harvest.credentials.removeFrom(assemble(cluster, judged, inputs, options));
}

function assemble(cluster: JoinedCluster, judged: readonly Judged[], inputs: string[], options: ReportOptions): Report {
  checkFilter(options, judged, cluster);
  const concluded = conclude(judged, cluster);
  const ranked = filterFindings(concluded, options, cluster);
  const keys = new Map(ranked.map((finding, index) => [finding, `f${index + 1}`]));
  const written = new Map(ranked.map((finding) => [finding, toFinding(finding, keys)]));
  const about = options.chooseLead?.([...written.values()]);
  const findings = distinct([...(about?.findings ?? []).map((key) => ranked[Number(key.slice(1)) - 1]), ...ranked]);
  const harmful = findings.filter(({ role }) => role !== 'benign');
  const summary = summarise(cluster);
  const changes = changesFor(harmful, cluster).map(toChange);
  const timeline = options.timeline ? timelineOf(cluster, options) : undefined;
  const notUnderstood = cluster.knowledge.subsystems.flatMap((each) => each.notUnderstood?.(cluster, judged) ?? []);
  const problems = new Map(
    cluster.problems.map(({ file, reason }) => [`${file}\0${reason}`, { file, reason: safe(reason) }]),
  );
  return {
    schemaVersion: 1,
    verdict: verdictOf(
      findings,
      cluster.recognised,
      cluster.problems.every(({ hidesNothing }) => hidesNothing),
    ),
    inputs,
    cluster: summary,
    ...(about && { about }),
    findings: findings.map((finding) => written.get(finding)!),
    changes,
    ...(timeline && { timeline }),
    coverage: {
      files: cluster.harvest.files,
      bytes: cluster.harvest.bytes,
      checked: checkedIn(cluster),
      problems: [...problems].sort(([a], [b]) => compareText(a, b)).map(([, problem]) => problem),
      notGathered: distinct([
        ...cluster.knowledge.subsystems.flatMap((each) => each.notGathered?.(cluster) ?? []),
        ...harmful.flatMap(({ missing = [] }) => missing),
      ]).map(safe),
      ...(notUnderstood.length > 0 && { notUnderstood }),
      ...(findings.length < concluded.length && { filteredOut: countHarmful(concluded) - harmful.length }),
    },
  };
}

function conclude(judged: readonly Judged[], cluster: JoinedCluster): readonly Judged[] {
  return cluster.knowledge.subsystems.reduce(
    (ranked, each) => cluster.attempt('the conclusion', () => each.conclude?.(ranked, cluster)) ?? ranked,
    judged,
  );
}

const CHECKED_KINDS = ['Node', 'ClusterOperator', 'Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'Service'];

function checkedIn(cluster: JoinedCluster): Record<string, number> {
  const counts: [string, number][] = [
    ...CHECKED_KINDS.map((kind): [string, number] => [kind, cluster.all(kind).length]),
    ['Event', cluster.events().length],
    ['Log', cluster.logs.length],
    ['Series', cluster.series.length],
  ];
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

function countHarmful(findings: readonly Judged[]): number {
  return findings.filter(({ role }) => role !== 'benign').length;
}

function toFinding(finding: Judged, keys: ReadonlyMap<Judged, string>): Finding {
  const { id, role, status, confidence, component, variant, start, end, knownBugs, benignBecause } = finding;
  const { defect } = finding;
  const paths = finding.causes.flatMap((cause) => {
    const hops = finding.paths.get(cause)?.map(toHop);
    return hops ? [{ cause: keys.get(cause)!, hops }] : [];
  });
  const measured = Object.entries(finding.measurements ?? {}).filter((each): each is [string, number] =>
    Number.isFinite(each[1]),
  );
  return {
    key: keys.get(finding)!,
    id,
    role,
    status,
    confidence,
    title: safe(finding.title),
    explanation: safe(finding.explanation),
    component,
    ...(variant && { variant }),
    entities: finding.entities.filter(({ name }) => name !== '').slice(0, MOST_ENTITIES),
    start: toIso(start),
    end: status === 'active' ? null : toIso(end),
    ...(start !== undefined && toIso(start) === null && { startText: formatTime(start, true) }),
    causedBy: finding.causes.map((cause) => keys.get(cause)!).sort((a, b) => a.length - b.length || compareText(a, b)),
    ...(paths.length > 0 && { paths }),
    ...(defect && { defect: safeDefect(defect) }),
    ...(role === 'benign' && finding.latent !== undefined && { latent: true as const }),
    measurements: Object.fromEntries(measured),
    ...(finding.charts?.length && { charts: finding.charts.map((chart) => ({ ...chart, label: safe(chart.label) })) }),
    evidence: finding.evidence.map(safeEvidence).filter(({ text }) => text),
    next: (finding.next ?? []).map(({ command, why }) => ({ command: safeCommand(command), why: safe(why) })),
    ...(role !== 'benign' && finding.fix && { fix: finding.fix }),
    ...(benignBecause && { benignBecause: safe(benignBecause) }),
    ...(knownBugs?.length && { knownBugs: knownBugs.map((bug) => ({ ...bug, title: safe(bug.title) })) }),
    ...(finding.failure && { failure: toFailure(finding.failure) }),
  };
}

function toFailure({ class: kind, retry, reason, step }: JobFailure): JobFailure {
  return { class: kind, retry, reason: safe(reason), ...(step && { step }) };
}

function toHop(relation: Relation): Hop {
  const { type, from, to, basis } = relation;
  return { type, from, to, basis, evidence: safeEvidence(relation.cite()) };
}

function safeDefect({ type, object, ...texts }: Defect): Defect {
  const stated = Object.entries(texts).flatMap(([key, text]) =>
    text === undefined ? [] : [[key, key === 'remedy' ? safeCommand(text) : safe(text)]],
  );
  return { type, object: reference(object), ...Object.fromEntries(stated) } as Defect;
}

export function safeCommand(command: string): string {
  return safe(withoutFalseFlags(command));
}

export function safe(text: string): string {
  const cut = cutBeforeCredential(text);
  return cut === text ? text : `${cut}…`;
}

export function safeEvidence({ input, file, line, text, match, context }: Evidence): Evidence {
  const around = context && { context: safeContext(context, text) };
  const shown = cutBeforeCredential(text).trimEnd();
  return { input, file, line, text: shown, ...(match && match[1] <= shown.length && { match }), ...around };
}

// The lines are cleaned together, since a value can stand on the line below the name that marks it as secret.
function safeContext({ before, after, ...rest }: Context, cited: string): Context {
  const text = [...before, cited, ...after].join('\n');
  const lines = withoutCredentialsInText(text).split('\n');
  return { before: lines.slice(0, before.length), after: lines.slice(before.length + 1), ...rest };
}

function summarise(cluster: JoinedCluster): ClusterSummary {
  const parts = cluster.knowledge.subsystems.map((each) =>
    cluster.attempt('the summary', () => each.summary?.(cluster)),
  );
  const known = [...parts.flatMap((part) => Object.entries(part ?? {})), ['gatheredAt', toIso(cluster.gatheredAt)]];
  const summary: ClusterSummary = Object.fromEntries(
    known.filter(([, value]) => value !== undefined && value !== null),
  );
  for (const alert of summary.alerts?.active ?? []) alert.message &&= safe(alert.message);
  return summary;
}

function toChange({ time, entity, description, by, fields, source, involved, cite }: TimedChange): Change {
  return {
    time: toIso(time)!,
    entity,
    description: safe(description),
    ...(source && { source }),
    ...(involved && { involved }),
    ...(by && { by: safe(by) }),
    ...(fields && {
      fields: fields.map(({ field, value, was }) => ({
        field,
        ...(value && { value: safe(value) }),
        ...(was && { was: safe(was) }),
      })),
    }),
    evidence: safeEvidence(cite()),
  };
}

function timelineOf(cluster: JoinedCluster, filter: Filter): ReportInterval[] {
  return intervalsOf(cluster)
    .filter((each) => toIso(each.start) !== null && inTime(each, filter) && inScope([each.entity], filter, cluster))
    .map(({ lane, entity, state, level, start, end, evidence }) => ({
      lane,
      entity,
      state: safe(state),
      level,
      start: toIso(start)!,
      end: toIso(end),
      ...(evidence && { evidence: safeEvidence(evidence) }),
    }));
}
