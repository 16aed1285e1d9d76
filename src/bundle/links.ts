// No link is followed: what it leads to is either met under its real name, or is not part of the input.
import { realpathSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { safeName, type ArchiveLink } from './archives/member.ts';

const DANGLING = 'the link leads to a file that is not there.';
const OUTSIDE = 'the link leads out of the input, and was not followed. Give its target as an input to include it.';
const MAX_NAMES_KEPT = 100_000;

/** What is wrong with a link on disk, if anything. `base` is the input's real path, with a final separator. */
export function faultOfLink(base: string, path: string): string | undefined {
  try {
    const target = realpathSync.native(base + path).replace(/[\\/]?$/, sep);
    // A link to a folder above the input is one more loop.
    return target.startsWith(base) || base.startsWith(target) ? undefined : OUTSIDE;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ELOOP' ? undefined : DANGLING;
  }
}

/** An archive's links can be judged only at its end, since their targets may come later. */
export class ArchiveLinks {
  /** Given up in a huge archive, whose links then pass for sound. */
  #names: string[] | undefined = [];
  readonly #links = new Set<string>();
  readonly #toCheck: ArchiveLink[] = [];

  addName(name: string): void {
    if (this.#names && this.#names.push(name) > MAX_NAMES_KEPT) this.#names = undefined;
  }

  addLink(link: ArchiveLink, matters: boolean): void {
    this.#links.add(link.name);
    if (matters) this.#toCheck.push(link);
  }

  *faults(): Generator<{ name: string; reason: string }> {
    if (this.#toCheck.length === 0) return;
    const present = this.#names && new Set(this.#names.flatMap(withFolders));
    for (const { type, name, target } of this.#toCheck) {
      const place = type === 'hardlink' ? safeName(target) : posix.join(posix.dirname(name), target).replace(/\/$/, '');
      if (/^(?:\.\.?\/?)+$/.test(place)) continue;
      if (place.startsWith('../') || (type === 'symlink' && target.startsWith('/'))) yield { name, reason: OUTSIDE };
      else if (present?.has(place) === false && !withFolders(place).some((step) => this.#links.has(step))) {
        yield { name, reason: DANGLING };
      }
    }
  }
}

/** `a/b/c` gives `a`, `a/b` and `a/b/c`. */
function withFolders(path: string): string[] {
  return [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
}
