// Matches signals in the fields of objects that report something, and in no others: not in specs, scripts or rules.
import { messageOfLine, unescapeQuotes, parseLogLine } from '../../formats/log-line.ts';
import { formatMonitorLine, monitorIntervalOf } from '../../formats/monitor.ts';
import { toTime } from '../../formats/time.ts';
import { groupBy, remembered } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import { isObject, objectAt, stringAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import type { Episode, Medium, Source } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { withYearOf, type Time } from '../../model/time.ts';
import { EpisodeCollector, type Occurrence } from '../scan/episodes.ts';
import { type Match, type Matcher } from '../scan/matcher.ts';
import type { ScannedEvent } from './events.ts';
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
  events: readonly ScannedEvent[],
  matcher: Matcher,
): Episode[] {
  // Events repeat each other word for word.
  const matchesByMessage = new Map<string, Match[]>();
  const matchesOf = (message: string): Match[] =>
    remembered(matchesByMessage, message, () => matcher.matchText(message));
  const collect = (occurrences: Iterable<Occurrence>): Episode[] => {
    let collector: EpisodeCollector | undefined;
    for (const occurrence of occurrences) {
      const matches = matchesOf(occurrence.message);
      if (matches.length > 0) (collector ??= new EpisodeCollector()).add(occurrence, matches);
    }
    return collector?.finish() ?? [];
  };
  const known = events.filter(({ reason, message }) => matcher.hasAnchor(withReason(reason, message)));
  const eventsByFile = groupBy(known, ({ source }) => `${source.input}/${source.file}`);
  return [
    ...[...eventsByFile.values()].flatMap((inFile) => collect(inFile.map(eventOccurrence))),
    ...resources.flatMap((resource) => collect(reportsOf(resource))),
  ];
}

function eventOccurrence(event: ScannedEvent): Occurrence {
  const { input, file, chosen } = event.source;
  const about = event.about.name ? event.about : undefined;
  return {
    message: withReason(event.reason, event.message),
    source: { input, file, chosen, medium: 'event', about, node: event.host, container: event.container },
    time: event.start,
    until: event.end,
    count: event.count,
    written: (matched) => event.citeWithin(withoutReason(event.reason, matched)),
  };
}

function reportsOf(resource: Resource): Iterable<Occurrence> {
  if (resource.kind === 'MonitorIntervals') return monitorOccurrences(resource);
  const reports: Report[] = [];
  findReports(resource, resource.at('status'), ['status'], reports);
  for (const [key, text] of Object.entries(objectAt(resource.value, 'metadata', 'annotations'))) {
    if (!key.endsWith('/reason') || typeof text !== 'string') continue;
    reports.push({ text, path: ['metadata', 'annotations', key], reason: '', medium: 'state' });
  }
  // A table of a kind that the paste reader does not know keeps its free text only in its cells.
  for (const [column, text] of Object.entries(resource.at('status') ? {} : objectAt(resource.value, 'columns'))) {
    if (typeof text === 'string' && text.includes(' '))
      reports.push({ text, path: ['columns', column], reason: '', medium: 'state' });
  }
  return reports.flatMap((report) => [...linesOf(resource, report)]);
}

interface Report {
  text: string;
  path: Path;
  reason: string;
  medium: Medium;
  time?: Time;
  details?: Partial<Source>;
}

/** `path` is that of `value`; it is changed on the way down and restored. */
function findReports(resource: Resource, value: Json | undefined, path: (string | number)[], found: Report[]): void {
  if (typeof value !== 'object' || value === null) return;
  const descend = (step: string | number, child: Json | undefined): void => {
    path.push(step);
    findReports(resource, child, path, found);
    path.pop();
  };
  if (Array.isArray(value)) return value.forEach((item, index) => descend(index, item));
  const report = reportIn(resource, value, path);
  if (report) found.push(report);
  for (const key in value) if (typeof value[key] === 'object' && !NOT_REPORTS.has(key)) descend(key, value[key]);
}

function reportIn(resource: Resource, holder: JsonObject, at: Path): Report | undefined {
  const key = MESSAGE_KEYS.find((name) => typeof holder[name] === 'string' && holder[name] !== '');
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
  const { input, file, chosen } = resource.source;
  const about = resource.name ? entity(resource.kind, resource.name, resource.namespace) : undefined;
  const source: Source = { input, file, chosen, medium, about, ...details };
  for (const [index, line] of text.split('\n').entries()) {
    const parsed = medium === 'termination' ? parseLogLine(line) : undefined;
    const body = parsed ? parsed.body.slice(parsed.messageStart) : line;
    yield {
      message: withReason(index === 0 ? reason : '', body),
      source,
      time: parsed?.time === undefined ? time : withYearOf(parsed.time, time),
      written: (matched) => resource.citeWithin(withoutReason(reason, matched), ...path),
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
      message: messageOfLine(parsed),
      source,
      time: interval.from,
      until: interval.to,
      written: (matched) => resource.citeWithin(matched, ...path),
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
