import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { diff } from '../../src/diff/diff.ts';
import { faultline } from '../support/cli.ts';
import { aCluster, condition, every } from '../support/cluster.ts';
import { tempFolder } from '../support/files.ts';
import { lacksShared, SHARED } from '../support/shared-data.js';

/** Each line is `program: message`, a second after the one before. */
function journal(host: string, lines: string[], day = 'Mar 04') {
  const stamp = (index: number) => new Date(index * 1000).toISOString().slice(14, 19);
  return lines
    .map((line, index) => `${day} 10:${stamp(index)} ${host} ${line.replace(':', `[${index + 70}]:`)}\n`)
    .join('');
}

function compare(good: string | Buffer, bad: string | Buffer) {
  const folder = tempFolder({ 'one.log': good, 'other.log': bad });
  return diff({ input: join(folder, 'one.log') }, { input: join(folder, 'other.log') });
}

const messages = (lines: { message: string }[]) => lines.map(({ message }) => message);
const BOOT = ['systemd: Starting Network Manager', 'chronyd: Selected source 10.0.0.9', 'fetch: Pulling the OS image'];
const GOOD = [
  ...BOOT,
  'fetch: Image written',
  'systemd: Started Kubelet',
  'kubelet: Node registered',
  'kubelet: Synced',
];
const BAD = [...BOOT, 'chronyd: Clock is stepped', 'fetch: Error: registry did not answer', 'fetch: Will try again'];

describe('two logs', () => {
  test('part at the first error, with what each did next', async () => {
    const { parting, onlyBad, neverInBad } = await compare(journal('ash', GOOD), journal('elm', BAD, 'Jun 19'));
    expect(parting).toMatchObject({
      program: 'fetch',
      shared: { bad: { message: 'Pulling the OS image', line: 3 } },
      good: { message: 'Image written', input: 0, file: 'one.log', line: 4 },
      bad: { message: 'Error: registry did not answer', input: 1, file: 'other.log', line: 5 },
      earlierDifferences: 1,
    });
    expect(messages(onlyBad)).toEqual(['Error: registry did not answer', 'Clock is stepped', 'Will try again']);
    expect(messages(neverInBad)).toEqual(['Image written', 'Started Kubelet', 'Node registered']);
    expect(neverInBad[2]).toMatchObject({ program: 'kubelet', programIsLone: true });
  });

  test('part at the first missing step when the bad one just stops', async () => {
    const { parting } = await compare(journal('ash', GOOD), journal('elm', BOOT));
    expect(parting?.good?.message).toBe('Image written');
    expect(parting?.bad).toBeUndefined();
  });

  test("part at the error, not at another program's warning from long before", async () => {
    const idle = Array<string>(90).fill(BOOT[1]!);
    const bad = journal('elm', ['kernel: cannot map the second card', ...idle, ...BAD]);
    expect((await compare(journal('ash', GOOD), bad)).parting?.bad?.message).toContain('registry did not answer');
  });

  test('keep their order where only some lines tell the year', async () => {
    const dated = 'fetch: time="2025-03-04T10:00:03Z" level=error msg="first failure"';
    const { onlyBad } = await compare(journal('ash', BOOT), journal('elm', [...BOOT, dated, 'fetch: Error: second']));
    expect(onlyBad.map(({ line }) => line)).toEqual([4, 5]);
  });

  test('do not part because the start of one was rotated away', async () => {
    const { parting, neverInBad } = await compare(journal('ash', GOOD), journal('elm', GOOD.slice(2)));
    expect(parting).toBeNull();
    expect(neverInBad).toHaveLength(2);
  });

  test('do not part over order', async () => {
    const found = await compare(journal('ash', GOOD), journal('elm', GOOD.toReversed()));
    expect(found).toMatchObject({ parting: null, onlyBad: [], neverInBad: [], sharedKinds: 7 });
  });

  test.each([
    ['Registered node ash', 'Registered node elm'],
    ['lease for ash.shop.example renewed', 'lease for elm.shop.example renewed'],
    ['Started shop/web-7d9c5b6f4-x2x9z', 'Started shop/web-bcdfghjkl-qwrtz'],
    ['Killing pod="cart"', 'Killing pod="till"'],
    ['link aa:bb:cc:dd:ee:ff is up', 'link 0a:58:0a:80:02:1f is up'],
    ['peer fe80::abc:def:1 joined', 'peer 10.0.0.7 joined'],
    ['learned server ID beef', 'learned server ID 17a0'],
    ['peers 10.0.0.1, 10.0.0.2', 'peers 10.0.0.3'],
    ['next run Mon Mar 4', 'next run Tue Jun 19'],
  ])('take "%s" and "%s" for the same', async (good, bad) => {
    const found = await compare(journal('ash', [`app: ${good}`]), journal('elm', [`app: ${bad}`]));
    expect(found).toMatchObject({ onlyBad: [], neverInBad: [], sharedKinds: 1 });
  });

  test.each([
    ['exited, status=0', 'exited, status=137'],
    ['GET /healthz code 200', 'GET /healthz code 503'],
    ['Started crio.service', 'Started kubelet.service'],
    ['state="Ready"', 'state="NotReady"'],
  ])('tell "%s" from "%s"', async (good, bad) => {
    const found = await compare(journal('ash', [`app: ${good}`]), journal('elm', [`app: ${bad}`]));
    expect(messages(found.onlyBad)).toEqual([bad]);
  });

  test('show a shared error that became frequent, and a step that came late', async () => {
    const log = (failures: number) =>
      journal('ash', [
        ...BOOT.map((line) => line.replace(/^\w+/, 'db')),
        ...Array(failures).fill('db: dial failed'),
        'db: up',
      ]);
    const { moreOften, later } = await compare(log(1), log(40));
    expect(moreOften).toMatchObject([{ good: { count: 1 }, bad: { count: 40, message: 'dial failed' } }]);
    expect(later).toMatchObject([{ bad: { message: 'up' }, goodAfterMs: 4000, badAfterMs: 43_000 }]);
  });

  test.each([
    ['gzip', (text: string) => gzipSync(text)],
    ['CRLF and a BOM', (text: string) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['colour', (text: string) => text.replace(/^.+$/gm, '\x1b[31m$&\x1b[0m')],
    ['no last line end', (text: string) => text.trimEnd()],
  ])('read %s', async (_name, encode) => {
    const found = await compare(journal('ash', GOOD), encode(journal('ash', GOOD)));
    expect(found).toMatchObject({ onlyBad: [], neverInBad: [], sharedKinds: 7 });
  });

  test('count and number lines across chunks', async () => {
    const filler = journal('ash', BOOT).repeat(30_000);
    const { onlyBad, bad } = await compare(journal('ash', BOOT), filler + journal('ash', ['fetch: Error: late']));
    expect(onlyBad).toMatchObject([{ line: 90_001 }]);
    expect(bad.lines).toBe(90_001);
  }, 60_000);

  test('never quote a credential', async () => {
    const key = [
      '-----BEGIN RSA PRIVATE KEY-----',
      'MIIEvhunterQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us',
      '-----END RSA PRIVATE KEY-----',
    ];
    const lines = ['login failed password=hunter2222', ...key].map((line) => `app: ${line}`);
    const found = await compare(journal('ash', BOOT), journal('ash', [...BOOT, 'app: a', ...lines]) + key.join('\n'));
    expect(JSON.stringify(found)).not.toContain('hunter');
    expect(found.onlyBad[0]?.message).toBe('login failed password=…');
  });
});

const REJECTED = 'ofctrl|INFO|OpenFlow error: OFPT_ERROR (OF1.5) (xid=0x1c): OFPBFC_MSG_FAILED';

describe('two nodes', () => {
  const input = tempFolder(
    aCluster()
      .node('worker-ash', { status: { nodeInfo: { kernelVersion: '5.14.0-1' } } })
      .node('worker-elm', { status: { nodeInfo: { kernelVersion: '5.14.0-2' } } })
      .pod('net/agent-bcdfg', 'worker-ash')
      .pod('net/agent-x7k2p', 'worker-elm')
      .log('net/agent-bcdfg/ovn-controller', '10:00', 'serving worker-ash', 'flows installed')
      .log('net/agent-x7k2p/ovn-controller', '10:00', 'serving worker-elm', REJECTED)
      .log('net/agent-x7k2p/ovn-controller', every(600, '10:10', '12:00'), REJECTED)
      .files(),
  );

  test('are compared pod by pod, with their objects and findings', async () => {
    const found = await diff({ input, node: 'ash' }, { input, node: 'elm' });
    expect(found.parting).toMatchObject({ program: 'net/agent/ovn-controller', good: { message: 'flows installed' } });
    expect(messages(found.onlyBad)).toEqual([REJECTED]);
    expect(found.findings.onlyBad.map(({ id }) => id)).toEqual(['ovn/openflow-programming-failed']);
    expect(found.changes).toMatchObject([{ field: 'kernelVersion', bad: { value: '5.14.0-2' } }]);
  });

  test('do not differ in what was over before the rotated log of one begins', async () => {
    const rotated = tempFolder(
      aCluster()
        .nodes('ash', 'elm')
        .journal('ash', 'kubelet', '08:00', 'starting up')
        .journal('ash', 'kubelet', '10:00', 'syncing', 'synced')
        .journal('elm', 'kubelet', '10:00', 'syncing')
        .files(),
    );
    const { neverInBad } = await diff({ input: rotated, node: 'ash' }, { input: rotated, node: 'elm' });
    expect(messages(neverInBad)).toEqual(['synced']);
  });

  test("give only the first missing step where just a container's previous log was gathered", async () => {
    const logOf = (pod: string, run: string) => `namespaces/net/pods/${pod}/main/main/logs/${run}.log`;
    const partial = tempFolder(
      aCluster()
        .nodes('ash', 'elm')
        .pod('net/agent-0', 'ash')
        .pod('net/agent-1', 'elm')
        .file(logOf('agent-0', 'current'), 'starting\nconnected\nserving\n')
        .file(logOf('agent-1', 'previous'), 'starting\n')
        .files(),
    );
    const { neverInBad } = await diff({ input: partial, node: 'ash' }, { input: partial, node: 'elm' });
    expect(messages(neverInBad)).toEqual(['connected']);
  });

  test.each([
    [['--node', 'ash'], 'give two inputs'],
    [['--node', 'ash', '--node', 'worker'], 'could be worker-ash and worker-elm'],
    [['--node', 'ash', '--node', 'oak'], 'there is no node oak'],
    [['--node', 'ash', '--node', 'worker-ash'], 'both sides are the node worker-ash'],
    [['absent.log'], 'absent.log'],
  ])('refuse %j', async (words, message) => {
    const { status, stderr } = await faultline(['diff', input, ...words]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

describe('two bundles', () => {
  const bundle = (version: string, degraded: string, env: object, maps: string[]) => {
    const containers = [{ name: 'app', env: Object.entries(env).map(([name, value]) => ({ name, value })) }];
    const metadata = (name: string) => ({ name, namespace: 'shop', uid: version });
    const web = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: metadata('web'), spec: { containers } };
    const items = maps.map((name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata(name) }));
    return tempFolder(
      aCluster()
        .installed('08:00', '08:30', version)
        .operator('dns', condition('Degraded', degraded, '09:00'))
        .file('namespaces/shop/apps/deployments.yaml', dump(web))
        .file('namespaces/shop/core/configmaps.yaml', dump({ apiVersion: 'v1', kind: 'ConfigMapList', items }))
        .files(),
    );
  };

  test('give changed versions, conditions and settings, each at its line', async () => {
    const good = bundle('4.16.3', 'False', { MODE: 'fast', A: '1', DB_PASSWORD: 'hunter-a' }, ['kept', 'old', 'rev-1']);
    const bad = bundle('4.16.9', 'True', { A: '1', MODE: 'slow', DB_PASSWORD: 'hunter-b' }, ['kept', 'rev-2']);
    const found = await diff({ input: good }, { input: bad });
    expect(found.changes.map((each) => [each.type, each.entity.name, each.good?.value, each.bad?.value])).toEqual([
      ['version', 'version', '4.16.3', '4.16.9'],
      ['condition', 'dns', 'False', 'True'],
      ['removed', 'old', null, undefined],
      ['configuration', 'web', 'fast', 'slow'],
    ]);
    const { file, line } = found.changes.at(-1)!.bad!;
    expect(readFileSync(join(bad, file), 'utf8').split('\n')[line - 1]).toContain('value: slow');
    expect(JSON.stringify(found)).not.toContain('hunter');
  });
});

describe('the command', () => {
  const noise = Array.from({ length: 60 }, (_, index) => `fetch: \x1b[2Jstage ${'x'.repeat(index + 1)} failed`);
  const good = join(tempFolder({ 'good.log': journal('ash', GOOD) }), 'good.log');
  const input = journal('elm', [...BAD, ...noise]);

  test('fits one screen, and lists the rest with --all', async () => {
    const { stdout, status } = await faultline(['diff', good, '-'], { input });
    expect(status).toBe(0);
    expect(stdout).toMatch(/THEY PART in fetch.*\n {2}both {5}Pulling the OS image\n.* -:3\n/);
    expect(stdout).toContain('more with --all');
    expect(stdout).not.toContain('\x1b');
    expect(stdout.split('\n').length).toBeLessThan(45);
    expect((await faultline(['diff', good, '-', '--all'], { input })).stdout.match(/2Jstage x+ failed/g)).toHaveLength(
      60,
    );
  });

  test('says when nothing differs, and prints JSON', async () => {
    expect((await faultline(['diff', good, good])).stdout).toContain('No difference');
    const { stdout } = await faultline(['diff', good, '-', '--format', 'json'], { input });
    expect(JSON.parse(stdout)).toMatchObject({ schemaVersion: 1, parting: { bad: { line: 5 } } });
  });
});

describe.skipIf(lacksShared)('recordings of real daemons (needs ../shared)', () => {
  const recording = (name: string) => join(SHARED, 'recordings', name, 'input');

  test('a restart with late DNS parts from a sound one at the lookup', async () => {
    const { parting } = await diff({ input: recording('ovsdb-restart-ok') }, { input: recording('ovsdb-dns-late') });
    expect(parting?.bad?.message).toContain('failed to resolve');
    expect(parting?.good?.message).toMatch(/connected$|learned server ID/);
  });

  test('a chassis with a full table parts from its sibling at the refusal', async () => {
    const input = recording('ovn-openflow-failed');
    const { parting } = await diff({ input, node: 'worker-0' }, { input, node: 'worker-1' });
    expect(parting?.bad?.message).toContain('TABLE_FULL');
  });
});
