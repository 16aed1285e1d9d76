import type { Cluster } from '../../model/cluster.ts';
import type { Draft } from '../../model/diagnosis.ts';
import type { Entity } from '../../model/entity.ts';
import { formatMeasured } from '../../model/metrics.ts';
import type { Need } from '../../model/needs.ts';
import { earliest } from '../../model/time.ts';
import { chartOf, citeRise, describeRise, riseOf, type Rise } from '../shared/metrics/rises.ts';
import { tracksAbout } from '../shared/metrics/tracks.ts';

const MORE_ERRORS = { times: 3, by: 0.02 };

export function brokenAt(at: Entity): Need {
  return { capability: at.kind === 'Node' ? 'proxies' : 'serves', of: at };
}

export function howSlow({ before, after, track: { unit } }: Rise): string {
  return `takes ${formatMeasured(after, unit)}${before === undefined ? '' : ` instead of ${formatMeasured(before, unit)}`}`;
}

export function common(at: Entity, rises: readonly Rise[], cluster: Cluster): Omit<Draft, 'title' | 'confidence'> {
  const latency = rises.find(({ track }) => track.measure === 'latency');
  const errors = tracksAbout(at, 'errors', cluster)
    .flatMap((track) => riseOf(track, MORE_ERRORS) ?? [])
    .filter(({ end }) => end === undefined);
  const shown = [...rises, ...errors.slice(0, 1)];
  const inMs = (value: number | undefined): number | undefined => value && Math.round(value * 1000);
  return {
    explanation: shown.map(describeRise).join(' '),
    status: 'active',
    start: earliest(rises.map(({ start, before }) => (before === undefined ? undefined : start))),
    chosen: cluster.chosen,
    entities: [at],
    evidence: shown.flatMap(citeRise),
    charts: shown.flatMap(chartOf),
    measurements: { latencyBeforeMs: inMs(latency?.before), latencyAfterMs: inMs(latency?.after) },
    breaks: [brokenAt(at)],
  };
}
