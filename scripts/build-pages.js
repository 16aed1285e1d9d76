import { existsSync, readdirSync } from 'node:fs';
import { build } from 'esbuild';

/** Bundles each `web/PAGE/main.tsx`, and the styles that it imports, to `dist/web/PAGE.{js,css}`. */
export async function buildPages() {
  const pages = readdirSync('web').filter((page) => existsSync(`web/${page}/main.tsx`));
  await build({
    entryPoints: Object.fromEntries(pages.map((page) => [page, `web/${page}/main.tsx`])),
    outdir: 'dist/web',
    tsconfig: 'web/tsconfig.json',
    bundle: true,
    minify: true,
    target: 'es2022',
    logLevel: 'warning',
  });
}
