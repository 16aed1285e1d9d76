import type { Edit } from '../edits.ts';
import type { Sifted } from '../sieve.ts';
import { addressEdits, asMacBytes, type AddressVisitor } from './find.ts';
import { Ipv4Plan } from './ipv4.ts';
import { Ipv6Plan } from './ipv6.ts';

/** Learns every address of the inputs, and only then gives stand-ins, so that they do not depend on any order. */
export class AddressBook {
  readonly #ipv4 = new Ipv4Plan();
  readonly #ipv6 = new Ipv6Plan();
  readonly #macs = new Set<string>();
  #macNumbers: Map<string, number> | undefined;

  readonly #learner: AddressVisitor = {
    ipv4: (octets, prefix) => {
      this.#ipv4.add(octets, prefix);
    },
    ipv6: (address) => {
      this.#ipv6.add(address);
    },
    // A copy, since a slice keeps the whole text that it was cut from alive.
    mac: (address) => {
      this.#macs.add(Buffer.from(address).toString());
    },
  };

  // A file that grew since it was surveyed may hold an unknown address, which must not pass either.
  readonly #replacer: AddressVisitor = {
    ipv4: (octets) => this.#ipv4.standIn(octets) ?? [255, 0, 0, 0],
    ipv6: (address) => this.#ipv6.standIn(address) ?? '3fff::',
    mac: (address) => {
      this.#macNumbers ??= new Map([...this.#macs].sort().map((mac, index) => [mac, index + 1]));
      const number = this.#macNumbers.get(address) ?? 0;
      return asMacBytes([2, 0, 0, number >> 16, (number >> 8) & 255, number & 255]);
    },
  };

  learn(text: Sifted): void {
    addressEdits(text, this.#learner);
  }

  editsOf(text: Sifted): Edit[] {
    return addressEdits(text, this.#replacer);
  }
}
