// Each /16 in use, or wider network that the input names, moves to a place of its own kind that the input does not use.
import { compact } from './compact.ts';

export type Octets = [number, number, number, number];

// The same in every cluster, and diagnoses know them: unspecified, loopback, link-local, multicast, masks, OVN's own
// networks, the usual service networks and public resolvers.
const WELL_KNOWN =
  /^(?:0\.|127\.|169\.254\.|2(?:2[4-9]|3\d|55)\.|100\.(?:6[45]|88)\.|172\.3[01]\.|10\.(?:9[6-9]|10\d|11[01]|43)\.|10\.233\.[0-5]?\d\.|10\.152\.183\.|172\.2[01]\.0\.10?$|8\.8\.[48]\.[48]$|1\.1\.1\.1$|168\.63\.129\.16$)/;

// A block is the first two octets of an address, as one number.
const block = (first: number, second: number): number => first * 256 + second;
const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, n) => from + n);
const TEN = range(block(10, 0), block(10, 255));
const PRIVATE_RANGES = [
  TEN,
  range(block(172, 16), block(172, 31)),
  range(block(100, 64), block(100, 127)),
  [block(192, 168)],
];
const RESERVED = range(block(240, 0), block(254, 255));
const NARROWEST_KEPT_PREFIX = 11;

/** Whether an address, or the network of that prefix length, is the same everywhere and so says nothing. */
export function isCommonIpv4(octets: Octets, prefix = 32): boolean {
  const text = octets.join('.');
  if (WELL_KNOWN.test(text) || (text === '172.16.0.0' && prefix === 12)) return true;
  return (
    prefix <= NARROWEST_KEPT_PREFIX && (block(octets[0], octets[1]) % 2 ** (16 - prefix)) + octets[2] + octets[3] === 0
  );
}

export class Ipv4Plan {
  readonly #thirdOctets = new Map<number, Set<number>>();
  /** The size in blocks of each network wider than one, by its first block. */
  readonly #wide = new Map<number, number>();
  #moves: Map<number, { to: number; thirdOctets: Map<bigint, bigint> }> | undefined;

  add([first, second, third]: Octets, prefix = 32): void {
    const home = block(first, second);
    this.#thirdOctets.set(home, (this.#thirdOctets.get(home) ?? new Set<number>()).add(third));
    if (prefix >= 16 || prefix <= NARROWEST_KEPT_PREFIX) return;
    const size = 2 ** (16 - prefix);
    const start = home - (home % size);
    this.#wide.set(start, Math.max(size, this.#wide.get(start) ?? 0));
  }

  /** Undefined for an address that was never added. */
  standIn([first, second, third, fourth]: Octets): Octets | undefined {
    const move = (this.#moves ??= this.#plan()).get(block(first, second));
    const newThird = move?.thirdOctets.get(BigInt(third));
    return move && newThird !== undefined ? [move.to >> 8, move.to & 255, Number(newThird), fourth] : undefined;
  }

  #plan(): Map<number, { to: number; thirdOctets: Map<bigint, bigint> }> {
    const homes = [...this.#thirdOctets.keys()].sort((a, b) => a - b);
    const places = new Places(new Set(homes));
    const newStarts = new Map<number, number>();
    return new Map(
      homes.map((home) => {
        const size = [16, 8, 4, 2].find((each) => this.#wide.get(home - (home % each)) === each) ?? 1;
        const start = home - (home % size);
        if (!newStarts.has(start)) newStarts.set(start, places.take(start, size));
        const thirdOctets = compact([...this.#thirdOctets.get(home)!].map(BigInt), 8);
        return [home, { to: newStarts.get(start)! + (home % size), thirdOctets }];
      }),
    );
  }
}

class Places {
  readonly #taken = new Set([block(10, 0), block(10, 152), block(10, 233), block(172, 20), block(172, 21)]);
  readonly #private = new Set(PRIVATE_RANGES.flat());
  #nextPublic = block(11, 0);

  constructor(private readonly inUse: ReadonlySet<number>) {}

  take(original: number, size: number): number {
    const own = PRIVATE_RANGES.find((blocks) => blocks.includes(original));
    const fits = (start: number): boolean => start % size === 0 && range(start, start + size - 1).every(this.#isFree);
    const start = (own && (own.find(fits) ?? TEN.find(fits))) ?? RESERVED.find(fits) ?? this.#anyPublic(size);
    for (const each of range(start, start + size - 1)) this.#taken.add(each);
    return start;
  }

  readonly #isFree = (each: number): boolean => !this.#taken.has(each) && !this.inUse.has(each) && !isWellKnown(each);

  // Only a log of visitors from all over the internet gets here. Its stand-ins may be addresses that it also holds.
  #anyPublic(size: number): number {
    const isUsable = (each: number): boolean => !this.#private.has(each) && !isWellKnown(each);
    let start = Math.ceil(this.#nextPublic / size) * size;
    while (!range(start, start + size - 1).every(isUsable)) start = (start + size) % block(224, 0);
    this.#nextPublic = start + size;
    return start;
  }
}

function isWellKnown(each: number): boolean {
  return WELL_KNOWN.test(`${each >> 8}.${each & 255}.255.255`);
}
