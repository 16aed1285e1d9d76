import { expect, test } from 'vitest';
import { every } from '../../../../test/support/cluster.ts';
import { aRollout, CART, dying, NEW_POD, soleCause, waiting } from '../../../../test/support/revisions.ts';

const SINCE_THEN = every(60, '11:51', '11:59');
const diesSaying = (line: string, rollout: object = {}, exitCode = 1) =>
  aRollout({ status: dying({ exitCode }), ...rollout }).log(`${NEW_POD}/main/previous`, '11:58', 'starting', line);
const heldBy = (reason: string, message: string, rollout: object = {}) =>
  aRollout({ status: waiting(reason), ...rollout }).event(`Pod/${NEW_POD}`, SINCE_THEN, 'Failed', message);
const pullOf = (image: string, answer: string, rollout: object = {}) =>
  heldBy('ImagePullBackOff', `Failed to pull image "${image}": ${answer}`, { change: { image }, ...rollout });
const config = (kind: string, name: string, data: object) => ({
  apiVersion: 'v1',
  kind,
  metadata: { namespace: 'shop', name, uid: name },
  data,
});
const fromKey = (key: string) => ({ env: [{ name: 'DB', valueFrom: { secretKeyRef: { name: 'db', key } } }] });
const PROXY = { sidecars: [{ name: 'proxy', args: ['--listen=:8080'] }] };
const IN_USE = 'listen tcp :8080: bind: address already in use';
const DENIED = 'pull access denied, repository does not exist or may require authorization';
const READ_ONLY = "OSError: [Errno 30] Read-only file system: '/data/index'";
const mounted = (mount: object) => ({
  change: { volumeMounts: [{ name: 'store', mountPath: '/data', ...mount }] },
  spec: { volumes: [{ name: 'store', persistentVolumeClaim: { claimName: 'data' } }] },
});

test.each([
  ['port-conflict', '8080', diesSaying(IN_USE, PROXY)],
  ['port-conflict', '8080', diesSaying('Web server failed to start. Port 8080 was already in use.', PROXY)],
  [
    'command',
    '--workers=4',
    diesSaying('flag provided but not defined: -workers', { change: { args: ['--workers=4'] } }, 2),
  ],
  ['command', 'sh -c serve', diesSaying('sh: serve: not found', { change: { command: ['sh', '-c', 'serve'] } }, 127)],
  [
    'command',
    'serve',
    heldBy('RunContainerError', 'Error: container create failed: executable file `serve` not found in $PATH', {
      change: { command: ['serve'] },
    }),
  ],
  [
    'image-platform',
    'r.test/shop/cart:2',
    diesSaying('exec /cart: exec format error', { change: { image: 'r.test/shop/cart:2' } }),
  ],
  ['memory-limit', '256Mi', aRollout({ status: dying({ exitCode: 137, reason: 'OOMKilled' }) })],
  [
    'memory-limit',
    '1Mi',
    heldBy(
      'ContainerCreating',
      'Failed to create pod sandbox: runc create failed: unable to start container process: container init was OOM-killed (memory limit too low?)',
      { change: { resources: { limits: { memory: '1Mi' } } } },
    ),
  ],
  ['memory-limit', '32Mi', diesSaying('loading', { change: { resources: { limits: { memory: '32Mi' } } } }, 137)],
  [
    'image-name',
    'r.test/shop/cart:9',
    pullOf('r.test/shop/cart:9', 'reading manifest 9 in r.test/shop/cart: manifest unknown'),
  ],
  ['image-name', 'r.test/shop/carts:1', pullOf('r.test/shop/carts:1', DENIED)],
  ['image-name', 'r.test/shop/unauthorized:1', pullOf('r.test/shop/unauthorized:1', 'not found')],
  ['image-credentials', undefined, pullOf('r.test/private/cart:1', DENIED)],
  ['image-credentials', undefined, pullOf('r.test/shop/cart:2', 'unauthorized: authentication required')],
  [
    'registry-dns',
    'q.test/cart:1',
    pullOf(
      'q.test/cart:1',
      'pinging container registry q.test: Get "https://q.test/v2/": dial tcp: lookup q.test on 10.0.0.9:53: no such host',
    ),
  ],
  [
    'registry-untrusted',
    'q.test/cart:1',
    pullOf(
      'q.test/cart:1',
      'Error response from daemon: Get "https://q.test/v2/": x509: certificate signed by unknown authority',
    ),
  ],
  [
    'registry-unreachable',
    'q.test/cart:1',
    pullOf(
      'q.test/cart:1',
      'failed to do request: Head "https://q.test/v2/cart/manifests/1": dial tcp 192.0.2.1:443: i/o timeout',
    ),
  ],
  [
    'secret-missing',
    'pasword',
    heldBy('CreateContainerConfigError', "Error: couldn't find key pasword in Secret shop/db", {
      change: fromKey('pasword'),
    }),
  ],
  [
    'configmap-missing',
    'flags',
    aRollout({
      status: waiting('ContainerCreating'),
      spec: { volumes: [{ name: 'v', configMap: { name: 'flags' } }] },
    }).object(config('ConfigMap', 'other', {})),
  ],
  ['volume-permissions', 'true', diesSaying(READ_ONLY, mounted({ readOnly: true }))],
  [
    'volume-permissions',
    undefined,
    diesSaying("mkdir: cannot create directory '/data/index': Permission denied", mounted({})),
  ],
  [
    'bad-change',
    'fast',
    diesSaying('panic: no such mode', {
      both: { env: [{ name: 'MODE', value: 'safe' }] },
      change: { env: [{ name: 'MODE', value: 'fast' }] },
    }),
  ],
  [
    'port-conflict',
    '8080',
    aRollout({
      status: dying({ exitCode: 1 }),
      alone: true,
      sidecars: [{ name: 'proxy', ports: [{ containerPort: 8080 }] }],
    }),
  ],
  [
    'volume-permissions',
    undefined,
    diesSaying('open /data/index: permission denied', {
      ...mounted({}),
      spec: { volumes: [{ name: 'store', emptyDir: {} }] },
    }),
  ],
])('%s is found, with %s', async (type, found, cluster) => {
  const { defect } = await soleCause(cluster);
  expect([defect?.type, defect?.object, defect?.found]).toEqual([type, CART, found]);
});

test.each([
  ['the only container finds its port taken', diesSaying(IN_USE)],
  ['the port is taken on the host', diesSaying(IN_USE, { ...PROXY, alone: true, spec: { hostNetwork: true } })],
  ['a writable mount has turned read-only', diesSaying(READ_ONLY, { ...mounted({}), alone: true })],
  ['a server refused a command', diesSaying("ReplyError: ERR unknown command 'HELLO'")],
  ['a kill has no reason', diesSaying('loading', {}, 137)],
  ['no limit is set', aRollout({ status: dying({ exitCode: 137, reason: 'OOMKilled' }), both: { resources: {} } })],
  [
    'a file of the image may not be written',
    diesSaying('open /app/index: permission denied', { ...mounted({}), alone: true }),
  ],
])('no defect is named when %s', async (_, cluster) => {
  expect((await soleCause(cluster)).defect).toBeUndefined();
});

test("of a pull's several reasons, the latest holds", async () => {
  const failed = (why: string) => `Failed to pull image "r.test/shop/cart:1": ${why}`;
  const cluster = aRollout({ status: waiting('ImagePullBackOff') })
    .event(`Pod/${NEW_POD}`, every(30, '11:50', '11:55'), 'Failed', failed('toomanyrequests'))
    .event(`Pod/${NEW_POD}`, '11:59', 'Failed', failed('manifest unknown'));
  expect((await soleCause(cluster)).defect?.type).toBe('image-name');
});

test('a near key is offered, and no value is', async () => {
  const cluster = aRollout({ status: waiting('CreateContainerConfigError'), alone: true, change: fromKey('pasword') });
  const report = await cluster.object(config('Secret', 'db', { password: 'aHVudGVyMg==' })).analyze();
  expect(report.findings[0]?.defect).toMatchObject({ type: 'secret-missing', expected: 'password' });
  expect(JSON.stringify(report)).not.toContain('aHVudGVyMg');
});

test.each([
  ['is absent', [config('Secret', 'other', {})], fromKey('password'), 1],
  ['has the key', [config('Secret', 'db', { password: 'eA==' })], fromKey('password'), 0],
  ['is optional', [config('Secret', 'other', {})], { envFrom: [{ secretRef: { name: 'db', optional: true } }] }, 0],
  ['is not in the input', [], fromKey('password'), 0],
])('a running pod whose Secret %s has so many risks', async (_, objects, both, risks) => {
  const cluster = aRollout({ status: { ready: true }, both });
  for (const each of objects) cluster.object(each);
  const report = await cluster.analyze();
  expect(report.all('workload/missing-config').map(({ role, latent }) => [role, latent])).toEqual(
    Array.from({ length: risks }, () => ['benign', true]),
  );
});
