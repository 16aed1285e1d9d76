import { gistOf } from '../../formats/error-text.ts';
import { podState } from '../../graph/state.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy, lastOf, type NonEmpty } from '../../model/collections.ts';
import type { AnomalyDetector, Draft, Judged } from '../../model/diagnosis.ts';
import { qualifiedName, type Entity } from '../../model/entity.ts';
import type { ClusterEvent } from '../../model/resource.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { plural } from '../../model/words.ts';
import { describe } from '../shared/commands.ts';
import { countOf } from '../shared/episodes.ts';
import { accountedFor, hasFirmCause, isPaste, showsHarm, showsPlannedWork } from './context.ts';
import { FailureLevel, failureLevelOf } from './failure-words.ts';

const MOST = 2;
const REPEATS = 3;
const RECENT_MS = minutes(10);
// Diagnoses check these against the state of their object, so one that none has reported is harmless.
const DIAGNOSED_REASONS =
  /^(?:Unhealthy|ProbeError|BackOff|FailedScheduling|NodeNotReady|Rebooted|NetworkNotReady|Evicted)$/;
const ROUTINE =
  /^(?:DNSConfigForming|InvalidDiskCapacity|FailedToUpdateEndpoint\w*|FailedToRetrieveImagePullSecret|CheckLimitsForResolvConf|MissingClusterDNS|PossibleMemoryBackedVolumesOnDisk|CgroupV1|FastControllerResync|Deprecat\w+|ContainerdStart|DockerStart|KubeletStart|NodeSysctlChange|FailedPreStopHook|Connectivity\w+|EtcdLeaderChangeMetrics)$/;
const RETRIED = /the object has been modified|failed to sync \w+ cache|not registered|status unknown for quota/;

export const unknownWarning: AnomalyDetector = {
  id: 'anomaly/unknown-warning',
  summary: 'A paste holds a Warning event that no diagnosis knows, and no firm cause was found.',
  component: 'Unknown',
  fix: "Mend what the event's message names; the controller that sent it logs more.",
  details:
    'It is left out if its pod is well, if its object went on to a normal event, or if it is old and nothing fails. ' +
    'During planned work it is shown only beside other harm.',
  find(cluster, findings) {
    if (!isPaste(cluster) || hasFirmCause(findings)) return [];
    if (showsPlannedWork(findings) && !showsHarm(findings)) return [];
    const isAccountedFor = accountedFor(findings);
    const warnings = cluster.events().filter(isUnusual);
    return [...groupBy(warnings, ({ reason }) => reason).values()]
      .filter((alike) => !alike.some((event) => isAccountedFor(event.cite())) && matters(alike, findings, cluster))
      .sort((a, b) => countOf(b) - countOf(a))
      .slice(0, MOST)
      .map((alike) => describeWarning(alike, cluster));
  },
};

function isUnusual({ source, type, reason, message }: ClusterEvent): boolean {
  // The autoscaler, for one, sends its refusals as normal events.
  const warns =
    type === 'Warning' || (/^Not[A-Z]|Fail|Error/.test(reason) && failureLevelOf(message) === FailureLevel.plain);
  return source.chosen && warns && !DIAGNOSED_REASONS.test(reason) && !ROUTINE.test(reason) && !RETRIED.test(message);
}

function matters(alike: NonEmpty<ClusterEvent>, findings: readonly Judged[], cluster: Cluster): boolean {
  const last = lastOf(alike);
  const state = stateOf(last.about, cluster);
  if (state === 'unwell') return true;
  if (state === 'well' || wentOn(last, cluster)) return false;
  if (showsHarm(findings)) return true;
  const isRecent = (cluster.age(last.end) ?? 0) <= RECENT_MS;
  return isRecent && (findings.length === 0 || countOf(alike) >= REPEATS);
}

// Events that name no object are about one of the pods pasted with them.
function stateOf(about: Entity, cluster: Cluster): string {
  if (about.name) return about.kind === 'Pod' ? podState(about, cluster) : 'unknown';
  const states = cluster.all('Pod').map((pod) => podState(pod, cluster));
  if (states.includes('unwell')) return 'unwell';
  return states.length > 0 && states.every((state) => state === 'well') ? 'well' : 'unknown';
}

// Whether a normal event of the same object followed. One that repeats is a retry, and does not count.
function wentOn(warning: ClusterEvent, cluster: Cluster): boolean {
  return cluster.events().some((event) => {
    if (event.type !== 'Normal' || event.count > 1 || event.about.name !== warning.about.name) return false;
    return (elapsed(warning.end, event.end) || event.cite().line - warning.cite().line) > 0;
  });
}

function describeWarning(alike: NonEmpty<ClusterEvent>, cluster: Cluster): Draft {
  const last = lastOf(alike);
  const about = last.about.name ? last.about : undefined;
  const count = countOf(alike);
  return {
    title: `${last.reason}${about ? ` on ${about.kind} ${qualifiedName(about)}` : ''}: ${gistOf(last.message, 130)}`,
    explanation: `No diagnosis knows this event${count > 1 ? `, which came ${plural(count, 'time')}` : ''}. It says: ${gistOf(last.message, 400)}`,
    confidence: 'medium',
    start: alike[0].start,
    end: last.end,
    chosen: true,
    entities: [about],
    evidence: [last.cite(), alike[0].cite()],
    measurements: { count },
    next: [{ command: describe(cluster, about?.kind || 'pod', about), why: 'shows its state and its other events' }],
  };
}
