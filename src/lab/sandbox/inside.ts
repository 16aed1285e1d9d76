// The side of a run that is inside its namespaces.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { distinct } from '../../model/collections.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { BUNDLE, Lab, WORK } from '../parts/lab.ts';
import type { Scenario } from '../scenario.ts';
import { findScenario } from '../scenarios/index.ts';
import { ownNamespaces, type RunRequest, type SandboxMessage } from './launch.ts';

/** The first process of a run's namespaces. Its exit takes every daemon with it. */
export async function runInside(requestText: string, outerNamespaces: string[]): Promise<void> {
  if (!isIsolatedFrom(outerNamespaces)) {
    throw new UsageError('`lab inside` works only in the namespaces that `faultline lab run` makes.');
  }
  process.stdin.on('close', () => process.exit(2)).resume();

  const request = JSON.parse(requestText) as RunRequest;
  const scenario = findScenario(request.scenario) as Scenario;
  sealFileSystem(Object.values(request.programs));
  mkdirSync(BUNDLE, { recursive: true });
  process.chdir(WORK);
  const lab = new Lab(request, (step) => void send({ step }));
  const ending = await Promise.race([scenario.run(lab, request.settings), lab.broken]).then(
    (outcome) => ({ outcome }),
    (error: unknown) => ({ failure: messageOf(error) }),
  );
  await send({ ...ending, files: readBundle() });
  process.exit(0);
}

// What follows mounts over /run and rewires the network, which must never happen to a real host or container.
function isIsolatedFrom(outer: string[]): boolean {
  if (process.pid !== 1) return false;
  const own = ownNamespaces();
  const allNew = outer.length === own.length && own.every((namespace) => !outer.includes(namespace));
  return allNew && Object.keys(networkInterfaces()).length === 0;
}

function readBundle(): Record<string, string> {
  const names = readdirSync(BUNDLE, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(join(BUNDLE, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(join(BUNDLE, name), 'utf8')]));
}

function send(message: SandboxMessage): Promise<unknown> {
  return new Promise((sent) => process.stdout.write(`${JSON.stringify(message)}\n`, sent));
}

/** Leaves the run two writable folders, /run and /tmp, both its own and in memory. `programs` stay reachable. */
function sealFileSystem(programs: string[]): void {
  // Daemons write caches and pid files to built-in paths. This fails on mounts that are out of the user's reach anyway.
  spawnSync('mount', ['--no-mtab', '--all', '--types', 'noproc', '--options', 'remount,bind,ro']);
  // This also hides the host's sockets: syslog, D-Bus, a real Open vSwitch.
  mount('--types', 'tmpfs', 'lab', '/run');

  // ovsdb-server needs /tmp whatever TMPDIR says, and a build under test may well be there.
  mkdirSync('/run/tmp');
  const paths = programs.flatMap((path) => [path, realpathSync(path)]);
  for (const folder of distinct(paths.map((path) => /^\/tmp\/[^/]+(?=\/)/.exec(path)?.[0]))) {
    mkdirSync(`/run${folder}`);
    mount('--rbind', folder, `/run${folder}`);
  }
  mount('--rbind', '/run/tmp', '/tmp');
}

function mount(...args: string[]): void {
  execFileSync('mount', ['--no-mtab', ...args]);
}
