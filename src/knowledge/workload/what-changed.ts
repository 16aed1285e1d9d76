// Where no diagnosis can name the defect, the revision that the harm began with is the best lead.
import { presentHarm } from '../../graph/harm.ts';
import type { Difference } from '../../kube/differences.ts';
import { parseQuantity } from '../../kube/quantity.ts';
import type { Cluster } from '../../model/cluster.ts';
import { groupBy } from '../../model/collections.ts';
import type { AnomalyDetector, Draft, Judged, TimedChange } from '../../model/diagnosis.ts';
import { entityKey, qualifiedName, reference, type Entity } from '../../model/entity.ts';
import type { Defect } from '../../model/report.ts';
import { elapsed, minutes, type Time } from '../../model/time.ts';
import { sentences, shorten } from '../../model/words.ts';
import { describe, podLogs } from '../shared/commands.ts';
import { fieldName, pathIn } from '../shared/defects.ts';
import { ownerOf } from '../shared/pods/defects.ts';
import {
  authorOf,
  changeBefore,
  describeChange,
  describeDifferences,
  undo,
  type RevisionChange,
} from '../shared/pods/revisions.ts';
import { howItDiffers, steadySiblingsOf } from './odd-one-out.ts';

// These say that a pod fails, and not why.
const OUTCOME = /^workload\/(?:crash-loop|probe-failing|container-start-failed|sandbox-failed)$/;
const USUAL_START_MS = minutes(2);

/** Where every difference is of one kind, the defect has a name of its own. */
const TYPES: [type: string, label: RegExp][] = [
  ['command', /\]\.(?:command|args)$/],
  ['memory-limit', /\.resources\.\w+\.memory$/],
  ['cpu-saturated', /\.resources\.\w+\.cpu$/],
  ['client-credentials', /\.env\[[^\]]*(?:pass(?:wo?r?d)?|pwd|user(?:name)?|token|api_?key)\]\.value/i],
  ['pod-dns', /^(?:dnsPolicy|dnsConfig)\b/],
  ...probeTypes('liveness', '(?:liveness|startup)'),
  ...probeTypes('readiness', 'readiness'),
];

function probeTypes(prefix: string, probe: string): [string, RegExp][] {
  const fields = {
    timing: '\\w+(?:Seconds|Threshold)',
    port: '\\w+\\.port',
    path: 'httpGet\\.path',
    protocol: 'httpGet\\.scheme',
  };
  return Object.entries(fields).map(([kind, field]) => [
    `${prefix}-${kind}`,
    new RegExp(`\\.${probe}Probe\\.${field}$`),
  ]);
}

/**
 * A bare crash loop or failing probe gets a lead: the revision that it began with, or how its pod differs from well
 * ones.
 */
export function addLeads(ranked: readonly Judged[], cluster: Cluster): Judged[] {
  for (const finding of ranked) {
    const { id, role, status, defect, entities, start } = finding;
    const pod = entities.find(({ kind }) => kind === 'Pod');
    if (role !== 'cause' || status === 'recovered' || defect || !pod || !OUTCOME.test(id)) continue;
    const change = suspectChange(pod, start, cluster);
    const lead = change ? `It fails since a change. ${describeChange(change, cluster)}` : howItDiffers(pod, cluster);
    finding.explanation = sentences(finding.explanation, lead);
    if (!change) continue;
    finding.defect = defectOf(change, cluster);
    finding.title += ` since its revision ${shorten(describeDifferences(change.differences.slice(0, 1)), 100)}`;
    finding.evidence = [...finding.evidence, change.revision.cite()];
    if (finding.confidence === 'low') finding.confidence = 'medium';
  }
  return [...ranked];
}

export const badChange: AnomalyDetector = {
  id: 'anomaly/bad-change',
  summary: "A workload's pods have been unwell since its latest revision, and nothing else says why.",
  component: 'Workload',
  fix: 'Undo the revision, or correct the fields that it changed.',
  details:
    'It compares the ReplicaSet or ControllerRevision of the failing pods, or one of these pods, with the one before. ' +
    'It counts when that one still serves or the failures began within minutes of the change, and no pod of the new revision is well.',
  find(cluster, findings) {
    const accountedFor = new Set(
      findings
        .filter(
          ({ status, latent, role, causes }) =>
            status !== 'recovered' && !latent && (role !== 'symptom' || causes.length > 0),
        )
        .flatMap(({ entities }) => entities.map((each) => entityKey(cluster.workloadOf(each)))),
    );
    const unready = cluster
      .derive(presentHarm)
      .filter(({ type, of }) => type === 'unready' && !accountedFor.has(entityKey(of)))
      .filter(({ shownBy }) => (cluster.age(shownBy.createdAt) ?? 0) > USUAL_START_MS);
    return [...groupBy(unready, ({ of }) => entityKey(of)).values()].flatMap((harms): Draft[] => {
      const [{ of, shownBy: pod, since }] = harms;
      const change = suspectChange(pod, since, cluster);
      if (!change) return [];
      return [
        {
          title: `The pods of ${qualifiedName(of)} are not ready since its revision ${shorten(describeDifferences(change.differences), 100)}`,
          explanation: sentences(
            describeChange(change, cluster),
            change.earlierServes && 'Pods of the revision before are ready.',
          ),
          confidence: 'medium',
          status: 'active',
          start: since,
          chosen: pod.source.chosen,
          defect: defectOf(change, cluster),
          entities: [...harms.map(({ shownBy }) => shownBy), of],
          evidence: [harms[0].cite(), change.revision.cite(), change.earlier.holder.cite()],
          next: [
            { command: describe(cluster, 'pod', pod), why: 'shows its state and events' },
            { command: podLogs(cluster, pod), why: 'shows what its container says' },
          ],
        },
      ];
    });
  },
};

function suspectChange(pod: Entity, onset: Time | undefined, cluster: Cluster): RevisionChange | undefined {
  const change = changeBefore(pod, cluster);
  if (!change || change.differences.length === 0 || steadySiblingsOf(pod, cluster).length > 0) return undefined;
  const delay = elapsed(change.at, onset);
  const beganWithIt = delay !== undefined && delay >= -minutes(1) && delay <= minutes(5);
  return change.earlierServes || beganWithIt ? change : undefined;
}

function defectOf(change: RevisionChange, cluster: Cluster): Defect {
  const { differences, workload } = change;
  const lowered = differences.find(isLoweredLimit);
  const { part, found, was, label } = lowered ?? differences[0]!;
  const isNamed = lowered !== undefined || !label.includes('.resources.');
  const [type = 'bad-change'] =
    TYPES.find(([, kind]) => isNamed && differences.every((each) => kind.test(each.label))) ?? [];
  const object = ownerOf(workload, cluster);
  return {
    type,
    object,
    field: fieldName(pathIn(object, part, cluster)),
    found,
    expected: was,
    remedy: undo(change, cluster),
  };
}

function isLoweredLimit({ label, found = '', was = '' }: Difference): boolean {
  return label.includes('.resources.limits.') && (parseQuantity(found) ?? Infinity) < (parseQuantity(was) ?? Infinity);
}

/** The latest revision of each workload, for a report's list of changes. */
export function latestRevisions(cluster: Cluster): TimedChange[] {
  return ['Deployment', 'StatefulSet', 'DaemonSet']
    .flatMap((kind) => cluster.all(kind))
    .flatMap((workload) => {
      const change = changeBefore(workload, cluster);
      if (change?.at === undefined || change.differences.length === 0) return [];
      return [
        {
          time: change.at,
          entity: reference(workload),
          description: `${workload.kind} ${qualifiedName(workload)} ${describeDifferences(change.differences)}`,
          by: authorOf(change, cluster),
          fields: change.differences.map(({ label, found, was }) => ({ field: label, value: found, was })),
          source: 'revision' as const,
          routine: workload.namespace?.startsWith('openshift-'),
          cite: () => change.revision.cite(),
        },
      ];
    });
}
