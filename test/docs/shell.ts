// Runs the manual's commands as a reader would, in a home folder of their own and against loopback servers only.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { PASSWORD, startCluster } from '../fleet/clickhouse.ts';
import { certificate } from '../live/support.ts';
import type { Files } from '../support/archives.ts';
import { BIN, ROOT, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { startGcsServer } from '../support/gcs-server.ts';
import { findProgram } from '../support/programs.ts';
import { BUCKET, COMMON, liveCluster } from './inputs.ts';

/** A command can use no other program, so a new one in the manual fails here and cannot change the machine. */
const PROGRAMS = ['cat', 'cp', 'grep', 'ln', 'mkdir', 'kubectl', 'logcli', 'fish'];

/** What a reader would put in place of the manual's capitals. */
const PLACEHOLDERS: [RegExp, string][] = [
  [/--node (?:GOOD|NAME)/g, '--node worker-0'],
  [/--node BAD/g, '--node worker-1'],
  [/\b(?:INPUT|BUNDLE|PATH|GOOD)\b(?:\.\.\.)?/g, 'must-gather'],
  [/\bBAD\b/g, 'must-gather.tar.gz'],
  [/\bRUN\b/g, 'nightlies/aws/41'],
  [/\bFOLDER\b/g, 'nightlies'],
  [/\bCOMMAND\b/g, 'analyze'],
  [/\bID\b/g, 'etcd/slow-disk'],
  [/\bWHAT\b/g, 'checkout'],
  [/\bPOD\b/g, 'checkout-5f6d7c8b9d-t8nrw'],
  [/\bPROW_JOB_URL\b/g, 'https://prow.example/job-history/gs/BUCKET/logs/JOB'],
  [/\bBUCKET\b/g, BUCKET.name],
  [/\bBUILD\b/g, '1896000000000000000'],
  [/\?left=…/g, `?left=${encodeURIComponent('{"queries":[{"expr":"{container=\\"etcd\\"}"}]}')}`],
  [/PASSWORD=…/g, `PASSWORD=${PASSWORD}`],
];
const ABSOLUTE_PATH = /(?<=[ =])\/(?=srv\/|tmp\/|cases\/)/g;
/** These only change the shell, so they are repeated before each later command of the page. */
const SETS_STATE = /^(?:export |alias |\w+=\$\(.*\)$)/;

/** The hosts that a command would connect to, besides the cluster and the bucket. */
export function hostsIn(line: string) {
  const urls = line.matchAll(/(?:--(?:prometheus|addr|server)[ =]"?https?|clickhouses?):\/\/(?:\w+@)?([^\s"/]+)/g);
  return [...urls].flatMap(([, hosts]) => hosts!.split(','));
}

/** Starts `faultline serve` on a free port, and waits for its address. */
async function serve(start: () => ChildProcess) {
  const child = start();
  const closed = once(child, 'close');
  let said = '';
  const address = await new Promise<string>((done, fail) => {
    const hear = (text: Buffer) => {
      const [found] = /127\.0\.0\.1:\d+(?=\D)/.exec((said += text.toString())) ?? [];
      if (found) done(found);
    };
    child.stdout!.on('data', hear);
    child.stderr!.on('data', hear);
    void closed.then(() => fail(new Error(`The server ended: ${said}`)));
  });
  return { address, stop: () => (child.kill(), closed) };
}

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A cluster, a bucket, and a Prometheus without data, over HTTP and HTTPS. */
export async function startServers() {
  const cluster = tempFolder(liveCluster());
  const tls = certificate();
  const folder = tempFolder({ 'ca.pem': tls.cert });
  const kubeconfig = join(folder, 'kubeconfig');
  const args = [BIN, 'serve', '--kube', cluster, '--kubeconfig', kubeconfig, '--port', '0'];
  const api = await serve(() => spawn(process.execPath, args, { env: { HOME: folder } }));
  writeFileSync(
    join(folder, 'prod'),
    readFileSync(kubeconfig, 'utf8').replace(/(current-context: |contexts:\n- name: )faultline/g, '$1prod'),
  );
  const bucket = await startGcsServer(BUCKET.objects, { bucket: BUCKET.name });
  const metrics = { queries: 0 };
  const noSeries: RequestListener = (_, response) => {
    metrics.queries++;
    response.end(JSON.stringify({ status: 'success', data: { resultType: 'matrix', result: [] } }));
  };
  const [plain, secure] = [createServer(noSeries), createTlsServer(tls, noSeries)];
  return {
    metrics,
    prometheus: await listen(plain),
    env: {
      ...bucket.env,
      KUBECONFIG: join(folder, 'prod'),
      THANOS: await listen(secure),
      NODE_EXTRA_CA_CERTS: join(folder, 'ca.pem'),
    },
    async stop() {
      for (const server of [plain, secure]) server.close().closeAllConnections();
      await Promise.all([api.stop(), bucket.close()]);
    },
  };
}

/** A shell for the commands of one page. */
export function openShell(servers: Awaited<ReturnType<typeof startServers>>, files: Files) {
  const home = realpathSync(tempFolder({ ...COMMON, ...files, 'programs/npx': '#!/bin/sh\nexec "$@"\n' }));
  const programs = join(home, 'programs');
  for (const name of ['oc', 'npx']) chmodSync(join(programs, name), 0o755);
  for (const name of ['faultline', 'oc-faultline', 'kubectl-faultline']) symlinkSync(BIN, join(programs, name));
  for (const name of PROGRAMS.filter(findProgram)) symlinkSync(findProgram(name)!, join(programs, name));
  symlinkSync(process.execPath, join(programs, 'node'));
  symlinkSync(join(ROOT, 'src'), join(home, 'src'));
  mkdirSync(join(home, 'node_modules'));
  symlinkSync(ROOT, join(home, 'node_modules/faultline'));
  const env = {
    ...Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined])),
    ...servers.env,
    PATH: programs,
    HOME: home,
    TMPDIR: tempFolder(),
    ARTIFACT_DIR: home,
    GITHUB_STEP_SUMMARY: join(home, 'summary.md'),
  };

  const addresses = new Map([['localhost:9090', servers.prometheus]]);
  const state: string[] = [];
  const stops: (() => Promise<unknown>)[] = [];
  const bash = (line: string) => ['--norc', '-o', 'pipefail', '-ec', ['exec 2>&1', ...state, line].join('\n')];

  async function filledIn(command: string) {
    if (command.includes('clickhouse://')) {
      const { shards, stop } = await startCluster();
      stops.push(stop);
      shards.forEach(({ host }, index) => addresses.set(`ch${index + 1}:8123`, host));
    }
    let line = command.replace(ABSOLUTE_PATH, `${home}/`);
    for (const [from, to] of [...PLACEHOLDERS, ...addresses]) line = line.replaceAll(from, to);
    const unknown = hostsIn(line).find((host) => host !== '$host' && ![...addresses.values()].includes(host));
    if (unknown) throw new Error(`No test server stands in for ${unknown}.`);
    return line;
  }

  return {
    home,
    env,
    /** A server is left running until `close`, and its output is the HTTP status of its first page. */
    async run(command: string): Promise<{ status: number | null; output: string }> {
      const line = await filledIn(command);
      if (line.startsWith('faultline serve')) {
        const args = bash(`exec ${line.replace(/ &$/, '')} --port 0`);
        const { address, stop } = await serve(() => spawn(findProgram('bash')!, args, { cwd: home, env }));
        stops.push(stop);
        addresses.set('127.0.0.1:8377', address);
        const { ok, statusText } = await fetch(`http://${address}/${line.includes('--kube') ? 'version' : ''}`);
        return { status: ok ? 0 : 2, output: statusText };
      }
      const [shell, args] = line.includes(' fish ') ? ['fish', ['-c', line]] : ['bash', bash(line)];
      const { status, stdout } = await run(findProgram(shell)!, args, { cwd: home, env });
      if (SETS_STATE.test(line)) state.push(line);
      return { status, output: stdout.replaceAll(home, '') };
    },
    close: () => Promise.all(stops.map((stop) => stop())),
  };
}
