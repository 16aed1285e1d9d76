// Names that say nothing about whose cluster it is. Diagnoses, API groups and image references depend on them.

const wordsOf = (text: string): Set<string> => new Set(text.trim().split(/\s+/));

/** Projects, vendors and registries. */
export const PUBLIC_DOMAINS = wordsOf(`
  k8s.io x-k8s.io kubernetes.io openshift.io openshift.com openshift.org okd.io redhat.com redhat.io coreos.com quay.io
  docker.io docker.com gcr.io ghcr.io pkg.dev ecr.aws github.com github.io githubusercontent.com gitlab.com golang.org
  go.dev gopkg.in uber.org etcd.io ovn.org openvswitch.org cncf.io cni.dev metal3.io metallb.io nmstate.io istio.io
  prometheus.io grafana.com cert-manager.io velero.io longhorn.io rook.io ceph.com ceph.io kubevirt.io tekton.dev
  knative.dev argoproj.io helm.sh k3s.io cattle.io rancher.io projectcalico.org cilium.io coredns.io cri-o.io
  containerd.io opencontainers.org operatorframework.io operatorhub.io opentelemetry.io troubleshoot.sh kurl.sh kots.io
  weave.works google.com googleapis.com gke.io aws.com amazon.com azure.com microsoft.com microsoftonline.com
  vmware.com ibm.com nvidia.com intel.com openstack.org kernel.org freedesktop.org fedoraproject.org centos.org gnu.org
  apache.org w3.org yaml.org ietf.org json-schema.org ntp.org letsencrypt.org slack.com pagerduty.com wikipedia.org java.net
  example.com example.org example.net cluster.local ec2.internal compute.internal google.internal localhost.localdomain
  in-addr.arpa ip6.arpa`);

/** Clouds' own domains, under which only the generated names are a customer's. */
export const CLOUD_DOMAINS = wordsOf('amazonaws.com windows.net cloudapp.net cloudfront.net azurecr.io azmk8s.io');

/** Labels that give a name its meaning, and words that a host may be called but that mostly mean something else. */
export const PLAIN_WORDS = wordsOf(`
  api api-int apps svc cluster local localhost pod pods default www registry proxy mirror dns etcd oauth console
  downloads master masters worker workers node nodes host hosts infra bootstrap control-plane controlplane compute
  server agent kubelet kernel systemd crio kubernetes openshift ubuntu debian fedora linux storage network ingress
  router test name none null nil true false unknown string status error info warning the not and all new`);

/** Endings that mark a host name wherever it stands. Others, such as `.io` and `.sh`, also end API groups and files. */
export const EVIDENT_ENDINGS = ['com', 'net', 'org', 'edu', 'gov', 'mil', 'corp', 'lan', 'intranet', 'localdomain'];

/** Endings that tell a private name from a public one, and so are kept. */
export const PRIVATE_ENDINGS = wordsOf('internal local localdomain lan corp intranet home lab test testing');

/** Other endings that count where a host is expected. Any two letters do as well. */
export const OTHER_ENDINGS = wordsOf('int biz info dev app cloud tech xyz site online systems bank example invalid');

export const FILE_ENDINGS = wordsOf('go py js ts rs rb cc sh so gz xz md db');
