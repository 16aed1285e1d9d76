import type { Evidence } from '../model/evidence.ts';
import { shorten } from '../model/words.ts';
import { squeeze } from './text-layout.ts';

// The kubelet's or the journal's stamp, then the program's own.
const STAMPS =
  /^(?:\d{4}-\S+Z |\w{3} +\d+ [\d:.]+ (?:\S+ (?=\S+: ))?)?(?:\d{4}-\S+Z\|\d+\||[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" )?/;

/** As much of a citation as fits on a screen's line: the message that matched matters more than what is around it. */
export function excerptOf(
  { text, match: [from, to] = [text.length - 1, text.length] }: Evidence,
  most: number,
): string {
  const stamps = Math.min(STAMPS.exec(text)![0].length, from);
  const spare = most - 2 - (to - from);
  // With no match to go by, or a long one, the end of an error chain is its reason.
  if (text.length - stamps <= most || from === text.length - 1) return squeeze(decoded(text.slice(stamps)), most);
  // A match may start and end inside a word.
  const words = text.slice(text.lastIndexOf(' ', from) + 1, text.indexOf(' ', to) >>> 0);
  if (spare < 0) return squeeze(decoded(words), most);
  const earliest = Math.max(stamps, Math.min(from - Math.floor(spare / 3), text.length - most + 1));
  const start = earliest === stamps ? stamps : Math.min(text.indexOf(' ', earliest) + 1 || from, from);
  return shorten(`${start > stamps ? '…' : ''}${decoded(text.slice(start))}`, most);
}

function decoded(xml: string): string {
  return xml.replace(/&#34;|&quot;/g, '"').replaceAll('&#xA;', ' ');
}
