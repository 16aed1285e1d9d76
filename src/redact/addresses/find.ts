// Finds addresses in each of their spellings, and writes their stand-ins in the same one.
import { isIPv6 } from 'node:net';
import type { Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';
import { isCommonIpv4, type Octets } from './ipv4.ts';
import { isCommonIpv6 } from './ipv6.ts';

/** Gives an address's stand-in, or undefined to leave it. */
export interface AddressVisitor {
  ipv4(octets: Octets, prefix?: number): Octets | undefined;
  ipv6(address: string): string | undefined;
  mac(address: string): string | undefined;
}

// Each starts at its first separator, which is far rarer than a digit, and looks back for the first number.
const DOTTED = /\.(?<=(?<!\d|\d\.)(\d{1,3})\.)(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?!\d)(?=\/(\d\d?)\b|)/g;
const DASHED = /[-_](?<=(?<![\da-z])(\d{1,3})[-_])(\d{1,3})[-_](\d{1,3})[-_](\d{1,3})(?![\da-z])/g;
const COLONS = /:(?:[\da-fA-F]{0,4}:){3}[\da-fA-F:]*|::[\da-fA-F:]*/g;
const PRIVATE = /^(?:10\.|192\.168\.|172\.(?:1[6-9]|2\d|3[01])\.)/;
const MAC = /^(?:[\da-f]{2}:){5}[\da-f]{2}$/;
const COMMON_MAC = /^(?:00:00:00:00:00|ff:ff:ff|01:00:|01:80:c2|33:33:|fe:ff:ff)/;
// OVN and Google Cloud make a MAC address of two fixed bytes and the IPv4 address.
const DERIVED_MAC = /^(?:0a:58|42:01):/;

export function addressEdits(sifted: Sifted, visitor: AddressVisitor): Edit[] {
  const edits: Edit[] = [];
  const collect = (pattern: RegExp, editOf: typeof dottedEdit): void =>
    sifted.visit(pattern, (match) => {
      const edit = editOf(match, sifted.text, visitor);
      if (edit) edits.push(edit);
    });
  collect(DOTTED, dottedEdit);
  collect(DASHED, dashedEdit);
  collect(COLONS, colonEdit);
  return edits;
}

function quadAt(match: RegExpExecArray): { octets: Octets; start: number; end: number } | undefined {
  const octets: Octets = [Number(match[1]), Number(match[2]), Number(match[3]), Number(match[4])];
  // A number with a leading zero is part of a date or a version.
  if (octets.some((octet, index) => octet > 255 || (match[index + 1]!.length > 1 && match[index + 1]![0] === '0')))
    return undefined;
  return { octets, start: match.index - match[1]!.length, end: match.index + match[0].length };
}

function ipv4StandIn(octets: Octets, visitor: AddressVisitor, prefix?: number): Octets | undefined {
  return isCommonIpv4(octets, prefix) ? undefined : visitor.ipv4(octets, prefix);
}

function dottedEdit(match: RegExpExecArray, text: string, visitor: AddressVisitor): Edit | undefined {
  const quad = quadAt(match);
  if (!quad) return undefined;
  const { octets, start, end } = quad;
  if (text.startsWith('.in-addr.arpa', end)) {
    const reversed = ipv4StandIn(octets.toReversed() as Octets, visitor);
    return reversed && { start, end, text: reversed.toReversed().join('.') };
  }
  const isVersion = (): boolean =>
    /(?:\bv|version\W{0,4})$/i.test(text.slice(Math.max(start - 11, 0), start)) ||
    /^(?:\.\d+\.\d|[-.]\d*\.?el\d)/.test(text.slice(end, end + 10));
  if (!PRIVATE.test(text.slice(start, end)) && isVersion()) return undefined;
  const standIn = ipv4StandIn(octets, visitor, match[5] === undefined ? undefined : Number(match[5]));
  return standIn && { start, end, text: standIn.join('.') };
}

/** `ip-10-0-1-2`, `ec2-3-4-5-6`, `10-128-0-5.shop.pod`, and `ip_10_0_1_2` in etcd's variables. */
function dashedEdit(match: RegExpExecArray, text: string, visitor: AddressVisitor): Edit | undefined {
  const quad = quadAt(match);
  if (!quad) return undefined;
  const { octets, start, end } = quad;
  const before = text.slice(Math.max(start - 5, 0), start);
  const isAddress = /(?:ip|ec2)[-_]$/i.test(before) || (PRIVATE.test(octets.join('.')) && !/\d{4}[-_]$/.test(before));
  const standIn = isAddress ? ipv4StandIn(octets, visitor) : undefined;
  return standIn && { start, end, text: standIn.join(match[0][0]) };
}

function colonEdit(match: RegExpExecArray, text: string, visitor: AddressVisitor): Edit | undefined {
  let start = match.index;
  while (start > 0 && match.index - start < 5 && /[\da-z]/i.test(text[start - 1]!)) start--;
  const end = match.index + match[0].length;
  // A label may stand right before it, as in `addr:fd00::1`, and a colon or a port right after it.
  const whole = text.slice(start, end).toLowerCase();
  for (const skipped of [0, match.index + 1 - start]) {
    const rest = whole.slice(skipped);
    for (const address of [rest, rest.replace(/:\d*$/, '')]) {
      const isMac =
        MAC.test(address) &&
        !/^:[\da-f]{2}$/.test(rest.slice(address.length)) &&
        !/^[\da-f]{2}:$/.test(whole.slice(0, skipped));
      if (!isMac && !isRoutableIpv6(address)) continue;
      const standIn = isMac ? macStandIn(address, visitor) : ipv6StandIn(address, visitor);
      return standIn ? { start: start + skipped, end: start + skipped + address.length, text: standIn } : undefined;
    }
  }
  return undefined;
}

// Only the ranges that are handed out, so that `std::bad` and a row of numbers are left alone.
function isRoutableIpv6(address: string): boolean {
  return /^(?:[23][\da-f]{3}|f[c-f][\da-f]{2}):/.test(address) && isIPv6(address);
}

function ipv6StandIn(address: string, visitor: AddressVisitor): string | undefined {
  return isCommonIpv6(address) ? undefined : visitor.ipv6(address);
}

function macStandIn(address: string, visitor: AddressVisitor): string | undefined {
  if (COMMON_MAC.test(address)) return undefined;
  if (!DERIVED_MAC.test(address)) return visitor.mac(address);
  const octets = ipv4StandIn([...Buffer.from(address.slice(6).replaceAll(':', ''), 'hex')] as Octets, visitor);
  return octets && address.slice(0, 6) + asMacBytes(octets);
}

export function asMacBytes(bytes: readonly number[]): string {
  return bytes.map((byte) => byte.toString(16).padStart(2, '0')).join(':');
}
