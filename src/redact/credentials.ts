// A report never quotes a credential, whether or not it is redacted.
import { credentialsBySyntax, selfEvidentCredentials } from './credentials/shapes.ts';
import { REMOVED } from './edits.ts';
import { findEdits, ONLY_CREDENTIALS } from './search.ts';

// A report's texts are cut short, so `https://bob:hunt…` has lost the `@` that the rules go by. Each match ends where
// the credential starts.
const CUT_SHORT = [
  /:\/\/[^\s/:@"'[]*:(?=(?!\d*(?:[…:;,.)\]]|$))[^\s/@"']+(?:…|$))/,
  /proxy=(?:\w+:\/\/)?[^\s/:]+:(?=(?!\/\/|\d*(?:[…,\s]|$))[^\s@]+…)/i,
  /\b(?:Bearer|Basic) (?=[\w+/.~-]+…)/,
  /(?:passw(?:or)?d|secret|token|key|auth)\\*["']?(?:=|: ?\\*["'])\\*["']?(?![a-z\d]+[-/][a-z\d/.-]*…)(?=[^\s"'\\…]+…)/i,
  /(?=\$(?:2[abxy]|apr1|[56y])\$[\w./$=]*…)/,
  /sha256~(?=(?!REDACTED)[\w-]+(?:…|$))/,
  /(?=\beyJ[\w-]{8}|\b(?:eyJ|A[KS]IA|AIza|gh[pousr]_|glpat-|xox[abprs]-)[\w-]+…)/,
  /(?=-----BEGIN[ A-Z]*PRIVATE KEY)/,
  // An entry of a Secret, cited without its indentation.
  /^[\w.-]+: (?=[A-Za-z\d+/]{10,}==?$)/,
  // A variable's value, whose name is on the line before.
  /^[\s"-]*value"?: ["']?(?=[a-z]*\d)(?=\d*[a-z])(?=[a-z\d+/=]{12,}["',]*$)/i,
];
const STAND_IN_FOR_THE_REST = `${'ab3'.repeat(12)}'`;
const LONG_RUN = /[\w+/.-]{24,}|^[\w+/-]{12,}/g;
const LEAST_CHANGES_OF_CASE = 0.3;
// Findings of one kind repeat most of their sentences.
const recentlyClean = new Set<string>();
const MOST_RECENT = 1000;

/** `text` up to its first credential, so that what is left is still a verbatim piece of it. */
export function cutBeforeCredential(text: string): string {
  if (recentlyClean.has(text)) return text;
  const cut = text.slice(0, startOfCredential(text));
  if (recentlyClean.size > MOST_RECENT) recentlyClean.clear();
  if (cut === text && text.length < MOST_RECENT) recentlyClean.add(text);
  return cut;
}

function startOfCredential(text: string): number {
  let end = text.length;
  for (const { start } of findEdits(text, ONLY_CREDENTIALS)) end = Math.min(end, start);
  for (const leadIn of CUT_SHORT) {
    const match = leadIn.exec(text);
    const start = match ? match.index + match[0].length : end;
    if (!text.startsWith(REMOVED, start)) end = Math.min(end, start);
  }
  if (text.includes('…')) {
    const completed = ONLY_CREDENTIALS.sieve.sift(text.replace(/(?<=[^\s…])…[^]*/, STAND_IN_FOR_THE_REST));
    const edits = [...selfEvidentCredentials(completed), ...credentialsBySyntax(completed)];
    for (const { start } of edits) if (!text.startsWith(REMOVED, start)) end = Math.min(end, start);
  }
  const random = [...text.matchAll(LONG_RUN)].find(([run]) => looksRandom(run));
  return Math.min(end, random?.index ?? end);
}

/** As the middle of a key or token does. Names and hashes have one case, and identifiers change it once a word. */
function looksRandom(run: string): boolean {
  const letters = run.replace(/[^A-Za-z]/g, '');
  const stretches = letters.match(/[a-z]+|[A-Z]+/g) ?? [];
  const inWords = run.match(/[A-Z]?[a-z]{3,}/g)?.join('').length ?? 0;
  return stretches.length >= Math.max(8, letters.length * LEAST_CHANGES_OF_CASE) && inWords < run.length * 0.55;
}
