// A must-gather or `oc adm inspect` folder. It goes straight to the paths it needs: walking the tree would take
// longer than the rest of a `get`.
import { readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { resourceId, type ApiResource } from '../../kube/kinds.ts';
import { distinct } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { nameOf } from '../fields.ts';
import {
  lastTimestamp,
  objectsInFile,
  readWhole,
  type FileObjects,
  type Listing,
  type ObjectQuery,
  type ObjectSource,
  type SourceOptions,
  type StoredFile,
  type StoredResource,
} from './source.ts';

const NAMESPACES = 'namespaces';
const CLUSTER = 'cluster-scoped-resources';
const MOST_FOLDERS_ABOVE = 5;
const MARKS_OF_OTHER_LAYOUTS = [
  'insights-operator',
  'config/id',
  'config/version.json',
  'prowjob.json',
  'build-log.txt',
  'finished.json',
  'gather-extra',
  'cluster-resources',
  'sos_commands',
];

/** Lists that gather scripts write outside the usual folders. */
const LISTS_ELSEWHERE = [
  { folder: 'pod_network_connectivity_check', group: 'controlplane.operator.openshift.io', namespaced: true },
  { folder: 'web_hooks', group: 'admissionregistration.k8s.io', namespaced: false },
];

/** The gather roots in a tree; none if it is another kind of bundle, even one that holds a gather. */
export function findGatherRoots(tree: Tree): string[] {
  const roots: string[] = [];
  let level = [''];
  for (let depth = 0; depth <= MOST_FOLDERS_ABOVE && roots.length === 0; depth++) {
    const holds = (folder: string, name: string): boolean =>
      tree.hasFolder(folder + name) || tree.hasFile(folder + name);
    if (level.some((folder) => MARKS_OF_OTHER_LAYOUTS.some((mark) => holds(folder, mark)))) return [];
    const isRoot = (folder: string): boolean => tree.hasFolder(folder + NAMESPACES) || tree.hasFolder(folder + CLUSTER);
    const below = (folders: string[]): string[] =>
      folders.flatMap((folder) => tree.folders(folder.slice(0, -1)).map((name) => `${folder}${name}/`));
    roots.push(...level.filter(isRoot));
    // A product's gather image may put its own root one folder further down, beside or inside the others.
    const others = below(level).filter(
      (folder) => !folder.endsWith(`${NAMESPACES}/`) && !folder.endsWith(`${CLUSTER}/`),
    );
    if (roots.length > 0) roots.push(...others.filter(isRoot));
    level = others;
  }
  return roots;
}

/** One object that has a file of its own. */
interface Single {
  name: string;
  path: string;
}

export class GatherSource implements ObjectSource {
  readonly isGather = true;

  /** `root` is empty or ends in a slash. */
  constructor(
    private readonly tree: Tree,
    readonly root: string,
    private readonly options: SourceOptions,
  ) {}

  list(resource: ApiResource, query: ObjectQuery): Listing {
    const listings = this.placesOf(resource, query).map((place) => this.listAt(place, resource, query));
    for (const { folder, group } of LISTS_ELSEWHERE) {
      const path = `${this.root}${folder}/${resource.plural}.yaml`;
      if (group !== resource.group || !this.tree.hasFile(path)) continue;
      const { items, whole } = this.read(path, query);
      listings.push({ items, gathered: whole });
    }
    return { items: listings.flatMap(({ items }) => items), gathered: listings.some(({ gathered }) => gathered) };
  }

  resources(): StoredResource[] {
    const inNamespaces = this.namespaces().map((namespace) => `${this.root}${NAMESPACES}/${namespace}`);
    const elsewhere = LISTS_ELSEWHERE.flatMap(({ folder, ...facts }) =>
      this.yamlNames(this.root + folder).map((plural) => ({ ...facts, plural })),
    );
    return [
      ...(inNamespaces.length > 0 ? [{ group: '', plural: 'namespaces', namespaced: false }] : []),
      ...this.resourcesAt(this.root + CLUSTER, false),
      ...inNamespaces.flatMap((place) => this.resourcesAt(place, true)),
      ...elsewhere,
    ];
  }

  namespaces(): string[] {
    return this.tree.folders(this.root + NAMESPACES);
  }

  async files(folder: string): Promise<StoredFile[]> {
    const { originOf } = await import('../../bundle/layouts/index.ts');
    const path = this.root + folder;
    const paths = this.tree.hasFile(path) ? [path] : this.tree.walk(path);
    return paths.map((each) => ({ path: each, origin: originOf(each), diskPath: this.tree.diskPath(each) }));
  }

  gatheredAt(): Time | undefined {
    const path = [this.root, this.root.replace(/[^/]*\/$/, '')]
      .map((folder) => `${folder}timestamp`)
      .find((each) => this.tree.hasFile(each));
    return path === undefined ? undefined : lastTimestamp(readWhole(this.tree.diskPath(path), path, this.options));
  }

  private placesOf({ namespaced }: ApiResource, { namespace }: ObjectQuery): string[] {
    if (!namespaced) return [this.root + CLUSTER];
    const folder = this.root + NAMESPACES;
    if (!this.tree.hasFolder(folder)) this.options.onProblem({ file: `${folder}/`, reason: 'is missing or empty' });
    return (namespace === undefined ? this.namespaces() : [namespace]).map((name) => `${folder}/${name}`);
  }

  /** The list file, completed by the objects' own files. These replace its items if it is damaged. */
  private listAt(place: string, resource: ApiResource, query: ObjectQuery): Listing {
    const stem = `${place}/${resource.group || 'core'}/${resource.plural}`;
    const listPath = `${stem}.yaml`;
    const list = this.tree.hasFile(listPath) ? this.read(listPath, query) : undefined;
    const singles = this.singlesAt(place, stem, resource);
    if (list?.whole && singles.length === 0) return { items: list.items, gathered: true };
    const listed = new Set(list?.whole ? list.items.map(nameOf) : []);
    const wanted = singles.filter(({ name }) => !listed.has(name) && (query.name ?? name) === name && name !== '');
    const own = wanted
      .filter(({ path }) => this.tree.hasFile(path))
      .flatMap(({ path }) => this.read(path, query).items);
    if (!list && own.length > 0 && resourceId(resource) === 'pods' && !this.tree.hasFolder(stem)) {
      this.options.onProblem({ file: listPath, reason: "is missing; the pods' own files were read instead" });
    }
    const replaced = new Set(own.map(nameOf));
    const items: JsonObject[] = [...(list?.items.filter((item) => !replaced.has(nameOf(item))) ?? []), ...own];
    return { items, gathered: list?.whole === true || items.length > 0 || wanted.length < singles.length };
  }

  private singlesAt(place: string, stem: string, resource: ApiResource): Single[] {
    const singles = this.yamlNames(stem).map((name) => ({ name, path: `${stem}/${name}.yaml` }));
    const parent = { pods: `${place}/pods`, namespaces: this.root + NAMESPACES }[resourceId(resource)];
    if (typeof parent !== 'string') return singles;
    return [...singles, ...this.tree.folders(parent).map((name) => ({ name, path: `${parent}/${name}/${name}.yaml` }))];
  }

  private resourcesAt(place: string, namespaced: boolean): StoredResource[] {
    return this.tree.folders(place).flatMap((folder) => {
      if (folder === 'pods') return [{ group: '', plural: 'pods', namespaced }];
      const plurals = distinct([...this.yamlNames(`${place}/${folder}`), ...this.tree.folders(`${place}/${folder}`)]);
      return plurals.map((plural) => ({ group: folder === 'core' ? '' : folder, plural, namespaced }));
    });
  }

  private yamlNames(folder: string): string[] {
    return this.tree.files(folder).flatMap((name) => (name.endsWith('.yaml') ? [name.slice(0, -'.yaml'.length)] : []));
  }

  private read(path: string, { skipKeys }: ObjectQuery): FileObjects {
    return objectsInFile(readWhole(this.tree.diskPath(path), path, this.options), path, this.options, skipKeys);
  }
}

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
