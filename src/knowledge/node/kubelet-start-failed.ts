import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity } from '../../model/entity.ts';
import { UNNAMED } from '../../model/needs.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, latest, minutes } from '../../model/time.ts';
import { shorten } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { countOf, perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { isNodeReady, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { lastErrorOfUnit } from '../shared/nodes/systemd.ts';
import { forms, thenKeyed, type Formed } from '../shared/patterns.ts';

type Exit = Formed<'reason' | 'no-config' | 'flag' | 'exit'>;

const kubeletExit = defineSignal<Exit>({
  id: 'node/kubelet-exit',
  from: [
    'kubernetes/kubernetes cmd/kubelet/app/server.go',
    'kubernetes/kubernetes pkg/kubelet/kubelet.go',
    'kubernetes/kubernetes pkg/kubelet/cm/container_manager_linux.go',
    'kubernetes/kubernetes cmd/kubeadm/app/util/apiclient/wait.go',
    'systemd/systemd src/core/unit.c',
    'systemd/systemd src/core/executor.c',
    "unconfirmed: k3s's failed to find memory cgroup",
    "unconfirmed: kubelet isn't running or healthy",
  ],
  anchors: [
    'failed to run Kubelet',
    'Kubelet config file',
    'kubelet configuration',
    'parse kubelet flag',
    'unknown flag',
    'Failed to start ContainerManager',
    'Failed to start cAdvisor',
    'kubelet dependencies',
    'validate kubelet flags',
    'kubelet.service: ',
    'kubelet.service failed',
    'Failed to start Kubernetes Kubelet',
    'failed for Kubernetes Kubelet',
    "kubelet isn't running",
    'kubelet is not healthy after',
    'unable to load client CA',
    'to find memory cgroup',
    'running with swap on',
    'not restore state from checkpoint',
    '-node.service: ',
    '(code=exited, status=',
    'merge kubelet configs',
    'Failed to start kubelet',
    'failed for kubelet',
  ],
  ...forms([
    ['reason', /(?<![\w-])kubelet\.service: (?<detail>Failed at step EXEC spawning .{1,300})/],
    ['no-config', /failed to load kubelet config file.{0,400}?(?<detail>open \S+ no such file or directory)/i],
    [
      'reason',
      new RegExp(`Failed to start (?:ContainerManager|cAdvisor)${thenKeyed('err')}(?<detail>.{1,400}?)"[,} ]`),
    ],
    [
      'reason',
      /(?:failed to (?:run Kubelet|merge kubelet configs|load kubelet config file|parse kubelet flag|construct kubelet dependencies|validate kubelet (?:configuration|flags))|Failed to start (?:ContainerManager|cAdvisor))[":,]* (?:err=")?(?<detail>.{1,400})/i,
    ],
    [
      'reason',
      /(?<detail>(?:failed to find memory cgroup|running with swap on is not supported|could not restore state from checkpoint).{0,300})/i,
    ],
    [
      'exit',
      /(?:origin|atomic-openshift)-node\.service: (?:Failed with result|[Mm]ain process exited, code=exited, status=[1-9])/,
    ],
    ['exit', /ExecStart=\S*(?:kubelet|hyperkube|kubenswrapper) .{0,2000}?\(code=exited, status=[1-9]/],
    ['flag', /(?<detail>unknown flag: --[\w-]+|unable to load client CA file.{1,200})/],
    [
      'exit',
      /(?<![\w-])kubelet\.service(?:: (?:Failed with result|[Mm]ain process exited, code=exited, status=[1-9])| failed)|(?:Failed to start|Dependency failed for) (?:Kubernetes Kubelet(?! [A-Z])|kubelet\.service|kubelet: The Kubernetes Node Agent)|kubelet isn't running or healthy|The kubelet is not healthy after/,
    ],
  ]),
  samples: [
    { line: 'failed to run Kubelet: running with swap on is not supported, please disable swap!', form: 'reason' },
    { line: '"command failed" err="failed to parse kubelet flag: unknown flag: --network-plugin"', form: 'reason' },
    { line: '"Failed to start ContainerManager" err="invalid kernel flag: vm/overcommit_memory"', form: 'reason' },
    {
      line: 'failed to load Kubelet config file /var/lib/kubelet/config.yaml, error: open /var/lib/kubelet/config.yaml: no such file or directory',
      form: 'no-config',
    },
    { line: 'kubelet.service: Failed at step EXEC spawning /usr/bin/kubelet: Exec format error', form: 'reason' },
    { line: 'Error: unknown flag: --allow-privileged', form: 'flag' },
    { line: 'level=fatal msg="failed to find memory cgroup (v2)"', form: 'reason' },
    { line: '[ERROR Swap]: running with swap on is not supported. Please disable swap', form: 'reason' },
    { line: 'could not restore state from checkpoint: checkpoint is corrupted', form: 'reason' },
    { line: 'origin-node.service: main process exited, code=exited, status=255/n/a', form: 'exit' },
    { line: 'Process: 41 ExecStart=/usr/bin/kubelet $KUBELET_ARGS (code=exited, status=255)', form: 'exit' },
    { line: 'kubelet.service: Main process exited, code=exited, status=1/FAILURE', form: 'exit' },
    { line: "[kubelet-check] It seems like the kubelet isn't running or healthy.", form: 'exit' },
    {
      line: '{"msg":"Failed to start ContainerManager","err":"invalid kernel flag: vm/overcommit_memory"}',
      detail: 'invalid kernel flag: vm/overcommit_memory',
    },
    {
      line: '"command failed" err="failed to merge kubelet configs: failed to load kubelet dropin file, path: /etc/a.conf, no apiVersion/kind"',
      form: 'reason',
    },
    { line: 'Dependency failed for kubelet.service - Kubernetes Kubelet.', form: 'exit' },
  ],
});

const kubeletRuns = defineSignal({
  id: 'node/kubelet-runs',
  from: ['kubernetes/kubernetes pkg/kubelet/kubelet_node_status.go', 'kubernetes/kubernetes pkg/kubelet/kubelet.go'],
  anchors: ['Successfully registered node', 'was previously registered', 'Starting kubelet main sync loop'],
  samples: [{ line: '"Successfully registered node" node="w-1"' }, { line: 'Starting kubelet main sync loop.' }],
});

// The kubelet and systemd each report it. On some kernels the first start always fails, before cgroups are set up.
const MOST_LINES_OF_ONE_EXIT = 3;

const CONFIDENCE = { reason: 'high', flag: 'high', 'no-config': 'medium', exit: 'low' } as const;

const REMEDIES: [variant: string, pattern: RegExp, fix: string][] = [
  [
    'binary',
    /step EXEC spawning/,
    "Install the program that the unit names, executable and built for the host's processor.",
  ],
  ['swap', /swap on/i, 'Turn swap off, in /etc/fstab too, or set failSwapOn to false.'],
  [
    'memory-cgroup',
    /find memory cgroup/i,
    'Add cgroup_memory=1 cgroup_enable=memory to the kernel command line, and reboot.',
  ],
  ['checkpoint', /from checkpoint/, 'Drain the node and delete the state file that the error names.'],
  [
    'cgroup',
    /cgroup/i,
    'Give the kubelet and the runtime the same cgroup driver, on a cgroup version that both support.',
  ],
  [
    'flag',
    /unknown flag|feature gate/i,
    "Remove what this version no longer knows from the kubelet's flags and configuration.",
  ],
  [
    'credentials',
    /kubeconfig|bootstrap|client CA|\.pem|\.crt/i,
    "Restore the kubelet's kubeconfig and certificates, or join the node again.",
  ],
  [
    'runtime',
    /runtime|CRI|docker/,
    'Start a runtime that serves this version of the CRI at the endpoint that the kubelet is given.',
  ],
  ['config', /config/i, "Restore or correct the kubelet's configuration file."],
];

export const kubeletStartFailed = defineDiagnosis({
  id: 'node/kubelet-start-failed',
  summary: 'The kubelet exits as it starts, over a flag, its configuration, swap, the cgroup driver or a missing file.',
  component: 'Node / kubelet',
  fix: 'Mend what the last line of the kubelet names, then restart it.',
  details:
    'systemd restarts it every ten seconds. An expired certificate or a kernel limit in the lines before is the deeper ' +
    'cause. Warnings about deprecated flags are harmless, as is a missing configuration file before kubeadm has run.',
  signals: [kubeletExit, kubeletRuns],
  canBeRoot: true,
  breaks: [ofNodes('runs', NODE_TIMING)],
  lacks: [ofNodes('hosts')],
  excusedBy: [{ activity: 'reboot', scope: 'node', when: (_, finding) => finding.status === 'recovered' }],
  find: (cluster) =>
    perNode(cluster.observations(kubeletExit).filter(isOfKubelet), minutes(10)).map((exits) =>
      describeExits(exits, cluster),
    ),
});

// Any program can be given an unknown flag.
function isOfKubelet({ fields, source }: Observation<Exit>): boolean {
  return fields.form !== 'flag' || (!source.pod && /kubelet/.test(`${source.unit} ${source.label} ${source.command}`));
}

function describeExits(exits: NonEmpty<Observation<Exit>>, cluster: Cluster): Draft {
  const [{ node }] = exits;
  const telling =
    exits.findLast(({ fields }) => fields.form === 'reason' || fields.form === 'flag') ??
    exits.findLast(({ fields }) => fields.form === 'no-config');
  const own = telling ?? lastErrorOfUnit(exits, /kubelet|hyperkube|kubenswrapper|-node$/, cluster);
  const reason = telling ? telling.last.fields.detail?.replace(/"$/, '') : own?.last.message;
  const [variant, , fix] = REMEDIES.find(([, pattern]) => telling && pattern.test(reason ?? '')) ?? [];
  const awaitsKubeadm = telling?.fields.form === 'no-config';
  const isOver = cameUp(exits, cluster) || (!exits[0].source.chosen && isNodeReady(nodeObject(node, cluster)) === true);
  const isNoise = isOver && (awaitsKubeadm || countOf(exits) <= MOST_LINES_OF_ONE_EXIT);
  return {
    title: `The kubelet on ${node ?? 'a node'} exits as it starts`,
    explanation: reason
      ? `${telling ? 'It stops with' : 'Its last error is'}: ${shorten(reason, 240)}`
      : 'systemd or kubeadm saw it fail; the line in which it says why is not in the input.',
    confidence: CONFIDENCE[telling?.fields.form ?? 'exit'],
    variant,
    defect: isOver ? undefined : { type: 'kubelet-down', object: entity('Node', node ?? UNNAMED) },
    status: isOver ? 'recovered' : undefined,
    basis: own ? [own, ...exits.filter((each) => each !== own)] : exits,
    entities: [nodeEntity(node)],
    harmless: isNoise
      ? {
          why: awaitsKubeadm
            ? 'It was waiting for kubeadm to write its configuration, and then ran.'
            : 'It was started again, and ran.',
        }
      : undefined,
    fix,
    missing: own ? [] : [`the kubelet's journal on ${node ?? 'that node'}`],
    next: [
      {
        command: overSsh(cluster, node, 'journalctl -u kubelet -b -n 100 --no-pager'),
        why: 'shows the lines before it exits',
      },
    ],
  };
}

/** A kubelet can register and then die, so a start counts only if it came after the last exit. */
function cameUp(exits: NonEmpty<Observation>, cluster: Cluster): boolean {
  const [{ node }] = exits;
  const lastExit = latest(exits.map(({ end }) => end));
  const diesLate = exits.some(({ first, count }) => count > 1 && /^Failed to start c/i.test(first.matched));
  return (
    !diesLate &&
    cluster
      .observations(kubeletRuns)
      .some((run) => (run.node ?? node) === node && (elapsed(lastExit, run.end) ?? 0) > 0)
  );
}
