// Aho and Corasick's automaton finds thousands of prefixes in one pass. This builds its table; wasm/scanner/ runs it.
import { instantiate, type WasmMemory } from '../formats/wasm.ts';
import type { Range } from './edits.ts';
import { folded, LONGEST_PREFIX } from './prefixes.ts';

interface Exports {
  memory: WasmMemory;
  reserve(bytes: number): number;
  runAutomaton(...addressesAndSizes: number[]): void;
}

interface State {
  /** By column. */
  children: Map<number, number>;
  /** The prefixes that end here. */
  endings: { list: number; length: number }[];
}

const COLUMNS = 64;
const ROW_BYTES = COLUMNS * 4;
const LANES = 4;
const BLOCK_BYTES = 2 ** 15;
const HIT_ROOM = (BLOCK_BYTES / LANES + LONGEST_PREFIX + 1) * 8;

/** In order, the positions where one of a list's prefixes starts. There may be repeats, and a few where none does. */
export type Starts<Key> = (list: Key) => readonly number[];

export class Automaton<Key> {
  readonly #numbers: Map<Key, number>;
  readonly #states: State[] = [{ children: new Map(), endings: [] }];
  readonly #wasm: Exports;
  readonly #bytes: Buffer;
  readonly #words: Int32Array;
  readonly #at: Record<'table' | 'columns' | 'text' | 'hits', number>;

  /** The prefixes are folded, and none is empty or longer than LONGEST_PREFIX. */
  constructor(byKey: ReadonlyMap<Key, readonly string[]>) {
    this.#numbers = new Map([...byKey.keys()].map((key, index) => [key, index]));
    const lists = [...byKey.values()];
    const columns = columnsFor(lists.flat());
    for (const [list, prefixes] of lists.entries())
      for (const prefix of new Set(prefixes)) this.#add(prefix, list, columns);
    const wasm = (this.#wasm = instantiate('scanner') as Exports);
    this.#at = {
      table: wasm.reserve(this.#states.length * ROW_BYTES),
      columns: wasm.reserve(columns.length),
      text: wasm.reserve(BLOCK_BYTES + LONGEST_PREFIX + LANES),
      hits: wasm.reserve(LANES * HIT_ROOM),
    };
    this.#bytes = Buffer.from(wasm.memory.buffer);
    this.#words = new Int32Array(wasm.memory.buffer);
    this.#bytes.set(
      columns.map((column) => column * 4),
      this.#at.columns,
    );
    this.#fillTable();
  }

  has(list: Key): boolean {
    return this.#numbers.has(list);
  }

  /** Finds the prefixes that start in `ranges`, which are in order. */
  scan(text: string, ranges: readonly Range[]): Starts<Key> {
    const starts: (number[] | undefined)[] = [];
    const at = this.#at;
    for (const { start, end } of ranges) {
      // Blocks and lanes run on into the next, so that each prefix lies whole in one of them.
      for (let block = start; block < end; block += BLOCK_BYTES) {
        const length = Math.min(BLOCK_BYTES, end - block);
        this.#bytes.write(text.slice(block, block + length + LONGEST_PREFIX), at.text, 'latin1');
        const stride = Math.ceil(length / LANES);
        this.#wasm.runAutomaton(at.table, at.columns, at.text, stride, stride + LONGEST_PREFIX, at.hits, HIT_ROOM);
        for (let lane = 0; lane < LANES; lane++) this.#collect(at.hits + lane * HIT_ROOM, block, starts);
      }
    }
    return (list) => starts[this.#numbers.get(list)!] ?? [];
  }

  #collect(hits: number, block: number, starts: (number[] | undefined)[]): void {
    const words = this.#words;
    for (let hit = hits >> 2; words[hit + 1] !== 0; hit += 2) {
      const { endings } = this.#states[((words[hit + 1]! - this.#at.table) / ROW_BYTES) | 0]!;
      for (const { list, length } of endings) insertInOrder((starts[list] ??= []), block + words[hit]! + 1 - length);
    }
  }

  #add(prefix: string, list: number, columns: readonly number[]): void {
    let state = this.#states[0]!;
    for (const character of prefix) {
      const column = columns[character.charCodeAt(0)]!;
      if (!state.children.has(column))
        state.children.set(column, this.#states.push({ children: new Map(), endings: [] }) - 1);
      state = this.#states[state.children.get(column)!]!;
    }
    state.endings.push({ list, length: prefix.length });
  }

  // A state's row starts as a copy of that of its longest proper suffix, which is complete since it is nearer the root.
  #fillTable(): void {
    const { table } = this.#at;
    const rows = this.#words.subarray(table >> 2).fill(table, 0, COLUMNS);
    const queue = [{ state: 0, suffix: 0 }];
    for (const { state, suffix } of queue) {
      rows.copyWithin(state * COLUMNS, suffix * COLUMNS, (suffix + 1) * COLUMNS);
      for (const [column, child] of this.#states[state]!.children) {
        const childSuffix = Math.floor((rows[state * COLUMNS + column]! - table) / ROW_BYTES);
        const { endings } = this.#states[child]!;
        endings.push(...this.#states[childSuffix]!.endings);
        rows[state * COLUMNS + column] = table + child * ROW_BYTES + Number(endings.length > 0);
        queue.push({ state: child, suffix: childSuffix });
      }
    }
  }
}

/** The column of each byte. Where there are too many characters, two share one, which only adds a few false starts. */
function columnsFor(prefixes: readonly string[]): number[] {
  const alphabet = [...new Set(prefixes.join(''))].sort();
  return Array.from({ length: 256 }, (_, byte) => {
    const place = alphabet.indexOf(folded(String.fromCharCode(byte)));
    return place < 0 ? 0 : 1 + (place % (COLUMNS - 1));
  });
}

// A long prefix is found after a short one that stands inside it.
function insertInOrder(sorted: number[], value: number): void {
  let place = sorted.push(value) - 1;
  for (; place > 0 && sorted[place - 1]! > value; place--) sorted[place] = sorted[place - 1]!;
  sorted[place] = value;
}
