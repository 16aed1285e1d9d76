import type { Subsystem } from '../../model/diagnosis.ts';
import { blockedByPrecondition } from './blocked-by-precondition.ts';
import { UPGRADE_EDGES } from './edges.ts';
import { inProgress } from './in-progress.ts';
import { identity, updateStarts, versionIntervals } from './overview.ts';
import { stalled } from './stalled.ts';
import { monitoredUpdate, reportedUpdates, versionActivities } from './update-state.ts';
import { updatesUnavailable, yieldToHarm } from './updates-unavailable.ts';

export const upgrade: Subsystem = {
  diagnoses: [blockedByPrecondition, stalled, inProgress, updatesUnavailable],
  edges: UPGRADE_EDGES,
  signals: [monitoredUpdate],
  activities: [versionActivities, reportedUpdates],
  intervals: [versionIntervals],
  conclude: yieldToHarm,
  changes: updateStarts,
  summary: identity,
};
