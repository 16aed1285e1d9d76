import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  base64,
  invented,
  plantedCredentials,
  privateKey,
  redact,
  redactAll,
  revealed,
} from '../../test/redact/support.ts';
import { shorten } from '../model/words.ts';
import { cutBeforeCredential } from './credentials.ts';

const S = invented('secret');
const JWT = `eyJhbGciOiJSUzI1NiJ9.${S}.${invented('signature')}`;

// `¤` stands for the credential.
const ONE_LINE = [
  ['Authorization: Bearer ¤', S],
  ['curl -H "Authorization: Basic ¤" https://quay.io', base64('admin:letmein')],
  ['the request carried ¤ and failed', JWT],
  ['the session sha256~¤ has expired', S],
  ['proxyconnect http://alice:¤@localhost:3128 failed', 'p%40ss-w0rd'],
  ['redis://:¤@localhost:6379', 'opensesame'],
  ['GET /v2/blob?X-Amz-Signature=¤&X-Amz-Expires=60', invented('hex', 64, 'hex')],
  ['host=localhost password=¤ sslmode=require', 'hunter'],
  ['  bindPassword: ¤', 'correct horse, battery'],
  ['{"password":"¤","user":"root"}', String.raw`a\"b c`],
  [String.raw`msg="{\"client_secret\":\"¤\"}"`, 'shop-login'],
  ['&quot;password&quot;: &quot;¤&quot;', 'hunter'],
  ['{"auths":{"quay.io":{"auth":"¤"}}}', base64('robot:pull')],
  ['aws_secret_access_key = ¤', `${S}/+x`],
  ['added:spec.httpSecret="¤", added:spec.replicas="2"', invented('hex', 64, 'hex')],
  ['env.4.name="REGISTRY_HTTP_SECRET", env.4.value="¤"', 'abcdef'],
  ['{"name":"DB_PASSWORD","value":"¤"},{"name":"MODE","value":"fast"}', 'hunter'],
  ['EnvVar{Name:API_TOKEN,Value:¤,ValueFrom:nil,}', 'abcdef'],
  ['+ "password": string("¤"),', 'hunter'],
  ['kubeadm join --token ¤ --v=5', 'abcdef.0123456789abcdef'],
  ['podman login -u robot -p ¤ quay.io', 'hunter'],
  ['using key ¤ for the bucket', `AKIA${'Q7'.repeat(8)}`],
  ['admin:¤', `$2y$05$${S}`],
  ['    client-key-data: ¤', base64(privateKey('k').pem)],
] as const;

const HARMLESS = [
  'MountVolume.SetUp failed for volume "certs" : secret "serving-cert" not found',
  'failed to fetch token: serviceaccounts "builder" is forbidden',
  'failed to fetch token: Post "https://localhost:6443/api/v1/token": EOF',
  'unable to retrieve auth token: invalid username/password: unauthorized: access denied',
  '"Unable to retrieve pull secret" secret="openshift-monitoring/builder-dockercfg-x7k2p"',
  'object-"shop"/"cookie-secret": failed to list *v1.Secret; AutomountServiceAccountToken:*true,',
  'Post "https://localhost/serviceaccounts/default/token": http2: client connection lost',
  '[invalid bearer token, service account token has expired]',
  '  automountServiceAccountToken: false',
  '  secretName: etcd-serving-2',
  '  - key: node-role.kubernetes.io/master',
  '--tls-private-key-file=/etc/tls/private/tls.key --password=$(DB_PASSWORD)',
  "      DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
  `pulling quay.io/shop/cart@sha256:${invented('digest', 64, 'hex')}`,
  'Get "https://localhost:6443/healthz?user=a@b": Basic authentication is off',
  'dial https://localhost:6443',
  'KubeAPIServerStaticPodsDegraded OAuthServerRouteEndpointAccessibleControllerAvailable',
  'AWSEBSCSIDriverOperatorCRProgressing TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
  `    token: ${base64('926 bytes long')}`,
  'password=REDACTED was refused',
];

describe('in a report', () => {
  test.each(ONE_LINE)('%s is cut before the credential', (template, secret) => {
    const [before = '', after] = template.split('¤');
    const cut = cutBeforeCredential(before + secret + after);
    expect(before.startsWith(cut)).toBe(true);
    expect(cut.length).toBeGreaterThan(before.length - 8);
  });

  test.each(ONE_LINE)('%s shortened at any point shows at most the first characters', (template, secret) => {
    const [before = '', after] = template.split('¤');
    const flat = shorten(`${before}¤`, Infinity).length - 1;
    const shown = Array.from({ length: secret.length }, (_, kept) => {
      const title = `It said: ${shorten(before + secret + after, flat + kept + 1)} Then it exited.`;
      return cutBeforeCredential(title);
    });
    expect(shown.filter((title) => title.includes(secret.slice(0, 5), 'It said: '.length + flat))).toEqual([]);
  });

  test.each([
    `2025-03-04T10:00:00Z ${privateKey('k').lines[1]}`,
    `${JWT.slice(30)} was refused`,
    `      value: ${invented('hex', 64, 'hex')}`,
    `source: data:,${encodeURIComponent(`{"auth":"${base64('robot:pull')}"}`)}`,
  ])('an excerpt without its lead-in is cut too: %s', (excerpt) => {
    expect(cutBeforeCredential(excerpt)).toMatch(/^(?:\S+Z | +value: |source: data:,%7B%22auth%22%3A%22|)$/);
  });

  test.each(HARMLESS)('%s is quoted whole', (line) => {
    expect(cutBeforeCredential(line)).toBe(line);
  });
});

describe('in a copy', () => {
  test.each(ONE_LINE)('%s loses the credential and nothing else', (template, secret) => {
    expect(redact(template.replace('¤', () => secret))).toBe(template.replace('¤', 'REDACTED'));
  });

  test.each(HARMLESS)('%s stays', (line) => {
    expect(redact(line)).toBe(line);
  });

  test.each([
    ['a variable', '- name: DB_PASSWORD\n  value: ¤\n- name: MODE\n  value: fast\n'],
    ['a variable in a logged diff', '10:00Z + Name:  "API_TOKEN",\n10:00Z + Value: "¤",\n'],
    ['a block', 'password: |\n  ¤\n  ¤\nuser: root\n'],
    [
      'a Secret',
      'data:\n  a: ¤\n  b: |\n    ¤\nkind: Secret\nstringData:\n  c: ¤\n---\ndata:\n  d: kept\nkind: ConfigMap\n',
    ],
    [
      'a Secret in a list',
      'items:\n- data:\n    a: kept\n  kind: ConfigMap\n- data:\n    a: ¤\n  kind: Secret\n- data:\n    a: kept\n',
    ],
    ['a Secret with CRLF', 'data:\r\n  a: ¤\r\n  b: ¤\r\nkind: Secret\r\n'],
    ['a Secret typed by hand', 'kind: Secret  \ndata: # encoded\n\ta: ¤  \n\n\t# the second\n\tb: ¤\n'],
    ['a Secret in flow style', 'kind: Secret\nstringData: {a: ¤, b: "¤"}\n'],
    ['a Secret in JSON', '[{"data":{"a":"kept"}},{\n "data": {\n  "a": "¤", "b": "¤"\n },\n "kind": "Secret"}]'],
    ['a Secret in an annotation', String.raw`applied: "{\"data\":{\"a\":\"¤\"},\"kind\":\"Secret\"}"`],
    ['an OAuthClient', 'additionalSecrets:\n- ¤\nkind: OAuthClient\nredirectURIs:\n- kept\nsecret: ¤\n'],
  ])('%s is emptied', (_, template) => {
    expect(redact(template.replaceAll('¤', 'plainword'))).toBe(template.replaceAll('¤', 'REDACTED'));
  });

  test.each([
    ['plain', (pem: string) => pem],
    ['logged', (pem: string) => pem.replace(/^(?=.)/gm, 'Mar 04 10:00:00 localhost sh[7]: ')],
    ['in a string', (pem: string) => JSON.stringify(pem)],
    ['on one line', (pem: string) => pem.replaceAll('\n', ' ')],
    ['URL-encoded', (pem: string) => encodeURIComponent(pem)],
  ])('a private key loses every line, %s', (_, write) => {
    const { pem, lines } = privateKey('k');
    const emptied = lines.reduce((text, line) => text.replace(line, 'REDACTED'), pem);
    expect(redact(write(pem))).toBe(write(emptied));
  });

  test('encoded text is encoded again, so the rest of it stays readable', () => {
    const [, encoded] = redact(`data:;base64,${base64(gzipSync(`user=root password=${S}`))}`).split(',');
    expect(revealed(encoded!)).toContain('user=root password=REDACTED');
  });

  test('wrapped base64 goes whole, and keeps its lines', () => {
    const wrapped = base64(`${'# padding\n'.repeat(5)}password: ${S}\n`).replace(/.{76}/g, '$&\n');
    expect(redact(`${wrapped}\nkept: yes\n`)).toBe('REDACTED\nREDACTED\nkept: yes\n');
  });

  test('a credential is also removed where nothing marks it', () => {
    const [bare, encoded] = redactAll(`using ${S} now`, `x/${base64(`ab${S}`)}`, `password=${S}`);
    expect(bare).toBe('using REDACTED now');
    expect(encoded).toMatch(/^x\/.{0,4}REDACTED.{0,3}$/);
  });

  test('the search that the other tests rely on finds each planted credential before redaction', () => {
    const { files, secrets } = plantedCredentials();
    const text = revealed(
      Object.values(files)
        .map((each) => (typeof each === 'string' ? each : base64(each)))
        .join('\n'),
    );
    // Only the key in a gzipped member of a nested archive is beyond it; a copy has such members unpacked.
    expect(secrets.filter((secret) => !text.includes(secret))).toEqual(privateKey('nested').lines);
  });
});
