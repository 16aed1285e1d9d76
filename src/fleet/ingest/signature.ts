// The cause and the traits of a run, a bug report or any other input.
import { parseLogLine } from '../../formats/log-line.ts';
import { lineTemplate } from '../../formats/template.ts';
import { groupBy } from '../../model/collections.ts';
import type { Report, Role } from '../../model/report.ts';
import type { Signature } from '../run.ts';
import { reasonTraits, TEST_TRAIT } from '../triage/reasons.ts';
import type { Artifacts, StoredTestResult } from './artifacts.ts';

const TROUBLE =
  /error|fail|fatal|panic|timed? ?out|unable|cannot|can't|could not|couldn't|did not|does ?n[o']t|refused|denied|exceeded|not found|no such|invalid|unexpected/i;
const FATAL = /^(?:panic|fatal error): |level=fatal|^F\d{4} /;
/** What ci-operator, Prow and the test runners print at any failure, and Go's words for any timeout. */
const BOILERPLATE = new RegExp(
  [
    'Reporting job state|steps failed|^Link to |^Step (?:phase )?\\S+ failed',
    '^Container \\S+ (?:in pod \\S+ )?(?:failed|exited with)|"component":"entrypoint"|wrapped (?:process|command)',
    'Suite run returned error|running (?:options|a test suite):|# (?:blocking )?fail, |^(?:started|passed|skipped|failed): [#(]',
    '^(?:Failing|Flaky) tests:|test failures:$|^--- FAIL|Ginkgo exit error|^(?:err|msg): [<"]|(?:error occurred|Unexpected error):$',
    '^(?:timed out waiting for the condition|context deadline exceeded|exit status #|Interrupted by User)\\.?$',
  ].join('|'),
);
/** What Ginkgo, logrus, ci-operator and `oc` put before a message that is elsewhere printed bare. */
const PREFIXES =
  /^(?:fail \[[^\]]*\]: |\[FAILED\] |(?:time="[^"]*" )?level=\w+ msg=|\* could not run steps: (?:step \S+ failed: )?|[Ee]rror: )+/;
/** Reports of steps rather than tests: their failures repeat the end of the log, or only name the stage. */
const STEP_SUITE = /^(?:step graph|operator|cluster install)$/;

const LEAST_LETTERS = 16;
const OF_A_TEST = { opening: 2, first: 8, repeated: 3 };
const MOST_TRAITS = 200;
const MOST_NOISE = 1200;

/** Traits are listed with the most telling first. In a run that did not fail, all of them are noise. */
export function signatureOf(input: Pick<Artifacts, 'report' | 'tests' | 'buildLog'>, failed: boolean): Signature {
  const { report, tests, buildLog } = input;
  const own = tests.filter(({ suite }) => !STEP_SUITE.test(suite));
  const failures = own.filter(({ outcome }) => outcome === 'failed');
  const flakes = own.filter(({ outcome }) => outcome === 'flaked');
  const harmless = new Set([...flakes.flatMap(flakeMessages), ...evidenceOf(report, 'benign')]);
  const log = buildLog.replaceAll('\u00a0', ' ').split('\n').reverse();
  const logged = [
    ...troubleIn(log.filter((line) => FATAL.test(line))),
    // A test suite logs hundreds of errors on the way. Where a test failed, its own text is the evidence.
    ...(failed && failures.length > 0 ? [] : [...troubleIn(log), ...evidenceOf(report, 'anomaly')]),
  ];
  const messages = new Set([
    ...evidenceOf(report, 'cause'),
    ...failures.flatMap(failureMessages),
    ...logged.filter((trait) => !harmless.has(trait)),
  ]);
  const names = (list: StoredTestResult[]): string[] => list.slice(0, MOST_TRAITS).map(({ name }) => TEST_TRAIT + name);
  const traits = new Set(
    failed ? [...reasonTraits(report), ...[...messages].slice(0, MOST_TRAITS), ...names(failures)] : [],
  );
  const noise = new Set([...names(flakes), ...(failed ? [] : [...messages, ...names(failures)]), ...harmless]);
  return { traits: [...traits], noise: [...noise].filter((trait) => !traits.has(trait)).slice(0, MOST_NOISE) };
}

function evidenceOf({ findings }: Report, role: Role): string[] {
  // A citation of XML or JSON is escaped, so it would not equal the same message elsewhere.
  const cited = findings.filter((finding) => finding.role === role).flatMap(({ evidence }) => evidence);
  return cited.filter(({ file }) => !/\.(?:xml|json)$/.test(file)).flatMap(({ text }) => templateOf(text) ?? []);
}

/** A failure's first lines are its reason, even with no error word in them, as in `want 3 replicas, have 2`. */
function openingOf({ failure }: StoredTestResult): string[] {
  const lines = failure.filter((line) => line.trim()).slice(0, OF_A_TEST.opening);
  return lines.flatMap((line) => templateOf(line) ?? []);
}

function flakeMessages(test: StoredTestResult): string[] {
  return [...openingOf(test), ...troubleIn(test.failure)];
}

/** A test that timed out may say why only in the error that it printed at every try. */
function failureMessages(test: StoredTestResult): string[] {
  const printed = test.printed.flatMap((line) => (TROUBLE.test(line) && templateOf(line)) || []);
  const repeated = [...groupBy(printed, (template) => template).values()]
    .filter((copies) => copies.length > 2)
    .sort((a, b) => b.length - a.length)
    .slice(0, OF_A_TEST.repeated);
  return [...openingOf(test), ...troubleIn(test.failure, OF_A_TEST.first), ...repeated.map(([template]) => template)];
}

function troubleIn(lines: string[], most = MOST_NOISE): Set<string> {
  const templates = new Set<string>();
  for (const line of lines) {
    const template = TROUBLE.test(line) && !/level=(?:info|debug)/.test(line) && templateOf(line);
    if (template && templates.add(template).size >= most) break;
  }
  return templates;
}

function templateOf(line: string): string | undefined {
  const plain = line.slice(0, 2000).replace(/\x1b\[[\d;]*m/g, '');
  const { body, messageStart } = parseLogLine(plain.replace(/^[\s>]+/, ''));
  const template = lineTemplate(body.slice(messageStart).replace(PREFIXES, '')).replace(/^[#\s:]+/, '');
  const isUseful = template.replace(/[^a-z]/gi, '').length >= LEAST_LETTERS && !BOILERPLATE.test(template);
  // A copy, since a slice would keep the whole log in memory.
  return isUseful ? Buffer.from(template).toString() : undefined;
}
