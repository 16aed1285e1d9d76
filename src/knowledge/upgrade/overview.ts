// What the cluster is, and its updates, for the report's header and the timeline.
import type { Cluster } from '../../model/cluster.ts';
import type { TimedChange } from '../../model/diagnosis.ts';
import type { Interval } from '../../model/interval.ts';
import type { ClusterSummary } from '../../model/report.ts';
import type { Resource } from '../../model/resource.ts';
import { toIso } from '../../model/time.ts';
import { openshiftVersion } from '../shared/versions.ts';
import { BOOTSTRAP_MS, CLUSTER_VERSION } from './update-state.ts';

function settings(cluster: Cluster, kind: string): Resource[] {
  return cluster
    .all(kind)
    .filter(({ group, name }) => name === 'cluster' && (group === 'config.openshift.io' || group === ''));
}

export function identity(cluster: Cluster): ClusterSummary {
  const [infrastructure] = settings(cluster, 'Infrastructure');
  const networkType = settings(cluster, 'Network')[0]?.string('status', 'networkType');
  const [reported] = cluster.all('KubernetesVersion');
  const kubernetes =
    reported?.string('string') ??
    reported?.string('info', 'gitVersion') ??
    reported?.string('gitVersion') ??
    cluster.all('Node')[0]?.string('status', 'nodeInfo', 'kubeletVersion');
  const isOpenShift = cluster.all('ClusterVersion').length + cluster.all('ClusterOperator').length > 0;
  const version = isOpenShift ? openshiftVersion(cluster) : kubernetes?.replace(/^v/, '');
  const product = version?.includes('okd') ? 'OKD' : 'OpenShift';
  return {
    name: infrastructure?.string('status', 'infrastructureName'),
    distribution: isOpenShift ? product : version && 'Kubernetes',
    version,
    platform:
      infrastructure?.string('status', 'platformStatus', 'type') ?? infrastructure?.string('status', 'platform'),
    networkType,
    installedAt: toIso(cluster.activities('install')[0]?.end) ?? undefined,
  };
}

export function updateStarts(cluster: Cluster): TimedChange[] {
  return cluster.activities('upgrade').flatMap(({ start, description, evidence: [evidence] }): TimedChange[] =>
    start === undefined || !evidence
      ? []
      : [
          {
            time: start,
            entity: CLUSTER_VERSION,
            description: `${description.replace(/^t/, 'T')} started`,
            cite: () => evidence,
          },
        ],
  );
}

export function versionIntervals(cluster: Cluster): Interval[] {
  return cluster
    .activities('install', 'upgrade')
    .flatMap(({ start, end, description, evidence: [evidence], settlesInMs }): Interval[] => {
      if (start === undefined) return [];
      const began = settlesInMs === undefined ? start : start + BOOTSTRAP_MS;
      return [
        {
          lane: 'upgrade',
          entity: CLUSTER_VERSION,
          state: description.replace(/^the /, ''),
          level: 'planned',
          start: began,
          end,
          evidence,
        },
      ];
    });
}
