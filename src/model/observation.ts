import type { NonEmpty } from './collections.ts';
import type { Entity } from './entity.ts';
import type { Evidence } from './evidence.ts';
import type { Writer } from './origin.ts';
import type { Status } from './report.ts';
import type { Fields } from './signal.ts';
import type { Span, Time } from './time.ts';

/**
 * What carried a message. `state` is what an object says of itself now (a failing condition, a waiting container);
 * `termination` is a dead container's termination message; `test` is a failed or flaked test's output.
 */
export type Medium = 'log' | 'event' | 'state' | 'termination' | 'test';

/** Where a message was found and who wrote it. */
export interface Source extends Writer {
  input: number;
  file: string;
  medium: Medium;
  /**
   * A person picked this out, so it is what they are asking about, and it starts and ends wherever they cut it.
   * `Cluster.listing` tells whether a list in it is whole.
   */
  chosen: boolean;
  /** From a file that no bundle's layout knows, so only its content tells what it is. */
  loose?: boolean;
  /** The object that it reports on: an event's, a condition's owner, or the pod that a kubelet line names. */
  about?: Entity;
  /** It stands inside a later message of another program, so the writer is not its author. */
  quoted?: boolean;
  hearsay?: boolean;
  /** From a test that passed on another try. */
  flake?: boolean;
  /** The type of the condition that holds it. */
  condition?: string;
  /** In a HyperShift dump: it is of the hosted cluster, not of the one that runs its control plane. */
  hosted?: boolean;
  step?: string;
  command?: string;
}

/** One occurrence of a signal. */
export interface Sighting<F extends Fields = Fields> {
  time?: Time;
  fields: F;
  /** What the patterns saw, cut to a few thousand characters around `matched`. */
  message: string;
  matched: string;
  /** More than one line where the match was folded or wrapped. */
  evidence: NonEmpty<Evidence>;
}

/** A run of sightings with one key in one source. */
export interface Episode<F extends Fields = Fields> extends Span {
  signal: string;
  key: string;
  source: Source;
  count: number;
  first: Sighting<F>;
  last: Sighting<F>;
  peak?: Sighting<F>;
}

/** An episode placed in the cluster, with its times completed as far as the input allows. */
export interface Observation<F extends Fields = Fields> extends Episode<F> {
  /** The fields of its first sighting. */
  fields: F;
  /** Whether the message was still appearing when the input ends. */
  status: Status;
  /** The pod that it is about, or else the one that wrote it. */
  pod?: Entity;
  /** The node of that pod, or the one that it is about or was written on; by its full name where that is known. */
  node?: string;
  /** What it is about, else `pod`, else `node`. */
  subject?: Entity;
}

/** A log that was read, with the span that it covers. Absence from it is evidence only inside that span. */
export interface Log extends Span {
  source: Source;
  /** `source.node`, or the node of `source.pod`, by its full name. */
  node?: string;
  lines: number;
  /** The number of its last line in its file. Where a log has no times, this tells how near its end a message is. */
  lastLine: number;
  /** Its last lines, up to a few kilobytes. */
  tail(): Evidence[];
}

export interface CitedText {
  text: string;
  cite(): Evidence;
}

/** A line of a paste or a small loose file, for diagnoses that parse a command's output of many lines. */
export interface PastedLine {
  text: string;
  time?: Time;
  source: Source;
  cite(): Evidence;
}
