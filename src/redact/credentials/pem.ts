import { removal, type Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';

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
