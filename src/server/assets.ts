import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

/** The script and styles that the build made of `web/NAME/main.tsx`. */
export function pageAssets(name: string): { script: string; styles: string } {
  const { resolve } = createRequire(import.meta.url);
  const read = (suffix: string): string => readFileSync(resolve(`#dist/web/${name}.${suffix}`), 'utf8');
  return { script: read('js'), styles: read('css') };
}
