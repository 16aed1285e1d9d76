// Every value of a Secret or an OAuthClient's secrets, whatever it is called. Works on text, as a paste may not parse.
import { removal, removalsOfGroup, type Edit } from '../edits.ts';
import { allMatches, type Sifted } from '../sieve.ts';
import { blockAt } from './assignments.ts';

const KIND = /kind(")?: ?["']?(?:Secret|OAuthClient)(List)?(?=[ \t]*(?:["'#\r\n]|$))/gi;
const FIELDS = '(?:data|stringData|secret|additionalSecrets)';
const YAML_FIELD = new RegExp(String.raw`^([ -]*)${FIELDS}:[ \t]*(.*)$`, 'gm');
const YAML_ENTRY = /(?: *(?:#.*)?\r?\n)*( *)(?:- +|[^\s:]+ *: *)(.*)\r?\n?/y;
const JSON_STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const JSON_FIELD = new RegExp(
  String.raw`"${FIELDS}"\s*:\s*(${JSON_STRING}|[{[](?:\s*${JSON_STRING}\s*[:,]?|\s*null,?)*)`,
  'g',
);
const JSON_KEY_OR_VALUE = /"((?:[^"\\]|\\.)*)"(\s*:)?/g;
const ENCODED_ENTRY = /: (?=[A-Za-z\d+/]{10})(?<=  [\w.-]{1,253}: )([A-Za-z\d+/]{10,268}={0,2})[ \r]*$/dgm;
const FLOW_VALUE = /(?:: +|\[|, *(?![^\s:,]+:))["']?([^\s"',}\]]+)/dg;

export function secretValues({ text: written, matches }: Sifted): Edit[] {
  const kinds = matches(KIND);
  if (kinds.length === 0) return [];
  // What pasting does to indentation and line ends. Every character keeps its position.
  const text = written.replaceAll('\t', ' ').replace(/\r(?!\n)/g, '\n');
  const edits: Edit[][] = [];
  // Secrets that follow each other with no `---` are one mapping, which is read once.
  const readUpTo = new Map<number, number>();
  for (const { 1: isJson, 2: isList, index } of kinds) {
    edits.push(isJson ? jsonValues(text, index) : yamlValues(text, index, isList !== undefined, readUpTo));
  }
  return edits.flat();
}

/** A short text in base64 under an indented key: what is left of a Secret that was cut off from its `kind`. */
export function encodedValues({ text, matches }: Sifted): Edit[] {
  return removalsOfGroup(matches(ENCODED_ENTRY)).filter(({ start, end }) => {
    const decoded = Buffer.from(text.slice(start, end), 'base64');
    return /^[ -~]+\n?$/.test(decoded.toString('latin1')) && decoded.toString('base64') === text.slice(start, end);
  });
}

function yamlValues(text: string, kindAt: number, isList: boolean, readUpTo: Map<number, number>): Edit[] {
  let lineStart = kindAt;
  while (text[lineStart - 1] === ' ' || text[lineStart - 1] === '-') lineStart--;
  if (lineStart > 0 && text[lineStart - 1] !== '\n') return [];
  const column = kindAt - lineStart;
  const depth = column + (isList ? 2 : 0);
  if (kindAt < (readUpTo.get(depth) ?? 0)) return [];
  readUpTo.set(depth, mappingEnd(text, kindAt, column));
  const start = mappingStart(text, lineStart, column);
  const object = text.slice(start, readUpTo.get(depth));
  return [...object.matchAll(YAML_FIELD)].flatMap(({ 0: line, 1: indent, 2: inline, index }) => {
    if (indent!.length !== depth) return [];
    const end = start + index + line.length;
    if (!inline || inline.startsWith('#'))
      return entryValues(text, text.indexOf('\n', end) + 1 || text.length, indent!.length);
    const inlineAt = end - inline.length;
    return /^[{[]/.test(inline)
      ? removalsOfGroup(allMatches(FLOW_VALUE, inline), inlineAt)
      : [removal(inlineAt, inline.length)];
  });
}

/** Whether the line at `start` continues a mapping whose keys stand in `column`. */
function continuesMapping(text: string, start: number, column: number): boolean {
  return !text.startsWith('---', start + column) && /^ *(?:[\r\n]|$)/.test(text.slice(start, start + column));
}

function mappingStart(text: string, lineStart: number, column: number): number {
  let start = lineStart;
  while (start > 1 && continuesMapping(text, start, column)) start = text.lastIndexOf('\n', start - 2) + 1;
  return start;
}

function mappingEnd(text: string, position: number, column: number): number {
  let end = text.indexOf('\n', position) + 1;
  while (end > 0 && continuesMapping(text, end, column)) end = text.indexOf('\n', end) + 1;
  return end || text.length;
}

function entryValues(text: string, start: number, column: number): Edit[] {
  const edits: Edit[] = [];
  for (let position = start; ;) {
    YAML_ENTRY.lastIndex = position;
    const { 0: line, 1: indent = '', 2: value = '' } = YAML_ENTRY.exec(text) ?? [];
    if (!line || indent.length < column + (/^ *- /m.test(line) ? 0 : 1)) return edits;
    const valueAt = position + line.trimEnd().length - value.trimEnd().length;
    const rest = blockAt(text, position + line.length, indent.length);
    if (!/^(?:[|>][-+\d]*|""|''|null|)\s*$/.test(value)) edits.push(removal(valueAt, value.trimEnd().length));
    if (rest) edits.push(rest);
    position = rest ? text.indexOf('\n', rest.end) + 1 || text.length : position + line.length;
  }
}

function jsonValues(text: string, kindAt: number): Edit[] {
  const start = unmatchedBrace(text, kindAt, -1);
  const object = text.slice(start, unmatchedBrace(text, kindAt, 1));
  return [...object.matchAll(JSON_FIELD)].flatMap(({ 0: field, 1: values, index }) => {
    const valuesAt = start + index + field.length - values!.length;
    return [...values!.matchAll(JSON_KEY_OR_VALUE)]
      .filter(({ 1: content, 2: colon }) => content && !colon)
      .map((value) => removal(valuesAt + value.index + 1, value[1]!.length));
  });
}

// Quotes are not followed, since they cannot be paired from the middle of a text. Braces within strings mostly balance.
function unmatchedBrace(text: string, from: number, step: 1 | -1): number {
  let position = from;
  for (let depth = 0; depth >= 0 && position >= 0 && position < text.length; position += step) {
    if (text[position] === '{') depth += step;
    else if (text[position] === '}') depth -= step;
  }
  return Math.max(position, 0);
}
