// An aggregated job judges each test over about ten child runs of another job.
import { lacksAttempts, readTally, type Tally } from '../../formats/ci/aggregated.ts';
import { loggedTalliesIn } from '../../formats/ci/logged-tests.ts';
import { gist } from '../../formats/ci/message.ts';
import type { TestResult } from '../../model/cluster.ts';
import { compareText, distinct, groupBy, isNonEmpty, type NonEmpty } from '../../model/collections.ts';
import type { Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { CitedText } from '../../model/observation.ts';
import type { ChildRun } from '../../model/report.ts';
import { formatCount, listOf, plural, shellWord } from '../../model/words.ts';
import { plainName, UMBRELLA } from './failed-tests.ts';
import { searchFor } from './job.ts';
import { operatorIn, ownerOfTest } from './ownership.ts';

/** A test as the aggregator's JUnit file has it, or its log. */
export interface TalliedTest extends Pick<TestResult, 'name' | 'suite' | 'informing' | 'cite'> {
  output: CitedText[];
}

interface Verdict extends Tally {
  test: TalliedTest;
  score: number;
}

export function isAggregated({ source, output }: TestResult): boolean {
  return source.file.endsWith('junit-aggregated.xml') || readTally(output) !== undefined;
}

export function talliesInLog(lines: readonly CitedText[]): TalliedTest[] {
  return loggedTalliesIn(lines).map(({ name, line, output }) => {
    const informing = output[0]?.text.includes('NON-BLOCKING FAILURE') ?? false;
    return { name, suite: 'CI', informing, output, cite: () => line.cite() };
  });
}

/** The failed ones that could fail the job, the most telling first. */
function verdictsOf(tests: readonly TalliedTest[]): Verdict[] {
  const tallies = tests
    .filter((test) => !test.informing)
    .map((test) => {
      const own = test.output;
      return { test, ...(readTally(own) ?? { summary: own[0]?.text ?? '', passes: [], failures: [], skips: [] }) };
    });
  return tallies
    .map((tally) => {
      const [failed, passed] = [tally.failures.length, tally.passes.length];
      // The added 1 ranks a test that failed 1 of 1 below one that failed 8 of 10.
      return { ...tally, score: (failed / (failed + passed + 1)) * specificityOf(tally.test.name) };
    })
    .sort((a, b) => b.score - a.score || compareText(a.test.name, b.test.name));
}

/** What a test is about, where it is about one thing. */
function subjectOf(name: string): string | undefined {
  return operatorIn(name) ?? /\b(?:ns|alert)\/(\S+)/.exec(name)?.[1];
}

function specificityOf(name: string): number {
  if (UMBRELLA.test(name)) return 0.4;
  // No other test runs on a cluster that did not install.
  if (name.startsWith('install should succeed')) return 1.2;
  return subjectOf(name) ? 1 : 0.8;
}

export function describeAggregation(tests: readonly TalliedTest[], step: string | undefined): Draft[] {
  const verdicts = verdictsOf(tests);
  const starved = verdicts.filter(lacksAttempts);
  const real = verdicts.filter((verdict) => !lacksAttempts(verdict));
  const keyOf = ({ test: { name } }: Verdict): string =>
    UMBRELLA.test(name)
      ? 'umbrella'
      : (subjectOf(name) ?? /\[(sig-[^\]]+)|disruption|^install should/.exec(name)?.[0] ?? name);
  const drafts = [...groupBy(real, keyOf).values()].map((alike) => describeFailures(alike, step));
  return isNonEmpty(starved) ? [...drafts, describeStarved(starved, step)] : drafts;
}

function describeFailures(alike: NonEmpty<Verdict>, step: string | undefined): Draft {
  const [{ test, summary, passes, failures, score }] = alike;
  const [name, attempts] = [plainName(test.name), passes.length + failures.length];
  const count = (each: Verdict): string => `${plainName(each.test.name)} (${each.failures.length})`;
  const others =
    alike.length > 1
      ? ` ${plural(alike.length - 1, 'related test')} failed too: ${listOf(alike.slice(1).map(count), 2)}.`
      : '';
  const { component, class: kind } = ownerOfTest(test.name, '', test.suite);
  const [child] = failures;
  return {
    title:
      attempts > 0
        ? `Failed in ${failures.length} of ${plural(attempts, 'child run')}: ${name}`
        : `Failed aggregation: ${name}`,
    explanation: `${gist(summary, 300).replace(/^Failed: |\.$/g, '')}.${others}`,
    confidence: 'high',
    variant: 'aggregated',
    component,
    status: 'unknown',
    entities: alike.map((each) => entity('Test', each.test.name)),
    evidence: alike.slice(0, 3).map((each) => each.test.cite()),
    measurements: { failures: failures.length, attempts, tests: alike.length },
    next: child ? [readChild(child, 'shows why the test failed in one of the child runs')] : searchFor(name),
    failure: {
      class: kind,
      retry: failures.length > attempts / 2 ? 'unlikely' : 'unknown',
      reason: name,
      step,
      weight: 1 + score,
    },
  };
}

function describeStarved(starved: NonEmpty<Verdict>, step: string | undefined): Draft {
  const usual = [...groupBy(starved, ({ summary }) => summary).values()].sort((a, b) => b.length - a.length)[0]!;
  const [{ test, summary, passes, failures, skips }] = usual;
  const runs = passes.length + failures.length + skips.length;
  const failed = starved.filter((each) => each.failures.length > 0);
  const seen = isNonEmpty(failed)
    ? `${formatCount(failed.length)} of them did fail, most often ${plainName(failed[0].test.name)} (${plural(failed[0].failures.length, 'time')})`
    : 'None of them failed in any run';
  const [child] = failed[0]?.failures ?? [];
  const job = childAt([...passes, ...failures, ...skips][0] ?? '')?.job;
  return {
    title: `Too few child runs: ${plural(starved.length, 'test')} had results from only ${plural(runs, 'run')}`,
    explanation: `${summary}. ${seen}. The other child runs did not get as far as these tests, or did not finish in time.`,
    confidence: 'high',
    variant: 'too-few-runs',
    component: job ?? 'CI',
    status: 'unknown',
    entities: [entity('Test', step ?? 'aggregation')],
    evidence: distinct([test.output.find(({ text }) => text.startsWith('summary:'))?.cite(), test.cite()]),
    measurements: { tests: starved.length, childRuns: runs },
    missing: ['the child runs that gave no results'],
    next: [
      ...(job
        ? [
            {
              command: `faultline ci causes --where ${shellWord(`job=^${job}$`)}`,
              why: "shows why that job's stored runs fail",
            },
          ]
        : []),
      ...(child ? [readChild(child, 'shows why a test failed in one that did finish')] : []),
    ],
    // It weighs less than a real failure, unless so many tests lack results that the few failures may be chance.
    failure: {
      class: 'unknown',
      retry: 'unknown',
      reason: 'too few child runs gave results',
      step,
      weight: starved.length > 100 ? 1.2 : 0.9,
    },
  };
}

function readChild(url: string, why: string): { command: string; why: string } {
  return { command: `faultline analyze ${shellWord(url)}`, why };
}

function childAt(url: string): Omit<ChildRun, 'failedTests'> | undefined {
  const [, job, buildId] = /\/([^/]+)\/(\d+)\/?$/.exec(url) ?? [];
  return job && buildId ? { job, buildId, url } : undefined;
}

export function childRuns(tests: readonly TalliedTest[]): ChildRun[] {
  const verdicts = verdictsOf(tests);
  const failures = groupBy(
    verdicts.flatMap((each) => each.failures),
    (url) => url,
  );
  const urls = distinct([...failures.keys(), ...verdicts.flatMap(({ passes, skips }) => [...passes, ...skips])]);
  return urls.flatMap((url) => {
    const child = childAt(url);
    return child ? [{ ...child, failedTests: failures.get(url)?.length ?? 0 }] : [];
  });
}
