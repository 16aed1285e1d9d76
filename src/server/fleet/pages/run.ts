// A stored run's report, with the way back to the fleet and to Prow.
import { html } from 'hono/html';
import type { CiRun } from '../../../fleet/run.ts';
import { minuteOf } from '../../../fleet/wording.ts';
import { unescapeXml } from '../../../formats/junit.ts';
import type { Evidence } from '../../../model/evidence.ts';
import type { Report } from '../../../model/report.ts';
import { failure, jobLink, layout, outsideLink, type Html } from './layout.ts';

export async function runPage(run: CiRun, stored: Report, render: (report: Report) => string): Promise<string> {
  const prow = outsideLink(run.url, 'Prow');
  const links = await html`<nav aria-label="Fleet">
    <p>
      &nbsp; <a href="/">Search</a> · <a href="/causes">Causes</a> · ${jobLink(run.job)} #${run.buildId}:
      <strong>${run.state}</strong>, ${minuteOf(run.finished)} UTC ${prow && html`· ${prow}`}
    </p>
  </nav>`;
  return render(forReading(stored, run)).replace('<body>', (tag) => `${tag}${links}`);
}

export function missingRunPage(job: string, buildId: string): Html {
  return layout(
    'Causes',
    'No such run',
    html`${failure(`No run ${buildId} of ${job} is stored; it may have been pruned.`)}
      <p>The job's other runs: ${jobLink(job)}</p>`,
  );
}

/** Reports that were stored by earlier versions can call a run that did not pass healthy. */
function forReading(report: Report, { state }: CiRun): Report {
  const findings = report.findings.map((finding) => ({ ...finding, evidence: finding.evidence.map(decoded) }));
  const isHiding = state !== 'success' && (report.verdict === 'healthy' || report.verdict === 'recovered');
  return { ...report, findings, verdict: isHiding ? 'inconclusive' : report.verdict };
}

/** A citation is verbatim so that it can be found in its file. Here there is no file, so XML's escapes only hinder. */
function decoded(evidence: Evidence): Evidence {
  const { file, text, match } = evidence;
  if (!file.endsWith('.xml')) return evidence;
  const moved = (position: number): number => unescapeXml(text.slice(0, position)).length;
  return { ...evidence, text: unescapeXml(text), match: match && [moved(match[0]), moved(match[1])] };
}
