import type { Cluster } from '../../model/cluster.ts';
import type { Observation } from '../../model/observation.ts';
import { nodeObject } from '../shared/nodes/state.ts';
import { pullError, type PullError } from '../shared/pull-errors.ts';
import { firstBootUnit } from './boot-signals.ts';
import { machineOf } from './hosts.ts';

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
