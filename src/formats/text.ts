import { isAscii } from 'node:buffer';

const SAMPLE_BYTES = 4096;

/** UTF-8, or UTF-16 as PowerShell's `>` writes it, without the byte order mark. Invalid bytes become U+FFFD. */
export function decodeText(buffer: Buffer): string {
  const order = utf16Order(buffer);
  if (order === undefined) return isAscii(buffer) ? buffer.toString('latin1') : withoutBom(buffer.toString());
  const units = buffer.subarray(0, buffer.length - (buffer.length % 2));
  return withoutBom((order === 'little' ? units : Buffer.from(units).swap16()).toString('utf16le'));
}

/** For readers that take either bytes or text. */
export function textOf(content: Buffer | string): string {
  return typeof content === 'string' ? withoutBom(content) : decodeText(content);
}

/** Judged by the start. A stray control character or a run of NULs, as a crash leaves in a log, is still text. */
export function looksBinary(buffer: Buffer): boolean {
  const sample = buffer.subarray(0, SAMPLE_BYTES);
  const text = decodeText(sample).replace(/\0{16,}/g, '');
  if (text === '') return sample.length >= 16;
  const controls = text.match(/[\0-\x06\x0e-\x1a\x1c-\x1f]/g)?.length ?? 0;
  const invalid = text.match(/\ufffd/g)?.length ?? 0;
  return controls > 1 && controls + invalid > text.length / 20;
}

function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

function utf16Order(buffer: Buffer): 'little' | 'big' | undefined {
  if (buffer[0] === 0xff && buffer[1] === 0xfe) return 'little';
  if (buffer[0] === 0xfe && buffer[1] === 0xff) return 'big';
  if (buffer[0] !== 0 && buffer[1] !== 0) return undefined;
  // Without a mark, ASCII letters between NULs give it away.
  const head = buffer.toString('latin1', 0, 16);
  if (/^(?:[\t\n\r -~]\0){8}/.test(head)) return 'little';
  return /^(?:\0[\t\n\r -~]){8}/.test(head) ? 'big' : undefined;
}
