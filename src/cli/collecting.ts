import { collect, type Collected, type CollectOptions } from '../live/collect.ts';
import { warn } from './output.ts';
import { startProgress } from './progress.ts';

export type LiveFlags = Omit<CollectOptions, 'onConnect' | 'onProgress'>;

/** Collects into `folder`, and shows on a terminal which cluster is read and how far it has come. */
export async function collectWithProgress(folder: string, flags: LiveFlags): Promise<Collected> {
  const bar = startProgress();
  const onConnect = (context: string, server: string): void => {
    if (process.stderr.isTTY) warn(`reading ${server} (context ${context})`);
  };
  return collect(folder, { ...flags, onConnect, onProgress: bar.update }).finally(bar.clear);
}
