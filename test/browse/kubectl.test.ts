import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BIN, faultline, run } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { lacksPrograms } from '../support/programs.ts';
import { lacksShared, sharedSet } from '../support/shared-data.js';
import { APP_LOG, GATHER, newUser, text } from './gather.ts';

/** Runs `serve --kube` for the enclosing suite. */
function served(bundleOf: () => string) {
  const home = tempFolder();
  const kubeconfig = join(home, 'kubeconfig');
  const flags = ['--kubeconfig', kubeconfig, '--cache-dir', join(home, 'cache')];
  let server: ReturnType<typeof spawn>;
  let bundle: string;
  beforeAll(async () => {
    bundle = bundleOf();
    server = spawn(process.execPath, [BIN, 'serve', '--kube', bundle, '--port', '0', '--kubeconfig', kubeconfig], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    await once(server.stdout!, 'data');
  });
  afterAll(async () => {
    server.kill();
    await once(server, 'exit');
  });
  return {
    flags,
    url: (path: string) => /server: "(.*)"/.exec(readFileSync(kubeconfig, 'utf8'))![1] + path,
    kubectl: (line: string) => run('kubectl', [...flags, ...line.split(' ')]),
    ours: (line: string) => faultline([...line.split(' '), '--bundle', bundle]),
  };
}

// kubectl counts these ages from today, and words a few lines in another way from one version to the next.
const comparable = (description: string) =>
  description
    .split('\n')
    .filter((line) => !/^\s*(?:Lease|\w*Optional|(?:Host )?Ports?):|Terminating \(lasts/.test(line))
    .map((line) =>
      line
        .trim()
        .replace(/ +/g, ' ')
        .replace(/(?<=%\)) \w+$/, ''),
    );

describe.skipIf(lacksPrograms('kubectl'))('kubectl against serve --kube', () => {
  const { flags, url, kubectl, ours } = served(() => tempFolder(GATHER));

  test.each([
    'get pods -A',
    'get pods -n shop -o wide --show-labels',
    'get pod web-a -n shop --no-headers',
    'get all -n shop',
    'get co,no,ns',
    'get wd -n shop -o wide --sort-by .spec.size',
    'get gizmos.other.test -A',
    'get events -n shop -o wide',
    'get pods -A -l app,env!=test -L env',
    'get pods -A --field-selector spec.nodeName=node-1 -o name',
    'get pods -n shop -o json',
    'get deploy/web -n shop -o yaml',
    'get secrets -n shop -o json',
    'get pods -A -o custom-columns=N:.metadata.name,C:.spec.containers[*].name,L:.metadata.labels,X:.absent',
    'get pods -A -o jsonpath={.items[?(@.spec.nodeName=="node-1")].metadata.name}{.items[-1:].metadata.labels}',
    'get pods -A -o go-template={{range.items}}{{.metadata.name}}{{.absent}}{{.spec.containers|len}}{{end}}',
    'logs web-a -n shop -c app --timestamps --tail 2',
    'logs web-a -n shop -p --timestamps',
    'logs web-a -n shop -c app --prefix --since 5m --timestamps',
  ])('prints what faultline prints for %s', async (line) => {
    const [theirs, own] = await Promise.all([kubectl(line), ours(line)]);
    expect(theirs.status).toBe(0);
    expect(theirs.stdout).not.toBe('');
    expect(own.stdout).toBe(theirs.stdout);
  });

  test.each(['pod/web-a', 'node/node-1', 'deploy/web', 'rs/web-7d', 'co/dns', 'wd/big'])(
    'describes %s as faultline does',
    async (target) => {
      const line = `describe ${target} -n shop --show-events=false`;
      const [theirs, own] = await Promise.all([kubectl(line), ours(line)]);
      expect(comparable(own.stdout)).toEqual(comparable(theirs.stdout));
    },
  );

  test('finds events by object, and logs without their times', async () => {
    expect((await kubectl('describe pod web-a -n shop')).stdout).toMatch(/Warning +BackOff .*\(x7 over/);
    expect((await kubectl('logs deploy/web -n shop -c app --limit-bytes 4')).stdout).toMatch(/^(?:I030|app )$/);
    expect((await kubectl('logs web-a -n shop')).stdout).toBe(text(APP_LOG.map((line) => line.replace(/^\S+ /, ''))));
  });

  test('is told what is not there, and what was not gathered', async () => {
    expect(await kubectl('get pod nope -n tools')).toMatchObject({
      status: 1,
      stderr: 'Error from server (NotFound): pods "nope" not found\n',
    });
    expect((await kubectl('get cm -n shop')).stderr).toContain(
      'Warning: configmaps were not gathered in namespace shop',
    );
    expect((await kubectl('get secrets -n shop')).stderr).toBe('No resources found in shop namespace.\n');
    expect((await kubectl('logs web-b -n shop -c proxy')).stderr).toContain('was not gathered');
  });

  test('may read, and may not write', async () => {
    expect((await kubectl('auth can-i list pods')).stdout).toBe('yes\n');
    expect((await kubectl('auth can-i delete pods')).stdout).toBe('no\n');
    expect((await kubectl('delete pod web-a -n shop')).stderr).toContain('(MethodNotAllowed)');
    for (const method of ['POST', 'PUT', 'PATCH', 'DELETE']) {
      expect((await fetch(url('/api/v1/namespaces/shop/pods/web-a'), { method })).status).toBe(405);
    }
  });

  test('a watch lists, then stays open while other requests are served', async () => {
    const watch = spawn('kubectl', [...flags, 'get', 'pods', '-n', 'shop', '--watch', '-o', 'name']);
    try {
      expect(String(await once(watch.stdout, 'data'))).toContain('pod/web-a');
      expect((await kubectl('get nodes')).status).toBe(0);
      expect(watch.exitCode).toBeNull();
    } finally {
      watch.kill();
    }
  });

  test('a watch replays the objects only to a client that has not listed, and ends at its timeout', async () => {
    const types = async (query: string) => {
      const body = await (await fetch(url(`/api/v1/nodes?watch=true&timeoutSeconds=1&${query}`))).text();
      return body
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line).type);
    };
    expect(await Promise.all(['', 'resourceVersion=1', 'sendInitialEvents=true'].map(types))).toEqual([
      ['ADDED', 'ADDED'],
      [],
      ['ADDED', 'ADDED', 'BOOKMARK'],
    ]);
  });

  test.each([
    ['/api/v1/pods?labelSelector=a%20b', 400],
    ['/api/v1/namespaces/shop/pods/web-a/log?tailLines=x', 400],
    ['/api/v1/namespaces/shop/pods/nope/log', 404],
    ['/api/v1/namespaces/shop/pods/web-a/exec', 405],
    ['/api/v1/namespaces/shop/nodes', 404],
    ['/apis/absent.test/v1', 404],
  ])('%s gets a Status of %i', async (path, code) => {
    expect(await (await fetch(url(path))).json()).toMatchObject({ kind: 'Status', code });
  });
});

test("serve --kube does not overwrite another cluster's kubeconfig", async () => {
  const content = 'clusters:\n- name: production\n';
  const kubeconfig = join(tempFolder({ config: content }), 'config');
  const { status, stderr } = await newUser().run(
    'serve',
    '--kube',
    tempFolder(GATHER),
    '--port',
    '0',
    '--kubeconfig',
    kubeconfig,
  );
  expect([status, readFileSync(kubeconfig, 'utf8')]).toEqual([2, content]);
  expect(stderr).toContain('faultline did not write it');
});

describe.skipIf(lacksShared || lacksPrograms('kubectl'))('kubectl against a real gather (needs ../shared)', () => {
  const { kubectl, ours } = served(() => sharedSet('mg-gcp-ovn'));

  test.each(['--namespaced', '--no-namespaced'])(
    'prints the same table for every gathered kind that is %s',
    async (scope) => {
      const kinds = (await ours(`api-resources -o name ${scope}`)).stdout.trim().split('\n');
      // kubectl takes most of a minute to align all the events, so one namespace's must do.
      const line = `get ${kinds.filter((kind) => kind !== 'events').join(',')} -A -o wide`;
      expect(kinds.length).toBeGreaterThan(30);
      for (const each of [line, 'get events -n openshift-ingress -o wide']) {
        const [theirs, own] = await Promise.all([kubectl(each), ours(each)]);
        expect(own.stdout.split('\n')).toEqual(theirs.stdout.split('\n'));
      }
    },
  );

  test.each([
    'nodes',
    'co',
    'pods,deploy,ds -n openshift-monitoring',
    'machines -n openshift-machine-api',
    'job,cj -n openshift-operator-lifecycle-manager',
  ])('describes %s as faultline does', async (words) => {
    const line = `describe ${words} --show-events=false`;
    const [theirs, own] = await Promise.all([kubectl(line), ours(line)]);
    expect(comparable(own.stdout)).toEqual(comparable(theirs.stdout));
  });
});
