import { unquote } from '../../formats/go-values.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { nearest, shorten } from '../../model/words.ts';

const BLANK = /(?:\s|#.*)*/y;
const WORD = /[A-Za-z_]\w*/y;
const QUOTED = /"(?:[^"\\\n]|\\.)*"|`[^`]*`/y;
const QUANTITY = /[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[\w.µμ]*/y;
const MAX_NESTING = 100;

/** Reads a query from left to right, and words what is wrong with it. */
export class Scanner {
  readonly labelNames = new Set<string>();
  private readonly source: string;
  private next = 0;
  private depth = 0;

  constructor(source: string) {
    this.source = source;
  }

  /** Where the next token starts. */
  get position(): number {
    BLANK.lastIndex = this.next;
    return this.next + BLANK.exec(this.source)![0].length;
  }

  get atEnd(): boolean {
    return this.position === this.source.length;
  }

  /** What the sticky `pattern` matches next, without moving on. */
  peek(pattern: RegExp = WORD): string | undefined {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source)?.[0];
  }

  /** Moves past the first of `tokens` that comes next; so a token must be listed before its own beginning. */
  take<Token extends string>(...tokens: Token[]): Token | undefined {
    const { position } = this;
    const word = this.peek();
    const token = tokens.find((each) => (word ? each === word : this.source.startsWith(each, position)));
    if (token) this.next = position + token.length;
    return token;
  }

  expect(token: string, expected = `"${token}"`): void {
    if (!this.take(token)) this.failExpecting(expected);
  }

  label(): string {
    const name = this.read(WORD, 'a label name');
    this.labelNames.add(name);
    return name;
  }

  /** A number with whatever unit follows it. */
  quantity(expected: string): string {
    return this.read(QUANTITY, expected);
  }

  /** Reads a string and hands it to `compile`, whose complaints are then shown at that string. */
  string<Result>(compile: (text: string) => Result): Result {
    const { position } = this;
    if (this.peek(/["`]/y) && !this.peek(QUOTED)) this.fail('expected a closing quote for this string');
    const quoted = this.read(QUOTED, 'a string in double quotes or backticks');
    try {
      return compile(unquote(quoted));
    } catch (error) {
      return this.fail(messageOf(error), position);
    }
  }

  /** One or more of `item`, with commas between them. */
  list<Item>(item: () => Item): Item[] {
    const items = [item()];
    while (this.take(',')) items.push(item());
    return items;
  }

  nested<Result>(read: () => Result): Result {
    if (++this.depth > MAX_NESTING) this.fail(`the query is nested more than ${MAX_NESTING} levels deep`);
    const result = read();
    this.depth--;
    return result;
  }

  /** Fails if one of `names`, which LogQL has and faultline has not, comes next. */
  refuse(...names: string[]): void {
    const { position } = this;
    const name = this.take(...names);
    if (name) this.fail(`${name} is not supported`, position);
  }

  failExpecting(expected: string, candidates: readonly string[] = []): never {
    const word = this.peek();
    const found = this.atEnd ? 'the end of the query' : shorten(word ?? this.peek(QUOTED) ?? this.peek(/\S+/y)!, 30);
    const [meant] = word ? nearest(word, candidates) : [];
    return this.fail(`expected ${expected}, found ${found}${meant ? `. Did you mean ${meant}?` : ''}`);
  }

  fail(reason: string, position = this.position): never {
    const linesBefore = this.source.slice(0, position).split('\n');
    const column = linesBefore.at(-1)!.length;
    const place = `${linesBefore.length > 1 ? `line ${linesBefore.length}, ` : ''}column ${column + 1}`;
    const from = Math.max(column - 70, 0);
    const shown = this.source.split('\n')[linesBefore.length - 1]!.slice(from, column + 40);
    const pointer = `${' '.repeat(column - from)}^`;
    throw new UsageError(`bad query at ${place}: ${reason}\n  ${shown.replaceAll('\t', ' ')}\n  ${pointer}`);
  }

  private read(pattern: RegExp, expected: string): string {
    const text = this.peek(pattern) ?? this.failExpecting(expected);
    this.next = this.position + text.length;
    return text;
  }
}
