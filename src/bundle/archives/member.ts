import type { ByteStream } from '../byte-stream.ts';

/** A file or link in an archive. Its content can be read until the next member is asked for. */
export type Member =
  | { type: 'file'; name: string; size: number | undefined; open(): ByteStream }
  | { type: 'symlink' | 'hardlink'; name: string; target: string }
  | { type: 'unreadable'; name: string; reason: string };

/** A member's name as a relative path that stays inside: without `.`, `..`, a drive or a leading slash. */
export function safeName(name: string): string {
  if (!/(?:^|\/)\.{0,2}(?:\/|$)|[\\:\0]/.test(name)) return name;
  return name
    .replace(/^[a-z]:(?=[\\/])/i, '')
    .replaceAll('\0', '')
    .split(/[\\/]/)
    .filter((part) => part !== '' && part !== '.' && part !== '..')
    .join('/');
}
