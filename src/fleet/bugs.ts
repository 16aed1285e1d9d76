// Known bugs, read from text files and from trackers' exports, and analysed as a failed run is.
import { statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { readAll } from '../bundle/content.ts';
import { looseOrigin } from '../bundle/layouts/loose.ts';
import { readEntries } from '../bundle/read.ts';
import { analyzeEntries } from '../engine/analyze.ts';
import { decodeText, looksBinary } from '../formats/text.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import type { Problem } from '../model/evidence.ts';
import { arrayAt, isObject, numberAt, stringAt, valueAt, type Json } from '../model/json.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { shorten } from '../model/words.ts';
import { entryOf, MOST_TEXT_BYTES } from './ingest/artifacts.ts';
import { signatureOf } from './ingest/signature.ts';
import type { BugRecord } from './run.ts';
import { reasonOf } from './triage/reasons.ts';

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

// Bug trackers' JSON: Bugzilla's /rest/bug and /rest/bug/ID/comment, and Jira's /rest/api/N/search and /issue/KEY.

/** `url` is empty where the export does not tell it. */
export type BugText = Omit<BugRecord, 'cause' | 'traits'>;

function bugsInExport(root: Json): BugText[] {
  if (Array.isArray(root)) return root.flatMap(bugsInExport);
  const listed = valueAt(root, 'issues') ?? valueAt(root, 'bugs');
  if (Array.isArray(listed)) return listed.flatMap(bugsInExport);
  if (isObject(listed)) return Object.entries(listed).map(([id, bug]) => bugzillaBug(id, bug));
  const key = stringAt(root, 'key');
  if (key && isObject(valueAt(root, 'fields'))) return [jiraIssue(key, root)];
  const id = numberAt(root, 'id') ?? stringAt(root, 'id');
  return id !== undefined && stringAt(root, 'summary') !== undefined ? [bugzillaBug(String(id), root)] : [];
}

function bugzillaBug(key: string, bug: Json | undefined): BugText {
  const title = stringAt(bug, 'summary') ?? '';
  const comments = arrayAt(bug, 'comments').map((comment) => stringAt(comment, 'text'));
  const status = [stringAt(bug, 'status'), stringAt(bug, 'resolution')].filter(Boolean).join(' ');
  return { key, kind: 'bug', title, status, url: '', text: joined([title, stringAt(bug, 'description'), ...comments]) };
}

function jiraIssue(key: string, issue: Json): BugText {
  const fields = valueAt(issue, 'fields');
  const title = stringAt(fields, 'summary') ?? '';
  const comments = arrayAt(fields, 'comment', 'comments').map((comment) => jiraText(valueAt(comment, 'body')));
  const site = /^(https?:\/\/.+?)\/rest\//.exec(stringAt(issue, 'self') ?? '')?.[1];
  return {
    key,
    kind: 'issue',
    title,
    status: stringAt(fields, 'status', 'name') ?? '',
    url: site ? `${site}/browse/${key}` : '',
    text: joined([title, jiraText(valueAt(fields, 'description')), ...comments]),
  };
}

/** Wiki markup in version 2 of the API; a tree of nodes in version 3. */
function jiraText(node: Json | undefined): string {
  if (typeof node === 'string') return node.replace(/\{(?:code|noformat|quote)(?::[^}\n]*)?\}/g, '\n');
  const type = stringAt(node, 'type');
  if (type === 'text') return stringAt(node, 'text') ?? '';
  const inner = arrayAt(node, 'content').map(jiraText).join('');
  return /^(?:paragraph|codeBlock|heading|hardBreak)$/.test(type ?? '') ? `${inner}\n` : inner;
}

function joined(parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n').replace(/\r\n?/g, '\n');
}

// The CSV that Jira's and Bugzilla's searches export.

const KEY = /^(?:issue key|key|bug[ _]id)$/;
const TITLE = /^(?:summary|short_desc)$/;
const STATUS = /^(?:(?:bug_)?status|resolution)$/;
// Jira repeats the column for each comment.
const TEXT = /^(?:description|environment|comment)$/;

function bugsInCsv(text: string): BugText[] {
  const rows = rowsOf(text);
  const names = (row: string[]): string[] => row.map((cell) => cell.trim().toLowerCase());
  const at = rows.findIndex((row) => [KEY, TITLE].every((column) => names(row).some((name) => column.test(name))));
  if (at < 0) throw new UsageError('it has no columns "Issue key" (or "Bug ID") and "Summary".');
  const header = names(rows[at]!);
  const kind = header.some((name) => name.startsWith('bug')) ? 'bug' : 'issue';
  return rows.slice(at + 1).flatMap((row): BugText[] => {
    const cells = (column: RegExp): string[] =>
      row.filter((_, index) => column.test(header[index] ?? '')).map((cell) => cell.trim());
    const [[key], [title = '']] = [cells(KEY), cells(TITLE)];
    if (!key) return [];
    const status = cells(STATUS).filter((cell) => /\w/.test(cell));
    return [
      { key, kind, title, status: status.join(' '), url: '', text: joined([title, ...cells(TEXT).map(jiraText)]) },
    ];
  });
}

function rowsOf(text: string): string[][] {
  // Jira lets the user choose the delimiter, and Excel saves with its locale's.
  const delimiter = /(?:issue key|key|bug[ _]id|summary|short_desc)"? *([,;\t|])/i.exec(text)?.[1] ?? ',';
  try {
    return parse(text, { delimiter, relaxColumnCount: true, relaxQuotes: true, ltrim: delimiter !== '\t' });
  } catch (error) {
    throw new UsageError(`it is not valid CSV (${shorten(messageOf(error), 120)}).`);
  }
}
