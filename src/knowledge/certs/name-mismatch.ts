import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { defineSignal } from '../../model/signal.ts';
import { shorten } from '../../model/words.ts';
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

const NAME = String.raw`(?<wanted>[\w.:-]*\w)`;

const wrongName = defineSignal<Rejection>({
  id: 'certs/wrong-name',
  from: [
    'golang/go src/crypto/x509/verify.go',
    'etcd-io/etcd client/pkg/transport/listener_tls.go',
    'curl/curl lib/vtls/openssl.c',
    'unconfirmed: No subject alternative',
  ],
  anchors: [
    'x509: certificate is valid for',
    'contain any IP SANs',
    'not valid for any names',
    'legacy Common Name field',
    'match any of DNSNames',
    'no alternative certificate subject name',
    'No subject alternative',
  ],
  patterns: [
    new RegExp(String.raw`x509: certificate is valid for (?<names>.{1,2000}?), not ${NAME}`),
    new RegExp(String.raw`x509: cannot validate certificate for ${NAME} because it doesn'+t contain any IP SANs`),
    new RegExp(String.raw`x509: certificate is not valid for any names, but wanted to match ${NAME}`),
    new RegExp(String.raw`"${NAME}" does not match any of DNSNames`),
    /x509: certificate relies on legacy Common Name field|no alternative certificate subject name matches|No subject alternative (?:DNS )?names? (?:matching|present)/,
  ],
  fields: ({ names, wanted }, message) => {
    const rejection = rejectionOf(message, names);
    return { ...rejection, host: wanted ?? rejection.host };
  },
  key: ['host'],
  samples: [
    {
      line: 'x509: certificate is valid for 10.96.0.1, 10.0.0.5, not 203.0.113.7',
      host: '203.0.113.7',
      detail: '10.96.0.1, 10.0.0.5',
    },
    { line: "x509: cannot validate certificate for 10.0.0.5 because it doesn't contain any IP SANs", host: '10.0.0.5' },
    { line: 'x509: certificate is not valid for any names, but wanted to match a.test', host: 'a.test' },
    {
      line: 'Get "https://a.test/v2/": x509: certificate relies on legacy Common Name field, use SANs instead',
      host: 'a.test',
    },
    {
      line: 'rejected connection from "10.0.0.6:4321" (error "tls: "10.0.0.6" does not match any of DNSNames ["a"]")',
      host: '10.0.0.6',
    },
    { line: "curl: (60) SSL: no alternative certificate subject name matches target host name 'a.test'" },
  ],
});

export const nameMismatch = defineDiagnosis({
  id: 'certs/name-mismatch',
  summary: 'A certificate does not cover the host name or address by which it is reached.',
  component: 'Certificates',
  fix: 'Issue the certificate again with that name among its subject alternative names, or connect by a name that it has.',
  details: 'If its names are those of a different service, DNS or a load balancer sent the client to the wrong place.',
  signals: [wrongName],
  canBeRoot: true,
  layer: 'reason',
  breaks: REJECTED_CALLS,
  find: (cluster) => rejections(wrongName, cluster).map((seen) => describeMismatch(seen, cluster)),
});

function describeMismatch(seen: Rejections, cluster: Cluster): Draft {
  const names = seen.find(({ fields }) => fields.detail)?.fields.detail;
  return {
    ...aboutRejections(seen, cluster),
    title: `A certificate does not cover ${hostOf(seen) ?? 'the name by which it is reached'}`,
    explanation: `It was rejected ${howOften(seen)}. ${names ? `It is valid for ${shorten(names, 160)}.` : 'It has no subject alternative name that fits.'}`,
    confidence: 'high',
    variant: names ? 'other-names' : 'no-names',
    next: [showCertificate(seen, '-subject -ext subjectAltName', 'shows the names that it covers')],
  };
}
