// The mechanisms inside the machine config operator.
import type { Edge } from '../../model/diagnosis.ts';
import { hours, minutes } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { hasVariant, says } from '../shared/predicates.ts';
import { sharePool } from './pools.ts';

const POOL_FAULTS = [
  'mco/config-drift',
  'mco/drain-blocked-by-pdb',
  'mco/os-update-failed',
  'mco/render-failed',
  'mco/rendered-config-missing',
];

export const MCO_EDGES: readonly Edge[] = [
  ...edges(POOL_FAULTS, 'mco/pool-degraded', 'cluster', {
    lagMs: hours(1),
    when: (cause, effect, cluster) =>
      (cause.status !== 'recovered' || effect.status === 'recovered') && sharePool(cause, effect, cluster),
  }),
  ...edges('mco/os-update-failed', 'mco/config-drift', 'node', {
    lagMs: hours(2),
    when: (_, effect) => hasVariant('os-image', 'other')(effect),
  }),
  ...edges(
    ['mco/drain-blocked-by-pdb', 'workload/stuck-terminating', 'apiserver/webhook-failing', 'node/not-ready'],
    'mco/drain-failed',
    'cluster',
    { leadMs: minutes(10) },
  ),
  ...edges('apiserver/webhook-failing', 'mco/pool-degraded', 'cluster', {
    when: (cause) => says(cause, /when evicting pod/),
  }),
  ...edges('workload/stuck-terminating', 'mco/pool-degraded', 'cluster', {
    when: (_, effect) => says(effect, /drain/i),
  }),
  ...edges(['mco/drain-blocked-by-pdb', 'mco/pool-degraded'], 'workload/unschedulable-constraints', 'cluster', {
    when: (_, { variant, harmless }) => variant === 'cordoned' && !harmless,
  }),
];
