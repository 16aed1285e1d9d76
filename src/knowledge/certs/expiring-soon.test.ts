import { expect, test } from 'vitest';
import { aCluster } from '../../../test/support/cluster.ts';
import { outcomeOf } from '../../../test/support/outcome.ts';

const ID = 'certs/expiring-soon';
const row = (left) => `apiserver   Mar 14, 2025 08:00 UTC   ${left}   ca   no`;

test.each([
  ['ten days left', 'benign', [row('10d')]],
  ['most of a year left', 'nothing', [row('300d')]],
  ['expired already', 'nothing', [row('<invalid>')]],
])('%s: %s', async (_, expected, lines) => {
  expect(await outcomeOf(ID, ...lines)).toBe(expected);
});

test('a firing alert is a warning', async () => {
  const alert = { state: 'firing', labels: { alertname: 'KubeClientCertificateExpiration' } };
  const rules = JSON.stringify({ data: { groups: [{ rules: [{ alerts: [alert] }] }] } });
  const report = await aCluster().nodes('a').file('monitoring/prometheus/rules.json', rules).analyze();
  expect(report.only(ID).role).toBe('benign');
});
