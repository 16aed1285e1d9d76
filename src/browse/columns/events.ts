import { valueAt, type JsonObject } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { countAt, textAt, timeAt } from '../fields.ts';
import { ageOf } from '../print/age.ts';
import { column, NAME, textColumn, wide, type Column } from './column.ts';

/** What an event's table shows only when it is wide, or never. */
export const EVENT_KEYS_NOT_IN_TABLE = [
  'action',
  'apiVersion',
  'fieldPath',
  'related',
  'reportingComponent',
  'reportingInstance',
  'source',
  'uid',
];

export function firstSeen(event: JsonObject): Time | undefined {
  return (
    timeAt(event, 'firstTimestamp') ?? timeAt(event, 'eventTime') ?? timeAt(event, 'metadata', 'creationTimestamp')
  );
}

export function lastSeen(event: JsonObject): Time | undefined {
  return timeAt(event, 'series', 'lastObservedTime') ?? timeAt(event, 'lastTimestamp') ?? firstSeen(event);
}

/** By whole seconds, since most events have no finer time to compare. */
export function oldestFirst(events: JsonObject[]): JsonObject[] {
  const timed = events.map((event) => ({ event, time: Math.floor((lastSeen(event) ?? 0) / 1000) }));
  return timed.sort((a, b) => a.time - b.time).map(({ event }) => event);
}

export function timesSeen(event: JsonObject): number {
  return countAt(event, 'series', 'count') || countAt(event, 'count') || 1;
}

/** `5m`, or `5m (x3 over 20m)` for an event that repeated. */
export function seenInterval(event: JsonObject, now: Time | undefined): string {
  const last = ageOf(lastSeen(event), now);
  return timesSeen(event) > 1 ? `${last} (x${timesSeen(event)} over ${ageOf(firstSeen(event), now)})` : last;
}

export function eventMessage(event: JsonObject): string {
  return textAt(event, 'message').trim();
}

export function eventComponent(event: JsonObject): string {
  return textAt(event, 'source', 'component') || textAt(event, 'reportingComponent');
}

function eventSource(event: JsonObject): string {
  const instance = textAt(event, 'source', 'host') || textAt(event, 'reportingInstance');
  return instance ? `${eventComponent(event)}, ${instance}` : eventComponent(event);
}

function eventTarget(event: JsonObject): string {
  const target = valueAt(event, 'involvedObject');
  const [kind, name] = [textAt(target, 'kind').toLowerCase(), textAt(target, 'name')];
  return name ? `${kind}/${name}` : kind;
}

export const WHAT_HAPPENED = [
  textColumn('Type', 'type'),
  textColumn('Reason', 'reason'),
  column('Object', eventTarget),
];
export const EVENT_SOURCE = column('Source', eventSource);
export const EVENT_MESSAGE = column('Message', eventMessage);

export const EVENT_COLUMNS: Column[] = [
  column('Last Seen', (event, now) => ageOf(lastSeen(event), now)),
  ...WHAT_HAPPENED,
  ...wide(textColumn('Subobject', 'involvedObject', 'fieldPath'), EVENT_SOURCE),
  EVENT_MESSAGE,
  ...wide(
    column('First Seen', (event, now) => ageOf(firstSeen(event), now)),
    column('Count', timesSeen),
    NAME,
  ),
];
