import type { ByteStream } from '../byte-stream.ts';

/** One thing in an archive. A file can be read until the next member is asked for. */
export type ArchiveMember =
  | { type: 'file'; name: string; size: number | undefined; open(): ByteStream }
  | { type: 'folder'; name: string }
  | ArchiveLink
  | { type: 'unreadable'; name: string; reason: string };

export interface ArchiveLink {
  type: 'symlink' | 'hardlink';
  name: string;
  target: string;
}

/** A member's name as a relative path that stays inside: without `.`, `..` or a leading slash. */
export function safeName(name: string): string {
  const plain = name.startsWith('./') ? name.slice(2) : name;
  if (!/^[./]|\/[./]|\/$|\0/.test(plain)) return plain;
  return plain
    .replaceAll('\0', '')
    .split('/')
    .filter((part) => part !== '' && part !== '.' && part !== '..')
    .join('/');
}
