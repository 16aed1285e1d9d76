// Reads the end of a container's log: what it said before it died, and where it listens.
import { parseLogLine } from '../../formats/log-line.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, type NonEmpty } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Log, PastedLine, Source } from '../../model/observation.ts';
import type { Container } from '../../kube/pod.ts';

export interface LastWords {
  text: string;
  /** It reads as the reason for an exit, and not just as an error along the way. */
  fatal: boolean;
  evidence: Evidence;
  /** The last lines, in which another diagnosis may have found the deeper cause. */
  ending: string[];
}

export interface LastLine {
  text: string;
  cite(): Evidence;
}

export interface Listener extends LastLine {
  port: number;
  onLoopback: boolean;
}

const FATAL =
  /^(?:panic: |fatal error: |Error: |error: |ERROR: |Exception in thread|Caused by: |Unhandled exception|Segmentation fault|thread '.{1,60}' panicked|[\w.$]{0,120}(?:Exception|Error)(?: \[\w+\])?: )|\b(?:FATAL|CRITICAL|PANIC)\b|\[(?:emerg|crit)\]|APPLICATION FAILED TO START|: (?:command )?not found$|\b[Ee]xiting\b.{0,40}(?:error|fail)/;
const ERROR_WORDS =
  /\b(?:error|failed|failure|cannot|can't|could not|couldn't|unable to|invalid|unknown (?:command|flag|option)|not (?:set|found|defined|specified)|no such|denied|refused|missing|required|timed out|timeout)\b/i;
const STACK_FRAME = /^\s+(?:at |File "|\/|\.\.\. \d+ )|^(?:goroutine \d+|created by |[\w./*()-]+\(.*\)$)/;
// In a pasted status, these follow the termination message.
const STATUS_FIELD = /^\s*(?:reason: [A-Z]\w+|exitCode: \d+|(?:started|finished)At: )/;
const NEAR_THE_END = 8;

const LISTENS =
  /\b(?:listen(?:ing)?|serving|running|started|starting|bound|ready to accept connections)\b.{0,60}?(?:\bports?(?:\(s\))?"?[ :=]+"?|(?<=listening) on |(?<host>\d+(?:\.\d+){3}|localhost|\[[\da-f:]*\]|[ "=*+]|::):)(?<port>\d{2,5})\b(?![:.]\d)/i;
// These name the port of another program, or a second port of this one.
const NOT_ITS_SERVER =
  /connect(?:ing|ed| to)|upstream|client|metrics|prometheus|debug|dt_socket|pprof|profil|jmx|trac(?:e|ing)|collector/i;

/** `evenIfRunning` also reads the log of the present run. */
export function lastWordsOf(
  pod: Entity,
  container: Container | undefined,
  cluster: Cluster,
  evenIfRunning = false,
): LastWords | undefined {
  const found = endingsOf(pod, container, cluster, evenIfRunning).flatMap((lines) => pick(lines) ?? []);
  return found.find(({ fatal }) => fatal) ?? found[0];
}

/** The last lines of its latest runs, without stack frames. */
export function finalLinesOf(pod: Entity, container: Container, cluster: Cluster): LastLine[] {
  return endingsOf(pod, container, cluster, container.restarts === 0).flatMap((lines) =>
    lines
      .slice(-200)
      .map((line) => ({ text: parseLogLine(line.text).body, cite: () => line.cite() }))
      .filter(({ text }) => text.trim() && !STACK_FRAME.test(text))
      .slice(-4 * NEAR_THE_END),
  );
}

/** As much of a container's logs as is at hand without reading them again. */
export function logLinesOf(pod: Entity, container: string | undefined, cluster: Cluster): LastLine[] {
  const { pasted, logs } = logsOf(pod, container, cluster);
  return pasted.length > 0 ? pasted : logs.flatMap(tailOf);
}

export function listenersOf(lines: readonly LastLine[]): Listener[] {
  return lines.flatMap((line) => {
    const text = line.text.slice(0, 500);
    const { host = '', port } = LISTENS.exec(text)?.groups ?? {};
    if (!port || ERROR_WORDS.test(text) || NOT_ITS_SERVER.test(text)) return [];
    // Programs print `localhost` whatever they are bound to.
    return [{ text, cite: () => line.cite(), port: Number(port), onLoopback: /^127\.|^\[::1\]/.test(host) }];
  });
}

/** The last words in a paste's lines that name no writer. */
export function anonymousLastWords(cluster: Cluster): LastWords | undefined {
  const isAnonymous = ({ source }: PastedLine): boolean =>
    !source.pod && !source.unit && !source.about && !source.hearsay && /^$|\blogs?\b/.test(source.command ?? '');
  return cluster.pastes.flatMap((lines) => pick(lines.filter(isAnonymous)) ?? []).find(({ fatal }) => fatal);
}

function logsOf(pod: Entity, container: string | undefined, cluster: Cluster): { pasted: PastedLine[]; logs: Log[] } {
  const isIts = ({ source }: { source: Source }): boolean =>
    (!source.namespace || !pod.namespace || source.namespace === pod.namespace) &&
    (!source.container || !container || source.container === container);
  return {
    pasted: (cluster.derive(pastedByPod).get(pod.name) ?? []).filter(isIts),
    logs: (cluster.derive(logsByPod).get(pod.name) ?? []).filter(isIts),
  };
}

function tailOf(log: Log): LastLine[] {
  return log.tail().map((line) => ({ text: line.text, cite: () => line }));
}

function endingsOf(
  pod: Entity,
  container: Container | undefined,
  cluster: Cluster,
  evenIfRunning: boolean,
): LastLine[][] {
  const { pasted, logs } = logsOf(pod, container?.name, cluster);
  // While a container waits to be started again, its current log is that of the dead run.
  const dead = logs.filter(({ source }) => evenIfRunning || source.previous || container?.runningSince === undefined);
  const previous = pasted.filter(({ source }) => source.previous);
  return [terminationMessage(container), ...(pasted.length > 0 ? [previous, pasted] : dead.map(tailOf))];
}

function terminationMessage(container: Container | undefined): LastLine[] {
  const message = (container?.exit ?? container?.lastExit)?.message;
  if (!container || !message) return [];
  const { pod, init, name, exit } = container;
  const list = init ? 'initContainerStatuses' : 'containerStatuses';
  const index = pod.array('status', list).findIndex((_, at) => pod.string('status', list, at, 'name') === name);
  const path = ['status', list, index, exit ? 'state' : 'lastState', 'terminated', 'message'];
  return message.split('\n').map((text) => ({ text, cite: () => pod.citeWithin(text.slice(0, 200), ...path)[0] }));
}

function pick(lines: readonly LastLine[]): LastWords | undefined {
  const spoken = lines
    .slice(-200)
    .map((line) => ({ line, ...parseLogLine(line.text) }))
    .filter(({ body }) => body.trim() && !STACK_FRAME.test(body) && !STATUS_FIELD.test(body));
  const ending = spoken.slice(-NEAR_THE_END);
  const isFatal = ({ level, body }: (typeof spoken)[number]): boolean => level === 'fatal' || FATAL.test(body);
  const fatal =
    spoken.find(({ body }) => /^(?:panic|fatal error): /.test(body)) ??
    ending.findLast(isFatal) ??
    spoken.findLast(({ level }) => level === 'fatal');
  const chosen = fatal ?? ending.findLast(({ level, body }) => level === 'error' || ERROR_WORDS.test(body));
  if (!chosen) return undefined;
  return {
    text: chosen.body.slice(chosen.messageStart),
    fatal: fatal !== undefined,
    evidence: chosen.line.cite(),
    ending: [chosen, ...ending].map(({ body }) => body),
  };
}

function logsByPod(cluster: Cluster): Map<string | undefined, NonEmpty<Log>> {
  return groupBy(cluster.logs, ({ source }) => source.pod);
}

function pastedByPod(cluster: Cluster): Map<string | undefined, NonEmpty<PastedLine>> {
  return groupBy(cluster.pastes.flat(), ({ source }) => source.pod);
}
