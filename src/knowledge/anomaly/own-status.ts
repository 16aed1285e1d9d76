// Reads the status of kinds that no diagnosis knows, by the conventions that controllers share.
import { troubledCell } from '../../formats/paste/tables/read.ts';
import type { Evidence } from '../../model/evidence.ts';
import { objectAt } from '../../model/json.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import { FailureLevel, failureLevelOf } from './failure-words.ts';

export interface BadState {
  object: Resource;
  /** Completes a sentence that starts with the object's name. */
  state: string;
  message?: string;
  evidence: Evidence;
}

// Diagnoses look at these kinds, so if none has reported an object, it is well enough.
const DIAGNOSED_KINDS = new Set(
  (
    'Pod Node Event Deployment ReplicaSet ReplicationController StatefulSet DaemonSet Job CronJob ClusterOperator ' +
    'ClusterVersion MachineConfigPool PodDisruptionBudget HorizontalPodAutoscaler PersistentVolumeClaim ' +
    'CertificateSigningRequest Service Secret ConfigMap'
  ).split(' '),
);
const BAD_IF_TRUE = /Degraded|Fail|Error|Stalled|Invalid|Unhealthy|Missing|Unavailable|Denied|Unreachable|NotReady/;
const BAD_IF_FALSE =
  /Ready|Available|Synced|Valid|Succe|Healthy|Reconciled|Accepted|Admitted|Established|Installed|Provisioned|Programmed|Resolved/;
const BAD_PHASE = /fail|error|degraded|unhealthy|invalid|unavailable|lost|broken|^Deleting$/i;
const PHASES = ['phase', 'state', 'operationalStatus', 'printableStatus', 'health', 'status'];
const MESSAGES = ['errorMessage', 'failureMessage', 'failureReason', 'lastError', 'error'];

export function ownBadState(object: Resource): BadState | undefined {
  if (DIAGNOSED_KINDS.has(object.kind) || object.manifest) return undefined;
  return byCondition(object) ?? byPhase(object) ?? byColumn(object);
}

function isFailing({ type, status, reason }: Condition): boolean {
  if (BAD_IF_TRUE.test(type)) return status === 'True';
  return status === 'False' && (BAD_IF_FALSE.test(type) || BAD_IF_TRUE.test(reason)) && reason !== 'AsExpected';
}

function byCondition(object: Resource): BadState | undefined {
  const failing = object.conditions.filter(isFailing);
  // `Ready` only sums up the others, so a more specific condition is preferred.
  const telling =
    failing.find(({ message }) => failureLevelOf(message) === FailureLevel.plain) ??
    failing.find(({ message, type }) => message && !/^(?:Ready|Available)$/.test(type)) ??
    failing[0];
  if (!telling) return undefined;
  const { type, status, message, reason } = telling;
  return { object, state: `is ${type}=${status}`, message: message || reason, evidence: telling.cite() };
}

function byPhase(object: Resource): BadState | undefined {
  const status = (key: string): string => object.string('status', key) ?? '';
  const phase = PHASES.find((key) => BAD_PHASE.test(status(key)));
  const said = (phase ? [...MESSAGES, 'message', 'reason'] : MESSAGES).find(status);
  const key = said ?? phase;
  if (!key) return undefined;
  const state = phase ? `has the ${phase} ${status(phase)}` : 'reports an error';
  return { object, state, message: said && status(said), evidence: object.cite('status', key) };
}

export function byColumn(object: Resource): BadState | undefined {
  if (DIAGNOSED_KINDS.has(object.kind)) return undefined;
  const cells = objectAt(object.value, 'columns') as Record<string, string>;
  const column = troubledCell(cells);
  if (!column) return undefined;
  const message = ['MESSAGE', 'REASON', 'STATUS'].find((other) => other !== column && cells[other]);
  return {
    object,
    state: `has ${column} ${cells[column]}`,
    message: message && cells[message],
    evidence: object.cite(),
  };
}
