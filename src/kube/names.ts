// What the names that controllers generate tell of their makers.

// Generated suffixes use no vowels, so that they spell no words.
const HASH = '[bcdfghjklmnpqrstvwxz2456789]';
const REPLICA_SET = new RegExp(`^(.+)-${HASH}{6,10}$`);
const DEPLOYMENT_POD = new RegExp(`^(.+)-${HASH}{6,10}-${HASH}{5}$`);
const GENERATED_POD = new RegExp(`^(.+)-${HASH}{5}$`);
const STATIC_POD =
  /^(?:etcd|kube-apiserver|kube-controller-manager|(?:openshift-)?kube-scheduler|(?:installer|revision-pruner)-\d+(?:-retry-\d+)?)(?:-guard)?-(?!operator-|quorum-)(.{2,})$/;
const SERVICE_HOST = /^([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.|$)/;

/** `cart` for the pod `cart-7765f988fc-lv8k2` or the ReplicaSet `cart-7765f988fc`. */
export function deploymentBehind(kind: string, name: string): string | undefined {
  return (kind === 'Pod' ? DEPLOYMENT_POD : REPLICA_SET).exec(name)?.[1];
}

/** The name of the ReplicaSet, DaemonSet or Job that made this pod. */
export function generatorOf(pod: string): string | undefined {
  return GENERATED_POD.exec(pod)?.[1];
}

/**
 * A CronJob names its Jobs by the scheduled time, as in `backup-28829465`, which could pass for a ReplicaSet's hash.
 */
export function isScheduledJob(name: string): boolean {
  return /-[23]\d{7}$|-1[5-9]\d{8}$/.test(name);
}

/**
 * `master-0` for `etcd-master-0`. A hosted control plane's `kube-apiserver-7765f988fc-lv8k2` is a Deployment's pod, and
 * gives nothing.
 */
export function nodeOfStaticPod(pod: string): string | undefined {
  return DEPLOYMENT_POD.test(pod) ? undefined : STATIC_POD.exec(pod)?.[1];
}

/** The Service in a host name of the form `NAME.NAMESPACE.svc…`. */
export function serviceInHost(host: string): { name: string; namespace: string } | undefined {
  const [, name, namespace] = SERVICE_HOST.exec(host) ?? [];
  return name && namespace ? { name, namespace } : undefined;
}

export function isAddress(host: string): boolean {
  return /^[\d.]+$|:/.test(host);
}

/** `cart`, `cart-db` and `cart-db-0` for `cart-db-0`. */
export function stemsOf(name: string): string[] {
  return name.split('-').map((_, last, words) => words.slice(0, last + 1).join('-'));
}

/** The name that the pods of a Service or budget probably start with. */
export function serviceStem(name: string): string {
  return name.replace(/-(?:service|svc|pdb|headless|admission|webhook)$/, '');
}
