import { compareText, distinct, groupBy } from '../model/collections.ts';
import type { Diagnosis, Edge } from '../model/diagnosis.ts';
import { UsageError } from '../model/errors.ts';
import type { Explanation } from '../model/explanation.ts';
import { listOf, nearest } from '../model/words.ts';
import type { Knowledge } from './knowledge.ts';

/** What is known of every diagnosis, by id. */
export function explanations({ subsystems }: Knowledge): Explanation[] {
  const diagnoses = subsystems.flatMap((subsystem) => subsystem.diagnoses);
  const edges = diagnoses.flatMap(({ id, explains = [], explainedBy = [] }) => [
    ...explains.map((edge) => ({ cause: id, effect: edge.id, scope: edge.scope })),
    ...explainedBy.map((edge) => ({ cause: edge.id, effect: id, scope: edge.scope })),
  ]);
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
      const { canBeRoot = false, signals = [], excusedBy = [] } = each as Partial<Diagnosis>;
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
        explains: linked(id, 'cause', 'effect'),
        explainedBy: linked(id, 'effect', 'cause'),
        expectedDuring: distinct(excusedBy.map(({ activity }) => activity)),
      };
    })
    .sort((a, b) => compareText(a.id, b.id));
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
