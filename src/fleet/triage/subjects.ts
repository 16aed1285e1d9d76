// What `ci compare` compares: tests or causes. Each kind can count its failures and list them run by run.
import { groupBy } from '../../model/collections.ts';
import { hasFailed, runKey, type RunOutcome } from '../run.ts';
import type { Rate } from '../statistics/fisher.ts';
import type { Holder, Selection, Store } from '../store/store.ts';

/** Of one subject, in one run. `elsewhere`: the run failed for another reason, which may have hidden this one. */
export type SubjectResult = 'failed' | 'passed' | 'elsewhere' | 'absent';

export interface Subjects {
  /** The failure rate of each that has one, and that of any other. */
  rates(selection: Selection, outcomes: RunOutcome[]): Promise<{ byName: Map<string, Rate>; otherwise: Rate }>;
  results(names: string[], selections: Selection[]): Promise<(name: string, run: RunOutcome) => SubjectResult>;
}

export const causeSubjects: Subjects = {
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
export function testSubjects(store: Store, flakesFail: boolean): Subjects {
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
