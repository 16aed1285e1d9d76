// What a comparison gives: plain data, which `diff --format json` prints. Input 0 is the good one, input 1 the bad.
import type { Entity } from '../model/entity.ts';
import type { Evidence, Problem } from '../model/evidence.ts';
import type { Finding } from '../model/report.ts';

export type LineSeverity = 'error' | 'warning' | 'info';
export type LinePlace = Omit<Evidence, 'text' | 'context'>;

/** The first line of one kind on one side. */
export interface CitedLine extends Evidence {
  /** `text` without the time, host and level before the message. */
  message: string;
  /** RFC 3339; null where the log does not tell the year, or the time at all. */
  time: string | null;
  /** As much of the time as is known. */
  timeText: string;
  count: number;
}

interface LineKind {
  /** The workload and container, journal identifier or file that wrote it; empty for a lone log of one program. */
  program: string;
  severity: LineSeverity;
}

export interface LoneLine extends LineKind, CitedLine {
  /** The other side has no line at all from this program. */
  programIsLone: boolean;
}

export interface SharedLine extends LineKind {
  good: CitedLine;
  bad: CitedLine;
}

export interface LateLine extends SharedLine {
  /** From the start of each side's log. */
  goodAfterMs: number;
  badAfterMs: number;
}

export interface Parting {
  program: string;
  /** The last new step that both took. */
  shared?: { good: CitedLine; bad: CitedLine };
  /** What each did next that the other never does, or only much later. */
  good?: LoneLine;
  bad?: LoneLine;
  /** Kinds of line that only the bad side has, which come earlier but were judged less telling. */
  earlierDifferences: number;
}

export interface LineDifferences {
  parting: Parting | null;
  onlyBad: LoneLine[];
  neverInBad: LoneLine[];
  moreOften: SharedLine[];
  later: LateLine[];
  /** Kinds of line that both sides have. */
  sharedKinds: number;
}

export interface ObjectChange {
  type: 'version' | 'condition' | 'configuration' | 'added' | 'removed';
  entity: Entity;
  /** Other objects of that kind with the very same change. */
  alsoIn: Entity[];
  /** Empty for an object that was added or removed. */
  field: string;
  /** Null where that side lacks the object; `value` is null where it lacks the field. */
  good: (LinePlace & { value: string | null }) | null;
  bad: (LinePlace & { value: string | null }) | null;
}

export type LoneFinding = Pick<Finding, 'id' | 'role' | 'status' | 'title' | 'entities' | 'start' | 'evidence'>;

export interface SideSummary {
  input: string;
  node?: string;
  logs: number;
  lines: number;
  objects: number;
}

export interface Diff extends LineDifferences {
  schemaVersion: 1;
  good: SideSummary;
  bad: SideSummary;
  findings: { onlyBad: LoneFinding[]; onlyGood: LoneFinding[] };
  changes: ObjectChange[];
  problems: (Problem & { input: number })[];
}
