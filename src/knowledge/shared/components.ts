// Which pods provide what to the rest of the cluster, by the names that their projects give them.
import type { Entity } from '../../model/entity.ts';

const COMPONENTS = {
  dns: /^(?:coredns|kube-dns|dns-default|node-local-dns|rke2-coredns)/,
  router: /^router-|ingress-nginx-controller|nginx-ingress-controller|^traefik/,
  'network-plugin':
    /^(?:calico-node|canal|cilium|kube-flannel|weave-net|aws-node|antrea-agent|kube-router|kindnet|kube-ovn-cni|multus|sdn|ovnkube-node)\b/,
  'service-proxy': /^(?:kube-proxy|sdn|ovnkube-node|kube-router|cilium)\b/,
  'storage-driver': /csi|provisioner/,
  api: /^(?:kube-apiserver(?!-operator|-guard)|etcd(?!-operator|-guard|-quorum)|kube-vip|haproxy|keepalived)\b/,
  scheduler: /^(?:openshift-)?kube-scheduler(?!-operator|-guard)\b/,
  'controller-manager': /^kube-controller-manager(?!-operator|-guard)\b/,
};
export type Component = keyof typeof COMPONENTS;

export function isComponent({ kind, name }: Entity, component: Component): boolean {
  return kind !== 'Node' && kind !== 'ClusterOperator' && COMPONENTS[component].test(name);
}

export function concernsComponent({ entities }: { entities: readonly Entity[] }, component: Component): boolean {
  return entities.some((each) => isComponent(each, component));
}

/** Whether a namespace belongs to OpenShift or Kubernetes itself. Those components have diagnoses of their own. */
export function isPlatform(namespace: string | undefined): boolean {
  return /^(?:openshift|kube)(?:-|$)/.test(namespace ?? '');
}

/** Whether a host or setting is for traces, metrics or usage reports, which an application works without. */
export function isTelemetry(text: string): boolean {
  return /jaeger|zipkin|otel|otlp|telemetry|tracing|\btempo\b|skywalking|statsd|datadog|sentry|prometheus|pushgateway|metrics|\busage|collector|profiler|pyroscope|\bloki\b|fluent|logstash|metadata\.google|169\.254\.169\.254/i.test(
    text.replaceAll('_', '-'),
  );
}
