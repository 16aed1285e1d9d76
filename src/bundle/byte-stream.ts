import { messageOf } from '../model/errors.ts';

const EMPTY: Buffer = Buffer.alloc(0);

/** Bytes stop before their format says that they should. The message, if any, is the member that was cut. */
export class EndsEarly extends Error {}

/** The archive around these bytes broke off. That is reported once, for the archive. */
export class HolderBroke extends Error {}

/** Bytes that are pulled as they are needed. Reading never throws: a failing source ends, and `failure` says why. */
export class ByteStream {
  failure: Error | undefined;
  #source: AsyncIterator<Buffer> | undefined;
  #held: Buffer;

  constructor(source: AsyncIterable<Buffer> | Buffer) {
    this.#held = Buffer.isBuffer(source) ? source : EMPTY;
    this.#source = Buffer.isBuffer(source) ? undefined : source[Symbol.asyncIterator]();
  }

  /** The next `length` bytes if they are already in memory, which spares a wait. */
  takeHeld(length: number): Buffer | undefined {
    return this.#held.length >= length ? this.#take(length) : undefined;
  }

  /** All that is left, if the stream has nothing more to pull and has not failed. It stays unread. */
  get whole(): Buffer | undefined {
    return this.#source || this.failure ? undefined : this.#held;
  }

  /** At least the next `length` bytes, unless the stream ends first. They stay unread. */
  async peek(length: number): Promise<Buffer> {
    const chunks = this.#held.length > 0 ? [this.#held] : [];
    for (let size = this.#held.length; size < length;) {
      const chunk = await this.#pull();
      if (!chunk) break;
      chunks.push(chunk);
      size += chunk.length;
    }
    this.#held = chunks.length > 1 ? Buffer.concat(chunks) : (chunks[0] ?? EMPTY);
    return this.#held;
  }

  /** The next `length` bytes, or all that are left. */
  async take(length: number): Promise<Buffer> {
    await this.peek(length);
    return this.#take(length);
  }

  /** Whatever comes next, up to `most` bytes; nothing at the end. */
  async next(most = Infinity): Promise<Buffer | undefined> {
    if (this.#held.length === 0) this.#held = (await this.#pull()) ?? EMPTY;
    return this.#held.length > 0 ? this.#take(most) : undefined;
  }

  async read(target: Uint8Array): Promise<number> {
    let filled = 0;
    while (filled < target.length) {
      if (this.#held.length === 0) this.#held = (this.#source && (await this.#pull())) ?? EMPTY;
      if (this.#held.length === 0) break;
      const piece = this.#take(target.length - filled);
      target.set(piece, filled);
      filled += piece.length;
    }
    return filled;
  }

  /** Returns how many bytes there were to skip. */
  async skip(length: number): Promise<number> {
    let skipped = 0;
    while (skipped < length) {
      const piece = await this.next(length - skipped);
      if (!piece) break;
      skipped += piece.length;
    }
    return skipped;
  }

  async *chunks(): AsyncGenerator<Buffer> {
    for (let chunk = await this.next(); chunk; chunk = await this.next()) yield chunk;
  }

  async close(): Promise<void> {
    const source = this.#source;
    this.#source = undefined;
    this.#held = EMPTY;
    await source?.return?.();
  }

  #take(most: number): Buffer {
    const held = this.#held;
    this.#held = most < held.length ? held.subarray(most) : EMPTY;
    return most < held.length ? held.subarray(0, most) : held;
  }

  async #pull(): Promise<Buffer | undefined> {
    try {
      while (this.#source) {
        const result = await this.#source.next();
        if (result.done) break;
        if (result.value.length > 0) return result.value;
      }
    } catch (error) {
      this.failure = error instanceof Error ? error : new Error(messageOf(error));
    }
    this.#source = undefined;
    return undefined;
  }
}
