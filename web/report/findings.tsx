import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { entityKey } from '../../src/model/entity.ts';
import type { Finding, KnownBug } from '../../src/model/report.ts';
import { plural } from '../../src/model/words.ts';
import { bugPhrase, pathPhrases, whenPhrase } from '../../src/report/phrases.ts';
import {
  Citation,
  Command,
  CopyButton,
  DefectFacts,
  EntityName,
  MeasureChart,
  More,
  RoleTag,
  Section,
} from './parts.tsx';
import { useFirst, usePage } from './state.ts';
import { measurementText, searchableText } from './words.ts';

function useFindings(): Finding[] {
  const { report, matches } = usePage();
  return report.findings.filter((finding) => matches(...searchableText(finding)));
}

export function Findings(): JSX.Element | null {
  const { report, searching } = usePage();
  const all = useFindings();
  const findings = all.filter(({ role }) => role !== 'benign');
  const counts = (['cause', 'anomaly', 'symptom'] as const).flatMap((role) => {
    const { length } = findings.filter((finding) => finding.role === role);
    return length > 0 ? plural(length, role, role === 'anomaly' ? 'anomalies' : undefined) : [];
  });
  return (
    <>
      <p role="status" class="search-status">
        {searching && `${all.length} of ${plural(report.findings.length, 'finding')} match.`}
      </p>
      {findings.length > 0 && (
        <Section id="findings" title="Findings" note={counts.join(', ')}>
          <FindingList findings={findings} most={30} />
        </Section>
      )}
    </>
  );
}

export function Risks(): JSX.Element | null {
  const findings = useFindings().filter(({ latent }) => latent);
  if (findings.length === 0) return null;
  return (
    <Section id="risks" title="Risks" note={`${plural(findings.length, 'defect')} that no harm has reached yet`}>
      <FindingList findings={findings} most={6} />
    </Section>
  );
}

export function SetAside(): JSX.Element | null {
  const findings = useFindings().filter(({ role, latent }) => role === 'benign' && !latent);
  if (findings.length === 0) return null;
  return (
    <Section
      id="set-aside"
      title="Set aside"
      note={`${plural(findings.length, 'finding')} that may look alarming, and why not to worry`}
    >
      <FindingList findings={findings} most={6} />
    </Section>
  );
}

function FindingList({ findings, most }: { findings: Finding[]; most: number }): JSX.Element {
  const { picked, searching } = usePage();
  // The picked finding is always shown, and so is the one after it, where the key `j` leads.
  const pickedAt = picked ? findings.indexOf(picked) : -1;
  const { shown, ...more } = useFirst(findings, searching ? Infinity : Math.max(most, pickedAt + 2));
  return (
    <div class="card findings">
      {shown.map((finding) => (
        <FindingRow key={finding.key} finding={finding} />
      ))}
      <More {...more} />
    </div>
  );
}

function FindingRow({ finding }: { finding: Finding }): JSX.Element {
  const { report, picked, pick, printing } = usePage();
  const [opened, setOpened] = useState(finding === report.findings[0] && finding.role !== 'benign');
  const open = opened || (printing && finding.role !== 'benign');
  return (
    <details
      id={finding.key}
      class={`finding ${finding.role} ${picked === finding ? 'picked' : ''}`}
      open={open}
      onToggle={({ currentTarget }) => printing || setOpened(currentTarget.open)}
    >
      <summary onClick={() => open || pick(finding)}>
        {finding.role !== 'benign' && <RoleTag finding={finding} />}
        <span class="finding-title">
          {finding.title}
          {finding.benignBecause && <span class="because">{finding.benignBecause}</span>}
        </span>
        <span class="when">{whenPhrase(finding, report.cluster)}</span>
      </summary>
      {open && <FindingBody finding={finding} />}
    </details>
  );
}

function FindingBody({ finding }: { finding: Finding }): JSX.Element {
  const { report, pick } = usePage();
  const { findings } = report;
  const { key, id, variant, status, confidence, component, measurements, evidence, next, fix, knownBugs } = finding;
  const facts = [
    ['status', status],
    ['confidence', confidence],
    ...Object.entries(measurements).map(([name, value]) => measurementText(name, value)),
    ['component', component],
  ];
  return (
    <div class="finding-body">
      <p class="explanation">{finding.explanation}</p>
      <dl class="facts">
        {facts.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Part title="Metrics">
        {finding.charts?.map((chart) => (
          <MeasureChart key={chart.label} chart={chart} />
        ))}
      </Part>
      <Part title="Defect">{finding.defect && <DefectFacts defect={finding.defect} />}</Part>
      <Part title="Caused by">{links(findings.filter((other) => finding.causedBy.includes(other.key)))}</Part>
      <Part title="Path">
        {pathPhrases(finding).map((path) => (
          <p key={path}>{path}</p>
        ))}
      </Part>
      <Part title="Led to">{links(findings.filter(({ causedBy }) => causedBy.includes(key)))}</Part>
      <Part title="Involves">{finding.entities.length > 0 && <Entities finding={finding} />}</Part>
      <Part title="Evidence">
        {evidence.map((each, index) => (
          <Citation key={index} evidence={each} />
        ))}
      </Part>
      <Part title="Run next">
        {next.map((step) => (
          <Command key={step.command} step={step} />
        ))}
      </Part>
      <Part title="Usual fix">{fix && <p>{fix}</p>}</Part>
      <Part title="Known bugs">
        {knownBugs?.map((bug) => (
          <Bug key={bug.url} bug={bug} />
        ))}
      </Part>
      <p class="finding-foot">
        <code>{variant ? `${id} (${variant})` : id}</code>
        {finding.start && (
          <a href="#timeline" onClick={() => pick(finding)}>
            Show on the timeline
          </a>
        )}
        <CopyButton text={`${location.href.split('#')[0]}#${key}`} label="Copy link" what="a link to this finding" />
      </p>
    </div>
  );
}

function Part({ title, children }: { title: string; children: ComponentChildren }): JSX.Element | null {
  if (!children || (Array.isArray(children) && children.length === 0)) return null;
  return (
    <div class="part">
      <h3>{title}</h3>
      <div>{children}</div>
    </div>
  );
}

function links(findings: Finding[]): JSX.Element[] {
  return findings.map(({ key, title }) => (
    <p key={key}>
      <a href={`#${key}`}>{title}</a>
    </p>
  ));
}

function Entities({ finding }: { finding: Finding }): JSX.Element {
  const { shown, ...more } = useFirst(finding.entities, 8);
  return (
    <div class="chips">
      {shown.map((entity) => (
        <span key={entityKey(entity)} class="chip">
          <span>{entity.kind}</span> <EntityName entity={entity} />
        </span>
      ))}
      <More {...more} />
    </div>
  );
}

function Bug({ bug }: { bug: KnownBug }): JSX.Element {
  return (
    <p>
      {bugPhrase(bug)}: {/^https?:\/\//.test(bug.url) ? <a href={bug.url}>{bug.url}</a> : bug.url}
    </p>
  );
}
