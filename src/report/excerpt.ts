// Which citations a short report shows, and how much of each.
import type { Evidence } from '../model/evidence.ts';
import type { Finding } from '../model/report.ts';

// The kubelet's or the journal's stamp, then the program's own; or the key of a message in YAML or JSON.
const PREAMBLE =
  /^(?:"?message"?: ["']?|(?:\d{4}-\S+Z |\w{3} +\d+ [\d:.]+ (?:\S+ (?=\S+: ))?)?(?:\d{4}-\S+Z\|\d+\||[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |time="[^"]*" )?)/;
// These show only where an object or a list stands.
const SAYS_NOTHING = /^(?:- )?"?(?:apiVersion|items|kind)"?:/;
const NAME = /^(?:- )?"?name"?: "?([^"]+)"?,?$/;
const ESCAPES: Record<string, string> = { '\\"': '"', '&#34;': '"', '&quot;': '"', '&#39;': "'", '&#xA;': ' ' };
const SHORTEST_MESSAGE = 25;

/** A finding's citations, less those that add nothing to its own words or to an earlier one. One is always left. */
export function tellingEvidence({ evidence, title, explanation }: Finding): Evidence[] {
  const seen = new Set<string>();
  const telling = evidence.filter((each) => {
    const { text, match } = each;
    const name = NAME.exec(text)?.[1];
    if (SAYS_NOTHING.test(text) || (name && title.includes(name))) return false;
    // Two citations of one log message differ only in their numbers, so one is dropped. Two values of a field, such as
    // `replicas: 3` and `replicas: 0`, are both kept.
    const gist = match
      ? text
          .slice(...match)
          .replace(/0x[\da-f]+|[^a-z]/gi, '')
          .slice(0, 80)
      : messageOf(each);
    const isRepeat =
      seen.has(gist) ||
      (seen.size > 0 && (repeatsTitle(each, title) || explanation.includes(messageOf(each).replace(/'$/, ''))));
    seen.add(gist);
    return !isRepeat;
  });
  return telling.length > 0 ? telling : evidence.slice(0, 1);
}

export function repeatsTitle(evidence: Evidence, title: string): boolean {
  const message = messageOf(evidence).replace(/^error: /i, '');
  return message.length >= SHORTEST_MESSAGE && title.includes(message);
}

function messageOf({ text }: Evidence): string {
  const preamble = PREAMBLE.exec(text)![0];
  const message = text.slice(preamble.length);
  return decoded(preamble.startsWith('"message') ? message.replace(/",?$/, '') : message);
}

/** At most `most` characters of a citation, cut between words. The match and the end of an error chain matter most. */
export function excerptOf(evidence: Evidence, most: number): string {
  const message = messageOf(evidence);
  if (message.length <= most) return message;
  const matched = evidence.match ? decoded(evidence.text.slice(...evidence.match)) : '';
  const found = matched ? message.indexOf(matched) : -1;
  if (found < 0) return bothEnds(message, most);
  // A match may start and end inside a word.
  const [from, to] = [wordStart(message, found), wordEnd(message, found + matched.length)];
  const spare = most - 2 - (to - from);
  if (spare < 0) {
    const end = message.length - to < most / 4 ? message.length : to;
    return `${from > 0 ? '…' : ''}${bothEnds(message.slice(from, end), most - 1)}`;
  }
  const earliest = Math.min(from - Math.floor(spare / 3), message.length - most + 2);
  const start = earliest <= 0 ? 0 : Math.min(wordEnd(message, earliest) + 1, from);
  const end =
    start + most - 2 >= message.length ? message.length : Math.max(wordStart(message, start + most - 2) - 1, to);
  return `${start > 0 ? '…' : ''}${message.slice(start, end)}${end < message.length ? '…' : ''}`;
}

/** The start, where the program and its task are named, and more of the end, where the innermost reason is. */
function bothEnds(text: string, most: number): string {
  if (text.length <= most) return text;
  const headRoom = Math.floor(most * 0.35);
  const head = text.slice(0, wordStart(text, headRoom) || headRoom).trimEnd();
  const tailFrom = text.length - (most - head.length - 3);
  const tail = text.slice(wordEnd(text, tailFrom) + 1) || text.slice(tailFrom);
  return `${head} … ${tail}`;
}

function wordStart(text: string, at: number): number {
  return text.lastIndexOf(' ', at) + 1;
}

function wordEnd(text: string, at: number): number {
  const space = text.indexOf(' ', at);
  return space < 0 ? text.length : space;
}

function decoded(text: string): string {
  return text.replace(/\\"|&(?:#34|quot|#39|#xA);/g, (escape) => ESCAPES[escape]!);
}
