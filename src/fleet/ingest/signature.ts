// The cause and the traits of a run, a bug report or any other input.
import { parseLogLine } from '../../formats/log-line.ts';
import { lineTemplate } from '../../formats/template.ts';
import type { TestCase } from '../../model/records.ts';
import type { Report, Role } from '../../model/report.ts';
import type { Signature } from '../run.ts';
import { TEST_TRAIT } from '../triage/traits.ts';

const TROUBLE =
  /error|fail|fatal|panic|timed? ?out|unable|cannot|can't|could not|couldn't|did not|does ?n[o']t|refused|denied|exceeded|not found|no such|invalid|unexpected/i;
/** What ci-operator, Prow and the test runners print at any failure. */
const BOILERPLATE =
  /Reporting job state|could not run steps|Some steps failed|wrapped (?:process|command)|Error executing test process|Suite run returned error|error running options|^Step \S+ failed after|^Step phase \w+ failed|^Container \S+ (?:in pod \S+ )?(?:failed|exited with)|^error: # (?:blocking )?fail,|^failed: \(|^(?:Failing|Flaky) tests:|^--- FAIL|^Link to |^(?:started|passed|skipped): |An error occurred:$|^Unexpected error:$/;
/** ci-operator's report of its own steps, whose failures only repeat the end of the log. */
const STEP_SUITE = /^(?:step graph|operator)$/;

const LEAST_LETTERS = 16;
const OPENING_LINES = 2;
const MOST_PER_TEST = 12;
const MOST_TRAITS = 200;
const MOST_NOISE = 600;

export function causeOf({ verdict, findings }: Report): { cause: string; title: string } {
  const top = findings.find(({ role }) => role === 'cause');
  // A cause that was over, and explains no failed test, is not why the run failed.
  if (!top || verdict !== 'fault') return { cause: '', title: '' };
  return { cause: top.variant ? `${top.id}:${top.variant}` : top.id, title: top.title };
}

/** Traits are listed with the most telling first. In a run that did not fail, all of them are noise. */
export function signatureOf(report: Report, tests: TestCase[], log: string, failed: boolean): Signature {
  const own = tests.filter(({ suite }) => !STEP_SUITE.test(suite));
  const failures = own.filter(({ outcome }) => outcome === 'failed');
  const flakes = own.filter(({ outcome }) => outcome === 'flaked');
  const direct = [...evidenceOf(report, 'cause'), ...failures.flatMap((test) => messagesOf(test, MOST_PER_TEST))];
  const harmless = new Set([
    ...flakes.flatMap((test) => messagesOf(test, MOST_NOISE)),
    ...evidenceOf(report, 'benign'),
  ]);
  const names = (list: TestCase[]): string[] => list.map(({ name }) => TEST_TRAIT + name);
  const indirect = [
    ...troubleIn(log.split('\n').reverse(), MOST_NOISE),
    ...evidenceOf(report, 'symptom'),
    ...evidenceOf(report, 'anomaly'),
  ];

  const messages = new Set([...direct, ...indirect.filter((trait) => !harmless.has(trait))]);
  const traits = new Set(
    failed ? [...[...messages].slice(0, MOST_TRAITS), ...names(failures).slice(0, MOST_TRAITS)] : [],
  );
  const noise = new Set([...names(flakes), ...harmless, ...(failed ? [] : [...messages, ...names(failures)])]);
  return { traits: [...traits], noise: [...noise].filter((trait) => !traits.has(trait)).slice(0, 2 * MOST_NOISE) };
}

function evidenceOf({ findings }: Report, role: Role): string[] {
  // A citation of XML or JSON is escaped, so it would not equal the same message elsewhere.
  const cited = findings.filter((finding) => finding.role === role).flatMap(({ evidence }) => evidence);
  return cited.filter(({ file }) => !/\.(?:xml|json)$/.test(file)).flatMap(({ text }) => templateOf(text) ?? []);
}

/** A failure opens with its reason, whatever words that uses. */
function messagesOf({ output }: TestCase, most: number): string[] {
  const lines = output.map(({ text }) => text).filter((text) => text.trim());
  const opening = lines.slice(0, OPENING_LINES).flatMap((line) => templateOf(line) ?? []);
  return [...opening, ...troubleIn(lines.slice(OPENING_LINES), most)];
}

function troubleIn(lines: string[], most: number): Set<string> {
  const templates = new Set<string>();
  for (const line of lines) {
    const template = TROUBLE.test(line) && templateOf(line);
    if (template && templates.add(template).size >= most) break;
  }
  return templates;
}

function templateOf(line: string): string | undefined {
  const { body, messageStart } = parseLogLine(
    line
      .slice(0, 2000)
      .replace(/\x1b\[[\d;]*m/g, '')
      .replace(/^[\s>]+/, ''),
  );
  // Ginkgo puts the place of the assertion first.
  const message = body.slice(messageStart).replace(/^(?:fail \[[^\]]*\]: |\[FAILED\] )/, '');
  const template = lineTemplate(message).replace(/^[#\s:]+/, '');
  const isUseful = template.replace(/[^a-z]/gi, '').length >= LEAST_LETTERS && !BOILERPLATE.test(template);
  // A copy, since a slice would keep the whole log in memory.
  return isUseful ? Buffer.from(template).toString() : undefined;
}
