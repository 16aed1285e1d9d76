import { formatSelector } from '../../kube/selector.ts';
import { compareText } from '../../model/collections.ts';
import { objectAt, valueAt, type Json, type JsonObject } from '../../model/json.ts';
import { isFinished } from '../columns/pods.ts';
import { conditionOf, countAt, entriesAt, NONE, objectsAt, pairsAt, textAt, timeAt } from '../fields.ts';
import { ageOf, longTime } from '../print/age.ts';
import type { Bundle } from '../store/bundle.ts';
import { writeContainers } from './containers.ts';
import type { RelatedObjects } from './related.ts';
import {
  writeAnnotations,
  writeController,
  writeIdentity,
  writeLabels,
  writeMetadata,
  type DescribeSheet,
} from './sheet.ts';

export function describePod(sheet: DescribeSheet, pod: JsonObject, { bundle }: RelatedObjects): void {
  writeIdentity(sheet, pod);
  sheet.optional('Priority', textAt(pod, 'spec', 'priority'));
  sheet.optional('Priority Class Name', textAt(pod, 'spec', 'priorityClassName'));
  sheet.optional('Runtime Class Name', textAt(pod, 'spec', 'runtimeClassName'));
  sheet.optional('Service Account', textAt(pod, 'spec', 'serviceAccountName'));
  const node = textAt(pod, 'spec', 'nodeName');
  sheet.field('Node', node ? `${node}/${textAt(pod, 'status', 'hostIP')}` : NONE);
  const start = timeAt(pod, 'status', 'startTime');
  if (start !== undefined) sheet.field('Start Time', longTime(start));
  writeMetadata(sheet, pod);
  writePhase(sheet, pod, bundle);
  sheet.optional('SeccompProfile', textAt(pod, 'spec', 'securityContext', 'seccompProfile', 'type'));
  writeAddresses(sheet, pod);
  writeController(sheet, pod);
  sheet.optional('NominatedNodeName', textAt(pod, 'status', 'nominatedNodeName'));
  writeContainers(sheet, pod, false);
  const gates = objectsAt(pod, 'spec', 'readinessGates').map((gate) => textAt(gate, 'conditionType'));
  writeStatuses(sheet, 'Readiness Gates', pod, gates);
  writeStatuses(
    sheet,
    'Conditions',
    pod,
    objectsAt(pod, 'status', 'conditions').map((each) => textAt(each, 'type')),
  );
  writeVolumes(sheet, pod, false);
  sheet.optional('QoS Class', textAt(pod, 'status', 'qosClass'));
  writePlacement(sheet, pod);
  writeSpread(sheet, pod);
}

export function writePodTemplate(sheet: DescribeSheet, template: Json | undefined): void {
  const pod = objectAt(template);
  const inner = sheet.section('Pod Template');
  writeLabels(inner, pod);
  if (pairsAt(pod, 'metadata', 'annotations').length > 0) writeAnnotations(inner, pod);
  inner.optional('Service Account', textAt(pod, 'spec', 'serviceAccountName'));
  writeContainers(sheet, pod, true);
  writeVolumes(sheet, pod, true);
  writeSpread(inner, pod);
  inner.optional('Priority Class Name', textAt(pod, 'spec', 'priorityClassName'));
  writePlacement(inner, pod);
}

function writePhase(sheet: DescribeSheet, pod: JsonObject, bundle: Bundle): void {
  const deletion = timeAt(pod, 'metadata', 'deletionTimestamp');
  if (deletion === undefined || isFinished(pod)) {
    sheet.field('Status', textAt(pod, 'status', 'phase'));
  } else {
    sheet.field('Status', `Terminating (lasts ${ageOf(deletion, bundle.now)})`);
    sheet.field('Termination Grace Period', `${countAt(pod, 'metadata', 'deletionGracePeriodSeconds')}s`);
  }
  sheet.optional('Reason', textAt(pod, 'status', 'reason'));
  sheet.optional('Message', textAt(pod, 'status', 'message'));
}

function writeAddresses(sheet: DescribeSheet, pod: JsonObject): void {
  sheet.field('IP', textAt(pod, 'status', 'podIP'));
  const addresses = objectsAt(pod, 'status', 'podIPs');
  if (addresses.length === 0) return sheet.field('IPs', NONE);
  const inner = sheet.section('IPs');
  for (const address of addresses) inner.field('IP', textAt(address, 'ip'));
}

function writeStatuses(sheet: DescribeSheet, label: string, pod: JsonObject, types: string[]): void {
  if (types.length === 0) return;
  const inner = sheet.section(label);
  inner.row('Type', 'Status');
  for (const type of types) inner.row(`${type} `, `${textAt(conditionOf(pod, type), 'status') || NONE} `);
}

function writePlacement(sheet: DescribeSheet, pod: JsonObject): void {
  sheet.list('Node-Selectors', pairsAt(pod, 'spec', 'nodeSelector'));
  sheet.list('Tolerations', sortedBy('key', objectsAt(pod, 'spec', 'tolerations')).map(tolerationText));
}

function sortedBy(key: string, items: JsonObject[]): JsonObject[] {
  return items.sort((a, b) => compareText(textAt(a, key), textAt(b, key)));
}

/** `key=value:Effect`, for a taint or a toleration. */
export function taintText(taint: JsonObject): string {
  const [value, effect] = [textAt(taint, 'value'), textAt(taint, 'effect')];
  return `${textAt(taint, 'key')}${value && `=${value}`}${effect && `:${effect}`}`;
}

function tolerationText(toleration: JsonObject): string {
  const duration = textAt(toleration, 'tolerationSeconds');
  const matchesAny = toleration.operator === 'Exists' && !toleration.value;
  return [taintText(toleration), matchesAny && 'op=Exists', duration && `for ${duration}s`].filter(Boolean).join(' ');
}

function writeSpread(sheet: DescribeSheet, pod: JsonObject): void {
  const constraints = sortedBy('topologyKey', objectsAt(pod, 'spec', 'topologySpreadConstraints')).map((each) => {
    const selector = each.labelSelector ? ` for selector ${formatSelector(each.labelSelector) || NONE}` : '';
    return `${textAt(each, 'topologyKey')}:${textAt(each, 'whenUnsatisfiable')} when max skew ${countAt(each, 'maxSkew')} is exceeded${selector}`;
  });
  if (constraints.length > 0) sheet.list('Topology Spread Constraints', constraints);
}

/** The type's description, then each field as its label, its key and what is shown in its absence. */
const SOURCES = new Map<string, [type: string, ...fields: [label: string, key: string, absent?: string][]]>([
  ['hostPath', ['HostPath (bare host directory volume)', ['Path', 'path'], ['HostPathType', 'type']]],
  [
    'emptyDir',
    [
      "EmptyDir (a temporary directory that shares a pod's lifetime)",
      ['Medium', 'medium'],
      ['SizeLimit', 'sizeLimit', '<unset>'],
    ],
  ],
  [
    'secret',
    ['Secret (a volume populated by a Secret)', ['SecretName', 'secretName'], ['Optional', 'optional', 'false']],
  ],
  ['configMap', ['ConfigMap (a volume populated by a ConfigMap)', ['Name', 'name'], ['Optional', 'optional', 'false']]],
  [
    'persistentVolumeClaim',
    [
      'PersistentVolumeClaim (a reference to a PersistentVolumeClaim in the same namespace)',
      ['ClaimName', 'claimName'],
      ['ReadOnly', 'readOnly', 'false'],
    ],
  ],
  [
    'nfs',
    [
      'NFS (an NFS mount that lasts the lifetime of a pod)',
      ['Server', 'server'],
      ['Path', 'path'],
      ['ReadOnly', 'readOnly', 'false'],
    ],
  ],
  ['downwardAPI', ['DownwardAPI (a volume populated by information about the pod)']],
  ['projected', ['Projected (a volume that contains injected data from multiple sources)']],
]);

function writeVolumes(sheet: DescribeSheet, pod: JsonObject, isTemplate: boolean): void {
  const volumes = objectsAt(pod, 'spec', 'volumes');
  const heading = isTemplate ? sheet.inner : sheet;
  if (volumes.length === 0) return heading.field('Volumes', NONE);
  heading.section('Volumes');
  for (const volume of volumes) {
    sheet.row(`${isTemplate ? '   ' : '  '}${textAt(volume, 'name')}:`);
    const key = Object.keys(volume).find((each) => each !== 'name') ?? '';
    writeSource(sheet.inner.inner, key, volume[key]);
  }
}

function writeSource(sheet: DescribeSheet, key: string, source: Json | undefined): void {
  const [type, ...fields] = SOURCES.get(key) ?? [];
  sheet.field('Type', type ?? key);
  for (const [label, field, absent = ''] of fields) sheet.field(label, textAt(source, field) || absent);
  if (!type) for (const [field, value] of entriesAt(source)) sheet.field(field, value);
  if (key === 'projected') for (const projection of objectsAt(source, 'sources')) writeProjection(sheet, projection);
  if (key !== 'downwardAPI') return;
  const items = sheet.section('Items');
  for (const item of objectsAt(source, 'items')) {
    items.row(
      `${textAt(item, 'fieldRef', 'fieldPath') || textAt(item, 'resourceFieldRef', 'resource')} -> ${textAt(item, 'path')}`,
    );
  }
}

function writeProjection(sheet: DescribeSheet, projection: JsonObject): void {
  if (projection.downwardAPI) sheet.field('DownwardAPI', 'true');
  sheet.optional('TokenExpirationSeconds', textAt(projection, 'serviceAccountToken', 'expirationSeconds'));
  for (const [key, label] of [
    ['secret', 'Secret'],
    ['configMap', 'ConfigMap'],
  ] as const) {
    if (!valueAt(projection, key)) continue;
    sheet.field(`${label}Name`, textAt(projection, key, 'name'));
    sheet.field(`${label}Optional`, textAt(projection, key, 'optional') || '<nil>');
  }
}
