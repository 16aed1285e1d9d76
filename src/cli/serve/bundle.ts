import type { ServeOptions } from './options.ts';

export async function serveBundle(_bundles: string[], _options: ServeOptions): Promise<void> {}
