// Finds YAML and JSON in a paste, and reads it if it is a Kubernetes object or a part of one.
import type { Line, Located } from '../../model/records.ts';
import { type DocumentOptions, readDocuments, readObjects } from '../documents.ts';
import { isWholeObject, objectAround, withConditionsJoined } from './fragments.ts';
import { type Output, outputOfList, type PastedObject } from './outputs.ts';
import { readPrompt } from './command.ts';
import { indentOf, isBlank, isElision, isFence, linesOf, type Row } from './rows.ts';
import type { Shown } from './session.ts';

/** With no objects, the rows are data of some other sort. */
export interface Block {
  objects: PastedObject[];
  /** One for each list in it. */
  lists: Output[];
  count: number;
}

export type BlockOptions = Pick<DocumentOptions, 'limits' | 'skipBelow' | 'onProblem'>;

const OBJECT_KEYS =
  'apiVersion|kind|items|metadata|spec|status|conditions|(?:initC|c)ontainerStatuses|containerID|lastState|state|terminated|waiting|last[A-Z]\\w+Time|message|reason|type|phase|history|taints|containers|annotations|involvedObject|errorMessage|providerStatus|nodeStatuses|data|count|action|eventTime|name|image';
const YAML_START = new RegExp(String.raw`^\s*(?:- )?(?:${OBJECT_KEYS}):(?: |$)`);
const YAML_MEMBER = /^(?:- |-$|(?!error:|warning:|panic:|fatal:)[a-z][\w./-]*:(?: |$))/;
const JSON_START = /^\s*(?:[[{]\s*$|\[ ?\{|\{ ?"(?:apiVersion|kind|metadata|conditions|lastTransitionTime)")/;
const JSON_MEMBER = new RegExp(String.raw`^\s*"(?:${OBJECT_KEYS})": [[{]\s*$`);

export function readBlock(
  rows: readonly Row[],
  start: number,
  shown: Shown | undefined,
  options: BlockOptions,
): Block | undefined {
  const first = rows[start]!;
  const isMember = JSON_MEMBER.test(first.text);
  const isJson = isMember || JSON_START.test(first.text) || (shown?.verb === 'get' && first.text.startsWith('{"'));
  const isAskedYaml = shown?.output === 'yaml' && YAML_MEMBER.test(first.text.trimStart());
  if (first.inline || !(isJson || isAskedYaml || YAML_START.test(first.text))) return undefined;
  const block = rows.slice(start, isJson ? endOfJson(rows, start) : endOfYaml(rows, start));
  const margin = indentOf(first.text);
  const text = block.map((row) => dataOf(row, margin)).join('\n');
  const json = text.replace(/,\s{0,80}$/, '');
  const source = isMember ? `{${json}}` : json;
  const { objects, lists } = objectsIn(isJson ? source : text, block, shown, options);
  // A lone `key: value` is left to the other readers.
  return objects.length > 0 || block.length > 1 ? { objects, lists, count: block.length } : undefined;
}

function dataOf({ text, lines }: Row, margin: number): string {
  if (isElision(text)) return '';
  // Curly quotes between straight ones belong to the value.
  const piece = lines[0]!.text;
  const keepsQuotes = piece !== text && piece.length === text.length && piece.includes('"') && /[“”]/.test(piece);
  return (keepsQuotes ? piece.replaceAll('\u00a0', ' ') : text).slice(Math.min(margin, indentOf(text)));
}

function endOfYaml(rows: readonly Row[], start: number): number {
  const margin = indentOf(rows[start]!.text);
  const isList = rows[start]!.text[margin] === '-';
  const keys = new Set<string>();
  let end = start + 1;
  for (let at = start; at < rows.length && !isFence(rows[at]!); at++) {
    const { text } = rows[at]!;
    if (isBlank(rows[at]!) || (isElision(text) && !text.startsWith('--'))) continue;
    const indent = indentOf(text);
    const own = text.slice(indent);
    if (indent === margin && own.startsWith('#') && !readPrompt(own)) continue;
    if (indent < margin || (indent === margin && (!YAML_MEMBER.test(own) || (isList && own[0] !== '-')))) break;
    if (indent === margin && own[0] !== '-') {
      // A key that comes again begins the next object.
      const key = own.slice(0, own.indexOf(':'));
      if (keys.has(key)) break;
      keys.add(key);
    }
    end = at + 1;
  }
  return end;
}

function endOfJson(rows: readonly Row[], start: number): number {
  let depth = 0;
  for (let at = start; at < rows.length; at++) {
    const { text } = rows[at]!;
    const isData = /^\s*(?:["{}[\]]|[\d.-]+,?\s*$|true|false|null|$)/.test(text) || isElision(text);
    if (isFence(rows[at]!) || !isData || (at > start && /^(?:\{ ?"|\[[^\s{"\]])/.test(text))) return at;
    depth += nesting(text);
    if (depth <= 0 && !isAmongConditions(rows, at)) return at + 1;
  }
  return rows.length;
}

// `jq '.status.conditions[]'` prints them back to back, and each ends with its type.
function isAmongConditions(rows: readonly Row[], closing: number): boolean {
  return /^\s*"type":/.test(rows[closing - 1]?.text ?? '') && rows[closing + 1]?.text.trim() === '{';
}

function nesting(text: string): number {
  let depth = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '\\') at++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === '{' || character === '[')) depth++;
    else if (!isInString && (character === '}' || character === ']')) depth--;
  }
  return depth;
}

function objectsIn(
  source: string,
  block: readonly Row[],
  shown: Shown | undefined,
  settings: BlockOptions,
): Omit<Block, 'count'> {
  const firstLine = block[0]!.lines[0]!.line;
  const problems: string[] = [];
  const options = {
    firstLine,
    limits: settings.limits,
    skipBelow: settings.skipBelow,
    onProblem: (reason: string) => problems.push(reason),
  };
  const isWhole = /\b(?:kind|items)"?:/.test(source);
  const kind = shown?.kinds?.length === 1 ? shown.kinds[0] : undefined;
  const cited = (line: Line): Line[] => verbatim(line, block[line.line - firstLine] ?? block.at(-1)!);
  const lists: Output[] = [];
  const listOf = new Map<Located, Output>();
  const onList = (list: Located, items: Located[]): void => {
    const output = outputOfList(list);
    lists.push(Object.assign(output, { at: cited(output.at)[0]! }));
    for (const item of items) listOf.set(item, output);
  };
  let objects = isWhole
    ? readObjects(source, { ...options, kind, onList }).filter(({ value }) => isWholeObject(value))
    : [];
  if (objects.length === 0 && listOf.size > 0) lists.length = 0;
  if (objects.length === 0 && lists.length === 0) {
    problems.length = 0;
    objects = withConditionsJoined(readDocuments(source, options)).flatMap(
      (document) => objectAround(document, shown) ?? [],
    );
  }
  if (objects.length > 0 || /^\W*(?:apiVersion|kind\W+[A-Z])/.test(source))
    problems.forEach((reason) => settings.onProblem(reason));
  const placed = objects.map((object): PastedObject => ({
    value: object.value,
    linesAt: (path) => object.linesAt(path).flatMap(cited),
    output: listOf.get(object),
  }));
  return { objects: placed, lists };
}

// The YAML or JSON reader was given the rows without their markup, so what it cites is looked up in the real lines.
function verbatim({ text }: Line, row: Row): Line[] {
  const holder = row.lines.find((line) => line.text.includes(text));
  return holder ? [{ line: holder.line, text }] : linesOf([row]);
}
