import { compareText, distinct, groupBy } from '../model/collections.ts';
import type { Dependence, Diagnosis, Edge } from '../model/diagnosis.ts';
import { UsageError } from '../model/errors.ts';
import type { Explanation } from '../model/explanation.ts';
import { listOf, nearest } from '../model/words.ts';
import { STEPS } from './judge/walk.ts';
import type { Knowledge } from './knowledge.ts';

/** What is known of every diagnosis, by id. */
export function explanations({ subsystems }: Knowledge): Explanation[] {
  const diagnoses = subsystems.flatMap((subsystem) => subsystem.diagnoses);
  const edges = [...subsystems.flatMap((subsystem) => subsystem.edges ?? []), ...possibleLinks(diagnoses)];
  const linked = (id: string, near: 'cause' | 'effect', far: 'cause' | 'effect'): Explanation['explains'] =>
    [
      ...groupBy(
        edges.filter((edge) => edge[near] === id),
        (edge) => edge[far],
      ),
    ]
      .map(([other, group]) => ({ id: other, scopes: distinct<Edge['scope']>(group.map(({ scope }) => scope)) }))
      .sort((a, b) => compareText(a.id, b.id));
  const detectors = subsystems.flatMap((subsystem) => subsystem.anomalies ?? []);
  return [...diagnoses, ...detectors]
    .map((each): Explanation => {
      const { id, summary, component, details, fix } = each;
      const { canBeRoot = false, signals = [], excusedBy = [], breaks = [], lacks = [] } = each as Partial<Diagnosis>;
      return {
        id,
        summary,
        component,
        details,
        fix,
        canBeRoot,
        examples: signals
          .flatMap(({ id: signal, samples }) => (signal.includes('/') ? samples.slice(0, 1) : []))
          .map(({ line }) => line),
        breaks: inWords(breaks),
        needs: inWords(lacks),
        explains: linked(id, 'cause', 'effect'),
        explainedBy: linked(id, 'effect', 'cause'),
        expectedDuring: distinct(excusedBy.map(({ activity }) => activity)),
      };
    })
    .sort((a, b) => compareText(a.id, b.id));
}

/** The links that the one rule allows between diagnoses, were their findings in the right places. */
function possibleLinks(diagnoses: readonly Diagnosis[]): Edge[] {
  const breakers = groupBy(
    diagnoses.flatMap(({ id, breaks = [] }) => breaks.map((broken) => ({ id, ...broken }))),
    ({ capability, kind }) => `${capability} ${kind}`,
  );
  return diagnoses.flatMap(({ id: effect, lacks = [] }) => {
    const needed = new Set(lacks.map(({ capability, kind }) => `${capability} ${kind}`));
    for (const need of needed) {
      for (const { has, kind, needs, of = kind } of STEPS) if (need === `${has} ${kind}`) needed.add(`${needs} ${of}`);
    }
    return [...needed]
      .flatMap((need) => breakers.get(need) ?? [])
      .filter(({ id }) => id !== effect)
      .map(({ id: cause, kind }) => ({ cause, effect, scope: SCOPES[kind] ?? 'pod' }));
  });
}

const SCOPES: Record<string, Edge['scope']> = { Node: 'node', Cluster: 'cluster', ClusterOperator: 'cluster' };

function inWords(dependences: readonly Dependence[]): string[] {
  return distinct(dependences.map(({ capability, kind }) => `${capability} (${kind})`));
}

export function explanationOf(id: string, knowledge: Knowledge): Explanation {
  const all = explanations(knowledge);
  const found = all.find((each) => each.id === id);
  if (found) return found;
  const near = nearest(
    id,
    all.map((each) => each.id),
  );
  const hint = near.length > 0 ? `Near it: ${listOf(near)}.` : '`faultline explain` lists them.';
  throw new UsageError(`there is no diagnosis ${id}. ${hint}`);
}
