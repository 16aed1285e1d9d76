// Kinds that are known without reading the bundle. Where two share a name the earlier wins, as it does in `oc`.
import { guessPlural, splitApiVersion, type ApiResource } from './resource.ts';

/** A kind is written `Kind[:plural] [shortName...]`; the plural is given only where it cannot be guessed. */
type Group = [apiVersion: string, kinds: { namespaced?: string[]; cluster?: string[] }];

const GROUPS: Group[] = [
  [
    'v1',
    {
      namespaced: [
        'Pod po',
        'ReplicationController rc',
        'Service svc',
        'ConfigMap cm',
        'Endpoints:endpoints ep',
        'Event ev',
        'LimitRange limits',
        'PersistentVolumeClaim pvc',
        'ResourceQuota quota',
        'Secret',
        'ServiceAccount sa',
      ],
      cluster: ['Namespace ns', 'Node no', 'PersistentVolume pv'],
    },
  ],
  [
    'apps/v1',
    { namespaced: ['DaemonSet ds', 'Deployment deploy', 'ReplicaSet rs', 'StatefulSet sts', 'ControllerRevision'] },
  ],
  ['autoscaling/v2', { namespaced: ['HorizontalPodAutoscaler hpa'] }],
  ['batch/v1', { namespaced: ['CronJob cj', 'Job'] }],
  ['certificates.k8s.io/v1', { cluster: ['CertificateSigningRequest csr'] }],
  ['networking.k8s.io/v1', { namespaced: ['Ingress ing', 'NetworkPolicy netpol'], cluster: ['IngressClass'] }],
  ['policy/v1', { namespaced: ['PodDisruptionBudget pdb'] }],
  [
    'rbac.authorization.k8s.io/v1',
    { namespaced: ['Role', 'RoleBinding'], cluster: ['ClusterRole', 'ClusterRoleBinding'] },
  ],
  ['storage.k8s.io/v1', { cluster: ['StorageClass sc', 'CSIDriver', 'CSINode', 'VolumeAttachment'] }],
  ['admissionregistration.k8s.io/v1', { cluster: ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'] }],
  ['apiextensions.k8s.io/v1', { cluster: ['CustomResourceDefinition crd crds'] }],
  ['apiregistration.k8s.io/v1', { cluster: ['APIService'] }],
  ['scheduling.k8s.io/v1', { cluster: ['PriorityClass pc'] }],
  ['coordination.k8s.io/v1', { namespaced: ['Lease'] }],
  ['node.k8s.io/v1', { cluster: ['RuntimeClass'] }],
  ['discovery.k8s.io/v1', { namespaced: ['EndpointSlice'] }],
  ['flowcontrol.apiserver.k8s.io/v1', { cluster: ['FlowSchema', 'PriorityLevelConfiguration'] }],
  ['apps.openshift.io/v1', { namespaced: ['DeploymentConfig dc'] }],
  ['build.openshift.io/v1', { namespaced: ['BuildConfig bc', 'Build'] }],
  ['image.openshift.io/v1', { namespaced: ['ImageStream is'] }],
  ['oauth.openshift.io/v1', { cluster: ['OAuthClient'] }],
  ['project.openshift.io/v1', { cluster: ['Project'] }],
  ['route.openshift.io/v1', { namespaced: ['Route'] }],
  ['security.openshift.io/v1', { cluster: ['SecurityContextConstraints:securitycontextconstraints scc'] }],
  ['template.openshift.io/v1', { namespaced: ['Template'] }],
  [
    'config.openshift.io/v1',
    {
      cluster: [
        'ClusterOperator co',
        'ClusterVersion',
        'APIServer',
        'Authentication',
        'FeatureGate',
        'Image',
        'Infrastructure',
        'Ingress',
        'Network',
        'OAuth',
        'Proxy',
        'Scheduler',
      ],
    },
  ],
  ['machine.openshift.io/v1beta1', { namespaced: ['Machine', 'MachineSet', 'MachineHealthCheck mhc mhcs'] }],
  ['machineconfiguration.openshift.io/v1', { cluster: ['MachineConfig mc', 'MachineConfigPool mcp'] }],
  [
    'operators.coreos.com/v1alpha1',
    {
      namespaced: ['CatalogSource catsrc', 'ClusterServiceVersion csv csvs', 'InstallPlan ip', 'Subscription sub subs'],
    },
  ],
  ['controlplane.operator.openshift.io/v1alpha1', { namespaced: ['PodNetworkConnectivityCheck'] }],
];

const IN_ALL = new Set([
  'Pod',
  'ReplicationController',
  'Service',
  'DaemonSet',
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'HorizontalPodAutoscaler',
  'CronJob',
  'Job',
  'DeploymentConfig',
  'BuildConfig',
  'Build',
  'ImageStream',
  'Route',
]);

function parseKind(apiVersion: string, written: string, namespaced: boolean): ApiResource {
  const [names = '', ...shortNames] = written.split(' ');
  const [kind = '', plural = guessPlural(kind)] = names.split(':');
  const { group, version } = splitApiVersion(apiVersion);
  const categories = IN_ALL.has(kind) ? ['all'] : [];
  return { kind, plural, singular: kind.toLowerCase(), shortNames, group, version, namespaced, categories };
}

export const BUILT_IN: ApiResource[] = GROUPS.flatMap(([apiVersion, { namespaced = [], cluster = [] }]) => [
  ...namespaced.map((written) => parseKind(apiVersion, written, true)),
  ...cluster.map((written) => parseKind(apiVersion, written, false)),
]);

export function builtIn(kind: string): ApiResource {
  const resource = BUILT_IN.find((each) => each.kind === kind);
  if (!resource) throw new Error(`${kind} is not a built-in kind`);
  return resource;
}

/** Whether a CustomResourceDefinition can define this kind; Kubernetes' own groups have none. */
export function mayBeCustom({ group }: ApiResource): boolean {
  return group.includes('.');
}
