import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const BASE = ['model', 'kube', 'graph'];
const CORE = [...BASE, 'formats', 'bundle', 'knowledge', 'paths', 'rules', 'redact'];
const MAY_IMPORT: Record<string, string[]> = {
  model: [],
  kube: ['model'],
  graph: ['model', 'kube'],
  formats: BASE,
  bundle: [...BASE, 'formats'],
  knowledge: [...BASE, 'formats'],
  paths: [...BASE, 'knowledge'],
  rules: [...BASE, 'formats'],
  redact: [...BASE, 'formats', 'bundle'],
  engine: CORE,
  browse: [...BASE, 'formats', 'bundle'],
  logs: [...BASE, 'formats', 'bundle'],
  timeline: [...CORE, 'engine', 'report'],
  diff: [...CORE, 'engine', 'report'],
  why: [...CORE, 'engine'],
  preflight: [...CORE, 'engine'],
  live: [...CORE, 'engine', 'preflight'],
  fleet: [...CORE, 'engine'],
  lab: [...CORE, 'engine', 'fleet'],
  report: ['model'],
};
const MAY_IMPORT_ANYTHING = ['server', 'cli', 'index.ts'];
const WITHOUT_IO = [...BASE, 'formats', 'knowledge', 'paths', 'report'];

const { metafile } = await build({
  entryPoints: readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((path) => /(?<!\.test|\.d)\.ts$/.test(path))
    .map((path) => `src/${path}`),
  outdir: 'unused',
  write: false,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  metafile: true,
});
const folderOf = (path: string) => path.split('/')[1]!;
const imports = Object.entries(metafile.inputs).flatMap(([from, input]) =>
  input.imports.map(({ path }) => ({ from, to: path })),
);

test('each folder imports only the folders that the architecture allows', () => {
  const inner = imports.filter(({ from, to }) => to.startsWith('src/') && folderOf(from) !== folderOf(to));
  const forbidden = inner.filter(
    ({ from, to }) =>
      !MAY_IMPORT_ANYTHING.includes(folderOf(from)) && !MAY_IMPORT[folderOf(from)]?.includes(folderOf(to)),
  );
  expect(inner).not.toEqual([]);
  expect(forbidden).toEqual([]);
});

test('the pure folders do no I/O', () => {
  const io = /^node:(?:fs|net|https?|child_process|worker_threads)/;
  expect(imports.filter(({ from, to }) => WITHOUT_IO.includes(folderOf(from)) && io.test(to))).toEqual([
    // For BlockList, which only compares addresses.
    { from: 'src/kube/policy.ts', to: 'node:net' },
  ]);
});
