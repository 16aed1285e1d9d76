// Any other bundle: its files are listed once by the general reader, and parsed when their kind is asked for.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readAll } from '../../bundle/content.ts';
import type { Entry } from '../../bundle/entry.ts';
import { readEntries } from '../../bundle/read.ts';
import { BUILT_IN, type ApiResource } from '../../kube/kinds.ts';
import { groupOf } from '../../kube/metadata.ts';
import { distinct, groupBy } from '../../model/collections.ts';
import { messageOf } from '../../model/errors.ts';
import type { Problem } from '../../model/evidence.ts';
import { objectAt, type JsonObject } from '../../model/json.ts';
import { latest, type Time } from '../../model/time.ts';
import { nameOf, namespaceOf, textAt } from '../fields.ts';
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

interface IndexedFile extends StoredFile {
  /** Kept for a packed file of objects, which could not be opened again cheaply. */
  content?: Buffer;
}

export async function indexSource(input: string, options: SourceOptions): Promise<ObjectSource> {
  const isLoneFile = !statSync(input).isDirectory();
  const files: IndexedFile[] = [];
  for await (const entry of readEntries(input, options)) {
    const { path, origin } = entry;
    const mayHoldObjects = origin.content === 'text' && (isLoneFile || /\.(?:json|ya?ml)(?:\.\w+)?$/.test(path));
    const file: IndexedFile = {
      path,
      origin: mayHoldObjects ? { ...origin, content: 'objects' } : origin,
      ...placeOf(entry, input),
    };
    const isParsed = file.origin.content === 'objects' || origin.kind === 'GatherTimestamp' || isConfigMapKey(file);
    if (isParsed && !entry.diskPath) file.content = await readPacked(entry, options);
    files.push(file);
  }
  return new IndexedSource(files, options);
}

function placeOf({ path, diskPath }: Entry, input: string): Pick<StoredFile, 'diskPath' | 'packed'> {
  if (diskPath) return { diskPath };
  const parts = path.split('/');
  const isOnDisk = (count: number): boolean => statSync(join(input, ...parts.slice(0, count))).isFile();
  const depth = [...parts.keys(), parts.length].find(isOnDisk);
  return depth === parts.length ? { diskPath: join(input, path) } : { diskPath: input, packed: true };
}

async function readPacked(entry: Entry, { limits, onProblem }: SourceOptions): Promise<Buffer> {
  try {
    return await readAll(entry, limits.documentBytes);
  } catch (error) {
    onProblem({ file: entry.path, reason: messageOf(error) });
    return Buffer.alloc(0);
  }
}

class IndexedSource implements ObjectSource {
  readonly root = '';
  readonly isGather = false;
  private namespaceNames: string[] | undefined;
  private readonly objectFiles: IndexedFile[];
  private unsortedObjects: JsonObject[] | undefined;

  constructor(
    private readonly all: IndexedFile[],
    private readonly options: SourceOptions,
  ) {
    this.objectFiles = all.filter(({ origin }) => origin.content === 'objects');
  }

  list(resource: ApiResource, { namespace, skipKeys }: ObjectQuery): Listing {
    const files = this.objectFiles.filter(
      ({ origin }) =>
        origin.plural === resource.plural &&
        (origin.group ?? '') === resource.group &&
        (!resource.namespaced || !origin.namespace || (namespace ?? origin.namespace) === origin.namespace),
    );
    const parsed = files.map((file) => this.parse(file, skipKeys));
    const loose = this.unsorted().filter(
      (object) => object.kind === resource.kind && groupOrUsual(object) === resource.group,
    );
    const items = [...parsed.flatMap((each) => each.items), ...loose, ...this.splitConfigMaps(resource)];
    // A file without a namespace in its path may still be one namespace's, as in a cluster-info dump.
    const covers = ({ origin }: IndexedFile): boolean =>
      namespace === undefined || !!origin.namespace || this.namespaces().includes(namespace);
    const isListed = files.some((file, index) => parsed[index]?.whole && covers(file));
    return {
      items,
      gathered: isListed || items.some((item) => (namespace ?? namespaceOf(item)) === namespaceOf(item)),
    };
  }

  resources(): StoredResource[] {
    const byPath = this.objectFiles.flatMap(({ origin: { group = '', plural, namespace } }) =>
      plural ? [{ group, plural, namespaced: !!namespace }] : [],
    );
    const byContent = this.unsorted().map((object) => ({
      group: groupOrUsual(object),
      kind: textAt(object, 'kind'),
      namespaced: !!namespaceOf(object),
    }));
    const split = this.all.some(isConfigMapKey) ? [{ group: '', plural: 'configmaps', namespaced: true }] : [];
    return [...byPath, ...byContent, ...split];
  }

  namespaces(): string[] {
    const mixed = this.objectFiles.filter(
      ({ origin }) => !origin.namespace && ['pods', 'namespaces'].includes(origin.plural ?? ''),
    );
    this.namespaceNames ??= distinct([
      ...this.all.map(({ origin }) => origin.namespace),
      ...mixed
        .flatMap((file) => this.parse(file, ['spec', 'status']).items)
        .map((item) => namespaceOf(item) || nameOf(item)),
      ...this.unsorted().map(namespaceOf),
    ]).filter(Boolean);
    return this.namespaceNames;
  }

  files(): Promise<StoredFile[]> {
    return Promise.resolve(this.all);
  }

  gatheredAt(): Time | undefined {
    const stamps = this.all.filter(({ origin }) => origin.kind === 'GatherTimestamp');
    return latest(stamps.map((file) => lastTimestamp(this.contentOf(file))));
  }

  private splitConfigMaps({ group, kind }: ApiResource): JsonObject[] {
    if (group !== '' || kind !== 'ConfigMap') return [];
    return configMapsOf(this.all.filter(isConfigMapKey), (file) => this.contentOf(file)?.toString() ?? '');
  }

  /** The objects of the files whose paths do not tell what they hold. */
  private unsorted(): JsonObject[] {
    this.unsortedObjects ??= this.objectFiles
      .filter(({ origin }) => !origin.plural)
      .flatMap((file) => this.parse(file, undefined).items)
      .filter((object) => typeof object.kind === 'string' && nameOf(object));
    return this.unsortedObjects;
  }

  private parse(file: IndexedFile, skipKeys: ObjectQuery['skipKeys']): FileObjects {
    const { path, origin } = file;
    const problems: Problem[] = [];
    const parsed = objectsInFile(
      this.contentOf(file),
      path,
      { ...this.options, onProblem: (problem) => problems.push(problem) },
      skipKeys,
    );
    // A file that no layout knows need not hold objects at all, unless it is the whole input.
    if (origin.plural || parsed.items.length > 0 || this.all.length === 1) problems.forEach(this.options.onProblem);
    for (const item of parsed.items) {
      if (origin.kind) item.kind ||= origin.kind;
      // The events of an Insights archive have no metadata.
      if (origin.kind === 'Event' && !namespaceOf(item))
        item.metadata = { ...objectAt(item, 'metadata'), namespace: origin.namespace };
    }
    return parsed;
  }

  private contentOf({ content, diskPath, path }: IndexedFile): Buffer | undefined {
    return content ?? readWhole(diskPath, path, this.options);
  }
}

/** An object without an `apiVersion` is taken to be of its kind's usual group. */
function groupOrUsual(object: JsonObject): string {
  return object.apiVersion ? groupOf(object) : (BUILT_IN.find(({ kind }) => kind === object.kind)?.group ?? '');
}

// An Insights archive keeps no ConfigMap objects, only their keys: config/configmaps/NAMESPACE/NAME/KEY.

const KEY_FILE = /(?:^|\/)config\/configmaps\/(?<namespace>[^/]+)\/(?<name>[^/]+)\/(?<key>[^/]+)$/;

function isConfigMapKey({ path, origin }: StoredFile): boolean {
  return origin.layout === 'insights' && KEY_FILE.test(path);
}

/** `files` pass `isConfigMapKey`. */
function configMapsOf<File extends StoredFile>(files: File[], read: (file: File) => string): JsonObject[] {
  const keys = files.map((file) => {
    const { namespace = '', name = '', key = '' } = KEY_FILE.exec(file.path)?.groups ?? {};
    return { namespace, name, key, file };
  });
  return [...groupBy(keys, ({ namespace, name }) => `${namespace}/${name}`).values()].map((own) => ({
    metadata: { name: own[0].name, namespace: own[0].namespace },
    data: Object.fromEntries(own.map(({ key, file }) => [key, read(file)])),
  }));
}
