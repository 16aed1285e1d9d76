import { allContainers } from '../../graph/state.ts';
import { isFinished, type Container } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { stringAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { sentences, shorten } from '../../model/words.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { ofNodes, ofPods, podsDown } from '../shared/needs.ts';
import { containerSpec, earlierContainer, podDefectOf, type PodDefect } from '../shared/pods/defects.ts';
import {
  citeSeen,
  draftOf,
  isDirect,
  isOver,
  whoOf,
  workloadIncidents,
  type Incident,
} from '../shared/pods/incidents.ts';
import { latestExit, loopingContainers } from '../shared/pods/restarts.ts';
import { harmlessOnceOver } from '../shared/pods/stalls.ts';
import { commandMistake } from './exit-defects.ts';
import { isOpenQuestion } from './needs.ts';

const VARIANTS: [variant: string, pattern: RegExp, meaning: string][] = [
  [
    'wrong-architecture',
    /exec format error/i,
    'The program is built for another processor architecture, or is a script with no #! line.',
  ],
  [
    'bad-mount',
    /error mounting|rootfs_linux|not a directory|mount `/,
    'One of its mounts does not fit the path in the image.',
  ],
  [
    'command-not-found',
    /executable file .{0,120}not found|exec\b.{0,200}no such file/i,
    'Its command, or the interpreter that the command needs, is not in the image.',
  ],
  [
    'not-executable',
    /exec\b.{0,200}(?:permission denied|is a directory|operation not permitted)|open executable/i,
    'Its command may not be executed.',
  ],
  ['no-command', /no command specified/i, 'Neither the image nor the pod gives a command.'],
];
// Commands run in a live container fail in the same words, and these reasons are the runtime's or the node's.
const NOT_ITS_START =
  /\bexec failed|probe (?:failed|errored)|ExecSync|[Hh]ook.{0,40}failed|sandbox|OOM-killed|deadline exceeded|is reserved|already in use|no space left|temporarily unavailable|too many open files|cannot allocate memory/i;

// A host's own programs fail in the same words too.
const OF_SYSTEMD = /Failed at step \w+ spawning|(?:\.service|systemd(?:\[\d+\])?): Failed to execute /;
const RUNS_CONTAINERS = /kubelet|hyperkube|kubenswrapper|cri|containerd|docker|conmon|k[03]s|rke2|microshift|-node$/;

const startError = defineSignal({
  id: 'workload/start-error',
  from: [
    'opencontainers/runc libcontainer/container_linux.go',
    'opencontainers/runc@1.0 libcontainer/standard_init_linux.go',
    'containers/crun src/libcrun/container.c',
    'containerd/containerd cmd/containerd-shim-runc-v2/process/init.go',
    'cri-o/cri-o internal/oci/runtime_oci.go',
    'golang/go src/os/exec/lp_unix.go',
    'containerd/containerd internal/cri/opts/spec_opts.go',
  ],
  anchors: [
    'container process',
    'exec format error',
    'exec user process caused',
    'executable file',
    'no command specified',
    'OCI runtime create failed',
    'container create failed',
    ': no such file or directory',
  ],
  patterns: [
    /(?:starting container process caused|unable to start container process|exec container process|exec user process caused).{0,400}/,
    /^exec \S+: (?:exec format error|no such file or directory)|: (?:cannot execute binary file: )?[Ee]xec format error/,
    /(?:OCI runtime create failed|container create failed).{0,500}/,
    /(?:exec: "[^"]+": executable file|executable file `[^`]+`) not found in \$PATH/,
    /(?:spec|daemon|desc =|Error):? [Nn]o command specified/,
  ],
  fields: (_, message) =>
    NOT_ITS_START.test(message) || OF_SYSTEMD.test(message)
      ? undefined
      : { variant: VARIANTS.find(([, pattern]) => pattern.test(message))?.[0] },
  samples: [
    {
      line: 'OCI runtime create failed: runc create failed: unable to start container process: exec: "serve": executable file not found in $PATH',
      variant: 'command-not-found',
    },
    { line: 'starting container process caused "exec: "/run.sh": permission denied"', variant: 'not-executable' },
    { line: 'standard_init_linux.go:228: exec user process caused: exec format error', variant: 'wrong-architecture' },
    { line: 'exec /usr/bin/cart: exec format error', variant: 'wrong-architecture' },
    { line: 'exec /run.sh: no such file or directory', variant: 'command-not-found' },
    { line: 'exec container process `/cart`: Exec format error', variant: 'wrong-architecture' },
    {
      line: 'container create failed: executable file `serve` not found in $PATH: No such file or directory',
      variant: 'command-not-found',
    },
    { line: 'Error: failed to generate spec: no command specified', variant: 'no-command' },
  ],
});

export const containerStartFailed = defineDiagnosis({
  id: 'workload/container-start-failed',
  summary: "The runtime cannot start a container's process: not found, not executable, or for another architecture.",
  component: 'Workload / image',
  fix: "Correct the pod's command or mounts, or rebuild the image for the node's architecture with an executable entry point.",
  details:
    'An exec probe or a command run in a live container fails in the same words and is not reported. ' +
    "A deadline or a reserved name under CreateContainerError is the runtime's fault.",
  signals: [startError],
  canBeRoot: true,
  breaks: [...podsDown('starts'), ofPods('runs')],
  lacks: [ofNodes('runs', { when: isOpenQuestion })],
  find(cluster) {
    const seen = cluster
      .observations(startError)
      .filter((each) => !isOfHostProgram(each))
      .filter((each) => isDirect(each) || (!each.source.about && /^(?:exec |standard_init)/.test(each.first.message)));
    const named = new Set(seen.map(({ pod }) => pod?.name));
    const looping = cluster.derive(loopingContainers).filter(({ pod }) => named.has(pod.name));
    const refused = cluster.derive(allContainers).filter((each) => cannotStart(each, named));
    return workloadIncidents(cluster, seen, [...new Set([...refused, ...looping])]).map((incident) =>
      describeFailure(incident, cluster),
    );
  },
});

const TITLES: Record<string, (who: string) => string> = {
  command: (who) => `The command of ${who} cannot be run`,
  'image-platform': (who) => `The image of ${who} is built for another processor`,
};

/** Such as a script's `cannot execute binary file` in the journal of a service that starts no containers. */
function isOfHostProgram({ pod, source: { unit }, first }: Observation): boolean {
  return !pod && unit !== undefined && first.matched.startsWith(': ') && !RUNS_CONTAINERS.test(unit);
}

function cannotStart(container: Container, named: ReadonlySet<string | undefined>): boolean {
  const { pod, ready, waitingReason = '' } = container;
  const { reason = '', message = '' } = latestExit(container) ?? {};
  if (ready || (isFinished(pod) && !pod.source.chosen) || NOT_ITS_START.test(message)) return false;
  if (waitingReason === 'CreateContainerError') return named.has(pod.name) || named.has(undefined);
  return waitingReason === 'RunContainerError' || /^(?:StartError|ContainerCannotRun)$/.test(reason);
}

function mistakeIn(
  incident: Incident<Groups, Container>,
  variant: string | undefined,
  cluster: Cluster,
): PodDefect | undefined {
  if (!variant || variant === 'bad-mount' || isOver(incident)) return undefined;
  const [container] = incident.shown;
  const pod = container?.pod ?? incident.pods[0];
  const spec = container && containerSpec(container, cluster);
  const command = commandMistake(pod, spec, cluster);
  // A new command that has no #! line fails in the same words as an image for another processor.
  if (variant !== 'wrong-architecture' || command?.defect.expected) return command;
  const [found, before] = [spec?.string('image'), pod && earlierContainer(pod, spec, cluster)?.string('image')];
  const wrong = {
    part: spec?.part('image'),
    found,
    expected: before === found ? undefined : before,
    changed: /\.image$/,
  };
  return podDefectOf('image-platform', pod, wrong, cluster);
}

function describeFailure(incident: Incident<Groups, Container>, cluster: Cluster): Draft {
  const { seen, shown, pods } = incident;
  const telling = seen.find(({ fields }) => fields.variant) ?? seen[0];
  const [variant, , meaning] = VARIANTS.find(([name]) => name === telling?.fields.variant) ?? [];
  const said = telling && `The runtime says: ${shorten(telling.first.matched, 220)}`;
  const podDefect = mistakeIn(incident, variant, cluster);
  const withoutVariant = telling ? 'medium' : 'low';
  return {
    ...draftOf(incident),
    title:
      TITLES[podDefect?.defect.type ?? '']?.(whoOf(incident)) ??
      `The runtime cannot start a container of ${whoOf(incident)}`,
    explanation: sentences(meaning, podDefect?.history, said ?? "The input does not show the runtime's error."),
    defect: podDefect?.defect,
    confidence: variant ? 'high' : withoutVariant,
    variant,
    evidence: [
      ...(telling?.first.evidence ?? []),
      ...shown.slice(0, 1).map((each) => each.cite('state')),
      ...citeSeen(seen),
    ],
    harmless: harmlessOnceOver(incident, 'A later attempt started it, or the pod is gone.'),
    next: [
      {
        command: `${inNamespace(cluster, pods[0]?.namespace)} get pod ${word(pods[0]?.name, 'POD')} -o yaml`,
        why: 'shows its command and mounts',
      },
      {
        command: `skopeo inspect --config docker://${word(stringAt(shown[0]?.spec, 'image'), 'IMAGE')}`,
        why: "shows the image's architecture and entry point",
      },
    ],
  };
}
