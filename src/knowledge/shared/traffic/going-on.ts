// Every application logs failed calls while it and its dependencies start. This tells those from the ones that go on.
import { targetIn } from '../../../formats/call-error.ts';
import { parseLogLine } from '../../../formats/log-line.ts';
import { podState } from '../../../graph/state.ts';
import { containersOf, isTerminating } from '../../../kube/pod.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { groupBy } from '../../../model/collections.ts';
import type { Log, Observation, PastedLine, Source } from '../../../model/observation.ts';
import { DEFAULT_QUIET_MS } from '../../../model/signal.ts';
import { earliest, elapsed, latest, minutes, seconds, type Time } from '../../../model/time.ts';

// A long stack trace, with the lines of an orderly exit after it.
const LAST_WORDS_LINES = 200;
const FEWEST_QUIET_LINES = 60;

export function goesOn(seen: Observation, cluster: Cluster): boolean {
  const { pod, source, status, end } = seen;
  if (!pod) return status !== 'recovered' && !wasRetried(seen, cluster);
  const state = podState(pod, cluster);
  const resource = cluster.get(pod);
  if ((state === 'gone' && !source.chosen) || (resource && isTerminating(resource))) return false;
  if (state === 'finished') return resource?.string('status', 'phase') === 'Failed' && status !== 'recovered';
  const log = logOf(seen, cluster);

  const silence = elapsed(end, log?.end) ?? silenceInTail(seen, log);
  const lastLine = seen.last.evidence[0].line;
  const linesAfter = (log?.lastLine ?? lastLine) - lastLine;
  if (source.previous === true || source.medium === 'termination' || isWaiting(seen, cluster)) {
    const wereLastWords = (silence ?? 0) <= minutes(1) && linesAfter <= LAST_WORDS_LINES;
    return wereLastWords && state !== 'well' && !hasRunSince(seen, cluster);
  }
  const gaps = Math.max(seen.count - 1, 1);
  const usualGap = (lastLine - seen.first.evidence[0].line) / gaps;
  if (end === undefined && linesAfter > Math.max(4 * usualGap, FEWEST_QUIET_LINES)) return false;
  const period = seen.count > 1 ? (elapsed(seen.start, end) ?? 0) / gaps : seconds(20);
  const patience = Math.min(Math.max(3 * period, seconds(30)), DEFAULT_QUIET_MS);
  if ((silence ?? 0) > patience) return false;
  // A program that logs only errors falls silent when they end. So its last error must be recent, unless its pod is
  // unwell.
  return (
    state === 'unwell' || source.chosen || (elapsed(end, cluster.derive(endOfLogs)) ?? 0) <= patience + seconds(20)
  );
}

/** A pasted line of a stack trace has no time, and came no later than the next line that has one. */
function silenceInTail({ last }: Observation, log: Log | undefined): number | undefined {
  const later = log?.tail().filter(({ line }) => line > last.evidence[0].line) ?? [];
  const times = later.flatMap(({ text }) => parseLogLine(text).time ?? []);
  return elapsed(times[0], times.at(-1));
}

/** Whether a person asked the same host again, and got an answer. */
function wasRetried({ source, last }: Observation, cluster: Cluster): boolean {
  const { host } = targetIn(source.command ?? '');
  const [{ line }] = last.evidence;
  const isRetry = (each: PastedLine): boolean =>
    each.source.file === source.file && targetIn(each.source.command ?? '').host === host && each.cite().line > line;
  return cluster.derive(pastedSuccesses).some(isRetry);
}

function pastedSuccesses(cluster: Cluster): PastedLine[] {
  return cluster.pastes.flat().filter(({ text }) => /^(?:< )?HTTP\/[\d.]+ [23]\d\d\b/.test(text));
}

/** Whether only a few lines of its log are in the input, so that a low count of errors means little. */
export function isInShortLog(seen: Observation, cluster: Cluster): boolean {
  return (logOf(seen, cluster)?.lines ?? 0) <= LAST_WORDS_LINES;
}

/** When the logs were read, which may be a few minutes before the objects were. */
function endOfLogs(cluster: Cluster): Time | undefined {
  const { now, logs } = cluster;
  return now === undefined ? undefined : earliest([now, latest([now - minutes(5), ...logs.map(({ end }) => end)])]);
}

function containerOf({ pod, source }: Observation, cluster: Cluster) {
  const resource = pod && cluster.get(pod);
  const containers = resource ? containersOf(resource) : [];
  return containers.find(({ name }) => name === source.container) ?? containers.find(({ init }) => !init);
}

/** Whether its container is between two runs. `logs` then prints the last run's. */
function isWaiting(seen: Observation, cluster: Cluster): boolean {
  const container = containerOf(seen, cluster);
  return container?.waitingReason === 'CrashLoopBackOff' || container?.exit !== undefined;
}

function hasRunSince(seen: Observation, cluster: Cluster): boolean {
  const container = containerOf(seen, cluster);
  const isDoneInit = container?.init === true && container.exit?.code === 0;
  return isDoneInit || (cluster.age(container?.runningSince) ?? 0) > minutes(3);
}

/** Whether a container has said it from its first minutes on. A log that is cut at its start cannot show that. */
export function sinceItStarted(seen: Observation, cluster: Cluster): boolean {
  return (elapsed(containerOf(seen, cluster)?.runningSince, seen.start) ?? Infinity) <= minutes(2);
}

function logOf({ source }: Observation, cluster: Cluster): Log | undefined {
  return source.medium === 'log' ? cluster.derive(logsBySource).get(keyOf(source))?.at(-1) : undefined;
}

function logsBySource(cluster: Cluster): Map<string, Log[]> {
  return groupBy(cluster.logs, ({ source }) => keyOf(source));
}

function keyOf({ input, file, pod, container, previous, command }: Source): string {
  return [input, file, pod, container, Boolean(previous), command].join('|');
}
