// A line of an API server's audit log: an Event of audit.k8s.io, as JSON.
import { kindNamed, namespaceFor } from '../kube/kinds.ts';
import type { AuditedClient, AuditedWrite } from '../model/audit.ts';
import { distinct } from '../model/collections.ts';
import { entity } from '../model/entity.ts';
import { isObject, numberAt, stringAt, valueAt, type Json } from '../model/json.ts';
import type { Time } from '../model/time.ts';

export interface AuditRecord extends AuditedClient {
  time: Time;
  /** `list pods in all namespaces` */
  request: string;
  /** Turned away because the server had too many. */
  rejected: boolean;
  write?: Pick<AuditedWrite, 'action' | 'entity' | 'fields' | 'routine'>;
}

const ACTIONS = new Map<string, AuditedWrite['action']>([
  ['create', 'created'],
  ['update', 'changed'],
  ['patch', 'changed'],
  ['delete', 'deleted'],
  ['deletecollection', 'deleted'],
  ['update scale', 'scaled'],
  ['patch scale', 'scaled'],
  ['create eviction', 'evicted'],
]);
// Writes that are not reported as changes: leases and events, which are written all the time; reviews, such as a
// SubjectAccessReview, which only ask; and tokens, whose names are secret.
const NO_CHANGE = /^(?:leases|events)$|reviews$|tokens$/;
const PLATFORM = /^system:(?!admin$|anonymous$|serviceaccount:(?!kube-system:|openshift-(?!gitops:)))/;
const MOST_FIELDS = 20;
const MOST_DEPTH = 8;

export function looksLikeAuditLog(sample: string): boolean {
  return /^[^\n{]{0,300}\{"kind": ?"Event", ?"apiVersion": ?"audit\.k8s\.io\//.test(sample.trimStart());
}

/** One request is logged at several stages. Only its last gives a record: `RequestReceived` gives `earlier stage`. */
export function readAuditRecord(line: string): AuditRecord | 'earlier stage' | undefined {
  const event = parse(line);
  const [stage, verb] = [stringAt(event, 'stage'), stringAt(event, 'verb')];
  const time = Date.parse(stringAt(event, 'requestReceivedTimestamp') ?? '');
  if (!stage || !verb || Number.isNaN(time)) return undefined;
  if (stage !== 'ResponseComplete' && stage !== 'Panic') return 'earlier stage';

  const [resource, subresource, namespace, name] = ['resource', 'subresource', 'namespace', 'name'].map((key) =>
    stringAt(event, 'objectRef', key),
  );
  const uri = stringAt(event, 'requestURI') ?? '';
  const code = numberAt(event, 'responseStatus', 'code') ?? 0;
  const [caller = 'an unknown user', actingAs] = ['user', 'impersonatedUser'].map((key) =>
    stringAt(event, key, 'username'),
  );
  const isEverywhere = verb === 'list' && !namespace && resource && namespaceFor(kindNamed(resource), 'any');
  const record: AuditRecord = {
    time,
    user: actingAs ? `${caller} as ${actingAs}` : caller,
    program: stringAt(event, 'userAgent')?.split(/[/ ]/, 1)[0] || undefined,
    request: `${verb} ${resource ?? uri.split(/[/?]/, 2).join('/')}${isEverywhere ? ' in all namespaces' : ''}`,
    // An eviction that a budget refuses, and a watch cache that is still filling, are answered with 429 too.
    rejected:
      code === 429 &&
      subresource !== 'eviction' &&
      !stringAt(event, 'responseStatus', 'message')?.includes('initializing'),
  };

  const action = ACTIONS.get(subresource ? `${verb} ${subresource}` : verb);
  const target = verb === 'deletecollection' ? '*' : name;
  const isDryRun = /[?&]dryRun=/.test(uri) || valueAt(event, 'requestObject', 'dryRun') !== undefined;
  if (!action || !resource || !target || code < 200 || code > 299 || isDryRun || NO_CHANGE.test(resource))
    return record;
  const kind =
    stringAt(event, 'responseObject', 'metadata', 'name') && !subresource
      ? stringAt(event, 'responseObject', 'kind')
      : undefined;
  const about = kind ?? kindNamed(resource);
  const fields = verb === 'patch' ? distinct(patchedFields(valueAt(event, 'requestObject'))).slice(0, MOST_FIELDS) : [];
  record.write = {
    action,
    entity: entity(about, target, namespaceFor(about, namespace)),
    fields,
    routine: PLATFORM.test(caller),
  };
  return record;
}

// `oc adm node-logs` puts the node's name first when it reads several.
function parse(line: string): Json | undefined {
  try {
    return JSON.parse(line.slice(Math.max(line.indexOf('{'), 0))) as Json;
  } catch {
    return undefined;
  }
}

/** Of a JSON patch or a merge patch. Values are left out, since any of them may be secret. */
function patchedFields(patch: Json | undefined): string[] {
  if (Array.isArray(patch)) return patch.flatMap((step) => stringAt(step, 'path')?.slice(1).replaceAll('/', '.') ?? []);
  const leaves = (value: Json | undefined, path: string[]): string[] =>
    isObject(value) && path.length < MOST_DEPTH
      ? Object.entries(value).flatMap(([key, each]) => (key.startsWith('$') ? [] : leaves(each, [...path, key])))
      : [path.join('.')];
  return leaves(patch, []).filter(
    (field) => !/^(?:|kind|apiVersion|metadata\.(?:name|namespace|resourceVersion))$|last-applied/.test(field),
  );
}
