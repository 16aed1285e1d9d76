import { setMaxListeners } from 'node:events';
import { posix } from 'node:path';
import { sumBy } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import type { Origin } from '../../model/origin.ts';
import { plural } from '../../model/words.ts';
import { safeName } from '../archives/member.ts';
import { ByteStream } from '../byte-stream.ts';
import type { Entry } from '../entry.ts';
import { expand } from '../expand.ts';
import { originOf, originOfInput } from '../layouts/index.ts';
import type { Reading } from '../reading.ts';
import type { Transfer } from './download.ts';
import { listPages, objectBytes, type StoredObject } from './gcs.ts';
import { holdsManyRuns, locate, type Location } from './location.ts';

const PARALLEL_DOWNLOADS = 8;
const READ_AHEAD_BYTES = 2 * 2 ** 20;
const MAX_FAILURES_IN_A_ROW = 16;

interface RemoteFile {
  path: string;
  origin: Origin;
  object: StoredObject;
  isInput?: boolean;
}

/** The files of a run, of a folder in one, or a single object, in order of name. */
export async function* remoteEntries(url: string, reading: Reading): AsyncGenerator<Entry> {
  const location = locate(url);
  if (holdsManyRuns(location)) {
    throw new UsageError(
      `${url}: this holds many runs. Give one run's URL, or give a job's to \`faultline ci ingest\`.`,
    );
  }
  const cancel = new AbortController();
  setMaxListeners(0, cancel.signal);
  const transfer = { patience: reading.patience, signal: cancel.signal };
  const files = await listFiles(url, location, transfer, reading);
  reading.total = sumBy(files, ({ object }) => object.size);

  const start = async ({ object }: RemoteFile): Promise<ByteStream> => {
    const stream = new ByteStream(reading.counted(objectBytes(location.bucket, object, transfer)));
    await stream.peek(READ_AHEAD_BYTES);
    return stream;
  };
  const started = files.slice(0, PARALLEL_DOWNLOADS - 1).map(start);
  let failuresInARow = 0;
  try {
    for (const [index, file] of files.entries()) {
      started.push(...files.slice(index + started.length, index + PARALLEL_DOWNLOADS).map(start));
      const stream = await started.shift()!;
      if (!stream.failure || (await stream.peek(1)).length > 0) {
        failuresInARow = 0;
        yield* expand({ ...file, stream, depth: 0 }, reading);
        continue;
      }
      reading.report(file.path, `the file cannot be downloaded (${stream.failure.message}).`);
      const left = files.length - index - 1;
      if (++failuresInARow >= MAX_FAILURES_IN_A_ROW && left > 0) {
        return reading.report(
          url,
          `downloads keep failing, so the last ${plural(left, 'file')} went unread. Try again later.`,
        );
      }
    }
    reading.throwIfRefused();
  } finally {
    cancel.abort();
    for (const stream of started) await (await stream).close();
  }
}

async function listFiles(
  url: string,
  { bucket, path }: Location,
  transfer: Transfer,
  reading: Reading,
): Promise<RemoteFile[]> {
  const files: RemoteFile[] = [];
  let isEmpty = true;
  for await (const { objects } of listPages(url, bucket, { prefix: `${path}/` }, transfer)) {
    for (const object of objects.filter(({ name }) => !name.endsWith('/'))) {
      isEmpty = false;
      reading.countEntry();
      const inner = safeName(object.name.slice(path.length + 1));
      const origin = originOf(inner, `/${path}`);
      if (reading.opens(origin, inner)) files.push({ path: inner, origin, object });
    }
  }
  if (!isEmpty) return files;

  // An object sorts before every other name that starts with its own, so the first page decides.
  for await (const { objects } of listPages(url, bucket, { prefix: path, delimiter: '/' }, transfer)) {
    const object = objects.find(({ name }) => name === path);
    if (!object) break;
    return [{ path: posix.basename(path), origin: originOfInput(`/${path}`), object, isInput: true }];
  }
  throw new UsageError(`${url}: nothing is stored there. Check the URL; old runs are deleted.`);
}
