import { expect, test } from 'vitest';
import { readAccess } from './access-log.ts';
import { gistOf } from './error-text.ts';

test.each([
  [
    '10.0.0.9 - - [05/Mar/2024:10:00:01 +0000] "GET /a?token=x HTTP/1.1" 502 157 "-" "curl/8" 240 0.002 [shop-web-80] [] 10.44.0.7:80, 10.44.0.8:80 0, 0 0.000, 0.001 502, 502 36b8',
    { status: 502, request: 'GET /a', proxy: 'nginx', backend: 'shop-web-80', upstream: '10.44.0.8:80' },
  ],
  [
    '10.0.0.9:51234 [05/Mar/2024:10:00:01.120] public be_http:shop:web/<NOSRV> 0/-1/-1/-1/0 503 2503 - - SC-- 1/1/0/0/0 0/0 "GET / HTTP/1.1"',
    { status: 503, request: 'GET /', proxy: 'HAProxy', backend: 'be_http:shop:web', why: 'no server is available' },
  ],
  [
    '[2024-03-05T10:00:01.120Z] "GET /cart HTTP/1.1" 504 UT response_timeout - "-" 0 24 15000 - "-" "curl/8" "9f1c" "cart" "10.244.0.8:8080" outbound|80||cart.shop.svc.cluster.local - -',
    {
      status: 504,
      proxy: 'Envoy',
      upstream: '10.244.0.8:8080',
      why: 'the upstream did not answer in time (response_timeout)',
    },
  ],
  [
    '[GIN] 2024/03/05 - 10:00:01 | 500 |     1.2ms |   10.0.0.9 | POST     "/pay"',
    { status: 500, request: 'POST /pay' },
  ],
  [
    '{"method":"GET","path":"/a","response_code":404,"response_flags":"NR"}',
    { why: 'no route matches the request (NR)' },
  ],
])('%s', (line, access) => {
  expect(readAccess(line)).toMatchObject(access);
});

test.each(['GET /a was slow', '{"status":404,"msg":"no such user"}', '{"status":500'])('%s is no request', (line) => {
  expect(readAccess(line)).toBeUndefined();
});

test('a shortened chain keeps the word that marks a credential', () => {
  const gist = gistOf(`cannot start: ${'a step failed: '.repeat(9)}bad password: ${'x'.repeat(40)}`, 60);
  expect(gist).toMatch(/^cannot start: … bad password: x/);
});

test.each([
  ['{"method":"GET","status":503}', { status: 503, request: 'GET' }],
  ['{"method":"GET","path":"/cart","status":"error","status_code":503}', { status: 503, request: 'GET /cart' }],
])('%s has no made-up path or status', (line, access) => {
  expect(readAccess(line)).toEqual(access);
});
