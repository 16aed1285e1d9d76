// Each finding is drawn once, under the first of its causes, and names the others.
import type { JSX } from 'preact';
import { groupBy } from '../../src/model/collections.ts';
import type { Finding } from '../../src/model/report.ts';
import { plural } from '../../src/model/words.ts';
import { whenPhrase } from '../../src/report/phrases.ts';
import { More, RoleTag, Section } from './parts.tsx';
import { useFirst, usePage } from './state.ts';

type Effects = Map<string | undefined, Finding[]>;

const MOST_SIBLINGS = 4;

export function CausalGraph(): JSX.Element | null {
  const harmful = usePage().report.findings.filter(({ role }) => role === 'cause' || role === 'symptom');
  const keys = new Set(harmful.map(({ key }) => key));
  const effects: Effects = groupBy(harmful, ({ causedBy }) => causedBy.find((key) => keys.has(key)));
  const [roots = [], chained] = [effects.get(undefined), effects.size > 1];
  if (!chained && roots.length < 2) return null;
  return (
    <Section id="graph" title="What led to what" note="Pick a finding to see it on the timeline.">
      <div class="card graph">
        <Branches findings={roots} effects={effects} />
      </div>
    </Section>
  );
}

function Branches({ findings, effects }: { findings: Finding[]; effects: Effects }): JSX.Element {
  const { shown, ...more } = useFirst(findings, MOST_SIBLINGS);
  return (
    <ul>
      {shown.map((finding) => (
        <li key={finding.key}>
          <Vertex finding={finding} />
          {effects.has(finding.key) && <Branches findings={effects.get(finding.key)!} effects={effects} />}
        </li>
      ))}
      {more.left > 0 && (
        <li>
          <More {...more} />
        </li>
      )}
    </ul>
  );
}

function Vertex({ finding }: { finding: Finding }): JSX.Element {
  const { report, picked, pick } = usePage();
  const { role, causedBy, title } = finding;
  const remarks = [
    whenPhrase(finding, report.cluster),
    role === 'symptom' && causedBy.length === 0 && 'cause unknown',
    causedBy.length > 1 && `and ${plural(causedBy.length - 1, 'other cause')}`,
  ];
  return (
    <button
      type="button"
      class={`vertex ${role}`}
      aria-pressed={picked === finding}
      onClick={() => pick(picked === finding ? undefined : finding)}
    >
      <span class="vertex-head">
        <RoleTag finding={finding} /> {remarks.filter(Boolean).join(' · ')}
      </span>
      {title}
    </button>
  );
}
