// Each /32 in use gets a new number, unique-local or global as it was. The rest is compacted but for the last byte.
import { compact } from './compact.ts';

// Loopback and mapped IPv4, multicast, the default service network, and OVN's own networks.
const WELL_KNOWN = /^(?:::|0{1,4}:|ff[\da-f]{2}:|fd02:|fd69:|fd9[78]:|f[cde][08]0::$)/i;
const MIDDLE_BITS = 88;
const LINK_LOCAL = 0xfe80_0000;
const FIRST_UNIQUE_LOCAL = 0xfdff_0001;
const FIRST_GLOBAL = 0x3fff_0001;

export function isCommonIpv6(address: string): boolean {
  return WELL_KNOWN.test(address);
}

export class Ipv6Plan {
  readonly #middles = new Map<number, Set<bigint>>();
  #moves: Map<number, { to: number; middles: Map<bigint, bigint> }> | undefined;

  add(address: string): void {
    const { top, middle } = partsOf(address);
    this.#middles.set(top, (this.#middles.get(top) ?? new Set<bigint>()).add(middle));
  }

  /** Undefined for an address that was never added. */
  standIn(address: string): string | undefined {
    const { top, middle, last } = partsOf(address);
    const move = (this.#moves ??= this.#plan()).get(top);
    const newMiddle = move?.middles.get(middle);
    if (!move || newMiddle === undefined) return undefined;
    return ipv6OfHex(((BigInt(move.to) << 96n) | (newMiddle << 8n) | last).toString(16));
  }

  #plan(): Map<number, { to: number; middles: Map<bigint, bigint> }> {
    const next = { local: FIRST_UNIQUE_LOCAL, global: FIRST_GLOBAL };
    const placeOf = (top: number): number => {
      if (top === LINK_LOCAL) return top;
      const kind = top >>> 25 === 0xfc >> 1 ? 'local' : 'global';
      while (this.#middles.has(next[kind])) next[kind]++;
      return next[kind]++;
    };
    const inOrder = [...this.#middles].sort(([a], [b]) => a - b);
    return new Map(
      inOrder.map(([top, middles]) => [top, { to: placeOf(top), middles: compact(middles, MIDDLE_BITS) }]),
    );
  }
}

function partsOf(address: string): { top: number; middle: bigint; last: bigint } {
  const value = BigInt(`0x${hexOfIpv6(address)}`);
  return { top: Number(value >> 96n), middle: BigInt.asUintN(MIDDLE_BITS, value >> 8n), last: value & 255n };
}

/** All 32 digits. */
export function hexOfIpv6(address: string): string {
  const [head = [], tail = []] = address.split('::').map((half) => (half ? half.split(':') : []));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return groups.map((group) => group.padStart(4, '0')).join('');
}

/** In its shortest form, which the URL parser knows. */
export function ipv6OfHex(digits: string): string {
  return new URL(`http://[${digits.match(/.{4}/g)!.join(':')}]`).hostname.slice(1, -1);
}
