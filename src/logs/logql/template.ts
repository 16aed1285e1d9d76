// The part of Go's text/template that log queries use: fields, pipelines of functions, and if/else.
import { nearest } from '../../model/words.ts';
import { parseNumber } from './label-filter.ts';
import { unquote } from './scanner.ts';
import type { PipelineLine } from './syntax.ts';
import { TEMPLATE_FUNCTIONS, type Value } from './template-functions.ts';

export type Template = (row: PipelineLine) => string;
type Expression = (row: PipelineLine) => Value;
/** Literal text, or the tokens of an action. */
type Piece = string | string[];

const TOKEN = /\s*("(?:[^"\\]|\\.)*"|`[^`]*`|-?\}\}|[()|]|[^\s()|"`}]+)/y;
const UNSUPPORTED_ACTIONS = ['range', 'with', 'define', 'template', 'block'];

/** Adds the labels that the template reads to `labelNames`. */
export function compileTemplate(source: string, labelNames: Set<string>): Template {
  const pieces = split(source);
  for (const token of pieces.filter((piece) => typeof piece !== 'string').flat()) {
    if (token.startsWith('.')) labelNames.add(token.slice(1));
  }
  const template = readBlock(pieces);
  if (pieces.length > 0) throw new Error(`expected {{if}} before {{${pieces[0]![0]}}}`);
  return template;
}

function split(source: string): Piece[] {
  const pieces: Piece[] = [];
  let rest = source;
  for (let open = rest.indexOf('{{'); open >= 0; open = rest.indexOf('{{')) {
    const trims = rest.startsWith('{{- ', open);
    pieces.push(trims ? rest.slice(0, open).trimEnd() : rest.slice(0, open));
    const tokens: string[] = [];
    TOKEN.lastIndex = open + (trims ? 3 : 2);
    while (!/^-?\}\}$/.test(tokens.at(-1) ?? '')) {
      const token = TOKEN.exec(rest)?.[1];
      if (token === undefined) throw new Error('expected }} in the template');
      tokens.push(token);
    }
    rest = rest.slice(TOKEN.lastIndex);
    if (tokens.pop() === '-}}') rest = rest.trimStart();
    pieces.push(tokens);
  }
  return [...pieces, rest];
}

/** Takes pieces up to the next `else` or `end` of an enclosing `if`. */
function readBlock(pieces: Piece[]): Template {
  const parts: Expression[] = [];
  for (let piece = pieces[0]; piece !== undefined; piece = pieces[0]) {
    if (typeof piece !== 'string' && (piece[0] === 'else' || piece[0] === 'end')) break;
    pieces.shift();
    if (typeof piece === 'string') parts.push(() => piece);
    else parts.push(piece[0] === 'if' ? readIf(piece.slice(1), pieces) : readAction(piece));
  }
  return (row) => parts.map((part) => part(row)).join('');
}

function readIf(tokens: string[], pieces: Piece[]): Template {
  const condition = readAction(tokens);
  const whenTrue = readBlock(pieces);
  const [word, ...rest] = pieces.shift() ?? [];
  if (word === undefined) throw new Error('expected {{end}} in the template');
  let whenFalse: Template = () => '';
  if (word === 'else') whenFalse = readIf(rest[0] === 'if' ? rest.slice(1) : ['true'], pieces);
  return (row) => (condition(row) ? whenTrue(row) : whenFalse(row));
}

function readAction(tokens: string[]): Expression {
  const pipeline = readPipeline(tokens);
  if (tokens.length > 0) throw new Error(`expected | or }} in the template, found ${tokens[0]}`);
  return pipeline;
}

function readPipeline(tokens: string[]): Expression {
  let result = TEMPLATE_FUNCTIONS.has(tokens[0] ?? '') ? readCall(tokens, []) : readOperand(tokens);
  while (tokens[0] === '|') {
    tokens.shift();
    result = readCall(tokens, [result]);
  }
  return result;
}

function readCall(tokens: string[], piped: Expression[]): Expression {
  const name = tokens.shift();
  const call = TEMPLATE_FUNCTIONS.get(name ?? '') ?? refuse(name);
  const operands: Expression[] = [];
  while (tokens.length > 0 && tokens[0] !== '|' && tokens[0] !== ')') operands.push(readOperand(tokens));
  operands.push(...piped);
  if (operands.length === 0 || (call.length > 0 && operands.length !== call.length)) {
    throw new Error(`expected ${call.length || 'some'} arguments for ${name}, found ${operands.length}`);
  }
  return (row) => call(...operands.map((operand) => operand(row)));
}

function readOperand(tokens: string[]): Expression {
  const token = tokens.shift() ?? refuse(undefined);
  if (token === '(') {
    const inner = readPipeline(tokens);
    if (tokens.shift() !== ')') throw new Error('expected ) in the template');
    return inner;
  }
  if (token === '__line__') return ({ line }) => line;
  if (/^\.\w+$/.test(token)) return ({ labels }) => labels.get(token.slice(1)) ?? '';
  if (token === 'true' || token === 'false') return () => token === 'true';
  const constant = /^["`]/.test(token) ? unquote(token) : (parseNumber(token) ?? refuse(token));
  return () => constant;
}

function refuse(token: string | undefined): never {
  if (token === undefined) throw new Error('expected a .label or a function in the template');
  const [meant] = UNSUPPORTED_ACTIONS.includes(token) ? [] : nearest(token, TEMPLATE_FUNCTIONS.keys());
  throw new Error(`${token} is not supported in a template${meant ? `. Did you mean ${meant}?` : ''}`);
}
