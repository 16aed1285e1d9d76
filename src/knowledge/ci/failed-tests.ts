// The findings about failed tests: one for all that fail alike.
import { assertionIn, type Assertion } from '../../formats/ci/assertion.ts';
import type { LoggedTest } from '../../formats/ci/logged-tests.ts';
import { gist, isVague, reasonTemplate } from '../../formats/ci/message.ts';
import type { Cluster, TestResult } from '../../model/cluster.ts';
import { distinct, groupBy, maxBy, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { CitedText } from '../../model/observation.ts';
import { earliest, type Time } from '../../model/time.ts';
import { formatCount, listOf, plural, shorten } from '../../model/words.ts';
import { describeDisruption, isDisruptionTest } from './disruption.ts';
import { searchFor } from './job.ts';
import { ownerOfTest } from './ownership.ts';

export interface FailedTest {
  name: string;
  suite: string;
  assertion?: Assertion;
  /** Its failure text. A finding explains the failure only if it is quoted here. */
  quoted: readonly CitedText[];
  /** It judges the whole run from the monitor's records, rather than trying something. */
  isInvariant: boolean;
  time?: Time;
  cite(): Evidence;
}

/** Tests that fail whenever something else does, and so say least about what. */
export const UMBRELLA =
  /mass test failures|\[sig-sippy\]|^install should succeed: overall|^Run (?:multi-stage|template) |^Overall$|cluster readiness and stability|start all core operators|alerts? in firing state|alert\/Cluster(?:Operator|Version)|openshift-tests should work/;
const WAITED = /timed? ?out|deadline exceeded|Interrupted|\bwaiting for\b/i;
const MOST_FINDINGS = 30;
const MOST_QUOTED = 40_000;

export function fromResult(test: TestResult): FailedTest {
  const { name, suite, output, failureLines, source, ended } = test;
  const isInvariant = /e2e-monitor-tests[^/]*$/.test(source.file) || name.startsWith('[Monitor:');
  const own = failedTest(name, output.slice(0, failureLines), output.slice(failureLines));
  const said = output.find((line) => line === own.assertion?.lines[0]);
  return { ...own, suite, isInvariant, time: ended ?? said?.time, cite: () => test.cite() };
}

export function fromLog({ name, line, output }: LoggedTest): FailedTest {
  return { ...failedTest(name, output, []), suite: '', isInvariant: false, cite: () => line.cite() };
}

function failedTest(
  name: string,
  failure: CitedText[],
  printed: CitedText[],
): Pick<FailedTest, 'name' | 'assertion' | 'quoted'> {
  const assertion = assertionIn(failure, printed);
  const own = [...(assertion?.lines ?? []), ...(assertion?.body ?? [])];
  // A test that gave up waiting prints the events of its namespace, and those may say why.
  const events = WAITED.test(assertion?.message ?? '') ? printed.filter(({ text }) => / event for /.test(text)) : [];
  return { name, assertion, quoted: [...own, ...events] };
}

/** A Go test fails whenever one of its subtests does. */
export function withoutParents(tests: FailedTest[]): FailedTest[] {
  const parents = new Set(
    tests.flatMap(({ name }) =>
      /^Test\S*$/.test(name) ? [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index)) : [],
    ),
  );
  return tests.filter(({ name }) => !parents.has(name));
}

export function plainName(name: string): string {
  return shorten(name.replace(/\s*\[[^\]]*\]\s*/g, ' ').trim() || name, 150);
}

function reasonOf({ name, assertion }: FailedTest): string {
  if (isDisruptionTest(name))
    return `${/disruption\/(\S+)/.exec(name)?.[1] ?? plainName(name)} was unreachable for longer than allowed`;
  const said = assertion?.repeated?.message ?? assertion?.message ?? '';
  // A vague message such as "timed out" gets the test's name, so that different tests are not grouped by it.
  const isShared = !isVague(said) && said.length > 15;
  return gist(isShared ? said : `${plainName(name)}: ${said || 'no failure text'}`, 400);
}

export function describeTests(tests: FailedTest[], step: string | undefined, cluster: Cluster): Draft[] {
  const keyOf = (test: FailedTest): string =>
    isDisruptionTest(test.name) ? 'disruption' : reasonTemplate(reasonOf(test));
  const groups = [...groupBy(tests, keyOf).values()]
    .map((alike) => ({ alike, weight: weightOf(alike) }))
    .sort((a, b) => b.weight - a.weight);
  const drafts = groups.slice(0, MOST_FINDINGS).map(({ alike, weight }) => describe(alike, weight, step, cluster));
  const [first, ...others] = groups.slice(MOST_FINDINGS).flatMap(({ alike }) => alike);
  if (!first) return drafts;
  const rest = describe([first, ...others], 0.1, step, cluster);
  return [...drafts, { ...rest, title: `${plural(others.length + 1, 'more test')} failed, in other ways` }];
}

/** An ordinary test weighs more than an invariant, and an upgrade test most, since everything else runs after it. */
function weightOf(alike: NonEmpty<FailedTest>): number {
  const each = ({ name, isInvariant, assertion }: FailedTest): number => {
    if (UMBRELLA.test(name)) return 0.3;
    const says = assertion && !isVague(assertion.repeated?.message ?? assertion.message) ? 1 : 0.8;
    if (isInvariant) return says;
    return says * (/remain functional during upgrade|Cluster completes upgrade/.test(name) ? 4 : 2);
  };
  return each(maxBy(alike, each)) * (1 + Math.log2(distinct(alike.map(({ name }) => name)).length) / 2);
}

function describe(alike: NonEmpty<FailedTest>, weight: number, step: string | undefined, cluster: Cluster): Draft {
  const [test] = alike;
  const { name, assertion } = test;
  const names = distinct(alike.map((each) => each.name));
  const reason = reasonOf(test);
  const quoted = alike.flatMap((each) => each.quoted);
  const disruption = isDisruptionTest(name) ? describeDisruption(quoted, cluster) : undefined;
  const fallback = assertion?.panic?.repository ?? (test.suite || 'CI');
  const { component, ...owner } = disruption?.owner ?? ownerOfTest(name, reason, fallback);
  // openshift-tests and gotestsum run a failed test again, and it is a flake if it then passes.
  const failedAgain = alike.length > names.length || assertion?.panic !== undefined;
  const which =
    names.length > 1
      ? `. The tests: ${listOf(names.slice(0, 3).map(plainName))}${names.length > 3 ? ', and more' : ''}.`
      : '';
  return {
    title:
      names.length > 1
        ? `${formatCount(names.length)} tests failed: ${gist(reason, 150)}`
        : `Test failed: ${plainName(name)}`,
    explanation: disruption?.text ?? explain(assertion) + which,
    confidence: 'high',
    variant: 'test',
    component,
    start: earliest(alike.map(({ time }) => time)),
    status: 'unknown',
    entities: names.map((each) => entity('Test', each)),
    messages: quotedBy(alike),
    evidence: [
      ...(assertion?.lines ?? []).map((line) => line.cite()),
      ...(disruption?.evidence ?? []),
      ...alike.slice(0, 3).map((each) => each.cite()),
    ],
    measurements: { failures: alike.length, tests: names.length, ...disruption?.measurements },
    next: searchFor(
      disruption ? name : (assertion?.panic?.frame ?? assertion?.repeated?.message ?? assertion?.message ?? ''),
      plainName(name),
    ),
    failure: {
      ...owner,
      retry: owner.retry === 'unknown' && failedAgain ? 'unlikely' : owner.retry,
      reason,
      step,
      weight,
    },
  };
}

function explain(assertion: Assertion | undefined): string {
  if (!assertion) return 'It gives no failure text.';
  const { message, location, repeated } = assertion;
  const said = `${gist(message, 400)}${location ? ` (${location})` : ''}`;
  return repeated
    ? `${said}, after printing ${formatCount(repeated.count)} times: ${gist(repeated.message, 300)}`
    : said;
}

function quotedBy(alike: readonly FailedTest[]): string[] {
  let room = MOST_QUOTED;
  return distinct(alike.flatMap(({ quoted }) => quoted.map(({ text }) => text))).filter(
    (text) => (room -= text.length) > -text.length,
  );
}
