// Credentials that nothing marks but the command that printed them, or the name of their file.
import { readPrompt } from '../../formats/paste/command.ts';
import { removal, type Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';

const FILE_NAME = String.raw`(?:[\w.-]*(?:password|passphrase)|(?:[\w.-]*[._-])?token|\.pgpass)(?:\.txt)?`;
const CREDENTIAL_FILE = new RegExp(String.raw`(?:^|/)${FILE_NAME}$`, 'i');
const PRINTING = new RegExp(
  [
    String.raw`\bget (?:\S+ ){0,4}secrets?\b[^\n]{0,300}?(?:\.data\b|\['data'\])`,
    String.raw`\bextract (?:\S+ ){0,4}secrets?\b[^\n]{0,300}?--to[= ]-`,
    String.raw`\b(?:view-secret|whoami (?:-t|--show-token)|create token|(?:get|new)-token|print-access-token|get-login-password)\b`,
    String.raw`\bcat (?:\S{0,200}/)?${FILE_NAME}(?![\w./-])`,
    String.raw`\becho \$\{?\w{0,60}(?:PASSWORD|TOKEN|SECRET)\b`,
  ].join('|'),
  'g',
);
const ONLY_KEYS_OR_CERTIFICATES = /\bkeys\b|\| *(?:openssl x509|wc)\b|(?<!2)> ?[\w/~$]|\$\(/;
const ENDS_OUTPUT = /^\s*(?:$|```|\{(?:code|noformat)|\+{1,3} )/;
const KEPT = /^(?:# \S+$|-----|[Ee]rror\b|(?:cat|base64|jq): |Unable to connect|The connection to|[\s[\]{},]*$)/;
// Such output seldom ends in a line feed, so the next prompt follows on its line.
const NEXT_PROMPT = /(?:\[[\w.-]+@|(?:ba)?sh-\d\.\d|[%$#] (?:oc|kubectl) |[%$#] *$).*$/;
const MOST_LINES = 60;
const LONGEST_COMMAND = 1000;

export function isCredentialFile(path: string): boolean {
  return CREDENTIAL_FILE.test(path);
}

export function printedCredentials({ text, matches }: Sifted): Edit[] {
  const edits: Edit[] = [];
  let lineEnd = 0;
  for (const found of matches(PRINTING)) {
    if (found.index < lineEnd) continue;
    lineEnd = text.indexOf('\n', found.index);
    if (lineEnd < 0) break;
    const line = text.slice(text.lastIndexOf('\n', found.index) + 1, lineEnd).slice(0, LONGEST_COMMAND);
    // A script's trace, with its `+`, is followed by the rest of a log more often than by the command's output.
    const command = /^\W*\+ /.test(line) ? undefined : (promptIn(line) ?? /[$#] (\w.*)/.exec(line)?.[1]);
    if (command && !ONLY_KEYS_OR_CERTIFICATES.test(command)) edits.push(...outputFrom(text, lineEnd + 1));
  }
  return edits;
}

function promptIn(line: string): string | undefined {
  return readPrompt(line.replace(/^(?:> ?)+/, ''))?.command;
}

function outputFrom(text: string, from: number): Edit[] {
  const edits: Edit[] = [];
  const lines = /((?:> ?)*[ \t]*)([^\r\n]*)\r?(?:\n|$)/y;
  lines.lastIndex = from;
  for (let count = 0; count < MOST_LINES && lines.lastIndex < text.length; count++) {
    const index = lines.lastIndex;
    const [, lead = '', line = ''] = lines.exec(text) ?? [];
    if (ENDS_OUTPUT.test(line) || line.search(NEXT_PROMPT) === 0) break;
    const value = line.replace(NEXT_PROMPT, '').trimEnd();
    if (value === line.trimEnd() && promptIn(line) !== undefined) break;
    if (!KEPT.test(value)) edits.push(removal(index + lead.length, value.length));
    if (value !== line.trimEnd()) break;
  }
  return edits;
}
