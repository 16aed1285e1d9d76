// ClusterVersion's history lists the newest update first. Its oldest entry is the installation.
import { toTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { entity } from '../../model/entity.ts';
import type { Activity } from '../../model/interval.ts';
import { stringAt, valueAt } from '../../model/json.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, hours, minutes } from '../../model/time.ts';
import { USUAL_UPGRADE_MS } from './update-state.ts';

// Static-pod revisions and the last operators go on rolling for a few minutes after the installer is content.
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
