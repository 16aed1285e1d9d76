import { ByteStream, HolderBroke } from '../byte-stream.ts';

/** The bytes of one member, within its archive's stream. */
export interface Body {
  open(): ByteStream;
  /** Moves past what is left. False if the archive ends first. */
  finish(): Promise<boolean>;
}

export class SizedBody implements Body {
  readonly #archive: ByteStream;
  #left: number;

  constructor(archive: ByteStream, size: number) {
    this.#archive = archive;
    this.#left = size;
  }

  open(): ByteStream {
    const whole = this.#archive.takeHeld(this.#left);
    if (whole) this.#left = 0;
    return new ByteStream(whole ?? this.#chunks());
  }

  get isFinished(): boolean {
    return this.#left === 0;
  }

  async finish(): Promise<boolean> {
    this.#left -= await this.#archive.skip(this.#left);
    return this.isFinished;
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    while (this.#left > 0) {
      const chunk = await this.#archive.next(this.#left);
      if (!chunk) throw new HolderBroke();
      this.#left -= chunk.length;
      yield chunk;
    }
  }
}
