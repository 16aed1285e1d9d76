// The `tar` package decodes every field of a header into strings, which took a third of the time of reading a gather.
export const BLOCK = 512;

export interface TarHeader {
  /** The type flag, such as `0` for a file and `5` for a folder. */
  type: string;
  name: string;
  size: number;
  /** Set for links. */
  target: string;
}

const CHECKSUM = { start: 148, end: 156 };

/** A block's header; `blank` for the zeros that close an archive, and nothing if its checksum is wrong. */
export function decodeHeader(block: Buffer): TarHeader | 'blank' | undefined {
  let sum = 0;
  for (let at = 0; at < BLOCK; at++) sum += block[at]!;
  if (sum === 0) return 'blank';
  for (let at = CHECKSUM.start; at < CHECKSUM.end; at++) sum += 0x20 - block[at]!;
  if (sum !== numberAt(block, CHECKSUM.start, CHECKSUM.end)) return undefined;

  const type = String.fromCharCode(block[156] || 0x30);
  // GNU's variant, marked by a space after `ustar`, keeps times where POSIX has the front of a long name.
  const front = block[262] === 0 && block[345] !== 0 ? `${textAt(block, 345, 500)}/` : '';
  const target = block[157] === 0 ? '' : textAt(block, 157, 257);
  return { type, name: front + textAt(block, 0, 100), size: numberAt(block, 124, 136), target };
}

export function textAt(bytes: Buffer, start: number, limit: number): string {
  let end = start;
  while (end < limit && bytes[end] !== 0) end++;
  return bytes.toString('utf8', start, end);
}

// Octal digits, or base 256 after a marker byte for sizes from 8 GiB.
function numberAt(block: Buffer, start: number, end: number): number {
  const isBinary = block[start] === 0x80;
  let value = 0;
  for (let at = isBinary ? start + 1 : start; at < end; at++) {
    const byte = block[at]!;
    if (isBinary) value = value * 256 + byte;
    else if (byte >= 0x30 && byte <= 0x37) value = value * 8 + byte - 0x30;
    else if (byte !== 0 && byte !== 0x20) return NaN;
  }
  return value;
}
