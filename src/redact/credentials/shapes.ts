// Credentials that can be told by their own form, or by the syntax around them.
import { removalsOfGroup, type Edit } from '../edits.ts';
import { allMatches, type Sifted } from '../sieve.ts';

// What vendors put before a token so that scanners find it.
const PREFIXES = [
  String.raw`gh[pousr]_|github_pat_|gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)-|GR1348941`, // GitHub, GitLab
  String.raw`hv[sbr]\.|ops_eyJ|dp\.(?:pt|st|sa|ct)\.|AGE-SECRET-KEY-1|pul-`, // Vault and other keepers of secrets
  String.raw`AIza|ya29\.|GOCSPX-|ABSK|bedrock-api-key-|do[opr]_v1_|HRKU-|f(?:o1|m1[ar]|m2)_|tk-us-|dapi`, // clouds
  String.raw`AKCp|cmVmd|dckr_pat_|npm_|pypi-AgE|rubygems_|CLOJARS_|hf_|api_org_`, // registries
  String.raw`gl(?:c|sa)_|eyJrIjoi|dt0[cs]\d\d\.|sntry[su]_|NR(?:AK|II|JS)-`, // monitoring
  String.raw`sk-|pplx-|[sr]k_(?:test|live|prod)_|sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_|SG\.|xkeysib-|pscale_(?:tkn|oauth|pw)_`,
  String.raw`ATATT|EAA[ACM]|s-s4t2|sm_[aps]at_|_gitlab_session=`,
  String.raw`lin_api_|ntn_|PMAK-|pnu_|rdme_|sgp_|ico-|p8e-|fio-u-|EZ[AT]K|FLWSECK(?:_TEST)?-|(?:duffel|shippo)_(?:test|live)_`,
];
// Names such as `sk-worker-…` are in lower case, with dashes between short parts.
const TOKEN_BODY = String.raw`(?=[\w.+/-]{0,100}?(?:[a-z\d][A-Z]|[A-Za-z\d]{24}))[\w+-][\w.+/=-]{18,}[\w=]`;

// The last group of each is the credential. A pattern begins with its rarest text, for speed, and looks behind from
// there.
const SELF_EVIDENT = [
  /(eyJ[\w-]{8,}\.[\w-]{4,}(?:\.[\w-]*)*)/, // JWT
  /sha256~([\w-]{20,})/, // OpenShift OAuth token
  /\bK10[\da-f]{64}::\w+:(\S+)/, // k3s and RKE2 join token
  /\b(AQ[A-D][\w+/]{35}==)/, // Ceph key
  /((?:A[KSB]IA|ACCA|A3T[A-Z\d])[A-Z\d]{16}|LTAI[A-Za-z\d]{20})\b/, // AWS, Alibaba
  /Q~(?<=(?=([\w~.]{3}\dQ~[\w~.-]{31,34}))[^]{6})/, // Azure client secret
  /\.atlasv1\.([\w=-]{60,})|(SK[\da-f]{32}\b|v1\.0-[\da-f]{24}-[\da-f]{146})/, // Terraform, Twilio, Cloudflare
  // 1Password, Airtable, Harness, Octopus, SettleMint and Flutterwave
  /\b(A3-[A-Z\d]{6}-[A-Z\d-]{29,30}|pat[A-Za-z\d]{14}\.[\da-f]{64}|[ps]at\.[\w-]{22}\.\w{24}\.\w{20}|API-[A-Z\d]{26}|(?:sm_[aps]at_|FLWSECK_TEST-)\w{12,})\b/,
  /(xox[abeoprs](?:\.xox[bp])?-[\w-]{10,}|xapp-\d-[\w-]{20,})/, // Slack
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|\.office\.com\/webhookb2|discord\.com\/api\/webhooks)\/([\w/@-]{20,})/,
  /api\.telegram\.org\/bot(\d+:[\w-]{30,})/,
  /(\$(?:2[abxy]|apr1|[156y])\$[\w./$=]{20,})/, // htpasswd and shadow hashes
  new RegExp(String.raw`\b((?:${PREFIXES.join('|')})${TOKEN_BODY})`),
];
// Told from a name by its mixed case. It begins with too common a character for the sieve to be of use.
const KUBEADMIN_PASSWORD =
  /-[A-Za-z\d]{5}-[A-Za-z\d]{5}-[A-Za-z\d]{5}(?![\w-])(?<=\b(?=\S{0,22}[a-z]\d?[A-Z])([A-Za-z\d]{5}-\S{17}))/dg;

const WORD = String.raw`["']?([^\s"'\\$<-][^\s"'\\]*)`;
const SECRET_FLAG = String.raw`--(?:[a-z-]{0,40}(?:password|passwd|passphrase|token)|(?:client|cookie)-secret|(?:api|access|secret|certificate|encryption)-key|requirepass|masterauth)`;
/** `flag` must follow the name of one of `programs` on its line. */
const argumentOf = (programs: string, flag: string): RegExp =>
  new RegExp(String.raw`(?:${programs})(?: [^\n|;]{0,300}?)? ${flag}${WORD}`);

const BY_SYNTAX = [
  /:\/\/[^\s/:"'<>]{0,200}:([^\s/"<>]{1,2000})@(?=[\w[])/,
  /:\/\/([\w-]{20,2000})@(?=[\w[])/,
  /(?:[Pp]roxy|PROXY)["']?[=:] *["']?[^\s/:"'<>]{1,200}:([^\s/"<>]{1,2000})@(?=[\w[])/,
  /@(?:tcp|unix)\((?<=:([^\s:"'<>]{1,200})@\w+\()/, // Go's MySQL driver
  /jdbc:oracle:\w+:\w+\/([^\s@]+)@/,
  /(?:[Bb]earer|Basic)(?:\s+|\+)(?=[\w+/.~-]{0,200}(?:[\d=]|[a-z][A-Z]\w*[a-z][A-Z]))([\w+/.~-]{12,}=*)/,
  /uthorization["']?[:=] ?["'[]{0,2}(?:Bearer|Basic|Token|Negotiate|ApiKey|token|bearer|basic) ([\w+/.~-]+=*)/,
  /Cookie: ([\w.-]+=[^\r\n"'\\]+)/,
  /(?:curl|etcdctl) [^\n]{0,300}?(?:-u|--user|--proxy-user)[ =]?["']?[^\s:]{1,100}:([^\s"'\\$]+)/,
  argumentOf(' login|sshpass|mongo(?:sh|dump|restore)?', '-p[ =]'),
  argumentOf('mysql(?:dump|admin)?|mariadb(?:-dump|-admin)?|sshpass', '-p'),
  argumentOf('ipmitool|sqlcmd', '-P ?'),
  argumentOf('(?:redis|valkey)-cli', '-a '),
  argumentOf('ldap(?:search|add|modify|whoami)', '-w '),
  argumentOf('htpasswd', String.raw`(?:-\w+ )*-\w*b\w* (?:-\w+ )*(?:\S*[./]\S* )?[\w@-]+ `),
  new RegExp(String.raw`--from-literal(?<=create secret [^\n]{0,600})[ =]["']?[\w.-]+=${WORD}`),
  new RegExp(String.raw`echo (?:-n )?${WORD}["']? ?\|[^\n]{0,200}?--password-stdin`),
  new RegExp(String.raw`-(?:pass(?:in|out|word)? pass:|(?:store|key)pass )${WORD}`),
  // With two spaces after it, a flag is being explained by `--help`.
  new RegExp(String.raw`${SECRET_FLAG} (?!string\b|(?:flag|option|is|or|and|to|must|was|not)\b)(?=\S{4})${WORD}`),
  // In a list of arguments, whose lines may have a log's prefix.
  new RegExp(String.raw`${SECRET_FLAG}(?:["'], ?["']|["']?,?\r?\n[^\n]{0,200}?(?:- |  ["']))${WORD}`),
  /--(?:creds|src-creds|dest-creds)[ =]["']?[^\s:]{1,100}:([^\s"'\\$]+)/,
  /(?:IDENTIFIED (?:WITH \w+ )?BY|identified by|PASSWORD|(?:with|encrypted) password)[ (]['"]([^'"\n]+)['"]/,
  /machine \S+\s+login \S+\s+password (\S+)/, // .netrc
  /[Pp]assword(?: is:?|\*\*:|:\*\*|`:| +\|) +["'`]?(?=[^\s"'`]*\d)(?=[^\s"'`]*[A-Za-z])([^\s"'`]{5,}[^\s"'`.,])/, // prose
  /<(?:[Pp]assword|[Ss]ecret|[Tt]oken)>([^<\s]+)<\//,
  /[Pp]assword" +value="([^"]+)"/,
];

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'gd');
const ANY_SELF_EVIDENT = anyOf(SELF_EVIDENT);
const ANY_BY_SYNTAX = anyOf(BY_SYNTAX);

export function selfEvidentCredentials({ text, matches }: Sifted): Edit[] {
  return removalsOfGroup([...matches(ANY_SELF_EVIDENT), ...allMatches(KUBEADMIN_PASSWORD, text)]);
}

export function credentialsBySyntax({ text, matches }: Sifted): Edit[] {
  return removalsOfGroup(matches(ANY_BY_SYNTAX)).filter(
    ({ start }) => !/[$*<{%]/.test(text[start]!) || isEscape(text, start),
  );
}

function isEscape(text: string, position: number): boolean {
  return /^%[\dA-F]{2}/i.test(text.slice(position, position + 3));
}
