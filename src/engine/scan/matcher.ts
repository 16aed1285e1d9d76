import { lineTemplate } from '../../formats/template.ts';
import { append, type NonEmpty } from '../../model/collections.ts';
import { DEFAULT_QUIET_MS, errorLine, type Fields, type Signal } from '../../model/signal.ts';
import { LineScanner, type Anchor } from './line-scanner.ts';

export interface Match {
  signal: Signal;
  fields: Fields;
  /** The values of the signal's key fields. */
  key: string;
  /** The matched text, and where it starts in the message. */
  matched: string;
  index: number;
}

// The scan looks for these itself, to find error lines whose level is not at their start.
const LEVEL_ANCHORS = ['level=error', 'level=fatal', '"level":"error', '"level":"fatal', '"level":"panic'];

/** Runs the signals whose anchors a message holds. */
export class Matcher {
  readonly scanner: LineScanner;
  private readonly anchors: string[];
  private readonly signalsByAnchor: Signal[][];

  constructor(signals: readonly Signal[]) {
    const byAnchor = new Map<string, NonEmpty<Signal>>();
    for (const signal of signals) for (const anchor of signal.anchors) append(byAnchor, anchor.toLowerCase(), signal);
    this.anchors = [...byAnchor.keys()];
    this.signalsByAnchor = [...byAnchor.values()];
    this.scanner = new LineScanner([
      ...[...byAnchor].map(([text, users]): Anchor => ({ text, folds: foldSeconds(users) })),
      ...LEVEL_ANCHORS.map((text): Anchor => ({ text, folds: 'level' })),
    ]);
  }

  /** Whether a line with these anchors can wait until something asks for its signals. */
  canWait(anchors: readonly number[]): boolean {
    return anchors.every((anchor) => this.signalsByAnchor[anchor]!.every(({ onDemand }) => onDemand));
  }

  hasAnchor(message: string): boolean {
    return this.scanner.anchorsIn(message).length > 0;
  }

  /** For a message that has been decoded already. */
  matchText(message: string): Match[] {
    return this.match(message, this.scanner.anchorsIn(message));
  }

  /** At most one match per signal. */
  match(message: string, anchors: readonly number[]): Match[] {
    const matches: Match[] = [];
    const tried: Signal[] = [];
    for (const anchor of anchors) {
      for (const signal of this.signalsByAnchor[anchor] ?? []) {
        if (tried.includes(signal)) continue;
        tried.push(signal);
        const match = matchSignal(signal, message, this.anchors[anchor]!);
        if (match) matches.push(match);
      }
    }
    return matches;
  }
}

// The scanner folds lines that differ in long numbers, which a peak may be, and it counts in whole seconds.
function foldSeconds(signals: readonly Signal[]): Anchor['folds'] {
  if (signals.some(({ keep, peak, exact }) => exact || keep === 'each' || peak !== undefined)) return 'never';
  const quietMs = Math.min(DEFAULT_QUIET_MS, ...signals.map(({ quietMs = DEFAULT_QUIET_MS }) => quietMs));
  return quietMs < 1000 ? 'never' : Math.floor(quietMs / 1000) - 1;
}

export function isKnown({ signal }: Match): boolean {
  return !signal.broad;
}

export function errorLineMatch(message: string, fatal: boolean, known: boolean): Match {
  const template = lineTemplate(message);
  return {
    signal: errorLine,
    fields: { template, fatal, known },
    key: template,
    matched: message.slice(0, 400),
    index: 0,
  };
}

// Patterns see only this much around their anchor, so that no line is long enough to make one slow.
const REACH = 4000;

function matchSignal(signal: Signal, whole: string, anchor: string): Match | undefined {
  const offset = whole.length > 2 * REACH ? Math.max(whole.search(literal(anchor)) - REACH, 0) : 0;
  const message = whole.slice(offset, offset + 2 * REACH);
  for (const pattern of signal.patterns ?? [literal(anchor)]) {
    const found = pattern.exec(message);
    if (!found) continue;
    const groups = found.groups ?? {};
    const fields = signal.fields ? signal.fields(groups, message) : { ...groups };
    if (fields) return { signal, fields, key: keyOf(signal, fields), matched: found[0], index: offset + found.index };
  }
  return undefined;
}

const literals = new Map<string, RegExp>();

function literal(text: string): RegExp {
  let pattern = literals.get(text);
  if (!pattern) literals.set(text, (pattern = new RegExp(text.replace(/[^\w ]/g, '\\$&'), 'i')));
  return pattern;
}

function keyOf(signal: Signal, fields: Fields): string {
  let key = '';
  for (const name of signal.key ?? Object.keys(fields)) if (name !== signal.peak) key += `${fields[name] ?? ''}|`;
  return key;
}

const matchers = new WeakMap<object, Matcher>();

/** One per set of signals: building it takes longer than analysing a small input, of which a fleet has thousands. */
export function matcherFor(signals: ReadonlyMap<string, Signal>): Matcher {
  let matcher = matchers.get(signals);
  if (!matcher) matchers.set(signals, (matcher = new Matcher([...signals.values()])));
  return matcher;
}
