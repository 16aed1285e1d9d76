// Polls the user's status command until the cluster has converged. Nothing else is run.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { hexOf, rowOfLine } from '../../knowledge/etcd/etcdctl.ts';
import { parseClusterStatus, type ClusterStatus } from '../../knowledge/ovsdb/status.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { arrayAt, valueAt, type Json } from '../../model/json.ts';
import { listOf, shorten } from '../../model/words.ts';
import { cutBeforeCredential } from '../../redact/credentials.ts';

export interface WatchOptions {
  objectiveMs: number;
  /** The pause between two runs of the command. */
  intervalMs: number;
  /** When to give up. */
  timeoutMs: number;
  /** How long one run of the command may take. */
  commandTimeoutMs: number;
  /** Wait for every peer's connection too, not only for a leader. */
  allPeers?: boolean;
  onChange?(change: StatusChange): void;
}

export interface StatusChange extends StatusReading {
  /** Since the watch began, when the answer came. */
  seconds: number;
}

export interface RaftWatch {
  schemaVersion: 1;
  objectiveSeconds: number;
  /** Null if it had not converged in time. */
  convergedSeconds: number | null;
  met: boolean;
  polls: number;
  /** The polls whose answer differed from the one before. */
  changes: StatusChange[];
}

interface Answer {
  stdout: string;
  stderr: string;
  /** Why the command did not succeed. */
  failure?: string;
}

const MOST_OUTPUT = 1024 * 1024;
const MOST_UNREADABLE = 3;

export async function watchRaft(command: readonly string[], options: WatchOptions): Promise<RaftWatch> {
  const { objectiveMs, intervalMs, timeoutMs, commandTimeoutMs, allPeers = false } = options;
  const began = performance.now();
  const spent = (): number => Math.round(performance.now() - began);
  const changes: StatusChange[] = [];
  let [polls, unreadable] = [0, 0];
  do {
    const answer = await ask(command, Math.min(commandTimeoutMs, Math.max(timeoutMs - spent(), intervalMs)));
    polls++;
    const reading = readingOf(answer, allPeers);
    if (!reading && ++unreadable === polls && polls === MOST_UNREADABLE) throw unreadableOutput(command, answer);
    const { converged = false, summary = 'no status in the output' } = reading ?? {};
    const change = { seconds: spent() / 1000, converged, summary: shorten(cutBeforeCredential(summary), 300) };
    if (converged || change.summary !== changes.at(-1)?.summary) {
      changes.push(change);
      options.onChange?.(change);
    }
    if (converged) break;
    await sleep(Math.max(Math.min(intervalMs, timeoutMs - spent()), 0));
  } while (spent() < timeoutMs);
  const convergedSeconds = changes.find(({ converged }) => converged)?.seconds ?? null;
  const objectiveSeconds = objectiveMs / 1000;
  const met = convergedSeconds !== null && convergedSeconds <= objectiveSeconds;
  return { schemaVersion: 1, objectiveSeconds, convergedSeconds, met, polls, changes };
}

// While pods are being replaced the command fails, which is part of the wait.
function readingOf({ stdout, stderr, failure }: Answer, allPeers: boolean): StatusReading | undefined {
  const reading = readStatus(`${stdout}\n${stderr}`, allPeers);
  if (!failure || (reading && !reading.converged)) return reading;
  const lastWords = stderr.trim().split('\n').at(-1);
  return { converged: false, summary: `the command ${failure}${lastWords ? `: ${lastWords}` : ''}` };
}

function unreadableOutput([program]: readonly string[], { stdout }: Answer): UsageError {
  const printed = shorten(cutBeforeCredential(stdout), 120) || 'nothing';
  return new UsageError(
    `${program} succeeds, but its output is neither that of cluster/status nor of etcdctl endpoint status. It printed: ${printed}`,
  );
}

function ask([program = '', ...args]: readonly string[], limitMs: number): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    const answer: Answer = { stdout: '', stderr: '' };
    const stop = (failure: string): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      // A process that the command started may hold the pipes open.
      child.stdout.destroy();
      child.stderr.destroy();
      resolve({ ...answer, failure });
    };
    const timer = setTimeout(() => stop('did not answer in time'), limitMs);
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        answer[stream] += text;
        if (answer[stream].length > MOST_OUTPUT) stop('printed more than 1 MB');
      });
    }
    child.on('error', (error: NodeJS.ErrnoException) => {
      clearTimeout(timer);
      const why =
        error.code === 'ENOENT'
          ? 'there is no such program (no shell is used; for a pipeline give sh -c)'
          : error.message;
      reject(new UsageError(`cannot run ${program}: ${why}`));
    });
    child.on('close', (status, signal) => {
      clearTimeout(timer);
      resolve({ ...answer, failure: status === 0 ? undefined : `ended with ${status ?? signal}` });
    });
  });
}

// Whether one output of a status command shows a cluster that has converged.

export interface StatusReading {
  converged: boolean;
  /** `OVN_Northbound: leader e67c in term 4`, or what is still lacking. */
  summary: string;
}

/** Undefined if it is neither `cluster/status` nor `etcdctl endpoint status`. */
export function readStatus(output: string, allPeers: boolean): StatusReading | undefined {
  const lines = output.split(/\r?\n/);
  const databases = [...groupBy(parseClusterStatus(lines), ({ database }) => database ?? 'OVSDB')];
  const readings = databases.map(([name, statuses]) => named(name, readDatabase(statuses, allPeers)));
  const etcd = readEtcd(lines);
  if (etcd) readings.push(named('etcd', etcd));
  if (readings.length === 0) return undefined;
  return {
    converged: readings.every(({ converged }) => converged),
    summary: readings.map(({ summary }) => summary).join('; '),
  };
}

function named(name: string, { converged, summary }: StatusReading): StatusReading {
  return { converged, summary: `${name}: ${summary}` };
}

function waiting(summary: string): StatusReading {
  return { converged: false, summary };
}

function readDatabase(statuses: readonly ClusterStatus[], allPeers: boolean): StatusReading {
  const unconnected = distinct(
    statuses.flatMap(({ connections }) => connections.filter(({ connected }) => !connected).map(({ peer }) => peer)),
  );
  const peers = unconnected.length > 0 ? `, not connected to ${listOf(unconnected)}` : '';
  const lost = statuses.find(({ leader }) => !leader);
  if (lost) return waiting(`no leader, ${lost.role} in term ${lost.term ?? 'unknown'}${peers}`);
  const outside = statuses.find(({ status = 'cluster member' }) => status !== 'cluster member');
  if (outside) return waiting(`${outside.status}${peers}`);
  const leaders = distinct(statuses.map(({ leader, term }) => `${leader}${term ? ` in term ${term}` : ''}`));
  if (leaders.length > 1) return waiting(`the members name different leaders: ${listOf(leaders)}`);
  return { converged: !allPeers || unconnected.length === 0, summary: `leader ${leaders[0]}${peers}` };
}

function readEtcd(lines: readonly string[]): StatusReading | undefined {
  const statuses = lines.filter((line) => line.startsWith('[{')).flatMap(statusesInJson);
  if (statuses.length > 0) {
    const leaders = distinct(statuses);
    if (leaders.includes('0')) return waiting('no leader');
    return leaders.length > 1
      ? waiting('the members name different leaders')
      : { converged: true, summary: `leader ${leaders[0]}` };
  }
  const rows = lines.flatMap((line) => rowOfLine(line) ?? []);
  if (rows.length === 0) return undefined;
  const failing = rows.find(({ healthy }) => healthy === false);
  if (failing) return waiting(`${failing.endpoint}: ${failing.error ?? 'unhealthy'}`);
  const told = rows.filter(({ isLeader, healthy }) => isLeader !== undefined || healthy);
  if (told.length === 0) return undefined;
  // A member without a leader says so among its errors, so a follower's clean row shows that there is one.
  const leaders = distinct(told.filter(({ isLeader }) => isLeader).map(({ id }) => id));
  if (leaders.length > 1) return waiting(`${listOf(leaders)} each claim to lead`);
  return { converged: true, summary: leaders[0] ? `leader ${leaders[0]}` : 'has a leader' };
}

/** The leader that each endpoint names, in hexadecimal; `0` for none. */
function statusesInJson(line: string): string[] {
  let value: Json;
  try {
    // Member ids are 64-bit, which JSON.parse would round.
    value = JSON.parse(line.replace(/("leader":)(\d+)/g, '$1"$2"')) as Json;
  } catch {
    return [];
  }
  return arrayAt(value)
    .filter((item) => valueAt(item, 'Status'))
    .map((item) => hexOf(valueAt(item, 'Status', 'leader')) ?? '0');
}
