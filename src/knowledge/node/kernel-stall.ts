import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { listOf, plural } from '../../model/words.ts';
import { overSsh } from '../shared/commands.ts';
import { countOf, perNode } from '../shared/episodes.ts';
import { NODE_TIMING, ofNodes } from '../shared/needs.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { crashes, kernelStall as stallSignal, type Stall } from './crashes.ts';

export const kernelStall = defineDiagnosis({
  id: 'node/kernel-stall',
  summary: "Tasks hang in a node's kernel, or one of its CPUs stops scheduling.",
  component: 'Node / kernel',
  fix: 'Restore the storage or NFS server that the tasks wait for, or relieve the hypervisor. A node that stays stuck needs a reboot.',
  details:
    'A hung task waits for I/O; its call trace names the filesystem or device. A soft lockup on a virtual machine is ' +
    'usually a starved or paused guest. Stalls that end in a crash are reported under node/unexpected-reboot.',
  signals: [stallSignal],
  canBeRoot: true,
  breaks: [ofNodes('runs', NODE_TIMING)],
  find(cluster) {
    const beforeCrash = new Set(crashes(cluster).flatMap(({ seen }) => seen.map(({ first }) => first)));
    const stalls = cluster.observations(stallSignal).filter(({ first }) => !beforeCrash.has(first));
    return perNode(stalls).map((group) => describeStalls(group, cluster));
  },
});

function describeStalls(stalls: NonEmpty<Observation<Stall>>, cluster: Cluster): Draft {
  const [{ node, source, fields }] = stalls;
  const names = listOf(
    distinct(stalls.filter((each) => each.fields.form === fields.form).map((each) => each.fields.detail)),
  );
  const [title, what] = {
    'hung-task': ['Tasks hang in the kernel', `The kernel found ${names} blocked for minutes, usually on storage`],
    lockup: ['A CPU is stuck in the kernel', 'The kernel found a CPU that had not scheduled for many seconds'],
    nfs: [
      'An NFS server does not answer',
      `The kernel had no answer from ${names}, which blocks every process that touches its mounts`,
    ],
  }[fields.form];
  return {
    title: `${title} on ${node ?? 'a node'}`,
    explanation: `${what}. It said so ${plural(countOf(stalls), 'time')}.`,
    confidence: 'medium',
    variant: fields.form,
    basis: stalls,
    entities: [nodeEntity(node)],
    harmless: source.chosen ? undefined : { why: 'Nothing on the node failed for it.', unless: 'linked' },
    next: [
      {
        command: overSsh(cluster, node, 'journalctl -k -n 300 --no-pager'),
        why: 'has the call traces, which name what is waited for',
      },
    ],
  };
}
