import { OBJECTS, type PathFacts } from './layout.ts';

const KINDS_BY_GROUP: Record<string, string> = {
  '': 'ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod ReplicationController ResourceQuota Service ServiceAccount',
  apps: 'DaemonSet Deployment ReplicaSet StatefulSet',
  batch: 'CronJob Job',
  policy: 'PodDisruptionBudget',
  'admissionregistration.k8s.io': 'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'certificates.k8s.io': 'CertificateSigningRequest',
  'coordination.k8s.io': 'Lease',
  'discovery.k8s.io': 'EndpointSlice',
  'networking.k8s.io': 'Ingress NetworkPolicy',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'StorageClass VolumeAttachment',
  'autoscaling.openshift.io': 'MachineAutoscaler',
  'config.openshift.io':
    'APIServer Authentication ClusterOperator ClusterVersion FeatureGate Image Infrastructure Network OAuth Proxy Scheduler',
  'machine.openshift.io': 'ControlPlaneMachineSet Machine MachineHealthCheck MachineSet',
  'machineconfiguration.openshift.io': 'ContainerRuntimeConfig KubeletConfig MachineConfig MachineConfigPool',
  'operators.coreos.com': 'ClusterServiceVersion InstallPlan Subscription',
  'route.openshift.io': 'Route',
};

const SHORT_NAMES: Record<string, string> = {
  crd: 'customresourcedefinitions',
  csr: 'certificatesigningrequests',
  pdbs: 'poddisruptionbudgets',
  pvcs: 'persistentvolumeclaims',
  pvs: 'persistentvolumes',
  version: 'clusterversions',
};

let resources: Map<string, PathFacts> | undefined;

/** The objects in a file or folder that a collector named after them: `pods`, `node`, `pvcs`, `storage-classes`. */
export function objectsCalled(name = ''): PathFacts | undefined {
  resources ??= indexResources();
  const word = name.replaceAll('-', '');
  return resources.get(Object.hasOwn(SHORT_NAMES, word) ? SHORT_NAMES[word]! : word);
}

function indexResources(): Map<string, PathFacts> {
  const index = new Map<string, PathFacts>();
  for (const [group, kinds] of Object.entries(KINDS_BY_GROUP)) {
    for (const kind of kinds.split(' ')) {
      const singular = kind.toLowerCase();
      const plural = singular.replace(/y$/, 'ie').replace(/ss$/, 'sse').replace(/s?$/, 's');
      const facts = { ...OBJECTS, kind, plural, group };
      index.set(singular, facts).set(plural, facts);
    }
  }
  return index;
}
