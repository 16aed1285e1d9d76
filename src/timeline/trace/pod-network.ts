// A pod's way to its first working network, as OVN-Kubernetes and Multus tell it.
import { isNodePod } from '../../knowledge/ovn/context.ts';
import {
  cniAddFinished,
  cniAddStarted,
  logicalPortAdded,
  podAnnotated,
  portClaimed,
  portInstalled,
  type PodFields,
} from '../../knowledge/ovn/pod-steps.ts';
import { usesHostNetwork } from '../../knowledge/shared/pods/uses.ts';
import { isFinished } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Observation } from '../../model/observation.ts';
import type { Signal } from '../../model/signal.ts';
import { covers, earliest, seconds, type Time } from '../../model/time.ts';
import { eventDraft, failureBefore, isAfter, type PodFacts } from './pod-facts.ts';
import type { StepDraft } from './steps.ts';

type Line = Observation<PodFields>;

const ANNOTATION = 'k8s.ovn.org/pod-networks';
const LIMIT_MS = seconds(5);
const NODE_AGENT = /^ovnkube-(?:node|controller)$/;
const CONTROLLER = /^ovnkube-(?:master|controller)$/;
const CHASSIS = /^ovn-controller$/;
const SANDBOX_FAILED = /^(?:FailedCreatePodSandBox|NetworkNotReady):/;

/** The last of the steps is `network ready`. `startedAt` is when the pod's first container did. */
export function networkDrafts(
  facts: PodFacts,
  scheduled: StepDraft,
  startedAt: Time | undefined,
  cluster: Cluster,
): StepDraft[] {
  const { object, events } = facts;
  if (object && usesHostNetwork(object, cluster)) return [];
  const added = events.find(({ reason }) => reason === 'AddedInterface');
  const succeeded = facts.network.find(({ signal, fields }) => signal === cniAddFinished.id && !fields.error);
  // A restart of ovn-controller or of the node repeats the steps for pods that have long been running.
  const doneAt = earliest([succeeded?.start, added?.start, startedAt]);
  const lines = facts.network.filter(({ start }) => isAfter(doneAt, start));
  const usesOvn = lines.length > 0 || object?.annotation(ANNOTATION) !== undefined || cluster.derive(runsOvn);
  const steps = usesOvn ? ovnDrafts(lines, facts, scheduled, cluster) : [];
  const attempts = lines.filter(({ signal }) => signal === cniAddStarted.id);
  const ready: StepDraft = { name: 'network ready', state: 'unknown' };
  if (succeeded && lines.includes(succeeded)) Object.assign(ready, lineDraft(ready.name, succeeded));
  else if (added && isAfter(doneAt, added.start)) Object.assign(ready, eventDraft(ready.name, 'reached', added));
  ready.after = steps.some(({ time }) => time !== undefined) ? steps : [scheduled];
  // Without the lines of OVN, the wait includes the mounting of volumes.
  ready.limitMs = ready.after === steps ? LIMIT_MS : seconds(30);
  if (attempts.length > 1) ready.note = `${attempts.length} attempts`;
  const failures = failedAdds(lines);
  return [...steps, ...(failures.length > 0 ? failures : failureBefore(ready, events, SANDBOX_FAILED)), ready];
}

function runsOvn(cluster: Cluster): boolean {
  return cluster.all('Pod').some(isNodePod);
}

function ovnDrafts(lines: readonly Line[], facts: PodFacts, scheduled: StepDraft, cluster: Cluster): StepDraft[] {
  const step = (name: string, signal: Signal<PodFields>, writer: RegExp, after: StepDraft[]): StepDraft => {
    const line = lines.find((each) => each.signal === signal.id);
    if (line) return { ...lineDraft(name, line), after, limitMs: LIMIT_MS };
    const logs = cluster.logs.filter(
      ({ source, node }) =>
        !source.chosen &&
        writer.test(source.container ?? '') &&
        (node === facts.node || source.container === 'ovnkube-master'),
    );
    const isCovered = covers(logs, after.findLast(({ time }) => time !== undefined)?.time ?? scheduled.time);
    // A pod that is gone may have been deleted before its turn, or have been on the host's network.
    const isAwaited = facts.object ? !isFinished(facts.object) : lines.some(({ fields }) => fields.error);
    return { name, state: isCovered && isAwaited ? 'missing' : 'unknown' };
  };
  const add = { ...step('CNI ADD', cniAddStarted, NODE_AGENT, [scheduled]), limitMs: seconds(30) };
  // The annotation follows the scheduling. If that time is unknown, the CNI ADD stands in for it, since the pod was
  // scheduled by then.
  const assigned = scheduled.time === undefined ? add : scheduled;
  const annotation = step('annotation', podAnnotated, CONTROLLER, [assigned]);
  if (annotation.state !== 'reached' && facts.object?.annotation(ANNOTATION) !== undefined) {
    Object.assign(annotation, { state: 'reached', evidence: facts.object.cite('metadata', 'annotations', ANNOTATION) });
  }
  const port = step('logical port', logicalPortAdded, CONTROLLER, [assigned, annotation]);
  const claimed = step('port claimed', portClaimed, CHASSIS, [add, port]);
  return [add, annotation, port, claimed, step('ovn-installed', portInstalled, CHASSIS, [claimed])];
}

/** The first and the last failure; the kubelet tries again for as long as the pod exists. */
function failedAdds(lines: readonly Line[]): StepDraft[] {
  const failures = lines.filter(({ signal, fields }) => signal === cniAddFinished.id && fields.error);
  return failures
    .map((failure, index): StepDraft => {
      const { sandbox, error } = failure.fields;
      const begun = lines.find(({ signal, fields }) => signal === cniAddStarted.id && fields.sandbox === sandbox);
      const note = failures.length > 1 ? `failure ${index + 1} of ${failures.length}: ${error}` : error;
      return { ...lineDraft('CNI ADD', failure), state: 'failed', note, after: begun && [lineDraft('CNI ADD', begun)] };
    })
    .filter((_, index) => index === 0 || index === failures.length - 1);
}

function lineDraft(name: string, { start, first }: Line): StepDraft {
  return { name, state: 'reached', time: start, evidence: first.evidence[0] };
}
