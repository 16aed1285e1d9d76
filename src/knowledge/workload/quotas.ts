// The arithmetic of quota admission.
import type { Allowance } from '../../kube/quota.ts';
import { formatAmount, podAmount } from '../../kube/requests.ts';
import type { Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Defect } from '../../model/report.ts';
import { fieldName, patch } from '../shared/defects.ts';

/** What one more pod would add. */
export function chargeOf(spec: Part, resource: string): number {
  const [, side = 'requests', name = ''] = /^(?:(requests|limits)\.|count\/(?=pods$))?(.*)$/.exec(resource) ?? [];
  return podAmount(spec, side === 'limits' ? 'limits' : 'requests', name);
}

export function quotaType(resource: string): string {
  if (/(?:^|\.)cpu$/.test(resource)) return 'quota-cpu';
  if (/(?:^|\.)memory$|hugepages/.test(resource)) return 'quota-memory';
  if (/storage$|persistentvolumeclaims$/.test(resource)) return 'quota-storage';
  return /^(?:count\/)?pods$/.test(resource) ? 'quota-pods' : 'quota-objects';
}

export function usageOf({ resource, used, hard }: Allowance): string {
  return `${formatAmount(resource, used)} of ${formatAmount(resource, hard)} ${resource}`;
}

/** `wanted` is what must be admitted on top of what is used. */
export function quotaDefect(
  { quota, resource, used, hard }: Allowance,
  wanted: number | undefined,
  cluster: Cluster,
): Defect {
  const path = ['spec', 'hard', resource];
  const enough = wanted === undefined ? undefined : formatAmount(resource, used + wanted);
  return {
    type: quotaType(resource),
    object: quota,
    field: fieldName(path),
    found: formatAmount(resource, hard),
    expected: enough && `at least ${enough}`,
    remedy: enough && quota.namespace ? patch(cluster, quota, path, enough) : undefined,
  };
}
