import { createHash } from 'node:crypto';

/** The choices that a seed decides: addresses, names, victims and orders. */
export class Random {
  private draws = 0;
  private readonly seed: number;

  constructor(seed: number) {
    this.seed = seed;
  }

  hex(digits: number): string {
    return createHash('sha256')
      .update(`${this.seed}/${this.draws++}`)
      .digest('hex')
      .slice(0, digits);
  }

  below(limit: number): number {
    return Number.parseInt(this.hex(8), 16) % limit;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }

  shuffle<T>(items: readonly T[]): T[] {
    const keyed = items.map((item) => ({ item, key: this.below(2 ** 32) }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}
