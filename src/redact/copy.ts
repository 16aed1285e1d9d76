// Writes redacted inputs to a folder.
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { causeOf } from '../bundle/disk.ts';
import type { Entry, ReadOptions } from '../bundle/entry.ts';
import { writeWholeFolder } from '../bundle/scratch.ts';
import { UsageError } from '../model/errors.ts';
import type { Problem } from '../model/evidence.ts';
import { withRedactedInputs, type RedactedInput, type RedactOptions } from './inputs.ts';
import { refuseInsideInputs, refuseUnlessEmpty } from './places.ts';

export interface CopyOptions extends RedactOptions {
  onProblem(problem: Problem): void;
  onWritten?(files: number): void;
}

const CHUNK_BYTES = 2 ** 20;
/** Failures that are one name's fault. Any other, such as a full disk, would hit every file. */
const BAD_NAME = /^E(?:EXIST|ISDIR|NOTDIR|NAMETOOLONG|INVAL)$/;

/** Returns the number of files written. Of several inputs, each gets a folder named by its index. */
export async function writeRedactedCopy(
  inputs: readonly string[],
  folder: string,
  options: CopyOptions,
): Promise<number> {
  refuseInsideInputs(folder, inputs);
  refuseUnlessEmpty(folder);
  return withRedactedInputs(inputs, options, (redacted) =>
    writeWholeFolder(folder, (draft) => writeEntries(redacted, draft, options)).catch((error: unknown) => {
      const isOfDisk = (error as NodeJS.ErrnoException).code !== undefined;
      throw isOfDisk ? new UsageError(`${folder}: cannot write the copy here (${causeOf(error)}).`) : error;
    }),
  );
}

async function writeEntries(inputs: RedactedInput[], folder: string, options: CopyOptions): Promise<number> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const folders = new Set<string>();
  let written = 0;
  for (const [index, input] of inputs.entries()) {
    const prefix = inputs.length > 1 ? `${index}/` : '';
    const onProblem: ReadOptions['onProblem'] = ({ file, reason }) =>
      options.onProblem({ file: prefix + file, reason });
    for await (const entry of input.entries({ limits: options.limits, enterEveryArchive: true, onProblem })) {
      try {
        await writeEntry(entry, resolve(folder, prefix), buffer, folders);
        written++;
        options.onWritten?.(written);
      } catch (error) {
        if (!BAD_NAME.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
        onProblem({ file: entry.path, reason: `the file cannot be written (${causeOf(error)}), and was left out.` });
      }
    }
  }
  if (written === 0)
    throw new UsageError(
      `nothing could be redacted: there is no text file in ${inputs.map(({ name }) => name).join(', ')}.`,
    );
  return written;
}

// The folder was empty and no link is ever made in it, so no path leads out of it.
async function writeEntry(entry: Entry, root: string, buffer: Buffer, made: Set<string>): Promise<void> {
  const path = join(root, join('/', entry.path));
  const folder = dirname(path);
  if (!made.has(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  made.add(folder);
  const descriptor = openSync(path, 'w', 0o600);
  try {
    for (let count = buffer.length; count === buffer.length;) {
      count = await entry.read(buffer);
      const bytes = buffer.subarray(0, count);
      writeFileSync(descriptor, path.endsWith('.gz') ? gzipSync(bytes) : bytes);
    }
  } finally {
    closeSync(descriptor);
  }
}
