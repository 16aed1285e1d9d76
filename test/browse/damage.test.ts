import { symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { get, logs } from '../../src/browse/index.ts';
import { summarise } from '../../src/browse/reports/summary.ts';
import { tempFolder } from '../support/files.ts';
import {
  APP_LOG,
  cells,
  GATHER,
  list,
  open,
  pod,
  PODS,
  text,
  under,
  whole,
  WIDGET_DEFINITION,
  without,
  yaml,
  type Files,
} from './gather.ts';

const POD_LIST = 'namespaces/shop/core/pods.yaml';
const INTACT = GATHER[POD_LIST] as string;
const table = async (input: Files | string, type = 'pods') => {
  const { bundle, warnings } = await open(input);
  return { bundle, warnings, ...(await get(bundle, [type], { namespace: 'shop' })) };
};
const EXPECTED = (await table(GATHER)).text;

test.each([
  ['missing', without(GATHER, /shop\/core\/pods/)],
  ['empty', { ...GATHER, [POD_LIST]: '' }],
  ['only an error', { ...GATHER, [POD_LIST]: 'error: You must be logged in to the server (Unauthorized)\n' }],
  [
    'broken by an error line',
    {
      ...GATHER,
      [POD_LIST]: INTACT.replace('  spec:\n', 'E0304 12:00:00.1 1 request.go:9] stream error: EOF\n  spec:\n'),
    },
  ],
  ['binary', { ...GATHER, [POD_LIST]: Buffer.alloc(300, 0xfe) }],
])('a pod list that is %s gives every pod, its logs and a warning', async (_damage, files) => {
  const { bundle, text: printed, warnings } = await table(files);
  expect(printed).toBe(EXPECTED);
  expect(await whole(logs(bundle, 'web-a', { namespace: 'shop' }))).toBe(text(APP_LOG));
  expect(warnings).toEqual([expect.stringContaining(`${POD_LIST}: `)]);
});

test('a pod list that is cut anywhere gives the same pods', async () => {
  const folder = tempFolder(GATHER);
  for (let length = 1; length < INTACT.indexOf('kind: PodList'); length += 7) {
    writeFileSync(join(folder, POD_LIST), INTACT.slice(0, length));
    const { text: printed, warnings } = await table(folder);
    expect({ length, printed, warned: warnings.join().includes(POD_LIST) }).toEqual({
      length,
      printed: EXPECTED,
      warned: true,
    });
  }
});

test("a damaged list is kept where the pod's own file is damaged too", async () => {
  const files = { ...GATHER, [POD_LIST]: INTACT.slice(0, -60), 'namespaces/shop/pods/web-a/web-a.yaml': '' };
  const { text: printed, warnings } = await table(files);
  expect(printed).toBe(EXPECTED);
  expect(warnings).toContain('namespaces/shop/pods/web-a/web-a.yaml: is empty');
});

test('a bare = in a definition is a string', async () => {
  const path = Object.keys(GATHER).find((each) => each.includes('customresourcedefinitions'))!;
  const files = { ...GATHER, [path]: `${yaml(WIDGET_DEFINITION)}status:\n  enum:\n  - =\n  - =~\n` };
  const { bundle, text: printed } = await table(files, 'wd');
  expect(cells(printed)[1]).toBe('big | 1Gi | 3h');
  expect((await get(bundle, ['crd'], { output: 'jsonpath={..enum}' })).text).toBe('["=","=~"]');
});

test('two image folders are merged, and the newer copy of an object wins', async () => {
  const newer = {
    ...PODS[1],
    metadata: { ...PODS[1].metadata, resourceVersion: '10' },
    status: { phase: 'Failed', reason: 'Evicted' },
  };
  const files = {
    ...under('mg/image-a', GATHER),
    [`mg/image-b/${POD_LIST}`]: list('Pod', [newer, pod('shop/web-c', {}, 'node-1')]),
  };
  const { text: printed, warnings } = await table(files);
  expect(
    cells(printed)
      .slice(1)
      .map((row) => row.split(' | ', 3).join(' ')),
  ).toEqual(['web-a 1/2 CrashLoopBackOff', 'web-b 0/2 Evicted', 'web-c 2/2 Running']);
  expect(warnings).toEqual([expect.stringMatching(/^mg\/image-a\/ and mg\/image-b\/: each holds pods/)]);
});

test('without namespaces/, the cluster-wide kinds still work', async () => {
  const { bundle, notes, warnings } = await table(without(GATHER, /^namespaces/));
  expect(notes).toEqual([expect.stringContaining('was not gathered')]);
  expect(warnings).toEqual(['namespaces/: is missing or empty']);
  expect((await get(bundle, ['nodes'], { output: 'name' })).text).toBe('node/node-1\nnode/node-2\n');
});

test.each(['items: []', 'items: null'])('an infrastructure list with %s is named in a warning', async (items) => {
  const path = 'cluster-scoped-resources/config.openshift.io/infrastructures.yaml';
  const { bundle, warnings } = await open({
    ...GATHER,
    [path]: `apiVersion: v1\n${items}\nkind: InfrastructureList\n`,
  });
  expect(await summarise(bundle, {})).toBe('Gathered       : 2025-03-04T12:00:00Z\n');
  expect(warnings).toEqual([expect.stringContaining(`${path}: lists nothing`)]);
});

test('file times do not matter', async () => {
  const folder = tempFolder(GATHER);
  for (const path of ['namespaces', ...Object.keys(GATHER)]) utimesSync(join(folder, path), 0, 0);
  expect((await table(folder)).text).toBe(EXPECTED);
});

test("without a timestamp, ages count from the bundle's newest time", async () => {
  const { text: printed, warnings } = await table(without(GATHER, /^timestamp/));
  expect(cells(printed)[1]).toBe('web-a | 1/2 | CrashLoopBackOff | 10 (4m33s ago) | 179m');
  expect(warnings).toEqual([expect.stringMatching(/^timestamp: is missing/)]);
});

test("the timestamp above the root is in the user's zone", async () => {
  const files = {
    ...under('mg/image', without(GATHER, /^timestamp/)),
    'mg/timestamp': '2025-03-04 14:00:00 +0200 CEST m=+1.6\n',
  };
  expect((await table(files)).text).toBe(EXPECTED);
});

test('neither a link nor a name leads out of the bundle', async () => {
  const folder = tempFolder({
    ...under('in', GATHER),
    'out/core/pods.yaml': list('Pod', [pod('linked/stranger', {}, 'node-1')]),
  });
  symlinkSync(join(folder, 'out'), join(folder, 'in/namespaces/linked'));
  const { bundle, warnings } = await open(join(folder, 'in'));
  for (const namespace of ['linked', '../../out']) expect((await get(bundle, ['pods'], { namespace })).text).toBe('');
  expect(warnings).toEqual(['namespaces/linked: is a link or a device, and was not read']);
});
