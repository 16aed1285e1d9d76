// What an outside service that fails leads to.
import type { Edge } from '../../model/diagnosis.ts';
import { hours } from '../../model/time.ts';
import { edges } from '../shared/needs.ts';
import { says } from '../shared/predicates.ts';

export const CI_EDGES: readonly Edge[] = [
  ...edges('ci/external-service-error', ['dns/record-missing', 'dns/upstream-failure'], 'quoted'),
  ...edges('upgrade/stalled', 'ci/test-failed', 'cluster', {
    lagMs: hours(6),
    when: (_, test) => says(test, /did not complete upgrade|still being upgraded|cluster upgrade should complete/i),
  }),
];
