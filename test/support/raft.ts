// Lines of etcd and of the OVN daemons, for tests of their diagnoses.
import { aCluster, at, every } from './cluster.ts';

export const [A, B, C] = ['aaaa000000000001', 'bbbb000000000002', 'cccc000000000003'] as const;

export const zap = (msg: string, fields = {}) =>
  JSON.stringify({ level: 'warn', caller: 'etcdserver/x.go:1', msg, ...fields });

/** A line in the plain format of etcd 3.2 to 3.4. */
export const plain = (clock: string, text: string) => `2025-03-04 ${clock}.000000 W | ${text}`;

export const vlog = (clock: string, module: string, text: string) =>
  `${at(clock).replace('Z', '.000Z')}|00042|${module}|INFO|${text}`;

export const probeFailed = (peer: string, address: string, reason = 'connect: connection refused') =>
  zap('prober detected unhealthy status', { 'remote-peer-id': peer, error: `dial tcp ${address}:2380: ${reason}` });

export const etcdOn = (member: number, file = 'current') => `openshift-etcd/etcd-master-${member}/etcd/${file}`;

/** Members A, B and C on master-1 to master-3, which have had A for their leader since 09:00. */
export function anEtcdCluster() {
  const cluster = aCluster().nodes('master-1', 'master-2', 'master-3');
  for (const [index, id] of [A, B, C].entries()) {
    cluster
      .pod(`openshift-etcd/etcd-master-${index + 1}`, `master-${index + 1}`)
      .log(etcdOn(index + 1), '09:00', zap('restarting local member', { 'local-member-id': id }))
      .log(etcdOn(index + 1), '09:00:01', zap(`raft.node: ${id} elected leader ${A} at term 2`));
  }
  return cluster;
}

export const campaigns = (id: string, from: string, to: string) =>
  every(2, from, to).map((clock) => plain(clock, `raft: ${id} is starting a new election at term 9`));

export const ovnkubeOn = (node: string, container: string, file = 'current') =>
  `openshift-ovn-kubernetes/ovnkube-node-${node}/${container}/${file}`;

/** Workers a and b, each with its ovnkube-node pod. */
export function anOvnCluster() {
  return aCluster()
    .nodes('a', 'b')
    .pod('openshift-ovn-kubernetes/ovnkube-node-a', 'a')
    .pod('openshift-ovn-kubernetes/ovnkube-node-b', 'b');
}

export const sandboxFailed = (reason: string) =>
  `Failed to create pod sandbox: CNI request failed with status 400: ${reason}`;
export const NO_BINDING = sandboxFailed('timed out waiting for OVS port binding (ovn-installed) for 0a:58:0a:80:00:07');
export const NO_ANNOTATION = sandboxFailed('failed to get pod annotation: timed out waiting for annotations');

export function clusterStatus({ server = 'a1a1', cluster = 'c0c0', leader = 'unknown', status = 'cluster member' }) {
  return [
    'Name: OVN_Southbound',
    `Cluster ID: ${cluster} (${cluster}0000-0000-4000-8000-000000000000)`,
    `Server ID: ${server} (${server}0000-0000-4000-8000-000000000000)`,
    'Address: ssl:10.0.0.1:9644',
    `Status: ${status}`,
    `Role: ${leader === 'self' ? 'leader' : 'follower'}`,
    'Term: 12',
    `Leader: ${leader}`,
    'Vote: self',
    '',
    'Election timer: 16000',
    'Log: [2, 90]',
    'Connections: ->b2b2 (->c3c3) <-b2b2',
    'Servers:',
    `    ${server} (${server} at ssl:10.0.0.1:9644) (self)`,
    '    c3c3 (c3c3 at ssl:10.0.0.3:9644) last msg 90000 ms ago',
  ];
}

export const timedOut = (clock: string, term: number) =>
  vlog(clock, 'raft', `term ${term}: 10000 ms timeout expired, starting election`);
