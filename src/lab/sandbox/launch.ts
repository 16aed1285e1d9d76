// Starts faultline again inside new namespaces, and defines what the two processes say to each other.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter } from 'node:path';
import { createInterface } from 'node:readline';
import { formatDuration, minutes, seconds } from '../../model/time.ts';
import type { LabOptions } from '../parts/lab.ts';
import type { ScenarioOutcome, Settings } from '../scenario.ts';

export interface RunRequest extends LabOptions {
  scenario: string;
  settings: Settings;
}

/** The bundle travels as text, so that the run needs no writable folder on the host. */
export type Ending = { files: Record<string, string> } & ({ outcome: ScenarioOutcome } | { failure: string });

/** One to a line on standard output. */
export type SandboxMessage = { step: string } | Ending;

export const UNSHARE_FLAGS = '--map-root-user --net --mount --uts --ipc --pid --fork --kill-child --mount-proc'.split(
  ' ',
);

export function ownNamespaces(): string[] {
  return ['user', 'net', 'mnt', 'pid'].map((kind) => readlinkSync(`/proc/self/ns/${kind}`));
}

// Every wait inside has its own limit; this one is for a run that has stopped keeping them.
const RUN_LIMIT_MS = minutes(30);
const GRACE_MS = seconds(10);

interface LaunchOptions {
  folders: string[];
  signal: AbortSignal;
  onStep: (step: string) => void;
}

/**
 * Runs a scenario in new namespaces, and returns once every process in them is gone.
 *
 * The process inside is PID 1 there, so the kernel kills all the daemons when it exits. It exits when its standard
 * input closes, which happens however this process ends, `kill -9` included.
 */
export async function launch(request: RunRequest, { folders, signal, onStep }: LaunchOptions): Promise<Ending> {
  const self = [process.execPath, createRequire(import.meta.url).resolve('#dist/faultline.js')];
  const inside = ['lab', 'inside', JSON.stringify(request), ...ownNamespaces()];
  // Detached, so that Ctrl-C reaches this process alone and the daemons log no shutdown.
  const child = spawn('unshare', [...UNSHARE_FLAGS, ...self, ...inside], {
    env: { PATH: folders.join(delimiter) },
    detached: true,
  });

  let ending: Ending | undefined;
  let lastStep = 'entering the namespaces';
  let whyEnded = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (whyEnded += text));
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = parseMessage(line);
    if (message && 'step' in message) onStep((lastStep = message.step));
    else ending ??= message;
  });

  const stop = (): void => {
    child.stdin.destroy();
    setTimeout(() => child.kill('SIGKILL'), GRACE_MS).unref();
  };
  const limit = setTimeout(() => {
    whyEnded = `no result within ${formatDuration(RUN_LIMIT_MS)}`;
    stop();
  }, RUN_LIMIT_MS);
  signal.addEventListener('abort', stop);
  try {
    await once(child, 'close');
  } finally {
    clearTimeout(limit);
    signal.removeEventListener('abort', stop);
  }
  return ending ?? { files: {}, failure: `the run ended while ${lastStep}: ${whyEnded.trim() || 'it was killed'}` };
}

function parseMessage(line: string): SandboxMessage | undefined {
  try {
    return JSON.parse(line) as SandboxMessage;
  } catch {
    // A run that is killed leaves half a line.
    return undefined;
  }
}
