// What a new host writes to its journal and console before it has a kubelet.
import type { Cluster } from '../../model/cluster.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed } from '../../model/time.ts';
import { nodeObject } from '../shared/nodes/state.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { pullError, type PullError } from '../shared/pull-errors.ts';
import { machineOf } from './hosts.ts';

export type IgnitionLine = Formed<'attempt' | 'fetched' | 'finished' | 'error' | 'status' | 'fatal' | 'server'>;

export const ignitionLine = defineSignal<IgnitionLine>({
  id: 'machine/ignition',
  from: [
    'coreos/ignition internal/resource/http.go',
    'coreos/ignition internal/main.go',
    'coreos/ignition internal/exec/engine.go',
    'openshift/machine-config-operator pkg/server/api.go',
  ],
  anchors: [
    ': attempt #',
    'GET error: ',
    'GET result: ',
    'Ignition finished',
    'Ignition failed',
    'failed to fetch config',
    'failed to acquire config',
    'get config for req',
    'Failed to start Ignition',
  ],
  ...forms([
    ['attempt', /GET https?:\S+: attempt #(?<detail>\d+)/],
    ['fetched', /GET result: OK/],
    ['finished', /Ignition finished successfully/],
    ['error', /GET error: (?<detail>.{1,400})/],
    [
      'status',
      /GET result: (?<detail>Internal Server Error|Service Unavailable|Bad Gateway|Gateway Timeout|Forbidden|Unauthorized|Bad Request)/,
    ],
    [
      'fatal',
      /(?:Ignition failed|failed to (?:fetch|acquire) config): (?<detail>.{1,400})|Failed to start (?:ignition-\S+ - )?Ignition/,
    ],
    ['server', /couldn't get config for req: .{0,200}?error: (?<detail>.{1,400})/],
  ]),
  samples: [
    { line: 'GET https://api-int.example.test:22623/config/worker: attempt #41', form: 'attempt', detail: '41' },
    { line: 'GET error: Get "https://api-int.example.test:22623/config/worker": EOF', form: 'error' },
    { line: 'GET result: Internal Server Error', form: 'status' },
    { line: 'GET result: OK', form: 'fetched' },
    { line: 'INFO     : Ignition finished successfully', form: 'finished' },
    { line: 'CRITICAL : Ignition failed: unsupported config version', form: 'fatal' },
    {
      line: "couldn't get config for req: {worker 0xc0}, error: could not fetch config , err: resource name may not be empty",
      form: 'server',
    },
    { line: 'Failed to start ignition-fetch.service - Ignition (fetch).', form: 'fatal' },
  ],
});

export const firstBootUnit = defineSignal<Formed<'pull-failed' | 'failed' | 'pulled' | 'running'>>({
  id: 'machine/first-boot-unit',
  from: [
    'openshift/machine-config-operator templates/common/_base/units/machine-config-daemon-pull.service.yaml',
    'openshift/machine-config-operator templates/common/_base/units/machine-config-daemon-firstboot.service.yaml',
    'systemd/systemd src/core/job.c',
  ],
  anchors: [
    'Machine Config Daemon Pull',
    'Machine Config Daemon Firstboot',
    'Machine Config Daemon Initial',
    'config-daemon-pull.service: ',
    'config-daemon-firstboot.service: ',
    'config-daemon-host.service: ',
  ],
  ...forms([
    [
      'pull-failed',
      /Failed to start (?:\S+ - )?Machine Config Daemon Pull|daemon-pull\.service: (?:Failed|start operation timed out)/,
    ],
    [
      'failed',
      /Failed to start (?:\S+ - )?Machine Config Daemon (?:Firstboot|Initial)|daemon-(?:firstboot|host)\.service: Failed with result '(?:exit-code|timeout)/,
    ],
    ['pulled', /(?:Started|Finished) (?:\S+ - )?Machine Config Daemon Pull/],
    [
      'running',
      /Starting Machine Config Daemon \w+|\.service - Machine Config Daemon \w+|start job is running for Machine Config/,
    ],
  ]),
  samples: [
    { line: 'Starting Machine Config Daemon Pull...', form: 'running' },
    { line: 'Finished Machine Config Daemon Pull.', form: 'pulled' },
    { line: "machine-config-daemon-pull.service: Failed with result 'exit-code'.", form: 'pull-failed' },
    { line: 'Failed to start Machine Config Daemon Firstboot.', form: 'failed' },
    { line: 'Failed to start machine-config-daemon-pull.service - Machine Config Daemon Pull.', form: 'pull-failed' },
    { line: 'Finished machine-config-daemon-pull.service - Machine Config Daemon Pull.', form: 'pulled' },
  ],
});

/** Whether `later` was last seen after `earlier` was. A console has no clock, so the order of lines stands in. */
export function comesAfter(later: Observation, earlier: Observation): boolean {
  const [a, b] = [later.last.evidence[0], earlier.last.evidence[0]];
  if (a.file === b.file && a.input === b.input) return a.line > b.line;
  return (elapsed(earlier.end, later.end) ?? -1) >= 0;
}

const FIRST_BOOT_UNIT = /machine-config-daemon-(?:pull|firstboot|host)/;
// The units run podman from a shell, so the journal may know them only by those names.
const THEIR_PROGRAMS = /^(?:sh|bash|podman|pivot|machine-config-daemon)$/;
const OTHER_PULLERS = /^(?:kubelet|crio|containerd|dockerd|release-image|bootkube|node-image)/;
const RELEASE_IMAGE = /ocp-v\d\.\d-art-dev|okd-content|scos-content|machine-config|machine-os/;

/** Failed pulls by the units that prepare a new host. */
export function firstBootPulls(cluster: Cluster): Observation<PullError>[] {
  return cluster.derive(findPulls);
}

function findPulls(cluster: Cluster): Observation<PullError>[] {
  const units = cluster.observations(firstBootUnit);
  return cluster.observations(pullError).filter(({ source, node, pod, fields }) => {
    const { unit = '', command, file } = source;
    if (pod || source.medium !== 'log' || OTHER_PULLERS.test(unit)) return false;
    if (FIRST_BOOT_UNIT.test(`${unit} ${command} ${file}`)) return true;
    if (nodeObject(node, cluster)) return false;
    if (units.some((each) => each.node === node && each.source.file === file)) return true;
    const looksLikeIt = RELEASE_IMAGE.test(fields.image ?? '') && /^(?:sh|bash)$/.test(unit);
    return THEIR_PROGRAMS.test(unit) && (looksLikeIt || machineOf(node, cluster) !== undefined);
  });
}
