import { expect, test } from 'vitest';
import {
  CLIENT_ERROR_ANCHORS,
  CLIENT_ERROR_PATTERNS,
  clientFailureOf,
  GO_ERROR_ANCHORS,
  GO_ERROR_PATTERNS,
  requestedHost,
  requestFailureOf,
} from './request-error.ts';

function read(message, anchors, patterns, toFailure) {
  if (!anchors.some((anchor) => message.toLowerCase().includes(anchor.toLowerCase()))) return undefined;
  const match = patterns.map((pattern) => pattern.exec(message)).find(Boolean);
  return match && toFailure(match.groups, message);
}
const ofGo = (message) => read(message, GO_ERROR_ANCHORS, GO_ERROR_PATTERNS, requestFailureOf);
const ofClient = (message) => read(message, CLIENT_ERROR_ANCHORS, CLIENT_ERROR_PATTERNS, clientFailureOf);

test.each([
  ['dial tcp 10.0.0.5:8443: connect: connection refused', { reason: 'refused', address: '10.0.0.5', port: 8443 }],
  ['dial tcp 10.0.0.5:8443: getsockopt: no route to host', { reason: 'no-route' }],
  ['dial tcp [fd00::5]:8443: i/o timeout', { reason: 'dial-timeout', address: 'fd00::5' }],
  ['net/http: TLS handshake timeout', { reason: 'handshake-timeout' }],
  ['context deadline exceeded (Client.Timeout exceeded while awaiting headers)', { reason: 'timeout' }],
  ['read tcp 10.0.0.4:4321->10.0.0.5:8443: read: connection reset by peer', { reason: 'reset' }],
  ['dial tcp: lookup a.test on 10.96.0.10:53: no such host', { reason: 'no-such-host', resolver: '10.96.0.10' }],
  ['dial tcp: lookup a.test: i/o timeout', { reason: 'dns-timeout', name: 'a.test' }],
  ['x509: certificate signed by unknown authority', { reason: 'x509' }],
  ['Proxy Authentication Required', { reason: 'unauthorized', proxied: true }],
  ['proxyconnect tcp: dial tcp 10.0.0.9:3128: i/o timeout', { proxied: true, address: '10.0.0.9', port: 8443 }],
])('a request that ends in %s', (tail, expected) => {
  const failure = { operation: 'syncing', host: 'a.test', path: '/v1', ...expected };
  expect(ofGo(`syncing: Get "https://a.test:8443/v1?x=1": ${tail}`)).toMatchObject(failure);
});

test('the innermost request is the one that failed', () => {
  const message = 'Get "https://reg.a.test/v2/": Get "https://auth.a.test/token": net/http: TLS handshake timeout';
  expect(ofGo(message)).toMatchObject({ host: 'auth.a.test', port: 443 });
  expect(requestedHost(message)).toBe('auth.a.test');
});

test.each([
  'waiting for the cache: context deadline exceeded',
  'dial unix /run/crio/crio.sock: connect: connection refused',
  'http: TLS handshake error from 10.0.0.9:4321: read tcp 10.0.0.1:443->10.0.0.9:4321: read: connection reset by peer',
])('%s is no failed request to a host', (message) => {
  expect(ofGo(message)).toBeFalsy();
});

test.each([
  ['curl: (7) Failed to connect to db port 80 after 2 ms: Connection refused', 'refused'],
  ['curl: (28) Failed to connect to db port 80: Connection timed out', 'dial-timeout'],
  ['Error: getaddrinfo EAI_AGAIN db', 'dns-failure'],
  ['java.net.UnknownHostException: db', 'no-such-host'],
  ['java.net.UnknownHostException: db: Temporary failure in name resolution', 'dns-failure'],
  ['org.postgresql.util.PSQLException: Connection to db:5432 refused. Check that the hostname', 'refused'],
  ['connection to server at "db" (10.0.0.7), port 5432 failed: No route to host', 'no-route'],
  ["ERROR 2003 (HY000): Can't connect to MySQL server on 'db:3306' (110)", 'dial-timeout'],
  [
    "HTTPSConnectionPool(host='db', port=443): Max retries exceeded: [Errno -2] Name or service not known",
    'no-such-host',
  ],
  ["** server can't find db: SERVFAIL", 'dns-failure'],
])('another client: %s', (message, reason) => {
  expect(ofClient(message)).toMatchObject({ host: 'db', reason });
});
