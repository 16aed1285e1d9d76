import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import { valueAt } from '../../model/json.ts';
import { hexOf } from './etcdctl.ts';
import { etcdMembers, type EtcdMember } from './members.ts';

// JSON output gives the alarm by its number in etcd's protocol.
const ALARM_NUMBERS = { NOSPACE: 1, CORRUPT: 2 };

/** The alarms of this kind in a gather's `alarm_list.json`. */
export function raisedAlarms(
  cluster: Cluster,
  alarm: keyof typeof ALARM_NUMBERS,
): { member: EtcdMember; evidence: Evidence }[] {
  return cluster.all('EtcdAlarmList').flatMap((document) =>
    document.array('alarms').flatMap((each, index) => {
      const kind = valueAt(each, 'alarm');
      if (kind !== alarm && kind !== ALARM_NUMBERS[alarm]) return [];
      const member = cluster.derive(etcdMembers).find({ id: hexOf(valueAt(each, 'memberID')) });
      return [{ member, evidence: document.cite('alarms', index, 'alarm') }];
    }),
  );
}
