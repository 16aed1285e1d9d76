// Which resources are collected, where a cluster serves them, and the rights that reading them needs.
import { SUBSYSTEMS } from '../knowledge/index.ts';
import { apiRoot, resourceId, type ApiResource } from '../kube/kinds.ts';
import { compareText, distinct, groupBy } from '../model/collections.ts';
import { arrayAt, stringAt, valueAt, type Json } from '../model/json.ts';
import { PREFLIGHT_READS } from '../preflight/reads.ts';
import { ApiFailure, attempt, inTurns, type Api } from './api.ts';
import type { CollectionWriter } from './store.ts';

export type ResourceName = Pick<ApiResource, 'group' | 'plural'>;

export interface ServedResource extends Pick<ApiResource, 'group' | 'plural' | 'kind' | 'namespaced'> {
  apiVersion: string;
}

// What people look up in an archive with `get`, whether or not a diagnosis reads it.
const LOOKED_UP = [
  'configmaps',
  'secrets',
  'serviceaccounts',
  'resourcequotas',
  'limitranges',
  'replicationcontrollers',
  'replicasets.apps',
  'controllerrevisions.apps',
  'endpointslices.discovery.k8s.io',
  'leases.coordination.k8s.io',
  'priorityclasses.scheduling.k8s.io',
  'runtimeclasses.node.k8s.io',
  'csidrivers.storage.k8s.io',
  'csinodes.storage.k8s.io',
  'roles.rbac.authorization.k8s.io',
  'rolebindings.rbac.authorization.k8s.io',
  'clusterroles.rbac.authorization.k8s.io',
  'clusterrolebindings.rbac.authorization.k8s.io',
  'mutatingwebhookconfigurations.admissionregistration.k8s.io',
  'validatingwebhookconfigurations.admissionregistration.k8s.io',
  'gatewayclasses.gateway.networking.k8s.io',
  'referencegrants.gateway.networking.k8s.io',
  'deploymentconfigs.apps.openshift.io',
  'machinesets.machine.openshift.io',
];
// The core group serves the same objects.
const SERVED_TWICE = 'events.events.k8s.io';

const WITH_MANAGERS = new Set(SUBSYSTEMS.flatMap(({ readsManagers = [] }) => readsManagers));

const USUAL = new Set([...SUBSYSTEMS.flatMap(({ reads = [] }) => reads), ...WITH_MANAGERS, ...LOOKED_UP]);

const WANTED: readonly ResourceName[] = distinct([...USUAL, ...PREFLIGHT_READS])
  .filter((id) => id !== SERVED_TWICE)
  .map((id) => ({ plural: id.split('.')[0]!, group: id.split('.').slice(1).join('.') }));

export function isOnlyForPreflight(resource: ResourceName): boolean {
  return PREFLIGHT_READS.includes(resourceId(resource)) && !USUAL.has(resourceId(resource));
}

export function needsManagers(resource: ResourceName): boolean {
  return WITH_MANAGERS.has(resourceId(resource)) || WITH_MANAGERS.has(`*.${resource.group}`);
}

/** Those of the wanted resources that the cluster serves, each in the version that it prefers. */
export async function discover(api: Api, store: CollectionWriter): Promise<ServedResource[]> {
  const groups = await attempt(api.json('/apis'));
  if (groups instanceof ApiFailure) store.missed('the list of API groups', groups, true);
  const versionsByGroup = new Map([['', ['v1']]]);
  for (const group of groups instanceof ApiFailure ? [] : arrayAt(groups, 'groups')) {
    const versions = [valueAt(group, 'preferredVersion'), ...arrayAt(group, 'versions')];
    versionsByGroup.set(
      stringAt(group, 'name') ?? '',
      distinct(versions.map((each) => stringAt(each, 'groupVersion'))),
    );
  }

  const served = new Map<string, ServedResource>();
  await inTurns([...versionsByGroup], async ([group, versions]) => {
    const wanted = WANTED.filter((each) => each.group === group);
    for (const apiVersion of versions) {
      if (wanted.every((each) => served.has(resourceId(each)))) return;
      const answer = await attempt(api.json(apiRoot(apiVersion)));
      if (answer instanceof ApiFailure) return store.missed(`the API ${apiVersion}`, answer, true);
      for (const resource of listableIn(answer, group, apiVersion)) {
        const isWanted = wanted.some(({ plural }) => plural === '*' || plural === resource.plural);
        if (isWanted && !served.has(resourceId(resource))) served.set(resourceId(resource), resource);
      }
    }
  });
  // The core group first: its lists matter most, and tell soonest that the server is out of order.
  return [...served.values()].sort((a, b) => compareText(a.group, b.group));
}

function listableIn(answer: Json, group: string, apiVersion: string): ServedResource[] {
  return arrayAt(answer, 'resources')
    .filter((each) => arrayAt(each, 'verbs').includes('list'))
    .map((each) => ({
      group,
      apiVersion,
      plural: stringAt(each, 'name') ?? '',
      kind: stringAt(each, 'kind') ?? '',
      namespaced: valueAt(each, 'namespaced') === true,
    }));
}

export function clusterRoles(): string {
  const listed = WANTED.filter((resource) => resourceId(resource) !== 'secrets');
  const rules = [...groupBy(listed, ({ group }) => group)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([group, all]) => rule(group, all.map(({ plural }) => plural).sort(), 'list'));
  return [
    role('faultline', 'All that a diagnosis needs. It reads ConfigMaps and logs, and changes nothing.', [
      ...rules,
      rule('', ['pods/log'], 'get'),
      '  - nonResourceURLs: [/metrics]\n    verbs: [get]',
    ]),
    role('faultline-secrets', "Optional, for Secrets' names and keys. The right to list them shows their values too.", [
      rule('', ['secrets'], 'list'),
    ]),
    role('faultline-journals', "Optional, for nodes' journals. This right also lets its holder run commands in pods.", [
      rule('', ['nodes/proxy'], 'get'),
    ]),
  ].join('---\n');
}

function role(name: string, comment: string, rules: string[]): string {
  const head = ['apiVersion: rbac.authorization.k8s.io/v1', 'kind: ClusterRole', 'metadata:', `  name: ${name}`];
  return [`# ${comment}`, ...head, 'rules:', ...rules, ''].join('\n');
}

function rule(group: string, resources: string[], verb: string): string {
  const items = resources.map((resource) => `      - ${resource === '*' ? '"*"' : resource}`);
  return [`  - apiGroups: ["${group}"]`, `    verbs: [${verb}]`, '    resources:', ...items].join('\n');
}
