/**
 * New values for numbers of `width` bits. Two results share as many leading bits as their originals did, so subnets
 * hold. A bit that tells no two of the values apart becomes 0 for good: 0110 and 0111 become 0100 and 0101.
 */
export function compact(values: Iterable<bigint>, width: number): Map<bigint, bigint> {
  const results = new Map<bigint, bigint>();
  const split = (group: bigint[], bit: bigint, prefix: bigint): void => {
    if (group.length === 1) return void results.set(group[0]!, prefix);
    const low = group.filter((value) => (value & bit) === 0n);
    if (low.length === 0 || low.length === group.length) return split(group, bit >> 1n, prefix);
    split(low, bit >> 1n, prefix);
    split(
      group.filter((value) => (value & bit) !== 0n),
      bit >> 1n,
      prefix | bit,
    );
  };
  // With 0 among them nothing else becomes 0, so no address comes to look like its network's first.
  split([...new Set([0n, ...values])], 1n << BigInt(width - 1), 0n);
  return results;
}
