import type { ServeOptions } from './options.ts';

export async function serveFleet(_options: ServeOptions): Promise<void> {}
