// Positions are not kept while parsing. The few values that get cited are found again by scanning the text.
import { MAX_EVIDENCE_LENGTH } from '../../model/evidence.ts';
import type { Json, Path } from '../../model/json.ts';
import type { Line, Located } from '../../model/records.ts';
import type { SourceText } from './source.ts';

/** Where a document, a map entry or a list item was written. */
export interface ValueSpan {
  /** Of its key or dash, if it has one. */
  start: number;
  valueStart: number;
  end: number;
  /** Written with brackets or inside them, as all of JSON is. */
  flow: boolean;
}

export interface Child extends ValueSpan {
  key: string | number;
}

/** Finds the entries or items of a span; undefined for a scalar. */
export type ChildFinder = (text: string, parent: ValueSpan) => Child[] | undefined;

// Remembering every smaller span would take more memory than the file does.
export const REMEMBERED_LENGTH = 16_384;
const MOST_RECENT = 32;

export class Locator {
  readonly source: SourceText;
  private readonly findChildren: ChildFinder;
  private readonly remembered = new Map<number, Child[] | undefined>();
  /** Small spans are kept only briefly: an object is usually cited several times in a row. */
  private readonly recent = new Map<number, Child[] | undefined>();

  constructor(source: SourceText, findChildren: ChildFinder) {
    this.source = source;
    this.findChildren = findChildren;
  }

  locate(value: Json, root: ValueSpan): Located {
    return { value, linesAt: (path) => this.linesAt(root, path) };
  }

  childrenOf(span: ValueSpan): Child[] | undefined {
    if (this.recent.size > MOST_RECENT) this.recent.clear();
    const known = span.end - span.start < REMEMBERED_LENGTH ? this.recent : this.remembered;
    if (!known.has(span.valueStart)) known.set(span.valueStart, this.findChildren(this.source.text, span));
    return known.get(span.valueStart);
  }

  private linesAt(root: ValueSpan, path: Path): Line[] {
    let span = root;
    let children = this.childrenOf(span);
    for (const step of path) {
      const child = children && childAt(children, step);
      if (!child) break;
      span = child;
      children = this.childrenOf(span);
    }
    return children ? [this.firstLineOf(span, span.start + MAX_EVIDENCE_LENGTH)] : this.linesOfScalar(span);
  }

  private linesOfScalar(span: ValueSpan): Line[] {
    const { text } = this.source;
    const first = this.firstLineOf(span, span.end);
    const lines = text
      .slice(span.start, span.end)
      .split('\n')
      .map((piece, index) => (index === 0 ? first : { line: first.line + index, text: withoutCr(piece) }));
    // A key alone on its line, or with a block scalar's header, holds none of the text.
    const skipped = this.source.lineAt(span.valueStart).line - first.line;
    const hasHeader = /[|>]/.test(text.charAt(span.valueStart));
    const holding = lines
      .slice(skipped + Number(hasHeader))
      .filter((line) => (hasHeader || /["']/.test(text.charAt(span.valueStart)) ? /\S/ : /^\s*[^\s#]/).test(line.text));
    return holding.length > 0 ? holding : [first];
  }

  /** The whole line where the span has it to itself; else only from its key to `limit`. */
  private firstLineOf(span: ValueSpan, limit: number): Line {
    const { text } = this.source;
    const { line, start, end } = this.source.lineAt(span.start);
    const opensLine = span.start - start < MAX_EVIDENCE_LENGTH && /^[\s-]*$/.test(text.slice(start, span.start));
    const last = Math.min(limit, span.end);
    const closesLine = end <= last || (end - last < 4 && /^[\s,]*$/.test(text.slice(last, end)));
    return { line, text: withoutCr(text.slice(opensLine ? start : span.start, closesLine ? end : last)) };
  }
}

function childAt(children: Child[], step: string | number): Child | undefined {
  if (typeof children[0]?.key === 'number') return children[Number(step)];
  // Of two equal keys, the later one gives the value.
  return children.findLast(({ key }) => key === String(step));
}

function withoutCr(text: string): string {
  return text.endsWith('\r') ? text.slice(0, -1) : text;
}

/** The part of `parent` at `step`, which holds `value`. */
export function partOf(parent: Located, step: string | number, value: Json): Located {
  return { value, linesAt: (path) => parent.linesAt([step, ...path]) };
}
