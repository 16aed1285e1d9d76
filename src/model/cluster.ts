import type { Audit } from './audit.ts';
import type { Entity } from './entity.ts';
import type { Evidence } from './evidence.ts';
import type { Graph } from './graph.ts';
import type { Activity, ActivityKind } from './interval.ts';
import type { Series } from './metrics.ts';
import type { CitedText, Log, Observation, PastedLine, Source } from './observation.ts';
import type { TestCase } from './records.ts';
import type { ClusterEvent, Resource } from './resource.ts';
import type { Fields, Signal } from './signal.ts';
import type { Time } from './time.ts';

export interface SourcedSeries extends Series {
  source: Source;
}

export interface TestResult extends Pick<
  TestCase,
  'suite' | 'name' | 'outcome' | 'durationSeconds' | 'informing' | 'ended' | 'failureLines'
> {
  source: Source;
  cite(): Evidence;
  /** Its failure text; empty unless it failed. */
  output: PastedLine[];
}

/** The log of a CI job, or of one step. */
export interface CiLog {
  source: Source;
  /** Its first few kilobytes. */
  opening: string;
  /** Its last few megabytes. */
  lines(): CitedText[];
}

/** Everything that was read, joined. Lists are in a fixed order, whatever the order of the input. */
export interface Cluster {
  /** The moment of gathering, where the input states it. */
  gatheredAt?: Time;
  /** `gatheredAt`, else the latest time in the input. */
  now?: Time;
  /** The layouts that were recognised; `loose` stands for pastes and loose files. */
  layouts: ReadonlySet<string>;
  /** Whether the pastes show `kubectl` at work and nothing of OpenShift. */
  showsOnlyKubectl: boolean;
  /** Whether anything in the input came from a cluster or a CI job. */
  recognised: boolean;
  /** Whether all of the input is `chosen`: a person picked it out, so whatever is wrong in it is their question. */
  chosen: boolean;
  /** How long before `now` this was. Without `gatheredAt` it is a lower bound, except for an age from a paste. */
  age(time: Time | undefined): number | undefined;

  /** By start. The signal must be declared by a diagnosis or a subsystem. */
  observations<F extends Fields>(signal: Signal<F>): Observation<F>[];
  /** Objects of a kind, or documents of a DocumentKind. The kind's plural must be in some subsystem's `reads`. */
  all(kind: string): Resource[];
  /** The objects of every kind. */
  everything: readonly Resource[];
  get(entity: Entity): Resource | undefined;
  /** Whether the input holds the whole list of a resource (`machines`), so that what it lacks does not exist. */
  hasList(plural: string, namespace?: string): boolean;
  /** Where that whole list stands: its first line, or the command that printed it. */
  listing(plural: string, namespace?: string): Evidence | undefined;
  /** How the objects relate. */
  graph: Graph;
  /** By start; all of them, or those about one entity. */
  events(about?: Entity): ClusterEvent[];
  logs: Log[];
  /** The lines of each paste or small loose file. */
  pastes: PastedLine[][];
  /** The sentences that people wrote around the pasted output, except those on what they had expected. */
  remarks: PastedLine[];
  tests: TestResult[];
  ciLogs: CiLog[];
  audit: Audit;
  series: SourcedSeries[];

  /** The full name of the node with this name, short host name or address; else of such a Machine; else `host`. */
  nodeNamed(host: string): string;
  /** The node of a Pod, Machine or Node. A Machine without a Node stands for itself. */
  nodeOf(entity: Entity): string | undefined;
  podsOn(node: string): Resource[];
  /** The Deployment, StatefulSet, DaemonSet or Job behind a pod or ReplicaSet, guessed from its name if need be. */
  workloadOf(entity: Entity): Entity;
  /** The pods that a Service or PodDisruptionBudget selects, or that a workload owns. */
  podsOf(entity: Entity): Resource[];
  /** The Service, Node, Machine or Pod that has this IP address or cluster DNS name. */
  resolve(host: string): Entity | undefined;

  activities(...kinds: ActivityKind[]): Activity[];
  /** Whether a subsystem has traced it to a fault of its own, as `calls` does a look-up of a mistyped host. */
  isAccountedFor(observation: Observation): boolean;
  /** Calls `compute` once per cluster, for facts that several diagnoses share. */
  derive<T>(compute: (cluster: Cluster) => T): T;
}
