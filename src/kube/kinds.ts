// The kinds that are known without asking a cluster, and the names by which people and `oc` refer to them.

/** A kind of object, as API discovery describes it. */
export interface ApiResource {
  kind: string;
  plural: string;
  singular: string;
  shortNames: string[];
  /** Empty for the core group. */
  group: string;
  version: string;
  namespaced: boolean;
  categories: string[];
}

/**
 * Most kinds serve every purpose. The others are marked:
 * - `not in text`: a word such as "image" or "network" in a paste is not taken for this kind.
 * - `not assumed`: browsing takes the kind from the bundle's own definitions, where `gateways` may be Istio's.
 */
type Use = 'not in text' | 'not assumed';

/**
 * A kind is written `Kind:short,names`, after a `/` if it has no namespace. Where two share a name the earlier wins,
 * as it does in `oc`.
 */
const TABLE: [apiVersion: string, kinds: string, use?: Use][] = [
  ['v1', 'Pod:po ReplicationController:rc Service:svc ConfigMap:cm Endpoints:ep Event:ev LimitRange:limits'],
  ['v1', 'PersistentVolumeClaim:pvc ResourceQuota:quota Secret ServiceAccount:sa'],
  ['v1', '/Namespace:ns /Node:no /PersistentVolume:pv'],
  ['v1', '/ComponentStatus:cs', 'not assumed'],
  ['apps/v1', 'DaemonSet:ds Deployment:deploy ReplicaSet:rs StatefulSet:sts ControllerRevision'],
  ['autoscaling/v2', 'HorizontalPodAutoscaler:hpa'],
  ['batch/v1', 'CronJob:cj Job'],
  ['certificates.k8s.io/v1', '/CertificateSigningRequest:csr'],
  ['networking.k8s.io/v1', 'Ingress:ing NetworkPolicy:netpol /IngressClass'],
  ['policy/v1', 'PodDisruptionBudget:pdb'],
  ['rbac.authorization.k8s.io/v1', 'Role RoleBinding /ClusterRole /ClusterRoleBinding'],
  ['storage.k8s.io/v1', '/StorageClass:sc /CSIDriver /CSINode /VolumeAttachment'],
  ['admissionregistration.k8s.io/v1', '/MutatingWebhookConfiguration /ValidatingWebhookConfiguration'],
  ['apiextensions.k8s.io/v1', '/CustomResourceDefinition:crd,crds'],
  ['apiregistration.k8s.io/v1', '/APIService'],
  ['scheduling.k8s.io/v1', '/PriorityClass:pc'],
  ['coordination.k8s.io/v1', 'Lease'],
  ['node.k8s.io/v1', '/RuntimeClass'],
  ['discovery.k8s.io/v1', 'EndpointSlice'],
  ['flowcontrol.apiserver.k8s.io/v1', '/FlowSchema /PriorityLevelConfiguration', 'not in text'],
  ['gateway.networking.k8s.io/v1', 'Gateway:gtw /GatewayClass:gc', 'not assumed'],
  ['gateway.networking.k8s.io/v1', 'HTTPRoute GRPCRoute ReferenceGrant:refgrant', 'not assumed'],
  ['apps.openshift.io/v1', 'DeploymentConfig:dc'],
  ['build.openshift.io/v1', 'BuildConfig:bc Build'],
  ['image.openshift.io/v1', 'ImageStream:is'],
  ['oauth.openshift.io/v1', '/OAuthClient', 'not in text'],
  ['project.openshift.io/v1', '/Project', 'not in text'],
  ['route.openshift.io/v1', 'Route'],
  ['security.openshift.io/v1', '/SecurityContextConstraints:scc', 'not in text'],
  ['template.openshift.io/v1', 'Template', 'not in text'],
  ['config.openshift.io/v1', '/ClusterOperator:co /ClusterVersion /Infrastructure /Proxy'],
  ['config.openshift.io/v1', '/APIServer /Authentication /FeatureGate /Image', 'not in text'],
  ['config.openshift.io/v1', '/Ingress /Network /OAuth /Scheduler', 'not in text'],
  ['operator.openshift.io/v1', 'IngressController /Etcd', 'not assumed'],
  ['operator.openshift.io/v1', '/KubeAPIServer /KubeControllerManager /KubeScheduler', 'not assumed'],
  ['machine.openshift.io/v1beta1', 'Machine MachineSet MachineHealthCheck:mhc,mhcs'],
  ['machineconfiguration.openshift.io/v1', '/MachineConfig:mc /MachineConfigPool:mcp'],
  ['machineconfiguration.openshift.io/v1', '/KubeletConfig', 'not assumed'],
  ['metal3.io/v1alpha1', 'BareMetalHost:bmh', 'not assumed'],
  ['operators.coreos.com/v1alpha1', 'CatalogSource:catsrc ClusterServiceVersion:csv,csvs'],
  ['operators.coreos.com/v1alpha1', 'InstallPlan:ip Subscription:sub,subs'],
  ['operators.coreos.com/v1', 'OperatorGroup:og', 'not assumed'],
  ['controlplane.operator.openshift.io/v1alpha1', 'PodNetworkConnectivityCheck', 'not in text'],
  ['hypershift.openshift.io/v1beta1', 'HostedCluster:hc HostedControlPlane:hcp NodePool:np', 'not assumed'],
];

/** What `get all` lists. */
const IN_ALL =
  /^(?:Pod|ReplicationController|Service|(?:Daemon|Replica|Stateful)Set|HorizontalPodAutoscaler|CronJob|Job|(?:Deployment|Build)(?:Config)?|ImageStream|Route)$/;

const KINDS = TABLE.flatMap(([apiVersion, kinds, use]) =>
  kinds.split(' ').map((written) => ({ apiVersion, resource: readKind(apiVersion, written), use })),
);

function readKind(apiVersion: string, written: string): ApiResource {
  const [kind = '', ...shortNames] = written.replace('/', '').split(/[:,]/);
  const { group, version } = splitApiVersion(apiVersion);
  const [singular, namespaced] = [kind.toLowerCase(), !written.startsWith('/')];
  const categories = IN_ALL.test(kind) ? ['all'] : [];
  return { kind, plural: pluralOf(kind), singular, shortNames, group, version, namespaced, categories };
}

/** The kinds that browsing knows without reading the bundle. */
export const BUILT_IN: ApiResource[] = KINDS.filter(({ use }) => use !== 'not assumed').map(({ resource }) => resource);

export function builtIn(kind: string): ApiResource {
  const resource = BUILT_IN.find((each) => each.kind === kind);
  if (!resource) throw new Error(`${kind} is not a built-in kind`);
  return resource;
}

type Known = (typeof KINDS)[number];

// Made on first use, since `get` never needs it.
let byName: Map<string, Known> | undefined;

function lookUp(name: string): Known | undefined {
  byName ??= new Map(KINDS.flatMap((known) => namesInText(known).map((each) => [each, known])));
  return byName.get(name);
}

/** Every name that a text may use, wrong plurals such as `ingresss` included. */
function namesInText({ resource: { kind, singular, plural, shortNames }, use }: Known): string[] {
  if (use === 'not in text') return [];
  const synonyms = kind === 'Namespace' ? ['project', 'projects'] : [];
  return [singular, plural, `${singular}s`, `${singular}es`, ...shortNames, ...synonyms];
}

/** The kind that `po`, `Pod` or `deployments.apps` stands for. An unknown name is made singular and capitalised. */
export function kindNamed(name: string): string {
  const [resource = ''] = name.split('.');
  const guess = resource.replace(/ies$/, 'y').replace(/(?<![su])s$/, '');
  return lookUp(resource.toLowerCase())?.resource.kind ?? guess.charAt(0).toUpperCase() + guess.slice(1);
}

/** As `kindNamed`, but only for a kind in the table. `services.serving.knative.dev` is none. */
export function knownKind(name: string): string | undefined {
  const [resource = '', ...qualifiers] = name.toLowerCase().split('.');
  const known = lookUp(resource);
  const group = qualifiers.filter((each) => !/^v\d/.test(each)).join('.');
  return known?.apiVersion.startsWith(group) ? known.resource.kind : undefined;
}

export function apiVersionOf(kind: string): string | undefined {
  return lookUp(kind.toLowerCase())?.apiVersion;
}

/** `namespace`, unless objects of this kind have none. */
export function namespaceFor(kind: string, namespace: string | undefined): string | undefined {
  return lookUp(kind.toLowerCase())?.resource.namespaced === false ? undefined : namespace;
}

/** The resource's name in the API and in a bundle's paths: `networkpolicies`. */
export function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (kind === 'Endpoints' || kind === 'SecurityContextConstraints') return singular;
  if (/(?:s|x|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}

/** `pods`, `deployments.apps`: unique in a cluster, and the name of a custom kind's definition. */
export function resourceId({ plural, group }: Pick<ApiResource, 'plural' | 'group'>): string {
  return group ? `${plural}.${group}` : plural;
}

/** `pod`, `deployment.apps`: what `-o name` puts before the slash. */
export function qualifiedKind({ kind, group }: Pick<ApiResource, 'kind' | 'group'>): string {
  return resourceId({ plural: kind.toLowerCase(), group });
}

/** `v1`, `apps/v1`. */
export function joinApiVersion({ group, version }: ApiResource): string {
  return group ? `${group}/${version}` : version;
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

/** Where an API server serves a version: `/api/v1`, `/apis/apps/v1`. */
export function apiRoot(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** Where an API server lists a resource: `/apis/apps/v1/namespaces/shop/deployments`. */
export function listPath({ apiVersion, plural }: { apiVersion: string; plural: string }, namespace?: string): string {
  return `${apiRoot(apiVersion)}${namespace ? `/namespaces/${encodeURIComponent(namespace)}` : ''}/${plural}`;
}
