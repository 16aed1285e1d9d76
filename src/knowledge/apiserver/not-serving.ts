import type { Cluster } from '../../model/cluster.ts';
import type { Collection } from '../../model/collector.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Confidence, NextStep } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { shellWord } from '../../model/words.ts';
import { client } from '../shared/commands.ts';

type Kind = NonNullable<Collection['outage']>['kind'];
type Check = 'process' | 'path' | 'certificate' | 'readiness' | 'load';

interface Outage {
  is: string;
  means: string;
  confidence: Confidence;
  checks: Check[];
  fix?: string;
}

// Where the fault may as well be on the way to the server, or in the kubeconfig, the confidence is medium.
const OUTAGES: Partial<Record<Kind, Outage>> = {
  refused: {
    is: 'refuses connections',
    means: 'Nothing listens on that port: the API server or its load balancer is down, or a tunnel to it is closed.',
    confidence: 'high',
    checks: ['process'],
  },
  dropped: {
    is: 'drops connections',
    means: 'A load balancer does that when no API server behind it is up.',
    confidence: 'medium',
    checks: ['process', 'path'],
  },
  unreachable: {
    is: 'cannot be reached',
    means: 'Its host is down, or this machine has no way to it, as without a VPN or behind a firewall.',
    confidence: 'medium',
    checks: ['path', 'process'],
  },
  unresolved: {
    is: 'has a name that does not resolve',
    means: "Its DNS record is gone, or this machine's resolver does not know the zone, as without a VPN.",
    confidence: 'medium',
    checks: ['path'],
    fix: 'Restore the DNS record, or connect to the network that serves it.',
  },
  silent: {
    is: 'does not answer in time',
    means: 'It takes connections and then stays silent, as when etcd is slow or the control plane is overloaded.',
    confidence: 'medium',
    checks: ['readiness', 'process'],
  },
  slow: {
    is: 'is slow',
    means: 'Slow etcd or an overloaded control plane does that, and so does a poor link from this machine.',
    confidence: 'medium',
    checks: ['readiness', 'load'],
    fix: "Look at etcd's disk and at the control plane's CPU and memory.",
  },
  throttled: {
    is: 'rejects requests as too many',
    means: 'Its priority-and-fairness queues are full, and other clients of the same level are turned away too.',
    confidence: 'high',
    checks: ['load'],
    fix: 'Find the client that floods the API, and stop it or limit it with a FlowSchema.',
  },
  'not-ready': {
    is: 'is not ready',
    means: 'These are its own checks.',
    confidence: 'high',
    checks: ['readiness', 'process'],
  },
  'certificate-dates': {
    is: 'has a certificate that is out of date',
    means: "No client accepts it, unless this machine's clock is what is wrong.",
    confidence: 'high',
    checks: ['certificate'],
    fix: "Renew the API server's certificate; with kubeadm, by `kubeadm certs renew all` and a restart.",
  },
  'certificate-name': {
    is: 'has a certificate for other names',
    means: 'The address in the kubeconfig is not one that the certificate lists.',
    confidence: 'high',
    checks: ['certificate'],
    fix: 'Add the name to the certificate, or use one that it lists.',
  },
  'certificate-authority': {
    is: 'has a certificate that the kubeconfig does not trust',
    means: "The cluster's authority has changed, the kubeconfig is another cluster's, or a proxy intercepts TLS.",
    confidence: 'medium',
    checks: ['certificate'],
    fix: 'Fetch the kubeconfig again, or add the authority that signed the certificate to it.',
  },
};
const FAILING: Outage = {
  is: 'answers with errors',
  means: 'The API server itself, or a load balancer before it, fails even the simplest request.',
  confidence: 'medium',
  checks: ['readiness', 'process'],
};

export const notServing = defineDiagnosis({
  id: 'apiserver/not-serving',
  summary: 'The API server was down, slow, throttling, not ready or untrusted when faultline read the cluster.',
  component: 'kube-apiserver',
  fix: 'On a control-plane node, find out why kube-apiserver or etcd is not running or not ready; then check the load balancer.',
  details:
    'It comes from `analyze --live` and `collect` only, and tells what the collecting machine saw. ' +
    'A kubelet or an aggregated API that fails is no such finding, and neither is a login that has expired.',
  signals: [],
  canBeRoot: true,
  find: (cluster) => cluster.all('Collection').flatMap((record) => describeOutage(record, cluster)),
});

function describeOutage(record: Resource, cluster: Cluster): Draft[] {
  const kind = record.string('outage', 'kind');
  if (!kind) return [];
  const server = record.string('server') ?? '';
  const address = server.replace(/^\w+:\/\//, '');
  const message = record.string('outage', 'message') ?? '';
  const { is, means, confidence, checks, fix } = (Object.hasOwn(OUTAGES, kind) && OUTAGES[kind as Kind]) || FAILING;
  const lostEtcd = kind === 'not-ready' && /\[-\]etcd/.test(message);
  return [
    {
      title: `The API server at ${address} ${lostEtcd ? 'cannot reach etcd' : is}`,
      explanation: `${message.replace(/\.$/, '')}. ${means}`,
      variant: lostEtcd ? 'etcd' : kind,
      confidence,
      fix,
      status: 'active',
      entities: [entity('Host', address)],
      evidence: [record.cite('outage', 'message')],
      missing: cluster.hasList('pods') ? [] : ["the cluster's objects and logs"],
      next: checks.flatMap((check) => stepsOf(check, server, address, cluster)),
    },
  ];
}

function stepsOf(check: Check, server: string, address: string, cluster: Cluster): NextStep[] {
  switch (check) {
    case 'process':
      return [
        {
          command: "ssh -- CONTROL_PLANE_NODE sudo crictl ps -a --name 'kube-apiserver\\|etcd'",
          why: 'shows whether they run; give their logs and the kubelet journal to faultline analyze',
        },
      ];
    case 'path':
      return [
        {
          command: `curl -kv --max-time 10 ${shellWord(`${server}/livez`)}`,
          why: "run from the cluster's own network, tells a dead server from a blocked way to it",
        },
      ];
    case 'certificate':
      return [
        {
          command: `openssl s_client -connect ${shellWord(address)} </dev/null | openssl x509 -noout -issuer -dates -ext subjectAltName`,
          why: "shows the certificate's issuer, dates and names",
        },
      ];
    case 'readiness':
      return [{ command: `${client(cluster)} get --raw '/readyz?verbose'`, why: 'shows which of its checks fail' }];
    default:
      return [
        {
          command: `${client(cluster)} get --raw /debug/api_priority_and_fairness/dump_priority_levels`,
          why: 'shows which priority level queues and rejects',
        },
      ];
  }
}
