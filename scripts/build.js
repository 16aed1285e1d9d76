import { execSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPages } from './build-pages.js';
import { buildProgram, FOR_NODE } from './build-program.js';
import { buildWasm } from './build-wasm.js';

rmSync('dist', { recursive: true, force: true });

await buildProgram();
await buildWasm();
await buildPages();
await build({
  ...FOR_NODE,
  entryPoints: ['src/index.ts'],
  outdir: 'dist/library',
  outExtension: { '.js': '.mjs' },
  splitting: true,
  format: 'esm',
  packages: 'external',
});

if (process.argv.includes('--types')) {
  execSync('npx tsc', { stdio: ['ignore', 2, 2] });
  writeFileSync('dist/types/package.json', JSON.stringify({ type: 'module' }));
}
