import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';

const FLAGS = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--uncheckedBehavior', 'always', '--use', 'abort='];

/** Compiles `wasm/` to `dist/scanner.wasm`. The compiler takes seconds to start, so its result is kept. */
export async function buildScanner() {
  const sources = readdirSync('wasm').map((file) => readFileSync(`wasm/${file}`, 'utf8'));
  const digest = createHash('sha256')
    .update([...FLAGS, ...sources].join('\0'))
    .digest('hex');
  const compiled = `node_modules/.cache/faultline/scanner-${digest.slice(0, 16)}.wasm`;
  if (!existsSync(compiled)) {
    const { main } = await import('assemblyscript/asc');
    const partial = `${compiled}.${process.pid}.wasm`;
    mkdirSync('node_modules/.cache/faultline', { recursive: true });
    const { error } = await main(['wasm/scanner.ts', '--outFile', partial, ...FLAGS], { stderr: process.stderr });
    if (error) throw error;
    renameSync(partial, compiled);
  }
  copyFileSync(compiled, 'dist/scanner.wasm');
}
