import { maxBy } from '../../model/collections.ts';
import { defineDiagnosis } from '../../model/diagnosis.ts';
import { qualifiedName, sameEntity, uniqueEntities } from '../../model/entity.ts';
import { listOf } from '../../model/words.ts';
import { capabilityLostAt, culprits, slownessDraft } from './culprits.ts';
import { slowCalls } from './slow-calls.ts';

export const callersSlow = defineDiagnosis({
  id: 'metrics/callers-slow',
  summary: 'Services have become slow because something that they call has.',
  component: 'Workload',
  fix: 'Mend the deepest slow service.',
  details: 'Their latency rose with that of a service further down.',
  signals: [],
  canBeRoot: false,
  layer: 'outcome',
  onset: 'standing',
  find(cluster) {
    const found = cluster.derive(culprits);
    const slow = cluster.derive(slowCalls).filter(({ track }) => !found.some(({ at }) => sameEntity(at, track.of!)));
    const worst = maxBy(slow, ({ after }) => after);
    if (!worst) return [];
    const workloads = uniqueEntities(slow.map(({ track }) => track.of));
    return [
      {
        ...slownessDraft(worst.track.of!, [worst], cluster),
        title: `${listOf(workloads.map(qualifiedName))} ${workloads.length > 1 ? 'answer' : 'answers'} slowly`,
        confidence: 'medium',
        entities: workloads,
        breaks: [],
        lacks: found.map(({ at }) => capabilityLostAt(at)),
      },
    ];
  },
});
