// What is kept of a CI run and of a bug.
import type { Time } from '../model/time.ts';

/** Prow's final states. */
export type RunState = 'success' | 'failure' | 'error' | 'aborted';

export interface RunId {
  job: string;
  /** Build ids exceed 2^53. */
  buildId: string;
}

/** The little that statistics need of every run. */
export interface RunOutcome extends RunId {
  state: RunState;
  finished: Time;
  /** The analyser's top cause, as `id` or `id:variant`; empty where it found none. */
  cause: string;
  /** That cause's title; else the failed step's own error or the failed test's assertion, if one was found. */
  title: string;
}

export interface CiRun extends RunOutcome {
  /** `periodic`, `presubmit`, `postsubmit` or `batch`. */
  type: string;
  started: Time;
  url: string;
}

/** What a run or a bug can share with another: failed tests, and messages with their variable parts masked. */
export interface Signature {
  traits: string[];
  /** Traits that did no harm in this run. */
  noise: string[];
}

/** All that is kept of a run. */
export interface RunRecord extends CiRun, Signature {
  variants: Variants;
  /** The tag of the release under test. */
  payload?: string;
  passedTests: string[];
  failedTests: string[];
  flakedTests: string[];
  /** The text of every failure and flake, as in search.ci's `junit.failures`. */
  junit: string;
  buildLog: string;
  /** The analyser's Report, as JSON. */
  report: string;
}

export interface Bug {
  /** `1234567` in Bugzilla, `OCPBUGS-123` in Jira, or a text file's name. */
  key: string;
  /** search.ci's words: Jira's are issues, all others bugs. */
  kind: 'bug' | 'issue';
  title: string;
  status: string;
  url: string;
  cause: string;
  traits: string[];
}

export interface BugRecord extends Bug {
  text: string;
}

export function runKey({ job, buildId }: RunId): string {
  return `${job}/${buildId}`;
}

/** An aborted run neither failed nor passed. */
export function hasFailed({ state }: Pick<RunOutcome, 'state'>): boolean {
  return state === 'failure' || state === 'error';
}

// Variants come from a job's name, not from its artifacts. Failed runs gather more than passing ones do, so a
// `network=ovn` that was read from a must-gather would seem to go with failure.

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
