// The readers of single messages: failed requests and calls, access logs and audit logs.
import { expect, test } from 'vitest';
import { expectToBearDamage, fc } from '../../test/support/property.ts';
import { readAccess } from './access-log.ts';
import { readAuditRecord } from './audit.ts';
import { CALL_ERROR_PATTERN, callFailureOf } from './call-error.ts';
import { collectorErrorIn } from './collector-error.ts';
import { gistOf, namedIn, ownWords, programOf } from './error-text.ts';
import { quotedSpanAt, subjectOf } from './mentions.ts';
import { readPriorityDump } from './priority-dump.ts';
import { CLIENT_ERROR_PATTERNS, clientFailureOf, GO_ERROR_PATTERNS, requestFailureOf } from './request-error.ts';
import { storeRefusalOf } from './store-error.ts';

const name = fc.stringMatching(/^[a-z]{3,8}-[a-z\d]{1,5}$/);
const host = fc.oneof(
  name.map((each) => `${each}.shop.svc`),
  fc.ipV4(),
);
const port = fc.integer({ min: 10, max: 65_535 });
const path = fc.stringMatching(/^\/[a-z\d/_-]{0,20}$/);

function firstMatch(patterns, read, text) {
  const groups = patterns.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  return groups && read(groups, text);
}
const goFailure = (text) => firstMatch(GO_ERROR_PATTERNS, requestFailureOf, text);
const clientFailure = (text) => firstMatch(CLIENT_ERROR_PATTERNS, clientFailureOf, text);
function callFailure(text) {
  const match = CALL_ERROR_PATTERN.exec(text);
  return match ? callFailureOf(match.groups ?? {}, text) : undefined;
}

test("a Go error gives its innermost request's target and reason, whatever wraps it", () => {
  const wrapper = fc.constantFrom('syncing "a": ', 'rpc error: code = Unknown desc = ', 'Post "http://outer:1/x": ');
  const ending = fc.constantFrom(
    ['dial tcp 10.0.0.1:1: connect: connection refused', 'refused'],
    ['dial tcp [fd00::1]:1: i/o timeout', 'dial-timeout'],
    ['net/http: TLS handshake timeout', 'handshake-timeout'],
    ['context deadline exceeded', 'timeout'],
    ['dial tcp: lookup a.test on 10.0.0.10:53: no such host', 'no-such-host'],
  );
  const property = fc.property(
    fc.array(wrapper),
    fc.record({ host, port, path }),
    ending,
    (outer, to, [text, reason]) => {
      const message = `${outer.join('')}Get "https://${to.host}:${to.port}${to.path}?watch=1": ${text}`;
      expect(goFailure(message)).toMatchObject({ ...to, reason });
    },
  );
  fc.assert(property);
});

test("other clients' errors give their target", () => {
  const property = fc.property(host, port, (host, port) => {
    const refused = { host, port, reason: 'refused' };
    for (const message of [
      `curl: (7) Failed to connect to ${host} port ${port}: Connection refused`,
      `Error: connect ECONNREFUSED ${host}:${port}`,
      `connection to server at "${host}", port ${port} failed: Connection refused`,
      `HTTPConnectionPool(host='${host}', port=${port}): Max retries exceeded: [Errno 111] Connection refused`,
    ]) {
      expect(clientFailure(message)).toMatchObject(refused);
      expect(callFailure(message)).toMatchObject(refused);
    }
  });
  fc.assert(property);
});

const accessLines = (method, path, status) => [
  `10.0.0.9 - - [04/Mar/2025:11:57:10 +0000] "${method} ${path} HTTP/1.1" ${status} 12 "-" "curl" 80 0.1 [shop-cart-80] [] 10.1.0.4:80 0`,
  `10.0.0.9:4000 [04/Mar/2025:11:57:10.100] fe be_http:shop:cart/pod1 0/0/-1/-1/3 ${status} 212 - - SC-- 1/1/0/0/3 0/0 "${method} ${path} HTTP/1.1"`,
  `[2025-03-04T11:57:10.100Z] "${method} ${path} HTTP/1.1" ${status} UF,URX upstream_reset - "-" 0 91 3 "10.1.0.4:80" outbound|80||cart.shop.svc`,
  `[GIN] 2025/03/04 - 11:57:10 | ${status} |  1.2ms |  10.0.0.9 | ${method}  "${path}"`,
  JSON.stringify({ method, path, response_code: status, response_flags: 'UH', upstream_host: '10.1.0.4:80' }),
];
const ACCESS_LINES = accessLines('GET', '/cart', 503);

test("a request is read back, without its query, from each server's access log", () => {
  const [method, status] = [fc.constantFrom('GET', 'POST', 'DELETE'), fc.integer({ min: 100, max: 599 })];
  const property = fc.property(method, path, status, (method, path, status) => {
    for (const line of accessLines(method, `${path}?token=1`, status))
      expect(readAccess(line)).toMatchObject({ status, request: `${method} ${path}` });
  });
  fc.assert(property);
});

const auditLine = (name, namespace, requestObject) =>
  JSON.stringify({
    kind: 'Event',
    stage: 'ResponseComplete',
    verb: 'patch',
    requestURI: `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`,
    requestReceivedTimestamp: '2025-03-04T11:57:10.100000Z',
    user: { username: 'ann' },
    userAgent: 'kubectl/v1.30.1',
    objectRef: { resource: 'deployments', namespace, name },
    responseStatus: { code: 200 },
    requestObject,
  });

test('an audited patch gives its object and its field, and never the value', () => {
  const property = fc.property(name, name, fc.array(name, { minLength: 1, maxLength: 6 }), (name, namespace, keys) => {
    const merge = keys.reduceRight((inner, key) => ({ [key]: inner }), 'hunter');
    for (const patch of [merge, [{ op: 'add', path: `/${keys.join('/')}`, value: 'hunter' }]]) {
      expect(readAuditRecord(auditLine(name, namespace, patch)).write).toEqual({
        action: 'changed',
        entity: { kind: 'Deployment', name, namespace },
        fields: [keys.join('.')],
        routine: false,
      });
    }
  });
  fc.assert(property);
});

const GO_ERRORS = [
  'syncing: Get "https://api.test:6443/api?watch=1": dial tcp [fd00::1]:6443: connect: connection refused',
  'pulling: Head "https://reg.test/v2/": proxyconnect tcp: dial tcp: lookup proxy.test on 10.0.0.10:53: server misbehaving',
  'Post "http://cart/pay": read tcp 10.0.0.1:4000->10.0.0.2:80: read: connection reset by peer',
];
const CLIENT_ERRORS = [
  'curl: (7) Failed to connect to cart port 80 after 3 ms: Connection refused',
  "Can't connect to MySQL server on 'db:3306' (111)",
  'java.net.UnknownHostException: cart.shop: Name or service not known',
];
const CALL_ERRORS = [
  '7#7: *3 connect() failed (111: Connection refused), upstream: "http://10.1.0.4:80/", host: "shop.test"',
  '503 Server Error: Service Unavailable for url: http://cart:8080/items',
];
const QUOTED_ERRORS = [
  'Event(v1.ObjectReference{Kind:"Pod", Namespace:"shop", Name:"cart-0"}): E0304 11:57:10.100000 1 a.go:1] it fell',
  'Mar 04 11:57:10.100 - 42s   E ns/shop pod/cart-0 reason/NotReady',
];
const OTHER_ERRORS = [
  'level=error msg="Reconciler error" controllerKind="Oven" namespace="shop" name="one" err="open /etc/a/b: no such file"',
  '<Error><Code>AccessDenied</Code><Message>no entry</Message></Error>',
  './mirror.sh: line 14: loading: reading: parsing the list of mirrors of this site: password: unbound variable',
];

test.each([
  ['Go error', GO_ERRORS, goFailure],
  ["other client's error", CLIENT_ERRORS, clientFailure],
  ['failed call', CALL_ERRORS, callFailure],
  ["database's refusal", ["mysql://db:3306: Access denied for user 'app'@'10.1.0.4'"], storeRefusalOf],
  ["collector's error", ['Error from server (Forbidden): pods is forbidden'], collectorErrorIn],
  ['access log', ACCESS_LINES, readAccess],
  ['audit record', [auditLine('cart', 'shop', { spec: { replicas: 0 } })], readAuditRecord],
  ['mention of an object', QUOTED_ERRORS, subjectOf],
  ['quoted line', QUOTED_ERRORS, (text) => quotedSpanAt(text, text.length)],
  ['priority dump', ['PriorityLevelName, Waiting,\ncatch-all, 3,\n'], (text) => readPriorityDump(text)?.value],
  [
    'unknown error',
    [...OTHER_ERRORS, ...ACCESS_LINES, ...GO_ERRORS],
    (text) => [ownWords(text), gistOf(text, 60), programOf([text]), namedIn(text)],
  ],
])('a damaged %s is read or passed over', (_, samples, read) => expectToBearDamage(samples, read));
