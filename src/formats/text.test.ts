import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { decodeText, looksBinary } from './text.ts';

const TEXT = 'node is ready: é 😀\n';

test.each([
  { form: 'UTF-8', bytes: Buffer.from(TEXT) },
  { form: 'UTF-8 with a mark', bytes: Buffer.from(`\ufeff${TEXT}`) },
  { form: 'UTF-16', bytes: Buffer.from(`\ufeff${TEXT}`, 'utf16le') },
  { form: 'UTF-16 without a mark', bytes: Buffer.from(TEXT, 'utf16le') },
  { form: 'big-endian UTF-16', bytes: Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16() },
  { form: 'UTF-16 cut in a unit', bytes: Buffer.from(`\ufeff${TEXT}x`, 'utf16le').subarray(0, -1) },
])('$form is text, and is decoded without being changed', ({ bytes }) => {
  const before = Buffer.from(bytes);
  expect([decodeText(bytes), looksBinary(bytes), bytes]).toEqual([TEXT, false, before]);
});

test.each([
  { what: 'nothing', bytes: Buffer.alloc(0), binary: false },
  { what: 'a coloured log', bytes: Buffer.from('\x1b[36mINFO\x1b[0m ok\n'), binary: false },
  { what: 'Latin-1', bytes: Buffer.from('déjà été réglé\n', 'latin1'), binary: false },
  { what: 'a log with a hole', bytes: Buffer.from(`one\n${'\0'.repeat(900)}two\n`), binary: false },
  { what: 'zeros', bytes: Buffer.alloc(8192), binary: true },
  { what: 'gzip', bytes: gzipSync(TEXT), binary: true },
])('$what looks binary: $binary', ({ bytes, binary }) => {
  expect(looksBinary(bytes)).toBe(binary);
});
