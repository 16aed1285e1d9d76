// Values that are credentials because of what they are called: `password=…`, `"auth":"…"`, a variable's name and value.
import { removal, type Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';

const SENSITIVE = String.raw`(?:pass(?:word|wd|phrase)?|pwd?|psk|secret|token|key(?:-data)?|auth|credentials?|sig(?:nature)?)`;
const ASSIGNMENT = new RegExp(String.raw`${SENSITIVE}(?:\.value)?["']?(?: ?=>? ?|:[ \t]*)(?:string\()?`, 'gi');
// `name: X` and then `value: Y`, in YAML, JSON, Go's dumps and diffs; a log's prefix may stand between the two.
const NAME_THEN_VALUE = new RegExp(
  String.raw`name["']?[:=] *["']?([\w.-]{0,80}${SENSITIVE})["']?(?:[,\s](?:(?!name\b)[^\n}]){0,120}?(?:\n(?:(?!name\b)[^\n}]){0,160}?)?)\bvalue["']?[:=] *(?:string\()?`,
  'gi',
);

// Whatever stands under one of these keys is a credential.
const CERTAIN_KEY =
  /pass(?:word|wd|phrase)$|[_.-](?:pass|pwd?|psk)$|^(?:root|bind)pw$|(?:client|http|cookie|session|shared|jwt|app|api)[_.-]?secret$|(?:api|access|secret|private|account|encryption|routing|service|license|certificate|signing|master)[_.-]?key$|key-data$|(?:access|refresh|id|auth|bearer|api|session|identity|security)[_.-]?token$|secret\.value$/i;
const CERTAIN_VARIABLE = /^[A-Z\d_]*(?:SECRET|TOKEN)$/;
// These also name things and end phrases, as in `secret: serving-cert` and `failed to fetch token: timed out`.
const DOUBTFUL_KEY =
  /(?:secret|token|credentials?|signature)$|^(?:auth|sig|pass|pwd)$|^--?key$|_auth$|_KEY$|^tls\.key$/i;
const NO_VALUE =
  /^(?:true|false|null|nil|none|yes|no|\*+|\*(?:true|false)|\$[({]?[A-Za-z_]+[)}]?|\$[({].*|<.*>|<[a-z]+(?: .*)?|\{\{.*|%[svq]|map\[.*|[a-z_.]+[[(]|\/[\w.-]+\/[\w./-]*)$/i;
const NAME_OR_WORD =
  /^(?:[a-z\d]{1,20}(?:[-./:_]+[a-z\d]{1,20})+|[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*|[A-Z]+|\d{1,9}|\w+:\/\/.*)[.:)]?$/;
const DASHED_TOKEN = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[a-z\d]{6}\.[a-z\d]{16})$/;
const LONGEST_KEY = 80;

const QUOTED = /"((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'/y;
const BARE = /["']?([^\s"'\\,&{[(][^\s"'\\,&}]*)/y;
const REST_OF_LINE = /([^\s"'\\{[|>#](?:[^\r\n]*\S)?)/y;
const REST_OF_STRING = /([^\s"'\\{[|>#](?:[^\r\n"']*[^\s"'])?)/y;
const BLOCK_HEADER = /[|>][-+\d]{0,2}[ \t]*\r?\n/y;

interface Assignment {
  key: string;
  /** Where its value, or the value's opening quote, starts. */
  position: number;
  /** The key's column, if it starts a line as in YAML. */
  column?: number;
  /** `key: value` in the middle of a line, which may be a sentence. */
  mayBeProse: boolean;
}

/** `isAsWritten` is false for unescaped text, in which a line may run on past the end of the string that held it. */
export function assignedCredentials(sifted: Sifted, isAsWritten: boolean): Edit[] {
  return [...assignments(sifted), ...variables(sifted)].flatMap(
    (each) => valueOf(each, sifted.text, isAsWritten) ?? [],
  );
}

function* assignments({ text, matches }: Sifted): Generator<Assignment> {
  for (const { 0: found, index } of matches(ASSIGNMENT)) {
    let start = index;
    while (start > 0 && index - start < LONGEST_KEY && /[\w.-]/.test(text[start - 1]!)) start--;
    const key = text.slice(start, index) + /^[\w.-]+/.exec(found)![0];
    if (!isCertain(key) && !DOUBTFUL_KEY.test(key)) continue;
    const isKeyQuoted = /["']:/.test(found);
    const hasColon = found.includes(':');
    const column = hasColon && !isKeyQuoted && /\s$/.test(found) ? columnAt(text, start) : undefined;
    const mayBeProse = hasColon && column === undefined && (isKeyQuoted || !/.password$/i.test(key));
    yield { key, position: index + found.length, column, mayBeProse };
  }
}

function* variables({ text, matches }: Sifted): Generator<Assignment> {
  for (const { 0: found, 1: key, index } of matches(NAME_THEN_VALUE)) {
    if (!isCertain(key!) && !DOUBTFUL_KEY.test(key!)) continue;
    const column = columnAt(text, index + found.toLowerCase().lastIndexOf('value'));
    yield { key: key!, position: index + found.length, column, mayBeProse: false };
  }
}

function isCertain(key: string): boolean {
  return CERTAIN_KEY.test(key) || CERTAIN_VARIABLE.test(key);
}

function columnAt(text: string, position: number): number | undefined {
  let start = position;
  while (text[start - 1] === ' ' || text[start - 1] === '-') start--;
  return start === 0 || text[start - 1] === '\n' ? position - start : undefined;
}

function valueOf(assignment: Assignment, text: string, isAsWritten: boolean): Edit | undefined {
  const { key, position, column, mayBeProse } = assignment;
  const matchHere = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = position;
    return pattern.exec(text);
  };
  const header = column === undefined ? null : matchHere(BLOCK_HEADER);
  if (header)
    return isCertain(key) || /token$/i.test(key) ? blockAt(text, position + header[0].length, column!) : undefined;

  const toLineEnd = column !== undefined && isCertain(key);
  const quoted = matchHere(QUOTED);
  const match =
    quoted ?? (toLineEnd ? matchHere(isAsWritten ? REST_OF_LINE : REST_OF_STRING) : null) ?? matchHere(BARE);
  const value = match?.[1] ?? match?.[2];
  // In `"…password=","next":…` the quote closes a string instead of opening one.
  if (!match || !value || NO_VALUE.test(value) || /^[,:}\]]|^\s/.test(value)) return undefined;
  const isTakenOnTrust = isCertain(key) && (!mayBeProse || quoted !== null);
  if (!isTakenOnTrust && !looksSecret(value, key)) return undefined;
  return removal(position + (/^["']/.test(match[0]) ? 1 : 0), value.length);
}

function looksSecret(value: string, key: string): boolean {
  if (value.length < 6 || /\s|:$/.test(value)) return false;
  if (DASHED_TOKEN.test(value) || !NAME_OR_WORD.test(value)) return /[a-z\d]{3}/i.test(value);
  return (isCertain(key) || /token$/i.test(key)) && /\d/.test(value) && !/[/:]|^[\d.]+$/.test(value);
}

/** The lines from `start` that are indented deeper than `column`. */
export function blockAt(text: string, start: number, column: number): Edit | undefined {
  const deeper = new RegExp(String.raw`(?: {${column + 1}}[^\n]*(?:\n|$)|\r?\n)*`, 'y');
  deeper.lastIndex = start;
  const block = deeper.exec(text)![0];
  const content = block.trim();
  return content ? removal(start + block.indexOf(content), content.length) : undefined;
}
