import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { readCluster } from '../../src/engine/analyze.ts';
import { manifest } from '../../src/lab/kubernetes/cluster/api.ts';
import { isReady, type LabCluster } from '../../src/lab/kubernetes/cluster/cluster.ts';
import { PAUSE_IMAGE } from '../../src/lab/kubernetes/cluster/registry.ts';
import { startCluster } from '../../src/lab/kubernetes/cluster/start.ts';
import { lacksCluster } from '../lab/support.ts';
import { BIN, faultline, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { isolated } from './support.ts';

const PATIENTLY = { timeout: 180_000, interval: 500 };
const SECRET = 'plainwords';
const PASSWORD = 'Spring77Rain';

const pod = (name: string, namespace: string, script: string, more = {}) =>
  manifest(
    { kind: 'Pod', name, namespace },
    { spec: { containers: [{ name: 'main', image: PAUSE_IMAGE, command: ['sh', '-c', script], ...more }] } },
  );
const leadOf = ({ verdict, findings: [first] }: any) => ({ verdict, id: first.id, entities: first.entities });

// The tests run in order: the last two take the control plane apart.
describe.skipIf(lacksCluster())('on a real cluster', () => {
  let cluster: LabCluster;
  const users: Record<string, string> = {};
  const archive = join(tempFolder(), 'cluster.tar.gz');

  const onCluster = (command: string[], user: string, env = {}) =>
    run(cluster.onNetwork[0], [...cluster.onNetwork.slice(1), ...command], {
      env: { ...isolated(), KUBECONFIG: users[user], ...env },
    });
  const as = (user: string, ...args: string[]) => onCluster([process.execPath, BIN, ...args], user);
  const reportOf = async (user: string, ...args: string[]) =>
    JSON.parse((await as(user, 'analyze', '--format', 'json', ...args)).stdout);

  beforeAll(async () => {
    cluster = await startCluster({ nodes: ['node-1'], audit: true });
    const { api } = cluster;
    for (const namespace of ['shop', 'bank']) {
      await api.create(manifest({ kind: 'Namespace', name: namespace }));
      await vi.waitFor(() => api.get({ kind: 'ServiceAccount', name: 'default', namespace }), PATIENTLY);
    }
    const secret = manifest({ kind: 'Secret', name: 'db', namespace: 'shop' }, { stringData: { phrase: SECRET } });
    await cluster.kubectl('apply', '-f', cluster.write('secret.json', secret));
    await cluster.kubectl('annotate', '-n', 'shop', 'secret/db', `backup=${SECRET}`);
    await api.create(
      pod('web', 'shop', 'echo "dialling postgres://web:$DB_PASSWORD@db/shop"; sleep 3600', {
        env: [{ name: 'DB_PASSWORD', value: PASSWORD }],
      }),
      pod('cart', 'shop', 'sleep 3600', { envFrom: [{ configMapRef: { name: 'cart-settings' } }] }),
      pod('ledger', 'bank', 'sleep 3600'),
      ...Array.from({ length: 230 }, (_, n) => manifest({ kind: 'ConfigMap', name: `page-${n}`, namespace: 'bank' })),
    );
    const roles = (await faultline(['collect', '--print-roles'])).stdout;
    await cluster.kubectl('apply', '-f', cluster.write('roles.yaml', roles));
    for (const name of ['auditor', 'reader', 'dev', 'nobody']) {
      users[name] = await cluster.addUser(name, ...(name === 'auditor' ? ['system:masters'] : []));
    }
    for (const role of ['faultline', 'faultline-secrets', 'faultline-journals']) {
      await cluster.kubectl('create', 'clusterrolebinding', role, `--clusterrole=${role}`, '--user=reader');
    }
    await cluster.kubectl('create', 'rolebinding', 'dev', '-n', 'shop', '--clusterrole=view', '--user=dev');
    await vi.waitUntil(async () => {
      const [cart, web] = await api.list('Pod', 'shop');
      const reason = cart!.status.containerStatuses?.[0].state.waiting?.reason;
      return reason === 'CreateContainerConfigError' && isReady(web!);
    }, PATIENTLY);
    const collected = await as('auditor', 'collect', '--output', archive);
    if (collected.status !== 0) throw new Error(collected.stderr);
  }, 600_000);

  afterAll(() => cluster?.stop());

  test('--live and the archive of collect give the same cause', async () => {
    const live = await reportOf('auditor', '--live');
    expect(live.findings[0]).toMatchObject({ role: 'cause', title: expect.stringContaining('cart-settings') });
    expect(leadOf(await reportOf('nobody', archive))).toEqual(leadOf(live));
    expect(live.coverage.problems).toEqual([]);
  });

  test('the audit log shows only reads, and long lists in pages', () => {
    const lines = readFileSync(cluster.auditLog, 'utf8').trim().split('\n');
    const ours = lines.map((line) => JSON.parse(line)).filter(({ user }) => user.username === 'auditor');
    expect(new Set(ours.map(({ verb }) => verb))).toEqual(new Set(['get', 'list']));
    expect(new Set(ours.map(({ objectRef }) => objectRef?.subresource))).toEqual(new Set([undefined, 'log', 'proxy']));
    const uris: string[] = ours.map(({ requestURI }) => requestURI);
    expect(uris.filter((uri) => uri.includes('/proxy') && !uri.includes('/proxy/logs/'))).toEqual([]);
    expect(uris).toContainEqual(expect.stringMatching(/configmaps\?limit=100&continue=/));
  });

  test("the archive has a Secret's keys and a ready pod's log, and no credential", async () => {
    const content = gunzipSync(readFileSync(archive)).toString('latin1');
    expect([SECRET, btoa(SECRET), PASSWORD].filter((value) => content.includes(value))).toEqual([]);
    const get = async (...args: string[]) => (await as('nobody', ...args, '--bundle', archive)).stdout;
    expect(await get('get', 'secret', 'db', '-n', 'shop', '-o', 'jsonpath={.data.phrase}')).toContain('REDACTED');
    expect(await get('logs', 'web', '-n', 'shop')).toMatch(/^\d{4}-\S+ dialling postgres:\/\/web:REDACTED@db/);
    expect((await get('get', 'configmaps', '-n', 'bank', '-o', 'name')).match(/page-/g)).toHaveLength(230);
  });

  test('an empty list is complete, and a forbidden one is not', async () => {
    const restricted = join(tempFolder(), 'shop.tar.gz');
    await as('dev', 'collect', '-n', 'shop', '--output', restricted);
    const read = await readCluster([restricted]);
    expect(read.all('PersistentVolumeClaim')).toEqual([]);
    expect(read.hasList('persistentvolumeclaims', 'shop')).toBe(true);
    expect([read.hasList('nodes'), read.hasList('pods', 'bank')]).toEqual([false, false]);
  });

  test('--redact also hides names and addresses, and keeps the cause', async () => {
    const redacted = join(tempFolder(), 'redacted.tar.gz');
    await as('auditor', 'collect', '--redact', '--output', redacted);
    expect(gunzipSync(readFileSync(redacted)).toString('latin1')).not.toMatch(/node-1\b|192\.0\.2\.1\b/);
    expect((await reportOf('nobody', redacted)).findings[0].title).toContain('cart-settings');
  });

  test('the ClusterRoles suffice', async () => {
    const { coverage, findings } = await reportOf('reader', '--live');
    expect(findings[0].title).toContain('cart-settings');
    expect(coverage.notGathered.join()).not.toContain('forbidden');
  });

  test.each([
    ['--namespace', ['--namespace', 'shop']],
    ['the context', []],
  ])('a user with one namespace, named by %s, gets its report and what was forbidden', async (_, flags) => {
    if (flags.length === 0) await onCluster(['kubectl', 'config', 'set-context', 'lab', '--namespace=shop'], 'dev');
    const { stdout } = await as('dev', 'analyze', '--live', ...flags);
    expect(stdout).toMatch(/CAUSE .*cart-settings/);
    expect(stdout).toMatch(/NOT GATHERED +forbidden: .*nodes.*secrets/);
  });

  test('a mistyped namespace is an error, not an empty report', async () => {
    const { status, stderr } = await as('auditor', 'collect', '-n', 'shpo', '--output', join(tempFolder(), 'none'));
    expect([status, stderr]).toEqual([2, 'faultline: the cluster has no namespace shpo. Did you mean shop?\n']);
  });

  test("with a pod's files and no kubeconfig, it uses the service account", async () => {
    await cluster.kubectl(
      'create',
      'rolebinding',
      'sa',
      '-n',
      'shop',
      '--clusterrole=view',
      '--serviceaccount=shop:default',
    );
    const mounted = tempFolder({
      token: (await cluster.kubectl('create', 'token', 'default', '-n', 'shop')).trim(),
      'ca.crt': readFileSync(join(cluster.folder, 'ca.crt')),
      namespace: 'shop',
    });
    const place = '/var/run/secrets/kubernetes.io/serviceaccount';
    const script = `mount -n -t tmpfs pod /var/run && mkdir -p ${place} && cp "$0"/* ${place} && exec "$@"`;
    const command = [
      'unshare',
      '--mount',
      '--mount-proc',
      'sh',
      '-c',
      script,
      mounted,
      process.execPath,
      BIN,
      'analyze',
      '--live',
    ];
    const env = { KUBERNETES_SERVICE_HOST: cluster.control.address, KUBERNETES_SERVICE_PORT: '6443' };
    expect(await onCluster(command, 'no kubeconfig', env)).toMatchObject({
      stderr: '',
      stdout: expect.stringMatching(/CAUSE .*cart-settings/),
    });
  });

  test('a user with no rights is not told that all is well', async () => {
    const { verdict, coverage } = await reportOf('nobody', '--live');
    expect(verdict).toBe('inconclusive');
    expect(coverage.notGathered[0]).toMatch(/^forbidden: .*pods/);
  });

  test("it is a plugin of kubectl, and takes kubectl's flags", async () => {
    const bin = tempFolder();
    symlinkSync(BIN, join(bin, 'kubectl-faultline'));
    const plugin = ['kubectl', 'faultline', '--context', 'lab', '--live', '--as', 'dev', '-n', 'shop'];
    const { stdout } = await onCluster(plugin, 'auditor', { PATH: `${bin}:${process.env.PATH}` });
    expect(stdout).toMatch(/CAUSE .*cart-settings[^]*forbidden/);
  });

  test.each([true, false])('the MCP server offers it only with --live: %s', async (isLive) => {
    const client = new Client({ name: 'test', version: '1' });
    const [command, ...enter] = cluster.onNetwork;
    const args = [...enter, process.execPath, BIN, 'mcp', ...(isLive ? ['--live'] : [tempFolder()])];
    const env = { KUBECONFIG: users.reader!, TMPDIR: tempFolder() };
    await client.connect(new StdioClientTransport({ command, args, env }));
    const call = (name: string, given: object): Promise<any> =>
      client.callTool({ name, arguments: { inputs: ['live'], ...given } });
    const [report, log] = [await call('analyze', {}), await call('logs', { pod: 'web' })];
    await client.close();
    expect(report.structuredContent?.inputs).toEqual(isLive ? ['live'] : undefined);
    expect(report.content[0].text).toContain(isLive ? 'cart-settings' : 'is not a file or folder');
    expect(log.content[0].text).toContain(isLive ? 'dialling postgres' : 'is not a file or folder');
    await vi.waitFor(() => expect(readdirSync(env.TMPDIR)).toEqual([]), PATIENTLY);
  });

  test('an API server without etcd is the cause', async () => {
    await cluster.control.kill('kube-controller-manager');
    await cluster.control.kill('kube-scheduler');
    await cluster.control.kill('etcd');
    await vi.waitFor(() => expect(cluster.api.send('GET', '/readyz')).rejects.toThrow('etcd'), PATIENTLY);
    const { findings } = await reportOf('auditor', '--live');
    expect(findings).toContainEqual(expect.objectContaining({ role: 'cause', variant: 'etcd' }));
  });

  test('a dead API server is the cause, live and in an archive', async () => {
    await cluster.control.kill('kube-apiserver');
    const live = await reportOf('auditor', '--live');
    expect(live.findings).toMatchObject([{ id: 'apiserver/not-serving', role: 'cause', variant: 'refused' }]);
    expect((await as('auditor', 'collect', '--output', archive)).stderr).toContain('ECONNREFUSED');
    expect(leadOf(await reportOf('nobody', archive))).toEqual(leadOf(live));
    expect((await as('auditor', 'analyze', '--live', '--fail-on', 'cause')).status).toBe(1);
  });
});
