// Finds hundreds of literal anchors in one pass, ignoring case. It hashes the 8 bytes at every fourth position; an
// anchor of 11 bytes or more must cover one such gram wherever it starts, so four of its grams are registered.
import { MIN_ANCHOR_LENGTH } from '../../model/signal.ts';

const HASH_BITS = 16;
const FOLD_CASE = 0x20202020;
const LOWER = Uint8Array.from({ length: 256 }, (_, byte) => (byte >= 65 && byte <= 90 ? byte + 32 : byte));

// A gram within one of these would be checked on most lines, so an anchor's window avoids them where it can.
const EVERYDAY_TEXT =
  /openshift|kubernetes|kube-|container|failed to|operator|namespace|controller|apiserver|request|resource|cluster|service|connection|certificate|machine|config|error|status|message|network|condition|volume/g;

interface Gram {
  anchor: number;
  /** Where the gram starts within the anchor. */
  offset: number;
}

export class Prefilter {
  private readonly anchors: Uint8Array[];
  private readonly occupied = new Uint8Array(1 << HASH_BITS);
  private readonly grams = new Map<number, Gram[]>();

  constructor(anchors: readonly string[]) {
    this.anchors = anchors.map((text, anchor) => {
      const lower = text.toLowerCase();
      const bytes = Buffer.from(lower);
      if (bytes.length < MIN_ANCHOR_LENGTH) throw new Error(`the anchor "${text}" is too short`);
      const window = rarestWindow(lower);
      for (let offset = window; offset < window + 4; offset++) {
        const hash = hashOf(bytes.readInt32LE(offset) | FOLD_CASE, bytes.readInt32LE(offset + 4) | FOLD_CASE);
        this.occupied[hash] = 1;
        this.grams.set(hash, [...(this.grams.get(hash) ?? []), { anchor, offset }]);
      }
      return bytes;
    });
  }

  /** Pairs of (position, anchor index), line by line. `bytes` must start on a 4-byte boundary of its buffer. */
  find(bytes: Uint8Array): number[] {
    const hits: number[] = [];
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
    const { occupied } = this;
    let previous = words[0]! | FOLD_CASE;
    for (let index = 1; index < words.length; index++) {
      const word = words[index]! | FOLD_CASE;
      const hash = hashOf(previous, word);
      if (occupied[hash] !== 0) this.confirm(bytes, (index - 1) * 4, hash, hits);
      previous = word;
    }
    return hits;
  }

  private confirm(bytes: Uint8Array, position: number, hash: number, hits: number[]): void {
    for (const { anchor, offset } of this.grams.get(hash)!) {
      const wanted = this.anchors[anchor]!;
      const start = position - offset;
      if (start < 0 || start + wanted.length > bytes.length) continue;
      let same = 0;
      while (same < wanted.length && LOWER[bytes[start + same]!] === wanted[same]) same++;
      if (same === wanted.length) hits.push(start, anchor);
    }
  }
}

function hashOf(first: number, second: number): number {
  return (Math.imul(first, 0x9e3779b1) + Math.imul(second, 0x85ebca6b)) >>> (32 - HASH_BITS);
}

// The window's middle bytes are in all four grams, so everyday text costs most there.
const WEIGHT_IN_WINDOW = [1, 2, 3, 4, 4, 4, 4, 4, 3, 2, 1];

function rarestWindow(anchor: string): number {
  const marked = anchor.replace(EVERYDAY_TEXT, (word) => '\0'.repeat(word.length));
  let best = 0;
  let lowestCost = Infinity;
  for (let start = 0; start + MIN_ANCHOR_LENGTH <= marked.length && lowestCost > 0; start++) {
    let cost = 0;
    for (let at = 0; at < MIN_ANCHOR_LENGTH; at++) if (marked[start + at] === '\0') cost += WEIGHT_IN_WINDOW[at]!;
    if (cost < lowestCost) [best, lowestCost] = [start, cost];
  }
  return best;
}
