import { distinct, sumBy } from '../../model/collections.ts';
import { objectAt, valueAt, type JsonObject } from '../../model/json.ts';
import { seconds } from '../../model/time.ts';
import { conditionOf, countAt, entriesAt, joinOrNone, NONE, objectsAt, textAt } from '../fields.ts';
import { shortDuration } from '../print/age.ts';
import {
  AGE,
  column,
  countColumn,
  NAME,
  optionalColumn,
  textColumn,
  textOr,
  wide,
  type Column,
  type ColumnSets,
} from './column.ts';

const ROLE_PREFIX = 'node-role.kubernetes.io/';

export function nodeRoles(node: JsonObject): string {
  const roles = entriesAt(node, 'metadata', 'labels').map(([key, value]) => {
    if (key.startsWith(ROLE_PREFIX)) return key.slice(ROLE_PREFIX.length);
    return key === 'kubernetes.io/role' ? value : '';
  });
  return joinOrNone(distinct(roles).filter(Boolean).sort());
}

function nodeStatus(node: JsonObject): string {
  const ready = conditionOf(node, 'Ready');
  const known = ready?.status === 'True' ? 'Ready' : 'NotReady';
  return `${ready ? known : 'Unknown'}${valueAt(node, 'spec', 'unschedulable') ? ',SchedulingDisabled' : ''}`;
}

function addressColumn(name: string, type: string): Column {
  return column(
    name,
    (node) =>
      textAt(
        objectsAt(node, 'status', 'addresses').find((each) => each.type === type),
        'address',
      ) || NONE,
  );
}

function nodeInfoColumn(name: string, field: string): Column {
  return textOr('<unknown>', name, 'status', 'nodeInfo', field);
}

function requestCondition(request: JsonObject): string {
  const decision = ['Denied', 'Approved'].find((type) => conditionOf(request, type)) ?? 'Pending';
  const failed = conditionOf(request, 'Failed') ? ',Failed' : '';
  return `${decision}${failed}${valueAt(request, 'status', 'certificate') ? ',Issued' : ''}`;
}

function requestedDuration(request: JsonObject): string {
  const duration = countAt(request, 'spec', 'expirationSeconds');
  return duration ? shortDuration(seconds(duration)) : NONE;
}

function sizeColumn(name: string, ...keys: string[]): Column {
  return column(name, (object) => sumBy(keys, (key) => Object.keys(object[key] ?? {}).length));
}

function quotaColumn(name: string, ofLimits: boolean): Column {
  return column(name, (quota) =>
    entriesAt(quota, 'status', 'hard')
      .filter(([resource]) => resource.startsWith('limits.') === ofLimits)
      .map(([resource, hard]) => `${resource}: ${textAt(quota, 'status', 'used', resource) || '0'}/${hard}`)
      .join(', '),
  );
}

function subjectsColumn(name: string, kind: string): Column {
  return column(name, (binding) =>
    objectsAt(binding, 'subjects')
      .filter((subject) => subject.kind === kind)
      .map(
        (subject) => `${kind === 'ServiceAccount' ? `${textAt(subject, 'namespace')}/` : ''}${textAt(subject, 'name')}`,
      )
      .join(', '),
  );
}

function backingService(apiService: JsonObject): string {
  const service = objectAt(apiService, 'spec', 'service');
  return service.name ? `${textAt(service, 'namespace')}/${textAt(service, 'name')}` : 'Local';
}

function availability(apiService: JsonObject): string {
  const condition = conditionOf(apiService, 'Available');
  const [status, reason] = [textAt(condition, 'status') || 'Unknown', textAt(condition, 'reason')];
  return status !== 'True' && reason ? `${status} (${reason})` : status;
}

export const CREATED_AT_COLUMNS = [NAME, textColumn('Created At', 'metadata', 'creationTimestamp')];
const WEBHOOK_COLUMNS = [NAME, sizeColumn('Webhooks', 'webhooks'), AGE];
const BINDING_COLUMNS = [
  NAME,
  column('Role', (binding) => `${textAt(binding, 'roleRef', 'kind')}/${textAt(binding, 'roleRef', 'name')}`),
  AGE,
  ...wide(
    subjectsColumn('Users', 'User'),
    subjectsColumn('Groups', 'Group'),
    subjectsColumn('ServiceAccounts', 'ServiceAccount'),
  ),
];
const QUEUING = ['spec', 'limited', 'limitResponse', 'queuing'];

export const CLUSTER_COLUMNS: ColumnSets = {
  nodes: [
    NAME,
    column('Status', nodeStatus),
    column('Roles', nodeRoles),
    AGE,
    textColumn('Version', 'status', 'nodeInfo', 'kubeletVersion'),
    ...wide(
      addressColumn('Internal-IP', 'InternalIP'),
      addressColumn('External-IP', 'ExternalIP'),
      nodeInfoColumn('OS-Image', 'osImage'),
      nodeInfoColumn('Kernel-Version', 'kernelVersion'),
      nodeInfoColumn('Container-Runtime', 'containerRuntimeVersion'),
    ),
  ],
  namespaces: [NAME, textColumn('Status', 'status', 'phase'), AGE],
  configmaps: [NAME, sizeColumn('Data', 'data', 'binaryData'), AGE],
  secrets: [NAME, textColumn('Type', 'type'), sizeColumn('Data', 'data'), AGE],
  serviceaccounts: [NAME, sizeColumn('Secrets', 'secrets'), AGE],
  resourcequotas: [NAME, AGE, quotaColumn('Request', false), quotaColumn('Limit', true)],
  limitranges: CREATED_AT_COLUMNS,
  'certificatesigningrequests.certificates.k8s.io': [
    NAME,
    AGE,
    optionalColumn('SignerName', 'spec', 'signerName'),
    textColumn('Requestor', 'spec', 'username'),
    column('RequestedDuration', requestedDuration),
    column('Condition', requestCondition),
  ],
  'roles.rbac.authorization.k8s.io': CREATED_AT_COLUMNS,
  'clusterroles.rbac.authorization.k8s.io': CREATED_AT_COLUMNS,
  'rolebindings.rbac.authorization.k8s.io': BINDING_COLUMNS,
  'clusterrolebindings.rbac.authorization.k8s.io': BINDING_COLUMNS,
  'mutatingwebhookconfigurations.admissionregistration.k8s.io': WEBHOOK_COLUMNS,
  'validatingwebhookconfigurations.admissionregistration.k8s.io': WEBHOOK_COLUMNS,
  'customresourcedefinitions.apiextensions.k8s.io': CREATED_AT_COLUMNS,
  'apiservices.apiregistration.k8s.io': [
    NAME,
    column('Service', backingService),
    column('Available', availability),
    AGE,
  ],
  'priorityclasses.scheduling.k8s.io': [
    NAME,
    countColumn('Value', 'value'),
    textOr('false', 'Global-Default', 'globalDefault'),
    AGE,
  ],
  'leases.coordination.k8s.io': [NAME, textColumn('Holder', 'spec', 'holderIdentity'), AGE],
  'runtimeclasses.node.k8s.io': [NAME, textColumn('Handler', 'handler'), AGE],
  'flowschemas.flowcontrol.apiserver.k8s.io': [
    NAME,
    textColumn('PriorityLevel', 'spec', 'priorityLevelConfiguration', 'name'),
    countColumn('MatchingPrecedence', 'spec', 'matchingPrecedence'),
    optionalColumn('DistinguisherMethod', 'spec', 'distinguisherMethod', 'type'),
    AGE,
    column('MissingPL', (schema) => textAt(conditionOf(schema, 'Dangling'), 'status') || '?'),
  ],
  'prioritylevelconfigurations.flowcontrol.apiserver.k8s.io': [
    NAME,
    textColumn('Type', 'spec', 'type'),
    optionalColumn('NominalConcurrencyShares', 'spec', 'limited', 'nominalConcurrencyShares'),
    optionalColumn('Queues', ...QUEUING, 'queues'),
    optionalColumn('HandSize', ...QUEUING, 'handSize'),
    optionalColumn('QueueLengthLimit', ...QUEUING, 'queueLengthLimit'),
    AGE,
  ],
};
