// What faultline and its second self inside the namespaces say to each other.
import { readlinkSync } from 'node:fs';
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
