import { expect, test } from 'vitest';
import { aCluster, aPaste, at, condition } from '../../../test/support/cluster.ts';

const ID = 'machine/csr-pending';
const HEADER = 'NAME        AGE   SIGNERNAME                      REQUESTOR         CONDITION';
const serving = (name: string, age: string, state: string) =>
  `${name}   ${age}   kubernetes.io/kubelet-serving   system:node:w-1   ${state}`;

test.each([
  { what: 'an old request', rows: [serving('csr-b7k2x', '45m', 'Pending')], roles: ['cause'] },
  { what: 'a new request', rows: [serving('csr-b7k2x', '20s', 'Pending')], roles: ['benign'] },
  {
    what: 'a replaced request',
    rows: [serving('csr-b7k2x', '45m', 'Pending'), serving('csr-c8m3z', '30m', 'Approved,Issued')],
    roles: [],
  },
])('$what', async ({ rows, roles }) => {
  expect((await aPaste(HEADER, ...rows).analyze()).all(ID).map(({ role }) => role)).toEqual(roles);
});

test('a client request names its node in its subject, and explains that node only', async () => {
  const name = 'system:node:w-1';
  const der = Buffer.concat([Buffer.from([0x13, name.length]), Buffer.from(`${name}0Y`)]).toString('base64');
  const request = Buffer.from(
    `-----BEGIN CERTIFICATE REQUEST-----\n${der}\n-----END CERTIFICATE REQUEST-----\n`,
  ).toString('base64');
  const silent = { status: { conditions: [condition('Ready', 'Unknown', '09:00')] } };
  const report = await aCluster()
    .node('w-1', silent)
    .node('w-2', silent)
    .object({
      apiVersion: 'certificates.k8s.io/v1',
      kind: 'CertificateSigningRequest',
      metadata: { name: 'csr-b7k2x', creationTimestamp: at('11:00') },
      spec: { signerName: 'kubernetes.io/kube-apiserver-client-kubelet', username: 'system:bootstrap:a', request },
    })
    .analyze();
  const causes = report.all('node/not-ready').map((each) => [each.entities[0]?.name, report.causesOf(each)]);
  expect(Object.fromEntries(causes)).toEqual({ 'w-1': [ID], 'w-2': [] });
});

test('a failed handshake with a kubelet asks for the list', async () => {
  const report = await aPaste('Error from server: error dialing backend: remote error: tls: internal error').analyze();
  expect(report.only(ID)).toMatchObject({ role: 'cause', confidence: 'medium' });
  expect(report.coverage.notGathered).toEqual(['the list of CSRs']);
});

test('a refusal before the approval is harmless', async () => {
  const report = await aPaste(
    'E0304 10:00:00.000000 1 csr_check.go:1] csr-b7k2x: failed to find machine for node w-1, cannot approve',
    'I0304 10:00:03.000000 1 controller.go:1] CSR csr-b7k2x approved',
  ).analyze();
  expect(report.only(ID).role).toBe('benign');
});

test("the approver's refusal of an unknown host explains a listed Machine without a node", async () => {
  const report = await aPaste(
    '$ oc get machines',
    'NAME     PHASE         TYPE   REGION   ZONE   AGE',
    'pool-a   Provisioned   big    r        z      2h',
    '$ oc logs machine-approver-1',
    'I0304 10:00:00.000000 1 a.go:1] csr-b7k2x: failed to find machine for node h-9, cannot approve',
  ).analyze();
  expect(report.causesOf(report.only('machine/provisioned-without-node'))).toEqual([ID]);
});
