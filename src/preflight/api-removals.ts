// The API versions that each release of Kubernetes stopped serving, by its Deprecated API Migration Guide.

/** For each minor version: the API version, its successor, and its resources if others of it lived on. */
const REMOVED: Record<number, [api: string, successor: string, resources?: string][]> = {
  16: [
    ['extensions/v1beta1', 'apps/v1', 'daemonsets deployments replicasets'],
    ['extensions/v1beta1', 'networking.k8s.io/v1', 'networkpolicies'],
    ['extensions/v1beta1', 'policy/v1beta1', 'podsecuritypolicies'],
    ['apps/v1beta1', 'apps/v1'],
    ['apps/v1beta2', 'apps/v1'],
  ],
  22: [
    ['admissionregistration.k8s.io/v1beta1', 'v1', 'mutatingwebhookconfigurations validatingwebhookconfigurations'],
    ['apiextensions.k8s.io/v1beta1', 'v1'],
    ['apiregistration.k8s.io/v1beta1', 'v1'],
    ['authentication.k8s.io/v1beta1', 'v1', 'tokenreviews'],
    ['authorization.k8s.io/v1beta1', 'v1'],
    ['certificates.k8s.io/v1beta1', 'v1', 'certificatesigningrequests'],
    ['coordination.k8s.io/v1beta1', 'v1', 'leases'],
    ['extensions/v1beta1', 'networking.k8s.io/v1', 'ingresses'],
    ['networking.k8s.io/v1beta1', 'v1', 'ingresses ingressclasses'],
    ['rbac.authorization.k8s.io/v1beta1', 'v1'],
    ['scheduling.k8s.io/v1beta1', 'v1', 'priorityclasses'],
    ['storage.k8s.io/v1beta1', 'v1', 'csidrivers csinodes storageclasses volumeattachments'],
  ],
  25: [
    ['autoscaling/v2beta1', 'v2'],
    ['batch/v1beta1', 'v1'],
    ['discovery.k8s.io/v1beta1', 'v1'],
    ['events.k8s.io/v1beta1', 'v1'],
    ['node.k8s.io/v1beta1', 'v1'],
    ['policy/v1beta1', 'v1', 'poddisruptionbudgets'],
    ['policy/v1beta1', 'Pod Security Admission', 'podsecuritypolicies'],
  ],
  26: [
    ['autoscaling/v2beta2', 'v2'],
    ['flowcontrol.apiserver.k8s.io/v1beta1', 'v1beta2'],
  ],
  27: [['storage.k8s.io/v1beta1', 'v1', 'csistoragecapacities']],
  29: [['flowcontrol.apiserver.k8s.io/v1beta2', 'v1beta3']],
  32: [['flowcontrol.apiserver.k8s.io/v1beta3', 'v1']],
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
      entries.find(([api, , only]) => api === apiVersion && (only?.split(' ').includes(resource) ?? true)) ?? [];
    if (successor)
      return { minor: Number(minor), successor: successor.replace(/^v\d/, `${apiVersion.split('/')[0]}/$&`) };
  }
  return undefined;
}

export function removesAny(after: number, upTo: number): boolean {
  return Object.keys(REMOVED).some((minor) => Number(minor) > after && Number(minor) <= upTo);
}
