// What surrounds the findings: what changed before them, and what the analysis could not see.
import type { JSX } from 'preact';
import { VERSION } from '../../src/model/version.ts';
import { plural } from '../../src/model/words.ts';
import { changePhrase, clockText } from '../../src/report/phrases.ts';
import { Citation, More, Section } from './parts.tsx';
import { useFirst, usePage } from './state.ts';
import { entityText, sizeText } from './words.ts';

export function Changes(): JSX.Element | null {
  const { report, matches } = usePage();
  const changes = report.changes.filter(({ description, by, entity }) => matches(description, by, entityText(entity)));
  if (changes.length === 0) return null;
  return (
    <Section
      id="changes"
      title="What changed"
      note="Shortly before the trouble. Coming first does not make it the cause."
    >
      <div class="card findings">
        {changes.map((change, index) => (
          <details key={index}>
            <summary>
              <span class="finding-title">{changePhrase(change)}</span>
              <span class="when">{clockText(change.time, report.cluster.gatheredAt)}</span>
            </summary>
            <div class="finding-body">
              <Citation evidence={change.evidence} />
            </div>
          </details>
        ))}
      </div>
    </Section>
  );
}

export function Coverage(): JSX.Element {
  const { coverage, inputs } = usePage().report;
  const { shown, ...more } = useFirst(coverage.problems, 6);
  const note = `${plural(coverage.files, 'file')}, ${sizeText(coverage.bytes)}, from ${inputs.join(', ')}`;
  return (
    <Section id="coverage" title="Coverage" note={note}>
      <div class="coverage">
        <div class="card">
          <h3>Not gathered</h3>
          {coverage.notGathered.length === 0 && <p>Nothing that bears on the findings is known to be missing.</p>}
          <ul>
            {coverage.notGathered.map((source) => (
              <li key={source}>{source}</li>
            ))}
          </ul>
        </div>
        <div class="card">
          <h3>Not read in full</h3>
          {shown.length === 0 && <p>No file was damaged or cut short.</p>}
          <ul>
            {shown.map(({ file, reason }, index) => (
              <li key={index}>
                <code>{file}</code>: {reason}
              </li>
            ))}
          </ul>
          <More {...more} />
        </div>
      </div>
      <p class="colophon">
        faultline {VERSION} · times are UTC
        <span class="keys">
          {' '}
          · <kbd>/</kbd> search · <kbd>j</kbd> <kbd>k</kbd> next and previous finding · <kbd>Esc</kbd> pick none
        </span>
      </p>
    </Section>
  );
}
