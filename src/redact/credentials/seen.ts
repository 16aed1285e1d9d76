// A credential that was recognised in one place is removed everywhere, also where nothing marks it.
import { escapeForPattern, removal, REMOVED, type Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';

const MOST_KEPT = 500;
// JSON, plain or in base64, is left to the rules: a log can hold thousands of a list's `continue` tokens.
const WORTH_SEEKING = /^(?!eyJ|\{)(?=.*\d)(?=.*[A-Za-z])[!-~]{8,256}$/;
// A Secret also holds names and addresses, which the rest of the bundle needs.
const NAME_OR_ADDRESS = /^[a-z\d]{1,20}(?:[-./:_]+[a-z\d]{1,20})+$|^\w+:\/\/|^[a-z]+\d{1,2}$/;

export class SeenCredentials {
  #values = new Set<string>();

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  add(value: string): void {
    const decoded = value.length <= 400 ? Buffer.from(value, 'base64').toString('latin1').trimEnd() : '';
    const password = /^[!-~]+:([!-~]+)$/.exec(decoded)?.[1] ?? '';
    for (const form of [value, decoded, password]) {
      if (!WORTH_SEEKING.test(form) || NAME_OR_ADDRESS.test(form) || form.includes(REMOVED)) continue;
      this.#values.add(Buffer.from(form, 'latin1').toString('latin1'));
    }
    if (this.#values.size > 2 * MOST_KEPT) this.#values = new Set(this.#kept());
  }

  finder(): (sifted: Sifted) => Edit[] {
    const forms = this.#kept().flatMap((value) => [value, ...base64Forms(value)]);
    if (forms.length === 0) return () => [];
    const longestFirst = forms.sort((a, b) => b.length - a.length);
    const pattern = new RegExp(longestFirst.map(escapeForPattern).join('|'), 'g');
    return ({ matches }) => matches(pattern).map(({ 0: found, index }) => removal(index, found.length));
  }

  // Which ones are kept must not depend on the order in which they were met.
  #kept(): string[] {
    return [...this.#values].sort().slice(0, MOST_KEPT);
  }
}

/** The characters that `value` alone decides in a base64 text, for each of the three places where it can start. */
function base64Forms(value: string): string[] {
  return [0, 1, 2].map((lead) => {
    const encoded = Buffer.from(' '.repeat(lead) + value, 'latin1').toString('base64');
    return encoded.slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + value.length) * 4) / 3));
  });
}
