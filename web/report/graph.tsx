// The causes as trees. A finding with several causes stands under each, and what followed it under the first.
import type { JSX } from 'preact';
import type { Finding } from '../../src/model/report.ts';
import { whenPhrase } from '../../src/report/phrases.ts';
import { More, RoleTag, Section } from './parts.tsx';
import { useFirst, usePage } from './state.ts';

const MOST_SIBLINGS = 4;

export function CausalGraph(): JSX.Element | null {
  const harmful = usePage().report.findings.filter(({ role }) => role === 'cause' || role === 'symptom');
  const roots = harmful.filter((finding) => !firstCauseOf(finding, harmful));
  if (roots.length === harmful.length) return null;
  return (
    <Section id="graph" title="What led to what" note="Pick a finding to see it on the timeline.">
      <div class="card graph">
        <Branches findings={roots} harmful={harmful} />
      </div>
    </Section>
  );
}

function firstCauseOf({ causedBy }: Finding, harmful: Finding[]): Finding | undefined {
  return causedBy.length === 0 ? undefined : harmful.find(({ key }) => causedBy.includes(key));
}

function Branches({
  findings,
  harmful,
  under,
}: {
  findings: Finding[];
  harmful: Finding[];
  under?: Finding;
}): JSX.Element {
  const { shown, ...more } = useFirst(findings, MOST_SIBLINGS);
  return (
    <ul>
      {shown.map((finding) => {
        const isRepeat = firstCauseOf(finding, harmful) !== under;
        const effects = isRepeat ? [] : harmful.filter(({ causedBy }) => causedBy.includes(finding.key));
        return (
          <li key={finding.key}>
            <Vertex finding={finding} isRepeat={isRepeat} />
            {effects.length > 0 && <Branches findings={effects} harmful={harmful} under={finding} />}
          </li>
        );
      })}
      {more.left > 0 && (
        <li>
          <More {...more} />
        </li>
      )}
    </ul>
  );
}

function Vertex({ finding, isRepeat }: { finding: Finding; isRepeat: boolean }): JSX.Element {
  const { report, picked, pick } = usePage();
  const { role, causedBy, title } = finding;
  const remarks = [whenPhrase(finding, report.cluster), role === 'symptom' && causedBy.length === 0 && 'cause unknown'];
  return (
    <button
      type="button"
      class={`vertex ${role} ${isRepeat ? 'repeat' : ''}`}
      aria-pressed={picked === finding}
      onClick={() => pick(picked === finding ? undefined : finding)}
    >
      <span class="vertex-head">
        <RoleTag finding={finding} /> {isRepeat ? 'has another cause too' : remarks.filter(Boolean).join(' · ')}
      </span>
      {title}
    </button>
  );
}
