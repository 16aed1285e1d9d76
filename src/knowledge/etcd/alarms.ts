import { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import { valueAt } from '../../model/json.ts';
import { etcdctlReports, hexOf, type MemberReport } from './etcdctl.ts';
import { etcdMembers, type EtcdMember } from './members.ts';

// JSON output gives the alarm by its number in etcd's protocol.
const ALARM_NUMBERS = { NOSPACE: 1, CORRUPT: 2 };
type Alarm = keyof typeof ALARM_NUMBERS;

/** The alarms of this kind in a gather's `alarm_list.json`. */
export function raisedAlarms(cluster: Cluster, alarm: Alarm): { member: EtcdMember; evidence: Evidence }[] {
  return cluster.all('EtcdAlarmList').flatMap((document) =>
    document.array('alarms').flatMap((each, index) => {
      const kind = valueAt(each, 'alarm');
      if (kind !== alarm && kind !== ALARM_NUMBERS[alarm]) return [];
      const member = cluster.derive(etcdMembers).find({ id: hexOf(valueAt(each, 'memberID')) });
      return [{ member, evidence: document.cite('alarms', index, 'alarm') }];
    }),
  );
}

// A row of a table, of `alarm list` or of an endpoint's plain output. A log line may tell of an alarm that is over.
const ETCDCTL_ROW = /^\s*(?:\||memberID:|\S+:\d+[, ])/;

/** Where etcdctl shows this alarm: in `alarm list`, `endpoint status` or `endpoint health`, gathered or pasted. */
export function citeAlarm(cluster: Cluster, alarm: Alarm): Evidence | undefined {
  const mention = new RegExp(String.raw`(?:alarm:|Active Alarm\(s\): (?:\w+ )?)${alarm}`);
  const gathered = ['EtcdEndpointStatus', 'EtcdEndpointHealth']
    .flatMap((kind) => cluster.all(kind))
    .flatMap((document) => new Part(document, []).parts())
    .flatMap((endpoint) => [...endpoint.parts('Status', 'errors'), endpoint.part('error')])
    .find((error) => mention.test(error.string() ?? ''));
  const pasted = cluster.pastes.flat().find(({ text }) => mention.test(text) && ETCDCTL_ROW.test(text));
  return raisedAlarms(cluster, alarm)[0]?.evidence ?? (gathered ?? pasted)?.cite();
}

/** Whether an alarm would show in the input: it has `alarm list` or `endpoint status`. */
export function showsAlarms(cluster: Cluster): boolean {
  const isStatusRow = ({ isLeader }: MemberReport): boolean => isLeader !== undefined;
  return cluster.all('EtcdAlarmList').length > 0 || etcdctlReports(cluster).some(isStatusRow);
}
