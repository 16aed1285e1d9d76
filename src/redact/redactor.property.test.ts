import { rootCertificates } from 'node:tls';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { base64, invented, privateKey, redact, redactAll, revealed } from '../../test/redact/support.ts';
import { fc, runs } from '../../test/support/property.ts';
import { hexOfIpv6, ipv6OfHex } from './addresses/ipv6.ts';
import { cutBeforeCredential } from './credentials.ts';

const octet = fc.integer({ min: 0, max: 255 });
const network = fc.constantFrom('10.0', '10.1', '10.130', '172.17', '192.168', '203.0', '52.95');
const address = fc.tuple(network, octet, octet).map((parts) => parts.join('.'));
const fragment = fc.oneof(
  address,
  fc.string({ unit: 'binary', maxLength: 8 }),
  fc.constantFrom(
    '\n',
    '\r\n',
    ' ',
    '  ',
    '"',
    '\\',
    '\\n',
    '%0A',
    '{',
    '}',
    '- ',
    '|',
    ':',
    '::',
    'fd2e:',
    'H4sI',
    'MIIB',
  ),
  fc.constantFrom(
    'password: ',
    'kind: Secret\n',
    '"kind":"Secret"',
    'data:\n',
    'nodeName: edge7',
    'https://',
    'a.acme.com',
    'Bearer ',
  ),
  fc.constantFrom('-----BEGIN CERTIFICATE-----', '-----BEGIN PRIVATE KEY-----', '-----END', privateKey('k').lines[0]!),
);
const anyText = fc.array(fragment, { maxLength: 30, size: 'max' }).map((parts) => parts.join(''));

test('any text keeps its number of lines, and a report quotes only a start of it', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      expect(redact(text).split('\n')).toHaveLength(text.split('\n').length);
      expect(text.startsWith(cutBeforeCredential(text))).toBe(true);
    }),
    runs(300),
  );
});

test('the order of files changes nothing', () => {
  fc.assert(
    fc.property(fc.array(anyText, { maxLength: 5 }), (texts) => {
      expect(redactAll(...texts.toReversed()).toReversed()).toEqual(redactAll(...texts));
    }),
  );
});

test('stand-ins are new, stay private or public, and share a subnet exactly when their originals do', () => {
  const numberOf = (text: string) => text.split('.').reduce((sum, each) => sum * 256 + Number(each), 0);
  const sharedBits = ([a, b]: string[]) => Math.max(Math.clz32(numberOf(a!) ^ numberOf(b!)), 15);
  const isPrivate = (text: string) => /^(?:10|172|192)\./.test(text);
  fc.assert(
    fc.property(fc.array(address, { minLength: 2 }), (addresses) => {
      const standIns = redactAll(...addresses);
      expect(standIns.filter((each) => addresses.includes(each))).toEqual([]);
      expect(standIns.map(isPrivate)).toEqual(addresses.map(isPrivate));
      expect(sharedBits(standIns)).toBe(sharedBits(addresses));
    }),
    runs(150),
  );
});

test('no stack of encodings hides a credential, a host or an address', () => {
  const encoding = fc.constantFrom<(text: string) => string>(
    (text) => `data:,${encodeURIComponent(text)}`,
    (text) => `blob: ${base64(text)}`,
    (text) => `blob: ${base64(gzipSync(text))}`,
    (text) => JSON.stringify({ message: text }),
  );
  const place = fc.constantFrom(
    'password: ¤',
    '{"auth":"¤"}',
    'https://bot:¤@localhost/',
    'Authorization: Bearer ¤',
    'data:\n  a: ¤\nkind: Secret',
  );
  fc.assert(
    fc.property(fc.nat(), place, fc.array(encoding, { maxLength: 3 }), (seed, template, encodings) => {
      const secret = invented(String(seed));
      const plain = `nodeName: edge7\nhostIP: 10.9.8.7\n${template.replace('¤', secret)}\n`;
      const encoded = encodings.reduce((text, encode) => encode(text), plain);
      expect(revealed(encoded)).toContain(secret);
      expect(revealed(redact(encoded))).not.toMatch(new RegExp(`${secret}|edge7|10\\.9\\.8\\.7`));
    }),
    runs(150),
  );
});

test('an IPv6 address is read back from its shortest form', () => {
  const groups = fc.array(fc.constantFrom('0000', '0000', '0001', '0a00', 'fd00'), { minLength: 8, maxLength: 8 });
  fc.assert(fc.property(groups, (parts) => hexOfIpv6(ipv6OfHex(parts.join(''))) === parts.join('')));
});

test('a certificate with any bytes changed keeps its number of lines, and loses the name in it', () => {
  const der = Buffer.from(rootCertificates[0]!.replace(/-.*-/g, ''), 'base64');
  const host = Buffer.from('\x82\x11edge7.oak.example', 'latin1');
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(der.length - 1)), fc.noBias(fc.nat(255))), { maxLength: 8 });
  const property = fc.property(changes, (bytes) => {
    const changed = Buffer.concat([host, der]);
    for (const [at, byte] of bytes) changed[host.length + at] = byte;
    const pem = `-----BEGIN CERTIFICATE-----\n${base64(changed).replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----`;
    const [redacted] = redactAll(pem, 'nodeName: edge7.oak.example');
    expect(redacted.split('\n')).toHaveLength(pem.split('\n').length);
    expect(revealed(redacted)).not.toContain('edge7');
  });
  fc.assert(property, runs(30));
});
