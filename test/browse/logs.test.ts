import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { logs, nodeLogs } from '../../src/browse/index.ts';
import { APP_LOG, at, GATHER, logPath, open, text, whole } from './gather.ts';

const journalLine = (host: string, message: string) => `Mar 04 11:59:00.000001 ${host} crio[7]: ${message}`;
const { bundle } = await open({
  ...GATHER,
  [logPath('web-a', 'app', 'rotated/0.log.20250304-090000.gz')]: gzipSync(
    `${at('08:00:00.1')} stdout P half and \n${at('08:00:00.2')} stdout F half\n`,
  ),
  [logPath('web-a', 'app', 'rotated/0.log')]: text([
    `${at('10:30:00.1')} stderr F later`,
    APP_LOG[0]!.replace('Z ', '+00:00 stderr F '),
  ]),
  [logPath('web-b', 'app', 'previous.log')]: '',
  [logPath('web-b', 'app', 'previous.insecure.log')]: 'second try\n',
  [logPath('gone', 'app', 'current.log')]: 'only a log is left\n',
  'host_service_logs/masters/crio_service.log': text([
    journalLine('node-1', 'one'),
    journalLine('node-2', 'two'),
    '    continued',
  ]),
  'nodes/node-1/node-1_logs_kubelet.gz': gzipSync('kubelet of one\n'),
});
const read = (target: string | undefined, options = {}) =>
  whole(logs(bundle, target, { namespace: 'shop', ...options }));

describe('logs', () => {
  test.each([
    [{}, APP_LOG],
    [{ tail: 1 }, APP_LOG.slice(3)],
    [{ tail: 0 }, []],
    [{ since: 5 * 60_000 }, APP_LOG.slice(1)],
    [{ sinceTime: Date.parse(at('11:57:00')) }, APP_LOG.slice(3)],
    [{ levels: ['error'] }, APP_LOG.slice(1, 3)],
    [{ previous: true, timestamps: false }, ['the run before']],
    [{ container: 'proxy', timestamps: false, prefix: true }, ['[pod/web-a/proxy] proxy of a']],
    [{ allContainers: true, tail: 1 }, [APP_LOG[3]!, `${at('11:00:00.0')} proxy of a`]],
  ])('with %j', async (options, lines) => {
    expect(await read('web-a', options)).toBe(text(lines));
  });

  test('puts rotated files first, joins partial lines, and prints the overlap once', async () => {
    const bodies = APP_LOG.map((line) => line.replace(/^\S+ /, ''));
    expect(await read('web-a', { rotated: true, timestamps: false })).toBe(text(['half and half', 'later', ...bodies]));
  });

  test('finds pods by selector or by workload', async () => {
    expect(await read(undefined, { selector: 'env=test', timestamps: false })).toBe('app of b\n');
    expect((await logs(bundle, 'deployment/web', { namespace: 'shop' })).notes).toEqual([
      'Found 2 pods, using pod/web-a',
      'Defaulted container "app" out of: app, proxy',
    ]);
    expect(await read('svc/web', { allPods: true, tail: 1 })).toMatch(
      /^\[pod\/web-a\/app\] .*stopping\n\[pod\/web-b\/app\] .*app of b\n$/,
    );
  });

  test('takes the second try where the first is empty, and a log whose pod is not listed', async () => {
    expect(await read('web-b', { previous: true })).toBe('second try\n');
    expect(await read('gone')).toBe('only a log is left\n');
  });

  test.each([
    ['web-b', { container: 'proxy' }, /log of container "proxy" in pod "web-b" was not gathered/],
    ['web-a', { container: 'nope' }, /not valid for pod web-a. It has: app, proxy/],
    ['web-c', {}, /pods "web-c" not found/],
    ['wd/big', {}, /selects no pods/],
    [undefined, {}, /name one pod/],
  ])('refuses %s %j', async (target, options, message) => {
    await expect(read(target, options)).rejects.toThrow(message);
  });
});

describe('node-logs', () => {
  test('lists the journals, and prints one by unit or by node', async () => {
    expect(await whole(nodeLogs(bundle, undefined))).toMatch(/^crio .*crio_service.log\nkubelet +node-1 /m);
    expect(await whole(nodeLogs(bundle, 'kubelet'))).toBe('kubelet of one\n');
    expect(await whole(nodeLogs(bundle, 'node-2', { unit: 'crio.service' }))).toBe(
      text([journalLine('node-2', 'two'), '    continued']),
    );
    expect(await whole(nodeLogs(bundle, 'node-1'))).toBe(text([journalLine('node-1', 'one'), 'kubelet of one']));
  });

  test('says what was not gathered', async () => {
    await expect(nodeLogs(bundle, 'kubelet', { node: 'node-2' })).rejects.toThrow(/kubelet on node-2 was not gathered/);
    await expect(nodeLogs((await open()).bundle, undefined)).rejects.toThrow(/no node journals/);
  });
});
