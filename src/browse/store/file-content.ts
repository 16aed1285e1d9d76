import { lineChunks, readAll } from '../../bundle/content.ts';
import type { Entry } from '../../bundle/entry.ts';
import { readEntries } from '../../bundle/read.ts';
import { readDocuments } from '../../formats/documents.ts';
import { decodeText } from '../../formats/text.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { Json } from '../../model/json.ts';
import type { Bundle } from './bundle.ts';
import type { StoredFile } from './source.ts';

async function* entriesOf(bundle: Bundle, { path, diskPath, packed }: StoredFile): AsyncGenerator<Entry> {
  const entries = readEntries(diskPath, {
    limits: bundle.limits,
    onProblem: (problem) => bundle.warn(packed ? problem : { ...problem, file: path }),
    wanted: (_origin, each) => !packed || each === path,
  });
  for await (const entry of entries) return yield entry;
}

/** A file's text, decompressed, in pieces that end at line ends. */
export async function* textChunks(bundle: Bundle, file: StoredFile): AsyncGenerator<string> {
  const { lineBytes } = bundle.limits;
  const onLongLine = (): void =>
    bundle.warn({ file: file.path, reason: `a line was cut at ${lineBytes} bytes; see --limit lineBytes` });
  for await (const entry of entriesOf(bundle, file)) {
    for await (const chunk of lineChunks(entry, { lineBytes, onLongLine })) yield chunk.toString();
  }
}

export async function readText(bundle: Bundle, file: StoredFile): Promise<string> {
  try {
    for await (const entry of entriesOf(bundle, file))
      return decodeText(await readAll(entry, bundle.limits.documentBytes));
    return '';
  } catch (error) {
    throw new UsageError(`${file.path}: ${messageOf(error)}`);
  }
}

/** The JSON or YAML value in a file, with what can be saved of a damaged one. */
export async function readValue(bundle: Bundle, file: StoredFile): Promise<Json> {
  // etcd's ids are 64-bit, and would be rounded as numbers.
  const text = (await readText(bundle, file)).replace(/("\w+":\s*)(\d{16,})(?=\s*[,}])/g, '$1"$2"');
  const onProblem = (reason: string): void => bundle.warn({ file: file.path, reason });
  const value = readDocuments(text, { limits: bundle.limits, onProblem }).find(
    (each) => typeof each.value === 'object',
  )?.value;
  if (!value) throw new UsageError(`${file.path}: holds no data; the gather could not run the command that writes it.`);
  return value;
}
