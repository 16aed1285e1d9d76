import type { Entity } from './entity.ts';
import type { Evidence } from './evidence.ts';
import type { ReportInterval } from './report.ts';
import type { Time } from './time.ts';

/** A state of an entity over time. It has no `end` while it lasts; an instant ends when it starts. */
export interface Interval {
  lane: 'upgrade' | 'operators' | 'nodes' | 'apiserver' | 'etcd' | 'ovn' | 'changes' | 'alerts' | 'pods' | 'tests';
  entity: Entity;
  state: string;
  level: ReportInterval['level'];
  start: Time;
  end?: Time;
  evidence?: Evidence;
}

export type ActivityKind =
  | 'install'
  | 'upgrade'
  | 'node-join' // from a Machine's or Node's creation until it is Ready
  | 'reboot' // a planned one, from cordon and drain until the node is Ready again
  | 'revision' // a static-pod revision rolling over the control plane
  | 'rollout' // a workload replacing its pods
  | 'etcd-restart' // a member's orderly stop, until it has rejoined
  | 'apiserver-restart'; // an instance's graceful shutdown, until it is ready again

/** Planned work, which excuses some alarming findings while it lasts. */
export interface Activity {
  kind: ActivityKind;
  /** Completes "It happened during …": `the planned reboot of master-1`. */
  description: string;
  /** What it acts on; the first names its row in a timeline. */
  entities: Entity[];
  controlPlane?: boolean;
  /** Unknown where a paste shows only that it is under way. */
  start?: Time;
  /** Left out while it runs. */
  end?: Time;
  /** If it still runs after this long, it is overdue and excuses nothing. */
  usualMs: number;
  /** If set, it excuses every finding that was over by this long after its end. An installation does. */
  settlesInMs?: number;
  evidence: Evidence[];
}
