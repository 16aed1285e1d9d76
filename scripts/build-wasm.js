import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';

const FLAGS = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--uncheckedBehavior', 'always', '--use', 'abort='];

/** Compiles each folder of `wasm/` to `dist/FOLDER.wasm`. The compiler takes seconds to start, so its results are kept. */
export async function buildWasm() {
  for (const name of ['scanner', 'yaml']) {
    const sources = readdirSync(`wasm/${name}`).map((file) => readFileSync(`wasm/${name}/${file}`, 'utf8'));
    const digest = createHash('sha256')
      .update([...FLAGS, ...sources].join('\0'))
      .digest('hex');
    const compiled = `node_modules/.cache/faultline/${name}-${digest.slice(0, 16)}.wasm`;
    if (!existsSync(compiled)) await compile(`wasm/${name}/index.ts`, compiled);
    copyFileSync(compiled, `dist/${name}.wasm`);
  }
}

async function compile(source, target) {
  const { main } = await import('assemblyscript/asc');
  const partial = `${target}.${process.pid}.wasm`;
  mkdirSync('node_modules/.cache/faultline', { recursive: true });
  const { error } = await main([source, '--outFile', partial, ...FLAGS], { stderr: process.stderr });
  if (error) throw error;
  renameSync(partial, target);
}
