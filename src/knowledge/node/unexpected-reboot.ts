import type { Cluster } from '../../model/cluster.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Timing } from '../../model/needs.ts';
import { minutes } from '../../model/time.ts';
import { onNode } from '../shared/commands.ts';
import { ofNodes } from '../shared/needs.ts';
import { isNodeReady, nodeEntity, nodeObject } from '../shared/nodes/state.ts';
import { crashes, kernelCrash, type Crash } from './crashes.ts';

// A crash is dated by the boot that follows it.
export const REBOOT_TIMING: Timing = { leadMs: minutes(20), lagMs: minutes(5) };

export const unexpectedReboot = defineDiagnosis({
  id: 'node/unexpected-reboot',
  summary: 'A node restarted with no drain or shutdown before it: a panic, a watchdog, power or the hypervisor.',
  component: 'Node / host',
  fix: "Find the reason in the previous boot's journal, a crash dump, or the log of the hypervisor or management controller.",
  details:
    "A new host's first reboot and an orderly shutdown are not this. A kubelet restart keeps the boot id. " +
    'From events alone, a reboot that someone ordered without a drain looks the same.',
  signals: [kernelCrash],
  canBeRoot: true,
  breaks: [ofNodes('runs', REBOOT_TIMING)],
  find: (cluster) => crashes(cluster).map((crash) => describeCrash(crash, cluster)),
});

function describeCrash(crash: Crash, cluster: Cluster): Draft {
  const { node, start, boots, isAbrupt, seen, chosen } = crash;
  const panic = seen.find(({ fields }) => fields.form === 'panic');
  const isOnlyTrace = !panic && boots.length === 0;
  return {
    title: `${node ?? 'A node'} ${panic ? 'crashed' : 'rebooted unexpectedly'}`,
    ...(panic
      ? { variant: 'panic', confidence: 'high', explanation: `Its kernel panicked: ${panic.fields.detail}` }
      : withoutPanic(crash)),
    ...(isOnlyTrace && { confidence: 'low' }),
    status: isNodeReady(nodeObject(node, cluster)) && !chosen ? 'recovered' : 'unknown',
    start,
    end: start,
    chosen,
    entities: [nodeEntity(node)],
    evidence: [...seen.flatMap(({ first }) => first.evidence).slice(0, 4), ...boots],
    harmless:
      isOnlyTrace && !chosen
        ? { why: 'It is a trace of an earlier stop, with no harm around it.', unless: 'harm' }
        : undefined,
    missing: panic || isAbrupt ? [] : [`the journal of the previous boot of ${node ?? 'that node'}`],
    next: [
      {
        command: onNode(cluster, node, 'journalctl -b -1 -n 100 --no-pager'),
        why: 'shows the last lines before it went down',
      },
      { command: onNode(cluster, node, 'ls -l /var/crash'), why: 'lists crash dumps, where kdump is on' },
    ],
  };
}

function withoutPanic({ isAbrupt, seen }: Crash): Pick<Draft, 'variant' | 'confidence' | 'explanation'> {
  if (!isAbrupt && !seen.some(({ fields }) => fields.form === 'unclean')) {
    const explanation = 'Its boot id changed, and no cordon, drain or shutdown is recorded before that.';
    return { variant: 'unannounced', confidence: 'medium', explanation };
  }
  const how = seen.some(({ signal }) => signal !== kernelCrash.id)
    ? 'after its kernel had reported stalls'
    : 'as on a loss of power, a reset or a panic that was not logged';
  return {
    variant: 'unclean',
    confidence: seen.length > 0 ? 'high' : 'medium',
    explanation: `The host went down with no shutdown, ${how}.`,
  };
}
