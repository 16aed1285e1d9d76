import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import type { SourceOptions } from './source.ts';

interface Children {
  files: Set<string>;
  folders: Set<string>;
}

/**
 * A folder whose parts are listed only when asked for. A path is followed through listings alone, so neither a link
 * nor a `..` in a name leads out of it.
 */
export class Tree {
  private readonly listed = new Map<string, Children>();

  constructor(
    private readonly top: string,
    private readonly onProblem: SourceOptions['onProblem'],
  ) {}

  diskPath(path: string): string {
    return join(this.top, path);
  }

  files(folder: string): string[] {
    return [...this.children(folder).files].sort();
  }

  folders(folder: string): string[] {
    return [...this.children(folder).folders].sort();
  }

  hasFile(path: string): boolean {
    const [folder, name] = splitPath(path);
    return this.children(folder).files.has(name);
  }

  hasFolder(path: string): boolean {
    const [folder, name] = splitPath(path);
    return path === '' || this.children(folder).folders.has(name);
  }

  /** The paths of all files below `folder`. */
  walk(folder: string): string[] {
    const below = this.folders(folder).flatMap((name) => this.walk(posix.join(folder, name)));
    return [...this.files(folder).map((name) => posix.join(folder, name)), ...below];
  }

  private children(folder: string): Children {
    const known = this.listed.get(folder);
    if (known) return known;
    const children: Children = { files: new Set(), folders: new Set() };
    if (!this.hasFolder(folder)) return children;
    this.listed.set(folder, children);
    try {
      for (const child of readdirSync(this.diskPath(folder), { withFileTypes: true })) {
        // macOS packs a `._NAME` beside each file.
        if (child.name.startsWith('._')) continue;
        if (child.isDirectory()) children.folders.add(child.name);
        else if (child.isFile()) children.files.add(child.name);
        else
          this.onProblem({ file: posix.join(folder, child.name), reason: 'is a link or a device, and was not read' });
      }
    } catch (error) {
      this.onProblem({ file: folder || '.', reason: `cannot be listed (${messageOf(error)})` });
    }
    return children;
  }
}

function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}
