// A gather has ten thousand events, so they are read directly rather than kept as resources.
import { toTime } from '../../formats/time.ts';
import { compareText, groupBy, maxBy, remembered, sumBy, type NonEmpty } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Source } from '../../model/observation.ts';
import type { ClusterEvent } from '../../model/resource.ts';
import { byStart, type Time } from '../../model/time.ts';
import type { ScannedValue } from '../scan/harvest.ts';
import { ScannedResource } from './resource.ts';

const NOTHING: JsonObject = {};
const mapOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : NOTHING);
const textOf = (value: Json | undefined): string => (typeof value === 'string' ? value : '');
const countOf = (value: Json | undefined): number => (typeof value === 'number' ? value : 0);

export function isEvent({ located, documentKind }: ScannedValue): boolean {
  return !documentKind && mapOf(located.value).kind === 'Event';
}

/** Each event once, by start. Of two copies, the one with more repeats is the later. */
export function readEvents(values: readonly ScannedValue[]): ScannedEvent[] {
  const inFileOrder = values.toSorted((a, b) =>
    a.source === b.source ? 0 : a.source.input - b.source.input || compareText(a.source.file, b.source.file),
  );
  const events = new Map<string, ScannedEvent>();
  const rowsByOutput = new Map<ScannedValue['output'], Map<string, number>>();
  // Two equal rows of one table are two events: the scheduler may write the same words twice in a second.
  const keyOfNameless = ({ about, message, end, output }: ScannedEvent): string => {
    const key = [about.namespace, about.name, message, end].join('|');
    if (!output) return key;
    const rows = remembered(rowsByOutput, output, () => new Map<string, number>());
    rows.set(key, (rows.get(key) ?? 0) + 1);
    return rows.get(key) === 1 ? key : `${key}|${rows.get(key)}`;
  };
  for (const scanned of inFileOrder) {
    const event = new ScannedEvent(scanned);
    const key = event.name || keyOfNameless(event);
    if (event.count > (events.get(key)?.count ?? 0)) events.set(key, event);
  }
  const all = [...events.values()];
  return (all.some(({ isRow }) => isRow) ? withoutReprints(all) : all).sort(byStart);
}

/**
 * A table's row has no name, and its age depends on when it was printed. So of the outputs that show one message about
 * one object, only the one that tells most counts: the objects themselves, else the one with most repeats.
 */
function withoutReprints(events: readonly ScannedEvent[]): ScannedEvent[] {
  const said = ({ about, reason, message }: ScannedEvent): string =>
    [about.kind, about.namespace, about.name, reason, message.replace(/\s+/g, ' ').trim()].join('|');
  const kept = [...groupBy(events, said).values()].flatMap((alike) => {
    if (alike[0].about.name === '') return alike;
    const byOutput = groupBy(alike, (event) => (event.isRow ? (event.output ?? event.source.file) : 'objects'));
    return (
      byOutput.get('objects') ?? maxBy([...byOutput.values()].reverse(), (own) => sumBy(own, ({ count }) => count))!
    );
  });
  const isKept = new Set(kept);
  return events.filter((event) => isKept.has(event));
}

export class ScannedEvent implements ClusterEvent {
  readonly name: string;
  readonly about: Entity;
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
  readonly start: Time | undefined;
  readonly end: Time | undefined;
  readonly host: string | undefined;
  readonly container: string | undefined;
  readonly source: Source;

  constructor(private readonly scanned: ScannedValue) {
    const event = mapOf(scanned.located.value);
    const metadata = mapOf(event.metadata);
    const series = mapOf(event.series);
    const reference = mapOf(event.involvedObject ?? event.regarding);
    const kind = textOf(reference.kind) || 'Unknown';
    const namespace = textOf(reference.namespace ?? (event.partial ? metadata.namespace : ''));
    const first = event.firstTimestamp ?? event.deprecatedFirstTimestamp ?? event.eventTime;
    const last = event.lastTimestamp ?? series.lastObservedTime ?? event.deprecatedLastTimestamp ?? first;
    this.name = metadata.name ? `${textOf(metadata.namespace)}/${textOf(metadata.name)}` : '';
    this.about = entity(kind, textOf(reference.name), kind === 'Node' ? undefined : namespace);
    this.type = textOf(event.type);
    this.reason = textOf(event.reason);
    this.message = textOf(event.message ?? event.note);
    this.count = Math.max(countOf(event.count), countOf(series.count), countOf(event.deprecatedCount), 1);
    this.end = toTime(last) ?? toTime(metadata.creationTimestamp);
    // A combined event shows only the latest of the messages that it stands for.
    const isOneMoment = first === last || this.message.startsWith('(combined from similar events)');
    this.start = isOneMoment ? this.end : (toTime(first) ?? this.end);
    this.host = textOf(mapOf(event.source).host) || undefined;
    this.container = reference.fieldPath ? /\{(.+)\}/.exec(textOf(reference.fieldPath))?.[1] : undefined;
    this.source = scanned.source;
  }

  get isRow(): boolean {
    return mapOf(this.scanned.located.value).columns !== undefined;
  }

  get output(): ScannedValue['output'] {
    return this.scanned.output;
  }

  cite(): Evidence {
    return this.message
      ? this.citeWithin(this.message.slice(0, 20))[0]
      : new ScannedResource([this.scanned]).cite('reason');
  }

  citeWithin(text: string): NonEmpty<Evidence> {
    const resource = new ScannedResource([this.scanned]);
    return resource.citeWithin(text, resource.at('note') ? 'note' : 'message');
  }
}
