import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { qualifiedName, sameEntity, uniqueEntities, type Entity } from '../../model/entity.ts';
import { inNamespace, topVerb } from '../shared/commands.ts';
import { isPlatform } from '../shared/components.ts';
import { fieldName, pathIn } from '../shared/defects.ts';
import { riseOf, type Rise } from '../shared/metrics/rises.ts';
import { limitOf, tracksAbout, tracksOf } from '../shared/metrics/tracks.ts';
import { ALWAYS_THROTTLED, busySince } from './busy.ts';
import { capabilityLostAt, culprits, howSlow, slownessDraft } from './culprits.ts';

const THROTTLED = { times: 3, by: 0.4 };

export const cpuSaturated = defineDiagnosis({
  id: 'metrics/cpu-saturated',
  summary: 'A workload is throttled at its CPU limit, or busier than its load explains, and answers slowly.',
  component: 'Workload',
  fix: 'Raise its CPU limit or its replicas, or stop what burns CPU in it.',
  details:
    'It is a cause if calls to it have become slow, or if no latency is measured and its throttling has jumped. ' +
    'A workload that is at its limit and has not become slower is a risk.',
  signals: [],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  find(cluster) {
    const slow = cluster.derive(culprits).filter(({ busy }) => busy);
    const others = uniqueEntities(
      [...tracksOf('throttling', cluster), ...tracksOf('cpu', cluster)].map(({ of }) => of),
    ).filter((each) => each.kind !== 'Node' && !slow.some(({ at }) => sameEntity(at, each)));
    return [
      ...slow.map((culprit) => describeBusy(culprit.at, culprit.busy!, culprit.slow, cluster)),
      ...others.flatMap((workload) => withoutSlowness(workload, cluster) ?? []),
    ];
  },
});

function withoutSlowness(workload: Entity, cluster: Cluster): Draft | undefined {
  const [throttling] = tracksAbout(workload, 'throttling', cluster);
  const jump = throttling && riseOf(throttling, THROTTLED);
  const points = (throttling ?? tracksAbout(workload, 'cpu', cluster)[0]!).points;
  const rise =
    jump && jump.end === undefined ? jump : busySince(workload, points.at(-5)?.time ?? points[0]!.time, cluster);
  if (
    !rise ||
    (rise !== jump && 'isNew' in rise && rise.isNew && (rise.before !== undefined || rise.after < ALWAYS_THROTTLED))
  )
    return undefined;
  const isHarmful = rise === jump && !isPlatform(workload.namespace) && tracksOf('latency', cluster).length === 0;
  return {
    ...describeBusy(workload, rise, [], cluster),
    confidence: 'medium',
    latent: isHarmful ? undefined : 'More load will make it slow.',
  };
}

function describeBusy(workload: Entity, busy: Rise, slow: readonly Rise[], cluster: Cluster): Draft {
  const limit = limitOf(busy.track, 'cpu', cluster);
  const isThrottled = busy.track.measure === 'throttling';
  const atLimit = limit && (isThrottled || busy.before === undefined) ? limit : undefined;
  const found = atLimit && JSON.stringify(atLimit.at.at()).replaceAll('"', '');
  const state = isThrottled ? 'is throttled' : 'is short of CPU';
  const draft = slownessDraft(workload, [busy, ...slow.slice(0, 1)], cluster);
  return {
    ...draft,
    title: `${workload.kind} ${qualifiedName(workload)} ${state}${found ? ` at its limit of ${found}` : ''}${slow[0] ? `, and ${howSlow(slow[0])}` : ''}`,
    confidence: isThrottled ? 'high' : 'medium',
    defect: {
      type: 'cpu-saturated',
      object: workload,
      field: atLimit && fieldName(pathIn(workload, atLimit.at, cluster)),
      found,
    },
    breaks: [
      capabilityLostAt(workload),
      ...(isThrottled || atLimit ? [{ capability: 'runs', of: workload } as const] : []),
    ],
    next: [
      {
        command: `${inNamespace(cluster, workload.namespace)} ${topVerb(cluster)} pods --containers`,
        why: 'shows which container uses the CPU',
      },
    ],
  };
}
