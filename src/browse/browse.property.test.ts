// What a user writes after `get`: selectors, JSONPath and Go templates. And Ignition's data URLs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { list, object, open, PODS } from '../../test/browse/gather.ts';
import { tempFolder } from '../../test/support/files.ts';
import { damaged, expectToBearDamage, fc, madeOf, runs } from '../../test/support/property.ts';
import { get } from './index.ts';
import { extractMachineConfigs } from './reports/machine-config.ts';
import { compileObjectTemplate } from './templates/go-template.ts';
import { compileJsonPath } from './templates/jsonpath.ts';

const VALUES = [undefined, 'a', 'b.1'];
const LABELS = VALUES.flatMap((app) => VALUES.map((zone) => JSON.parse(JSON.stringify({ app, 'x.test/zone': zone }))));
const pods = LABELS.map((labels, at) => object('v1', 'Pod', `shop/p${at}`, { metadata: { labels }, spec: labels }));
const { bundle } = await open({ 'namespaces/shop/core/pods.yaml': list('Pod', pods) });
const listed = async (options) => (await get(bundle, ['pods'], { namespace: 'shop', ...options })).text;
const namesOf = (holds) => LABELS.flatMap((labels, at) => (holds(labels) ? `pod/p${at}\n` : [])).join('');

/** Each way to write a requirement, and what it means. */
const REQUIREMENTS = [
  (key, [first]) => [`${key}=${first}`, (value) => value === first],
  (key, [first]) => [`${key} == ${first}`, (value) => value === first],
  (key, [first]) => [`${key}!=${first}`, (value) => value !== first],
  (key, values) => [`${key} in (${values.join(', ')})`, (value) => values.includes(value)],
  (key, values) => [`${key} notin (${values.join(',')})`, (value) => !values.includes(value)],
  (key) => [key, (value) => value !== undefined],
  (key) => [`!${key}`, (value) => value === undefined],
];

test('a label selector picks the pods that meet all its requirements', async () => {
  const key = fc.constantFrom('app', 'x.test/zone', 'constructor');
  const term = fc.tuple(fc.constantFrom(...REQUIREMENTS), key, fc.subarray(['a', 'b.1', 'c'], { minLength: 1 }));
  const property = fc.asyncProperty(fc.array(term, { minLength: 1, maxLength: 3 }), async (terms) => {
    const written = terms.map(([form, key, values]) => [key, ...form(key, values)]);
    const expected = namesOf((labels) =>
      written.every(([key, , holds]) => holds(new Map(Object.entries(labels)).get(key))),
    );
    expect(await listed({ output: 'name', selector: written.map(([, text]) => text).join(',') })).toBe(expected);
  });
  await fc.assert(property, runs(50));
});

test('a field selector picks the pods that meet all its terms', async () => {
  const term = fc.tuple(fc.constantFrom('=', '==', '!='), fc.constantFrom('a', 'b.1', ''));
  const property = fc.asyncProperty(fc.array(term, { minLength: 1, maxLength: 2 }), async (terms) => {
    const fieldSelector = terms.map(([operator, value]) => `spec.app${operator}${value}`).join(',');
    expect(await listed({ output: 'name', fieldSelector })).toBe(
      namesOf(({ app = '' }) => terms.every(([operator, value]) => (app === value) !== (operator === '!='))),
    );
  });
  await fc.assert(property, runs(20));
});

test.each([
  ['selector', 'app in (a,b),!x.test/zone,tier!=c,size>3'],
  ['fieldSelector', String.raw`spec.app!=a\,b,metadata.name=p1`],
  ['sortBy', '{.spec.app}'],
  ['output', 'custom-columns=NAME:.metadata.name,APP:spec.containers[*].name'],
])('a damaged %s is read or refused', (option, sample) =>
  expectToBearDamage([sample], (text) => listed({ [option]: text }), 50),
);

test('JSONPath and a Go template find the text at any path', () => {
  const step = fc.oneof(fc.nat(2), fc.stringMatching(/^[a-z][a-z./-]{0,6}$/));
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 5 }), fc.string(), (path, text) => {
    const root = path.reduceRight(
      (inner, step) =>
        typeof step === 'number' ? [...Array(step).fill('other'), inner] : { [step]: inner, 9: 'other' },
      text,
    );
    const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step.replaceAll('.', '\\.')}`));
    expect(compileJsonPath(`<{${steps.join('')}}>`)(root)).toBe(`<${text}>`);
    expect(compileObjectTemplate(`<{{index . ${path.map((step) => JSON.stringify(step)).join(' ')}}}>`)(root)).toBe(
      `<${text}>`,
    );
  });
  fc.assert(property);
});

test('a quoted text is printed as it is', () => {
  const property = fc.property(madeOf('a', ' ', '"', "'", '\\', '\n', '\t', '{{', '}}', '|', ')', '-', 'é'), (text) => {
    expect(compileJsonPath(`{${JSON.stringify(text)}}`)({})).toBe(text);
    expect(compileObjectTemplate(`{{${JSON.stringify(text)}}}`)({})).toBe(text);
  });
  fc.assert(property);
});

test('a damaged JSONPath is read or refused', () =>
  expectToBearDamage(
    [
      String.raw`{range .items[*]}{.metadata['name','uid']}{"\t"}{..restartCount}{end}`,
      '{.items[-1:].status.containerStatuses[?(@.restartCount>=9)].name}{$.items[0:2:1].kind}',
    ],
    (text) => compileJsonPath(text)({ items: PODS }),
  ));

test('a damaged Go template is read or refused', () =>
  expectToBearDamage(
    [
      '{{range $i, $p := .items}}{{if and (gt $i 0) .spec}}{{$p.kind | printf "%-5s %d %q"}}{{else}}-{{end}}{{end}}',
      '{{- with index .items 0}}{{len .spec.containers}}{{/* why */}}{{$x := "aGk="}}{{base64decode $x}}{{end -}}',
    ],
    (text) => compileObjectTemplate(text)({ items: PODS }),
  ));

async function extracted(contents) {
  const spec = { config: { storage: { files: [{ path: '/a', contents }] } } };
  const config = object('machineconfiguration.openshift.io/v1', 'MachineConfig', 'mc', { spec });
  const path = 'cluster-scoped-resources/machineconfiguration.openshift.io/machineconfigs.yaml';
  const [{ bundle, warnings }, folder] = [await open({ [path]: list('MachineConfig', [config]) }), tempFolder()];
  extractMachineConfigs(bundle, [], folder);
  return warnings[0] ?? readFileSync(join(folder, 'mc/storage/files/a'));
}

test('a file is read back from each form of an Ignition data URL', async () => {
  const write = fc.constantFrom(
    (bytes) => ({ source: `data:,${bytes.toString('hex').replace(/../g, '%$&')}` }),
    (bytes) => ({ source: `data:text/plain;charset=utf-8;base64,${bytes.toString('base64')}` }),
    (bytes) => ({
      source: `data:;base64,${encodeURIComponent(gzipSync(bytes).toString('base64'))}`,
      compression: 'gzip',
    }),
  );
  const property = fc.asyncProperty(fc.uint8Array(), write, async (bytes, contentsOf) => {
    expect(await extracted(contentsOf(Buffer.from(bytes)))).toEqual(Buffer.from(bytes));
  });
  await fc.assert(property, runs(10));
});

test('a damaged compressed file is whole, or is named in a warning', async () => {
  const source = damaged(`data:;base64,${gzipSync('[Unit]\n').toString('base64')}`).filter(Boolean);
  const property = fc.asyncProperty(source, async (source) => {
    expect(String(await extracted({ source, compression: 'gzip' }))).toMatch(/^\[Unit\]\n$|\/a cannot be decoded/);
  });
  await fc.assert(property, runs(10));
});
