import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { SaxesParser } from 'saxes';
import { describe, expect, onTestFinished, test } from 'vitest';
import { whyCommand } from '../../src/report/html-data.ts';
import { ANSWERS, aPod, certificate, isolated, send, startApi } from '../live/support.ts';
import { BIN, faultline } from '../support/cli.ts';
import { aCluster, condition } from '../support/cluster.ts';
import { tempFolder } from '../support/files.ts';
import { aReadyCluster, object, pool } from './support.ts';

const SAMPLE = 'samples/must-gather';
const paused = (name: string) =>
  tempFolder(
    aReadyCluster()
      .object(pool(name, { spec: { paused: true } }))
      .files(),
  );

describe('preflight', { timeout: 60_000 }, () => {
  const lacking = () => tempFolder({ ...aReadyCluster().files(), 'etcd_info/endpoint_status.json': '[]' });

  test.each([
    ['a blocker, with no --fail-on', () => paused('master'), [], 0],
    ['a blocker', () => paused('master'), ['--fail-on', 'blocker'], 1],
    ['a warning', () => paused('worker'), ['--fail-on', 'blocker'], 0],
    ['a warning, if asked', () => paused('worker'), ['--fail-on', 'warning'], 1],
    ['what it could not see', lacking, ['--fail-on', 'blocker'], 1],
    ['the same, skipped', lacking, ['--fail-on', 'warning', '--skip', 'pools,etcd'], 0],
    ['an unknown check', lacking, ['--skip', 'ectd'], 2],
  ])('exit status on %s', async (_, input, flags, status) => {
    expect((await faultline(['preflight', input(), ...flags])).status).toBe(status);
  });

  test('puts blockers first, each with its remedy', async () => {
    const cluster = aReadyCluster()
      .operator('dns', condition('Progressing', 'True'))
      .object(pool('master', { spec: { paused: true } }));
    const { stdout } = await faultline(['preflight', tempFolder(cluster.files())]);
    expect(stdout).toMatch(
      /^Blocked: 1 blocker, 1 warning, 13 checks passed\.\n\nBLOCKER +Pool master is paused[^]*"paused":false[^]*^WARNING[^]*^PASSED/m,
    );
  });

  test("writes JUnit with a case per check, and the input's text stays text", async () => {
    const cluster = aReadyCluster().operator(
      'dns',
      condition('Degraded', 'True', '11:00', 'Bad', '</failure>&\x1b[2J'),
    );
    const output = join(tempFolder(), 'junit.xml');
    await faultline([
      'preflight',
      tempFolder(cluster.files()),
      '--format',
      'junit',
      '--skip',
      'etcd',
      '--output',
      output,
    ]);
    const tags: string[] = [];
    const parser = new SaxesParser();
    parser.on('opentag', ({ name, attributes }) => tags.push(name === 'testcase' ? `${attributes.name}` : name));
    parser.write(readFileSync(output, 'utf8')).close();
    expect(tags.flatMap((tag, at) => (/^(?:failure|skipped)$/.test(tag) ? `${tags[at - 1]} ${tag}` : []))).toEqual([
      'operators failure',
      'etcd skipped',
    ]);
  });
});

test.each([['why', 'dns'], ['preflight']])('%s shows no credential and no control character', async (...command) => {
  const message = 'cannot log in \x1b[2J with password=Spring7rain';
  const input = tempFolder(
    aCluster()
      .operator('dns', condition('Degraded', 'True', '11:00', 'Bad', message))
      .files(),
  );
  for (const format of ['text', 'json']) {
    const { stdout } = await faultline([...command, input, '--format', format]);
    expect([stdout.includes('cannot log in'), stdout.includes('Spring7'), stdout.includes('\x1b')]).toEqual([
      true,
      false,
      false,
    ]);
  }
});

test.each([
  [['why', 'web'], 'give an input, as in `faultline why web must-gather.tar.gz`, or --live'],
  [['why', 'chekout', SAMPLE], 'Near it: deployment/shop/checkout'],
  [['analyze', SAMPLE, '--about', 'chekout'], 'Near it: deployment/shop/checkout'],
  [['analyze', SAMPLE, '--about', 'worker-0', '--format', 'bug'], 'no finding harms Node worker-0'],
  [['preflight', SAMPLE, '--context', 'prod'], '--context applies only with --live.'],
])('%j is refused', async (args, message) => {
  expect(await faultline(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

describe('a running cluster', { timeout: 60_000 }, () => {
  const COUNTS = '/apis/apiserver.openshift.io/v1/apirequestcounts';
  const listable = (name: string, kind: string, namespaced = true) => ({ name, kind, namespaced, verbs: ['list'] });
  const group = (name: string) => ({ name, versions: [{ groupVersion: `${name}/v1` }] });
  const web = aPod('web');
  const answers: Record<string, unknown> = {
    '/version': { gitVersion: 'v1.31.3' },
    '/metrics': [
      'apiserver_request_total{code="200"} 9',
      'apiserver_requested_deprecated_apis{group="flowcontrol.apiserver.k8s.io",removed_release="1.32",resource="flowschemas",subresource="",version="v1beta3"} 1',
      'apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} 1.9e+09',
      'kubernetes_build_info{git_version="v1.31.3"} 1',
    ].join('\n'),
    '/apis': { groups: [group('policy'), group('apiserver.openshift.io')] },
    '/api/v1': { resources: [...(ANSWERS['/api/v1'] as any).resources, listable('secrets', 'Secret')] },
    '/apis/policy/v1': { resources: [listable('poddisruptionbudgets', 'PodDisruptionBudget')] },
    '/apis/apiserver.openshift.io/v1': { resources: [listable('apirequestcounts', 'APIRequestCount', false)] },
    '/api/v1/nodes': {
      items: [object('v1', 'Node', 'node-1', { status: { conditions: [condition('Ready', 'True')] } })],
    },
    '/api/v1/pods': { items: [{ ...web, metadata: { ...web.metadata, labels: { app: 'web' } } }] },
    '/api/v1/services': {
      items: [object('v1', 'Service', 'shop/web', { spec: { selector: { app: 'webb' }, ports: [{ port: 80 }] } })],
    },
  };
  const serve = (more: Record<string, unknown> = {}, forbidden = /^$/) =>
    startApi(({ pathname }, response) => {
      if (forbidden.test(pathname)) return send(response, 403, { kind: 'Status', message: 'forbidden' });
      const body = more[pathname] ?? answers[pathname];
      return body && send(response, 200, body);
    });
  const live = async (kubeconfig: string, ...args: string[]) =>
    JSON.parse(
      (await faultline([...args, '--live', '--kubeconfig', kubeconfig, '--format', 'json'], { env: isolated() }))
        .stdout,
    );
  const resultsOf = ({ checks }: any) => Object.fromEntries(checks.map(({ id, result }: any) => [id, result]));

  test('why and analyze --about read it, without what only preflight needs', async () => {
    const { kubeconfig, requests } = await serve();
    const { inputs, paths } = await live(kubeconfig, 'why', 'web');
    expect([inputs, paths[0].hops.find(({ origin }: any) => origin).step]).toEqual([['live'], 'selector']);
    expect((await live(kubeconfig, 'analyze', '--about', 'web')).about.state).toBe('broken');
    expect(requests.filter(({ url }) => url === '/metrics' || url!.startsWith(COUNTS))).toEqual([]);
  });

  test("preflight reads its kinds, metrics and certificates' dates, and no log", async () => {
    const secret = object('v1', 'Secret', 'shop/tls', { data: { 'tls.crt': btoa(certificate({ days: -1 }).cert) } });
    const { kubeconfig, requests } = await serve({ '/api/v1/secrets': { items: [secret] } });
    const result = await live(kubeconfig, 'preflight');
    expect(result.checks.flatMap(({ obstacles }: any) => obstacles.map(({ title }: any) => title))).toEqual([
      "etcd's database takes 1,812 MiB of a default quota of 2,048 MiB",
      expect.stringMatching(/^flowschemas\.v1beta3\S+, which 1\.32 removes/),
      expect.stringMatching(/^The certificate in Secret shop\/tls expired/),
    ]);
    expect(resultsOf(result)).toMatchObject({ budgets: 'passed', 'removed-apis': 'warning' });
    const paths = requests.map(({ url }) => url!.split('?')[0]);
    expect([paths.includes(COUNTS), paths.some((path) => path!.endsWith('/log'))]).toEqual([true, false]);
  });

  test('preflight does not pass what it may not read', async () => {
    const { kubeconfig } = await serve({}, /poddisruptionbudgets|metrics/);
    expect(resultsOf(await live(kubeconfig, 'preflight'))).toMatchObject({
      budgets: 'unknown',
      'removed-apis': 'unknown',
    });
  });

  test('when the API server is down, both say that and nothing else', async () => {
    const { kubeconfig, stop } = await serve();
    stop();
    const { status, stderr } = await faultline(['why', 'web', '--live', '--kubeconfig', kubeconfig], {
      env: isolated(),
    });
    expect([status, stderr]).toEqual([
      2,
      expect.stringMatching(/nothing called web\. .*could not be read: .*refused/i),
    ]);
    const { verdict, checks, problems } = await live(kubeconfig, 'preflight');
    expect([verdict, checks.filter(({ result }: any) => result !== 'unknown'), problems]).toEqual([
      'unknown',
      [],
      [expect.objectContaining({ reason: expect.stringMatching(/refused/i) })],
    ]);
  });

  test('an archive of collect gives the same answer', async () => {
    const { kubeconfig } = await serve();
    const archive = join(tempFolder(), 'cluster.tar.gz');
    await faultline(['collect', '--kubeconfig', kubeconfig, '--output', archive], { env: isolated() });
    const stored = JSON.parse((await faultline(['preflight', archive, '--format', 'json'])).stdout);
    // The last check counts files, and an archive has logs too.
    expect(stored.checks.slice(0, -1)).toEqual((await live(kubeconfig, 'preflight')).checks.slice(0, -1));
  });

  test('MCP answers about it and about a bundle, within its schemas', async () => {
    const { kubeconfig } = await serve();
    const client = new Client({ name: 'test', version: '1' });
    const bundle = paused('master');
    const args = [BIN, 'mcp', bundle, '--live', '--kubeconfig', kubeconfig];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: { HOME: tempFolder(), TMPDIR: tempFolder() } }),
    );
    onTestFinished(() => client.close());
    await client.listTools();
    const call = async (name: string, given: object): Promise<any> =>
      (await client.callTool({ name, arguments: { ...given } })).structuredContent;

    const first = await call('why', { what: 'web', inputs: ['live'], limit: 1 });
    const second = await call('why', { what: 'web', inputs: ['live'], limit: 1, offset: first.nextOffset });
    expect([first.inputs, first.hops[0].step, second.hops[0]]).toEqual([
      ['live'],
      'service',
      expect.objectContaining({ step: 'selector', origin: true }),
    ]);
    expect((await call('why', { what: 'f1', inputs: ['live'] })).answer).toContain('f1 is a');
    expect((await call('why', { what: 'etcd/slow-disk' })).outcome).toBe('unchecked');
    expect((await call('analyze', { about: 'web', inputs: ['live'] })).about.state).toBe('broken');
    expect(await call('preflight', {})).toMatchObject({
      verdict: 'blocked',
      obstacles: [{ check: 'pools', severity: 'blocker' }],
    });
  });
});

test.each([
  [{ kind: 'Pod', namespace: 'shop', name: 'checkout-5f6d7c8b9d-t8nrw' }, SAMPLE],
  [{ kind: 'Node', name: 'worker-1' }, SAMPLE],
  [{ kind: 'Pod', namespace: 'shop', name: 'web' }, 'live'],
])("the page's command for %j in %s runs", { timeout: 60_000 }, async (about, input) => {
  const env = { ...isolated(), KUBECONFIG: (await startApi()).kubeconfig };
  const words = whyCommand(about, [input]).split(' ').slice(1);
  const { stdout } = await faultline([...words, '--format', 'json'], { env });
  expect(JSON.parse(stdout).paths[0].about).toEqual(about);
});
