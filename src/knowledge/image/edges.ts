// Where a failed pull is part of something larger.
import type { Candidate, Edge } from '../../model/diagnosis.ts';
import { hours, minutes } from '../../model/time.ts';
import { edges, NODE_TIMING } from '../shared/needs.ts';
import { isSure, says } from '../shared/predicates.ts';
import { needsRegistry } from './registry-storage-unconfigured.ts';

function isRegistryClaim({ entities }: Candidate): boolean {
  return entities.some(({ name, namespace }) => namespace === 'openshift-image-registry' || name.includes('registry'));
}

export const IMAGE_EDGES: readonly Edge[] = [
  ...edges('machine/firstboot-image-pull-failed', 'image/pull-failed', 'node', { ...NODE_TIMING, leadMs: minutes(30) }),
  ...edges('mco/os-update-failed', 'image/pull-failed', 'quoted'),
  // Under pressure the kubelet deletes images, so a failed pull follows from it unless the registry gave a reason of
  // its own.
  ...edges('node/disk-pressure', 'image/pull-failed', 'node', {
    ...NODE_TIMING,
    when: (cause, effect) =>
      says(effect, /no space left/i) ||
      (isSure(cause) && !says(effect, /unauthorized|not found|manifest unknown|x509|toomanyrequests/i)),
  }),
  ...edges('image/registry-storage-unconfigured', ['image/pull-failed', 'dns/record-missing'], 'cluster', {
    when: needsRegistry,
  }),
  ...edges('storage/pvc-unbound', 'image/registry-storage-unconfigured', 'cluster', {
    leadMs: hours(1),
    when: isRegistryClaim,
  }),
];
