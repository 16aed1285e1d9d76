import type { Context } from 'hono';
import { parseDuration, parseTime } from '../../formats/time.ts';
import type { LineTime } from '../../logs/clock.ts';
import { UsageError } from '../../model/errors.ts';
import { seconds } from '../../model/time.ts';

export type KnownStamp = LineTime & { time: number };

/** A request's parameters, from its address and its form, in the forms that Loki takes. */
export class LokiParameters {
  readonly #values: URLSearchParams;

  constructor(values: URLSearchParams) {
    this.#values = values;
  }

  static async of({ req }: Context): Promise<LokiParameters> {
    const form = new URLSearchParams(req.method === 'POST' ? await req.text() : '');
    return new LokiParameters(new URLSearchParams([...form, ...new URL(req.url).searchParams]));
  }

  all(name: string): string[] {
    return this.#values.getAll(name).filter(Boolean);
  }

  text(name: string): string | undefined {
    return this.all(name)[0];
  }

  required(name: string): string {
    const text = this.text(name);
    if (text === undefined) throw new UsageError(`the parameter ${name} is missing.`);
    return text;
  }

  count(name: string, most = Number.MAX_SAFE_INTEGER): number | undefined {
    const parse = (text: string): number | undefined =>
      /^\d+$/.test(text) && Number(text) <= most ? Number(text) : undefined;
    return this.#parsed(
      name,
      parse,
      most < Number.MAX_SAFE_INTEGER ? `a whole number up to ${most}` : 'a whole number',
    );
  }

  duration(name: string): number | undefined {
    const parse = (text: string): number | undefined =>
      Math.round(parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ?? 0) || undefined;
    return this.#parsed(name, parse, 'seconds, or a duration such as 30s');
  }

  stamp(name: string): KnownStamp | undefined {
    return this.#parsed(name, parseStamp, 'a time such as 2024-10-24T13:05:00Z, or seconds or nanoseconds since 1970');
  }

  isBackward(): boolean {
    const parse = (text: string): boolean | undefined =>
      /^(?:for|back)ward$/i.test(text) ? /^b/i.test(text) : undefined;
    return this.#parsed('direction', parse, 'forward or backward') ?? true;
  }

  #parsed<Value>(name: string, parse: (text: string) => Value | undefined, expected: string): Value | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined) throw new UsageError(`${name}: expected ${expected}, found ${text}`);
    return value;
  }
}

// Nanoseconds do not fit a double, so they are cut as text.
function parseStamp(text: string): KnownStamp | undefined {
  if (/^\d{11,19}$/.test(text)) return { time: Number(text.slice(0, -6)), nanos: Number(text.slice(-6)) };
  const fraction = (/\.(\d+)/.exec(text)?.[1] ?? '').padEnd(9, '0');
  const time = /^\d{1,10}(?:\.\d*)?$/.test(text)
    ? seconds(parseInt(text)) + Number(fraction.slice(0, 3))
    : parseTime(text);
  return time === undefined ? undefined : { time, nanos: Number(fraction.slice(3, 9)) };
}

export function nanosecondsOf({ time = 0, nanos }: LineTime): string {
  return String(BigInt(time) * 1_000_000n + BigInt(nanos));
}
