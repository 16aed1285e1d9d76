import { X509Certificate } from 'node:crypto';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Time } from '../../model/time.ts';
import { ageColumn, column, textColumn, wide } from '../columns/column.ts';
import { entriesAt, nameOf, namespaceOf, textAt, textsAt, timeAt } from '../fields.ts';
import { apiTime, shortDuration } from '../print/age.ts';
import type { Reply } from '../reply.ts';
import { selectObjects, type SelectOptions } from '../select/objects.ts';
import type { Bundle } from '../store/bundle.ts';
import { printRecords, type ListingOptions } from './listing.ts';

export interface CertificateOptions extends SelectOptions, ListingOptions {
  listNonCerts?: boolean;
  showParseFailure?: boolean;
  /** Only certificates that had expired, or would within so many milliseconds of the gathering. */
  expiring?: number;
}

const PEM = /-----BEGIN CERTIFICATE-----[\sA-Za-z\d+/=]*-----END CERTIFICATE-----/g;
const USAGES: Record<string, string> = { '1.3.6.1.5.5.7.3.1': 'serving', '1.3.6.1.5.5.7.3.2': 'client' };

const COLUMNS = [
  textColumn('Name', 'name'),
  textColumn('Kind', 'kind'),
  ageColumn('Age', 'created'),
  textColumn('CertType', 'certType'),
  textColumn('Subject', 'subject'),
  textColumn('NotBefore', 'notBefore'),
  textColumn('NotAfter', 'notAfter'),
  textColumn('At Gathering', 'atGathering'),
  ...wide(
    textColumn('Key', 'key'),
    column('ValidFor', (record) => textsAt(record, 'validFor').join(',')),
    textColumn('Issuer', 'issuer'),
    column('Groups', (record) => textsAt(record, 'groups').join(',')),
    column('Usages', (record) => textsAt(record, 'usages').join(',')),
  ),
];

/** The certificates in config maps, secrets and signing requests, or in the objects that `words` name. */
export async function certificates(bundle: Bundle, words: string[], options: CertificateOptions = {}): Promise<Reply> {
  const asked = words.length > 0 ? words : ['configmaps,secrets,certificatesigningrequests'];
  const { groups, notes, errors } = selectObjects(bundle, asked, options, { skipKeys: () => ['managedFields'] });
  const found = groups.flatMap(({ objects }) => objects.flatMap((object) => recordsOf(bundle, object, options)));
  const deadline = options.expiring === undefined ? undefined : (bundle.now ?? Infinity) + options.expiring;
  const records = found.filter(
    (record) => deadline === undefined || (timeAt(record, 'notAfter') ?? Infinity) <= deadline,
  );
  const columns = options.allNamespaces ? [textColumn('Namespace', 'namespace'), ...COLUMNS] : COLUMNS;
  const answer = await printRecords(bundle, records, columns, options);
  return { text: answer.text, notes: groups.length > 0 ? [...notes, ...(answer.notes ?? [])] : notes, errors };
}

function recordsOf(bundle: Bundle, object: JsonObject, options: CertificateOptions): JsonObject[] {
  const holder = {
    namespace: namespaceOf(object),
    name: nameOf(object),
    kind: object.kind,
    created: textAt(object, 'metadata', 'creationTimestamp'),
  };
  const label = `${textAt(object, 'kind')} ${[holder.namespace, holder.name].filter(Boolean).join('/')}`;
  const records = textsIn(object).flatMap(([key, text]) =>
    (text.match(PEM) ?? []).flatMap((pem) => {
      try {
        const certType = key === 'tls.crt' || key === 'certificate' ? 'certificate' : 'ca-bundle';
        return [{ ...holder, key, certType, ...factsOf(new X509Certificate(pem), bundle.now) }];
      } catch (error) {
        bundle.warn({ file: label, reason: `a certificate in ${key} cannot be read (${messageOf(error)})` });
        return [];
      }
    }),
  );
  if (records.length > 0) return records;
  if (options.showParseFailure) bundle.warn({ file: label, reason: 'holds no certificate' });
  return options.listNonCerts ? [{ ...holder, certType: 'N/A' }] : [];
}

function textsIn(object: JsonObject): [key: string, text: string][] {
  const decoded = (encoded: string): string => Buffer.from(encoded, 'base64').toString();
  if (object.kind === 'CertificateSigningRequest')
    return [['certificate', decoded(textAt(object, 'status', 'certificate'))]];
  return entriesAt(object, 'data').map(([key, value]) => [key, object.kind === 'Secret' ? decoded(value) : value]);
}

function factsOf(certificate: X509Certificate, now: Time | undefined): JsonObject {
  const [notBefore, notAfter] = [Date.parse(certificate.validFrom), Date.parse(certificate.validTo)];
  // Node gives no text for an empty name.
  const parts = (name: string | undefined): string[] => name?.split('\n').reverse() ?? [];
  return {
    subject: parts(certificate.subject).join(','),
    issuer: parts(certificate.issuer).join(','),
    notBefore: apiTime(notBefore),
    notAfter: apiTime(notAfter),
    atGathering: validity(notBefore, notAfter, now),
    validFor: certificate.subjectAltName?.split(', ').map((name) => name.replace(/^[^:]*:/, '')) ?? [],
    groups: parts(certificate.subject).flatMap((part) => (part.startsWith('O=') ? [part.slice(2)] : [])),
    usages: [
      ...(certificate.ca ? ['signer'] : []),
      ...((certificate.keyUsage as string[] | undefined) ?? []).map((id) => USAGES[id] ?? id),
    ],
  };
}

function validity(notBefore: Time, notAfter: Time, now: Time | undefined): string {
  if (now === undefined) return '<unknown>';
  if (now > notAfter) return `EXPIRED ${shortDuration(now - notAfter)} ago`;
  return now < notBefore
    ? `NOT VALID for another ${shortDuration(notBefore - now)}`
    : `${shortDuration(notAfter - now)} left`;
}
