import type { ScanProgress } from '../engine/scan/scan.ts';
import { plural, printable } from '../model/words.ts';

interface Progress {
  /** `total` is undefined where it is not known; only `label` is shown then. */
  update(label: string, done: number, total?: number): void;
  clear(): void;
}

const QUIET_START_MS = 700;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;

/** A one-line bar on standard error, drawn only on a terminal and only once a run proves long. */
export function startProgress(): Progress {
  let nextDraw = performance.now() + QUIET_START_MS;
  let drawn = false;
  return {
    update(label, done, total) {
      if (performance.now() < nextDraw || !process.stderr.isTTY) return;
      nextDraw = performance.now() + REDRAW_MS;
      drawn = true;
      const line = `${total ? bar(Math.min(done / total, 1)) : ''}${printable(label)}`;
      process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
    },
    clear() {
      if (drawn) process.stderr.write('\r\x1b[K');
      drawn = false;
    },
  };
}

function bar(share: number): string {
  const filled = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  return `${filled} ${String(Math.floor(share * 100)).padStart(3)}%  `;
}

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
