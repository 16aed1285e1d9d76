// Alerts, from a gather's monitoring data or as people and CI jobs print them.
import { toTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Evidence } from '../../model/evidence.ts';
import { arrayAt, objectAt, stringAt, valueAt, type Json, type Path } from '../../model/json.ts';
import type { Status } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import type { Time } from '../../model/time.ts';

export interface Alert {
  name: string;
  state: 'firing' | 'pending';
  labels: Record<string, string | undefined>;
  message?: string;
  start?: Time;
  cite(): Evidence;
}

/** The alerts that were firing or pending at the time of gathering: those with these names, or all. */
export function alerts(cluster: Cluster, ...names: string[]): Alert[] {
  return cluster.derive(readAlerts).filter(({ name }) => names.length === 0 || names.includes(name));
}

function readAlerts(cluster: Cluster): Alert[] {
  const fromRules = cluster
    .all('PrometheusRules')
    .flatMap((document) =>
      document
        .array('data', 'groups')
        .flatMap((group, groupIndex) =>
          arrayAt(group, 'rules').flatMap((rule, ruleIndex) =>
            arrayAt(rule, 'alerts').map((alert, index) =>
              toAlert(document, alert, ['data', 'groups', groupIndex, 'rules', ruleIndex, 'alerts', index]),
            ),
          ),
        ),
    );
  const fromAlertmanager = cluster
    .all('AlertmanagerAlerts')
    .flatMap((document) => document.array().map((alert, index) => toAlert(document, alert, [index])));
  const all = [...fromRules, ...fromAlertmanager].filter(({ name }) => name);
  return [...new Map(all.map((alert) => [JSON.stringify(alert.labels), alert])).values()];
}

function toAlert(document: Resource, alert: Json, path: Path): Alert {
  const labels = Object.keys(objectAt(alert, 'labels')).map(
    (label) => [label, stringAt(alert, 'labels', label)] as const,
  );
  return {
    name: stringAt(alert, 'labels', 'alertname') ?? '',
    state: stringAt(alert, 'state') === 'pending' ? 'pending' : 'firing',
    labels: Object.fromEntries(labels),
    message: ['description', 'message', 'summary'].map((key) => stringAt(alert, 'annotations', key)).find(Boolean),
    start: toTime(valueAt(alert, 'activeAt') ?? valueAt(alert, 'startsAt')),
    cite: () => document.cite(...path, 'labels', 'alertname'),
  };
}

const PRINTED_ALERTS = [
  'etcdMembersDown',
  'etcdNoLeader',
  'etcdInsufficientMembers',
  'etcdHighNumberOfLeaderChanges',
  'etcdHighFsyncDurations',
  'etcdHighCommitDurations',
  'etcdDatabaseQuotaLowSpace',
  'etcdBackendQuotaLowSpace',
  'OVNKubernetesControllerDisconnectedSouthboundDatabase',
  'OVNKubernetesNorthboundDatabaseLeaderError',
  'OVNKubernetesSouthboundDatabaseLeaderError',
  'NoOvnClusterManagerLeader',
  'NoOvnMasterLeader',
  'NoRunningOvnControlPlane',
  'NoRunningOvnMaster',
  'NodeWithoutOVNKubeNodePodRunning',
] as const;

const NAME = `(?<name>${PRINTED_ALERTS.join('|')})`;

export const alertFired = defineSignal({
  id: 'etcd/alert-fired',
  from: [
    'openshift/cluster-etcd-operator manifests/0000_90_etcd-operator_03_prometheusrule.yaml',
    'openshift/cluster-network-operator bindata/network/ovn-kubernetes/common/alert-rules.yaml',
    'openshift/cluster-network-operator@4.12 bindata/network/ovn-kubernetes/self-hosted/alert-rules-control-plane.yaml',
    'openshift/cluster-network-operator bindata/network/ovn-kubernetes/self-hosted/alert-rules-control-plane.yaml',
    'unconfirmed: the forms in which Alertmanager and openshift/origin print an alert',
  ],
  anchors: PRINTED_ALERTS,
  patterns: [
    new RegExp(String.raw`${NAME}(?: fired for| is firing|\s[^"]{0,200}\b(?:[Ff]iring|active)\b)`),
    new RegExp(String.raw`alertname="${NAME}", ?alertstate="firing"`),
    new RegExp(String.raw`\bFIRING\b.{0,20}${NAME}`),
  ],
  samples: [
    { line: 'alert etcdHighNumberOfLeaderChanges fired for 120 seconds with labels: {job="etcd"}' },
    { line: 'etcdMembersDown   2025-03-04 10:00:00 UTC   etcd cluster members are down.   active' },
    { line: 'ALERTS{alertname="etcdNoLeader",alertstate="firing"}', name: 'etcdNoLeader' },
    { line: '[FIRING:1] etcdHighFsyncDurations warning', name: 'etcdHighFsyncDurations' },
  ],
});

export interface FiringAlert {
  name: string;
  labels: Record<string, string | undefined>;
  start?: Time;
  status: Status;
  chosen: boolean;
  evidence: Evidence[];
}

/** The firing alerts of these names, gathered or printed. */
export function firing(cluster: Cluster, ...names: (typeof PRINTED_ALERTS)[number][]): FiringAlert[] {
  const gathered = alerts(cluster, ...names)
    .filter(({ state }) => state === 'firing')
    .map((alert): FiringAlert => ({ ...alert, status: 'active', chosen: false, evidence: [alert.cite()] }));
  const printed = cluster
    .observations(alertFired)
    .filter(({ fields, source }) => names.some((name) => name === fields.name) && !source.hearsay && !source.flake)
    .map(({ fields, start, status, source, first }) => {
      const { evidence } = first;
      return { name: fields.name!, labels: labelsIn(first.message), start, status, chosen: source.chosen, evidence };
    });
  return [...gathered, ...printed];
}

function labelsIn(message: string): FiringAlert['labels'] {
  return Object.fromEntries(
    [...message.matchAll(/\b(node|pod|namespace)="([^"]+)"/g)].map(([, name, value]) => [name, value]),
  );
}
