// ovn-controller needs two connections: to the southbound database, and to the local switch.
import { defineSignal, type Groups } from '../../model/signal.ts';
import { minutes, seconds } from '../../model/time.ts';

type Fields = { peer: 'database' | 'switch'; reason?: string; quietened?: boolean };

const PEER = String.raw`(?:(?<database>:[69]642|sb_db\.sock)|br-int\.mgmt|openvswitch/db\.sock)`;
const anchorsFor = (text: string): string[] => ['642', 'db.sock', 'br-int.mgmt'].map((end) => `${end}: ${text}`);

function fields({ database, reason, quietened }: Groups): Fields {
  return { peer: database ? 'database' : 'switch', reason, quietened: quietened === undefined ? undefined : true };
}

export const connectionFailed = defineSignal<Fields>({
  id: 'ovn/connection-failed',
  from: ['openvswitch/ovs lib/reconnect.c', 'openvswitch/ovs lib/rconn.c'],
  anchors: [...anchorsFor('connection '), ...anchorsFor('continuing to')],
  patterns: [
    new RegExp(String.raw`${PEER}: connection (?:attempt )?failed \((?<reason>[^)]+)\)`),
    new RegExp(`${PEER}: connection (?:attempt )?(?<reason>timed out)`),
    new RegExp(`${PEER}: (?<quietened>continuing to (?:reconnect|retry connections) in the background)`),
  ],
  fields,
  quietMs: minutes(1),
  samples: [
    { line: 'reconnect|INFO|ssl:10.0.0.1:9642: connection attempt failed (Connection refused)', peer: 'database' },
    { line: 'reconnect|INFO|tcp:10.0.0.1:6642: connection attempt timed out', reason: 'timed out' },
    {
      line: 'reconnect|INFO|unix:/var/run/ovn/ovnsb_db.sock: continuing to reconnect in the background',
      quietened: true,
    },
    { line: 'rconn|WARN|unix:/var/run/openvswitch/br-int.mgmt: connection failed (No such file)', peer: 'switch' },
  ],
});

export const connected = defineSignal<Fields>({
  id: 'ovn/connected',
  from: ['openvswitch/ovs lib/reconnect.c', 'openvswitch/ovs lib/rconn.c'],
  anchors: anchorsFor('connected'),
  patterns: [new RegExp(`${PEER}: connected`)],
  fields,
  quietMs: seconds(1),
  samples: [
    { line: 'reconnect|INFO|ssl:10.0.0.1:9642: connected', peer: 'database' },
    { line: 'rconn|INFO|unix:/var/run/openvswitch/br-int.mgmt: connected', peer: 'switch' },
  ],
});

/**
 * Other reports that ovn-controller has no database: by its readiness probe, by ovnkube-node, or as it refuses a
 * rebuilt one.
 */
export const notConnected = defineSignal<Fields>({
  id: 'ovn/not-connected',
  from: [
    'ovn-kubernetes/ovn-kubernetes go-controller/cmd/ovn-kube-util/app/readiness-probe.go',
    'ovn-kubernetes/ovn-kubernetes@2020 go-controller/pkg/node/node.go',
    'openvswitch/ovs lib/ovsdb-cs.c',
  ],
  anchors: [
    'is not connected to OVN SB',
    'failed getting connection status of',
    'timed out waiting sbdb for node',
    '642: clustered database server has stale data',
  ],
  fields: () => ({ peer: 'database' }),
  samples: [
    { line: 'Readiness probe failed: "ovn-controller" is not connected to OVN SB database, status: (not connected)' },
    { line: 'Readiness probe failed: failed getting connection status of "ovn-controller": (exit status 1)' },
    { line: 'ovsdb_cs|WARN|ssl:10.0.0.1:9642: clustered database server has stale data; trying another server' },
    { line: 'timed out waiting sbdb for node worker-1: timed out waiting for the condition' },
  ],
});
