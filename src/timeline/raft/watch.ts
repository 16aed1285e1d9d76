// Polls the user's status command until the cluster has converged. Nothing else is run.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../model/errors.ts';
import { shorten } from '../../model/words.ts';
import { cutBeforeCredential } from '../../redact/credentials.ts';
import { readStatus, type StatusReading } from './convergence.ts';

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
