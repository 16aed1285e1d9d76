import type { StreamLabels } from './labels.ts';
import { scanLogs } from './scan.ts';
import type { LogStore } from './store.ts';

/** The labels of every stream. Journals and loose files hold several each, so they are read to find them. */
export async function listStreams(store: LogStore): Promise<StreamLabels[]> {
  const streams = new Set(store.files.filter(({ origin }) => origin.pod).map(({ labels }) => labels));
  const mixed = store.files.filter(({ origin }) => !origin.pod);
  await scanLogs(store, mixed, {}, ({ labels }) => streams.add(labels));
  return [...streams];
}
