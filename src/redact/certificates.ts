// PEM blocks. A private key is removed. A certificate or signing request lists its holder's names and addresses;
// diagnoses read those and its dates, so it is written anew with stand-ins. Its key, serial number and signature go,
// since public logs of certificates know them.
import { hexOfIpv6, ipv6OfHex } from './addresses/ipv6.ts';
import { removal, type Edit } from './edits.ts';
import type { Sifted } from './sieve.ts';

interface Element {
  tag: number;
  content: Buffer;
}

const CONSTRUCTED = 0x20;
const INTEGER = 0x02;
const OCTET_STRING = 0x04;
const IDENTIFIER = 0x06;
const SEQUENCE = 0x30;
const TIMES = new Set([0x17, 0x18]);
// UTF-8, printable, teletex and IA5 strings; a mail address, DNS name and URI among the alternative names.
const TEXTS = new Set([0x0c, 0x13, 0x14, 0x16, 0x81, 0x82, 0x86]);
const ADDRESS = 0x87;
const DEEPEST = 16;
const MOST_REMEMBERED = 2000;

/** By a certificate's base64: that of its stand-in, or the empty string if it stays as it is. */
export type RewrittenCertificates = Map<string, string>;

/** `body` marks the lines of a PEM block in `text`. One that is cut short or damaged cannot be checked, and goes. */
export function certificateEdits(
  text: string,
  body: readonly Edit[],
  redact: (text: string) => string,
  remembered?: RewrittenCertificates,
): Edit[] {
  const original = body.map(({ start, end }) => text.slice(start, end)).join('');
  const encoded = remembered?.get(original) ?? standInFor(original, redact);
  if (encoded === undefined) return body.map(({ start, end }) => removal(start, end - start));
  // A single line is a slice, which would keep the whole text alive.
  if (remembered && remembered.size < MOST_REMEMBERED && body.length > 1) remembered.set(original, encoded);
  if (encoded === '') return [];
  const cut = (line: number): number => 4 * Math.ceil((encoded.length / 4) * (line / body.length));
  return body.map((line, index) => ({ ...line, text: encoded.slice(cut(index), cut(index + 1)) }));
}

function standInFor(base64: string, redact: (text: string) => string): string | undefined {
  const elements = elementsOf(Buffer.from(base64, 'base64'));
  if (!elements) return undefined;
  let hasChanged = false;
  const noting = (name: string): string => {
    const standIn = redact(name);
    hasChanged ||= standIn !== name;
    return standIn;
  };
  const rewritten = rewriteAll(elements, noting, 0);
  return hasChanged ? rewritten.toString('base64') : '';
}

function elementsOf(der: Buffer): Element[] | undefined {
  const elements: Element[] = [];
  for (let position = 0; position < der.length;) {
    const first = der[position + 1] ?? 0xff;
    const lengthBytes = first < 0x80 ? 0 : first - 0x80;
    const start = position + 2 + lengthBytes;
    if (lengthBytes > 3 || start > der.length) return undefined;
    const end = start + (lengthBytes === 0 ? first : der.readUIntBE(position + 2, lengthBytes));
    if (end > der.length) return undefined;
    elements.push({ tag: der[position]!, content: der.subarray(start, end) });
    position = end;
  }
  return elements;
}

function rewriteAll(elements: Element[], redact: (text: string) => string, depth: number): Buffer {
  return Buffer.concat(
    elements.flatMap((element) => {
      const content = rewrite(element, redact, depth);
      const { length } = content;
      const lengthBytes = length > 0xff ? [0x82, length >> 8, length & 0xff] : [0x81, length];
      return [Buffer.of(element.tag, ...(length < 0x80 ? [length] : lengthBytes)), content];
    }),
  );
}

function rewrite({ tag, content }: Element, redact: (text: string) => string, depth: number): Buffer {
  if (TEXTS.has(tag)) return Buffer.from(redact(content.toString('latin1')), 'latin1');
  if (tag === ADDRESS) return addressStandIn(content, redact);
  const holdsMore = (tag & CONSTRUCTED) !== 0 || (tag === OCTET_STRING && content[0] === SEQUENCE);
  const inner = holdsMore && depth < DEEPEST ? elementsOf(content) : undefined;
  if (inner) return rewriteAll(inner, redact, depth + 1);
  if (tag === IDENTIFIER || TIMES.has(tag) || content.length < 8) return content;
  return tag === INTEGER ? Buffer.of(1) : Buffer.alloc(content.length);
}

function addressStandIn(bytes: Buffer, redact: (text: string) => string): Buffer {
  if (bytes.length === 4) return Buffer.from(redact(bytes.join('.')).split('.').map(Number));
  if (bytes.length !== 16) return Buffer.alloc(bytes.length);
  return Buffer.from(hexOfIpv6(redact(ipv6OfHex(bytes.toString('hex')))), 'hex');
}

export interface PemBlock {
  isPrivate: boolean;
  /** The removal of each line of its body. */
  body: Edit[];
}

const BEGIN = /-----BEGIN ([A-Z\d ]+)-----/g;
// A log puts its own prefix before each line, so the body is taken to be the long runs that follow each other closely.
const NEXT_LINE = /(?:(?!-----)[^]){0,300}?([A-Za-z\d+/]{20,}={0,2})/y;
const SHORT_LAST_LINE =
  /(?:(?!-----)[^]){0,300}?[\s"']([A-Za-z\d+/]{1,19}={0,2})(?:["',]*\r?\n[^\n]{0,200}?| ?)(?=-----END)/dy;

export function pemBlocks({ text, matches }: Sifted): PemBlock[] {
  return matches(BEGIN).map(({ 0: header, 1: label, index }) => ({
    isPrivate: /PRIVATE|SECRET/.test(label!),
    body: bodyAt(text, index + header.length),
  }));
}

function bodyAt(text: string, start: number): Edit[] {
  const body: Edit[] = [];
  NEXT_LINE.lastIndex = start;
  for (let line = NEXT_LINE.exec(text); line; line = NEXT_LINE.exec(text)) {
    body.push(removal(NEXT_LINE.lastIndex - line[1]!.length, line[1]!.length));
  }
  SHORT_LAST_LINE.lastIndex = body.at(-1)?.end ?? start;
  const last = SHORT_LAST_LINE.exec(text)?.indices![1];
  return last ? [...body, removal(last[0], last[1] - last[0])] : body;
}
