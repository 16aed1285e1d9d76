// The only place where a client's arguments become paths. Inside an input, the readers follow no link.
import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { causeOf } from '../../bundle/disk.ts';
import { UsageError } from '../../model/errors.ts';

const STREAM_OR_URL = /^-$|^[a-z][\w+.-]*:\/\//i;

/** The files and folders that the server may read, by their real paths. */
export class Roots {
  readonly paths: string[];

  constructor(given: readonly string[]) {
    this.paths = [...new Set(given.map(withHome).map(realRoot))];
  }

  /** Those of a client's roots that are files or folders on this machine. */
  static offered(uris: readonly string[]): Roots {
    const local = uris.filter((uri) => /^file:\/\/(?:localhost)?\//.test(uri)).map((uri) => fileURLToPath(uri));
    return new Roots(local.filter(realFileOrFolder));
  }

  /** Real paths for what a client asks for; all the roots if it names nothing. */
  admit(inputs: readonly string[] = []): string[] {
    if (this.paths.length === 0) {
      throw new UsageError('no files are served. Start the server as `faultline mcp PATH`, or offer it roots.');
    }
    return [...new Set((inputs.length > 0 ? inputs : this.paths).map((input) => this.#admitOne(input)))];
  }

  #admitOne(input: string): string {
    const isPlain = !STREAM_OR_URL.test(input) && !input.split(/[\\/]/).includes('..');
    const candidates = isPlain ? [...this.paths.map((root) => resolve(root, input)), resolve(withHome(input))] : [];
    const found = candidates.map(realFileOrFolder).find((path) => path !== undefined && this.#holds(path));
    if (found) return found;
    // The error is the same whether or not the path exists, so that a client cannot probe for files outside the roots.
    throw new UsageError(
      `${input} is not a file or folder inside ${this.paths.join(', ')}. URLs, -, .. and links that lead out are refused.`,
    );
  }

  #holds(path: string): boolean {
    return this.paths.some((root) => join(path, sep).startsWith(join(root, sep)));
  }
}

/** A client starts the server without a shell, so nothing else expands `~`. */
export function withHome(path: string): string {
  return /^~(?:[/\\]|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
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
