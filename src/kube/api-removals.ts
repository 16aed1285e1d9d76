// The API versions that each release of Kubernetes stopped serving, by its Deprecated API Migration Guide.

const APPS = 'controllerrevisions daemonsets deployments replicasets statefulsets';
const FLOW_CONTROL = 'flowschemas prioritylevelconfigurations';

/** For each minor version: the API version, its successor, and the resources that it lost. */
const REMOVED: Record<number, [api: string, successor: string, resources: string][]> = {
  16: [
    ['extensions/v1beta1', 'apps/v1', 'daemonsets deployments replicasets'],
    ['extensions/v1beta1', 'networking.k8s.io/v1', 'networkpolicies'],
    ['extensions/v1beta1', 'policy/v1beta1', 'podsecuritypolicies'],
    ['apps/v1beta1', 'v1', APPS],
    ['apps/v1beta2', 'v1', APPS],
  ],
  22: [
    ['admissionregistration.k8s.io/v1beta1', 'v1', 'mutatingwebhookconfigurations validatingwebhookconfigurations'],
    ['apiextensions.k8s.io/v1beta1', 'v1', 'customresourcedefinitions'],
    ['apiregistration.k8s.io/v1beta1', 'v1', 'apiservices'],
    ['authentication.k8s.io/v1beta1', 'v1', 'tokenreviews'],
    [
      'authorization.k8s.io/v1beta1',
      'v1',
      'localsubjectaccessreviews selfsubjectaccessreviews selfsubjectrulesreviews subjectaccessreviews',
    ],
    ['certificates.k8s.io/v1beta1', 'v1', 'certificatesigningrequests'],
    ['coordination.k8s.io/v1beta1', 'v1', 'leases'],
    ['extensions/v1beta1', 'networking.k8s.io/v1', 'ingresses'],
    ['networking.k8s.io/v1beta1', 'v1', 'ingresses ingressclasses'],
    ['rbac.authorization.k8s.io/v1beta1', 'v1', 'clusterroles clusterrolebindings roles rolebindings'],
    ['scheduling.k8s.io/v1beta1', 'v1', 'priorityclasses'],
    ['storage.k8s.io/v1beta1', 'v1', 'csidrivers csinodes storageclasses volumeattachments'],
  ],
  25: [
    ['autoscaling/v2beta1', 'v2', 'horizontalpodautoscalers'],
    ['batch/v1beta1', 'v1', 'cronjobs'],
    ['discovery.k8s.io/v1beta1', 'v1', 'endpointslices'],
    ['events.k8s.io/v1beta1', 'v1', 'events'],
    ['node.k8s.io/v1beta1', 'v1', 'runtimeclasses'],
    ['policy/v1beta1', 'v1', 'poddisruptionbudgets'],
    ['policy/v1beta1', 'Pod Security Admission', 'podsecuritypolicies'],
  ],
  26: [
    ['autoscaling/v2beta2', 'v2', 'horizontalpodautoscalers'],
    ['flowcontrol.apiserver.k8s.io/v1beta1', 'v1beta2', FLOW_CONTROL],
  ],
  27: [['storage.k8s.io/v1beta1', 'v1', 'csistoragecapacities']],
  29: [['flowcontrol.apiserver.k8s.io/v1beta2', 'v1beta3', FLOW_CONTROL]],
  32: [['flowcontrol.apiserver.k8s.io/v1beta3', 'v1', FLOW_CONTROL]],
};

/** Of later releases, only the cluster itself can say what they remove. */
export const LAST_KNOWN_MINOR = 32;

export interface Removal {
  minor: number;
  successor: string;
}

export function removalOf(apiVersion: string, resource: string): Removal | undefined {
  for (const [minor, entries] of Object.entries(REMOVED)) {
    const [, successor] =
      entries.find(([api, , resources]) => api === apiVersion && resources.split(' ').includes(resource)) ?? [];
    if (successor)
      return { minor: Number(minor), successor: successor.replace(/^v\d/, `${apiVersion.split('/')[0]}/$&`) };
  }
  return undefined;
}

/** The minor version that removed the last beta of a resource. Give its group if known, as a CRD may share its name. */
export function lastBetaRemovedIn(resource: string, group?: string): number | undefined {
  const minors = Object.entries(REMOVED).flatMap(([minor, entries]) =>
    entries
      .filter(([, , resources]) => resources.split(' ').includes(resource))
      .map(([api]) => ({ minor: Number(minor), isOfGroup: group === undefined || api.startsWith(`${group}/`) })),
  );
  return minors.some(({ isOfGroup }) => isOfGroup) ? minors.at(-1)!.minor : undefined;
}

export function removesAny(after: number, upTo: number): boolean {
  return Object.keys(REMOVED).some((minor) => Number(minor) > after && Number(minor) <= upTo);
}
