import { AddressBook } from './addresses/book.ts';
import { SeenCredentials } from './credentials/seen.ts';
import { applyEdits, type Edit } from './edits.ts';
import { MarksMemory } from './marks.ts';
import { learnHost, learnNames, type LearntNames } from './names/learn.ts';
import { NameStandIns } from './names/stand-ins.ts';
import { findEdits, type Search } from './search.ts';
import { Sieve, type Sifted } from './sieve.ts';

export type Redact = (text: string) => string;
export type OnStandIn = (original: string, standIn: string) => void;

/** The first of two passes: a name must be known before its first mention can be replaced. */
export class Survey {
  readonly #addresses = new AddressBook();
  readonly #credentials = new SeenCredentials();
  readonly #names: LearntNames = {
    hosts: new Set(),
    clusters: new Set(),
    machinePrefixes: new Set(),
    clusterDomains: new Set(),
    dotted: new Set(),
  };

  readonly #search: Search = {
    sieve: new Sieve(),
    memory: new MarksMemory(),
    certificates: new Map(),
    onCredential: (value) => this.#credentials.add(value),
    editsOf: (plain) => {
      this.#addresses.learn(plain);
      learnNames(plain, this.#names);
      return [];
    },
  };

  read(text: string): void {
    findEdits(text, this.#search);
  }

  addHost(name: string): void {
    learnHost(name, this.#names);
  }

  /** Ends the survey. `onStandIn` is told of each name and address as it is replaced. */
  redactor(onStandIn?: OnStandIn): Redact {
    const names = new NameStandIns(this.#names);
    const seenCredentials = this.#credentials.finder();
    const editsOf = (plain: Sifted): Edit[] => {
      const standIns = [...names.editsOf(plain), ...this.#addresses.editsOf(plain)];
      if (onStandIn) for (const { start, end, text } of standIns) onStandIn(plain.text.slice(start, end), text);
      return [...seenCredentials(plain), ...standIns];
    };
    const search: Search = {
      sieve: new Sieve(),
      memory: this.#search.memory,
      sieveForRecalled: new Sieve(),
      certificates: new Map(),
      editsOf,
    };
    return (text) => applyEdits(text, findEdits(text, search));
  }
}
