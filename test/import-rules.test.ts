import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { groupBy } from '../src/model/collections.ts';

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

// Read from the text, since a bundler would drop the imports of types.
const IMPORT = /^(?:import|export) [^;'=]*?\bfrom '([^']+)';|^import '([^']+)';|\bimport\('([^']+)'\)/gm;
const EXPORTED_TYPE = /^export (?:abstract )?(?:type|interface|class|enum) (\w+)/gm;

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter((path) => /(?<!\.test|\.d)\.ts$/.test(path))
  .map((path) => ({ path: `src/${path}`, text: readFileSync(`src/${path}`, 'utf8') }));
const imports = sources.flatMap(({ path, text }) =>
  [...text.matchAll(IMPORT)].map((match) => {
    const target = (match[1] ?? match[2] ?? match[3])!;
    return { from: path, to: target.startsWith('.') ? join(dirname(path), target) : target };
  }),
);
const folderOf = (path: string) => path.split('/')[1]!;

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
    // To load faultline's own WebAssembly.
    { from: 'src/formats/wasm.ts', to: 'node:fs' },
    // For BlockList, which only compares addresses.
    { from: 'src/kube/policy.ts', to: 'node:net' },
  ]);
});

test('no subsystem imports another: what two need is in knowledge/shared', () => {
  const subsystemOf = (path: string) => /^src\/knowledge\/(\w+)\//.exec(path)?.[1];
  const across = imports.filter(
    ({ from, to }) => subsystemOf(from) && subsystemOf(to) && subsystemOf(from) !== subsystemOf(to),
  );
  expect(across).not.toEqual([]);
  expect(across.filter(({ to }) => subsystemOf(to) !== 'shared')).toEqual([]);
});

test('no file imports itself by way of others, even for a type', () => {
  const importsOf = groupBy(imports, ({ from }) => from);
  const cycles: string[] = [];
  const done = new Set<string>();
  const visit = (path: string, trail: string[]) => {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(' → '));
    else if (!done.has(path)) for (const { to } of importsOf.get(path) ?? []) visit(to, [...trail, path]);
    done.add(path);
  };
  for (const { path } of sources) visit(path, []);
  expect(cycles).toEqual([]);
});

test('no two exported types have one name', () => {
  const types = sources.flatMap(({ path, text }) =>
    [...text.matchAll(EXPORTED_TYPE)].map(([, name]) => ({ name, path })),
  );
  expect(types).toContainEqual({ name: 'Report', path: 'src/model/report.ts' });
  expect([...groupBy(types, ({ name }) => name).values()].filter(({ length }) => length > 1)).toEqual([]);
});

test('the library does not reach kubernetes-types, which its users do not install', () => {
  const reached = new Set(['src/index.ts']);
  for (const path of reached) for (const { from, to } of imports) if (from === path) reached.add(to);
  expect(reached).toContain('src/kube/kinds.ts');
  expect([...reached].filter((path) => path.startsWith('kubernetes-types'))).toEqual([]);
});
