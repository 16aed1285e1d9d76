// Credentials that can be told by their own form, or by the syntax around them.
import { removalsOfGroup, type Edit } from '../edits.ts';

// The last group of each is the credential.
const SELF_EVIDENT = [
  /(eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)*)/, // JWT
  /sha256~([\w-]{20,})/, // OpenShift OAuth token
  /(A[KS]IA[A-Z\d]{16})\b/, // AWS
  /(AIza[\w-]{35}|ya29\.[\w.-]{20,})/, // Google
  /(gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})/,
  /(xox[abprs]-[\w-]{10,})|hooks\.slack\.com\/services\/([\w/]{20,})/,
  /(hvs\.[\w-]{24,})/, // Vault
  /(\$(?:2[abxy]|apr1|[56y])\$[\w./$=]{20,})/, // htpasswd and shadow hashes
];
const BY_SYNTAX = [
  /:\/\/[^\s/:@"'<>]{0,200}:([^\s/"<>]{1,2000})@(?=[\w[])/,
  /:\/\/([\w-]{20,2000})@(?=[\w[])/,
  /(?:[Bb]earer|Basic)(?:\s+|\+)(?=[\w+/.~-]{0,200}(?:[\d=]|[a-z][A-Z]\w*[a-z][A-Z]))([\w+/.~-]{12,}=*)/,
  /uthorization["']?[:=] ?["'[]{0,2}(?:Bearer|Basic|Token|Negotiate|token|bearer|basic) ([\w+/.~-]+=*)/,
  /Cookie: ([\w.-]+=[^\r\n"'\\]+)/,
  /curl [^\n]{0,300}?(?:-u|--user|--proxy-user)[ =]["']?[^\s:]{1,100}:([^\s"'\\$]+)/,
  / login [^\n]{0,200}?(?<= )-p[ =]["']?([^\s"'\\$]+)/,
  /--(?:password|token|client-secret|api-key) +["']?(?!string\b)([^\s"'\\$<-][^\s"'\\]{3,})/,
  /--(?:creds|src-creds|dest-creds)[ =]["']?[^\s:]{1,100}:([^\s"'\\$]+)/,
  /<(?:[Pp]assword|[Ss]ecret|[Tt]oken)>([^<\s]+)<\//,
];

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'gd');
const ANY_SELF_EVIDENT = anyOf(SELF_EVIDENT);
const ANY_BY_SYNTAX = anyOf(BY_SYNTAX);

export function selfEvidentCredentials(text: string): Edit[] {
  return removalsOfGroup(ANY_SELF_EVIDENT, text);
}

export function credentialsBySyntax(text: string): Edit[] {
  return removalsOfGroup(ANY_BY_SYNTAX, text).filter(
    ({ start }) => !/[$*<{%]/.test(text[start]!) || isEscape(text, start),
  );
}

function isEscape(text: string, position: number): boolean {
  return /^%[\dA-F]{2}/i.test(text.slice(position, position + 3));
}
