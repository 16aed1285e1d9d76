import { LOG, OBJECTS, type Layout, type PathFacts } from './layout.ts';
import { objectsCalled } from './resources.ts';

const SYSTEM_NAMESPACE = String.raw`default|(?:kube|openshift)-[a-z\d-]+|[a-z\d-]+-system`;
const DUMP_FOLDER = String.raw`[^/]*(?:cluster-?(?:info|state|dump))[^/]*`;
const GENERATED_POD = String.raw`[a-z\d.-]+-[b-df-hj-np-tv-xz24-9]{5}`;
const LISTS = 'events|pods|services|deployments|daemonsets|replicasets|replication-controllers';

/**
 * `kubectl cluster-info dump --output-directory`. It has no marker, and `tuesday/crash/logs.txt` or `pods.json` may be
 * somebody's own file, so the folder, the namespace or the pod has to look the part. What is missed is read as loose
 * text, where a list's `kind` and a log's `==== START logs` line say the same.
 */
export const clusterInfo: Layout = {
  name: 'cluster-info',
  rules: [
    [new RegExp(String.raw`/(?<namespace>[a-z\d-]+)/(?<pod>${GENERATED_POD})/logs\.txt$`), LOG],
    [new RegExp(String.raw`/(?<namespace>${SYSTEM_NAMESPACE})/(?<pod>[a-z\d.-]+)/logs\.txt$`), LOG],
    [new RegExp(String.raw`/${DUMP_FOLDER}/(?<namespace>[a-z\d-]+)/(?<pod>[a-z\d.-]+)/logs\.txt$`), LOG],
    [new RegExp(String.raw`/(?<namespace>${SYSTEM_NAMESPACE})/(?<name>${LISTS})\.json$`), listIn],
    [new RegExp(String.raw`/${DUMP_FOLDER}/(?<namespace>[a-z\d-]+)/(?<name>${LISTS})\.json$`), listIn],
    [new RegExp(String.raw`/${DUMP_FOLDER}/(?<name>nodes)\.json$`), listIn],
  ],
};

function listIn({ name, namespace }: Record<string, string | undefined>): PathFacts {
  return { ...(objectsCalled(name) ?? OBJECTS), ...(namespace && { namespace }) };
}
