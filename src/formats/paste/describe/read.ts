// Turns `describe` text into partial objects: finds where a description begins and ends, and which kind it is of.
import { namespaceFor } from '../../../kube/kinds.ts';
import type { Entity } from '../../../model/entity.ts';
import { arrayAt, isObject, stringAt, valueAt, type Json } from '../../../model/json.ts';
import type { Located } from '../../../model/records.ts';
import { readPrompt } from '../command.ts';
import { kindByShape } from '../fragments.ts';
import { partialObject } from '../partial.ts';
import { indentOf, isBlank, isElision, isFence, linesOf, type Row } from '../rows.ts';
import type { PasteScope } from '../scope.ts';
import type { Shown } from '../session.ts';
import { isPlaceholder } from '../tables/table.ts';
import {
  describedAccount,
  describedBinding,
  describedConfigMap,
  describedLimitRange,
  describedNamespace,
  describedPriorityClass,
  describedQuota,
  describedRole,
  describedSecret,
  describedSigningRequest,
  LIMIT_ROW,
  limitsOfNamespace,
} from './cluster.ts';
import { conditionsOf, DATE, identityOf, metadataOf } from './common.ts';
import { finish, type DraftObject, type Finished, type Related } from './draft.ts';
import { find, flattened, keyOf, lineOf, opensData, parseFields, rowsOfField, type Field } from './fields.ts';
import { describedGenerically, isGenericForm, mapFrom } from './generic.ts';
import {
  describedEndpoints,
  describedIngress,
  describedIngressClass,
  describedPolicy,
  describedRoute,
  describedService,
  describedSlice,
  endpointsOfService,
} from './network.ts';
import { describedNode, leaseAndPodsOfNode } from './node.ts';
import { describedPod } from './pod.ts';
import { describedClaim, describedClass, describedVolume } from './storage.ts';
import {
  describedAutoscaler,
  describedBudget,
  describedCronJob,
  describedDaemonSet,
  describedJob,
  describedReplicas,
  describedStatefulSet,
  replicaSetsOfDeployment,
} from './workloads.ts';

export interface Description {
  objects: Located[];
  /** What an Events section below it is about. */
  subject: Partial<Entity>;
  /** Rows that say something which has no place in the objects. */
  leftOver: Row[];
  count: number;
}

const SAYS_NOTHING =
  /^(?:-[-\s]+$|Type\s+(?:Status|Resource)\b|Resource\s+(?:Used|Requests)|Namespace\s+Name\s|Kind:|Host Ports?:|\(Total limits|Pods Status:|IP Famil|Roles:|(?:Host|Name|Kind|Resources)\s+(?:Path|Port|Name|Non-Resource)\s)/;

export function readDescription(
  rows: readonly Row[],
  start: number,
  { shown: command, described, hasOutput, header }: PasteScope,
): Description | undefined {
  const shown = command?.verb === 'describe' ? command : undefined;
  if (!startsDescription(rows, start, shown !== undefined)) return undefined;
  const block = rows.slice(start, endOfDescription(rows, start));
  const fields = parseFields(block);
  const { kind, describer, body } = bodyOf(fields, shown);
  const metadata = { ...metadataOf(fields), ...(describer && (body.metadata as DraftObject)), ...identityOf(fields) };
  const main = finish({ ...body, metadata: withOwnMetadata(metadata, fields) });
  const interrupted = hasOutput && !header ? described : undefined;
  const subject = subjectOf(main.value, kind ?? kindByShape(main.value), shown, interrupted);
  const objects = [locate(main, subject, block[0]!)];
  const { used } = main;
  for (const { draft, at, ...identity } of describer?.related?.(fields) ?? []) {
    const related = finish({ ...draft, secondhand: true });
    objects.push(locate(related, { ...subject, ...identity }, at.rows[0]!));
    for (const row of [...related.used, ...at.rows]) used.add(row);
  }
  const isTelling = subject.name !== undefined || saysSomething(objects[0]!.value);
  const leftOver = flattened(fields)
    .filter((field) => !isPlaceholder(field.value) && !SAYS_NOTHING.test(lineOf(field)))
    .flatMap((field) => field.rows)
    .filter((row) => !isTelling || !used.has(row) || row.text.includes('<error: '));
  return { objects: isTelling ? objects : [], subject, leftOver, count: block.length };
}

// An excerpt with no `Name:` line, as after a person's `[snip]` and a remark, belongs to the object described before it.
function subjectOf(
  value: Json,
  kind: string,
  shown: Shown | undefined,
  interrupted: Partial<Entity> | undefined,
): Partial<Entity> {
  const name = stringAt(value, 'metadata', 'name');
  if (name === undefined && interrupted && (kind === interrupted.kind || kind === 'Unknown')) return interrupted;
  const namespace = stringAt(value, 'metadata', 'namespace') ?? shown?.namespace;
  return { kind, name: name ?? shown?.name, namespace: namespaceFor(kind, namespace) };
}

function bodyOf(
  fields: readonly Field[],
  shown: Shown | undefined,
): { kind?: string; describer?: Describer; body: DraftObject } {
  const asked = shown?.kinds?.length === 1 ? shown.kinds[0] : undefined;
  const isWhole = find(fields, 'Name') !== undefined;
  const ofWhole = isWhole && !find(fields, 'API Version', 'Metadata') ? describersOf(fields) : [];
  if (ofWhole.length === 0 && isGenericForm(fields)) {
    return { kind: find(fields, 'Kind')?.value ?? asked, body: describedGenerically(fields) };
  }
  const fitting = ofWhole.length > 0 ? ofWhole : describersOf(flattened(fields));
  // A whole description may have been pasted, without its command, below another's.
  const isOfAnother = isWhole && DESCRIBERS.some((each) => each.kind === asked && !fitting.includes(each));
  // Some kinds are described alike, and then only the command tells them apart.
  const likeliest =
    fitting.find((each) => each.read === fitting[0]?.read && shown?.kinds?.includes(each.kind)) ?? fitting[0];
  const kind = (isOfAnother ? likeliest?.kind : undefined) ?? asked ?? likeliest?.kind;
  const describer = DESCRIBERS.find((each) => each.kind === kind);
  return { kind, describer, body: describer?.read(fields) ?? { status: { conditions: conditionsOf(fields) } } };
}

function describersOf(fields: readonly Field[]): Describer[] {
  const lines = fields.map(lineOf);
  return DESCRIBERS.filter(({ tellingLine }) => lines.some((line) => tellingLine.test(line)));
}

// The generic form has a Metadata section as well as the usual head.
function withOwnMetadata(head: DraftObject, fields: readonly Field[]): DraftObject {
  const section = find(fields, 'Metadata');
  const known = Object.entries(head).filter(([, value]) => value !== undefined);
  return { ...(section && mapFrom(section.children)), ...Object.fromEntries(known) };
}

function saysSomething(value: Json): boolean {
  return isObject(valueAt(value, 'spec')) || isObject(valueAt(value, 'status')) || arrayAt(value, 'subsets').length > 0;
}

function locate(finished: Finished, { kind = 'Unknown', name, namespace }: Partial<Entity>, first: Row): Located {
  const { value } = finished;
  const metadata = { ...(isObject(value.metadata) && value.metadata), name, namespace };
  return {
    value: partialObject(kind, { ...value, metadata }),
    linesAt: (path) => finished.linesAt(path) ?? linesOf([first]),
  };
}

/** Keys that tell a description even where the padding after them was lost. */
export const DESCRIBE_KEYS =
  'Name|Namespace|Priority(?: Class Name)?|Service Account|Node|Start Time|Labels|Annotations|Status|Reason|Message|IPs?|Controlled By|(?:Init )?Containers|Container ID|Image(?: ID)?|(?:Host )?Ports?|Command|Args|(?:Last )?State|Exit Code|Started|Finished|Ready|Restart Count|Limits|Requests|Liveness|Readiness|Startup|Environment|Mounts|Conditions|Volumes?|QoS Class|Node-Selectors|Tolerations|Events|Roles|CreationTimestamp|Taints|Unschedulable|Addresses|Capacity|Allocatable|StorageClass|Finalizers|Access Modes|VolumeMode|Used By|Mounted By|Selector|Type|TargetPort|Endpoints|Replicas|API Version|Kind|Last Transition Time|Pods Status(?:es)?|(?:Desired |Current )?Number of Nodes [A-Za-z -]+';
const KNOWN_KEY = new RegExp(`^(?:${DESCRIBE_KEYS})$`);
const AFTER_NAME =
  /^(?:Namespace|Labels|Roles?|Priority|Selector|Node|Annotations|API Version|IsDefaultClass|Value|Created)$/;
const TELLING_START = new RegExp(
  String.raw`^(?:(?:(?:Init )?Containers|Conditions):$|(?:Last )?State:\s+(?:Waiting|Running|Terminated)$|(?:Taints|Container ID|Last Transition Time|Controlled By|API Version):|\w+\s+(?:True|False|Unknown)\s+${DATE})`,
);
const PADDED_FIELD = /^[A-Z][\w ./()-]{0,60}:(?:\s{2}|\t|$)/;
const BARE_TABLE_ROW =
  /^(?:Resource\s+Used\s+Hard$|Type\s+Status\b|-{3,}\s[-\s]+$|[a-z][\w./-]*\s+\d\S*\s+\d\S*$|[\w./-]+\s+(?:True|False|Unknown)(?:$|\s+[A-Z])|[a-z\d-]+:$|(?:cpu|memory):)/;

// What kubectl and oc print at the margin after a blank line, or without a key.
const SECTION =
  /^(?:Resource (?:Quotas|Limits)$|No (?:resource quota|LimitRange resource|resource limits)\.$|Type\s+Resource\s+Min\s|Service:\s|,[\w./-]+=)/;

function startsDescription(rows: readonly Row[], at: number, isAsked: boolean): boolean {
  const text = rows[at]!.text.trim();
  const [key, nextKey] = [keyOf(text), keyOf(rows[at + 1]?.text ?? '')];
  if (key === 'Events' || text.startsWith('--')) return false;
  if (TELLING_START.test(text) || (isAsked && (KNOWN_KEY.test(key) || BARE_TABLE_ROW.test(text)))) return true;
  if (key === 'Name') return AFTER_NAME.test(nextKey) && /^Name:\s+\S+$/.test(text);
  if (key === 'Status')
    return text === 'Status:' ? nextKey === 'Conditions' : /^Status:\s+Failed$/.test(text) && nextKey === 'Reason';
  return key !== '' && text === `${key}:` && nextKey === 'Container ID';
}

/** The end of the description that starts at `start`. Its Events section is not part of it. */
function endOfDescription(rows: readonly Row[], start: number): number {
  const startsInside = keyOf(rows[start]!.text) !== 'Name';
  let margin = indentOf(rows[start]!.text);
  let end = start + rowsOfField(rows, start);
  for (let at = end; at < rows.length && !isFence(rows[at]!);) {
    const row = rows[at]!;
    const count = rowsOfField(rows, at);
    if (!isBlank(row) && !isElision(row.text)) {
      const indent = indentOf(row.text);
      const isInside = indent > margin || (startsInside && indent > 0 && !readPrompt(row.text));
      // A whole description's own Events stand at its margin; an argument or a custom field may have that name too.
      const isEvents =
        keyOf(row.text) === 'Events' &&
        (startsInside || indent <= margin + 1 || /^\s*(?:Type|FirstSeen)\s/.test(rows[at + 1]?.text ?? ''));
      const isSection =
        !startsInside && (opensData(rows, at) || SECTION.test(row.text.trim()) || LIMIT_ROW.test(row.text.trim()));
      if (isEvents || !(isInside || isSection || continuesAtMargin(row.text.trim(), at > end, rows[at + 1]))) break;
      margin = Math.min(margin, indent);
      end = at + count;
    }
    at += count;
  }
  return end;
}

function continuesAtMargin(text: string, isAfterGap: boolean, next: Row | undefined): boolean {
  const key = keyOf(text);
  // A ConfigMap volume has a Name too.
  if (key === 'Name') return /^\s*Optional:/.test(next?.text ?? '') || /\sOptional:/.test(text);
  if (!isAfterGap && /^[\w./-]+=\S*$|^-{1,2}[a-z]|^\/\S* from /.test(text)) return true;
  return KNOWN_KEY.test(key) || (!isAfterGap && (PADDED_FIELD.test(text) || BARE_TABLE_ROW.test(text)));
}

export interface Describer {
  kind: string;
  /** A line that the descriptions of later kinds lack. */
  tellingLine: RegExp;
  read(fields: readonly Field[]): DraftObject;
  related?(fields: readonly Field[]): Related[];
}

const describer = (
  kind: string,
  tellingLine: RegExp,
  read: Describer['read'],
  related?: Describer['related'],
): Describer => ({ kind, tellingLine, read, related });

/** In the order in which they are tried: a controller's description holds a pod's keys too. */
const DESCRIBERS: Describer[] = [
  describer('Deployment', /^(?:StrategyType|NewReplicaSet):/, describedReplicas, replicaSetsOfDeployment),
  describer('DaemonSet', /^Desired Number of Nodes Scheduled:/, describedDaemonSet),
  describer('StatefulSet', /^Replicas:\s+\d+ desired \| \d+ total$/, describedStatefulSet),
  describer('ReplicaSet', /^Replicas:\s+\d+ current /, describedReplicas),
  describer('ReplicationController', /^Replicas:\s+\d+ current /, describedReplicas),
  describer('CronJob', /^Concurrency Policy:/, describedCronJob),
  describer('Job', /^Pods Statuses:/, describedJob),
  describer('HorizontalPodAutoscaler', /^Max replicas:/, describedAutoscaler),
  describer('PodDisruptionBudget', /^(?:Allowed disruptions|Min available|Max unavailable):/, describedBudget),
  describer(
    'Node',
    /^(?:Roles|Taints|Unschedulable|Allocatable|Non-terminated Pods|Allocated resources):|\sKubelet[A-Z]|\sNodeStatusUnknown\s/,
    describedNode,
    leaseAndPodsOfNode,
  ),
  describer('StorageClass', /^IsDefaultClass:/, describedClass),
  describer('PersistentVolume', /^Reclaim Policy:/, describedVolume),
  describer('PersistentVolumeClaim', /^(?:StorageClass|Used By|Mounted By):/, describedClaim),
  describer('Endpoints', /^Subsets:/, describedEndpoints),
  describer('EndpointSlice', /^AddressType:/, describedSlice),
  describer('Ingress', /^Default backend:/, describedIngress),
  describer('Route', /^Requested Host:/, describedRoute),
  describer('NetworkPolicy', /^(?:Created on|Policy Types|PodSelector):/, describedPolicy),
  describer(
    'Service',
    /^(?:TargetPort|Session Affinity):|^Type:\s+(?:ClusterIP|NodePort|LoadBalancer|ExternalName)$/,
    describedService,
    endpointsOfService,
  ),
  describer('CertificateSigningRequest', /^Requesting User:/, describedSigningRequest),
  describer(
    'Pod',
    /^(?:Node|Container ID|(?:Last )?State|Restart Count|QoS Class):|^(?:PodScheduled\s|Reason:\s+Evicted)/,
    describedPod,
  ),
  describer('Namespace', /^Status:\s+(?:Active|Terminating)$/, describedNamespace, limitsOfNamespace),
  describer('ResourceQuota', /^Resource\s+Used\s+Hard$/, describedQuota),
  describer('LimitRange', /^Type\s+Resource\s+Min\s/, describedLimitRange),
  describer('ServiceAccount', /^Image pull secrets:/, describedAccount),
  describer('Role', /^PolicyRule:/, describedRole),
  describer('ClusterRole', /^PolicyRule:/, describedRole),
  describer('RoleBinding', /^Subjects:/, describedBinding),
  describer('ClusterRoleBinding', /^Subjects:/, describedBinding),
  describer('PriorityClass', /^GlobalDefault:/, describedPriorityClass),
  describer('IngressClass', /^Controller:\s+\S+\/\S+$/, describedIngressClass),
  describer('Secret', /^Type:\s+(?:Opaque|[\w.-]+\/\S+)$/, describedSecret),
  describer('ConfigMap', /^(?:Binary)?Data$/, describedConfigMap),
];
