import { load } from 'js-yaml';
import { describe as suite, expect, test } from 'vitest';
import { apiResources, describe, events, get } from '../../src/browse/index.ts';
import { cells, GATHER, list, open, pod } from './gather.ts';

const { bundle, warnings } = await open();
const shop = { namespace: 'shop' };
const names = async (words: string, options = {}) =>
  (await get(bundle, words.split(' '), { ...shop, output: 'name', ...options })).text.split('\n').filter(Boolean);

suite('get', () => {
  test('prints the columns of oc, with ages from the gathering', async () => {
    expect((await get(bundle, ['pods'], { allNamespaces: true })).text).toBe(
      [
        'NAMESPACE   NAME    READY   STATUS             RESTARTS        AGE',
        'shop        web-a   1/2     CrashLoopBackOff   10 (5m3s ago)   3h',
        'shop        web-b   2/2     Running            9               3h',
        'tools       debug   0/2     Pending            0               3h\n',
      ].join('\n'),
    );
    expect(cells((await get(bundle, ['no'])).text)[2]).toBe(
      'node-2 | NotReady,SchedulingDisabled | worker | 3h | v1.34.1',
    );
    expect(cells((await get(bundle, ['co'])).text).slice(1)).toEqual([
      'dns | 4.16.3 | True | True | True | 60m | one pod is down...',
    ]);
    expect(warnings).toEqual([]);
  });

  test("takes a custom kind's columns from its definition", async () => {
    expect(cells((await get(bundle, ['wd'], shop)).text)).toEqual([
      'NAME | SIZE | MADE',
      'big | 1Gi | 3h',
      'small | 900Mi | 3h',
    ]);
    expect(cells((await get(bundle, ['wd', 'big'], { ...shop, output: 'wide' })).text)[1]).toBe('big | 1Gi | 3h | red');
  });

  test.each([
    ['Pod web-b web-a', ['pod/web-b', 'pod/web-a']],
    ['deploy,svc', ['deployment.apps/web', 'service/web']],
    ['deployment.apps/web po/web-a', ['deployment.apps/web', 'pod/web-a']],
    ['deployments.v1.apps', ['deployment.apps/web']],
    ['all', ['pod/web-a', 'pod/web-b', 'service/web', 'deployment.apps/web', 'replicaset.apps/web-7d']],
    ['toys', ['widget.example.test/big', 'widget.example.test/small']],
    ['gizmo', ['gizmo.other.test/one']],
    ['nodes', ['node/node-1', 'node/node-2']],
    ['nodes.config', ['node.config.openshift.io/cluster']],
    ['projects', ['project.project.openshift.io/shop']],
  ])('understands %s', async (words, expected) => {
    expect(await names(words)).toEqual(expected);
  });

  test('filters and sorts, also on what a plain table does not read', async () => {
    expect(
      cells((await get(bundle, ['pods'], { ...shop, selector: 'env=test', showLabels: true, noHeaders: true })).text),
    ).toEqual(['web-b | 2/2 | Running | 9 | 3h | app=web,env=test']);
    expect(
      await names('pods', { allNamespaces: true, fieldSelector: 'status.phase!=Running,spec.nodeName=node-1' }),
    ).toEqual(['pod/debug']);
    expect(await names('pods', { sortBy: '.status.containerStatuses[0].restartCount' })).toEqual([
      'pod/web-b',
      'pod/web-a',
    ]);
    expect(await names('wd', { sortBy: '{.spec.size}' })).toEqual([
      'widget.example.test/small',
      'widget.example.test/big',
    ]);
  });

  test('wraps all but one named object in a List, and hides managedFields', async () => {
    const one = JSON.parse((await get(bundle, ['pod/web-a'], { ...shop, output: 'json' })).text);
    expect([one.kind, one.metadata.managedFields]).toEqual(['Pod', undefined]);
    expect((await get(bundle, ['pod/web-a'], { ...shop, output: 'yaml', showManagedFields: true })).text).toContain(
      'manager: kubelet',
    );
    expect(load((await get(bundle, ['secrets'], { ...shop, output: 'yaml' })).text)).toEqual({
      apiVersion: 'v1',
      items: [],
      kind: 'List',
      metadata: { resourceVersion: '' },
    });
  });

  test.each([
    ['secrets', 'shop', 'No resources found in shop namespace.'],
    [
      'configmaps',
      'shop',
      'configmaps were not gathered in namespace shop, so the bundle cannot tell whether any exist.',
    ],
    [
      'csr',
      'shop',
      'certificatesigningrequests.certificates.k8s.io were not gathered, so the bundle cannot tell whether any exist.',
    ],
    ['pods', 'shoq', 'Namespace shoq was not gathered, so the bundle cannot tell what is in it. Did you mean shop?'],
  ])('tells "none" from "not gathered" for %s in %s', async (type, namespace, note) => {
    expect(await get(bundle, [type], { namespace })).toEqual({ text: '', notes: [note], errors: [] });
  });

  test('answers the names that exist, and reports the others', async () => {
    expect(await get(bundle, ['wd', 'big', 'smal'], { ...shop, output: 'name' })).toEqual({
      text: 'widget.example.test/big\n',
      notes: [],
      errors: ['Error from server (NotFound): widgets.example.test "smal" not found. Did you mean small?'],
    });
  });

  test.each([
    [['widgts'], {}, /resource type "widgts". Did you mean widgets/],
    [['pods', 'svc/web'], {}, /do not mix/],
    [[], {}, /name a resource type/],
    [['pods'], { output: 'xml' }, /no output format "xml"/],
    [['pods'], { output: 'custom-columns=NAME' }, /custom column "NAME"/],
    [['pods'], { selector: 'a in b' }, /label selector/],
    [['pods'], { fieldSelector: 'phase' }, /field selector/],
    [['pods'], { sortBy: '.nope' }, /none of the objects/],
  ])('refuses %j %j', async (words, options, message) => {
    await expect(get(bundle, words, { ...shop, ...options })).rejects.toThrow(message);
  });

  test("shows a name's control characters instead of passing them on", async () => {
    const odd = await open({
      ...GATHER,
      'namespaces/tools/core/pods.yaml': list('Pod', [pod('tools/a\x1b[2Jb', {}, 'node-1')]),
    });
    expect((await get(odd.bundle, ['pods'], { namespace: 'tools' })).text).toContain('a\\x1b[2Jb');
    expect(describe(odd.bundle, ['pods'], { namespace: 'tools' }).text).not.toContain('\x1b');
  });
});

suite('events', () => {
  test('are oldest first, with their first and last time and count', async () => {
    expect(cells((await events(bundle, { ...shop, output: 'wide', noHeaders: true })).text)).toEqual([
      '179m | 2025-03-04T09:00:00Z | 2025-03-04T09:00:00Z | 1 | Normal | Scheduled | pod/web-b | kubelet | Scheduled happened',
      '60s (x7 over 30m) | 2025-03-04T11:30:00Z | 2025-03-04T11:59:00Z | 7 | Warning | BackOff | pod/web-a | kubelet | BackOff happened',
    ]);
  });

  test('narrow by type and object', async () => {
    expect((await events(bundle, { ...shop, types: ['warning'], output: 'name' })).text).toBe('event/web-a.1\n');
    expect((await events(bundle, { ...shop, for: 'po/web-b', output: 'name' })).text).toBe('event/web-b.2\n');
    expect((await events(bundle, { ...shop, for: 'svc/web-b' })).notes).toEqual(['No events found in shop namespace.']);
    await expect(events(bundle, { types: ['Error'] })).rejects.toThrow(/neither Normal nor Warning/);
  });
});

suite('descriptions', () => {
  const lines = (words: string, options = shop) =>
    describe(bundle, words.split(' '), options)
      .text.split('\n')
      .map((line) => line.trim().replace(/ +/g, ' '));

  test('gives a pod its own events only', () => {
    expect(lines('pod web-a')).toEqual(
      expect.arrayContaining([
        'Reason: CrashLoopBackOff',
        'Exit Code: 1',
        'Warning BackOff 60s (x7 over 30m) kubelet BackOff happened',
      ]),
    );
    expect(lines('pod web-a').join()).not.toContain('Scheduled');
    expect(lines('pod debug', { namespace: 'tools' })).toContain('Events: <not gathered>');
  });

  test('gives a node its pods and what they reserve', () => {
    expect(lines('node node-1')).toEqual(
      expect.arrayContaining(['Non-terminated Pods: (2 in total)', 'cpu 1 (50%) 0 (0%)', 'memory 256Mi (25%) 0 (0%)']),
    );
  });

  test('takes the start of a name', () => {
    expect(lines('pod web').filter((line) => line.startsWith('Name:'))).toEqual(['Name: web-a', 'Name: web-b']);
  });
});

test('api-resources lists what was gathered', () => {
  const listed = cells(apiResources(bundle).text);
  expect(listed).toEqual(
    expect.arrayContaining(['widgets | wd | example.test/v1 | true | Widget', 'gizmos | other.test/v2 | true | Gizmo']),
  );
  expect(listed.join()).not.toContain('configmaps');
});
