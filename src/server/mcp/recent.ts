/** Keeps the results that were last used. A failure is not kept. One key must always stand for one type of result. */
export class Recent<Kept = unknown> {
  readonly #kept = new Map<string, Kept>();

  constructor(
    private readonly most: number,
    private readonly onDrop?: (result: Kept) => void,
  ) {}

  async get<Result extends Kept>(key: unknown, compute: () => Promise<Result>): Promise<Result> {
    const name = JSON.stringify(key);
    const result = (this.#kept.get(name) as Result | undefined) ?? (await compute());
    this.#kept.delete(name);
    this.#kept.set(name, result);
    for (const [oldest, dropped] of this.#kept) {
      if (this.#kept.size <= this.most) break;
      this.#kept.delete(oldest);
      this.onDrop?.(dropped);
    }
    return result;
  }
}
