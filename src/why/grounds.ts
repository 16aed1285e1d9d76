// What an input must hold before a diagnosis that found nothing counts as ruled out.
import { namespaceFor, pluralOf } from '../kube/kinds.ts';
import { listedCertificates } from '../knowledge/certs/printed-dates.ts';
import { client, isPlainKubernetes, onNode } from '../knowledge/shared/commands.ts';
import { tracksOf } from '../knowledge/shared/metrics/tracks.ts';
import { STORAGE_CHECKS } from '../knowledge/storage/backend-unhealthy.ts';
import type { Grounds } from '../model/answer.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct, type NonEmpty } from '../model/collections.ts';
import { stringAt } from '../model/json.ts';
import { MEASURES, type Measure } from '../model/metrics.ts';
import type { Log } from '../model/observation.ts';
import { earliest, formatTime, latest } from '../model/time.ts';
import { plural } from '../model/words.ts';

type GroundsCheck = (cluster: Cluster) => Grounds;

function objects(kind: string): GroundsCheck {
  return (cluster) => {
    const [all, resource] = [
      kind === 'Event' ? cluster.events().map(({ about }) => about) : cluster.all(kind),
      pluralOf(kind),
    ];
    const everywhere = namespaceFor(kind, ' -A') ?? '';
    // A few objects that someone picked out say nothing of the others.
    if (!cluster.hasList(resource) && (all.length === 0 || cluster.chosen))
      return { what: `the list of ${resource}`, collect: `${client(cluster)} get ${resource}${everywhere} -o yaml` };
    const namespaces = distinct(all.map(({ namespace }) => namespace)).length;
    const count = plural(all.length, kind.toLowerCase(), resource);
    return { what: namespaces > 0 ? `${count} in ${plural(namespaces, 'namespace')}` : count };
  };
}

function logs(whose: string, isIts: (log: Log) => boolean, collect: (cluster: Cluster) => string): GroundsCheck {
  return (cluster) => {
    const own = cluster.logs.filter((log) => log.lines > 0 && isIts(log));
    const whole = own.filter(({ source }) => !source.chosen);
    if (whole.length === 0)
      return {
        what: `${own.length > 0 ? 'more than an excerpt of ' : ''}the logs of ${whose}`,
        collect: collect(cluster),
      };
    const [start, end] = [earliest(whole.map((log) => log.start)), latest(whole.map((log) => log.end))];
    const span =
      start !== undefined && end !== undefined ? `, from ${formatTime(start, true)} to ${formatTime(end, true)}` : '';
    return { what: `${plural(whole.length, 'log')} of ${whose}${span}` };
  };
}

function containerLogs(whose: string, name: RegExp, openshift: string, plain = 'kube-system'): GroundsCheck {
  return logs(
    whose,
    ({ source: { pod, container } }) => name.test(`${pod}/${container}`),
    (cluster) =>
      cluster.derive(isPlainKubernetes)
        ? `kubectl cluster-info dump --namespaces ${plain} --output-directory dump`
        : `oc adm inspect ns/${openshift}`,
  );
}

function journal(unit: string, name = new RegExp(`^${unit}$`)): GroundsCheck {
  const command = unit === 'kernel' ? 'journalctl -k' : `journalctl -u ${unit}`;
  return logs(
    unit === 'kernel' ? 'the kernel' : unit,
    ({ source }) => name.test(source.unit ?? ''),
    (cluster) => onNode(cluster, undefined, command),
  );
}

const [PODS, NODES, EVENTS, SERVICES] = [objects('Pod'), objects('Node'), objects('Event'), objects('Service')];
const POD_LOGS = logs(
  'containers',
  ({ source }) => source.pod !== undefined,
  () => 'faultline collect --output cluster.tar.gz',
);
const [KUBELET, KERNEL] = [journal('kubelet', /^(?:kubelet|hyperkube|kubenswrapper)$/), journal('kernel')];
const OVN = containerLogs('OVN', /^ovnkube-/, 'openshift-ovn-kubernetes', 'ovn-kubernetes');
const DNS = containerLogs("the cluster's DNS", /^(?:coredns|dns-default|kube-dns)/, 'openshift-dns');
const NEW_HOST = logs(
  'a host on its first boot',
  ({ source }) => /^(?:ignition|machine-config-daemon-(?:pull|firstboot))/.test(source.unit ?? ''),
  () => 'ssh -l core -- HOST sudo journalctl -b',
);
const CI_RUN: GroundsCheck = ({ tests, ciLogs }) =>
  tests.length + ciLogs.length > 0
    ? { what: `${plural(tests.length, 'test result')} and ${plural(ciLogs.length, 'CI log')}` }
    : { what: "a CI run's results", collect: 'faultline analyze PROW_URL' };

/** Series of other measures, such as etcd's syncs, say nothing of these. */
function measured(...measures: NonEmpty<Measure>): GroundsCheck {
  return (cluster) => {
    const tracks = measures.flatMap((measure) => tracksOf(measure, cluster)).filter(({ points }) => points.length > 1);
    const words = MEASURES[measures[0]].words;
    return tracks.length > 0
      ? { what: `${plural(tracks.length, 'series', 'series')} of ${words}` }
      : {
          what: `metrics of ${words} over time`,
          collect: 'faultline collect --prometheus URL --output cluster.tar.gz',
        };
  };
}

function given(what: string, isThere: (cluster: Cluster) => boolean, collect: string): GroundsCheck {
  return (cluster) => (isThere(cluster) ? { what } : { what, collect });
}

/** The first that the input has; if it has none, the first is asked for. */
function anyOf(...checks: NonEmpty<GroundsCheck>): GroundsCheck {
  return (cluster) => checks.map((check) => check(cluster)).find(({ collect }) => !collect) ?? checks[0](cluster);
}

function byPlatform(openshift: GroundsCheck, plain: GroundsCheck): GroundsCheck {
  return (cluster) => (cluster.derive(isPlainKubernetes) ? plain : openshift)(cluster);
}

const ROUTES = byPlatform(objects('Route'), objects('Ingress'));
const [POOLS, CLAIMS] = [objects('MachineConfigPool'), objects('PersistentVolumeClaim')];
const ETCD = containerLogs('etcd', /\/etcd$/, 'openshift-etcd');
const API_SERVER = containerLogs('the API server', /^kube-apiserver-(?!operator|guard)/, 'openshift-kube-apiserver');
const MCO_CONTROLLER = containerLogs(
  'the machine-config controller',
  /^machine-config-controller/,
  'openshift-machine-config-operator',
);
const LIVE_READING = given(
  'a live reading of the API server',
  (cluster) => cluster.all('Collection').length > 0,
  'faultline analyze --live',
);
const ALERTS = given(
  "the cluster's alerts",
  (cluster) => cluster.all('PrometheusRules').length + cluster.all('AlertmanagerAlerts').length > 0,
  'oc adm must-gather',
);
const KUBEADM_TABLE = given(
  "kubeadm's table of certificates",
  (cluster) => listedCertificates(cluster).length > 0,
  'ssh -- CONTROL_PLANE_NODE sudo kubeadm certs check-expiration',
);
const PASTE = given('pasted text', ({ pastes }) => pastes.length > 0, 'faultline analyze OUTPUT.txt');
// Outside OpenShift, only whoever runs a drain sees its errors.
const DRAIN_OUTPUT = given(
  'the output of a drain',
  ({ pastes }) => pastes.flat().some(({ text }) => /^(?:evicting pod |node\/\S+ drained)/.test(text)),
  'kubectl drain NODE --ignore-daemonsets --dry-run=server',
);
const FINISHED_INSTALL = given(
  'a record that the installation finished',
  (cluster) =>
    cluster
      .all('ClusterVersion')
      .some((version) => version.array('status', 'history').some((entry) => stringAt(entry, 'state') === 'Completed')),
  'faultline analyze INSTALLER_OUTPUT',
);
const STORAGE_STATUS = given(
  'the objects in which Ceph, Longhorn or Velero reports its health',
  (cluster) => STORAGE_CHECKS.some(({ kind, group }) => cluster.all(kind).some((each) => each.group === group)),
  'kubectl get cephclusters.ceph.rook.io -A -o yaml  # or volumes.longhorn.io, backupstoragelocations.velero.io',
);

/** By diagnosis, else by its subsystem. */
export const SOURCES: Record<string, GroundsCheck[]> = {
  anomaly: [PODS, EVENTS, POD_LOGS],
  'anomaly/failed-command': [PASTE],
  'anomaly/firing-alert': [ALERTS],
  'anomaly/unknown-error': [PASTE],
  'anomaly/unknown-message': [PASTE],
  'anomaly/unknown-warning': [PASTE, EVENTS],
  apiserver: [POD_LOGS, EVENTS],
  'apiserver/aggregated-api-unavailable': [objects('APIService')],
  'apiserver/not-serving': [LIVE_READING],
  'apiserver/overloaded': [API_SERVER],
  calls: [PODS, SERVICES, POD_LOGS],
  certs: [POD_LOGS, KUBELET],
  'certs/expiring-soon': [byPlatform(anyOf(ALERTS, KUBEADM_TABLE), KUBEADM_TABLE)],
  ci: [CI_RUN],
  dns: [DNS, POD_LOGS],
  etcd: [ETCD],
  'etcd/brief-unavailability': [ETCD, API_SERVER],
  image: [PODS, EVENTS],
  'image/registry-storage-unconfigured': [objects('ClusterOperator')],
  machine: [objects('Machine'), NODES],
  'machine/bootstrap-failed': [FINISHED_INSTALL],
  'machine/csr-pending': [objects('CertificateSigningRequest')],
  'machine/firstboot-image-pull-failed': [NEW_HOST],
  'machine/ignition-fetch-failed': [NEW_HOST],
  mco: [POOLS, NODES],
  'mco/drain-blocked-by-pdb': [byPlatform(MCO_CONTROLLER, DRAIN_OUTPUT)],
  'mco/drain-failed': [byPlatform(POOLS, DRAIN_OUTPUT), NODES],
  'mco/render-failed': [POOLS, NODES, MCO_CONTROLLER],
  metrics: [measured('latency')],
  'metrics/cpu-saturated': [measured('cpu', 'throttling')],
  network: [PODS, EVENTS, POD_LOGS],
  'network/cni-not-ready': [NODES, PODS, EVENTS],
  'network/conntrack-full': [KERNEL],
  'network/ingress-misconfigured': [ROUTES, SERVICES],
  'network/load-balancer-pending': [SERVICES],
  'network/mtu-mismatch': [NODES, POD_LOGS, KERNEL],
  'network/node-agent-down': [NODES, PODS],
  'network/policy-blocks-traffic': [objects('NetworkPolicy'), PODS],
  'network/route-not-accepted': [ROUTES],
  'network/service-no-endpoints': [SERVICES, PODS],
  node: [NODES, KUBELET],
  'node/clock-skew': [KUBELET, POD_LOGS, anyOf(journal('chronyd'), ALERTS)],
  'node/disk-pressure': [NODES, EVENTS],
  'node/filesystem-failing': [KERNEL],
  'node/kernel-stall': [KERNEL],
  'node/memory-pressure': [NODES, EVENTS],
  'node/not-ready': [NODES],
  'node/planned-reboot': [NODES, EVENTS],
  'node/pods-evicted': [PODS],
  'node/resource-limit-exhausted': [NODES, KUBELET, KERNEL],
  'node/unexpected-reboot': [NODES, EVENTS],
  operator: [objects('ClusterOperator')],
  'operator/degraded-during-reboot': [objects('ClusterOperator'), NODES, EVENTS],
  'operator/leader-election-lost': [PODS, POD_LOGS],
  'operator/olm-install-failed': [objects('ClusterServiceVersion'), objects('Subscription')],
  ovn: [OVN, EVENTS],
  'ovn/controller-stalled': [OVN, journal('ovs-vswitchd')],
  'ovn/gateway-bridge-failed': [OVN, journal('ovs-configuration')],
  ovsdb: [OVN],
  'ovsdb/database-corrupt': [OVN, journal('ovsdb-server')],
  storage: [PODS, EVENTS, CLAIMS],
  'storage/backend-unhealthy': [STORAGE_STATUS],
  'storage/permission-denied': [PODS, POD_LOGS],
  'storage/several-default-classes': [objects('StorageClass')],
  'storage/volume-full': [PODS, POD_LOGS],
  'storage/volume-lost': [CLAIMS, objects('PersistentVolume')],
  upgrade: [objects('ClusterVersion')],
  workload: [PODS, EVENTS],
  'workload/autoscaler-inactive': [objects('HorizontalPodAutoscaler')],
  'workload/controllers-silent': [objects('Deployment')],
  'workload/crash-loop': [PODS],
  'workload/cronjob-not-running': [objects('CronJob')],
  'workload/disruption-budget': [objects('PodDisruptionBudget')],
  'workload/job-failed': [objects('Job')],
  'workload/oom-killed': [PODS],
  'workload/quota-full': [objects('ResourceQuota')],
  'workload/rollout-stalled': [objects('Deployment')],
  'workload/statefulset-reference': [objects('StatefulSet'), SERVICES, objects('StorageClass')],
  'workload/stuck-terminating': [PODS, objects('Namespace'), CLAIMS],
};

/** A user's own rule may match in any log or event. */
export function groundsOf(id: string, cluster: Cluster): Grounds[] {
  return (SOURCES[id] ?? SOURCES[id.split('/')[0]!] ?? [POD_LOGS, EVENTS]).map((source) => source(cluster));
}
