// Variants come from a job's name, not from its artifacts: failed runs gather more than passing ones do, so what
// the artifacts reveal would itself go with failure.

export const DIMENSIONS = ['platform', 'network', 'upgrade', 'architecture', 'release'] as const;
export type Dimension = (typeof DIMENSIONS)[number];
export type Variants = Record<Dimension, string>;

export const UNKNOWN = 'unknown';

// In order of precedence, since a name may hold several: `rosa-aws-sts`.
const PLATFORMS: Record<string, RegExp> = {
  rosa: /^rosa$/,
  aws: /^(?:aws|eks)$/,
  azure: /^(?:azure4?|azurestack|aks|aro)$/,
  gcp: /^(?:gcp|gce|gke)$/,
  vsphere: /^vsphere$/,
  openstack: /^openstack$/,
  metal: /^(?:metal|baremetal(?:ds)?|metal3)$/,
  ovirt: /^ovirt$/,
  libvirt: /^libvirt$/,
  nutanix: /^nutanix$/,
  powervs: /^powervs$/,
  ibmcloud: /^ibmcloud$/,
  alibaba: /^alibaba(?:cloud)?$/,
  kind: /^kind$/,
};
const NETWORKS = { ovn: /^ovnk?$/, sdn: /^sdn$/, calico: /^calico$/, cilium: /^cilium$/, kuryr: /^kuryr$/ };
const ARCHITECTURES = {
  arm64: /^(?:arm64|aarch64|arm)$/,
  ppc64le: /^ppc64le$/,
  s390x: /^s390x$/,
  multi: /^(?:multi|heterogeneous)$/,
};

/** `cloud` is the job's `ci-operator.openshift.io/cloud` label, for names that tell no platform. */
export function variantsOf(job: string, cloud = ''): Variants {
  const words = job.toLowerCase().split(/[-_]/);
  const releases = words.filter((word) => /^\d+\.\d+$/.test(word)).sort(byVersion);
  const upgrade = releases[0] === releases.at(-1) ? 'micro' : 'minor';
  return {
    platform: firstNamed(PLATFORMS, words) ?? firstNamed(PLATFORMS, cloud.split('-')) ?? UNKNOWN,
    network: firstNamed(NETWORKS, words) ?? UNKNOWN,
    upgrade: words.includes('upgrade') ? upgrade : 'none',
    architecture: firstNamed(ARCHITECTURES, words) ?? 'amd64',
    release: releases.at(-1) ?? UNKNOWN,
  };
}

function firstNamed(values: Record<string, RegExp>, words: string[]): string | undefined {
  return Object.entries(values).find(([, pattern]) => words.some((word) => pattern.test(word)))?.[0];
}

function byVersion(a: string, b: string): number {
  const [aMajor = 0, aMinor = 0] = a.split('.').map(Number);
  const [bMajor = 0, bMinor = 0] = b.split('.').map(Number);
  return aMajor - bMajor || aMinor - bMinor;
}
