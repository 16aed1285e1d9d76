import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const CORE = ['model', 'formats', 'bundle', 'knowledge', 'rules', 'redact'];
const MAY_IMPORT: Record<string, string[]> = {
  model: [],
  formats: ['model'],
  bundle: ['model', 'formats'],
  knowledge: ['model', 'formats'],
  rules: ['model', 'formats'],
  redact: ['model', 'formats', 'bundle'],
  engine: CORE,
  inspect: [...CORE, 'engine'],
  fleet: [...CORE, 'engine', 'inspect'],
  lab: [...CORE, 'engine', 'inspect', 'fleet'],
  report: ['model'],
};
const MAY_IMPORT_ANYTHING = ['server', 'cli', 'index.ts'];
const WITHOUT_IO = ['model', 'formats', 'knowledge', 'report'];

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
  expect(imports.filter(({ from, to }) => WITHOUT_IO.includes(folderOf(from)) && io.test(to))).toEqual([]);
});
