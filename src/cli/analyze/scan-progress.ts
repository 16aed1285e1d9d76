import type { ScanProgress } from '../../engine/scan/scan.ts';
import { plural } from '../../model/words.ts';
import { startProgress } from '../progress.ts';

/** Shows a bar on a terminal while `scan` reads its inputs. */
export async function withScanProgress<T>(
  scan: (onProgress?: (progress: ScanProgress) => void) => Promise<T>,
): Promise<T> {
  if (!process.stderr.isTTY) return scan();
  const bar = startProgress();
  try {
    return await scan(({ input, files, bytes, share }) => {
      const label = `${plural(files, 'file')}, ${Math.round(bytes / 1e6)} MB of ${input}`;
      bar.update(label, share ?? 0, share === undefined ? undefined : 1);
    });
  } finally {
    bar.clear();
  }
}
