import { citeAlarm, showsAlarms } from '../../knowledge/etcd/alarms.ts';
import { memberPods, nameOf, reportedHealth } from '../../knowledge/etcd/members.ts';
import { DATABASE_SIZE } from '../../kube/api-server-metrics.ts';
import { hasControlPlaneRole } from '../../kube/placement.ts';
import { isFinished, isReady, isUnwell } from '../../kube/pod.ts';
import { containersIn, Part, podSpecOf } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { maxBy } from '../../model/collections.ts';
import { entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import { THE_CLUSTER } from '../../model/needs.ts';
import type { Resource } from '../../model/resource.ts';
import { listOf, plural } from '../../model/words.ts';
import type { CheckSheet, PreflightCheck } from '../check.ts';
import { samplesOf, toGetMetrics } from '../metrics.ts';

const DEFAULT_QUOTA_BYTES = 2 * 1024 ** 3;
const [SHARE_TO_WARN, SHARE_TO_BLOCK] = [0.75, 0.95];

export const etcd: PreflightCheck = {
  id: 'etcd',
  summary: 'Every etcd member is healthy, with no alarm, and its database is well under its quota.',
  isOfDrains: true,
  run({ cluster, drain }, sheet) {
    const node = drain && cluster.get(entity('Node', drain));
    // Applications run etcd too.
    const pods = memberPods(cluster).filter(
      (pod) => /^(?:openshift-etcd|kube-system)$/.test(pod.namespace ?? '') && !isFinished(pod),
    );
    if (node && !hasControlPlaneRole(node) && !pods.some((pod) => cluster.nodeOf(pod) === drain))
      return 'the node has no member';
    const members = checkHealth(pods, cluster, sheet);
    checkAlarms(cluster, sheet);
    sheet.warnOfAlerts(/^etcd/, {
      explanation: 'An update restarts every member and writes much.',
      remedy: 'Mend it first; `faultline analyze` looks for the cause.',
    });
    return [plural(members, 'member'), ...checkSize(pods, cluster, sheet)].join(', ');
  },
};

const ALARM_REMEDIES = {
  NOSPACE: 'Compact and defragment it, then disarm the alarm.',
  CORRUPT: 'Replace the damaged member.',
};

function checkAlarms(cluster: Cluster, sheet: CheckSheet): void {
  const raised = (['NOSPACE', 'CORRUPT'] as const).flatMap((alarm) => {
    const evidence = citeAlarm(cluster, alarm);
    return evidence ? [{ alarm, evidence }] : [];
  });
  for (const { alarm, evidence } of raised) {
    sheet.add('blocker', THE_CLUSTER, {
      title: `etcd has raised the alarm ${alarm}`,
      explanation: 'It refuses writes.',
      evidence: [evidence],
      remedy: ALARM_REMEDIES[alarm],
    });
  }
  // `alarm list` prints nothing when there is none, which a paste could not show.
  if (raised.length === 0 && !showsAlarms(cluster))
    sheet.lacks("etcd's alarms", 'etcdctl endpoint status --cluster -w table');
}

/** Returns how many members were seen. */
function checkHealth(pods: readonly Resource[], cluster: Cluster, sheet: CheckSheet): number {
  const reports = [...cluster.derive(reportedHealth)];
  const reported = reports.flatMap(([member, report]) =>
    report.healthy ? [] : [{ name: nameOf(member), evidence: report.cite() }],
  );
  const unwell = pods
    .filter(isUnwell)
    .map((pod) => ({ name: pod.name, evidence: pod.condition('Ready')?.cite() ?? pod.cite() }));
  const ill = reported.length > 0 ? reported : unwell;
  const members = Math.max(reports.length, pods.filter((pod) => isReady(pod) || isUnwell(pod)).length);
  const [list] = cluster.all('EtcdMemberList');
  // Without etcd's own list, each control-plane node should have a member.
  const listed =
    list?.array('members').length ?? (reports.length > 0 ? 0 : cluster.all('Node').filter(hasControlPlaneRole).length);
  if (members === 0 || members < listed)
    sheet.lacks("the health of each of etcd's members", 'etcdctl endpoint health --cluster');
  if (ill.length > 0) {
    sheet.add('blocker', THE_CLUSTER, {
      title: `etcd is not healthy on ${listOf(ill.map(({ name }) => name))}`,
      explanation: 'Taking another member down may lose the quorum.',
      evidence: ill.map(({ evidence }) => evidence),
      remedy: 'Bring the member back or replace it; `faultline analyze` looks for the cause.',
    });
  }
  return members;
}

function checkSize(pods: readonly Resource[], cluster: Cluster, sheet: CheckSheet): string[] {
  const statuses = cluster
    .all('EtcdEndpointStatus')
    .flatMap((document) => new Part(document, []).parts())
    .map((each) => each.part('Status'));
  const sizes: { value: number; cite(): Evidence }[] = [
    ...statuses.flatMap((status) =>
      status.number('dbSize') ? [{ value: status.number('dbSize')!, cite: () => status.cite('dbSize') }] : [],
    ),
    ...samplesOf(cluster, ...DATABASE_SIZE).filter(({ value }) => value > 0),
  ];
  const largest = maxBy(sizes, ({ value }) => value);
  if (!largest) {
    sheet.lacks("the size of etcd's database", toGetMetrics(cluster));
    return [];
  }
  const stated = statuses[0]?.number('dbSizeQuota') || quotaOf(pods[0]);
  const quota = stated ?? DEFAULT_QUOTA_BYTES;
  const inMiB = (bytes: number): string => plural(Math.round(bytes / 1024 ** 2), 'MiB', 'MiB');
  const size = `${inMiB(largest.value)} of ${stated ? '' : 'a default quota of '}${inMiB(quota)}`;
  if (largest.value >= quota * SHARE_TO_WARN) {
    sheet.add(stated && largest.value >= quota * SHARE_TO_BLOCK ? 'blocker' : 'warning', THE_CLUSTER, {
      title: `etcd's database takes ${size}`,
      explanation: 'An update writes much, and at the quota etcd refuses all writes.',
      evidence: [largest.cite()],
      remedy: 'Defragment each member, the leader last, and delete objects that are not needed.',
      command: 'etcdctl defrag --command-timeout=60s',
    });
  }
  return [size];
}

function quotaOf(pod: Resource | undefined): number | undefined {
  if (!pod || pod.partial) return undefined;
  const settings = containersIn(podSpecOf(pod)).flatMap((container) => [
    ...[...container.parts('command'), ...container.parts('args')].map((word) => word.string()),
    ...container.parts('env').map((variable) => `${variable.string('name')}=${variable.string('value')}`),
  ]);
  const text = settings.join(' ');
  const bytes = Number(/quota[-_]backend[-_]bytes[= ](\d+)/i.exec(text)?.[1]);
  // A configuration file may set it too.
  return bytes || (text.includes('--config-file') ? undefined : DEFAULT_QUOTA_BYTES);
}
