// Go's text/template: pipelines, variables, `if`, `with` and `range`. `get -o go-template` and LogQL's `line_format`
// are two dialects of it.
import { isObject } from '../model/json.ts';
import { printf } from './go-printf.ts';
import { goText, membersOf, parseNumber, unquote, type GoValue } from './go-values.ts';

export interface TemplateScope<Data> {
  /** What the template was given. */
  data: Data;
  /** The value that the innermost `with` or `range` has chosen; at the top there is none. */
  dot?: { value: GoValue };
  /** Inherits from the enclosing scope's. */
  variables: Record<string, { value: GoValue } | undefined>;
}

export type TemplateExpression<Data> = (scope: TemplateScope<Data>) => GoValue;

/** A piped value arrives as the last argument. */
export type TemplateFunction = (...values: GoValue[]) => GoValue;

export interface TemplateDialect<Data> {
  functions: ReadonlyMap<string, TemplateFunction>;
  blocks: readonly ('if' | 'with' | 'range')[];
  /** Refuses unknown escapes, and a call with other than the function's `length` of arguments; 0 takes any number. */
  strict: boolean;
  /** Reads a word that is no literal or function, such as `.name` or `$item`. Throws if the dialect has no such word. */
  reference(word: string): TemplateExpression<Data>;
  /** The error for bad syntax, given for example `expected {{end}}`. */
  error(reason: string): Error;
}

/** Plain text, or the words between `{{` and `}}`. */
type Piece = string | string[];
type Renderer<Data> = (scope: TemplateScope<Data>) => string;

const OPENING = /\{\{(-\s)?/;
const WORD = /\s*(\/\*.*?\*\/|"(?:\\.|[^"\\])*"|`[^`]*`|-?\}\}|:=|[=|,(]|\)[\w.]*|[a-z]+(?=[.$])|[^\s=|,():"`}]+|:)/sy;

export function compileGoTemplate<Data>(source: string, dialect: TemplateDialect<Data>): (data: Data) => string {
  const render = new Parser(splitPieces(source, dialect), dialect).template();
  return (data) => render({ data, variables: {} });
}

function splitPieces<Data>(source: string, dialect: TemplateDialect<Data>): Piece[] {
  const pieces: Piece[] = [];
  let rest = source;
  for (;;) {
    const opening = OPENING.exec(rest);
    if (!opening) return [...pieces, rest];
    const text = rest.slice(0, opening.index);
    pieces.push(opening[1] ? text.trimEnd() : text);
    const words: string[] = [];
    WORD.lastIndex = opening.index + opening[0].length;
    while (!/^-?\}\}$/.test(words.at(-1) ?? '')) {
      const word = WORD.exec(rest)?.[1];
      if (word === undefined) throw dialect.error('expected }}');
      words.push(word);
    }
    rest = rest.slice(WORD.lastIndex);
    if (words.pop() === '-}}') rest = rest.trimStart();
    if (!words[0]?.startsWith('/*')) pieces.push(words);
  }
}

/** Each method takes what it reads off the front of the pieces or words. */
class Parser<Data> {
  constructor(
    private readonly pieces: Piece[],
    private readonly dialect: TemplateDialect<Data>,
  ) {}

  template(): Renderer<Data> {
    const render = this.sequence();
    const [stray] = this.pieces;
    if (stray) throw this.dialect.error(`expected {{${this.dialect.blocks.join('}} or {{')}}} before {{${stray[0]}}}`);
    return render;
  }

  /** Stops before the next `else` or `end`. */
  private sequence(): Renderer<Data> {
    const renderers: Renderer<Data>[] = [];
    for (let piece = this.pieces[0]; piece !== undefined; piece = this.pieces[0]) {
      if (Array.isArray(piece) && (piece[0] === 'else' || piece[0] === 'end')) break;
      this.pieces.shift();
      if (typeof piece === 'string') renderers.push(() => piece);
      else renderers.push(this.opensBlock(piece) ? this.block(piece) : this.action(piece));
    }
    return (scope) => renderers.map((render) => render(scope)).join('');
  }

  private opensBlock([keyword]: string[]): boolean {
    return this.dialect.blocks.some((each) => each === keyword);
  }

  private action(words: string[]): Renderer<Data> {
    const { names, declares, evaluate } = this.assignment(words);
    const [name] = names;
    return (scope) => {
      const value = evaluate(scope);
      if (!name) return value === undefined || value === null ? '<no value>' : goText(value);
      const variable = declares ? (scope.variables[name] = { value }) : scope.variables[name];
      if (!variable) throw this.dialect.error(`${name} is not defined`);
      variable.value = value;
      return '';
    };
  }

  private block([keyword, ...words]: string[]): Renderer<Data> {
    const { names, evaluate } = this.assignment(words);
    const body = this.sequence();
    const otherwise = this.otherwise();
    return (scope) => {
      const value = evaluate(scope);
      if (!isTruthy(value)) return otherwise(scope);
      if (keyword !== 'range')
        return body(innerScope(scope, keyword === 'with' ? { value } : scope.dot, names, [value]));
      return membersOf(value)
        .map((member) => body(innerScope(scope, { value: member[1] }, names, member.slice(-names.length))))
        .join('');
    };
  }

  /** The `else` of a block, if it has one, and its `end`. */
  private otherwise(): Renderer<Data> {
    const [keyword, ...words] = this.pieces.shift() ?? [];
    if (keyword === 'end') return () => '';
    if (this.opensBlock(words)) return this.block(words);
    const render = this.sequence();
    if (words.length > 0 || this.pieces.shift()?.[0] !== 'end') throw this.dialect.error('expected {{end}}');
    return render;
  }

  /** `$a, $b := PIPELINE`, `$a = PIPELINE`, or a pipeline alone. */
  private assignment(words: string[]): { names: string[]; declares: boolean; evaluate: TemplateExpression<Data> } {
    const sign = words.findIndex((word) => word === ':=' || word === '=');
    const names = words.slice(0, Math.max(sign, 0)).filter((word) => word !== ',');
    // A dialect without variables refuses them here.
    for (const name of names) this.dialect.reference(name);
    const rest = words.slice(sign + 1);
    const evaluate = this.pipeline(rest);
    if (rest.length > 0) throw this.dialect.error(`expected | or }}, found ${rest[0]}`);
    return { names, declares: words[sign] === ':=', evaluate };
  }

  private pipeline(words: string[]): TemplateExpression<Data> {
    let result = this.dialect.functions.has(words[0] ?? '') ? this.call(words, []) : this.operand(words);
    while (words[0] === '|') {
      words.shift();
      result = this.call(words, [result]);
    }
    return result;
  }

  private call(words: string[], piped: TemplateExpression<Data>[]): TemplateExpression<Data> {
    const [name = ''] = words;
    const call = this.dialect.functions.get(name);
    if (!call) {
      // For a misspelt function, the dialect's own error is the more helpful.
      this.operand(words);
      throw this.dialect.error(`expected a function after |, found ${name}`);
    }
    words.shift();
    const operands: TemplateExpression<Data>[] = [];
    while (words[0] && words[0] !== '|' && !words[0].startsWith(')')) operands.push(this.operand(words));
    operands.push(...piped);
    if (this.dialect.strict && (operands.length === 0 || (call.length > 0 && operands.length !== call.length))) {
      throw this.dialect.error(`expected ${call.length || 'some'} arguments for ${name}, found ${operands.length}`);
    }
    return (scope) => call(...operands.map((operand) => operand(scope)));
  }

  private operand(words: string[]): TemplateExpression<Data> {
    const word = words.shift();
    if (word === undefined) throw this.dialect.error('expected a value or a function');
    if (word === '(') {
      const inner = this.pipeline(words);
      const closing = words.shift();
      if (!closing?.startsWith(')')) throw this.dialect.error('expected )');
      return withFields(inner, closing);
    }
    if (word === 'true' || word === 'false') return () => word === 'true';
    const constant = /^["`]/.test(word) ? unquote(word, this.dialect.strict) : parseNumber(word);
    return constant === undefined ? this.dialect.reference(word) : () => constant;
  }
}

function innerScope<Data>(
  outer: TemplateScope<Data>,
  dot: TemplateScope<Data>['dot'],
  names: string[],
  values: GoValue[],
): TemplateScope<Data> {
  const variables = Object.create(outer.variables) as TemplateScope<Data>['variables'];
  for (const [index, name] of names.entries()) variables[name] = { value: values[index] };
  return { data: outer.data, dot, variables };
}

/** Follows the `.a.b` at the end of `word`. */
export function withFields<Data>(base: TemplateExpression<Data>, word: string): TemplateExpression<Data> {
  const fields = word.split('.').slice(1).filter(Boolean);
  return (scope) => fields.reduce(memberOf, base(scope));
}

export function memberOf(value: GoValue, key: GoValue): GoValue {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) && Object.hasOwn(value, goText(key)) ? value[goText(key)] : undefined;
}

function isTruthy(value: GoValue): boolean {
  return typeof value === 'object' ? membersOf(value).length > 0 : Boolean(value);
}

/** The functions that are the same in every dialect. */
export const COMMON_FUNCTIONS: Record<string, TemplateFunction> = {
  and: (...values) => values.at(values.findIndex((value) => !isTruthy(value))),
  or: (...values) => values.at(values.findIndex(isTruthy)),
  not: (value) => !isTruthy(value),
  eq: (...[first, ...others]) => others.includes(first),
  ne: (a, b) => a !== b,
  printf,
};
