// The JavaScript half of wasm/scanner/: it owns that module's memory and reads its results.
import { instantiate, type WasmMemory } from '../../formats/wasm.ts';
import { MIN_ANCHOR_LENGTH } from '../../model/signal.ts';

export interface Anchor {
  /** In lower case. */
  text: string;
  /** Repeats of a line with it fold if at most this many seconds apart. `level` marks an error line instead. */
  folds: number | 'never' | 'level';
}

export interface LinePosition {
  line: number;
  start: number;
  end: number;
}

/** A line that holds an anchor or is an error, with its repeats. */
export interface Run {
  first: LinePosition;
  last: LinePosition;
  count: number;
  severity: undefined | 'error' | 'fatal';
  /** Equal for error lines of one template. */
  template: number;
  anchors: number[];
}

interface Exports {
  memory: WasmMemory;
  lineCount: { value: number };
  reserve(bytes: number): number;
  register(text: number, length: number, window: number, seconds: number): void;
  findAnchors(start: number, end: number, hits: number): number;
  scan(start: number, end: number, hits: number, runs: number): number;
}

const RUN_WORDS = 32;
const SEVERITIES = [undefined, 'error', 'fatal'] as const;
const FOLD_CODES = { never: -1, level: -2 };
const PADDING = 64;
const SPARE_RUNS = 400;

export class LineScanner {
  private readonly wasm = instantiate('scanner') as Exports;
  private bytes!: Buffer;
  private words!: Int32Array;
  private capacity = 0;
  private text = 0;
  private hits = 0;
  private runs = 0;

  constructor(anchors: readonly Anchor[]) {
    const encoded = Buffer.from(anchors.map(({ text }) => text).join(''));
    let address = this.reserve(encoded.length);
    encoded.copy(this.bytes, address);
    for (const { text, folds } of anchors) {
      const length = Buffer.byteLength(text);
      if (length < MIN_ANCHOR_LENGTH) throw new Error(`the anchor "${text}" is too short`);
      this.wasm.register(address, length, rarestWindow(text), typeof folds === 'number' ? folds : FOLD_CODES[folds]);
      address += length;
    }
    this.makeRoom(1 << 16);
  }

  /** The marked lines of `chunk` in order of their first appearance, and how many lines it has. */
  scan(chunk: Buffer): { runs: Run[]; lines: number } {
    this.makeRoom(chunk.length);
    const { wasm, words, text } = this;
    chunk.copy(this.bytes, text);
    // What lies past the end is read too, and must not depend on the chunk before.
    this.bytes.fill(0, text + chunk.length, text + chunk.length + PADDING);
    const end = wasm.scan(text, text + chunk.length, this.hits, this.runs) >> 2;
    const runs: Run[] = [];
    for (let at = this.runs >> 2; at < end; at += RUN_WORDS) {
      const anchors: number[] = [];
      for (let index = 0; index < words[at + 9]!; index++) anchors.push(words[at + 10 + index]!);
      runs.push({
        first: { line: words[at]!, start: words[at + 1]!, end: words[at + 2]! },
        last: { line: words[at + 3]!, start: words[at + 4]!, end: words[at + 5]! },
        count: words[at + 6]!,
        severity: SEVERITIES[words[at + 7]!],
        template: words[at + 8]!,
        anchors,
      });
    }
    return { runs, lines: wasm.lineCount.value };
  }

  /** The anchors in a text that has been decoded already. */
  anchorsIn(text: string): number[] {
    this.makeRoom(text.length * 3);
    const length = this.bytes.write(text, this.text);
    const end = this.wasm.findAnchors(this.text, this.text + length, this.hits) >> 2;
    const anchors: number[] = [];
    for (let at = this.hits >> 2; at < end; at += 2) anchors.push(this.words[at + 1]!);
    return anchors;
  }

  // Room for the worst case costs nothing, since pages that are never written are never allocated.
  private makeRoom(length: number): void {
    if (length <= this.capacity) return;
    this.capacity = Math.max(length, this.capacity * 2);
    this.text = this.reserve(this.capacity + PADDING);
    this.hits = this.reserve(this.capacity * 2 + PADDING);
    this.runs = this.reserve((Math.ceil(this.capacity / MIN_ANCHOR_LENGTH) + SPARE_RUNS) * RUN_WORDS * 4);
  }

  private reserve(bytes: number): number {
    const address = this.wasm.reserve(bytes);
    this.bytes = Buffer.from(this.wasm.memory.buffer);
    this.words = new Int32Array(this.wasm.memory.buffer);
    return address;
  }
}

// A gram within one of these would be checked on most lines, so an anchor's window avoids them where it can.
const EVERYDAY_TEXT =
  /openshift|kubernetes|kube-|container|failed to|operator|namespace|controller|apiserver|request|resource|cluster|service|connection|connect|available|operation|certificate|machine|configmap|config|error|status|message|network|condition|volume|waiting for|starting|endpoints|authenticat|handshake/g;
// The window's middle bytes are in all four grams, so everyday text costs most there.
const WEIGHT_IN_WINDOW = [1, 2, 3, 4, 4, 4, 4, 4, 3, 2, 1];

function rarestWindow(anchor: string): number {
  const marked = anchor.replace(EVERYDAY_TEXT, (word) => '\0'.repeat(word.length));
  let best = 0;
  let lowestCost = Infinity;
  for (let start = 0; start + MIN_ANCHOR_LENGTH <= marked.length && lowestCost > 0; start++) {
    let cost = 0;
    for (let at = 0; at < MIN_ANCHOR_LENGTH; at++) if (marked[start + at] === '\0') cost += WEIGHT_IN_WINDOW[at]!;
    if (cost >= lowestCost) continue;
    best = start;
    lowestCost = cost;
  }
  return best;
}
