import type { Container, PodSpec, ServicePort } from 'kubernetes-types/core/v1.js';
import { CONTROL_ADDRESS, DNS_SERVICE_ADDRESS, INGRESS_SERVICE_ADDRESS, POD_RANGE } from './addresses.ts';
import { manifest, type Manifest } from './api.ts';
import type { LabCluster } from './cluster.ts';
import { pushImage, REGISTRIES } from './registry.ts';

const namespace = 'kube-system';
/** kube-proxy runs on the nodes that have this label. */
export const PROXY_LABEL = 'node.kubernetes.io/kube-proxy-ds-ready';

const COREFILE = `.:53 {
    errors
    ready
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        ttl 5
    }
    forward . /etc/resolv.conf
}
`;

const PROXY_CONFIG = {
  apiVersion: 'kubeproxy.config.k8s.io/v1alpha1',
  kind: 'KubeProxyConfiguration',
  clusterCIDR: POD_RANGE,
  // The defaults of these need a privileged pod, and resize the whole kernel's connection table.
  conntrack: { maxPerCore: 0, tcpEstablishedTimeout: '0s', tcpCloseWaitTimeout: '0s' },
  iptables: { localhostNodePorts: false },
  nodePortAddresses: ['primary'],
  oomScoreAdj: 0,
};

export async function installNetworking(cluster: LabCluster): Promise<void> {
  await install(cluster, 'DaemonSet', 'kube-proxy', {
    config: JSON.stringify(PROXY_CONFIG, null, 2),
    reads: ['nodes', 'servicecidrs'],
    pod: { hostNetwork: true, nodeSelector: { [PROXY_LABEL]: 'true' }, tolerations: [{ operator: 'Exists' }] },
    container: {
      args: ['--config=/etc/kube-proxy/config'],
      env: [
        { name: 'KUBERNETES_SERVICE_HOST', value: CONTROL_ADDRESS },
        { name: 'KUBERNETES_SERVICE_PORT', value: '6443' },
      ],
      securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
    },
  });
  await install(cluster, 'Deployment', 'coredns', {
    label: 'kube-dns',
    config: COREFILE,
    reads: ['endpoints', 'pods', 'namespaces'],
    pod: { dnsPolicy: 'Default' },
    container: {
      args: ['-conf', '/etc/coredns/config'],
      ports: ['UDP', 'TCP'].map((protocol) => ({ containerPort: 53, protocol })),
      readinessProbe: { httpGet: { path: '/ready', port: 8181 }, periodSeconds: 5, timeoutSeconds: 5 },
    },
  });
  const ports = ['UDP', 'TCP'].map((protocol) => ({ name: `dns-${protocol.toLowerCase()}`, port: 53, protocol }));
  await cluster.api.create(service('kube-dns', DNS_SERVICE_ADDRESS, ports));
}

export async function installIngress(cluster: LabCluster): Promise<void> {
  await install(cluster, 'Deployment', 'traefik', {
    reads: ['ingresses', 'ingressclasses', 'secrets', 'configmaps', 'nodes', 'namespaces'],
    container: {
      args: [
        '--entrypoints.web.address=:8000',
        '--providers.kubernetesingress',
        '--global.checknewversion=false',
        '--log.nocolor',
      ],
      ports: [{ name: 'web', containerPort: 8000 }],
    },
  });
  await cluster.api.create(
    service('traefik', INGRESS_SERVICE_ADDRESS, [{ name: 'web', port: 80, targetPort: 'web' }]),
    manifest({ kind: 'IngressClass', name: 'traefik' }, { spec: { controller: 'traefik.io/ingress-controller' } }),
  );
}

interface AddOn {
  label?: string;
  config?: string;
  /** What it watches besides Services and their endpoints. */
  reads: string[];
  pod?: Partial<PodSpec>;
  container: Partial<Container>;
}

async function install(
  cluster: LabCluster,
  kind: string,
  name: string,
  { label = name, config, reads, pod, container }: AddOn,
): Promise<void> {
  await pushImage(cluster, { name, tags: ['stable'], command: [name] });
  const labels = { 'k8s-app': label };
  const apiGroups = ['', 'discovery.k8s.io', 'networking.k8s.io', 'events.k8s.io'];
  const rules = [
    { apiGroups, resources: ['services', 'endpointslices', ...reads], verbs: ['get', 'list', 'watch'] },
    { apiGroups, resources: ['events'], verbs: ['create', 'patch'] },
  ];
  const volumeMounts = config && [{ name: 'config', mountPath: `/etc/${name}` }];
  const spec = {
    serviceAccountName: name,
    priorityClassName: 'system-cluster-critical',
    containers: [{ name, image: `${REGISTRIES.open}/${name}:stable`, volumeMounts, ...container }],
    volumes: config && [{ name: 'config', configMap: { name } }],
    ...pod,
  };
  await cluster.api.create(
    manifest({ kind: 'ServiceAccount', name, namespace }),
    manifest({ kind: 'ClusterRole', name }, { rules }),
    manifest(
      { kind: 'ClusterRoleBinding', name },
      { roleRef: { kind: 'ClusterRole', name }, subjects: [{ kind: 'ServiceAccount', name, namespace }] },
    ),
    ...(config ? [manifest({ kind: 'ConfigMap', name, namespace }, { data: { config } })] : []),
    manifest(
      { kind, name, namespace },
      { spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } } },
      labels,
    ),
  );
}

function service(name: string, clusterIP: string, ports: ServicePort[]): Manifest {
  const selector = { 'k8s-app': name };
  return manifest({ kind: 'Service', name, namespace }, { spec: { clusterIP, selector, ports } }, selector);
}
