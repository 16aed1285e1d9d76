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
  /** `*` stands for any diagnosis. */
  explains: { id: string; scopes: Scope[] }[];
  explainedBy: { id: string; scopes: Scope[] }[];
  expectedDuring: ActivityKind[];
}
