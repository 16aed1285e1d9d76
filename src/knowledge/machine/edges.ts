// How a host fails to become a node.
import type { Edge } from '../../model/diagnosis.ts';
import { edges, NODE_TIMING } from '../shared/needs.ts';
import { hasVariant, says } from '../shared/predicates.ts';
import { isClient } from './csr-pending.ts';

export const MACHINE_EDGES: readonly Edge[] = [
  ...edges('machine/create-failed', 'machine/provisioned-without-node', 'cluster', {
    when: (_, { entities }) => entities.length === 0,
  }),
  ...edges('machine/create-failed', 'node/not-ready', 'node', { when: hasVariant('removed') }),
  ...edges('machine/csr-pending', 'node/not-ready', 'node', { when: isClient }),
  ...edges('machine/csr-pending', ['node/not-ready', 'machine/provisioned-without-node'], 'cluster', {
    when: (cause) => isClient(cause) && !cause.entities.some(({ kind }) => kind === 'Node'),
  }),
  // A table does not tell which Machine a request's host name belongs to.
  ...edges('machine/csr-pending', 'machine/provisioned-without-node', 'cluster', {
    when: (cause, effect, cluster) =>
      isClient(cause) && effect.chosen && cause.entities.every((each) => !cluster.get(each)),
  }),
  ...edges('machine/csr-pending', 'apiserver/rbac-denied', 'cluster', {
    when: (cause, effect) => isClient(cause) && says(effect, /system:anonymous/),
  }),
  ...edges('machine/csr-pending', ['apiserver/aggregated-api-unavailable', 'workload/probe-failing'], 'cluster', {
    when: (cause, { title }) => !isClient(cause) && title.includes('metrics'),
  }),
  ...edges(
    'machine/firstboot-image-pull-failed',
    ['node/kubelet-start-failed', 'node/runtime-unhealthy', 'mco/os-update-failed'],
    'node',
    NODE_TIMING,
  ),
];
