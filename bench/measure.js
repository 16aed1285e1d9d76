import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Generated inputs are kept here between runs. */
export const WORK = process.env.FAULTLINE_BENCH_DIR ?? join(tmpdir(), 'faultline-bench');
mkdirSync(WORK, { recursive: true });

export const faultline = (...args) => [process.execPath, resolve(import.meta.dirname, '../dist/faultline.js'), ...args];
export const firstGrep = (folder) => ['rg', '-uu', '-c', '-i', 'error|fail|timeout', folder];

/** CPU seconds (user and system, all threads and children), wall seconds and peak MB of one run. */
export function measure(command, env = {}) {
  const figures = join(WORK, `time-${process.pid}.txt`);
  // Bash reports milliseconds, which GNU time does not; GNU time reports memory, which bash does not.
  const script = 'TIMEFORMAT="%R %U %S"; time /usr/bin/time -q -f %M -o "$0" "$@" 2>&1 >/dev/null | tail -n 5 >&2';
  const { status, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', script, figures, ...command], {
    // Node reads NODE_EXTRA_CA_CERTS at every start, which would measure the machine's set-up.
    env: { ...process.env, LC_ALL: 'C', NODE_EXTRA_CA_CERTS: undefined, ...env },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${command.join(' ')} exited with ${status}: ${stderr}`);
  const [wall, user, system] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { cpu: user + system, wall, peakMb: Number(readFileSync(figures, 'utf8')) / 1024 };
}

/** The same, with what the command printed as `output`. */
export function measureOutput(command, env) {
  const file = join(WORK, `output-${process.pid}.txt`);
  const cost = measure(['sh', '-c', 'exec "$@" >"$0"', file, ...command], env);
  const output = readFileSync(file, 'utf8');
  rmSync(file);
  return { ...cost, output };
}

/** Medians of each command, run in turns after one warm-up so that all meet the same machine. */
export function measureInTurns(commands, { runs = 5, env } = {}) {
  const rounds = Array.from({ length: runs + 1 }, () => commands.map((command) => measure(command, env))).slice(1);
  const median = (index, figure) => rounds.map((round) => round[index][figure]).sort((a, b) => a - b)[runs >> 1];
  return commands.map((_, index) => ({
    cpu: median(index, 'cpu'),
    wall: median(index, 'wall'),
    peakMb: median(index, 'peakMb'),
  }));
}

/** One row of the benchmark: `command` against `baseline`, by `cpu` or `wall`, with the most that each may be. */
export function compare(name, { command, baseline, by = 'cpu', maxRatio, maxMb = Infinity, runs, env }) {
  const [ours, theirs] = measureInTurns([command, baseline], { runs, env });
  const ratio = ours[by] / theirs[by];
  return {
    name,
    ...ours,
    result: `${ratio.toFixed(2)}× the baseline's ${theirs[by].toFixed(3)} s ${by === 'cpu' ? 'CPU' : 'wall'}`,
    target: `${maxRatio}×${maxMb < Infinity ? `, ${maxMb} MB` : ''}`,
    met: ratio <= maxRatio && ours.peakMb <= maxMb,
  };
}
