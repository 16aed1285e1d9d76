// The terms of the one rule for causes: A explains B when B lacks what A breaks.
import type { Entity } from './entity.ts';

const CAPABILITIES = {
  starts: 'pods are created, and their containers start',
  runs: 'containers keep running; on a node, the kubelet and the runtime are at work',
  serves: 'it is ready, and answers',
  calls: "a pod's own requests succeed",
  stores: "a claim or a node's driver provides storage; for the cluster, etcd takes writes",
  hosts: "a node's host is up, and has disk, memory and processes to spare",
  cni: "a node's network plugin is at work",
  networks: "pods' traffic flows",
  proxies: 'Service addresses lead to their pods',
  resolves: 'cluster DNS answers',
  ingress: 'requests from outside reach Services',
  api: 'the API server answers',
  schedules: 'pods are given a node',
  controls: 'controllers act on changes',
  provisions: 'claims are given a volume',
  joins: 'a machine becomes a node',
  updates: 'nodes take their new configuration',
  works: 'nothing is broken',
};
export type Capability = keyof typeof CAPABILITIES;

/** Stands for what the whole cluster provides. */
export const THE_CLUSTER: Entity = { kind: 'Cluster', name: 'cluster' };
/** As an entity's name: every one of that kind. */
export const ANY = '*';
/** As an entity's name: a paste does not say which. It fits any of that kind, at lower confidence. */
export const UNNAMED = '';

export interface Timing {
  /**
   * How long before the cause's start the effect may begin, since a cause can be reported late. 1 minute if left out.
   */
  leadMs?: number;
  /** How long after the cause is over the effect may still begin. 5 minutes if left out. */
  lagMs?: number;
}

export interface Need extends Timing {
  capability: Capability;
  of: Entity;
}

/**
 * Where a message stands in a chain of errors, outermost first. A finding that quotes one of a deeper layer is its
 * symptom: an operator quotes a failed pull (`step`), which quotes a failed request, which ends in a DNS error (`reason`).
 */
export const LAYERS = ['test', 'upgrade', 'operator', 'outcome', 'step', 'request', 'reason'] as const;
export type Layer = (typeof LAYERS)[number];
