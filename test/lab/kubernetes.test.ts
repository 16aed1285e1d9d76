import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ownCgroups } from '../../src/lab/kubernetes/cluster/machine.ts';
import { startCluster } from '../../src/lab/kubernetes/cluster/start.ts';
import { BIN, faultline } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { findProgram } from '../support/programs.ts';
import { labRun, lacksCluster, readTree } from './support.ts';

const PATIENTLY = { timeout: 300_000, interval: 500 };
// What kubelet, kube-proxy and the CNI plugins set on a real node.
const SYSCTLS = `vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys
  kernel/keys/root_maxbytes net/ipv4/ip_forward net/ipv4/conf/all/route_localnet net/netfilter/nf_conntrack_max
  net/bridge/bridge-nf-call-iptables`.split(/\s+/);

function machineState() {
  const read = (path: string) => existsSync(path) && readFileSync(path, 'utf8');
  const ask = (program: string, ...args: string[]) => execFileSync(findProgram(program)!, args, { encoding: 'utf8' });
  const nodeFolders = [
    '/var/lib/kubelet',
    '/var/lib/containerd',
    '/var/lib/cni',
    '/var/log/pods',
    '/run/containerd',
    '/run/netns',
    '/run/lab',
  ];
  return {
    sysctls: SYSCTLS.map((name) => [name, read(`/proc/sys/${name}`)]),
    conntrackBuckets: read('/sys/module/nf_conntrack/parameters/hashsize'),
    mounts: read('/proc/self/mounts'),
    resolver: [hostname(), read('/etc/hosts'), read('/etc/resolv.conf')],
    network: [ask('ip', '-brief', 'address'), ask('ip', 'route'), ask('nft', '--stateless', 'list', 'ruleset')],
    folders: nodeFolders.map((folder) => existsSync(folder) && readdirSync(folder)),
    podCgroups: ownCgroups().filter((folder) => existsSync(join(folder, 'kubepods'))),
  };
}

/** What there is of the cluster with this name. Other suites may be running theirs. */
function tracesOf(name: string) {
  const processes = readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = ['cgroup', 'cmdline'].some((file) => readFileSync(`/proc/${pid}/${file}`, 'utf8').includes(name));
      return isOurs ? [readFileSync(`/proc/${pid}/comm`, 'utf8').trim()] : [];
    } catch {
      return [];
    }
  });
  return [
    ...processes,
    ...ownCgroups().flatMap((folder) => readdirSync(folder).filter((each) => each.startsWith(name))),
  ];
}

async function startSweep(...args: string[]) {
  const [temporary, out] = [tempFolder(), tempFolder()];
  const child = spawn(process.execPath, [BIN, 'lab', 'sweep', ...args, '--out', out], {
    env: { ...process.env, TMPDIR: temporary },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const closed = once(child, 'close');
  const name = await vi.waitUntil(
    () => readdirSync(temporary).find((each) => each.startsWith('faultline-k8s-')),
    PATIENTLY,
  );
  return { child, closed, out, output, left: () => [...tracesOf(name), ...readdirSync(temporary)] };
}

describe.skipIf(lacksCluster())('on real Kubernetes', { timeout: 1_200_000 }, () => {
  test('a short sweep is diagnosed in each form, and leaves the machine as it was', async () => {
    const before = machineState();
    // This seed draws a single fault, a control and a pair.
    const { closed, out, output, left } = await startSweep(
      'k8s-service-port',
      'k8s-memory-limit',
      'k8s-claim-class',
      '--seed=182',
      '--format=json',
    );
    const [status] = await closed;
    expect(left()).toEqual([]);
    expect(machineState()).toEqual(before);
    expect(output.stderr).toContain('3 captures in');

    const { forms, results } = JSON.parse(output.stdout);
    expect(results.filter(({ misses }: any) => misses.length > 0)).toEqual([]);
    expect(forms).toMatchObject(
      ['collect', 'dump', 'transcript'].map((form) => ({
        form,
        faulty: 2,
        rightFirst: 2,
        singleFaults: 1,
        controls: 1,
      })),
    );
    expect(status).toBe(0);

    const files = Object.entries(readTree(out)).filter(([name]) => !/truth.json$|\.gz$/.test(name));
    const giveaway = /service-port|memory-limit|claim-class|last-applied-configuration|kind: Secret\n|"kind": "Secret"/;
    expect(files.filter(([, text]) => giveaway.test(text)).map(([name]) => name)).toEqual([]);
    expect(readFileSync(join(out, '001/transcript.txt'), 'utf8')).not.toMatch(/^\$ .*(?:yaml|json)/m);
  });

  test('a slow service with ready pods is found from the metrics in each form', async () => {
    // This seed's victim calls nothing, so the case is the same wherever the pods are placed.
    const { closed, out, output, left } = await startSweep('k8s-network-delay', '--seed=38', '--format=json');
    await closed;
    expect(left()).toEqual([]);
    expect(output.stderr).toContain('1 capture in');
    const { forms, results } = JSON.parse(output.stdout);
    expect(results.filter(({ misses }: any) => misses.length > 0)).toEqual([]);
    expect(forms.map(({ rightFirst }: any) => rightFirst)).toEqual([1, 1, 1]);

    const read = (file: string) => readFileSync(join(out, '001', file), 'utf8');
    const [{ victim }] = JSON.parse(read('truth.json')).faults;
    const collected = execFileSync('tar', ['-xOf', join(out, '001/collect.tar.gz'), '--wildcards', '*/metrics/*']);
    for (const name of ['container_cpu_cfs_periods_total', 'http_server_request_duration_seconds_bucket']) {
      expect(collected.toString()).toMatch(new RegExp(`"__name__":"${name}","container":"${victim}"`));
      expect(read('dump/metrics.txt')).toContain(`\n${name}{container="${victim}"`);
    }
    const [titles, ...rows] = read('dashboard.csv')
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    const column = titles!.findIndex((title) => new RegExp(`-> ${victim}\\b.* latency`).test(title));
    const [before, after] = [rows[5], rows.at(-2)].map((row) => Number(row![column]));
    expect(after).toBeGreaterThan(before! + 100);
  });

  test('run injects one fault, and diagnoses what collect wrote', async () => {
    const { status, stderr, result } = await labRun(['k8s-image-name']);
    expect(stderr).toBe('');
    expect(result.runs).toMatchObject([{ objectiveMet: false, diagnosis: { verdict: 'fault', matches: true } }]);
    expect(existsSync(result.runs[0].bundle)).toBe(true);
    expect(status).toBe(1);
  });

  test('nothing is left after kill -9 with pods running, and nothing changed meanwhile', async () => {
    const before = machineState();
    const { child, left } = await startSweep('k8s-taint');
    await vi.waitFor(
      () => expect(left()).toEqual(expect.arrayContaining(['kubelet', 'kube-proxy', 'coredns'])),
      PATIENTLY,
    );
    expect(machineState()).toEqual(before);
    child.kill('SIGKILL');
    await vi.waitFor(() => expect(left()).toEqual([]), PATIENTLY);
    expect(machineState()).toEqual(before);
  });

  test('nothing is left once Ctrl-C has ended a sweep', async () => {
    const { child, closed, out, left } = await startSweep('k8s-taint');
    await vi.waitFor(() => expect(left()).toContain('kube-apiserver'), PATIENTLY);
    child.kill('SIGINT');
    expect(await closed).toEqual([130, null]);
    expect([...left(), ...readdirSync(out)]).toEqual([]);
  });

  test('no host has a route out, a variable of ours, or a writable place on the machine', async () => {
    const cluster = await startCluster({ nodes: ['node-1'] });
    onTestFinished(() => cluster.stop());
    const places = ['/', '/etc', '/usr', '/tmp', process.cwd(), '/proc/sys/kernel/pid_max', '/sys/module', '/var/lib'];
    for (const machine of [cluster.control, ...cluster.nodes]) {
      expect(await machine.shell(`for place in ${places.join(' ')}; do [ ! -w $place ] || echo $place; done`)).toBe(
        '/var/lib\n',
      );
      expect(await machine.shell('findmnt --noheadings --output FSTYPE /var/lib | tail -1')).toBe('tmpfs\n');
      const destinations = (await machine.shell('ip route')).match(/^\S+/gm)!;
      expect(destinations.filter((each) => !/^(?:192\.0\.2|10\.244\.1|10\.96\.0)\.0\//.test(each))).toEqual([]);
      expect(await machine.shell('cat /proc/1/environ')).not.toContain('FAULTLINE_TEST_ROOT');
    }
  });

  test('a daemon that fails is named, with its last words and its log', async () => {
    const [builds, out] = [tempFolder({ etcd: '#!/bin/sh\necho "cannot open the database"; exit 3\n' }), tempFolder()];
    chmodSync(join(builds, 'etcd'), 0o755);
    const { status, stderr } = await faultline(['lab', 'sweep', '--programs', builds, '--out', out]);
    expect(stderr).toContain('etcd on control ended unexpectedly: cannot open the database');
    expect(readFileSync(join(out, 'logs/control-etcd.log'), 'utf8')).toBe('cannot open the database\n');
    expect(status).toBe(2);
  });

  test('doctor says when nodes can run, and why they cannot', async () => {
    expect(await faultline(['lab', 'doctor', 'k8s-taint', 'k8s-rbac'])).toMatchObject({
      status: 0,
      stdout: 'k8s-*  ready\n',
    });
    const builds = tempFolder({ mount: '#!/bin/sh\necho "mount: /sys: permission denied." >&2; exit 32\n' });
    chmodSync(join(builds, 'mount'), 0o755);
    const { status, stdout } = await faultline(['lab', 'doctor', 'k8s-taint', '--programs', builds]);
    expect(stdout).toMatch(
      /^k8s-taint +cannot run\n\nNo Kubernetes nodes: .*permission denied.*cannot mount a sysfs.*privileged/,
    );
    expect(status).toBe(2);
  });
});
