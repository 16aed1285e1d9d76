import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, hours } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { incidents, spanOf } from '../shared/episodes.ts';
import { degrades, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { lastErrorOfUnit } from '../shared/nodes/systemd.ts';
import { OVN_COMPONENT } from '../shared/ovn/names.ts';
import { onNodeNamed } from './context.ts';

const UNIT = 'Configures OVS with proper host networking';

type Fields = { by: 'configure-ovs' | 'ovnkube-node'; specific: boolean };

const bridgeFailed = defineSignal<Fields>({
  id: 'ovn/bridge-failed',
  from: [
    'openshift/machine-config-operator templates/common/_base/files/configure-ovs-network.yaml',
    'openshift/machine-config-operator templates/common/_base/units/ovs-configuration.service.yaml',
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/node/helper_linux.go',
    'ovn-kubernetes/ovn-kubernetes go-controller/pkg/node/util/util.go',
    'ovn-kubernetes/ovn-kubernetes@2020 go-controller/pkg/node/gateway_shared_intf.go',
  ],
  anchors: [
    'Unable to find default gateway interface',
    'Cannot bring up',
    'configure-ovs exited with error',
    'ovs-configuration.service',
    UNIT,
    ' to OVS bridge',
    'NicToBridge failed',
    'address on interface br',
    'configure-ovs.sh OVNKubernetes',
    'looking up gw interface',
    'failed to get default gateway interface',
    'unable to find default gateway and none provided',
  ],
  patterns: [
    /(?<script>Unable to find default gateway interface|Cannot bring up (?:connection \S+ after \d+ attempts|any slave interface))/,
    /failed to convert \S+ to OVS bridge|NicToBridge failed|failed to find IPv[46] address on interface br\S+|looking up gw interface|failed to get default gateway interface|unable to find default gateway and none provided/,
    new RegExp(
      String.raw`(?<unit>configure-ovs exited with error|configure-ovs\.sh OVNKubernetes \(code=exited, status=[1-9]|Failed to start (?:\S+ - )?${UNIT}|ovs-configuration\.service(?:: Failed with result|\s+loaded\s+failed))`,
    ),
  ],
  fields({ script, unit }, message) {
    // A line with `echo "` is the script's source, as a MachineConfig holds it, and not its output.
    if (/echo\s+"/.test(message)) return undefined;
    return { by: (script ?? unit) ? 'configure-ovs' : 'ovnkube-node', specific: !unit };
  },
  samples: [
    { line: 'configure-ovs.sh[1402]: ERROR: Unable to find default gateway interface', by: 'configure-ovs' },
    { line: "+ echo 'ERROR: Cannot bring up connection ovs-if-br-ex after 10 attempts'", specific: true },
    { line: 'ERROR: Cannot bring up any slave interface for master interface: bond0' },
    { line: 'ERROR: configure-ovs exited with error: 1', specific: false },
    { line: `Failed to start ${UNIT} configuration.`, by: 'configure-ovs' },
    { line: "ovs-configuration.service: Failed with result 'exit-code'." },
    {
      line: 'F0304 10:00:00.000000 1 ovnkube.go:130] failed to convert br-ex to OVS bridge: Link not found',
      by: 'ovnkube-node',
    },
    { line: 'failed to start node network controller: error looking up gw interface: "br-ex", error: Link not found' },
    { line: 'failed to get default gateway interface' },
    { line: 'failed to find IPv4 address on interface br-ex', by: 'ovnkube-node' },
    {
      line: 'Process: 41 ExecStart=/usr/local/bin/configure-ovs.sh OVNKubernetes (code=exited, status=4)',
      specific: false,
    },
  ],
});

const bridgeBuilt = defineSignal({
  id: 'ovn/bridge-built',
  from: [
    'openshift/machine-config-operator templates/common/_base/units/ovs-configuration.service.yaml',
    'systemd/systemd src/core/service.c',
  ],
  anchors: [UNIT],
  patterns: [new RegExp(String.raw`(?:Started|Finished) (?:\S+ - )?${UNIT}`)],
  samples: [{ line: `Started ${UNIT} configuration.` }, { line: `Finished ${UNIT} configuration.` }],
});

export const gatewayBridgeFailed = defineDiagnosis({
  id: 'ovn/gateway-bridge-failed',
  summary:
    'configure-ovs could not build the br-ex bridge on a node, or ovnkube-node cannot find its gateway interface.',
  component: OVN_COMPONENT,
  fix: "Correct the host's network configuration so that one interface comes up with a default route, then reboot it.",
  details:
    'It follows a reboot, or a change of bond, VLAN or static address; the node then reports that its network is not ready. ' +
    'The unit is skipped on first boot by design, and "no port named" alone is a routine probe.',
  signals: [bridgeFailed, bridgeBuilt],
  canBeRoot: true,
  layer: 'request',
  onset: 'standing',
  breaks: [ofNodes('cni', { lagMs: hours(24) }), ofNodes('joins', { lagMs: hours(24) }), degrades(['network'])],
  find(cluster) {
    const seen = cluster.observations(bridgeFailed);
    // A journal names its host and a pasted container log may not, though both are of the one broken node.
    const [only, ...others] = new Set(seen.flatMap(({ node }) => node ?? []));
    const placed = seen.map((each) => ({ ...each, node: each.node ?? (others.length === 0 ? only : undefined) }));
    return incidents(placed, ({ node }) => node, hours(24)).map((run) => describeFailure(run, cluster));
  },
});

function describeFailure(seen: NonEmpty<Observation<Fields>>, cluster: Cluster): Draft {
  const [{ node }] = seen;
  const telling = seen.find(({ fields }) => fields.specific) ?? seen[0];
  const status = statusOf(seen, cluster);
  const reason = telling.fields.specific
    ? undefined
    : lastErrorOfUnit(seen, /^configure-ovs|^ovs-configuration/, cluster);
  return {
    title: `The gateway bridge br-ex could not be set up${onNodeNamed(node)}`,
    explanation: `${telling.fields.by} failed with "${shorten(reason?.last.message ?? telling.first.matched, 140)}". Without br-ex ovnkube-node cannot start, so the node has no pod network.`,
    confidence: telling.fields.specific ? 'high' : 'medium',
    variant: telling.fields.by,
    basis: seen,
    evidence: [reason ?? telling, telling, ...seen].flatMap(({ first }) => first.evidence),
    status,
    entities: [nodeEntity(node)],
    related: seen.map(({ pod }) => pod),
    harmless: status === 'recovered' ? { why: 'A later attempt built the bridge.', unless: 'harm' } : undefined,
    next: [
      { command: overSsh(cluster, node, 'journalctl -b -u ovs-configuration'), why: 'shows the step that failed' },
      { command: overSsh(cluster, node, 'nmcli connection show'), why: 'shows which connections are up' },
    ],
  };
}

function statusOf(seen: NonEmpty<Observation<Fields>>, cluster: Cluster): Draft['status'] {
  const [{ node }] = seen;
  const { end } = spanOf(seen);
  const ready = node === undefined ? undefined : cluster.get(entity('Node', node))?.condition('Ready')?.status;
  const podStates = seen.map(({ pod }) => pod && podState(pod, cluster));
  if (podStates.includes('unwell') || (ready !== undefined && ready !== 'True')) return 'active';
  const rebuilt = cluster
    .observations(bridgeBuilt)
    .some((each) => each.node === node && (elapsed(end, each.end) ?? 0) > 0);
  if (rebuilt || (ready === 'True' && seen.every(({ status }) => status === 'recovered'))) return 'recovered';
  return 'unknown';
}
