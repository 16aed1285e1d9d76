// Go's `printf`. JSON does not tell integers from floats, so a whole number serves as either.
import { UsageError } from '../model/errors.ts';
import { isObject } from '../model/json.ts';
import { goText, membersOf, type GoValue } from './go-values.ts';

/** No template needs more padding, and much more would fill the memory. */
export const MOST_PADDING = 10_000;
const MOST_DECIMALS = 99;
const RADIXES: Record<string, { radix: number; prefix: string }> = {
  b: { radix: 2, prefix: '0b' },
  o: { radix: 8, prefix: '0' },
  x: { radix: 16, prefix: '0x' },
};

interface Directive {
  flags: string;
  width: number;
  precision?: number;
  verb: string;
}

export function printf(...[format, ...values]: GoValue[]): string {
  return goText(format).replace(/%([-+# 0]*)(\d*)(?:\.(\d+))?(.|$)/gs, (_, ...groups: (string | undefined)[]) => {
    const [flags = '', width, precision, verb] = groups;
    if (!verb || verb === '%') return '%';
    if (!'qsvdtgfeEboxX'.includes(verb)) throw new UsageError(`printf: %${verb} is not supported.`);
    return formatValue(values.length > 0 ? values.shift() : '', {
      flags,
      width: Math.min(Number(width), MOST_PADDING),
      precision: precision ? Math.min(Number(precision), MOST_PADDING) : undefined,
      verb,
    });
  });
}

function formatValue(value: GoValue, directive: Directive): string {
  const { verb, precision } = directive;
  if (verb === 'f') return formatNumber(Number(value) || 0, directive);
  if (verb === 'd' && Number.isSafeInteger(value)) return formatNumber(Number(value), directive);
  if ('qsvdtg'.includes(verb)) {
    const text = goText(value).slice(0, precision);
    return pad(verb === 'q' ? JSON.stringify(text) : text, directive);
  }
  const format = (each: GoValue): string => formatValue(each, directive);
  if (value === undefined || value === null) return `%!${verb}(<nil>)`;
  if (Array.isArray(value)) return `[${value.map(format).join(' ')}]`;
  if (isObject(value)) {
    const entries = membersOf(value).map(([key, each]) => `${format(key)}:${format(each)}`);
    return `map[${entries.join(' ')}]`;
  }
  if (typeof value === 'number' && (Number.isInteger(value) || !'bo'.includes(verb)))
    return formatNumber(value, directive);
  if (typeof value === 'string' && 'xX'.includes(verb)) return pad(hexBytes(value, directive), directive);
  const type = { string: 'string', number: 'float64' }[typeof value as string] ?? 'bool';
  return `%!${verb}(${type}=${goText(value)})`;
}

function pad(text: string, { flags, width }: Directive): string {
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width, flags.includes('0') ? '0' : ' ');
}

function hexBytes(text: string, { flags, precision, verb }: Directive): string {
  const bytes = Buffer.from(text).subarray(0, precision).toString('hex');
  const groups = bytes.match(flags.includes(' ') ? /../g : /.+/g) ?? [];
  const hex = groups.map((group) => (flags.includes('#') ? `0x${group}` : group)).join(' ');
  return verb === 'X' ? hex.toUpperCase() : hex;
}

function formatNumber(value: number, directive: Directive): string {
  const { flags, width, precision } = directive;
  const verb = directive.verb.toLowerCase();
  const sign = value < 0 ? '-' : (['+', ' '].find((flag) => flags.includes(flag)) ?? '');
  const size = Math.abs(value);
  // Zeros go between the sign and the digits.
  const filled = flags.includes('0') && !flags.includes('-') ? width - sign.length : 0;
  const digits =
    Number.isInteger(size) && !'ef'.includes(verb)
      ? integerDigits(size, verb, precision ?? Math.max(filled, 1), flags.includes('#'))
      : floatDigits(size, verb, precision).padStart(filled, '0');
  const text = sign + (verb === directive.verb ? digits : digits.toUpperCase());
  return flags.includes('-') ? text.padEnd(width) : text.padStart(width);
}

function integerDigits(size: number, verb: string, fewest: number, isPrefixed: boolean): string {
  const { radix = 10, prefix = '' } = RADIXES[verb] ?? {};
  const digits = (size === 0 ? '' : BigInt(size).toString(radix)).padStart(fewest, '0');
  return isPrefixed && !(verb === 'o' && digits.startsWith('0')) ? prefix + digits : digits;
}

function floatDigits(size: number, verb: string, precision: number | undefined): string {
  if (!Number.isFinite(size)) return Number.isNaN(size) ? 'NaN' : 'Inf';
  const decimals = Math.min(precision ?? 6, MOST_DECIMALS);
  if (verb === 'f') return roundedToEven((places) => size.toFixed(places), decimals);
  const text =
    verb === 'e' ? roundedToEven((places) => size.toExponential(places), decimals) : hexFloat(size, precision);
  return text.replace(/(?<=[+-])\d$/, '0$&');
}

/** JavaScript rounds an exact half up, and Go to the even digit: 1.25 is 1.2. */
function roundedToEven(print: (places: number) => string, places: number): string {
  const half = new RegExp(String.raw`^(\d+\.\d{${places}})50*(e.*)?$`).exec(print(MOST_DECIMALS + 1));
  const kept = half?.[1]!.replace(/\.$/, '') ?? '';
  return /[02468]$/.test(kept) ? kept + (half![2] ?? '') : print(places);
}

/** 1.5 is `0x1.8p+0`. */
function hexFloat(size: number, precision: number | undefined): string {
  let exponent = Math.floor(Math.log2(size));
  if (2 ** exponent > size) exponent--;
  const scale = 16 ** Math.min(precision ?? 13, 13);
  const exact = (size / 2 ** exponent) * scale;
  const mantissa = (exact % 2 === 0.5 ? Math.floor(exact) : Math.round(exact)) / scale;
  const fraction = mantissa
    .toString(16)
    .slice(2)
    .padEnd(precision ?? 0, '0');
  return `0x1${fraction && '.'}${fraction}p${(exponent + Number(mantissa === 2)).toString().replace(/^\d/, '+$&')}`;
}
