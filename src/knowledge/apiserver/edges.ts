// Links that the faults of the API server's extensions (webhooks, aggregated APIs) and of its clients share.
import type { Edge } from '../../model/diagnosis.ts';
import { minutes } from '../../model/time.ts';

const IS_DEEPER = /^(?:dns|certs|network|etcd|ovn|ovsdb|apiserver)\/|^ci\/external|^node\/clock-skew/;

/** Whoever repeats the API server's error is its victim, unless it names what is inside that error. */
export const QUOTING_CALLERS: Edge = { id: '*', scope: 'quoted', when: (_, { id }) => !IS_DEEPER.test(id) };

/** Besides those that declare it themselves. */
export const BACKEND_FAULTS: readonly Edge[] = [
  { id: 'workload/probe-failing', scope: 'pod' },
  ...['node/not-ready', 'network/cni-not-ready'].map((id): Edge => ({
    id,
    scope: 'node',
    maxLagMs: minutes(10),
    when: (_, { related }) => related.some(({ kind }) => kind === 'Pod'),
  })),
];

/** What else fails when a controller's requests are refused. */
export const API_CLIENT_EFFECTS: readonly Edge[] = [
  {
    ...QUOTING_CALLERS,
    when: (_, { id }) => !IS_DEEPER.test(id) && !/^workload\/(?:security|quota)|^machine\/csr/.test(id),
  },
  {
    id: 'storage/pvc-unbound',
    scope: 'cluster',
    maxLeadMs: minutes(60),
    when: ({ harmless, entities }) => !harmless && entities.some(({ name }) => /provisioner|csi/.test(name)),
  },
];
