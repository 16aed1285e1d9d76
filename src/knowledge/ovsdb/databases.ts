// OVN's two databases: their names, the commands that ask them, and the pasted answers.
import { containersOf } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Dependence } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Source } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import { minutes } from '../../model/time.ts';
import { inNamespace, word } from '../shared/commands.ts';
import { degrades, ofCluster } from '../shared/needs.ts';
import { OVN_NAMESPACE } from '../shared/ovn/names.ts';
import type { FindingTest } from '../shared/predicates.ts';
import { parseClusterStatus, type ClusterStatus } from './status.ts';

export type OvnDatabase = 'OVN_Northbound' | 'OVN_Southbound';

/** From a container's, file's or database's name, or from a port: the odd ones are northbound. */
export function databaseIn(text: string | undefined): OvnDatabase | undefined {
  if (/nbdb|nb_db|nb-ovsdb|[-_]nb\b|Northbound|[69]64[13]$/.test(text ?? '')) return 'OVN_Northbound';
  return /sbdb|sb_db|sb-ovsdb|[-_]sb\b|Southbound|[69]64[24]$/.test(text ?? '') ? 'OVN_Southbound' : undefined;
}

export function databaseOf({ container, label, unit }: Source): OvnDatabase | undefined {
  return databaseIn(container) ?? databaseIn(unit) ?? databaseIn(label);
}

export function describeDatabase(database: OvnDatabase | undefined): string {
  return database ? `the OVN ${database.slice(4).toLowerCase()} database` : 'an OVN database';
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function databaseEntity(database: OvnDatabase | undefined): Entity {
  return entity('OvnDatabase', database ?? 'OVN');
}

/** `ssl:POD.SERVICE.NS.svc:9643` is POD; an IP address stays as it is. */
export function memberAt(address: string): string {
  const host = address.replace(/^(?:ssl|tcp):|:\d+$/g, '');
  return /^[\d.]+$|:/.test(host) ? host : host.split('.', 1)[0]!;
}

export function statusStep(cluster: Cluster, database: OvnDatabase | undefined, pod?: Entity): NextStep {
  const [short, name] = database === 'OVN_Southbound' ? ['sb', database] : ['nb', 'OVN_Northbound'];
  const container = `${short}db`;
  const holders = cluster.all('Pod').filter((each) => containersOf(each).some((own) => own.name === container));
  const member = pod ?? holders.find((each) => !isOwnDatabase(each)) ?? holders[0];
  const exec = `${inNamespace(cluster, member?.namespace ?? OVN_NAMESPACE)} exec ${word(member?.name, 'POD')} -c ${container}`;
  if (member && isOwnDatabase(member)) {
    return {
      command: `${exec} -- ovn-appctl -t /var/run/ovn/ovn${short}_db.ctl ovsdb-server/get-db-storage-status ${name}`,
      why: "shows whether this node's own database is sound; with interconnect there is no Raft cluster",
    };
  }
  return {
    command: `${exec} -- ovn-appctl -t /var/run/ovn/ovn${short}_db.ctl cluster/status ${name}`,
    why: 'run on each member, shows who leads and which peers are connected; those in brackets are not',
  };
}

/** With interconnect, the default from OpenShift 4.14, each node's pod has databases of its own. */
function isOwnDatabase({ name }: Entity): boolean {
  return name.startsWith('ovnkube-node-');
}

export interface PastedStatus extends ClusterStatus {
  source: Source;
  /** The lines that hold these fields. */
  cite(...fields: string[]): Evidence[];
}

/** Every `cluster/status` in the input, in order. Use it through `cluster.derive`. */
export function pastedStatuses(cluster: Cluster): PastedStatus[] {
  return cluster.pastes
    .filter((lines) => lines.some(({ text }) => text.includes('Leader:')))
    .flatMap((lines) =>
      parseClusterStatus(lines.map(({ text }) => text)).map((status) => ({
        ...status,
        source: lines[status.lineOf.Leader!]!.source,
        cite: (...fields) => fields.flatMap((field) => lines[status.lineOf[field] ?? -1]?.cite() ?? []),
      })),
    );
}

/** Each member's latest status. Use it through `cluster.derive`. */
export function latestStatuses(cluster: Cluster): PastedStatus[] {
  const keyOf = ({ database, serverId, source }: PastedStatus): string =>
    `${database}|${serverId ?? `${source.file}|${source.command}`}`;
  return [...new Map(cluster.derive(pastedStatuses).map((status) => [keyOf(status), status])).values()];
}

/** While a central database is down, no node's network plugin can do its work. */
export function databaseDown(when?: FindingTest): Dependence[] {
  return [ofCluster('cni', { when, lagMs: minutes(3) }), degrades(['network'])];
}
