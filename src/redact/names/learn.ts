// Collects the names of hosts, clusters and domains from the places where text says that something is one.
import type { Sifted } from '../sieve.ts';
import { CLOUD_DOMAINS, EVIDENT_ENDINGS, FILE_ENDINGS, OTHER_ENDINGS, PLAIN_WORDS, PRIVATE_ENDINGS } from './known.ts';

export interface LearntNames {
  /** Without their domains. */
  hosts: Set<string>;
  clusters: Set<string>;
  /** What stands before the role in names as the installer makes them; it may start with part of a pod's name. */
  machinePrefixes: Set<string>;
  clusterDomains: Set<string>;
  /** Every dotted name of a host. */
  dotted: Set<string>;
}

const NAME = String.raw`([A-Za-z\d][A-Za-z\d.-]{0,252})`;
const IS = String.raw`"?(?:: *|=)["']?`;
const anyOf = (...sources: string[]): RegExp => new RegExp(sources.join('|'), 'g');

const SURELY_HOST = anyOf(
  String.raw`(?:nodeName|kubernetes\.io/hostname)${IS}${NAME}(?=[ \t]*(?:["'\r\n,]|$))`,
  String.raw`system:node:${NAME}`,
  String.raw`Kind:"Node", Namespace:"", Name:"${NAME}`,
  String.raw`\nNode: +${NAME}/`,
  String.raw`Successfully assigned \S+ to ${NAME}(?=["'\r\n]|$)`,
  // A row of `oc get nodes`, and the host in a journal line.
  String.raw`Ready(?<=(?:^|\n)[ \t]*${NAME} +(?:Not)?Ready)(?:,SchedulingDisabled)? +\S+ +\S+ +v\d`,
  String.raw`(?:\]|kernel): (?<=(?:^|\n)(?:[A-Z][a-z]{2} [ \d]\d [\d:.]{8,15}|\d{4}-\d\d-\d\dT[\d:.]{8,15}[+-]\d\d:?\d\d) ${NAME} (?:[\w.@-]+\[\d+\]|kernel): )`,
);
// These also stand before ordinary words, so only a name with a digit or a domain counts.
const PERHAPS_HOST = anyOf(
  String.raw`\b(?:[Nn]odes?|Hostname|hostname(?!:)|[Mm]achine)(?:=|/|: | )"?(?=[A-Za-z][A-Za-z.-]{0,100}\d|[\w-]+\.[\w-]+\.)${NAME}`,
  String.raw`kind: (?:Node|Machine|BareMetalHost)\r?\n(?<indent> *)metadata:\r?\n(?:\k<indent> {2}(?!name:)[^\n]*\n){0,999}\k<indent> {2}name: ${NAME}`,
  // What people call their nodes more often than anything else.
  String.raw`\b(?<![.-])((?:master|worker|infra)-?\d{1,3})(?![\w-])`,
  // The NODE column of `oc get pods -o wide`.
  String.raw`<none>(?<= ${NAME} +<none>) +<none>`,
);
const NO_HOST = /^(?:v\d|e2e|k8s|ipv[46]|x509|sha\d|[\da-f-]{12,}$|\d|i-0|s390|x86|[a-z]$)|^node\d?$|^(?:amd|arm)64/;
const CLUSTER = anyOf(
  String.raw`(?:infrastructureName|cluster-api-cluster|cluster\.x-k8s\.io/cluster-name)${IS}${NAME}`,
);
// The installer adds five characters without vowels to the cluster's name, and calls each machine after that.
const MACHINE_PREFIX =
  /-(?:master|worker|infra|bootstrap)\b(?<=(?<![a-z\d-])([a-z][a-z\d-]{0,80}-[b-df-hj-np-tv-xz24-9]{5})-[a-z]+)/g;
const STATIC_POD =
  /^(?:etcd|(?:openshift-)?kube-(?:apiserver|controller-manager|scheduler)|(?:installer|revision-pruner)-\d+(?:-retry-\d+)?)(?:-guard)?-/;
const CLUSTER_DOMAIN = anyOf(
  String.raw`api-int\.${NAME}`,
  String.raw`//api\.${NAME}:6443`,
  String.raw`(?:-openshift|-console|-canary|\*)\.apps\.${NAME}`,
  String.raw`baseDomain${IS}${NAME}`,
);
const HOST_EXPECTED = anyOf(
  String.raw`://(?:[^\s/@"]{1,200}@)?${NAME}`,
  String.raw`@${NAME}`,
  String.raw`(?:lookup|dial tcp|resolve host:|valid for|[Ii]mage|search) "?${NAME}`,
  String.raw`(?:[Hh]ost(?:name)?|[Ss]erver|[Dd]omain|[Ii]mage|address|location)${IS}${NAME}`,
);
const EVIDENT_ENDING = new RegExp(String.raw`\.(?:${EVIDENT_ENDINGS.join('|')})(?![A-Za-z\d(]|\.[A-Za-z])`, 'g');

export function learnNames({ text, matches }: Sifted, learnt: LearntNames): void {
  for (const name of namesIn(matches(SURELY_HOST))) learnHost(name, learnt);
  for (const name of namesIn(matches(PERHAPS_HOST))) {
    if (hasDomain(name)) learnt.dotted.add(name);
    const isWholeName = hasDomain(name) || !name.includes('.');
    if (isWholeName && /^[^.]*\d/.test(name) && !NO_HOST.test(name)) learnHost(name, learnt);
  }
  for (const name of namesIn(matches(CLUSTER))) if (/[\d-]/.test(name)) learnt.clusters.add(name);
  for (const name of namesIn(matches(MACHINE_PREFIX))) learnt.machinePrefixes.add(name.replace(STATIC_POD, ''));
  for (const name of namesIn(matches(CLUSTER_DOMAIN))) {
    if (/\.[a-z]{2,}$/.test(name) && !/(?:openshift|k8s)\.io$|\.svc\b/.test(name)) learnt.clusterDomains.add(name);
  }
  for (const name of namesIn(matches(HOST_EXPECTED))) if (hasDomain(name)) learnt.dotted.add(name);
  for (const { 0: ending, index } of matches(EVIDENT_ENDING)) {
    const name = text.slice(startOfName(text, index), index + ending.length).toLowerCase();
    if (hasDomain(name) && !learnt.dotted.has(name)) learnt.dotted.add(copyOf(name));
  }
}

export function learnHost(name: string, learnt: LearntNames): void {
  const [short = ''] = name.toLowerCase().split('.', 1);
  if (hasDomain(name)) learnt.dotted.add(name.toLowerCase());
  if (/^(?=.*[a-z])[a-z\d-]{2,}$/.test(short) && /\d|.{3}/.test(short) && !PLAIN_WORDS.has(short))
    learnt.hosts.add(short);
}

/** Where the dotted name that reaches `position` starts. */
export function startOfName(text: string, position: number): number {
  let start = position;
  while (start > 0 && position - start < 253 && /[A-Za-z\d.-]/.test(text[start - 1]!)) start--;
  while (start < position && /[.-]/.test(text[start]!)) start++;
  return start;
}

function namesIn(matches: readonly RegExpExecArray[]): string[] {
  const names = new Set<string>();
  for (const match of matches) names.add(match.findLast((group) => group !== undefined)!);
  return Array.from(names, (name) => copyOf(name.toLowerCase().replace(/[.-]+$/, '')));
}

function hasDomain(name: string): boolean {
  const [, domain = '', ending = ''] = /([a-z\d][a-z\d-]*\.([a-z]+))$/i.exec(name) ?? [];
  if (CLOUD_DOMAINS.has(domain) || EVIDENT_ENDINGS.includes(ending)) return true;
  return PRIVATE_ENDINGS.has(ending) || OTHER_ENDINGS.has(ending) || (ending.length === 2 && !FILE_ENDINGS.has(ending));
}

// A slice keeps the whole text that it was cut from alive.
function copyOf(name: string): string {
  return Buffer.from(name).toString();
}
