// Go templates, for `-o go-template`: pipelines, variables, `if`, `with` and `range`.
import type { Json } from '../../model/json.ts';
import { GO_FUNCTIONS, goText, isTruthy, memberOf, membersOf, type Value } from './go-functions.ts';
import { badTemplate, unquote } from './path-steps.ts';

interface Scope {
  dot: Value;
  /** Inherits from the enclosing scope's. */
  variables: Record<string, { value: Value } | undefined>;
}
type Expression = (scope: Scope) => Value;
type Renderer = (scope: Scope) => string;
/** Plain text, or the words between `{{` and `}}`. */
type Piece = string | string[];

const ACTION = /\{\{(-\s)?((?:"(?:\\.|[^"\\])*"|`[^`]*`|[^"`])*?)(\s-)?\}\}/gs;
const WORD = /"(?:\\.|[^"\\])*"|`[^`]*`|:=|[=|,(]|\)[\w.]*|[a-z]+(?=[.$])|[^\s=|,():]+/gs;
const BLOCKS = ['if', 'with', 'range'];

export function compileGoTemplate(template: string): (root: Json) => string {
  const pieces = splitPieces(template);
  const render = parseSequence(pieces);
  if (pieces.length > 0) throw badTemplate(`{{${pieces[0]?.[0]}}} has no {{if}}, {{with}} or {{range}}`);
  return (root) => render({ dot: root, variables: { $: { value: root } } });
}

function splitPieces(template: string): Piece[] {
  const pieces: Piece[] = [];
  let rest = 0;
  for (const { 0: whole, 1: trimsBefore, 2: action = '', 3: trimsAfter, index } of template.matchAll(ACTION)) {
    const text = template.slice(rest, index);
    pieces.push(trimsBefore ? text.trimEnd() : text);
    if (!action.trim().startsWith('/*')) pieces.push(action.match(WORD) ?? []);
    rest = index + whole.length;
    if (trimsAfter) rest = template.length - template.slice(rest).trimStart().length;
  }
  if (template.includes('{{', rest)) throw badTemplate(`no }} closes ${template.slice(rest).trim()}`);
  return [...pieces, template.slice(rest)];
}

/** Takes pieces up to the next `else` or `end`, which it leaves. */
function parseSequence(pieces: Piece[]): Renderer {
  const renderers: Renderer[] = [];
  for (let piece = pieces[0]; piece !== undefined; piece = pieces[0]) {
    if (Array.isArray(piece) && (piece[0] === 'else' || piece[0] === 'end')) break;
    pieces.shift();
    renderers.push(parsePiece(piece, pieces));
  }
  return (scope) => renderers.map((render) => render(scope)).join('');
}

function parsePiece(piece: Piece, following: Piece[]): Renderer {
  if (typeof piece === 'string') return () => piece;
  if (BLOCKS.includes(piece[0] ?? '')) return parseBlock(piece, following);
  const { names, declares, evaluate } = parseAssignment(piece);
  const [name] = names;
  return (scope) => {
    const value = evaluate(scope);
    if (!name) return value === undefined || value === null ? '<no value>' : goText(value);
    if (declares) scope.variables[name] = { value };
    else variable(scope, name).value = value;
    return '';
  };
}

function parseBlock([keyword, ...words]: string[], pieces: Piece[]): Renderer {
  const { names, evaluate } = parseAssignment(words);
  const body = parseSequence(pieces);
  const otherwise = parseElse(pieces, `${keyword}`);
  return (scope) => {
    const value = evaluate(scope);
    if (!isTruthy(value)) return otherwise(scope);
    if (keyword !== 'range') return body(innerScope(scope, keyword === 'with' ? value : scope.dot, names, [value]));
    return membersOf(value)
      .map((member) => body(innerScope(scope, member[1], names, member.slice(-names.length))))
      .join('');
  };
}

function parseElse(pieces: Piece[], keyword: string): Renderer {
  const closing = pieces.shift();
  if (!Array.isArray(closing)) throw badTemplate(`no {{end}} closes {{${keyword}}}`);
  if (closing[0] === 'end') return () => '';
  if (closing.length > 1) return parseBlock(closing.slice(1), pieces);
  const render = parseSequence(pieces);
  if (pieces.shift()?.[0] !== 'end') throw badTemplate(`no {{end}} closes {{${keyword}}}`);
  return render;
}

function innerScope(outer: Scope, dot: Value, names: string[], values: Value[]): Scope {
  const variables = Object.create(outer.variables) as Scope['variables'];
  for (const [index, name] of names.entries()) variables[name] = { value: values[index] };
  return { dot, variables };
}

function variable(scope: Scope, name: string): { value: Value } {
  const found = scope.variables[name];
  if (!found) throw badTemplate(`${name} is not defined`);
  return found;
}

function parseAssignment(words: string[]): { names: string[]; declares: boolean; evaluate: Expression } {
  const sign = words.findIndex((word) => word === ':=' || word === '=');
  const names = words.slice(0, Math.max(sign, 0)).filter((word) => word !== ',');
  const rest = words.slice(sign + 1);
  const evaluate = parsePipeline(rest);
  if (rest.length > 0) throw badTemplate('a ) has no (');
  return { names, declares: words[sign] === ':=', evaluate };
}

/** Takes words up to a closing parenthesis, which it leaves. */
function parsePipeline(words: string[]): Expression {
  let result = parseCommand(words, []);
  while (words[0] === '|') {
    words.shift();
    result = parseCommand(words, [result]);
  }
  return result;
}

function parseCommand(words: string[], piped: Expression[]): Expression {
  const call = GO_FUNCTIONS.get(words[0] ?? '');
  if (call) words.shift();
  const operands: Expression[] = [];
  while (words[0] && words[0] !== '|' && !words[0].startsWith(')')) operands.push(parseOperand(words));
  operands.push(...piped);
  if (call) return (scope) => call(...operands.map((operand) => operand(scope)));
  if (!operands[0] || operands.length > 1) throw badTemplate('an action needs one value, or a function first');
  return operands[0];
}

function parseOperand(words: string[]): Expression {
  const word = words.shift() ?? '';
  if (word === '(') {
    const inner = parsePipeline(words);
    const closing = words.shift();
    if (!closing) throw badTemplate('a ( has no )');
    return withFields(inner, closing);
  }
  const text = word.startsWith('`') ? word.slice(1, -1) : unquote(word);
  if (text !== undefined) return () => text;
  if (/^-?\d+(?:\.\d+)?$/.test(word)) return () => Number(word);
  if (word === 'true' || word === 'false') return () => word === 'true';
  if (word === 'nil') return () => undefined;
  if (word.startsWith('.')) return withFields((scope) => scope.dot, word);
  if (word.startsWith('$')) return withFields((scope) => variable(scope, word.split('.')[0]!).value, word);
  throw badTemplate(`${word} is not one of the functions ${[...GO_FUNCTIONS.keys()].join(', ')}`);
}

/** Follows the `.a.b` at the end of `word`. */
function withFields(base: Expression, word: string): Expression {
  const fields = word.split('.').slice(1).filter(Boolean);
  return (scope) => fields.reduce(memberOf, base(scope));
}
