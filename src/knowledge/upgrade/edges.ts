// What holds up an upgrade, besides its operators and pools.
import type { Edge } from '../../model/diagnosis.ts';
import { hours } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { says } from '../shared/predicates.ts';

export const UPGRADE_EDGES: readonly Edge[] = [
  ...edges('upgrade/blocked-by-precondition', 'upgrade/stalled', 'cluster', {
    leadMs: hours(1),
    when: (_, stall) => stall.related.length === 0,
  }),
  ...edges('operator/degraded', 'upgrade/blocked-by-precondition', 'cluster', {
    when: ({ entities }, { basis }) =>
      basis.some(({ first }) => first.message.includes(`operator ${entities[0]?.name} `)),
  }),
  ...edges('image/pull-failed', 'upgrade/stalled', 'cluster', {
    leadMs: hours(1),
    when: (cause, effect) => says(effect, /download/) && says(cause, /release/),
  }),
];
