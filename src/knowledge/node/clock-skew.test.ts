import { expect, test } from 'vitest';
import { aCluster, aPaste } from '../../../test/support/cluster.ts';

const ID = 'node/clock-skew';
const x509 = (side: string) =>
  `x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is ${side} 2025-03-04T13:00:00Z`;

test('a certificate from the future measures the skew', async () => {
  const report = await aPaste(x509('before')).analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', confidence: 'high', measurements: { offsetSeconds: 10_800 } });
});

test.each([
  x509('after'),
  'System clock wrong by 1.2 seconds, adjustment started',
  'System time     : 0.000012 seconds slow of NTP time',
])('%s is no skew', async (line) => {
  expect((await aPaste(line).analyze()).all(ID)).toEqual([]);
});

test('a clock that was stepped is harmless', async () => {
  const report = await aCluster()
    .nodes('w-1')
    .journal('w-1', 'chronyd', '10:00', 'System clock wrong by 7200.1 seconds')
    .analyze();
  expect(report.only(ID).role).toBe('benign');
});

test.each([
  { other: 'Tue Mar  4 18:00:20 UTC 2025', cause: ID },
  { other: 'Tue Mar  4 10:03:00 UTC 2025', cause: 'certs/expired' },
  { other: 'Tue Mar  4 19:00:20 JST 2025', cause: 'certs/expired' },
])('beside a date of 10:00 UTC, $other makes an undated rejection $cause', async ({ other, cause }) => {
  const report = await aPaste(
    '[root@w-1 ~]# kubectl version',
    'Unable to connect to the server: x509: certificate has expired or is not yet valid',
    '[root@w-1 ~]# date',
    'Tue Mar  4 10:00:00 UTC 2025',
    '[root@m-1 ~]# date',
    other,
  ).analyze();
  expect(report.causes).toEqual([cause]);
});

test.each([
  'SignatureDoesNotMatch: Signature expired: 20250304T100000Z is now earlier than 20250304T100900Z',
  'SignatureDoesNotMatch: Signature not yet current: 20250304T103000Z is still later than 20250304T100500Z',
  'RequestTimeTooSkewed: The difference between the request time and the current time is too large.',
])("a cloud's %s is skew", async (line) => {
  expect((await aPaste(line).analyze()).only(ID)).toMatchObject({ role: 'cause', confidence: 'medium' });
});
