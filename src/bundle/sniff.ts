export type Compression = 'gzip' | 'xz' | 'zstd';
/** Known only so that the user can be told, instead of having them read as text. */
type Unsupported = 'bzip2' | '7z' | 'RAR';
type Packing = Compression | 'tar' | 'zip' | Unsupported;

/** How much of a file's start `packingOf` needs. */
export const SNIFF_BYTES = 512;

/** Tells how a file is packed from its first `length` bytes. Suffixes lie: `must-gather.tar` is often gzipped. */
export function packingOf(head: Buffer, length = head.length): Packing | undefined {
  if (length >= 2 && head[0] === 0x1f && head[1] === 0x8b) return 'gzip';
  if (length < 4) return undefined;
  const magic = head.readUInt32BE(0);
  if (magic === 0xfd377a58) return 'xz';
  // pzstd starts with a skippable frame.
  if (magic === 0x28b52ffd || magic === 0x502a4d18) return 'zstd';
  if (magic === 0x504b0304 || magic === 0x504b0506) return 'zip';
  if (magic === 0x377abcaf) return '7z';
  if (magic === 0x52617221 && length > 4 && head[4] === 0x1a) return 'RAR';
  if (magic >>> 8 === 0x425a68 && length >= 10 && head.toString('latin1', 4, 10) === '1AY&SY') return 'bzip2';
  return length >= 265 && isTarHeader(head) ? 'tar' : undefined;
}

// `ustar` and then a NUL, or GNU's two spaces and a NUL, so that the word in a text is not taken for it.
function isTarHeader(head: Buffer): boolean {
  return head[257] === 0x75 && head.toString('latin1', 257, 262) === 'ustar' && (head[262] === 0 || head[264] === 0);
}
