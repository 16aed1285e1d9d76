// An Insights archive keeps no ConfigMap objects, only their keys: config/configmaps/NAMESPACE/NAME/KEY.
import { groupBy } from '../../model/collections.ts';
import type { JsonObject } from '../../model/json.ts';
import type { StoredFile } from './source.ts';

const KEY_FILE = /(?:^|\/)config\/configmaps\/(?<namespace>[^/]+)\/(?<name>[^/]+)\/(?<key>[^/]+)$/;

export function isConfigMapKey({ path, origin }: StoredFile): boolean {
  return origin.layout === 'insights' && KEY_FILE.test(path);
}

/** `files` pass `isConfigMapKey`. */
export function configMapsOf<File extends StoredFile>(files: File[], read: (file: File) => string): JsonObject[] {
  const keys = files.map((file) => {
    const { namespace = '', name = '', key = '' } = KEY_FILE.exec(file.path)?.groups ?? {};
    return { namespace, name, key, file };
  });
  return [...groupBy(keys, ({ namespace, name }) => `${namespace}/${name}`).values()].map((own) => ({
    metadata: { name: own[0].name, namespace: own[0].namespace },
    data: Object.fromEntries(own.map(({ key, file }) => [key, read(file)])),
  }));
}
