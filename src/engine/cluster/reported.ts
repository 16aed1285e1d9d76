// Matches signals in the fields of objects that report something, and in no others: not in specs, scripts or rules.
import { parseLogLine } from '../../formats/log-line.ts';
import { formatMonitorLine, monitorIntervalOf } from '../../formats/monitor.ts';
import { toTime } from '../../formats/time.ts';
import { groupBy } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import { isObject, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import type { Episode, Medium, Source } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { withYearOf, type Time } from '../../model/time.ts';
import { EpisodeCollector, type Occurrence } from '../scan/episodes.ts';
import { unescapeQuotes, type Matcher } from '../scan/matcher.ts';
import type { ReadEvent } from './events.ts';
import { conditionStatus } from './resource.ts';

const MESSAGE_KEYS = ['message', 'errorMessage', 'failureMessage', 'error'];
// Parts of a status that describe what might happen, or what went well.
const NOT_REPORTS = new Set([
  'conditionalUpdates',
  'availableUpdates',
  'relatedObjects',
  'successes',
  'outages',
  'plan',
]);
const GOOD_IF_TRUE =
  /(?:Available|Ready|Initialized|Scheduled|Upgradeable|Established|Accepted|Admitted|Complete|Succe\w+|Valid|Reachable|Updated|RetrievedUpdates|Healthy)$/;
const GOOD_IF_FALSE = /(?:Degraded|Fail(?:ing|ed|ure)|Pressure|Unavailable|Unhealthy|Error|Remaining|Pending)$/;

export function matchReports(
  resources: readonly Resource[],
  events: readonly ReadEvent[],
  matcher: Matcher,
): Episode[] {
  const collect = (occurrences: Iterable<Occurrence>): Episode[] => {
    const collector = new EpisodeCollector();
    for (const occurrence of occurrences) {
      const matches = matcher.matchText(occurrence.message);
      if (matches.length > 0) collector.add(occurrence, matches);
    }
    return collector.finish();
  };
  const eventsByFile = groupBy(events, ({ source }) => `${source.input}/${source.file}`);
  return [
    ...[...eventsByFile.values()].flatMap((inFile) => collect(inFile.map(eventOccurrence))),
    ...resources.flatMap((resource) => (resource.kind === 'Event' ? [] : collect(reportsOf(resource)))),
  ];
}

function eventOccurrence(event: ReadEvent): Occurrence {
  const { input, file, excerpt } = event.source;
  const about = event.about.name ? event.about : undefined;
  return {
    message: withReason(event.reason, event.message),
    source: { input, file, excerpt, medium: 'event', about, node: event.host, container: event.container },
    time: event.start,
    until: event.end,
    count: event.count,
    cite: (matched) => event.resource.citeWithin(withoutReason(event.reason, matched), event.messageField),
  };
}

function* reportsOf(resource: Resource): Generator<Occurrence> {
  if (resource.kind === 'MonitorIntervals') return yield* monitorOccurrences(resource);
  yield* statusReports(resource, resource.at('status'), ['status']);
  for (const [key, text] of Object.entries(objectAt(resource.value, 'metadata', 'annotations'))) {
    if (!key.endsWith('/reason') || typeof text !== 'string') continue;
    yield* linesOf(resource, { text, path: ['metadata', 'annotations', key], reason: '', medium: 'state' });
  }
}

interface Report {
  text: string;
  path: Path;
  reason: string;
  medium: Medium;
  time?: Time;
  details?: Partial<Source>;
}

function* statusReports(resource: Resource, value: Json | undefined, path: Path): Generator<Occurrence> {
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* statusReports(resource, item, [...path, index]);
  } else if (isObject(value)) {
    const report = reportIn(resource, value, path);
    if (report) yield* linesOf(resource, report);
    for (const [key, child] of Object.entries(value)) {
      if (typeof child === 'object' && !NOT_REPORTS.has(key)) yield* statusReports(resource, child, [...path, key]);
    }
  }
}

function reportIn(resource: Resource, holder: JsonObject, at: Path): Report | undefined {
  const key = MESSAGE_KEYS.find((name) => stringAt(holder, name));
  if (!key) return undefined;
  const report = { text: stringAt(holder, key)!, path: [...at, key], reason: stringAt(holder, 'reason') ?? '' };
  const container = String(at[1]).endsWith('ontainerStatuses') ? resource.string(...at.slice(0, 3), 'name') : undefined;
  if (at.at(-1) === 'terminated') {
    const details = { container, previous: at.includes('lastState') };
    return { ...report, medium: 'termination', time: toTime(holder.finishedAt), details };
  }
  const time = toTime(holder.lastTransitionTime ?? holder.time ?? holder.lastUpdateTime);
  const type = stringAt(holder, 'type');
  if (type && holder.status !== undefined) {
    const isGood = { True: GOOD_IF_TRUE, False: GOOD_IF_FALSE }[conditionStatus(holder)]?.test(type);
    return isGood ? undefined : { ...report, medium: 'state', time, details: { condition: type } };
  }
  // A list of timed entries that are no conditions is a history.
  const isHistory = typeof at.at(-1) === 'number' && time !== undefined;
  return { ...report, medium: isHistory ? 'event' : 'state', time, details: { container } };
}

function* linesOf(resource: Resource, { text, path, reason, medium, time, details }: Report): Generator<Occurrence> {
  const { input, file, excerpt } = resource.source;
  const about = resource.name ? entity(resource.kind, resource.name, resource.namespace) : undefined;
  const source: Source = { input, file, excerpt, medium, about, ...details };
  for (const [index, line] of text.split('\n').entries()) {
    const parsed = medium === 'termination' ? parseLogLine(line) : undefined;
    const body = parsed ? parsed.body.slice(parsed.messageStart) : line;
    yield {
      message: withReason(index === 0 ? reason : '', body),
      source,
      time: parsed?.time === undefined ? time : withYearOf(parsed.time, time),
      cite: (matched) => resource.citeWithin(withoutReason(reason, matched), ...path),
    };
  }
}

function* monitorOccurrences(resource: Resource): Generator<Occurrence> {
  const source: Source = { ...resource.source, medium: 'event' };
  for (const [index, item] of resource.array('items').entries()) {
    const interval = monitorIntervalOf(item);
    if (!interval) continue;
    const parsed = parseLogLine(formatMonitorLine(interval));
    const path = isObject(objectAt(item).message)
      ? ['items', index, 'message', 'humanMessage']
      : ['items', index, 'message'];
    yield {
      message: unescapeQuotes(parsed.body.slice(parsed.messageStart)),
      source,
      time: interval.from,
      until: interval.to,
      cite: (matched) => resource.citeWithin(matched, ...path),
    };
  }
}

function withReason(reason: string, message: string): string {
  return unescapeQuotes(reason ? `${reason}: ${message}` : message);
}

// The reason stands on a line of its own, so it is not looked for among the message's.
function withoutReason(reason: string, matched: string): string {
  return reason && matched.startsWith(`${reason}: `) ? matched.slice(reason.length + 2) : matched;
}
