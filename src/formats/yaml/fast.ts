// Reads just the YAML that Go's emitters write, many times faster than a general parser. wasm/yaml/ turns it into JSON;
// this file owns that module's memory.
import { valueAt, type Json } from '../../model/json.ts';
import { tooDeep, type ReadSettings } from '../json/source.ts';
import { decodeText } from '../text.ts';
import { instantiate, type WasmMemory } from '../wasm.ts';
import { parseAnyYaml } from './general.ts';

export interface GoYaml {
  value: Json;
  /** For a List: the byte at which each item begins, and then the one after the last item. */
  itemStarts: number[];
  /** How many lines stand before each of those bytes. */
  linesBefore: number[];
}

interface Exports {
  memory: WasmMemory;
  firstFree(): number;
  transcode(start: number, end: number, out: number, skips: number, depth: number, depthLimit: number): number;
}

const LINE_FEED = 0x0a;
const TOO_DEEP = -2;
const PAGE_BYTES = 2 ** 16;
// The module reads and writes 16 bytes at a time, and so a little past each end.
const PADDING = 64;
// A control character takes six bytes in JSON. Pages that are never written cost nothing.
const MOST_GROWTH = 6;
const SPARE_BYTES = 2 ** 20;
// A module's memory never shrinks, so the one that read more than this is let go.
const KEPT_BYTES = 16 * 2 ** 20;

let kept: Transcoder | undefined;

/**
 * Reads one document that lies `depth` collections deep and ends with a line feed. Undefined if it is not as Go writes
 * it, though it may be valid. A single unusual item of a list goes to the general parser, which throws if it is damaged.
 */
export function parseGoYaml(yaml: Buffer, depth: number, settings: ReadSettings): GoYaml | undefined {
  if (yaml.at(-1) !== LINE_FEED) return undefined;
  const transcoder = yaml.length > KEPT_BYTES ? new Transcoder() : (kept ??= new Transcoder());
  return transcoder.parse(yaml, depth, settings);
}

class Transcoder {
  private readonly wasm = instantiate('yaml', {
    putUnusualItem: (start: number, end: number, depth: number, out: number) =>
      this.putUnusualItem(this.bytes.toString('utf8', start, end), depth, out >>> 0),
    markItem: (start: number, lines: number) => {
      this.itemStarts.push(start - this.start);
      this.linesBefore.push(lines);
    },
  }) as Exports;
  private bytes = Buffer.alloc(0);
  private settings!: ReadSettings;
  private start = 0;
  /** Up to where an unusual item may be written, so that room is left for the rest. */
  private spareEnd = 0;
  private itemStarts: number[] = [];
  private linesBefore: number[] = [];

  parse(yaml: Buffer, depth: number, settings: ReadSettings): GoYaml | undefined {
    const skips = encodedSkips(settings);
    const skipsAt = this.wasm.firstFree();
    const start = skipsAt + skips.length;
    const end = start + yaml.length;
    const out = end + PADDING;
    Object.assign(this, {
      settings,
      start,
      spareEnd: out + yaml.length + SPARE_BYTES,
      itemStarts: [],
      linesBefore: [],
    });
    this.makeRoom(this.spareEnd + MOST_GROWTH * yaml.length + PADDING);
    const { bytes, itemStarts, linesBefore } = this;
    bytes.set(skips, skipsAt);
    bytes.set(yaml, start);
    bytes.fill(0, end, out);
    const length = this.wasm.transcode(start, end, out, skipsAt, depth, settings.limits.documentDepth);
    if (length === TOO_DEEP) throw tooDeep(settings.limits);
    if (length < 0) return undefined;
    return { value: JSON.parse(decodeText(bytes.subarray(out, out + length))) as Json, itemStarts, linesBefore };
  }

  private putUnusualItem(item: string, listDepth: number, out: number): number {
    const json = JSON.stringify(valueAt(parseAnyYaml(item, 0, item.length, listDepth - 1, this.settings), 0) ?? null);
    return out + Buffer.byteLength(json) > this.spareEnd ? 0 : out + this.bytes.write(json, out);
  }

  private makeRoom(length: number): void {
    if (length <= this.bytes.length) return;
    const { memory } = this.wasm;
    memory.grow(Math.max(Math.ceil((length - memory.buffer.byteLength) / PAGE_BYTES), 0));
    this.bytes = Buffer.from(memory.buffer);
  }
}

const knownSkips = new WeakMap<object, { skipKeys: ReadSettings['skipKeys']; encoded: Buffer }>();

/** The keys to leave out, as the module takes them. */
function encodedSkips({ skipKeys, skipBelow }: ReadSettings): Buffer {
  const known = knownSkips.get(skipBelow ?? skipKeys);
  if (known?.skipKeys === skipKeys) return known.encoded;
  const pairs = [
    ...['__proto__', ...skipKeys].flatMap((key) => [`"${key}"`, '']),
    ...[...(skipBelow ?? [])].flatMap(([key, owners]) => owners.flatMap((owner) => [`"${key}"`, `"${owner}"`])),
  ];
  const encoded = Buffer.from([...pairs, ''].map((text) => String.fromCharCode(text.length) + text).join(''));
  knownSkips.set(skipBelow ?? skipKeys, { skipKeys, encoded });
  return encoded;
}
