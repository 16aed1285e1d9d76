// Names are numbered in their sorted order, so a stand-in holds nothing of its original.
import { applyEdits, type Edit } from '../edits.ts';
import { Sieve, type Sifted } from '../sieve.ts';
import { CLOUD_DOMAINS, PLAIN_WORDS, PRIVATE_ENDINGS, PUBLIC_DOMAINS } from './known.ts';
import { startOfName, type LearntNames } from './learn.ts';

const ROLE = /master|control-?plane|worker|infra|bootstrap/;
const HOLDS_ADDRESS = /(?:(?:^|-)(?:ip|ec2)(?:-\d{1,3}){4}|^(?:10|172|192)(?:-\d{1,3}){3})(?:-|$)/;
const PLATFORM_ROUTE = /(?:^|-)openshift(?:-|$)/;
const REGION = /^[a-z]{2}-(?:gov-)?[a-z]+-\d$/;
const TWO_LEVEL_ENDING = /\.(?:co|com|org|net|gov|edu|ac|go|ne|or)\.[a-z]{2}$/;
// A name this long is replaced even at the end of another word, as it cannot stand there by chance.
const UNMISTAKABLE_LENGTH = 12;
const BEGINNING_LENGTH = 8;
// `ovnkube-master-0` is a StatefulSet's pod, whatever the nodes are called.
const INSIDE_ANOTHER_NAME = /(?:[a-z\d]|ovnkube-)$/i;

export class NameStandIns {
  /** Replaced wherever they stand as a word: hosts, clusters, and the cluster's domain with any separator. */
  readonly #words = new Map<string, string>();
  readonly #domains = new Map<string, string>();
  /** Replaced only in front of one of the domains. */
  readonly #labels = new Map<string, string>();
  /** How the words begin, in each of their spellings. */
  #beginnings: readonly string[] = [];
  #wordLengths: readonly number[] = [];
  readonly #sieve = new Sieve();
  readonly #endingPattern: RegExp | undefined;

  constructor(learnt: LearntNames) {
    const clusterDomains = withoutCutShort([...learnt.clusterDomains].sort());
    this.#nameClusters(clustersOf(learnt), clusterDomains);
    this.#nameHosts(learnt.hosts);
    this.#indexWords();
    this.#nameDomains(learnt.dotted, clusterDomains);
    const endings = new Set([...this.#domains.keys()].map((domain) => domain.slice(domain.lastIndexOf('.') + 1)));
    if (endings.size > 0)
      this.#endingPattern = new RegExp(String.raw`\.(?:${[...endings].join('|')})(?![a-z\d])`, 'gi');
    const whole = clusterDomains.map(
      (domain) => [dashed(domain), applyEdits(domain, this.editsOf(this.#sieve.sift(domain)))] as const,
    );
    for (const [domain, standIn] of whole) this.#words.set(domain, dashed(standIn));
    this.#indexWords();
  }

  editsOf(text: Sifted): Edit[] {
    return [...this.#domainEdits(text), ...this.#wordEdits(text)];
  }

  #indexWords(): void {
    const words = [...this.#words.keys()];
    this.#beginnings = beginningsOf(words);
    this.#wordLengths = [...new Set(words.map(({ length }) => length))].sort((a, b) => b - a);
  }

  #nameClusters(clusters: string[], domains: string[]): void {
    const labels = domains.flatMap((domain) => domain.split('.').slice(0, -1));
    const distinctive = labels.filter((label) => label.length >= 6 && /\d|-.*-/.test(label) && !REGION.test(label));
    for (const name of [...new Set([...distinctive, ...clusters])].sort()) {
      if (!this.#startsWithWord(name)) this.#words.set(name, `cluster${this.#words.size + 1}`);
    }
  }

  // `shop-x7k2p-worker-a-8hj4x` gets no stand-in of its own. Only its cluster's name changes, as in its machine set's.
  #nameHosts(hosts: ReadonlySet<string>): void {
    const own = [...hosts].filter((host) => !HOLDS_ADDRESS.test(host) && !this.#startsWithWord(host)).sort();
    for (const [index, host] of own.entries()) {
      const number = String(index + 1).padStart(String(own.length).length, '0');
      this.#words.set(host, `${ROLE.exec(host)?.[0] ?? 'node'}-h${number}`);
    }
  }

  #startsWithWord(name: string): boolean {
    return [...`${name}-`.matchAll(/-/g)].some(({ index }) => this.#words.has(name.slice(0, index)));
  }

  #nameDomains(dotted: ReadonlySet<string>, clusterDomains: string[]): void {
    const domains = new Set<string>();
    const labels = new Set<string>();
    for (const name of [...clusterDomains, ...dotted]) {
      const registered = registeredDomain(name);
      if (clusterDomains.some((whole) => `.${whole}`.includes(`.${registered}.`))) continue;
      const isCloud = CLOUD_DOMAINS.has(registered);
      const isOwn = (domain: string): boolean => domain !== registered && `.${name}`.endsWith(`.${domain}`);
      const domain = PUBLIC_DOMAINS.has(registered) ? clusterDomains.find(isOwn) : registered;
      if (!domain) continue;
      domains.add(domain);
      for (const label of name.slice(0, -domain.length).split('.')) {
        if (!isCloud || (/\d/.test(label) && label.length >= UNMISTAKABLE_LENGTH)) labels.add(label);
      }
    }
    for (const [index, domain] of [...domains].sort().entries())
      this.#domains.set(domain, domainStandIn(domain, index + 1));
    for (const label of [...labels].sort()) {
      if (!this.#isKeptLabel(label)) this.#labels.set(label, `name${this.#labels.size + 1}`);
    }
  }

  #isKeptLabel(label: string): boolean {
    if (!/[a-z]|\d{4}/.test(label) || PLAIN_WORDS.has(label) || PLATFORM_ROUTE.test(label) || REGION.test(label))
      return true;
    return HOLDS_ADDRESS.test(label) || this.#wordEdits(this.#sieve.sift(label)).length > 0;
  }

  #wordEdits({ text, startsOf }: Sifted): Edit[] {
    const edits: Edit[] = [];
    for (const start of startsOf(this.#beginnings)) {
      if (start < (edits.at(-1)?.end ?? 0)) continue;
      const word = this.#longestWordAt(text, start);
      if (!word) continue;
      if (word.length < UNMISTAKABLE_LENGTH && INSIDE_ANOTHER_NAME.test(text.slice(Math.max(start - 8, 0), start)))
        continue;
      const [standIn, end] = [this.#words.get(word)!, start + word.length];
      edits.push({ start, end, text: text.slice(start, end).includes('_') ? standIn.replaceAll('-', '_') : standIn });
    }
    return edits;
  }

  #longestWordAt(text: string, start: number): string | undefined {
    for (const length of this.#wordLengths) {
      if (/[a-z\d]/i.test(text[start + length] ?? '')) continue;
      const word = text
        .slice(start, start + length)
        .toLowerCase()
        .replaceAll('_', '-');
      if (this.#words.has(word)) return word;
    }
    return undefined;
  }

  #domainEdits({ text, matches }: Sifted): Edit[] {
    if (!this.#endingPattern) return [];
    return matches(this.#endingPattern).flatMap(({ 0: ending, index }) => {
      const start = startOfName(text, index);
      return this.#editsOfName(text.slice(start, index + ending.length).toLowerCase(), start);
    });
  }

  #editsOfName(name: string, offset: number): Edit[] {
    const edits: Edit[] = [];
    let position = 0;
    // A domain may also follow a dash, as in the name of a pod or a certificate.
    for (let index = 0; index < name.length; index++) {
      const startsPart = index === 0 || name[index - 1] === '.' || name[index - 1] === '-';
      const standIn = startsPart && this.#domains.get(name.slice(index));
      if (!standIn) continue;
      for (const label of name.slice(0, index).split('.').slice(0, -1)) {
        const text = this.#labels.get(label);
        if (text) edits.push({ start: offset + position, end: offset + position + label.length, text });
        position += label.length + 1;
      }
      return standIn === name.slice(index)
        ? edits
        : [...edits, { start: offset + index, end: offset + name.length, text: standIn }];
    }
    return edits;
  }
}

const dashed = (name: string): string => name.replace(/[._]/g, '-');

function beginningsOf(words: readonly string[]): string[] {
  const spellingsOf = (word: string): string[] => {
    const dash = word.indexOf('-');
    if (dash < 0) return [word];
    return spellingsOf(word.slice(dash + 1)).flatMap((rest) =>
      ['-', '_'].map((each) => word.slice(0, dash) + each + rest),
    );
  };
  return [...new Set(words.map((word) => word.slice(0, BEGINNING_LENGTH)))].flatMap(spellingsOf);
}

function clustersOf({ clusters, machinePrefixes }: LearntNames): string[] {
  const all = [...clusters, ...machinePrefixes];
  const isNew = (prefix: string): boolean =>
    !all.some((other) => prefix.endsWith(`-${other}`)) && ![...clusters].some((cluster) => cluster.endsWith(prefix));
  return [...clusters, ...[...machinePrefixes].filter(isNew)];
}

/** Messages get shortened in the middle of a name, and a resolver adds its search domains to one. */
function withoutCutShort(domains: string[]): string[] {
  const isSearched = (name: string): boolean =>
    domains.some(
      (domain) => name.startsWith(`${domain}.`) && name.slice(domain.length).includes(registeredDomain(domain)),
    );
  const asked = domains.filter(
    (domain) => !isSearched(domain) && !/\.(?:cluster\.local|(?:ec2|compute|google)\.internal)$/.test(domain),
  );
  return asked.filter((domain) => !asked.some((other) => other !== domain && other.startsWith(domain)));
}

function registeredDomain(name: string): string {
  return name
    .split('.')
    .slice(TWO_LEVEL_ENDING.test(name) ? -3 : -2)
    .join('.');
}

/** It has as many labels as the original, by which diagnoses tell a cluster's API from an outside service's. */
function domainStandIn(domain: string, number: number): string {
  if (CLOUD_DOMAINS.has(domain)) return domain;
  const labels = domain.split('.');
  const ending = labels.at(-1)!;
  return `${'sub.'.repeat(labels.length - 2)}domain${number}.${PRIVATE_ENDINGS.has(ending) ? ending : 'example'}`;
}
