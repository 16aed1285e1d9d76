// Links between operators: one that is Degraded explains those that depend on it.
import type { Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { NEEDS } from './degraded.ts';
import { operatorOf } from './operands.ts';

export const OPERATOR_EDGES: readonly Edge[] = [
  ...edges('operator/degraded', 'operator/degraded', 'cluster', {
    leadMs: minutes(10),
    when: (cause, effect) => NEEDS[operatorOf(effect)]?.includes(operatorOf(cause)) ?? false,
  }),
];
