import { podState } from '../../graph/state.ts';
import { containersOf } from '../../kube/pod.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Observation } from '../../model/observation.ts';
import type { Defect } from '../../model/report.ts';
import { defineSignal, type Groups } from '../../model/signal.ts';
import { elapsed, seconds } from '../../model/time.ts';
import { listOf, shellWord } from '../../model/words.ts';
import { client, word } from '../shared/commands.ts';
import { incidents } from '../shared/episodes.ts';
import { callsFail } from '../shared/needs.ts';
import {
  asNoise,
  clientsOf,
  firstHandOrConditions,
  gotThrough,
  howOften,
  lasts,
  showsOnlyHealth,
} from '../shared/noise.ts';
import { goesOn } from '../shared/traffic/going-on.ts';

const denied = defineSignal({
  id: 'apiserver/denied',
  from: [
    'kubernetes/apiserver pkg/endpoints/handlers/responsewriters/errors.go',
    'kubernetes/kubernetes pkg/registry/rbac/validation/rule.go',
    'kubernetes/kubernetes@1.11 pkg/registry/rbac/validation/rule.go',
    'unconfirmed: cannot list all',
  ],
  anchors: ['forbidden: User', 'cannot list all ', 'attempting to grant RBAC', 'attempt to grant extra privileges'],
  patterns: [
    /User "(?<user>[^"]+)" cannot (?<verb>\w+) (?:resource |path |all )?"?(?<resource>[\w./-]+)"?(?: in API group "(?<group>[^"]*)")?(?: in (?:the namespace|project) "(?<namespace>[^"]+)"| at the cluster scope)?/,
    /user "(?<user>[^"]+)" \(groups=.{0,400}\) is attempting to (?<verb>grant) RBAC permissions not currently held/,
    /attempt to (?<verb>grant) extra privileges/,
  ],
  key: ['user'],
  samples: [
    {
      line: 'pods is forbidden: User "system:serviceaccount:shop:cart" cannot list resource "pods" in API group "" in the namespace "shop"',
      user: 'system:serviceaccount:shop:cart',
      verb: 'list',
      resource: 'pods',
      namespace: 'shop',
    },
    {
      line: 'configmaps is forbidden: User "dana" cannot list configmaps in the namespace "shop"',
      resource: 'configmaps',
    },
    { line: 'User "system:serviceaccount:shop:default" cannot list all pods in the cluster', resource: 'pods' },
    { line: 'forbidden: User "system:anonymous" cannot get path "/"', resource: '/' },
    {
      line: 'is forbidden: user "dana" (groups=["dev"]) is attempting to grant RBAC permissions not currently held',
      verb: 'grant',
    },
  ],
});

export const rbacDenied = defineDiagnosis({
  id: 'apiserver/rbac-denied',
  summary: 'A user or service account lacks an RBAC permission that it needs.',
  component: 'Workload / RBAC',
  fix: 'Bind a role with that verb and resource to the account, in that namespace or cluster-wide.',
  details:
    'It is a cause when it goes on and the workload is failing or had been running without it, or when it is what was pasted. ' +
    'One that a ready pod has logged since it started is a risk. Refusals in the seconds after ' +
    'an API server starts, of anonymous callers, and of a node asking for a deleted pod’s objects are harmless.',
  signals: [denied],
  canBeRoot: true,
  layer: 'request',
  breaks: callsFail(),
  excusedBy: [{ activity: 'apiserver-restart', scope: 'cluster', when: (_, { status }) => status === 'recovered' }],
  find: (cluster) =>
    incidents(firstHandOrConditions(cluster.observations(denied)), ({ fields }) => fields.user).map((seen) =>
      describeDenials(seen, cluster),
    ),
});

function accountOf(user: string | undefined): Entity | undefined {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):(.+)$/.exec(user ?? '') ?? [];
  if (name) return entity('ServiceAccount', name, namespace);
  return user ? entity('User', user) : undefined;
}

function describeDenials(seen: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft {
  const { user, verb, resource, group, namespace } = seen[0].fields;
  const wishes = distinct(
    seen
      .flatMap(({ first, last }) => [first, last])
      .map(({ fields }) => `${fields.verb} ${fields.resource ?? 'permissions that it lacks'}`),
  );
  const account = accountOf(user);
  const isAnonymous = user === 'system:anonymous';
  const scope = namespace ? `-n ${word(namespace, '')}` : '-A';
  const clients = clientsOf(seen).slice(0, 5);
  const own = account ? seen.filter((each) => goesOnIn(account, each, cluster)) : [];
  const noise =
    expectedDenial(seen, cluster) ??
    (own.some((each) => !isChronic(each, cluster)) ? undefined : asNoise(seen, cluster));
  const isLatent = noise !== undefined && own.length > 0;
  return {
    title: `${user ?? 'A user'} may not ${listOf(wishes, 2)}`,
    explanation: `The API server refused it ${howOften(seen)}. ${isAnonymous ? 'The caller presented no valid credentials.' : `No role bound to it allows that${namespace ? ` in ${namespace}` : ''}.`}`,
    confidence: account?.kind === 'ServiceAccount' ? 'high' : 'medium',
    variant: isAnonymous ? 'anonymous' : undefined,
    canBeRoot: !isAnonymous,
    basis: seen,
    entities: [account, ...clients, ...clients.map((pod) => cluster.workloadOf(pod))],
    defect:
      account?.kind === 'ServiceAccount' && (!noise || isLatent)
        ? defectOf(account, (own.at(-1) ?? seen[0]).last.fields, cluster)
        : undefined,
    latent: isLatent ? 'Whatever its pod needs that for does not work.' : undefined,
    harmless: noise,
    next: [
      {
        command: `${client(cluster)} auth can-i ${word(verb, 'VERB')} ${word(group ? `${resource}.${group}` : resource, 'RESOURCE')} ${scope} --as ${word(user, 'USER')}`,
        why: 'shows whether it is still refused',
      },
    ],
  };
}

/**
 * Whether an application's ready pod keeps being refused under its own account. Operators report that in their
 * conditions.
 */
function goesOnIn(account: Entity, observation: Observation, cluster: Cluster): boolean {
  const { pod, source } = observation;
  const isOwn = account.kind === 'ServiceAccount' && pod?.namespace === account.namespace && source.medium === 'log';
  if (!pod || !isOwn || /^(?:openshift|kube)-/.test(pod.namespace ?? '') || source.previous) return false;
  return observation.count >= 3 && goesOn(observation, cluster) && podState(pod, cluster) === 'well';
}

const STARTING_MS = seconds(20);

function isChronic({ pod, start, source }: Observation, cluster: Cluster): boolean {
  const resource = pod && cluster.get(pod);
  const container =
    resource && containersOf(resource).find(({ name }) => !source.container || name === source.container);
  return (elapsed(container?.runningSince, start) ?? Infinity) < STARTING_MS;
}

function defectOf(account: Entity, { verb = '', resource, group, namespace }: Groups, cluster: Cluster): Defect {
  const defect = { type: 'rbac', object: account };
  if (!resource || resource.startsWith('/')) return defect;
  const [kind, subresource] = resource.split('/');
  const full = `${kind}${group ? `.${group}` : ''}${subresource ? `/${subresource}` : ''}`;
  const [create, role] = namespace
    ? [`${client(cluster)} -n ${shellWord(namespace)} create`, 'role']
    : [`${client(cluster)} create`, 'clusterrole'];
  const name = shellWord(`${account.name}-${verb}-${kind}`);
  const subject = shellWord(`${account.namespace}:${account.name}`);
  return {
    ...defect,
    expected: `${verb} on ${full} ${namespace ? `in ${namespace}` : 'in the whole cluster'}`,
    remedy: `${create} ${role} ${name} --verb=${shellWord(verb)} --resource=${shellWord(full)} && ${create} ${role}binding ${name} --${role}=${name} --serviceaccount=${subject}`,
  };
}

const CONTROL_PLANE = /^system:(?:kube-scheduler|kube-controller-manager|apiserver)$/;

function expectedDenial(seen: NonEmpty<Observation<Groups>>, cluster: Cluster): Draft['harmless'] {
  const { user = '' } = seen[0].fields;
  const all = (pattern: RegExp): boolean => seen.every(({ first }) => pattern.test(first.message));
  if (user === 'system:anonymous' && all(/cannot get path/))
    return { why: 'A caller without credentials is refused, as it should be.' };
  if (all(/no relationship found between/))
    return { why: 'A node asked for an object of a pod that it no longer runs.' };
  if (user.endsWith(':openshift-insights:gather'))
    return { why: 'The Insights gatherer tries everything and skips what it may not read.' };
  if (lasts(seen)) return undefined;
  const carriedOn = gotThrough(seen, cluster);
  return carriedOn ||
    (CONTROL_PLANE.test(user) && (!seen[0].source.chosen || cluster.derive(showsOnlyHealth) || seen[0].count > 1))
    ? {
        why: 'The API server refuses everybody for some seconds after it starts, until it has read the roles.',
        unless: 'explained',
      }
    : undefined;
}
