import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, transform } from 'esbuild';

export const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

/** Builds the command as src/cli/launch/chunks.ts loads it. */
export async function buildProgram() {
  // esbuild splits only ES modules, so the chunks are converted afterwards.
  const { outputFiles } = await build({
    ...FOR_NODE,
    entryPoints: { main: 'src/cli/main.ts', worker: 'src/engine/scan/worker.ts' },
    outdir: 'dist/cli',
    splitting: true,
    format: 'esm',
    write: false,
    plugins: [onlyCommanderBundled],
  });
  mkdirSync('dist/cli', { recursive: true });
  await tuneAsTheCommandDoes();
  await Promise.all(outputFiles.map(writeChunk));

  await build({
    ...FOR_NODE,
    entryPoints: ['src/cli/launch/faultline.ts', 'src/cli/launch/scan-worker.ts'],
    outdir: 'dist',
    format: 'cjs',
  });
  chmodSync('dist/faultline.js', 0o755);
  writeFileSync('dist/package.json', JSON.stringify({ type: 'commonjs', imports: { '#dist/*': './*' } }));
}

async function tuneAsTheCommandDoes() {
  const { code } = await transform(readFileSync('src/cli/launch/tuning.ts', 'utf8'), { loader: 'ts' });
  (await import(`data:text/javascript,${encodeURIComponent(code)}`)).tuneEngine();
}

// esbuild would turn each use of an import into a property lookup. No export changes once its chunk has run.
function withBoundImports(text) {
  return text.replace(
    /^import \{\n([^}]*)\} from ("\.\/[^"]*");/gm,
    (_, names, chunk) => `var {${names.replaceAll(' as ', ': ')}} = require(${chunk});`,
  );
}

async function writeChunk({ path, text }) {
  const { code } = await transform(withBoundImports(text), {
    format: 'cjs',
    platform: 'node',
    // The suffix makes a default import mean what it does in Node.
    sourcefile: 'chunk.mjs',
    // createRequire takes a path as well as a URL.
    define: { 'import.meta.url': '__filename' },
    supported: { 'dynamic-import': false },
  });
  const source = `(function (module, require, __filename) { 'use strict'; ${code}})`;
  writeFileSync(path, source);
  // Every function is compiled now. The flag is restored first, because V8 stores the flags with the code.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: path });
  setFlagsFromString('--lazy');
  writeFileSync(`${path}.v8`, script.createCachedData());
}

// Every command needs commander. It loads child_process, which is slow to load, for a feature that is not used here.
const onlyCommanderBundled = {
  name: 'only-commander-bundled',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
      if (path === 'node:child_process' && importer.includes('commander')) return { path, namespace: 'unused' };
      return path === 'commander' ? undefined : { path, external: true };
    });
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
  },
};
