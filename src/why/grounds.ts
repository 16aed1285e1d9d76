// What an input must hold before a diagnosis that found nothing counts as ruled out.
import { namespaceFor, pluralOf } from '../kube/kinds.ts';
import { client, isPlainKubernetes, onNode } from '../knowledge/shared/commands.ts';
import type { Grounds } from '../model/answer.ts';
import type { Cluster } from '../model/cluster.ts';
import { distinct } from '../model/collections.ts';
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
const ROUTES: GroundsCheck = (cluster) => objects(cluster.derive(isPlainKubernetes) ? 'Ingress' : 'Route')(cluster);
const NEW_HOST = logs(
  'a host on its first boot',
  ({ source }) => /^(?:ignition|machine-config-daemon-(?:pull|firstboot))/.test(source.unit ?? ''),
  () => 'ssh -l core -- HOST sudo journalctl -b',
);
const CI_RUN: GroundsCheck = ({ tests, ciLogs }) =>
  tests.length + ciLogs.length > 0
    ? { what: `${plural(tests.length, 'test result')} and ${plural(ciLogs.length, 'CI log')}` }
    : { what: "a CI run's results", collect: 'faultline analyze PROW_URL' };

const METRICS: GroundsCheck = ({ series }) =>
  series.some(({ times }) => times.length > 1)
    ? { what: plural(series.length, 'series', 'series') }
    : { what: 'metrics over time', collect: 'faultline collect --prometheus URL --output cluster.tar.gz' };

/** By diagnosis, else by its subsystem. */
export const SOURCES: Record<string, GroundsCheck[]> = {
  anomaly: [PODS, EVENTS, POD_LOGS],
  apiserver: [POD_LOGS, EVENTS],
  'apiserver/aggregated-api-unavailable': [objects('APIService')],
  'apiserver/overloaded': [
    containerLogs('the API server', /^kube-apiserver-(?!operator|guard)/, 'openshift-kube-apiserver'),
  ],
  calls: [PODS, SERVICES, POD_LOGS],
  certs: [POD_LOGS, KUBELET],
  ci: [CI_RUN],
  dns: [DNS, POD_LOGS],
  etcd: [containerLogs('etcd', /\/etcd$/, 'openshift-etcd')],
  image: [PODS, EVENTS],
  'image/registry-storage-unconfigured': [objects('ClusterOperator')],
  machine: [objects('Machine'), NODES],
  'machine/bootstrap-failed': [objects('ClusterVersion')],
  'machine/csr-pending': [objects('CertificateSigningRequest')],
  'machine/firstboot-image-pull-failed': [NEW_HOST],
  'machine/ignition-fetch-failed': [NEW_HOST],
  mco: [objects('MachineConfigPool'), NODES],
  metrics: [METRICS],
  network: [PODS, EVENTS, POD_LOGS],
  'network/conntrack-full': [KERNEL],
  'network/ingress-misconfigured': [ROUTES, SERVICES],
  'network/load-balancer-pending': [SERVICES],
  'network/node-agent-down': [NODES, PODS],
  'network/policy-blocks-traffic': [objects('NetworkPolicy'), PODS],
  'network/route-not-accepted': [ROUTES],
  'network/service-no-endpoints': [SERVICES, PODS],
  node: [NODES, KUBELET],
  'node/disk-pressure': [NODES, EVENTS],
  'node/filesystem-failing': [KERNEL],
  'node/kernel-stall': [KERNEL],
  'node/memory-pressure': [NODES, EVENTS],
  'node/not-ready': [NODES],
  'node/planned-reboot': [NODES, EVENTS],
  'node/pods-evicted': [PODS],
  'node/unexpected-reboot': [NODES, EVENTS],
  operator: [objects('ClusterOperator')],
  'operator/leader-election-lost': [PODS, POD_LOGS],
  'operator/olm-install-failed': [objects('ClusterServiceVersion'), objects('Subscription')],
  ovn: [OVN, EVENTS],
  ovsdb: [OVN],
  storage: [PODS, EVENTS, objects('PersistentVolumeClaim')],
  'storage/backend-unhealthy': [PODS, POD_LOGS],
  'storage/permission-denied': [PODS, POD_LOGS],
  'storage/several-default-classes': [objects('StorageClass')],
  'storage/volume-full': [PODS, POD_LOGS],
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
  'workload/statefulset-reference': [objects('StatefulSet'), SERVICES],
};

/** A user's own rule may match in any log or event. */
export function groundsOf(id: string, cluster: Cluster): Grounds[] {
  return (SOURCES[id] ?? SOURCES[id.split('/')[0]!] ?? [POD_LOGS, EVENTS]).map((source) => source(cluster));
}
