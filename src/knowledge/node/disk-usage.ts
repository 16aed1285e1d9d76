import type { Cluster } from '../../model/cluster.ts';
import type { PastedLine } from '../../model/observation.ts';

export interface FullFilesystem {
  line: PastedLine;
  node?: string;
  mount: string;
  percent: number;
}

const DF_ROW = /^(\/dev\/\S+) +(?:[a-z]\w+ +)?(?:[\d.,]+[KMGTP]?i? +){3}(\d{1,3})% +(\/\S*)$/;
const HOST_MOUNT =
  /^(?:\/host)?\/(?:host|sysroot|var|var\/log|var\/lib(?:\/(?:containers|containerd|docker|kubelet|etcd|rancher))?)?$/;
// Below this, df shows a disk that the kubelet is still looking after.
const FULL_PERCENT = 97;

/** The host's own filesystems that pasted `df` output shows to be out of space or inodes. */
export function fullFilesystems(cluster: Cluster): FullFilesystem[] {
  return cluster.pastes.flat().flatMap((line) => {
    const [, device, percent, mount = ''] = DF_ROW.exec(line.text.trim()) ?? [];
    // A loop device holds a read-only image, which is always full.
    if (!device || device.startsWith('/dev/loop') || line.source.pod) return [];
    if (Number(percent) < FULL_PERCENT || !HOST_MOUNT.test(mount)) return [];
    return [{ line, node: line.source.node && cluster.nodeNamed(line.source.node), mount, percent: Number(percent) }];
  });
}
