import type { Scope } from './diagnosis.ts';
import type { ActivityKind } from './interval.ts';

/** A diagnosis as `explain` and the reference page describe it. */
export interface Explanation {
  id: string;
  summary: string;
  component: string;
  details: string;
  fix: string;
  canBeRoot: boolean;
  /** A line for each message that it knows. */
  examples: string[];
  /** Capabilities, each with the kind of thing that has it: `runs (Pod)`. */
  breaks: string[];
  needs: string[];
  /** The diagnoses that its capabilities or an edge can link it to; a quoted message can link it to others. */
  explains: { id: string; scopes: Scope[] }[];
  explainedBy: { id: string; scopes: Scope[] }[];
  expectedDuring: ActivityKind[];
}

/** What the reference page and `explain`'s text add to an explanation. */
export interface ReferenceEntry extends Explanation {
  /** The objects and logs that it mainly reads: `pods`, `the logs of etcd`. */
  sources: string[];
  /** Those that an edge names. `explains` and `explainedBy` also have every link that is merely possible. */
  namedEffects: NamedLinks;
  namedCauses: NamedLinks;
}

/** Ids of diagnoses; `conditional` where the edge holds only for some of their findings. */
export interface NamedLinks {
  usual: string[];
  conditional: string[];
}
