import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { objectsAt, textAt } from '../../browse/fields.ts';
import { writeWholeFile } from '../../bundle/scratch.ts';
import { readDocuments } from '../../formats/documents.ts';
import { messageOf, UsageError } from '../../model/errors.ts';

const NAME = 'faultline';

/** Replaces only a file that it wrote before: any other may hold the credentials of real clusters. */
export function writeKubeconfig(path: string, server: string, namespace: string): void {
  const kubeconfig = `apiVersion: v1
kind: Config
current-context: ${NAME}
clusters:
- name: ${NAME}
  cluster:
    server: ${JSON.stringify(server)}
contexts:
- name: ${NAME}
  context:
    cluster: ${NAME}
    user: ${NAME}
    namespace: ${JSON.stringify(namespace)}
users:
- name: ${NAME}
  user: {}
`;
  try {
    if (existsSync(path) && !isOursOrEmpty(readFileSync(path, 'utf8')))
      throw new Error('it exists, and faultline did not write it');
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeWholeFile(path, kubeconfig, 0o600);
  } catch (error) {
    throw new UsageError(`${path}: the kubeconfig was not written (${messageOf(error)}). Give another --kubeconfig.`);
  }
}

// `oc project` adds entries of its own to the file, but for the same server and user.
function isOursOrEmpty(text: string): boolean {
  const config = readDocuments(text, { onProblem: () => {} })[0]?.value;
  const clusters = objectsAt(config, 'clusters');
  const servers = new Set(clusters.map((cluster) => textAt(cluster, 'cluster', 'server')));
  const hasOnlyOurUser = objectsAt(config, 'users').every((user) => textAt(user, 'name').split('/')[0] === NAME);
  return text.trim() === '' || (clusters.some(({ name }) => name === NAME) && servers.size === 1 && hasOnlyOurUser);
}
