// The second pass meets the same texts as the first, and need not search them for credentials again.
import { createHash } from 'node:crypto';
import { sumBy } from '../model/collections.ts';
import type { PemBlock } from './certificates.ts';
import type { Edit, Range } from './edits.ts';
import { isLatin1 } from './sieve.ts';

/** What the rules find in a text without knowing any names. */
export interface Marks {
  /** In the text as written. */
  credentials: Edit[];
  /** These two are in the unescaped text. */
  blocks: PemBlock[];
  runs: Range[];
}

// Less is searched sooner than it is hashed.
const SHORTEST_TEXT = 500;
// About 30 MB. What does not fit is searched twice.
const MOST_RANGES = 500_000;
const RANGES_PER_TEXT = 5;

export class MarksMemory {
  readonly #marks = new Map<string, Marks>();
  #room = MOST_RANGES;

  /** By content, since a file may change between the passes. */
  keyOf(text: string): string | undefined {
    if (text.length < SHORTEST_TEXT || !isLatin1(text)) return undefined;
    return createHash('sha256').update(text, 'latin1').digest('base64');
  }

  get(key: string): Marks | undefined {
    return this.#marks.get(key);
  }

  set(key: string, marks: Marks): void {
    const { credentials, blocks, runs } = marks;
    const size = RANGES_PER_TEXT + credentials.length + runs.length + sumBy(blocks, ({ body }) => 1 + body.length);
    if (size > this.#room || this.#marks.has(key)) return;
    this.#room -= size;
    this.#marks.set(key, marks);
  }
}
