// Installations and updates, from ClusterVersion's history, a pasted table or the CI monitor. The history lists the
// newest update first; its oldest entry is the installation.
import { toTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { stringAt, valueAt } from '../../model/json.ts';
import type { Observation } from '../../model/observation.ts';
import type { Resource } from '../../model/resource.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, hours, minutes } from '../../model/time.ts';

export const CLUSTER_VERSION: Entity = entity('ClusterVersion', 'version');
export const USUAL_UPGRADE_MS = hours(3);

export const workingTowards = defineSignal({
  id: 'upgrade/working-towards',
  from: ['openshift/cluster-version-operator pkg/cvo/status.go'],
  anchors: ['Working towards'],
  patterns: [
    /Working towards (?<version>\d[\w.-]*\w): (?<progress>(?:\d+ of \d+ done \()?\d+% complete\)?)(?<waiting>, waiting [^"\\]{0,120})?/,
  ],
  key: ['version'],
  quietMs: hours(1),
  samples: [
    {
      line: 'Working towards 4.16.5: 110 of 894 done (12% complete), waiting on etcd, kube-apiserver',
      version: '4.16.5',
    },
    { line: 'info: An upgrade is in progress. Working towards 4.5.9: 27% complete', progress: '27% complete' },
  ],
});

export const monitoredUpdate = defineSignal({
  id: 'upgrade/monitored-step',
  from: ['openshift/origin test/e2e/upgrade/upgrade.go'],
  anchors: ['reason/Upgrade'],
  patterns: [/clusterversion\/\w+ .{0,200}?reason\/Upgrade(?<step>Started|Rollback|Complete|Failed)\b/],
  keep: 'each',
  samples: [
    { line: 'Mar 04 10:00:01.000 I clusterversion/cluster reason/UpgradeStarted version/ image/a', step: 'Started' },
  ],
});

/** Whether the version operator is still installing, rather than updating. Undefined where the input does not tell. */
export function isInstalling(cluster: Cluster): boolean | undefined {
  const clusterVersion = cluster.get(CLUSTER_VERSION);
  if (!clusterVersion) return undefined;
  return (
    cluster.activities('install').some(({ end }) => end === undefined) ||
    clusterVersion.condition('Available')?.status === 'False'
  );
}

/** "Working towards" as the version operator's present state, or in pasted output. */
export function presentProgress(cluster: Cluster): Observation<Record<string, string | undefined>> | undefined {
  const isAtRest = cluster.get(CLUSTER_VERSION)?.condition('Progressing')?.status === 'False';
  return isAtRest
    ? undefined
    : cluster.observations(workingTowards).findLast(({ source }) => source.medium === 'state' || source.chosen);
}

/** Updates that no ClusterVersion history tells of: from a pasted table, or from the CI monitor. */
export function reportedUpdates(cluster: Cluster): Activity[] {
  // A table's row gives a history too, but without times.
  if (cluster.get(CLUSTER_VERSION)?.time('status', 'history', 0, 'startedTime') !== undefined) return [];
  const update = {
    kind: 'upgrade' as const,
    entities: [CLUSTER_VERSION],
    controlPlane: true,
    usualMs: USUAL_UPGRADE_MS,
  };
  const steps = cluster.observations(monitoredUpdate);
  const monitored = steps.flatMap(({ fields, start, first }, index): Activity[] => {
    if (fields.step !== 'Started' && fields.step !== 'Rollback') return [];
    return [{ ...update, description: 'the update', start, end: steps[index + 1]?.start, evidence: first.evidence }];
  });
  const progress = presentProgress(cluster);
  if (
    monitored.length > 0 ||
    !progress ||
    progress.source.unit === 'openshift-install' ||
    !cluster.get(CLUSTER_VERSION)
  )
    return monitored;
  const kind = cluster.get(CLUSTER_VERSION)?.condition('Available')?.status === 'False' ? 'install' : 'upgrade';
  const description = kind === 'install' ? 'the installation' : `the update to ${progress.fields.version}`;
  return [
    {
      ...update,
      kind,
      usualMs: kind === 'install' ? hours(1) : USUAL_UPGRADE_MS,
      description,
      start: progress.start,
      evidence: progress.first.evidence,
    },
  ];
}

// Static pods and the last operators keep rolling out for a few minutes after the installer reports success.
const INSTALL_SETTLES_MS = minutes(10);
// The bootstrap host and the first machines start well before the version operator does.
export const BOOTSTRAP_MS = hours(1);
const USUAL_INSTALL_MS = BOOTSTRAP_MS + minutes(60);

export function versionActivities(cluster: Cluster): Activity[] {
  return cluster.all('ClusterVersion').flatMap((clusterVersion) =>
    clusterVersion.array('status', 'history').flatMap((entry, index, history): Activity[] => {
      const start = toTime(valueAt(entry, 'startedTime'));
      const version = stringAt(entry, 'version') || 'another release';
      const activity = {
        entities: [entity('ClusterVersion', clusterVersion.name)],
        controlPlane: true,
        end: toTime(valueAt(entry, 'completionTime')),
        evidence: [clusterVersion.cite('status', 'history', index, 'startedTime')],
      };
      if (start === undefined) return [];
      if (index < history.length - 1 || isPruned(clusterVersion, start)) {
        return [
          { ...activity, kind: 'upgrade', description: `the update to ${version}`, start, usualMs: USUAL_UPGRADE_MS },
        ];
      }
      const install = { start: start - BOOTSTRAP_MS, usualMs: USUAL_INSTALL_MS, settlesInMs: INSTALL_SETTLES_MS };
      return [{ ...activity, ...install, kind: 'install', description: 'the installation' }];
    }),
  );
}

// A pasted history may be cut short, so that its last entry is not the first there was.
function isPruned(clusterVersion: Resource, oldestStart: number): boolean {
  return (elapsed(clusterVersion.createdAt, oldestStart) ?? 0) > hours(2);
}
