import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readAll } from '../../bundle/content.ts';
import { looseOrigin } from '../../bundle/layouts/loose.ts';
import { readEntries } from '../../bundle/read.ts';
import { analyzeEntries } from '../../engine/analyze.ts';
import { decodeText, looksBinary } from '../../formats/text.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Json } from '../../model/json.ts';
import { DEFAULT_LIMITS } from '../../model/limits.ts';
import { shorten } from '../../model/words.ts';
import { entryOf, MOST_TEXT_BYTES } from '../ingest/artifacts.ts';
import { signatureOf } from '../ingest/signature.ts';
import { reasonOf } from '../triage/reasons.ts';
import type { BugRecord } from '../run.ts';
import { bugsInCsv } from './csv.ts';
import { bugsInExport, type BugText } from './exports.ts';

interface BugOptions {
  /** What goes before a key to make its link, where the file gives none. */
  linkPrefix?: string;
  onProblem(message: string): void;
}

/** The bugs in files, folders and archives: each text file is one, and a tracker's export may hold many. */
export async function readBugs(inputs: string[], options: BugOptions): Promise<BugRecord[]> {
  const byKey = new Map<string, BugText>();
  for (const input of inputs) {
    try {
      for await (const bug of bugsOfInput(input, options)) byKey.set(bug.key, joinParts(byKey.get(bug.key), bug));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      options.onProblem(error.message);
    }
  }
  const bugs: BugRecord[] = [];
  for (const bug of byKey.values()) {
    // Trackers keep a pasted log's spacing with no-break spaces.
    const text = bug.text.slice(0, MOST_TEXT_BYTES).replaceAll('\u00a0', ' ') || bug.key;
    bugs.push(await analysed({ ...bug, text }));
  }
  return bugs;
}

async function* bugsOfInput(input: string, options: BugOptions): AsyncGenerator<BugText> {
  const isFolder = statSync(input, { throwIfNoEntry: false })?.isDirectory();
  const pathOf = (file: string): string => (isFolder ? join(input, file) : input);
  const onProblem = ({ file, reason }: Problem): void => options.onProblem(`${pathOf(file)}: ${reason}`);
  for await (const entry of readEntries(input, { onProblem })) {
    const prefix = options.linkPrefix ?? `${pathToFileURL(resolve(pathOf(entry.path))).href}#`;
    try {
      for (const bug of bugsIn(entry.path, await readAll(entry, DEFAULT_LIMITS.documentBytes))) {
        yield { ...bug, url: bug.url || prefix + bug.key };
      }
    } catch (error) {
      onProblem({ file: entry.path, reason: messageOf(error) });
    }
  }
}

/** Bugzilla exports a bug's fields and its comments separately. */
function joinParts(earlier: BugText | undefined, later: BugText): BugText {
  if (!earlier || earlier.text === later.text) return later;
  return { ...(later.title ? later : earlier), text: `${earlier.text}\n${later.text}` };
}

function bugsIn(path: string, content: Buffer): BugText[] {
  if (looksBinary(content)) throw new UsageError('it is not text.');
  const text = decodeText(content).replace(/\r\n?/g, '\n').trim();
  if (!text) throw new UsageError('it is empty.');
  if (/\.[ct]sv(?:\.gz)?$/i.test(path)) return bugsInCsv(text);
  const isNamedJson = /\.(?:json|jsonl|ndjson)(?:\.gz)?$/i.test(path);
  const exported = isNamedJson || /^[[{]/.test(text) ? exportedBugs(text, isNamedJson) : [];
  if (exported.length > 0) return exported;
  if (isNamedJson) throw new UsageError('it holds no Bugzilla bug and no Jira issue.');
  if (path === '-') throw new UsageError('a bug in plain text takes its key from its file name, so give it as a file.');
  const title = shorten(text.split('\n', 1)[0]!.replace(/^#+ /, ''), 200);
  return [{ key: basename(path).replace(/\.[a-z]+$/i, ''), kind: 'bug', title, status: '', url: '', text }];
}

function exportedBugs(text: string, mustParse: boolean): BugText[] {
  let firstError: unknown;
  // One document, or one on each line as `jq -c` writes them.
  for (const documents of [[text], text.split('\n').filter((line) => line.trim())]) {
    try {
      return documents.flatMap((document) => bugsInExport(JSON.parse(document) as Json));
    } catch (error) {
      firstError ??= error;
    }
  }
  if (mustParse) throw new UsageError(`it is not valid JSON (${shorten(messageOf(firstError), 120)}).`);
  return [];
}

async function analysed(bug: BugText): Promise<BugRecord> {
  const entry = entryOf({ path: '-', origin: looseOrigin('-') }, Buffer.from(bug.text));
  const report = await analyzeEntries([{ name: bug.key, entries: () => [entry] }], { workers: 0 });
  return {
    ...bug,
    cause: reasonOf(report).cause,
    traits: signatureOf({ report, tests: [], buildLog: bug.text }, true).traits,
  };
}
