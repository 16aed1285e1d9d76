import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { howOften } from '../shared/noise.ts';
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

const unknownAuthority = defineSignal<Rejection>({
  id: 'certs/unknown-authority',
  from: [
    'golang/go src/crypto/x509/verify.go',
    'golang/go src/crypto/tls/alert.go',
    'openssl/openssl crypto/x509/x509_txt.c',
    'curl/curl lib/vtls/openssl.c',
    'unconfirmed: the wordings of the JDK and NSS',
  ],
  anchors: [
    'signed by unknown authority',
    'unknown certificate authority',
    'tls: bad certificate',
    'local issuer certificate',
    'signed certificate in certificate chain',
    'problem: self',
    'verify failed: self',
    'PKIX path building failed',
    'verify the first certificate',
    'issuer has been marked as not trusted',
    'Issuer is not recognized',
    'verify result: self',
  ],
  patterns: [
    /x509: certificate signed by unknown authority(?: \(possibly because of "(?<detail>[^"]+))?/,
    /unable to get local issuer certificate|self.signed certificate(?: in certificate chain)?|PKIX path building failed|unable to verify the first certificate|issuer has been marked as not trusted|Issuer is not recognized/,
    /tls: (?:unknown certificate authority|bad certificate)/,
  ],
  fields: ({ detail }, message) => rejectionOf(message, detail),
  key: ['host', 'ofClient'],
  samples: [
    {
      line: 'Get "https://a.test/v2/": tls: failed to verify certificate: x509: certificate signed by unknown authority',
      host: 'a.test',
    },
    {
      line: 'x509: certificate signed by unknown authority (possibly because of "crypto/rsa: verification error" while trying',
      detail: 'crypto/rsa: verification error',
    },
    { line: 'http: TLS handshake error from 10.0.0.9:4321: remote error: tls: bad certificate', ofClient: true },
    { line: 'curl: (60) SSL certificate problem: unable to get local issuer certificate' },
    { line: 'certificate verify failed: self-signed certificate in certificate chain' },
    { line: 'sun.security.validator.ValidatorException: PKIX path building failed' },
    { line: 'curl: (60) SSL certificate OpenSSL verify result: self-signed certificate (18)' },
  ],
});

export const untrustedCa = defineDiagnosis({
  id: 'certs/untrusted-ca',
  summary: "A peer's certificate is signed by an authority that the client does not trust.",
  component: 'Certificates',
  fix: "Add the signer to the client's trust (additionalTrustedCA, the proxy's trustedCA, a webhook's caBundle, the kubeconfig), or serve the whole chain.",
  details:
    "A server's `bad certificate` does not say why its client gave up, so it is never a cause alone. " +
    'Seconds of errors while a CA bundle is injected or rotated are harmless. A proxy that intercepts TLS shows this way too.',
  signals: [unknownAuthority],
  canBeRoot: true,
  layer: 'reason',
  breaks: REJECTED_CALLS,
  find: (cluster) => rejections(unknownAuthority, cluster).map((seen) => describeDistrust(seen, cluster)),
});

function describeDistrust(seen: Rejections, cluster: Cluster): Draft {
  const host = hostOf(seen);
  const isVague = seen.every(({ first }) => first.matched.endsWith('bad certificate'));
  const wasReplaced = seen.some(({ fields }) => fields.detail?.includes('verification'));
  const form = wasReplaced ? 'replaced-ca' : 'unknown-ca';
  const meaning = wasReplaced
    ? 'The client trusts an authority of the same name with another key, so the CA was made anew since the client got its copy.'
    : "The signer is missing from the client's trusted authorities.";
  return {
    ...aboutRejections(seen, cluster),
    title: isVague
      ? 'A peer rejects a certificate without saying why'
      : `${host ? `The certificate of ${host}` : 'A certificate'} is signed by an authority that is not trusted`,
    explanation: `It was rejected ${howOften(seen)}. ${isVague ? "The other side's log has the reason." : meaning}`,
    confidence: seen.every(({ fields }) => fields.ofClient) ? 'medium' : 'high',
    variant: isVague ? 'rejected-by-peer' : form,
    canBeRoot: !isVague,
    missing: isVague ? ['the log of the peer that rejects the certificate'] : undefined,
    next: [showCertificate(seen, '-subject -issuer', 'shows who signed the certificate that is served')],
  };
}
