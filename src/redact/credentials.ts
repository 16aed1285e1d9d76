// Where a credential starts: the end of each match. A report is cut there whether or not it is redacted.
const LEAD_INS = [
  /\b(?:Bearer|Basic) (?=[\w+/=.~-]*[\d=])(?=[\w+/=.~-]{12})/,
  /(?=sha256~[\w-]{20})/,
  /(?=\beyJ[\w-]{12})/,
  /(?=-----BEGIN[ A-Z]*PRIVATE KEY)/,
  /(?=\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bgh[pousr]_\w{30}|\bxox[abpr]-[\w-]{10})/,
  /:\/\/[^\s/:@"]+:(?=[^\s/@"]+@)/,
  /(?:passw(?:or)?d|token|api[_-]?key|(?:secret|access|private)[_-]?key|client[_-]?secret|signature|key-data)\\*"?(?:=|: ?\\*"|: (?=\S*\d))\\*"?(?=[^\s"\\,]{6})/i,
  /"auth\\*": ?\\*"(?=[\w+/=]{8})/,
];

/** `text` up to its first credential, so that what is left is still a verbatim piece of it. */
export function cutBeforeCredential(text: string): string {
  let cut = text;
  for (const leadIn of LEAD_INS) {
    const match = leadIn.exec(cut);
    if (match) cut = cut.slice(0, match.index + match[0].length);
  }
  return cut;
}
