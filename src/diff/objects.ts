// Which objects are compared, and the facts in each: versions, conditions and settings.
import { arrayAt, isObject, objectAt, stringAt, valueAt, type Json, type Path } from '../model/json.ts';
import type { Origin } from '../model/origin.ts';
import type { Located } from '../model/records.ts';

export interface FoundObject {
  located: Located;
  file: string;
}

export interface Fact {
  type: 'version' | 'condition' | 'configuration';
  path: Path;
  value: string;
}

export const UNCOMPARED_KEYS: ReadonlySet<string> = new Set(['managedFields', 'relatedObjects', 'openAPIV3Schema']);

// Kinds that are not compared, because they differ between any two moments: events, pods, leases and the like.
const PASSING =
  /^(?:events?|pods?|secrets?|replicasets?|replicationcontrollers?|controllerrevisions?|jobs?|endpoints|endpointslices?|leases?|apirequestcounts?|certificatesigningrequests?|podnetworkconnectivitychecks?|imagestream(?:tag)?s?|customresourcedefinitions?|oauthclients?|oauth\w+tokens?|controllerconfigs?|packagemanifests?|installplans?|templates?)$/i;
const NOT_SETTINGS = new Set([
  'apiVersion',
  'kind',
  'metadata',
  'status',
  'partial',
  'columns',
  'someLabels',
  'secondhand',
  'mention',
]);
const NODE_IDENTITY =
  /^(?:spec\.(?:providerID|podCIDR)|metadata\.labels\.(?:.*hostname|.*beta\.kubernetes\.io|topology\.(?!kubernetes)))/;
const NODE_VERSIONS = ['kubeletVersion', 'osImage', 'kernelVersion', 'containerRuntimeVersion'];
const NODE_STATE = ['currentConfig', 'desiredConfig', 'state'].map((key) => `machineconfiguration.openshift.io/${key}`);
const STATUS_VERSIONS: Path[] = [
  ['status', 'desired', 'version'],
  ...NODE_VERSIONS.map((key) => ['status', 'nodeInfo', key]),
];

export function holdsSettings({ content, plural, kind }: Origin): boolean {
  return content === 'objects' && !PASSING.test(plural ?? kind ?? '');
}

export function isCompared(value: Json): boolean {
  return stringAt(value, 'metadata', 'name') !== undefined && !PASSING.test(stringAt(value, 'kind') ?? 'event');
}

/** By field name. Items of a list go by their own names where they have them, so that their order does not count. */
export function factsOf(object: Json): Map<string, Fact> {
  const facts = new Map<string, Fact>();
  const add = (type: Fact['type'], field: string, path: Path, value = stringAt(object, ...path)): void => {
    if (value !== undefined) facts.set(field, { type, path, value });
  };
  for (const path of STATUS_VERSIONS) add('version', String(path.at(-1)), path);
  arrayAt(object, 'status', 'versions').forEach((each, index) => {
    if (stringAt(each, 'name') === 'operator') add('version', 'version', ['status', 'versions', index, 'version']);
  });
  arrayAt(object, 'status', 'conditions').forEach((each, index) => {
    add('condition', stringAt(each, 'type') ?? '', ['status', 'conditions', index, 'status']);
  });
  add('condition', 'phase', ['status', 'phase']);

  const isNode = stringAt(object, 'kind') === 'Node';
  const addSetting = (field: string, path: Path, value: string): void => {
    if (!(isNode && NODE_IDENTITY.test(field))) add('configuration', field, path, value);
  };
  for (const [key, value] of Object.entries(objectAt(object))) {
    if (!NOT_SETTINGS.has(key)) visitLeaves(value, key, [key], addSetting);
  }
  if (isNode) {
    visitLeaves(valueAt(object, 'metadata', 'labels'), 'metadata.labels', ['metadata', 'labels'], addSetting);
    for (const key of NODE_STATE) add('configuration', key, ['metadata', 'annotations', key]);
  }
  return facts;
}

type Visitor = (field: string, path: Path, value: string) => void;

function visitLeaves(value: Json | undefined, field: string, path: Path, visit: Visitor): void {
  if (value === undefined || value === null) return;
  if (isObject(value)) {
    for (const [key, inner] of Object.entries(value)) visitLeaves(inner, `${field}.${key}`, [...path, key], visit);
  } else if (!Array.isArray(value)) {
    visit(field, path, String(value));
  } else if (value.every((item) => typeof item !== 'object')) {
    if (value.length > 0) visit(field, path, value.join('\n'));
  } else {
    const names = value.map((item) => stringAt(item, 'name') ?? stringAt(item, 'path') ?? stringAt(item, 'key'));
    const areNamed = !names.includes(undefined) && new Set(names).size === names.length;
    value.forEach((item, index) =>
      visitLeaves(item, `${field}[${areNamed ? names[index] : index}]`, [...path, index], visit),
    );
  }
}
