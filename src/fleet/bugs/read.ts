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
import { causeOf, signatureOf } from '../ingest/signature.ts';
import type { BugRecord } from '../run.ts';
import { bugsInExport, type BugText } from './exports.ts';

export interface BugOptions {
  /** What goes before a key to make its link, where the file gives none. */
  linkPrefix?: string;
  onProblem(problem: Problem): void;
}

/** The bugs in a file, a folder or an archive: each text file is one, and a tracker's export may hold many. */
export async function readBugs(input: string, options: BugOptions): Promise<BugRecord[]> {
  const bugs: BugRecord[] = [];
  for await (const entry of readEntries(input, { onProblem: (problem) => options.onProblem(problem) })) {
    const file =
      input !== '-' && statSync(input, { throwIfNoEntry: false })?.isDirectory() ? join(input, entry.path) : input;
    try {
      for (const bug of bugsIn(entry.path, await readAll(entry, DEFAULT_LIMITS.documentBytes))) {
        const link = options.linkPrefix
          ? options.linkPrefix + bug.key
          : `${pathToFileURL(resolve(file)).href}#${bug.key}`;
        bugs.push(
          await analysed({ ...bug, url: bug.url || link, text: bug.text.slice(0, MOST_TEXT_BYTES) || bug.key }),
        );
      }
    } catch (error) {
      options.onProblem({ file, reason: messageOf(error) });
    }
  }
  return bugs;
}

function bugsIn(path: string, content: Buffer): BugText[] {
  if (looksBinary(content)) throw new UsageError('it is not text.');
  const text = decodeText(content).replace(/\r\n?/g, '\n').trim();
  if (!text) throw new UsageError('it is empty.');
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
  return { ...bug, cause: causeOf(report).cause, traits: signatureOf(report, [], bug.text, true).traits };
}
