// The parts of an error that no signal knows: its own words, the program that its form gives away, and what it names.
import { entity, type Entity } from '../model/entity.ts';
import { shorten } from '../model/words.ts';
import { readAccess, type Access } from './access-log.ts';
import { subjectOf } from './mentions.ts';

const MOST_CHARACTERS = 8000;
const NGINX = /^(?:nginx: )?(?:\[(?:emerg|alert|crit|error|warn)\] )?\d+#\d+: (?:\*\d+ )?|^nginx: \[\w+\] /;
// What stands between a record's level and its message, and what frames a line.
const LEAD_INS = [
  NGINX,
  /^\d+ --- (?:\[[^\]]{1,80}\] ){1,2}\S+ +: /, // Spring Boot
  /^\[ *\d+\.\d+\] |^<\w+> +\[[\d.]+\] /, // the kernel's and NetworkManager's clocks
  /^\[\d+\] (?:\S+@\S+ )?(?=[A-Z]+: )/, // PostgreSQL
  /^(?:\[[A-Z]+\] +)?\(\d+\) : /, // HAProxy
  /^(?:[\s│|*●×]|---> |Caused by: |Unhandled exception\. |Exception in thread "[^"]{1,100}" )+/,
  /^\S+\.rb:\d+:in [`'][^']{1,200}': /,
  /^(?:error|fatal|Error|ERROR|FATAL): +(?=\S)/,
];

/** `message` without the fields of a structured log around it, or the request of an access log in words. */
export function ownWords(message: string): string {
  const text = message.slice(0, MOST_CHARACTERS);
  const access = readAccess(text);
  if (access) return describeAccess(access);
  const field = (name: string): string | undefined =>
    new RegExp(String.raw`(?<![\w.-])(?:${name})"?[=:] ?"(.+?)"(?:,? ?"?[\w.-]+"?[=:]|\s*\}|\s*$)`).exec(text)?.[1];
  const [, code, fault] = /<Code>(\w+)<\/Code>\s*<Message>([^<]+)/.exec(text) ?? [];
  if (code) return `${code}: ${fault}`;
  const reason = field('err|error|stderr') ?? (field('msg') && field('message'));
  // klog quotes its message, and zap's console form puts a tab before the fields.
  const bare = reason && /^"([^"]+)" [\w.]+=|([^\t]+)\t\{"/.exec(text);
  // The installer leaves its message unquoted.
  const said =
    field('msg|message|MESSAGE') ??
    /^(?:time=\S+ )?level=\w+ msg=(?!")(.*)/.exec(text)?.[1] ??
    (bare ? (bare[1] ?? bare[2]) : undefined);
  const words = said ? [said, reason].filter(Boolean).join(': ') : text;
  const own = NGINX.test(words) ? words.replace(/, (?:client|context): .*/, '') : words;
  return LEAD_INS.reduce((rest, leadIn) => rest.replace(leadIn, ''), own).replace(/[\s|]{1,80}$/, '') || text;
}

function describeAccess({ status, request = 'A request', backend, upstream, why }: Access): string {
  const to = backend ?? upstream;
  const answer = status > 0 ? `was answered with ${status}` : 'got no answer';
  return `${request}${to ? ` to ${to}` : ''} ${answer}${why ? `: ${why}` : ''}`;
}

// A chain is not cut after such a word: without its `password: `, redaction would not know `hunter2` for a secret.
const MARKS_CREDENTIAL = /pass|pwd|secret|token|key|auth|cred|cookie|login/i;
const HEAD_LENGTH = 40;

/** At most `most` characters. Each layer puts its words before those of its cause, so a chain is cut in the middle. */
export function gistOf(message: string, most: number): string {
  const words = shorten(ownWords(message), MOST_CHARACTERS);
  const links = words.split(': ');
  // In `is DOWN, reason: a, code: 5` the colons belong to fields.
  const isChain = links.length > 2 && !links.slice(0, -1).some((link) => /(?:, |\()\w+(?: \w+)?$/.test(link));
  if (words.length <= most || !isChain) return shorten(words, most);
  const head = links[0]!.length <= HEAD_LENGTH ? `${links[0]}: … ` : '… ';
  let from = links.length - 1;
  while (from > 1 && head.length + links.slice(from - 1).join(': ').length <= most) from--;
  while (from > 0 && MARKS_CREDENTIAL.test(links[from - 1]!.slice(-30))) from--;
  return shorten(from > 1 ? head + links.slice(from).join(': ') : words, most);
}

// The first that fits is taken.
const PROGRAMS: [pattern: RegExp, name: string][] = [
  [/\[\w+\] \d+#\d+: |^nginx: /, 'nginx'],
  [/^\[(?:ALERT|WARNING)\] +(?:[\d/]+ )?\(\d+\) : /, 'HAProxy'],
  [/ \[\d+\] (?:\S+@\S+ )?(?:FATAL|ERROR|PANIC): {2}/, 'PostgreSQL'],
  [/^(?:fatal|failed): \[[^\]]+\]/, 'Ansible'],
  [/^error execution phase |^\s*\[ERROR [\w/.-]+\]: /, 'kubeadm'],
  [/^Error: (?:INSTALLATION|UPGRADE) FAILED/, 'Helm'],
  [/failed to (?:fetch|generate asset|load asset) "?(?:Cluster|Install Config|Master|Metadata)/, 'openshift-install'],
  [/^│ Error: /, 'Terraform'],
  [/^npm (?:ERR!|error) /, 'npm'],
  [/"controller": ?"([\w-]+)"/, 'the $1 controller'],
  [/^(?:\S{0,200}\/)?([\w.-]+\.sh|bash|sh): (?:line )?\d+: /, '$1'],
  [
    /^(?:\S{0,200}\/)?(?!error|fatal|panic|warning|message|reason|err\b)([a-z][\w.-]{1,40}): (?:\(\d+\) |[a-z/'])/,
    '$1',
  ],
];
const RUNTIMES: [pattern: RegExp, name: string][] = [
  [/^Traceback \(most|^\s+File ".*", line \d/, 'a Python program'],
  [
    /^\s+at \S+\(\w+\.(?:java|kt|scala):\d|\bjavax?\.\w+\.\w+(?:Exception|Error)|initialization of VM/,
    'a Java program',
  ],
  [/^\s+at (?!.*https?:).*(?:node:|\.[cm]?[jt]s:\d+:\d)/, 'a Node.js program'],
  [/\bSystem\.[\w.]+Exception/, 'a .NET program'],
  [/\.rb:\d+:in /, 'a Ruby program'],
  [/^thread '.{1,80} panicked at /, 'a Rust program'],
  [/^goroutine \d+ \[|\.go:\d+ \+0x/, 'a Go program'],
];

/** The program that writes errors in the form of these lines. */
export function programOf(lines: readonly string[]): string | undefined {
  const texts = lines.map((line) => line.slice(0, 600));
  const runtime = RUNTIMES.find(([pattern]) => texts.some((text) => pattern.test(text)))?.[1];
  const named = PROGRAMS.flatMap(([pattern, name]) =>
    texts.slice(0, 2).flatMap((text) => {
      const found = pattern.exec(text);
      return found ? name.replace('$1', found[1] ?? '') : [];
    }),
  );
  return readAccess(lines[0] ?? '')?.proxy ?? named[0] ?? runtime;
}

/** What an error names as the thing that it failed on. */
export interface Named {
  object?: Entity;
  /** `HOST` or `HOST:PORT`. */
  address?: string;
  unit?: string;
  path?: string;
}

const NAME = String.raw`[a-z\d][a-z\d.-]{0,252}`;
const RECONCILED = new RegExp(
  String.raw`controllerKind"?[=:] ?"(\w+)".{0,600}?[ ,]"?namespace"?[=:] ?"(${NAME}|)",? ?"?name"?[=:] ?"(${NAME})"`,
);
const QUOTED_OBJECT = new RegExp(String.raw`\b([A-Z][A-Za-z]+)(?:\.[a-z\d.]+)? "(${NAME})" is (?:invalid|forbidden)`);
// How OpenShift's router and Istio name a backend.
const ROUTE_BACKEND = new RegExp(String.raw`\bbe_\w+:(${NAME}):(${NAME})`);
const MESH_BACKEND = /\boutbound\|\d+\|[\w-]*\|([a-z\d-]+)\.([a-z\d-]+)\.svc/;
const ADDRESS =
  /(?:upstream: "\w+:\/\/|(?:Get|Post|Put|Patch|Delete|Head|access|url:?) ["']?https?:\/\/|->|dial (?:tcp|udp) )(\w[\w.-]{0,252}(?::\d+)?)/;
const UNIT = /(?:^|[\s●×])([A-Za-z][\w@:.-]{0,200}\.(?:service|mount|socket))(?=[:\s]|$)/;
const PATH = /(?:^|[\s"'(])(\/(?:[\w.@-]{1,100}\/){1,20}[\w.@-]{0,100}\w)(?=["')]|:? \(?[A-Z]|: [a-z]|$)(?!: line)/g;
const OF_A_FILE = /no such file|permission denied|read-only file|not a directory|is a directory|ENOENT|EACCES/i;

export function namedIn(message: string): Named {
  const text = message.slice(0, MOST_CHARACTERS);
  return {
    object: objectIn(text),
    address: readAccess(text)?.upstream ?? ADDRESS.exec(text)?.[1],
    unit: UNIT.exec(text)?.[1],
    path: OF_A_FILE.test(text) ? [...text.matchAll(PATH)].at(-1)?.[1] : undefined,
  };
}

function objectIn(text: string): Entity | undefined {
  const reconciled = RECONCILED.exec(text);
  if (reconciled) return entity(reconciled[1]!, reconciled[3]!, reconciled[2] || undefined);
  const quoted = QUOTED_OBJECT.exec(text);
  if (quoted) return entity(quoted[1]!, quoted[2]!);
  const route = ROUTE_BACKEND.exec(text);
  if (route) return entity('Route', route[2]!, route[1]);
  const mesh = MESH_BACKEND.exec(text);
  return mesh ? entity('Service', mesh[1]!, mesh[2]) : subjectOf(text);
}
