// Small pieces that several sections use.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { entityKey, qualifiedName, type Entity } from '../../src/model/entity.ts';
import type { Evidence } from '../../src/model/evidence.ts';
import { formatMeasured, type Chart } from '../../src/model/metrics.ts';
import type { Defect, Finding, NextStep } from '../../src/model/report.ts';
import { formatCount } from '../../src/model/words.ts';
import { ROLE_NAMES } from '../../src/report/html-data.ts';
import { defectFacts, locationOf } from '../../src/report/phrases.ts';
import { captionOf } from '../../src/report/sparkline.ts';
import { fileLink } from './logs/api.ts';
import { objectLink, usePage } from './state.ts';

interface SectionProps {
  id: string;
  title: string;
  note?: string;
  children: ComponentChildren;
}

export function Section({ id, title, note, children }: SectionProps): JSX.Element {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <div class="section-head">
        <h2 id={`${id}-title`}>{title}</h2>
        {note && <p>{note}</p>}
      </div>
      {children}
    </section>
  );
}

export function RoleTag({ finding }: { finding: Finding }): JSX.Element {
  return (
    <span class={`tag ${finding.role}`}>
      {finding.failure && finding.role === 'symptom' ? 'Failed' : ROLE_NAMES[finding.role]}
    </span>
  );
}

const MARKS = { good: '✓', warn: '!', bad: '✕', unknown: '?' };
export type Wellness = keyof typeof MARKS;

export function Health({ health, text }: { health: Wellness; text: string }): JSX.Element {
  return (
    <span class={`health ${health}`}>
      <span aria-hidden="true">{MARKS[health]}</span> {text}
    </span>
  );
}

/** A link to the object's panel, where it has one. */
export function EntityName({ entity }: { entity: Entity }): JSX.Element {
  const name = qualifiedName(entity);
  return usePage().objects.has(entityKey(entity)) ? <a href={objectLink(entity)}>{name}</a> : <>{name}</>;
}

export function More({ left, showAll }: { left: number; showAll: () => void }): JSX.Element | null {
  if (left === 0) return null;
  return (
    <button type="button" class="more" onClick={showAll}>
      Show {formatCount(left)} more
    </button>
  );
}

export function CopyButton({ text, label, what }: { text: string; label: string; what: string }): JSX.Element {
  const [outcome, setOutcome] = useState<string>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // A page served over plain HTTP from another machine has no clipboard.
      prompt('Copy this:', text);
    }
    setTimeout(() => setOutcome(undefined), 1500);
  };
  return (
    <button type="button" class="copy" title={`Copy ${what}`} aria-live="polite" onClick={() => void copy()}>
      {outcome ?? label}
    </button>
  );
}

export function Command({ step }: { step: NextStep }): JSX.Element {
  return (
    <div class="step">
      <div class="command">
        <code>{step.command}</code>
        <CopyButton text={step.command} label="Copy" what="the command" />
      </div>
      <p>{step.why}</p>
    </div>
  );
}

export function DefectFacts({ defect }: { defect: Defect }): JSX.Element {
  const hasPanel = usePage().objects.has(entityKey(defect.object));
  return (
    <div class="defect">
      <dl class="facts">
        {defectFacts(defect).map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
        {hasPanel && (
          <div>
            <dt>State</dt>
            <dd>
              <a href={objectLink(defect.object)}>See its path</a>
            </dd>
          </div>
        )}
      </dl>
      {defect.remedy && <Command step={{ command: defect.remedy, why: 'mends it; read it before you run it' }} />}
    </div>
  );
}

/** A cited line under its file's name, between the lines around it where the report has those. */
export function Citation({ evidence, alone }: { evidence: Evidence; alone?: boolean }): JSX.Element {
  const { report, files } = usePage();
  const { input, file, line, text } = evidence;
  const { before = [], after = [], indent: own = 0 } = (alone ? undefined : evidence.context) ?? {};
  const place = locationOf(evidence, report);
  // The lines lose the indentation that they share. The cited text comes without its own.
  const indent = Math.min(own, ...[...before, ...after].filter((each) => each.trim()).map((each) => each.search(/\S/)));
  const around = (texts: string[], first: number): JSX.Element[] =>
    texts.map((each, index) => (
      <div key={index} class="code-line around" title={each}>
        <span class="number">{first + index}</span>
        <code>{each.slice(indent)}</code>
      </div>
    ));
  return (
    <figure class="citation">
      <figcaption>
        <span class="path" title={place}>
          <bdi>{place}</bdi>
        </span>
        {files.some((each) => each.input === input && each.path === file) && (
          <a href={fileLink(input, file, line)}>Open log</a>
        )}
      </figcaption>
      {around(before, line - before.length)}
      <div class="code-line cited">
        <span class="number">{line}</span>
        <code>{' '.repeat(own - indent) + text}</code>
      </div>
      {around(after, line + 1)}
    </figure>
  );
}

interface View {
  from: number;
  to: number;
}

const peakOf = ({ points }: Chart): number => Math.max(...points.map(([, value]) => value));

export function MeasureChart({ chart }: { chart: Chart }): JSX.Element {
  const [first = '', last = ''] = [chart.points[0]?.[0], chart.points.at(-1)?.[0]];
  return (
    <figure class="measure">
      <figcaption>{captionOf(chart)}</figcaption>
      <MeasureLine chart={chart} view={{ from: Date.parse(first), to: Date.parse(last) }} />
      <div class="measure-axis">
        <span>{first.slice(11, 19)}</span>
        <span>0 to {formatMeasured(peakOf(chart), chart.unit)}</span>
        <span>{last.slice(11, 19)}</span>
      </div>
    </figure>
  );
}

export function MeasureLine({ chart, view }: { chart: Chart; view: View }): JSX.Element {
  const x = (time: string): number => (Date.parse(time) - view.from) / (view.to - view.from);
  const top = peakOf(chart) * 1.1 || 1;
  const { changedAt } = chart;
  return (
    <svg class="measure-line" viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label={captionOf(chart)}>
      {changedAt && <line x1={x(changedAt)} x2={x(changedAt)} y1={0} y2={1} />}
      <polyline points={chart.points.map(([time, value]) => `${x(time)},${1 - value / top}`).join(' ')} />
    </svg>
  );
}
