// The JSON contract. Fields may be added, never changed; schema/report.schema.json describes the same shape.
import type { Entity } from './entity.ts';
import type { Evidence, Problem } from './evidence.ts';
import type { Chart } from './metrics.ts';
import type { EntityPath } from './path.ts';

export type Verdict = 'fault' | 'inconclusive' | 'recovered' | 'healthy' | 'no-evidence';
export type Role = 'cause' | 'anomaly' | 'symptom' | 'benign';
export type Status = 'active' | 'recovered' | 'unknown';
export type Confidence = 'high' | 'medium' | 'low';

export interface NextStep {
  command: string;
  why: string;
}

export interface KnownBug {
  title: string;
  url: string;
  fixedIn?: string;
  /** Whether this cluster's version has the fix; left out where that cannot be told. */
  hasFix?: boolean;
}

/** The one thing to change. */
export interface Defect {
  /** Such as `service-port`; docs/defects.md lists them. */
  type: string;
  /** A workload, never its pod. */
  object: Entity;
  /** `spec.ports[0].targetPort` */
  field?: string;
  found?: string;
  expected?: string;
  /** A command that mends it. faultline never runs it. */
  remedy?: string;
}

/** One step of the path that joins a finding to its cause. */
export interface Hop {
  type: string;
  from: Entity;
  to: Entity;
  basis: 'stated' | 'observed' | 'guessed';
  evidence: Evidence;
}

/** What a finding means for the CI job that it failed. */
export interface JobFailure {
  class: 'infrastructure' | 'install' | 'upgrade' | 'test-harness' | 'product' | 'unknown';
  /** Whether running the job again will help. */
  retry: 'likely' | 'unlikely' | 'unknown';
  /** The step's own error or the test's assertion, on one line. */
  reason: string;
  step?: string;
}

/** One of the runs that an aggregated job judged. */
export interface ChildRun {
  job: string;
  buildId: string;
  url: string;
  /** How many of the tests that failed the aggregation failed in it. */
  failedTests: number;
  /** Why it failed, where it was read. */
  reason?: string;
}

export interface JobSummary {
  name?: string;
  buildId?: string;
  result?: string;
  failedTests: number;
  flakedTests: number;
  /** The tag of the release under test. */
  payload?: string;
  /** Those that failed the leading test come first. */
  children?: ChildRun[];
}

export interface Finding {
  key: string;
  id: string;
  role: Role;
  status: Status;
  confidence: Confidence;
  title: string;
  explanation: string;
  component: string;
  /** Which form of the fault this is, such as `not-found` for an image pull. */
  variant?: string;
  entities: Entity[];
  start: string | null;
  /** Null while it lasts, and where the input gives no complete time. */
  end: string | null;
  /** What is known of the start where that is no complete time: `May 21 05:01:35`, `5 min ago`. */
  startText?: string;
  causedBy: string[];
  /** For each cause that relations between objects lead to, the way there. */
  paths?: { cause: string; hops: Hop[] }[];
  defect?: Defect;
  /** A defect that no harm has reached yet. */
  latent?: true;
  measurements: Record<string, number>;
  /** The metrics that it rests on. */
  charts?: Chart[];
  evidence: Evidence[];
  next: NextStep[];
  /** How it is usually fixed. */
  fix?: string;
  /** Why a benign finding was set aside. */
  benignBecause?: string;
  knownBugs?: KnownBug[];
  failure?: JobFailure;
}

export interface NodeHealth {
  name: string;
  roles: string[];
  /** Null where the input does not say. */
  ready: boolean | null;
  /** `SchedulingDisabled`, `DiskPressure` and the like. */
  flags: string[];
  pods: number;
  unhealthyPods: number;
}

export interface ActiveAlert {
  name: string;
  state: 'firing' | 'pending';
  severity?: string;
  /** The pod, workload, node or namespace that its labels name. */
  about?: Entity;
  message?: string;
  since?: string;
}

export interface ApiClient {
  /** The user, and its program where that says more. */
  name: string;
  requests: number;
  sharePercent: number;
  peakPerMinute: number;
  /** Its commonest request: `list pods in all namespaces`. */
  mostly: string;
}

export interface ClusterSummary {
  /** OpenShift's infrastructure name. */
  name?: string;
  distribution?: string;
  version?: string;
  platform?: string;
  networkType?: string;
  installedAt?: string;
  gatheredAt?: string;
  nodes?: NodeHealth[];
  operators?: { total: number; degraded: number; unavailable: number; progressing: number };
  etcd?: { members: number; healthy: number };
  /** `active` has the gravest first. */
  alerts?: { firing: number; pending: number; active?: ActiveAlert[] };
  /** The API server's busiest clients, where the input has audit logs. */
  apiClients?: ApiClient[];
  job?: JobSummary;
}

/** A change of configuration or version shortly before a fault, or before a healthy input ends. */
export interface Change {
  time: string;
  entity: Entity;
  description: string;
  /** The field manager or user that made it. */
  by?: string;
  /** Each with its value now and before, where these are known and not secret. */
  fields?: { field: string; value?: string; was?: string }[];
  /** Left out for a reboot and an update. */
  source?: 'managed-fields' | 'revision' | 'rendered-config' | 'audit-log';
  /** A finding names the object that was changed. */
  involved?: true;
  evidence: Evidence;
}

/** A state of an entity over time, for timelines. An instant has the same start and end; an open one has no end. */
export interface ReportInterval {
  lane: string;
  entity: Entity;
  state: string;
  level: 'info' | 'planned' | 'warning' | 'error';
  start: string;
  end: string | null;
  evidence?: Evidence;
}

/** A pod, workload, Service or node as it was gathered. */
export interface ObjectState {
  entity: Entity;
  health: 'good' | 'bad' | 'unknown';
  /** `CrashLoopBackOff, 1/2 ready` */
  state: string;
  node?: string;
  restarts?: number;
  path?: EntityPath;
}

export interface LineRange {
  input: number;
  file: string;
  from: number;
  to: number;
}

export interface Coverage {
  files: number;
  bytes: number;
  /** How many objects of the main kinds, events and logs were looked at. */
  checked?: Record<string, number>;
  problems: Problem[];
  /** Sources that would bear on the findings and are not in the input. */
  notGathered: string[];
  /** Output in a paste that is in no known form and that no finding rests on; it was only searched for errors. */
  notUnderstood?: LineRange[];
  /** How many findings that are not benign a filter left out. */
  filteredOut?: number;
}

/** The thing that a report was asked to be about. */
export interface About {
  entity: Entity;
  /** Of its path, as `why` shows it. */
  state: 'sound' | 'broken' | 'unknown';
  /** The keys of the findings that harm it. They lead the report, and keep their keys. */
  findings: string[];
}

export interface Report {
  schemaVersion: 1;
  verdict: Verdict;
  inputs: string[];
  cluster: ClusterSummary;
  about?: About;
  findings: Finding[];
  changes: Change[];
  /** Present where the analysis was asked for it. */
  timeline?: ReportInterval[];
  /** Present where the analysis was asked for them. The unhealthy come first, and the first 600 have their paths. */
  objects?: ObjectState[];
  coverage: Coverage;
  /** Present where the input is a folder of CI runs; each finding then stands for the runs of one reason. */
  runs?: RunsOverview;
}

export interface FailedRun {
  job: string;
  buildId: string;
  /** Its address, or its folder. */
  url: string;
  state: string;
  payload?: string;
  /** Another run of the job passed on the same payload. */
  passedOnRetry: boolean;
}

/** A change in the payload that may have brought a failure. */
export interface Suspect {
  repository: string;
  subject: string;
  url?: string;
  /** The words that it shares with the failure, the most telling first. */
  shared: string[];
}

export interface SharedReason extends Partial<Pick<JobFailure, 'class' | 'retry'>> {
  /** True of every run; what differs between them is `#`. */
  title: string;
  /** The diagnosis, as `id` or `id:variant`; empty where none knows the reason. */
  cause: string;
  component?: string;
  runs: FailedRun[];
  /** Where its present streak began, and how many payloads in a row have had it. Left out without payloads. */
  firstPayload?: string;
  streak?: number;
  /** Left out where no earlier payload ran those jobs. */
  isNew?: boolean;
  /** The last payload before the streak that had it. */
  seenBefore?: string;
  suspects?: Suspect[];
}

export interface RunsOverview {
  payload?: string;
  runs: number;
  passed: number;
  /** How many earlier payloads of the same stream it was compared with. */
  earlierPayloads: number;
  reasons: SharedReason[];
}
