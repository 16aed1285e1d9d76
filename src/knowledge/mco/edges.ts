// The mechanisms inside the machine config operator.
import type { Edge } from '../../model/diagnosis.ts';
import { hours, minutes } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { hasVariant, says } from '../shared/predicates.ts';
import { sharePool } from './pools.ts';

const POOL_FAULTS = [
  'mco/config-drift',
  'mco/drain-blocked-by-pdb',
  'mco/drain-failed',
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
  // A pod may get stuck at any time in the hour for which a drain is tried.
  ...edges('mco/drain-blocked-by-pdb', 'mco/drain-failed', 'cluster', { leadMs: hours(1) }),
  ...edges('workload/stuck-terminating', 'mco/drain-failed', 'node', { leadMs: hours(1) }),
  ...edges('apiserver/webhook-failing', 'mco/drain-failed', 'cluster', {
    leadMs: minutes(10),
    when: (cause) => cause.chosen || says(cause, /evict/i),
  }),
  // Pods cannot end on a node that is down. A drain that was overdue by then has another cause.
  ...edges('node/not-ready', 'mco/drain-failed', 'node', { leadMs: minutes(20) }),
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
