import { execSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { buildPages } from './build-pages.js';
import { buildScanner } from './build-scanner.js';

rmSync('dist', { recursive: true, force: true });

await build({
  entryPoints: { faultline: 'src/cli/main.ts', index: 'src/index.ts', 'scan-worker': 'src/engine/scan/worker.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
});
chmodSync('dist/faultline.js', 0o755);
await buildScanner();
await buildPages();

if (process.argv.includes('--types')) execSync('npx tsc', { stdio: ['ignore', 2, 2] });
