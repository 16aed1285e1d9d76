// Two sets of runs, by test or by cause: what fails more or less often, since when, and whether it is fixed.
import { compareText, groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { DEFAULT_FALSE_DISCOVERY_RATE } from '../../model/limits.ts';
import { days, toIso, type Time } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { narrow, newestOf } from '../filter.ts';
import { hasFailed, runKey, type RunOutcome } from '../run.ts';
import {
  checkFix,
  findChangePoint,
  fisherTwoSided,
  FIX_RISK,
  shareOf,
  withQValues,
  type ChangePoint,
  type FixCheck,
  type HitSeries,
  type Rate,
} from '../statistics.ts';
import { oldestFirst } from '../store/columns.ts';
import type { Holder, JobTotals, Selection, Store } from '../store/store.ts';

export interface CompareOptions {
  by: 'test' | 'cause';
  /** Filters. Without both, the newest runs are compared with those before. */
  base?: string;
  sample?: string;
  /** A filter on both. */
  where?: string;
  /** A pattern: only these tests or causes, each shown whatever its result. */
  only?: string;
  /** When a fix landed: the runs before are the base, and those since are the sample. */
  fixedAt?: Time;
  falseDiscoveryRate?: number;
  flakesFail?: boolean;
}

export interface RateDifference {
  name: string;
  verdict: 'regressed' | 'improved' | 'fixed' | 'unchanged';
  base: Rate;
  sample: Rate;
  /** Two-sided Fisher exact test, and the same adjusted for the number of tests. */
  p: number;
  q: number;
  change?: ChangePoint;
  fix?: FixCheck;
}

export interface Comparison {
  by: 'test' | 'cause';
  base: { filter: string; runs: number };
  sample: { filter: string; runs: number };
  /** How many tests or causes failed often enough to be compared. */
  compared: number;
  falseDiscoveryRate: number;
  /** Even a change from never failing to always failing could be chance. */
  tooFewRuns: boolean;
  differences: RateDifference[];
}

interface Side {
  filter: string;
  selection: Selection;
  outcomes: RunOutcome[];
}

/** A test with fewer failures can show no change, and comparing it would raise the q-values of all the others. */
const LEAST_FAILURES = 3;
const MOST_HISTORIES = 50;

export async function compare(store: Store, options: CompareOptions): Promise<Comparison> {
  const { by, falseDiscoveryRate = DEFAULT_FALSE_DISCOVERY_RATE } = options;
  const only =
    options.only === undefined
      ? undefined
      : (await import('../search/pattern.ts')).compileRegex(options.only, '--only');
  const [base, sample] = await resolveSides(store, options);
  const subjects = by === 'cause' ? causeSubjects : testSubjects(store, options.flakesFail ?? false);
  const before = await subjects.rates(base.selection, base.outcomes);
  const after = await subjects.rates(sample.selection, sample.outcomes);
  const tests = [...new Set([...before.byName.keys(), ...after.byName.keys()])]
    .map((name) => ({
      name,
      base: before.byName.get(name) ?? before.otherwise,
      sample: after.byName.get(name) ?? after.otherwise,
    }))
    .filter((rates) => rates.base.total > 0 && rates.sample.total > 0)
    .filter((rates) => (only ? only.test(rates.name) : rates.base.hits + rates.sample.hits >= LEAST_FAILURES))
    .map((rates) => ({ ...rates, p: fisherTwoSided(rates.base, rates.sample) }));

  const differences = withQValues(tests)
    .map((test): RateDifference => ({
      ...test,
      verdict: test.q <= falseDiscoveryRate ? directionOf(test) : 'unchanged',
    }))
    .filter(
      (test) =>
        only !== undefined || test.verdict !== 'unchanged' || (test.sample.hits === 0 && isSequel(base, sample)),
    )
    .sort((a, b) => RANK[a.verdict] - RANK[b.verdict] || a.p - b.p || compareText(a.name, b.name));

  const traced = differences.slice(0, MOST_HISTORIES);
  const resultOf = await subjects.results(
    traced.map(({ name }) => name),
    [base.selection, sample.selection],
  );
  for (const difference of traced) {
    // The sides make one history only if the sample follows the base. For aws against gcp, it is the sample's alone.
    const runs = isSequel(base, sample) ? [...base.outcomes, ...sample.outcomes] : sample.outcomes;
    const results = runs.toSorted(oldestFirst).map((run) => ({ run, result: resultOf(difference.name, run) }));
    addHistory(difference, results, FIX_RISK / tests.length, options.fixedAt);
  }
  const describe = ({ filter, outcomes }: Side): Comparison['base'] => ({ filter, runs: outcomes.length });
  return {
    by,
    base: describe(base),
    sample: describe(sample),
    compared: tests.length,
    falseDiscoveryRate,
    tooFewRuns: leastP(base, sample) > falseDiscoveryRate,
    differences,
  };
}

const RANK = { regressed: 0, fixed: 1, improved: 1, unchanged: 2 };

function directionOf({ base, sample }: { base: Rate; sample: Rate }): 'regressed' | 'improved' {
  return shareOf(sample) > shareOf(base) ? 'regressed' : 'improved';
}

function leastP({ outcomes: base }: Side, { outcomes: sample }: Side): number {
  return fisherTwoSided({ hits: 0, total: base.length }, { hits: sample.length, total: sample.length });
}

function isSequel(base: Side, sample: Side): boolean {
  return base.outcomes.at(-1)!.finished <= sample.outcomes[0]!.finished;
}

interface RunResult {
  run: RunOutcome;
  result: SubjectResult;
}

function addHistory(difference: RateDifference, results: RunResult[], risk: number, fixedAt: Time | undefined): void {
  const change = findChangePoint(seriesOf(results.filter(({ result }) => result !== 'absent')));
  if (change && change.p <= FIX_RISK) difference.change = change;
  if (difference.verdict === 'regressed' && fixedAt === undefined && !difference.change) return;
  // Only a job that used to fail this way can show that it no longer does.
  const affected = new Set(results.filter(({ result }) => result === 'failed').map(({ run }) => run.job));
  const telling = results.filter(
    ({ run, result }) => affected.has(run.job) && (result === 'failed' || result === 'passed'),
  );
  const fix = checkFix(seriesOf(telling), risk, fixedAt);
  if (fix?.verdict === 'fixed') difference.verdict = 'fixed';
  if (difference.verdict !== 'regressed' || fixedAt !== undefined) difference.fix = fix;
}

function seriesOf(results: RunResult[]): HitSeries {
  return {
    times: results.map(({ run }) => run.finished),
    hits: results.flatMap(({ result }, position) => (result === 'failed' ? position : [])),
  };
}

async function resolveSides(store: Store, options: CompareOptions): Promise<[Side, Side]> {
  if ((options.base === undefined) !== (options.sample === undefined))
    throw new UsageError('give both --base and --sample.');
  const jobs = await store.jobs({});
  if (jobs.length === 0) throw new UsageError(`${store.name} holds no runs.`);
  const cut = toIso(options.fixedAt ?? (await defaultCut(store, jobs, options.where)))?.replace('.000', '');
  const sideOf = async (label: string, own: string): Promise<Side> => {
    const filter = [own, options.where].filter(Boolean).join(',');
    const { selection } = await narrow(store, jobs, filter);
    const outcomes = (await store.outcomes(selection)).filter(({ state }) => state !== 'aborted');
    if (outcomes.length === 0 && label === 'sample' && options.fixedAt !== undefined && options.sample === undefined)
      throw new UsageError(`no run has passed or failed since the fix at ${cut}; ingest newer runs.`);
    if (outcomes.length === 0) throw new UsageError(`the ${label} (${filter}) holds no run that passed or failed.`);
    return { filter, selection, outcomes };
  };
  const base = await sideOf('base', options.base ?? `..${cut}`);
  const sample = await sideOf('sample', options.sample ?? `${cut}..`);
  const inBase = new Set(base.outcomes.map(runKey));
  const shared = sample.outcomes.filter((run) => inBase.has(runKey(run))).length;
  if (shared > 0) {
    throw new UsageError(
      `the base and the sample share ${plural(shared, 'run')}; use terms such as platform!=aws to part them.`,
    );
  }
  return [base, sample];
}

/** A week before the newest run, or half-way through a shorter history. */
async function defaultCut(store: Store, all: JobTotals[], where = ''): Promise<Time> {
  const { selection, jobs } = await narrow(store, all, where);
  const newest = Math.min(newestOf(jobs), selection.until ?? Infinity);
  const oldest = Math.max(
    jobs.reduce((least, job) => Math.min(least, job.oldest), newest),
    selection.since ?? 0,
  );
  return Math.ceil(Math.max(newest - days(7), (oldest + newest) / 2) / 1000) * 1000;
}

// What `ci compare` compares: tests or causes. Each kind can count its failures and list them run by run.

/** Of one subject, in one run. `elsewhere`: the run failed for another reason, which may have hidden this one. */
export type SubjectResult = 'failed' | 'passed' | 'elsewhere' | 'absent';

export interface Subjects {
  /** The failure rate of each that has one, and that of any other. */
  rates(selection: Selection, outcomes: RunOutcome[]): Promise<{ byName: Map<string, Rate>; otherwise: Rate }>;
  results(names: string[], selections: Selection[]): Promise<(name: string, run: RunOutcome) => SubjectResult>;
}

const causeSubjects: Subjects = {
  async rates(_, outcomes) {
    const total = outcomes.length;
    const explained = outcomes.filter((run) => hasFailed(run) && run.cause);
    const groups = [...groupBy(explained, ({ cause }) => cause)];
    return {
      byName: new Map(groups.map(([name, runs]) => [name, { hits: runs.length, total }])),
      otherwise: { hits: 0, total },
    };
  },
  async results() {
    return (name, run) => {
      if (!hasFailed(run)) return 'passed';
      return run.cause === name ? 'failed' : 'elsewhere';
    };
  },
};

/** A flake counts as a pass, as in Sippy, unless `flakesFail`. */
function testSubjects(store: Store, flakesFail: boolean): Subjects {
  const lists = [
    ['passedTests', 'passed'],
    ['flakedTests', flakesFail ? 'failed' : 'passed'],
    ['failedTests', 'failed'],
  ] as const;
  return {
    async rates(selection) {
      const byName = new Map<string, Rate>();
      for (const [list, result] of lists) {
        for (const [name, runs] of await store.tally(list, selection)) {
          const { hits, total } = byName.get(name) ?? { hits: 0, total: 0 };
          byName.set(name, { hits: hits + (result === 'failed' ? runs : 0), total: total + runs });
        }
      }
      return { byName, otherwise: { hits: 0, total: 0 } };
    },
    async results(names, selections) {
      const byName = new Map(names.map((name) => [name, new Map<string, SubjectResult>()]));
      const note = (run: Holder, result: SubjectResult): void => {
        const key = runKey(run);
        for (const name of run.values) byName.get(name)?.set(key, result);
      };
      for (const selection of names.length > 0 ? selections : []) {
        for (const [list, result] of lists) {
          for (const run of await store.holders(list, selection, names)) note(run, result);
        }
      }
      return (name, run) => byName.get(name)?.get(runKey(run)) ?? 'absent';
    },
  };
}
