import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { create } from 'tar';
import { withScratchFolder, writeWhole } from '../bundle/scratch.ts';
import { COLLECTION_FOLDER } from '../model/collector.ts';
import type { CopyOptions } from '../redact/copy.ts';

/** Packs the collection in `folder` as a tar.gz that only the user can read. */
export function writeArchive(folder: string, file: string): Promise<void> {
  return writeWhole(file, (draft) =>
    pipeline(
      create({ cwd: folder, gzip: true, portable: true }, [COLLECTION_FOLDER]),
      createWriteStream(draft, { mode: 0o600 }),
    ),
  );
}

/** The same, with stand-ins for names and addresses. */
export async function writeRedactedArchive(folder: string, file: string, options: CopyOptions): Promise<void> {
  const { writeRedactedCopy } = await import('../redact/copy.ts');
  await withScratchFolder(async (copy) => {
    await writeRedactedCopy([folder], copy, options);
    await writeArchive(copy, file);
  });
}
