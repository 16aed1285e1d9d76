import { valueAt, type Json, type JsonObject } from '../../model/json.ts';
import { entriesAt, NONE, objectsAt, textAt } from '../fields.ts';
import type { DescribeSheet } from './sheet.ts';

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

export function writeVolumes(sheet: DescribeSheet, pod: JsonObject, isTemplate: boolean): void {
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
