// The only place where a client's words become paths. Below an input, the readers follow no link.
import { realpathSync, statSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { causeOf } from '../../bundle/disk.ts';
import { UsageError } from '../../model/errors.ts';

const STREAM_OR_URL = /^-$|^[a-z][\w+.-]*:\/\//i;

/** The files and folders that the server may read, by their real paths at its start. */
export class Roots {
  readonly paths: string[];

  constructor(given: readonly string[]) {
    this.paths = [...new Set(given.map(realRoot))];
  }

  /** Real paths for what a client asks for; all the roots if it names nothing. */
  admit(inputs: readonly string[] = []): string[] {
    return [...new Set((inputs.length > 0 ? inputs : this.paths).map((input) => this.#admitOne(input)))];
  }

  #admitOne(input: string): string {
    const isPlain = !STREAM_OR_URL.test(input) && !input.split(/[\\/]/).includes('..');
    const candidates = isPlain ? [...this.paths.map((root) => resolve(root, input)), resolve(input)] : [];
    const found = candidates.map(realFileOrFolder).find((path) => path !== undefined && this.#holds(path));
    if (found) return found;
    // One answer for every case, so that it does not tell what exists elsewhere.
    throw new UsageError(
      `${input} is not a file or folder inside ${this.paths.join(', ')}. URLs, -, .. and links that lead out are refused.`,
    );
  }

  #holds(path: string): boolean {
    return this.paths.some((root) => join(path, sep).startsWith(join(root, sep)));
  }
}

function realRoot(path: string): string {
  if (STREAM_OR_URL.test(path)) throw new UsageError(`${path}: mcp serves only files and folders. Save it first.`);
  try {
    statSync(path);
  } catch (error) {
    throw new UsageError(`${path}: ${causeOf(error)}.`);
  }
  const real = realFileOrFolder(path);
  if (!real) throw new UsageError(`${path}: a pipe or a device cannot be served. Save it to a file.`);
  return real;
}

function realFileOrFolder(path: string): string | undefined {
  try {
    const real = realpathSync.native(path);
    const stats = statSync(real);
    return stats.isFile() || stats.isDirectory() ? real : undefined;
  } catch {
    return undefined;
  }
}
