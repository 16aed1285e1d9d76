import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, realpathSync } from 'node:fs';
import { distinct } from '../../model/collections.ts';

/** Leaves the run two writable folders, /run and /tmp, both its own and in memory. `programs` stay reachable. */
export function sealFileSystem(programs: string[]): void {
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
