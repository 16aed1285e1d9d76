import type { ServeOptions } from './options.ts';

export async function serveKube(_bundles: string[], _options: ServeOptions): Promise<void> {}
