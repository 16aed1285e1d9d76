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

/** Judged by the start. A stray control character or NULs, as a crash leaves in a log, are still text. */
export function looksBinary(buffer: Buffer): boolean {
  const start = buffer[0] === 0 && buffer[1] === 0 ? buffer.findIndex((byte) => byte !== 0) : 0;
  if (start < 0) return buffer.length >= 16;
  const text = decodeText(buffer.subarray(start, start + SAMPLE_BYTES)).replaceAll('\0', '');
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

/** Colour codes and other terminal controls; and NULs, which also part the letters of UTF-16 appended to other text. */
export const CONTROLS = String.raw`\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\)|[(=>]B?)|\0+`;
const CONTROLS_PATTERN = new RegExp(CONTROLS, 'g');

export function withoutControls(text: string): string {
  if (!text.includes('\x1b') && !text.includes('\0')) return text;
  return text.replaceAll('\0', '').replace(CONTROLS_PATTERN, '');
}
