import { controllerOf } from '../../kube/metadata.ts';
import type { Json, JsonObject } from '../../model/json.ts';
import { printable } from '../../model/words.ts';
import { entriesAt, nameOf, namespaceOf, NONE, pairsAt, textAt } from '../fields.ts';

const GAP = 2;
const LONGEST_ANNOTATION = 140;
const HIDDEN_ANNOTATION = 'kubectl.kubernetes.io/last-applied-configuration';

/** The lines of a description. A column is aligned over each run of lines that have it, as Go's tabwriter does. */
export class DescribeSheet {
  constructor(
    private readonly rows: string[][] = [],
    private readonly indent = '',
  ) {}

  /** The same sheet, one level further in. */
  get inner(): DescribeSheet {
    return new DescribeSheet(this.rows, `${this.indent}  `);
  }

  /** A line feed in a cell starts a new line, and a tab a new cell. */
  row(...cells: (string | number)[]): void {
    for (const line of `${this.indent}${cells.join('\t')}`.split('\n')) this.rows.push(printable(line).split('\t'));
  }

  field(label: string, value: string | number): void {
    this.row(`${label}:`, value);
  }

  optional(label: string, value: string): void {
    if (value) this.field(label, value);
  }

  /** Writes a heading and returns the level below it. */
  section(label: string): DescribeSheet {
    this.row(`${label}:`);
    return this.inner;
  }

  /** One value a line, the first beside the label. */
  list(label: string, values: readonly string[]): void {
    const [first = NONE, ...rest] = values;
    this.field(label, first);
    for (const value of rest) this.row('', value);
  }

  table(header: readonly string[], rows: readonly (readonly (string | number)[])[]): void {
    this.row(...header);
    this.row(...header.map((title) => '-'.repeat(title.length)));
    for (const row of rows) this.row(...row);
  }

  toString(): string {
    const lines = this.rows.map(() => '');
    const columns = this.rows.reduce((most, row) => Math.max(most, row.length - 1), 0);
    for (let column = 0; column < columns; column++) {
      const isPadded = (index: number): boolean => (this.rows[index]?.length ?? 0) > column + 1;
      for (let start = 0, end = 0; start < lines.length; start = ++end) {
        let width = 0;
        for (; isPadded(end); end++) width = Math.max(width, this.rows[end]![column]!.length);
        for (let index = start; index < end; index++) lines[index] += this.rows[index]![column]!.padEnd(width + GAP);
      }
    }
    return lines.map((line, index) => `${line}${this.rows[index]!.at(-1)}\n`).join('');
  }
}

export function writeIdentity(sheet: DescribeSheet, object: JsonObject): void {
  sheet.field('Name', nameOf(object));
  sheet.field('Namespace', namespaceOf(object));
}

export function writeLabels(sheet: DescribeSheet, object: Json | undefined): void {
  sheet.list('Labels', pairsAt(object, 'metadata', 'labels'));
}

export function writeAnnotations(sheet: DescribeSheet, object: Json | undefined): void {
  const shown = entriesAt(object, 'metadata', 'annotations').filter(([key]) => key !== HIDDEN_ANNOTATION);
  const most = LONGEST_ANNOTATION - 2;
  const lines = shown.flatMap(([key, written]) => {
    const value = written.replace(/\n$/, '');
    if (value.length + key.length + 2 <= LONGEST_ANNOTATION && !value.includes('\n')) return [`${key}: ${value}`];
    return [
      `${key}:`,
      ...value.split('\n').map((line) => `  ${line.length > most ? `${line.slice(0, most)}...` : line}`),
    ];
  });
  sheet.list('Annotations', lines);
}

export function writeMetadata(sheet: DescribeSheet, object: JsonObject): void {
  writeLabels(sheet, object);
  writeAnnotations(sheet, object);
}

export function writeController(sheet: DescribeSheet, object: JsonObject): void {
  const owner = controllerOf(object);
  if (owner) sheet.field('Controlled By', `${textAt(owner, 'kind')}/${textAt(owner, 'name')}`);
}
