import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { minutes, seconds } from '../../model/time.ts';
import { plural, shorten } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { countOf, durationOf, perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { isNodeReady, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { lastErrorOfUnit, stoppedUnits, type StoppedUnit } from '../shared/nodes/systemd.ts';
import { forms, type Formed } from '../shared/patterns.ts';

// From the most telling to the least.
const EXPLANATIONS = {
  exited: "The runtime's service exits or does not start, so the kubelet can run nothing.",
  'no-socket': "Nothing answers on the runtime's socket, so the kubelet can neither start nor list containers.",
  pleg: 'The kubelet has been unable to list its containers for over three minutes (PLEG), which makes the node NotReady.',
  down: "The kubelet's check of the runtime fails, which makes the node NotReady.",
  deadline: "The kubelet's calls to the runtime run out of time.",
  'name-reserved':
    'Creating containers takes so long that the kubelet retries while the first try still holds the name.',
};
type Form = keyof typeof EXPLANATIONS;
type RuntimeObservation = Observation<Formed<Form>>;

const runtimeError = defineSignal<Formed<Form>>({
  id: 'node/runtime-error',
  from: [
    'kubernetes/kubernetes pkg/kubelet/pleg/generic.go',
    'kubernetes/kubernetes pkg/kubelet/runtime.go',
    'cri-o/cri-o server/utils.go',
    'containerd/containerd internal/cri/server/container_create.go',
    'containerd/containerd cmd/containerd/server/config/config.go',
    'moby/moby client/errors.go',
    'systemd/systemd src/core/unit.c',
    'unconfirmed: Open Container Initiative, as the name of a unit',
  ],
  anchors: [
    'pleg was last seen',
    'container runtime is down',
    'container runtime is not running',
    'DeadlineExceeded',
    'ContainerGCFailed',
    'name is reserved',
    'failed to reserve',
    'timing out in CRI-O',
    'crio.sock: connect',
    'containerd.sock: connect',
    'cri-dockerd.sock: connect',
    'connect to the Docker daemon',
    'crio.service: ',
    'containerd.service: ',
    'docker.service: ',
    'Failed to start Container Runtime',
    'Failed to start containerd',
    'Failed to start Docker',
    'Failed to start Open Container',
    'operation timeout: context',
    '(code=exited, status=',
    'unknown service runtime.',
    'containerd: failed to load',
    'configure the Docker daemon',
    'Failed to start crio',
  ],
  ...forms(
    [
      [
        'exited',
        /(?<![\w-])(?:crio|containerd|(?:cri-)?docker)\.service: (?:Failed with result|[Mm]ain process exited, code=(?:killed|dumped|exited, status=[1-9])|Start request repeated|start operation timed out)/,
      ],
      [
        'exited',
        /Failed to start (?:(?:crio|docker)\.service|Container Runtime Interface|containerd(?! task)|Docker Application|Open Container Initiative)/,
      ],
      [
        'no-socket',
        /(?:crio|containerd|cri-dockerd)\.sock: connect: (?:connection refused|no such file)|Cannot connect to the Docker daemon|container runtime is not running/,
      ],
      ['exited', /ExecStart=\S*\/(?:crio|containerd|dockerd[\w-]*) .{0,2000}?\(code=exited, status=[1-9]/],
      ['exited', /(?:containerd: failed to load TOML|unable to configure the Docker daemon).{0,200}/],
      ['no-socket', /unknown service runtime\.v1\w*\.RuntimeService/],
      // Before its first listing, the kubelet prints the largest duration there is.
      ['pleg', /PLEG is not healthy: pleg was last seen active (?!2562047h)(?<detail>\S+) ago/],
      ['down', /container runtime is down/],
      [
        'name-reserved',
        /(?<!\w )name is reserved|failed to reserve (?:container|sandbox) name|requests that are timing out in CRI-O/,
      ],
      [
        'deadline',
        /(?:from runtime service failed|GenericPLEG|ContainerGCFailed|Container runtime sanity check failed).{0,300}?(?:DeadlineExceeded|operation timeout)/,
      ],
    ],
    // An exec probe's timeout is the probe's. The kubelet's own exit, and cAdvisor or crictl trying each socket, are
    // not the runtime's.
    /ExecSync|ReopenContainerLog|failed to run Kubelet|using default endpoints|container factory|2562047h/,
  ),
  samples: [
    {
      line: 'skipping pod synchronization - PLEG is not healthy: pleg was last seen active 3m5.2s ago; threshold is 3m0s',
      form: 'pleg',
      detail: '3m5.2s',
    },
    { line: '"Skipping pod synchronization" err="container runtime is down"', form: 'down' },
    { line: 'containerd: failed to load TOML: /etc/containerd/config.toml: (8, 2): duplicated tables', form: 'exited' },
    { line: 'unable to configure the Docker daemon with file /etc/docker/daemon.json: EOF', form: 'exited' },
    { line: 'Process: 41 ExecStart=/usr/bin/containerd (code=exited, status=1/FAILURE)', form: 'exited' },
    { line: 'rpc error: code = Unimplemented desc = unknown service runtime.v1.RuntimeService', form: 'no-socket' },
    {
      line: '"ListPodSandbox with filter from runtime service failed" err="rpc error: code = DeadlineExceeded desc = context deadline exceeded"',
      form: 'deadline',
    },
    {
      line: 'transport: Error while dialing dial unix /var/run/crio/crio.sock: connect: connection refused',
      form: 'no-socket',
    },
    {
      line: 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
      form: 'no-socket',
    },
    { line: 'error reserving ctr name k8s_a_b_c_1 for id 1f: name is reserved', form: 'name-reserved' },
    { line: 'failed to reserve sandbox name "a_b_c_0": name "a_b_c_0" is reserved for "1f"', form: 'name-reserved' },
    { line: "Mar 04 10:00:00 w-1 systemd[1]: crio.service: Failed with result 'exit-code'.", form: 'exited' },
    { line: 'Failed to start crio.service - Container Runtime Interface for OCI (CRI-O).', form: 'exited' },
  ],
});

export const runtimeUnhealthy = defineDiagnosis({
  id: 'node/runtime-unhealthy',
  summary: "A node's container runtime is down, or too slow for the kubelet.",
  component: 'Node / container runtime',
  fix: "Read the runtime's journal for why it exits or hangs (its configuration, a hung mount, a slow disk), mend that and restart it.",
  details:
    'It often follows a shortage of memory or disk, or a hung mount; reserved names also follow slow CNI calls. ' +
    '"pleg has yet to be successful" and "status check may not have completed yet" are part of every kubelet start.',
  signals: [runtimeError],
  canBeRoot: true,
  layer: 'request',
  breaks: [
    ofNodes('runs', { ...NODE_TIMING, when: ({ variant, harmless }) => variant !== 'name-reserved' && !harmless }),
  ],
  lacks: [ofNodes('hosts')],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(5) },
    { activity: 'node-join', scope: 'node', graceMs: minutes(5), when: (_, finding) => finding.variant !== 'exited' },
  ],
  find(cluster) {
    const stopped = stoppedUnits(/^(?:crio|containerd|docker)$/, cluster).filter((unit) => isItsRuntime(unit, cluster));
    const told = perNode(cluster.observations(runtimeError).filter(isOfTheNode), minutes(10)).map((seen) => {
      const unit = stopped.find(({ node }) => !node || !seen[0].node || node === seen[0].node);
      const draft = describeErrors(seen, cluster);
      return unit && draft.variant !== 'exited'
        ? { ...draft, ...describeStop({ ...unit, node: unit.node ?? seen[0].node }, cluster), variant: draft.variant }
        : draft;
    });
    const untold = stopped.filter(
      ({ node }) => !told.some(({ entities }) => !node || (entities?.[0]?.name ?? node) === node),
    );
    return [...told, ...untold.map((unit) => describeStop(unit, cluster))];
  },
});

/** A host often has a second runtime installed, and switched off. */
function isItsRuntime({ unit, node }: StoppedUnit, cluster: Cluster): boolean {
  const nodes = node ? [nodeObject(node, cluster) ?? []].flat() : cluster.all('Node');
  const runtime = nodes[0]?.string('status', 'nodeInfo', 'containerRuntimeVersion')?.replace('cri-o', 'crio');
  if (runtime) return runtime.startsWith(unit) || (unit === 'containerd' && runtime.startsWith('docker'));
  return unit !== 'docker' || nodes.some((each) => isNodeReady(each) === false);
}

function describeStop({ unit, node, chosen, evidence }: StoppedUnit, cluster: Cluster): Draft {
  return {
    title: `The container runtime on ${node ?? 'a node'} is stopped`,
    explanation: `systemd shows ${unit} as dead, so the kubelet can neither start nor list containers.`,
    confidence: 'high',
    variant: 'stopped',
    status: 'active',
    chosen,
    harmless: undefined,
    defect: {
      type: 'runtime-down',
      object: entity('Node', node ?? UNNAMED),
      found: 'stopped',
      remedy: overSsh(cluster, node, `systemctl start ${unit}`),
    },
    entities: [nodeEntity(node)],
    evidence: [evidence],
    next: [{ command: overSsh(cluster, node, `journalctl -u ${unit} -n 200 --no-pager`), why: 'shows why it stopped' }],
  };
}

// A build job that finds no Docker socket says nothing about its node.
function isOfTheNode({ source, fields }: RuntimeObservation): boolean {
  return (
    fields.form !== 'no-socket' ||
    !(source.pod || source.step || source.medium === 'termination' || source.medium === 'test')
  );
}

function describeErrors(seen: NonEmpty<RuntimeObservation>, cluster: Cluster): Draft {
  const [{ node, source }] = seen;
  const form = (Object.keys(EXPLANATIONS) as Form[]).find((each) => seen.some(({ fields }) => fields.form === each))!;
  const count = countOf(seen);
  const reason = form === 'exited' ? lastErrorOfUnit(seen, /^(?:crio|containerd|docker)/, cluster) : undefined;
  const isSlow = form === 'deadline' || form === 'name-reserved';
  // Setting up a sandbox waits for the network plugin, so its deadline says little about the runtime.
  const mayBeNetwork = form === 'deadline' && seen.every(({ first }) => /(?:Run|Stop)PodSandbox/.test(first.message));
  const isState = seen.some((each) => each.source.medium === 'state');
  const isBrief = (durationOf(seen) ?? Infinity) < (source.chosen ? seconds(10) : minutes(1));
  const mayBeRestart = form === 'down' || (!source.chosen && form !== 'pleg');
  // A runtime that stays down soon fails the kubelet's listing too.
  const isDown =
    !isSlow && (form !== 'pleg' || seen.some(({ last }) => last.message.includes('container runtime is down')));
  return {
    title: `The container runtime on ${node ?? 'a node'} is ${isDown ? 'down' : 'too slow to answer'}`,
    defect: isDown ? { type: 'runtime-down', object: entity('Node', node ?? UNNAMED) } : undefined,
    explanation: `${EXPLANATIONS[form]} ${reason ? `Its last error is: ${shorten(reason.last.message, 240)}` : `It was reported ${plural(count, 'time')}.`}`,
    confidence: isSlow || (form === 'down' && !isState) ? 'medium' : 'high',
    ...(mayBeNetwork && { confidence: 'low' }),
    variant: form,
    basis: [
      ...(reason ? [reason] : []),
      ...seen.toSorted((a, b) => Number(b.fields.form === form) - Number(a.fields.form === form)),
    ],
    entities: [nodeEntity(node)],
    related: seen.map(({ pod }) => pod),
    harmless:
      isBrief && mayBeRestart && !isState
        ? { why: 'It lasted only moments, as at a start or restart.', unless: 'explained' }
        : undefined,
    next: [
      {
        command: overSsh(cluster, node, 'journalctl -u crio -u containerd -u docker -n 200 --no-pager'),
        why: "shows the runtime's own errors",
      },
      {
        command: overSsh(cluster, node, 'ps -eo state,pid,wchan:32,comm --sort=state'),
        why: 'shows processes stuck in the kernel (state D), as on a hung mount',
      },
    ],
  };
}
