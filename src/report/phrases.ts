// Wording that the text, Markdown and JUnit reports share.
import { append, distinct, groupBy, type NonEmpty } from '../model/collections.ts';
import { qualifiedName, type Entity } from '../model/entity.ts';
import type { Evidence } from '../model/evidence.ts';
import type {
  ApiClient,
  Change,
  ChildRun,
  ClusterSummary,
  Defect,
  Finding,
  JobFailure,
  KnownBug,
  NextStep,
  Report,
} from '../model/report.ts';
import { formatDuration, minutes } from '../model/time.ts';
import { formatCount, listOf, plural } from '../model/words.ts';

export const SEPARATOR = ' · ';

export function identityLine({
  distribution,
  version,
  platform,
  networkType,
  installedAt,
  gatheredAt,
  job,
}: ClusterSummary): string {
  const age = installedAt && gatheredAt ? Date.parse(gatheredAt) - Date.parse(installedAt) : undefined;
  return joined(
    job?.name && `${job.name}${job.buildId ? ` #${job.buildId}` : ''}`,
    job?.payload,
    version ? `${distribution ?? 'Kubernetes'} ${version}` : distribution,
    platform === 'None' ? 'no platform integration' : platform,
    networkType,
    age !== undefined && age > 0 && `installed ${formatDuration(Math.round(age / 60_000) * 60_000)} before`,
    gatheredAt && `gathered ${gatheredAt.slice(0, 16).replace('T', ' ')} UTC`,
  );
}

export function stateLine({ nodes, operators, etcd, alerts, job }: ClusterSummary): string {
  const unavailable = operators?.unavailable ? `, ${operators.unavailable} unavailable` : '';
  return joined(
    nodes && `${nodes.filter(({ ready }) => ready).length}/${nodes.length} nodes Ready`,
    operators && `operators: ${operators.degraded} Degraded${unavailable}, ${operators.progressing} Progressing`,
    etcd && `etcd ${etcd.healthy}/${etcd.members}`,
    alerts && `alerts: ${alerts.firing} firing, ${alerts.pending} pending`,
    job &&
      `${job.result ? `job ${job.result.toLowerCase()}: ` : ''}${plural(job.failedTests, 'failed test')}, ${plural(job.flakedTests, 'flake')}`,
  );
}

function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(SEPARATOR);
}

export function verdictLine(report: Report): string {
  const { problems, filteredOut } = report.coverage;
  if (report.runs)
    return `${plural(report.runs.runs, 'CI run')}; those that did not pass have ${plural(report.runs.reasons.length, 'reason')}.`;
  // A problem without a file is a limit of the analyser, such as more matches than it keeps.
  const gap = problems.some(({ file }) => file) ? 'could not be read' : 'was read but not weighed';
  const unread = problems.length > 0 && report.verdict !== 'fault' ? ` Part of the input ${gap}.` : '';
  const outside = filteredOut ? ` Outside the filter: ${plural(filteredOut, 'finding')} of harm.` : '';
  return verdictSentence(report) + aboutSentence(report) + unread + outside;
}

function aboutSentence({ about }: Report): string {
  if (!about) return '';
  const subject = objectPhrase(about.entity);
  if (about.findings.length > 0) return ` What harms ${subject} comes first.`;
  const path = { sound: 'is sound', broken: 'has a broken hop', unknown: 'could not all be checked' }[about.state];
  return ` No finding harms ${subject}, and its path ${path}; \`faultline why\` shows it.`;
}

function verdictSentence({ verdict, findings, coverage, cluster }: Report): string {
  const [lead] = findings;
  if (lead?.failure && lead.role !== 'benign') return failureSentence(lead.failure, lead.component);
  const roots = rootsOf(findings);
  const causes = roots.filter(({ role, status }) => role === 'cause' && status !== 'recovered');
  switch (verdict) {
    case 'fault':
      if (causes.length < 2) return 'Fault found.';
      if (crowdsOf(causes).length > 0)
        return `Fault: ${plural(causes.length, 'cause')}, many of them alike. The input does not show what they share.`;
      return `Fault: ${causes.length} ${shareSymptoms(causes, findings) ? 'possible' : 'independent'} causes.`;
    case 'inconclusive':
      return roots.some(({ status }) => status !== 'recovered') || coverage.problems.length === 0
        ? 'Inconclusive: there is harm, and the input does not show its cause.'
        : 'Inconclusive: no present fault in what was read.';
    case 'recovered':
      return `Healthy now; ${plural(roots.length, 'earlier episode')}.`;
    case 'healthy':
      return coverage.filteredOut
        ? 'No fault in what was looked at.'
        : 'Healthy: nothing in the input points at a fault.';
    default:
      if (cluster.apiClients) return "No evidence of the cluster's state: audit logs show only requests.";
      return 'No evidence: nothing in the input was recognised as coming from a cluster.';
  }
}

const FAILURE_CLASSES: Record<JobFailure['class'], string> = {
  infrastructure: 'An infrastructure failure',
  install: 'An install failure',
  upgrade: 'An upgrade failure',
  'test-harness': 'A failure of the test harness',
  product: 'A product failure',
  unknown: 'A failure of unknown class',
};
const RETRIES: Record<JobFailure['retry'], string> = {
  likely: 'A retry is likely to help.',
  unlikely: 'A retry is unlikely to help.',
  unknown: 'The input does not show whether a retry would help.',
};

export function failureSentence({ class: kind, retry, step }: JobFailure, component: string): string {
  return `${FAILURE_CLASSES[kind]} (${component})${step ? ` in step ${step}` : ''}. ${RETRIES[retry]}`;
}

function shareSymptoms(causes: readonly Finding[], findings: readonly Finding[]): boolean {
  const keys = new Set(causes.map(({ key }) => key));
  return findings.some(({ causedBy }) => causedBy.filter((key) => keys.has(key)).length > 1);
}

/** The findings that are not benign and that nothing explains, in rank order. */
export function rootsOf(findings: readonly Finding[]): Finding[] {
  return findings.filter(({ role, causedBy }) => role !== 'benign' && causedBy.length === 0);
}

const SMALLEST_CROWD = 10;

/** Roots of one kind that go on, where they are too many to read. Listed singly, they would hide every other. */
export function crowdsOf(roots: readonly Finding[]): NonEmpty<Finding>[] {
  const open = roots.filter(({ status }) => status !== 'recovered');
  const kinds = groupBy(open, ({ role, id, variant, defect }) => `${role} ${id} ${variant} ${defect?.type}`);
  return [...kinds.values()].filter(({ length }) => length >= SMALLEST_CROWD);
}

/** The roots, with only the first of each crowd. */
export function leadingRoots(findings: readonly Finding[]): Finding[] {
  const roots = rootsOf(findings);
  const repeats = new Set(crowdsOf(roots).flatMap((crowd) => crowd.slice(1)));
  return roots.filter((root) => !repeats.has(root));
}

/** `40 of workload/crash-loop in shop and tools; all began at 10:00:00.` */
export function crowdPhrase(crowd: NonEmpty<Finding>, { gatheredAt }: ClusterSummary): string {
  const namespaces = distinct(crowd.flatMap(({ entities }) => entities.map(({ namespace }) => namespace)));
  const where = namespaces.length > 0 ? ` in ${listOf(namespaces)}` : '';
  const what = `${formatCount(crowd.length)} of ${crowd[0].id}${where}`;
  const starts = crowd.flatMap(({ start }) => start ?? []).sort();
  if (starts.length < crowd.length) return `${what}.`;
  const [first, last] = [starts[0]!, starts.at(-1)!];
  const spread = Date.parse(last) - Date.parse(first);
  const when = spread < 1000 ? 'at' : `within ${formatDuration(spread)} of`;
  const advice = spread <= minutes(15) ? ' Look for a change or an outage at that time.' : '';
  return `${what}; all began ${when} ${clockText(first, gatheredAt)}.${advice}`;
}

export interface Branch {
  finding: Finding;
  depth: number;
  /** Others of the same kind under the same parent, which a short report only counts. */
  alike: Finding[];
}

const knownEffects = new WeakMap<readonly Finding[], Map<string, NonEmpty<number>>>();

/** By a finding's key, the places of its effects in `findings`. */
function effectPlaces(findings: readonly Finding[]): Map<string, NonEmpty<number>> {
  let places = knownEffects.get(findings);
  if (!places) {
    knownEffects.set(findings, (places = new Map()));
    for (const [place, { causedBy }] of findings.entries()) for (const key of causedBy) append(places, key, place);
  }
  return places;
}

/** What follows from `root`, depth first. A finding with several causes is listed once. */
export function consequences(root: Finding, findings: readonly Finding[], foldAlike: boolean): Branch[] {
  const seen = new Set([root]);
  const below = (parents: Finding[], depth: number): Branch[] => {
    const places = distinct(parents.flatMap(({ key }) => effectPlaces(findings).get(key) ?? [])).sort((a, b) => a - b);
    const effects = places.map((place) => findings[place]!).filter((each) => !seen.has(each));
    for (const effect of effects) seen.add(effect);
    return [...groupBy(effects, (effect) => (foldAlike ? effect.id : effect.key)).values()].flatMap((group) => [
      { finding: group[0], depth, alike: group.slice(1) },
      ...below(group, depth + 1),
    ]);
  };
  return below([root], 0);
}

/** `since 06:23:01`, `13:09:13–13:32:40, over`; the date is added where it is not that of the gathering. */
export function whenPhrase({ start, end, startText, status }: Finding, { gatheredAt }: ClusterSummary): string {
  const from = start ? clockText(start, gatheredAt) : startText;
  if (!from) return status === 'recovered' ? 'over' : '';
  if (status === 'active') return `since ${from}`;
  const until = end && start && end.slice(0, 19) !== start.slice(0, 19) ? `–${clockText(end, start)}` : '';
  return `${from}${until}${status === 'recovered' ? ', over' : ''}`;
}

export function clockText(iso: string, sameDayAs: string | undefined): string {
  return iso.slice(0, 10) === sameDayAs?.slice(0, 10) ? iso.slice(11, 19) : iso.slice(0, 19).replace('T', ' ');
}

export function locationOf({ input, file, line }: Evidence, { inputs }: Pick<Report, 'inputs'>): string {
  const name = inputs[input] ?? '';
  const needsInput = inputs.length > 1 && !name.endsWith(file);
  return `${needsInput ? `${name.replace(/\/$/, '')}/` : ''}${file}:${line}`;
}

export function objectPhrase(object: Entity): string {
  return `${object.kind} ${qualifiedName(object)}`;
}

/** The parts of a defect that are known, each with its label. */
export function defectFacts({ object, field, found, expected }: Defect): [label: string, value: string][] {
  const facts: [string, string | undefined][] = [
    ['Change', `${objectPhrase(object)}${field ? ` at ${field}` : ''}`],
    ['Found', found],
    ['Expected', expected],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

/** `Route shop/web → routes Service shop/web → selects Pod shop/web-0`, for the way to each cause. */
export function pathPhrases({ paths = [] }: Finding): string[] {
  return paths.map(({ hops }) =>
    [
      objectPhrase(hops[0]!.from),
      ...hops.map(({ type, to, basis }) => `${type}${basis === 'guessed' ? ' (by its name)' : ''} ${objectPhrase(to)}`),
    ].join(' → '),
  );
}

export function riskPhrase({ title, benignBecause = '' }: Finding): string {
  return `${title}. ${benignBecause}`.trim();
}

/** What a report with no present harm rests on, and what its input cannot show. */
export function checkedPhrase({ verdict, coverage: { checked = {} } }: Report): string | undefined {
  const nouns: Record<string, string> = {
    ClusterOperator: 'operator',
    Node: 'node',
    Pod: 'pod',
    Event: 'event',
    Log: 'log',
  };
  const counts = Object.entries(checked).map(([kind, count]) =>
    kind === 'Series' ? plural(count, 'series', 'series') : plural(count, nouns[kind] ?? kind),
  );
  if ((verdict !== 'healthy' && verdict !== 'recovered') || counts.length === 0) return undefined;
  if (checked.Series) return `${listOf(counts, Infinity)}.`;
  return `${listOf(counts, Infinity)}. This cannot show slowness${checked.Log ? '' : ', nor, without logs, failing calls'}.`;
}

export function changePhrase({ description, by }: Change): string {
  return by ? `${description} by ${by}` : description;
}

export function clientPhrase({ name, requests, sharePercent, peakPerMinute, mostly }: ApiClient): string {
  return `${name}: ${plural(requests, 'request')} (${sharePercent}%), up to ${formatCount(peakPerMinute)} a minute, mostly ${mostly}`;
}

/** `TargetDown ×3 (warning)`, the gravest first. */
export function firingPhrases({ alerts }: ClusterSummary): string[] {
  const firing = (alerts?.active ?? []).filter(({ state }) => state === 'firing');
  return [...groupBy(firing, ({ name }) => name)].map(([name, [{ severity }, ...more]]) => {
    const isSerious = severity === 'warning' || severity === 'critical';
    return `${name}${more.length > 0 ? ` ×${more.length + 1}` : ''}${isSerious ? ` (${severity})` : ''}`;
  });
}

export function childPhrase({ job, buildId, failedTests, reason }: ChildRun): string {
  return `${job}/${buildId}: ${reason ?? plural(failedTests, 'failed test')}`;
}

export function bugPhrase({ title, fixedIn, hasFix }: KnownBug): string {
  const here = hasFix === undefined ? '' : `; this version ${hasFix ? 'has' : 'lacks'} the fix`;
  return `Resembles "${title}"${fixedIn ? `, fixed in ${fixedIn}${here}` : ''}`;
}

/** The leading findings' steps: each one's first, then each one's second, and so on. */
export function nextSteps(findings: readonly Finding[]): NextStep[] {
  const roots = leadingRoots(findings);
  const open = roots.filter(({ status }) => status !== 'recovered');
  const leading = (open.length > 0 ? open : roots).slice(0, 3);
  const steps = [0, 1, 2, 3].flatMap((turn) => distinct(leading.map(({ next }) => next[turn])));
  return [...new Map(steps.map((step) => [step.command, step])).values()];
}

/**
 * The lines that no diagnosis understood. They are left out when a cause was found, since they would only distract from
 * it.
 */
export function notUnderstoodPhrases({ verdict, coverage }: Report): string[] {
  const byFile = groupBy(verdict === 'fault' ? [] : (coverage.notUnderstood ?? []), ({ file }) => file);
  return [...byFile].map(([file, ranges]) => {
    const lines = ranges.map(({ from, to }) => (from === to ? from : `${from}–${to}`)).join(', ');
    return `${file}:${lines}: output in no known form, which was only searched for errors`;
  });
}
