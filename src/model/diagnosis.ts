import type { Cluster } from './cluster.ts';
import type { Entity } from './entity.ts';
import type { Evidence, Problem } from './evidence.ts';
import type { Relation } from './graph.ts';
import type { Activity, ActivityKind, Interval } from './interval.ts';
import type { Chart } from './metrics.ts';
import type { Capability, Layer, Need, Timing } from './needs.ts';
import type { Observation } from './observation.ts';
import type {
  Change,
  ClusterSummary,
  Confidence,
  Defect,
  JobFailure,
  KnownBug,
  LineRange,
  NextStep,
  Role,
  Status,
} from './report.ts';
import type { Signal } from './signal.ts';
import type { Span, Time } from './time.ts';

/** What a diagnosis found. It says what happened; the engine assigns the role. */
export interface Draft extends Span {
  title: string;
  explanation: string;
  confidence: Confidence;
  /**
   * The observations that it rests on. They supply `start`, `end`, `status`, `evidence`, `entities` and the
   * measurement `count` where those are left out, and they decide `quoted` links.
   */
  basis?: Observation[];
  /** Set this if it rests on the state of pasted objects, which `basis` cannot tell. */
  chosen?: boolean;
  status?: Status;
  /** The most telling first. */
  evidence?: Evidence[];
  entities?: (Entity | undefined)[];
  /** Further entities that it concerns, not shown. A Namespace stands for everything in it. */
  related?: (Entity | undefined)[];
  /** Its texts that are not in `basis`, such as a condition's message. A finding that they quote can explain it. */
  messages?: string[];
  variant?: string;
  /** The one thing to change. Causes with the same type and object are reported as one. */
  defect?: Defect;
  /** Besides what its diagnosis declares. */
  breaks?: Need[];
  lacks?: Need[];
  /**
   * For a defect that has done no harm yet: what would come of it, such as `The next drain will hang.` It is listed
   * under RISKS, unless harm is linked to it, or it is the only fault in a chosen input.
   */
  latent?: string;
  /** The unit is in the name. Undefined ones are dropped. */
  measurements?: Record<string, number | undefined>;
  charts?: Chart[];
  /** Metric samples that confirm or contradict it. They are cited after its own evidence. */
  measuredAt?: Evidence[];
  next?: NextStep[];
  /** Sources that would settle it and are not in the input: `OVS flows of worker-1`. */
  missing?: string[];
  knownBugs?: KnownBug[];
  /** Of a failed CI step or test. `weight` is how much it has to do with the job's result, beside the others. */
  failure?: JobFailure & { weight: number };
  /**
   * Makes it benign, for the reason given. With `unless`, that is withdrawn if a finding that is not benign follows
   * from it (`harm`), explains it (`explained`), or does either (`linked`).
   */
  harmless?: { why: string; unless?: 'harm' | 'explained' | 'linked' };
  /** These override the diagnosis's. */
  canBeRoot?: boolean;
  onset?: Onset;
  component?: string;
  fix?: string;
}

/** A `standing` state, such as a wrong port, may be far older than its first evidence, so its start proves nothing. */
export type Onset = 'observed' | 'standing';

/** A draft with its defaults filled in. */
export interface Candidate extends Draft {
  id: string;
  basis: Observation[];
  chosen: boolean;
  status: Status;
  /** The diagnosis gave no status, so it was taken from whether its messages still appear. */
  statusFromSilence: boolean;
  evidence: Evidence[];
  entities: Entity[];
  related: Entity[];
  canBeRoot: boolean;
  component: string;
  onset: Onset;
  layer: Layer;
}

/**
 * - `pod`: the same pod or workload, or an object that it uses or backs (claim, Service, budget, namespace).
 * - `node`: the same node or machine.
 * - `quoted`: the effect's own message holds the text that the cause matched.
 * In a paste that does not say whose lines they are, `pod` and `node` are assumed to fit, at lower confidence.
 */
export type Scope = 'pod' | 'node' | 'cluster' | 'quoted';

/**
 * A link between two diagnoses, for a mechanism that no relation between objects shows, such as one inside etcd. They
 * are named by id, so an edge may cross subsystems without an import.
 */
export interface Edge extends Timing {
  cause: string;
  effect: string;
  scope: Scope;
  when?(cause: Candidate, effect: Candidate, cluster: Cluster): boolean;
}

/** A finding is benign if it began during such an activity, or several in a row, and did not outlast it. */
export interface Excuse {
  activity: ActivityKind;
  scope: Exclude<Scope, 'quoted'>;
  /** How long it may outlast the activity. 1 minute if left out. */
  graceMs?: number;
  when?(activity: Activity, finding: Candidate, cluster: Cluster): boolean;
}

export interface Diagnosis {
  id: string;
  /** One sentence. */
  summary: string;
  /** Who owns it: `Networking / ovn-kubernetes`. */
  component: string;
  /** How it is usually fixed. */
  fix: string;
  /** What tells it from its look-alikes, and when it is harmless; for `explain` and the reference page. */
  details: string;
  signals: readonly Signal[];
  canBeRoot: boolean;
  breaks?: readonly Dependence[];
  lacks?: readonly Dependence[];
  /** `step` if left out. */
  layer?: Layer;
  /** `observed` if left out. */
  onset?: Onset;
  excusedBy?: readonly Excuse[];
  find(cluster: Cluster): Draft[];
}

export function defineDiagnosis(diagnosis: Diagnosis): Diagnosis {
  return diagnosis;
}

/** A candidate with its place among the others. */
export interface Judged extends Candidate {
  role: Role;
  causes: Judged[];
  effects: Judged[];
  /** The relations that lead from it to each cause. */
  paths: Map<Judged, readonly Relation[]>;
  benignBecause?: string;
}

/** Looks for what no diagnosis knows, once the others' findings have their roles. Its id starts with `anomaly/`. */
export interface AnomalyDetector extends Pick<Diagnosis, 'id' | 'summary' | 'component' | 'fix' | 'details'> {
  /** It is also given what the detectors before it found. */
  isLastResort?: boolean;
  find(cluster: Cluster, findings: readonly Judged[]): Draft[];
}

export interface TimedChange extends Omit<Change, 'time' | 'evidence'> {
  time: Time;
  /** The platform's own work, which matters only where a finding names the object. */
  routine?: boolean;
  cite(): Evidence;
}

/** What one folder of `knowledge/` contributes. */
export interface Subsystem {
  diagnoses: readonly Diagnosis[];
  anomalies?: readonly AnomalyDetector[];
  edges?: readonly Edge[];
  /** Signals that no diagnosis declares: those of activities, intervals and traces. */
  signals?: readonly Signal[];
  /** Resources to parse, as `plural` or `plural.group`. A bundle's other YAML is not even opened. */
  reads?: readonly string[];
  /** Those among them whose `managedFields` are needed. */
  readsManagers?: readonly string[];
  activities?: readonly ((cluster: Cluster) => Activity[])[];
  intervals?: readonly ((cluster: Cluster) => Interval[])[];
  /** Claims an observation that its diagnoses explain, so that other subsystems do not report it as theirs. */
  accountsFor?(observation: Observation, cluster: Cluster): boolean;
  /**
   * Sets aside another diagnosis's finding that its context makes harmless, such as a fault that a CI test causes on
   * purpose.
   */
  harmless?(finding: Candidate, cluster: Cluster): Draft['harmless'];
  /** May reorder the ranked findings, so that a CI run leads with why it failed. */
  conclude?(ranked: readonly Judged[], cluster: Cluster): Judged[];
  changes?(cluster: Cluster): TimedChange[];
  /** What the input itself says that it lacks. */
  notGathered?(cluster: Cluster): string[];
  notUnderstood?(cluster: Cluster, findings: readonly Judged[]): LineRange[];
  /** Gaps in the input that could hide harm. They count as files that could not be read. */
  unread?(cluster: Cluster): Problem[];
  summary?(cluster: Cluster): ClusterSummary;
}

/** What every finding of a diagnosis breaks or lacks. knowledge/shared/needs.ts makes these. */
export interface Dependence extends Timing {
  capability: Capability;
  /** The kind of thing that `of` gives; `Pod` stands for workloads too. */
  kind: string;
  of(finding: Candidate, cluster: Cluster): Entity[];
}
