import { printable, shorten } from '../model/words.ts';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan' | 'magenta';

const CODES: Record<Style, string> = {
  bold: '1',
  dim: '2',
  red: '1;31',
  yellow: '1;33',
  green: '1;32',
  cyan: '36',
  magenta: '1;35',
};

/** A terminal's width and colours. All text goes through `paint`, which also disarms control characters in it. */
export class Screen {
  constructor(
    readonly width: number,
    private readonly colour: boolean,
  ) {}

  paint(text: string, style?: Style): string {
    const safe = printable(text).replace(/[\t\n]/g, ' ');
    return this.colour && style && safe ? `\x1b[${CODES[style]}m${safe}\x1b[0m` : safe;
  }

  /** `text` wrapped to the width that `indent` leaves, in at most `most` lines. */
  wrap(text: string, indent: number, most = Infinity): string[] {
    const room = this.width - indent;
    const lines: string[] = [];
    // A number stays with its unit.
    for (const word of text
      .replace(/\s+/g, ' ')
      .split(/(?<!\d) | (?!(?:m?s|min|h|d)\b)/)
      .filter(Boolean)) {
      const last = lines.at(-1);
      if (last !== undefined && last.length + 1 + word.length <= room) lines[lines.length - 1] = `${last} ${word}`;
      else lines.push(word);
    }
    return lines.length > most ? [...lines.slice(0, most - 1), shorten(lines.slice(most - 1).join(' '), room)] : lines;
  }

  /**
   * As `wrap`, but drops whole sentences from the end to fit. The first is always kept, and may take twice `most`
   * lines.
   */
  sentences(text: string, indent: number, most: number): string[] {
    const sentences = text.trim().split(/(?<=\.) (?=[A-Z])/);
    let count = 1;
    while (count < sentences.length && this.wrap(sentences.slice(0, count + 1).join(' '), indent).length <= most)
      count++;
    return this.wrap(sentences.slice(0, count).join(' '), indent, most * 2);
  }

  /** `items` side by side. A line breaks between two, and inside one only if that is wider than the screen. */
  pack(items: readonly string[], separator: string, indent: number): string[] {
    const lines: string[] = [];
    for (const item of items) {
      const longer = `${lines.at(-1)}${separator}${item}`;
      if (lines.length > 0 && longer.length <= this.width - indent) lines[lines.length - 1] = longer;
      else lines.push(...this.wrap(item, indent));
    }
    return lines;
  }
}

/** Puts `label` before the first line and indents the others under it. */
export function hanging(label: string, labelWidth: number, lines: readonly string[], indent: number): string[] {
  return lines.map(
    (line, index) => (index === 0 ? label + ' '.repeat(indent - labelWidth) : ' '.repeat(indent)) + line,
  );
}

/** Keeps the start and the end of a line, where the program's name and the innermost reason are. */
export function squeeze(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Math.floor(most * 0.3);
  return `${text.slice(0, head)}…${text.slice(text.length - (most - head - 1))}`;
}

/** Keeps the end of a path, cut at a slash. */
export function shortenPath(path: string, most: number): string {
  if (path.length <= most) return path;
  const slash = path.indexOf('/', path.length - most + 1);
  return slash < 0 ? path : `…${path.slice(slash)}`;
}

export interface TextOptions {
  /** Every finding in full, instead of one screen. */
  all?: boolean;
  width?: number;
  colour?: boolean;
}
