import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Candidate, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { formatDuration } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { ofCluster } from '../shared/needs.ts';
import { howOften } from '../shared/noise.ts';
import {
  lapsedCertificates,
  listedCertificates,
  type LapsedCertificate,
  type ListedCertificate,
} from './printed-dates.ts';
import {
  aboutRejections,
  hostOf,
  REJECTED_CALLS,
  rejectionOf,
  rejections,
  showCertificate,
  type Rejection,
  type Rejections,
} from './rejections.ts';

const hasExpired = defineSignal<Rejection>({
  id: 'certs/has-expired',
  from: [
    'golang/go src/crypto/x509/verify.go',
    'golang/go src/crypto/tls/alert.go',
    'kubernetes/kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go',
    'kubernetes/client-go util/certificate/certificate_manager.go',
    'openssl/openssl crypto/x509/x509_txt.c',
    'unconfirmed: CertificateExpiredException',
  ],
  anchors: [
    'certificate has expired',
    'tls: expired certificate',
    'certificate is expired',
    'CertificateExpiredException',
    'alert certificate expired',
    'bootstrap client certificate',
  ],
  patterns: [
    /x509: certificate has expired or is not yet valid: current time \S+ is after (?<notAfter>[\dTZ:+-]+\w)/,
    /bootstrap client certificate (?:in \S+ )?is expired(?:: (?<notAfter>\S+ \S+))?/,
    /x509: certificate has expired or is not yet valid(?!:? current time)/,
    /certificate has expired(?! or is not)|tls: expired certificate|Current certificate is expired|CertificateExpiredException|alert certificate expired/,
  ],
  fields: ({ notAfter }, message) => (message.includes(' is before ') ? undefined : rejectionOf(message, notAfter)),
  key: ['host', 'ofClient'],
  samples: [
    {
      line: 'Get "https://a.test:6443/": x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is after 2025-03-01T08:00:00Z',
      host: 'a.test',
      detail: '2025-03-01T08:00:00Z',
    },
    {
      line: 'Unable to authenticate the request due to an error: x509: certificate has expired or is not yet valid',
      ofClient: true,
    },
    { line: 'part of the existing bootstrap client certificate is expired: 2025-03-01 08:00:00 +0000 UTC' },
    {
      line: 'part of the existing bootstrap client certificate in /etc/kubernetes/kubelet.conf is expired: 2025-03-01 08:00:00',
    },
    { line: 'http: TLS handshake error from 10.0.0.9:4321: remote error: tls: expired certificate' },
    { line: 'curl: (60) SSL certificate problem: certificate has expired' },
    { line: 'Current certificate is expired' },
  ],
});

/** Whether it is one of the control plane's certificates. They are issued together, so they all expire together. */
export const isOfTheCluster = ({ variant, harmless }: Candidate): boolean => variant === 'cluster' && !harmless;

export const expired = defineDiagnosis({
  id: 'certs/expired',
  summary: 'A serving or client certificate has expired.',
  component: 'Certificates',
  fix: "Renew the certificate and restart what uses it: `kubeadm certs renew all` on kubeadm; on an OpenShift cluster that was off, approve the kubelets' pending requests.",
  details:
    '`is before` means that a clock is wrong, and nothing has expired; old Go versions do not say which. ' +
    'One stale client that a healthy server turns away is harmless.',
  signals: [hasExpired],
  canBeRoot: true,
  layer: 'reason',
  onset: 'standing',
  breaks: [...REJECTED_CALLS, ofCluster('api', { when: isOfTheCluster })],
  find(cluster) {
    const listed = listedCertificates(cluster).filter(({ daysLeft }) => daysLeft < 0);
    const drafts = rejections(hasExpired, cluster).map((seen) => describeExpiry(seen, cluster));
    if (listed.length > 0) return [withTable(listed, drafts, cluster)];
    return drafts.length > 0
      ? drafts
      : lapsedCertificates(cluster)
          .slice(0, 1)
          .map((each) => describeLapsed(each, cluster));
  },
});

const OF_THE_CLUSTER =
  /:(?:6443|2379|2380|10250)\b|connect to the server|authenticate the request|bootstrap client|Current certificate|rejected connection/;

function describeExpiry(seen: Rejections, cluster: Cluster): Draft {
  const host = hostOf(seen);
  const notAfter = seen.find(({ fields }) => fields.detail)?.fields.detail;
  const isAmbiguous = !notAfter && seen.every(({ first }) => first.matched.includes('not yet valid'));
  const age = cluster.age(notAfter?.includes('T') ? Date.parse(notAfter) || undefined : undefined);
  const when = notAfter
    ? `It was valid until ${notAfter}${age && age > 0 ? `, ${formatDuration(age)} earlier` : ''}. `
    : '';
  return {
    ...aboutRejections(seen, cluster),
    title: `${host ? `The certificate of ${host}` : 'A certificate'} has expired`,
    explanation: `${when}It was rejected ${howOften(seen)}.${isAmbiguous ? ' This message would be the same if a clock were wrong.' : ''}`,
    confidence: isAmbiguous ? 'medium' : 'high',
    variant: seen.some(({ first }) => OF_THE_CLUSTER.test(first.message)) ? 'cluster' : 'server',
    next: [showCertificate(seen, '-subject -dates', 'shows which certificate it is and its dates'), checkAll(cluster)],
  };
}

function describeLapsed({ line, notAfter, agoMs }: LapsedCertificate, cluster: Cluster): Draft {
  return {
    title: 'A certificate has expired',
    explanation: `It was valid until ${notAfter}, ${formatDuration(agoMs)} earlier. No message shows it being rejected.`,
    confidence: 'medium',
    variant: /kube|etcd|:6443/.test(line.source.command ?? '') ? 'cluster' : 'server',
    chosen: true,
    status: 'active',
    evidence: [line.cite()],
    next: [checkAll(cluster)],
  };
}

function checkAll(cluster: Cluster) {
  return cluster.all('ClusterOperator').length > 0
    ? { command: 'oc get csr', why: 'shows requests for new certificates that wait for approval' }
    : {
        command: overSsh(cluster, undefined, 'kubeadm certs check-expiration'),
        why: "lists the control plane's certificates",
      };
}

function withTable(listed: readonly ListedCertificate[], drafts: readonly Draft[], cluster: Cluster): Draft {
  const basis = drafts.flatMap((draft) => draft.basis ?? []);
  return {
    title: "The control plane's certificates have expired",
    explanation: `kubeadm lists ${listOf(listed.map(({ name }) => name))} as no longer valid. It issues them for a year, and renews them only at an upgrade.`,
    confidence: 'high',
    variant: 'cluster',
    basis,
    chosen: true,
    status: 'active',
    evidence: [...basis.slice(0, 2).flatMap(({ first }) => first.evidence), ...listed.map(({ line }) => line.cite())],
    entities: drafts.flatMap(({ entities = [] }) => entities),
    next: [
      {
        command: overSsh(cluster, undefined, 'kubeadm certs renew all'),
        why: 'renews them; then restart the static pods',
      },
    ],
  };
}
