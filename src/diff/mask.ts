// Decides when two lines are of the same kind. `lineTemplate` masks words with digits. This file also masks varying
// words that may have none, such as `Tue` or the suffix of `web-xkcdq`.
import { lineTemplate } from '../formats/template.ts';

const MOST_CHARACTERS = 600;
// Kubernetes leaves vowels out of the suffixes that it generates.
const GENERATED = '[bcdfghjklmnpqrstvwxz2456789]';
const GENERATED_SUFFIX = new RegExp(`(?:-${GENERATED}{6,10})?-${GENERATED}{5}$`);
const VARIABLE = new RegExp(
  [
    String.raw`\b[\da-f]{1,4}(?:::?[\da-f]{1,4}){2,}\b`,
    String.raw`\b(?!dead)(?:[a-f]{4}|[a-f]{6,})\b`,
    String.raw`-${GENERATED}{5}(?![a-z\d])`,
    String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b(?=,? +[\dA-Z])`,
    // The slash of `namespace/name`.
    String.raw`/(?=[a-z])(?<=[ "[(=][a-z][a-z-]{2,62}/)`,
  ].join('|'),
  'g',
);
const NAMING_FIELD = /(\b(?:pod|node|host|namespace|container|name|\w{1,20}(?:Name|ID))"?[=:] ?)"[^" ]*"/g;
const OUTCOME = /\b(?:status|code|resp|rc)"?[=: ] ?"?(\d{1,3})\b(?![.:-]\d)/i;

export function withoutColour(text: string): string {
  return text.includes('\x1b') ? text.replace(/\x1b\[[\d;]*m/g, '') : text;
}

export function kindOfMessage(message: string): string {
  const plain = message.slice(0, MOST_CHARACTERS);
  const template = lineTemplate(plain.replace(NAMING_FIELD, '$1"0"').replace(VARIABLE, '0'));
  // An exit status or an HTTP status is the one number that says what happened.
  const outcome = OUTCOME.exec(plain)?.[1];
  return withoutRepeats(template) + (outcome ? ` =${outcome}` : '');
}

/**
 * Masks the names of hosts, pods and namespaces. It is a second step because they are all known only once a side has
 * been read.
 */
export function withoutNames(kind: string, names: ReadonlySet<string>): string {
  if (names.size === 0) return kind;
  const holdsName = (word: string): boolean => names.has(word) || word.split(/[./_]/).some((part) => names.has(part));
  return withoutRepeats(kind.replace(/[\w./-]+/g, (word) => (holdsName(word) ? '#' : word)));
}

/** A list of three addresses and one of four are the same kind of thing. */
function withoutRepeats(template: string): string {
  return template.replace(/#(?:[-:+,;" ]{1,4}#)+/g, '#');
}

/** `web-7d9c5b6f4-x2x9z` and `web-3` both give `web`; `installer-7-worker-1` gives `installer`. */
export function familyOfName(name: string, node?: string): string {
  const own = node && name !== node ? name.replace(`-${node}`, '') : name;
  return own.replace(GENERATED_SUFFIX, '').replace(/[-_.]?(?<![a-z\d])[a-f]*\d[\da-f]*(?![a-z\d])/g, '') || '#';
}
