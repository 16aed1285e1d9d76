import { expect, test } from 'vitest';
import { aCluster, aPaste, at } from '../../../test/support/cluster.ts';

const ID = 'machine/firstboot-image-pull-failed';
const PULL =
  'Error: initializing source docker://r.test/os@sha256:1f: pinging container registry r.test: Get "https://r.test/v2/": dial tcp 192.0.2.1:443: i/o timeout';
const journal = (host: string, ...lines: string[]) =>
  lines.map((line, index) => `Mar 04 11:1${index}:00 ${host} ${line}\n`).join('');

function waiting() {
  return aCluster().object({
    apiVersion: 'machine.openshift.io/v1beta1',
    kind: 'Machine',
    metadata: { name: 'pool-a-b7k2x', namespace: 'openshift-machine-api', creationTimestamp: at('11:00') },
    status: { phase: 'Provisioned', addresses: [{ type: 'InternalDNS', address: 'ip-10-0-9-9.example.test' }] },
  });
}

test('the journal is tied to its Machine by host name, and explains it and the pull', async () => {
  const report = await waiting()
    .file('host.log', journal('ip-10-0-9-9', `sh[1]: ${PULL}`))
    .analyze();
  expect(report.causes).toEqual([ID]);
  expect(report.only(ID)).toMatchObject({
    status: 'active',
    variant: 'unreachable',
    entities: [{ kind: 'Machine', name: 'pool-a-b7k2x' }],
  });
  expect(report.only(ID).knownBugs).toHaveLength(1);
  expect(report.only('machine/provisioned-without-node').variant).toBe('first-boot-pull');
  expect(report.causesOf(report.only('machine/provisioned-without-node'))).toEqual([ID]);
});

test('retries that end in the pivot are harmless', async () => {
  const lines = journal(
    'w-1',
    'systemd[1]: Starting Machine Config Daemon Pull...',
    `sh[1]: ${PULL}`,
    'podman[2]: initiating reboot: Completing firstboot provisioning to rendered-worker-1f',
  );
  expect((await aPaste(lines).analyze()).only(ID).role).toBe('benign');
});

test.each(['crio', 'podman'])('a pull by %s on some host is no first boot', async (program) => {
  expect((await aPaste(journal('w-1', `${program}[1]: ${PULL}`)).analyze()).all(ID)).toEqual([]);
});
