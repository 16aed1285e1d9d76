import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { overSsh } from '../shared/commands.ts';
import { perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { forms, type Formed } from '../shared/patterns.ts';
import { isSure } from '../shared/predicates.ts';

// From the most telling to the least.
const EXPLANATIONS = {
  stopped: 'After errors, the kernel made the filesystem read-only or shut it down, so every write to it fails.',
  'read-only': 'The kubelet or the runtime cannot write under /var, which a kernel does to a filesystem after errors.',
  corrupt: 'The kernel found damaged filesystem structures.',
  device: 'The device answered reads or writes with errors.',
};
type Form = keyof typeof EXPLANATIONS;

const storageError = defineSignal<Formed<Form>>({
  id: 'node/storage-error',
  from: [
    'torvalds/linux fs/ext4/super.c',
    'torvalds/linux fs/xfs/xfs_fsops.c',
    'torvalds/linux fs/xfs/xfs_buf.c',
    'torvalds/linux block/blk-mq.c',
  ],
  anchors: [
    'Remounting filesystem read-only',
    'Shutting down filesystem',
    'has been shut down due',
    'EXT4-fs error',
    'orruption detected',
    'metadata I/O error',
    'I/O error, dev',
    'medium error, dev',
    'read-only file system',
  ],
  ...forms([
    [
      'stopped',
      /(?:EXT4-fs|XFS) \((?<detail>[\w-]+)\): .{0,200}?(?:Remounting filesystem read-only|Shutting down filesystem|has been shut down due)/,
    ],
    [
      'corrupt',
      /(?:EXT4-fs error \(device |XFS \()(?<detail>[\w-]+)\): (?:ext4_|.{0,40}?(?:[Cc]orruption detected|metadata I\/O error))/,
    ],
    // Floppy, optical and loop devices give such errors when they are merely probed.
    ['device', /(?:I\/O|medium) error, dev (?<detail>(?:sd|vd|xvd|nvme|dm-)[\w-]+)/],
    [
      'read-only',
      /\/var\/(?:lib\/(?:kubelet|containerd|etcd|docker\/(?:tmp|containers|image))|log\/pods)(?!\S*(?:volume|rootfs|merged))\S*: read-only file system/,
    ],
  ]),
  samples: [
    { line: 'EXT4-fs (sda1): Remounting filesystem read-only', form: 'stopped', detail: 'sda1' },
    { line: 'XFS (dm-0): Log I/O Error Detected. Shutting down filesystem', form: 'stopped' },
    { line: 'XFS (vda4): Metadata corruption detected at xfs_buf_ioend+0x51/0x1b0', form: 'corrupt' },
    {
      line: 'EXT4-fs error (device sda1): ext4_find_entry:1455: inode #2: comm ls: reading directory lblock 0',
      form: 'corrupt',
    },
    { line: 'blk_update_request: I/O error, dev sda, sector 41023 op 0x1:(WRITE)', form: 'device', detail: 'sda' },
    { line: 'mkdir /var/log/pods/a_b_1f: read-only file system', form: 'read-only' },
  ],
});

export const filesystemFailing = defineDiagnosis({
  id: 'node/filesystem-failing',
  summary: "A node's disk returns errors, or its filesystem is damaged or has gone read-only.",
  component: 'Node / host filesystem',
  fix: 'Drain the node, repair or replace the disk or its path to storage, check the filesystem, and reboot.',
  details:
    "The device may be a pod's volume rather than the host's own disk. A few I/O errors are normal when a volume is " +
    "detached or one path of several fails. A container's own read-only root filesystem is not this.",
  signals: [storageError],
  canBeRoot: true,
  breaks: [ofNodes('hosts', { ...NODE_TIMING, when: isSure })],
  find: (cluster) =>
    perNode(
      cluster.observations(storageError).filter(({ fields, source }) => fields.form !== 'read-only' || !source.pod),
    ).map((errors) => describeErrors(errors, cluster)),
});

function describeErrors(errors: NonEmpty<Observation<Formed<Form>>>, cluster: Cluster): Draft {
  const [{ node, source }] = errors;
  const form = (Object.keys(EXPLANATIONS) as Form[]).find((each) => errors.some(({ fields }) => fields.form === each))!;
  const telling = errors.filter(({ fields }) => fields.form === form);
  const device = telling[0]?.fields.detail;
  return {
    title: `${device ? `The disk ${device}` : 'The filesystem'} of ${node ?? 'a node'} is failing`,
    explanation: EXPLANATIONS[form],
    confidence: form === 'stopped' ? 'high' : 'medium',
    variant: form,
    basis: errors,
    evidence: [...telling, ...errors].flatMap(({ first }) => first.evidence),
    entities: [nodeEntity(node)],
    harmless:
      form === 'device' && !source.chosen
        ? { why: 'No filesystem was affected, as when a volume is detached.' }
        : undefined,
    next: [
      {
        command: overSsh(cluster, node, 'dmesg -T --level=err,crit,alert'),
        why: 'shows the first errors of the device',
      },
      {
        command: overSsh(cluster, node, 'lsblk -o NAME,RO,STATE,MOUNTPOINT'),
        why: "shows whether it holds the host's files or a pod's volume",
      },
    ],
  };
}
