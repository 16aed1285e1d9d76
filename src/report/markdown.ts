import type { Evidence } from '../model/evidence.ts';
import type { Defect, Finding, Report } from '../model/report.ts';
import { plural } from '../model/words.ts';
import { markdown } from './markup.ts';
import * as say from './phrases.ts';
import { sparkline } from './sparkline.ts';

// Bug trackers refuse very long comments.
const MOST_IN_FULL = 8;
const MOST_LISTED = 30;
const MOST_EVIDENCE = 4;

const { escape, verbatim: fenced, link } = markdown;

/** A report to paste into a bug. With `all`, every finding is given in full. */
export function renderMarkdown(report: Report, { all = false }: { all?: boolean } = {}): string {
  const { cluster, findings, changes, coverage } = report;
  const roots = say.leadingRoots(findings);
  const crowds = say.crowdsOf(say.rootsOf(findings)).map((crowd) => escape(say.crowdPhrase(crowd, cluster)));
  const inFull = all ? findings : roots.slice(0, MOST_IN_FULL);
  const benign = all ? [] : findings.filter(({ role, latent }) => role === 'benign' && !latent);
  const risks = all ? [] : findings.filter(({ latent }) => latent);
  const most = all ? Infinity : MOST_LISTED;
  const steps = say.nextSteps(findings).map(({ command, why }) => `${escape(why)}:\n\n${fenced([command], 'sh')}`);
  const blocks = [
    `## ${escape(say.verdictLine(report))}`,
    [say.identityLine(cluster), say.stateLine(cluster)].filter(Boolean).map(escape).join('  \n'),
    ...inFull.flatMap((finding) => findingBlocks(finding, report, all)),
    ...section('Many alike', bullets(crowds, most)),
    ...section(
      'Also found',
      bullets(
        (all ? [] : roots.slice(MOST_IN_FULL)).map(({ role, title }) => `${role}: ${escape(title)}`),
        most,
      ),
    ),
    ...section('Next', steps.join('\n\n')),
    ...section(
      'Changed just before',
      bullets(
        changes.map((change) => `${say.clockText(change.time, undefined)} ${escape(say.changePhrase(change))}`),
        most,
      ),
    ),
    ...section('Firing alerts', escape(say.firingPhrases(cluster).join(', '))),
    ...section('Busiest API clients', bullets((cluster.apiClients ?? []).map(say.clientPhrase).map(escape), most)),
    ...section('Risks', bullets(risks.map(say.riskPhrase).map(escape), most)),
    ...section(
      'Expected',
      bullets(
        benign.map(({ title, benignBecause = '' }) => escape(`${title}. ${benignBecause}`)),
        most,
      ),
    ),
    ...section('Checked', escape(say.checkedPhrase(report) ?? '')),
    ...section('Not parsed', bullets(say.notUnderstoodPhrases(report).map(escape), most)),
    ...section('Not gathered', bullets(coverage.notGathered.map(escape), most)),
    ...section(
      'Not read',
      bullets(
        coverage.problems.map(({ file, reason }) => escape(file ? `${file}: ${reason}` : reason)),
        most,
      ),
    ),
    `faultline read ${plural(coverage.files, 'file')} of ${escape(report.inputs.join(', '))}. Times are UTC.`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function findingBlocks(finding: Finding, report: Report, all: boolean): string[] {
  const { role, id, title, explanation, benignBecause = '', component, confidence, fix, knownBugs = [] } = finding;
  const when = (each: Finding): string => say.whenPhrase(each, report.cluster);
  const cite = (evidence: Evidence): string[] => [say.locationOf(evidence, report), `  ${evidence.text}`];
  const branches = finding.causedBy.length === 0 ? say.consequences(finding, report.findings, !all) : [];
  const tree = branches.map(({ finding: effect, depth, alike }) => {
    const notes = [when(effect), alike.length > 0 ? `and ${alike.length} more` : ''].filter(Boolean).join('; ');
    return `${'  '.repeat(depth)}- ${escape(effect.title)}${notes ? ` (${notes})` : ''}`;
  });
  return [
    `### ${role[0]!.toUpperCase()}${role.slice(1)}: ${escape(title)}`,
    escape([id, component, `${confidence} confidence`, when(finding)].filter(Boolean).join(' · ')),
    escape(`${explanation} ${benignBecause}`),
    finding.charts ? fenced(finding.charts.map(sparkline), 'text') : '',
    ...(finding.defect ? defectBlocks(finding.defect) : []),
    fenced(finding.evidence.slice(0, all ? undefined : MOST_EVIDENCE).flatMap(cite), 'text'),
    tree.length > 0 ? `What followed:\n\n${tree.join('\n')}` : '',
    role === 'cause' && fix ? `**Usual fix:** ${escape(fix)}` : '',
    ...knownBugs.map((bug) => `${escape(say.bugPhrase(bug))}: ${link(bug.url)}`),
  ];
}

function defectBlocks(defect: Defect): string[] {
  const facts = say.defectFacts(defect).map(([label, value]) => `**${label}:** ${escape(value)}`);
  return [bullets(facts, Infinity), defect.remedy ? fenced([defect.remedy], 'sh') : ''];
}

function section(heading: string, body: string): string[] {
  return body ? [`### ${heading}`, body] : [];
}

function bullets(items: string[], most: number): string {
  const shown = items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : items;
  return shown.map((item) => `- ${item}`).join('\n');
}
