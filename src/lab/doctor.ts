import { spawnSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { distinct } from '../model/collections.ts';
import { UsageError } from '../model/errors.ts';
import { listOf, shorten } from '../model/words.ts';
import { whyNoNodes } from './kubernetes/cluster/machine.ts';
import { installCommand, locate, SANDBOX_PROGRAMS, type Program } from './programs.ts';
import { UNSHARE_FLAGS } from './sandbox/launch.ts';
import type { AnyScenario } from './scenario.ts';

export interface Checkup {
  ready: boolean;
  /** Why this system can run no scenario, and the way out. */
  unsupported: string | null;
  /** Why it can run none of the Kubernetes scenarios that were asked about. */
  nodesUnsupported: string | null;
  /** The path of each program needed; null where it is missing. */
  programs: Record<string, string | null>;
  scenarios: { name: string; missing: Program[] }[];
  install: string | null;
}

const needsOf = (scenario: AnyScenario): Program[] => distinct([...SANDBOX_PROGRAMS, ...scenario.programs]);

export function checkUp(scenarios: AnyScenario[], folders: string[]): Checkup {
  const needed = distinct(scenarios.flatMap(needsOf));
  const programs = Object.fromEntries(needed.map((program) => [program, locate(program, folders) ?? null]));
  const isMissing = (program: Program): boolean => programs[program] === null;
  const missing = needed.filter(isMissing);
  const unsupported = whyUnsupported(folders, !SANDBOX_PROGRAMS.some(isMissing));
  const needsNodes = scenarios.some((scenario) => 'fault' in scenario) && process.platform === 'linux';
  const nodesUnsupported = needsNodes && !SANDBOX_PROGRAMS.some(isMissing) ? whyNoNodes(folders) : null;
  return {
    ready: missing.length === 0 && unsupported === null && nodesUnsupported === null,
    unsupported,
    nodesUnsupported,
    programs,
    scenarios: scenarios.map((scenario) => ({ name: scenario.name, missing: needsOf(scenario).filter(isMissing) })),
    install: missing.length > 0 && process.platform === 'linux' ? installCommand(missing) : null,
  };
}

/** The path of each program that a scenario needs. Throws, with the way out, if it cannot run here. */
export function requirePrograms(scenario: AnyScenario, folders: string[]): Record<string, string> {
  const { unsupported, nodesUnsupported, programs, scenarios, install } = checkUp([scenario], folders);
  if (nodesUnsupported) throw new UsageError(`this system cannot run Kubernetes nodes: ${nodesUnsupported}`);
  if (unsupported) throw new UsageError(unsupported);
  if (install) {
    const missing = listOf(scenarios.flatMap((each) => each.missing));
    throw new UsageError(
      `${scenario.name} needs ${missing}, which this machine lacks. On Debian or Ubuntu:\n  ${install}`,
    );
  }
  return programs as Record<string, string>;
}

function whyUnsupported(folders: string[], canTry: boolean): string | null {
  if (process.platform !== 'linux') {
    return `the lab needs Linux namespaces, and this system is ${process.platform}. Run it in a Linux virtual machine.`;
  }
  if (!canTry) return null;
  const link = 'ip link add br0 type bridge && ip link add v0 type veth peer name v1';
  const trial = spawnSync('unshare', [...UNSHARE_FLAGS, '/bin/sh', '-c', link], {
    env: { PATH: folders.join(delimiter) },
    encoding: 'utf8',
    timeout: 60_000,
  });
  if (trial.status === 0) return null;
  return (
    `this system does not let the lab make its namespaces and links (${shorten(trial.error?.message ?? trial.stderr, 200)}). ` +
    'Run it as root, or allow unprivileged user namespaces: sysctl kernel.unprivileged_userns_clone=1 on Debian, ' +
    'kernel.apparmor_restrict_unprivileged_userns=0 on Ubuntu. A container must be privileged.'
  );
}
