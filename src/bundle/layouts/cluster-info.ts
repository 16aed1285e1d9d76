import { LOG, OBJECTS, type Layout } from './layout.ts';
import { objectsCalled } from './resources.ts';

/** `kubectl cluster-info dump --output-directory`. It has no marker, so only the names that it writes are taken. */
export const clusterInfo: Layout = {
  name: 'cluster-info',
  rules: [
    // A pod's name has to look generated, or be a static pod's; `tuesday/crash/logs.txt` is somebody's own file.
    [
      /\/(?<namespace>[a-z\d-]+)\/(?<pod>[a-z\d.-]+-(?:[b-df-hj-np-tv-xz24-9]{5})|(?:etcd|kube)-[a-z\d.-]+)\/logs\.txt$/,
      LOG,
    ],
    [/\/(?<namespace>default|(?:kube|openshift)-[a-z\d-]+|[a-z\d-]+-system)\/(?<pod>[a-z\d.-]+)\/logs\.txt$/, LOG],
    [
      /\/(?<name>nodes|events|pods|services|deployments|daemonsets|replicasets|replication-controllers)\.json$/,
      ({ name }) => objectsCalled(name) ?? OBJECTS,
    ],
  ],
};
