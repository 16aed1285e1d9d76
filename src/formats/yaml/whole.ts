// Nearly every file of a gather is one undamaged document that Go wrote. Such a file is parsed from its bytes, and only
// the items that get cited are ever decoded as text.
import { arrayAt, isObject, type Path } from '../../model/json.ts';
import type { Line, Located } from '../../model/records.ts';
import { startOfValue } from '../json/flow.ts';
import { Locator, REMEMBERED_LENGTH } from '../json/located.ts';
import { Damage, LimitExceeded, SourceText, type ReadSettings } from '../json/source.ts';
import { blockChildren } from './blocks.ts';
import { parseGoYaml, type GoYaml } from './fast.ts';
import { holdsClientMessage, isCutList } from './read.ts';

const CARRIAGE_RETURN = 0x0d;

/** Undefined for any other file, which `readYaml` then takes apart. */
export function readWholeYaml(content: Buffer, firstLine: number, settings: ReadSettings): Located | undefined {
  if (!/^[a-z-][^\0]/i.test(content.toString('latin1', 0, 2)) || content.includes(CARRIAGE_RETURN)) return undefined;
  let parsed: GoYaml | undefined;
  try {
    parsed = parseGoYaml(content, 0, { ...settings });
  } catch (error) {
    if (!(error instanceof Damage || error instanceof LimitExceeded)) throw error;
  }
  if (!parsed || !isObject(parsed.value) || holdsClientMessage(parsed.value) || isCutList(parsed.value))
    return undefined;
  return new WholeYaml(content, firstLine, parsed);
}

type LinesAt = Located['linesAt'];

class WholeYaml implements Located {
  readonly value: Located['value'];
  private all: LinesAt | undefined;
  private readonly largeItems = new Map<number, LinesAt>();
  /** An object is usually cited several times in a row. */
  private lastItem: { index: number; linesAt: LinesAt } | undefined;

  constructor(
    private readonly content: Buffer,
    private readonly firstLine: number,
    private readonly parsed: GoYaml,
  ) {
    this.value = parsed.value;
  }

  linesAt(path: Path): Line[] {
    const [key, index] = path;
    const count = arrayAt(this.value, 'items').length;
    // The counts differ if `items` is given twice.
    if (key === 'items' && typeof index === 'number' && index < count && count === this.parsed.itemStarts.length - 1)
      return this.item(index)([0, ...path.slice(2)]);
    return (this.all ??= locatorOf(this.content.toString(), this.firstLine))(path);
  }

  private item(index: number): LinesAt {
    const known = this.lastItem?.index === index ? this.lastItem.linesAt : this.largeItems.get(index);
    if (known) return known;
    const { itemStarts, linesBefore } = this.parsed;
    const text = this.content.toString('utf8', itemStarts[index], itemStarts[index + 1]);
    const linesAt = locatorOf(text, this.firstLine + linesBefore[index]!);
    if (text.length > REMEMBERED_LENGTH) this.largeItems.set(index, linesAt);
    this.lastItem = { index, linesAt };
    return linesAt;
  }
}

function locatorOf(text: string, firstLine: number): LinesAt {
  const start = startOfValue(text, text.startsWith('---\n') ? 4 : 0);
  const locator = new Locator(new SourceText(text, firstLine), blockChildren);
  return locator.locate(null, { start, valueStart: start, end: text.length, flow: false }).linesAt;
}
