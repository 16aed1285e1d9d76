// Credentials are removed before a query sees a line. Afterwards would be too late: `| json` or `| regexp` can lift a value
// out of the words that mark it as one.
import { LINE_FEED } from '../../logs/prefilter.ts';
import { LogReader } from '../../logs/reader.ts';
import { LogFile, requireLogs, withLogs, type LogStore, type LogStoreOptions } from '../../logs/store.ts';
import { isCredentialFile } from '../../redact/credentials/printed.ts';
import { REMOVED } from '../../redact/edits.ts';
import { safeCut } from '../../redact/pieces.ts';
import { withoutCredentialsInText } from '../../redact/search.ts';

export interface SafeLogs {
  /** For their names and labels only. */
  files: LogFile[];
  /** A store of just these files, with the same line numbers and no credentials. */
  storeOf(files: LogFile[]): LogStore;
  close(): void;
}

type Kept = Pick<LogFile, 'place' | 'size'>;

export function openSafeLogs(inputs: string[], options: LogStoreOptions): Promise<SafeLogs> {
  return new Promise((opened, failed) => {
    const keepOpen = (store: LogStore): Promise<void> => {
      requireLogs(store, inputs);
      return new Promise((close) => opened({ files: store.files, storeOf: safeStores(store, inputs), close }));
    };
    withLogs(inputs, options, keepOpen).catch(failed);
  });
}

function safeStores(store: LogStore, inputs: string[]): SafeLogs['storeOf'] {
  const reader = new LogReader(store);
  const checked = new Map<LogFile, Kept>();
  return (files) => {
    const chosen = new Set(files);
    const passedOver = store.files.filter((file) => !chosen.has(file)).map(({ labels }) => labels);
    const safe: LogStore = { ...store, files: [], passedOver };
    for (const file of files) {
      if (!checked.has(file)) checked.set(file, holdsCredential(file, reader) ? safeCopy(file, reader, store) : file);
      const input = { name: inputs[file.input]!, index: file.input };
      const entry = { path: file.path, origin: file.origin, read: () => Promise.resolve(0) };
      safe.files.push(new LogFile(safe, input, entry, checked.get(file)!));
    }
    return safe;
  };
}

// Read as Latin-1, so that every byte outside a credential is written back unchanged, even if it is not valid UTF-8.
function* piecesIn(file: LogFile, reader: LogReader): Generator<{ text: string; safe: string }> {
  const cleaned = (text: string): { text: string; safe: string } => ({
    text,
    safe: isCredentialFile(file.path) ? text.replace(/.+/g, REMOVED) : withoutCredentialsInText(text),
  });
  let pending = '';
  for (const { bytes } of reader.chunks(file)) {
    const cut = pending ? safeCut(pending) : 0;
    if (cut > 0) yield cleaned(pending.slice(0, cut));
    // A line that was cut for its length has lost its line feed.
    pending = pending.slice(cut) + bytes.toString('latin1') + (bytes.at(-1) === LINE_FEED ? '' : '\n');
  }
  yield cleaned(pending);
}

function holdsCredential(file: LogFile, reader: LogReader): boolean {
  for (const { text, safe } of piecesIn(file, reader)) if (safe !== text) return true;
  return false;
}

function safeCopy(file: LogFile, reader: LogReader, { spool }: LogStore): Kept {
  const place = spool.size;
  for (const { safe } of piecesIn(file, reader)) spool.append(Buffer.from(safe, 'latin1'));
  return { place, size: spool.size - place };
}
