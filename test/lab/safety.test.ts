import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { BIN, ROOT, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { findProgram } from '../support/programs.ts';
import { labRun, lacksLab, RUN_LIMIT_MS } from './support.ts';

const NOBODY = 65534;
const AS_NOBODY = { uid: NOBODY, gid: NOBODY, cwd: '/' };
// A checkout or a Node under /root is out of that user's reach, and a kernel may keep namespaces for root.
const nobodyCanRunFaultline =
  spawnSync('unshare', ['-Urn', process.execPath, BIN, '--version'], AS_NOBODY).status === 0;

const PATIENTLY = { timeout: 180_000, interval: 200 };

/** A folder for --programs with shell scripts in it. */
function builds(scripts: Record<string, string> = {}) {
  const folder = tempFolder(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [name, `#!/bin/sh\n${text}\n`])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** The names of a run's processes. Each has the run's --programs folder at the head of its PATH. */
function processesOf(folder: string) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`PATH=${folder}:`);
      return isOurs ? [readFileSync(`/proc/${pid}/comm`, 'utf8').trim()] : [];
    } catch {
      return [];
    }
  });
}

async function startRun(scenario: string, daemon: string, ...flags: string[]) {
  const folder = builds();
  const child = spawn(process.execPath, [
    BIN,
    'lab',
    'run',
    scenario,
    ...flags,
    '--programs',
    folder,
    '--out',
    tempFolder(),
  ]);
  const closed = once(child, 'close');
  await vi.waitFor(() => expect(processesOf(folder)).toContain(daemon), PATIENTLY);
  return { folder, child, closed };
}

describe.skipIf(lacksLab).concurrent('a run', { timeout: RUN_LIMIT_MS }, () => {
  test('leaves no process after success', async () => {
    // With the default timer, a few split votes would miss the objective.
    const { folder, closed } = await startRun('ovsdb-dns-late', 'dnsmasq', '--fixed', '--set=electionTimerMs=2000');
    expect(await closed).toEqual([0, null]);
    expect(processesOf(folder)).toEqual([]);
  });

  test('leaves no process after a daemon fails, and says which and why', async () => {
    const folder = builds({ prometheus: 'echo "cannot open the database"; exit 3' });
    const { status, stderr, result } = await labRun(['etcd-quota', '--programs', folder]);
    expect(stderr).toContain('prometheus on hub ended unexpectedly (exit status 3): cannot open the database');
    expect(status).toBe(2);
    expect(readFileSync(join(result.failedRuns[0].bundle, 'master-0.log'), 'utf8')).toContain('elected leader');
    expect(processesOf(folder)).toEqual([]);
  });

  test.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('leaves no process after %s', async ([signal, status]) => {
    const { folder, child, closed } = await startRun('ovsdb-no-quorum', 'ovsdb-server');
    child.kill(signal);
    expect(await closed).toEqual([status, null]);
    expect(processesOf(folder)).toEqual([]);
  });

  test('leaves no process after kill -9, not even a frozen one', async () => {
    const { folder, child } = await startRun('ovn-port-binding', 'strace', '--set=faultSeconds=300');
    child.kill('SIGKILL');
    await vi.waitFor(() => expect(processesOf(folder)).toEqual([]), PATIENTLY);
  });

  test('gives a daemon no route out, no host variables and nowhere on the host to write', async () => {
    const [inTmp, inRepository] = [join(tempFolder(), 'escaped'), join(ROOT, 'dist/escaped')];
    const folder = builds({
      'docker-registry': `ip route; env; touch "$(dirname "$0")/escaped" ${inTmp} ${inRepository}
        exec ${findProgram('docker-registry')} "$@"`,
    });
    const { status, result } = await labRun(['pull-mtu', '--fixed', '--programs', folder]);
    const log = readFileSync(join(result.runs[0].bundle, 'registry.log'), 'utf8');
    expect(status).toBe(0);
    expect(log.match(/^\S+(?= (?:via \S+ )?dev )/gm)).toEqual(['192.0.2.0/24']);
    expect(log).toContain('HOME=/run/lab');
    expect(log).not.toContain('FAULTLINE_TEST_ROOT');
    expect([inTmp, inRepository, join(folder, 'escaped')].filter((path) => existsSync(path))).toEqual([]);
  });

  // Run by anyone else, every other test shows this.
  test.runIf(process.getuid?.() === 0 && nobodyCanRunFaultline)('works without root', async () => {
    const out = mkdtempSync(join(tmpdir(), 'faultline-nobody-'));
    try {
      chownSync(out, NOBODY, NOBODY);
      const args = [BIN, 'lab', 'run', 'ovn-service-flows', '--fixed', '--out', out];
      const { stdout } = await promisify(execFile)(process.execPath, args, AS_NOBODY);
      expect(stdout).toMatch(/OBJECTIVE +met/);
    } finally {
      rmSync(out, { recursive: true });
    }
  });

  test('refuses to set itself up in namespaces that it was not given', async () => {
    // In throw-away namespaces, in case it did not refuse.
    const { status, stderr } = await run('unshare', ['-Urnm', process.execPath, BIN, 'lab', 'inside', '{}']);
    expect(stderr).toContain('works only in the namespaces that `faultline lab run` makes');
    expect(status).toBe(2);
  });
});
