// What a pod asks for, added up as the scheduler and quota admission do.
import { objectAt, type Json } from '../model/json.ts';
import { formatQuantity, parseQuantity } from './quantity.ts';
import { containersIn, type Part } from './workload.ts';

type Side = 'requests' | 'limits';

/** YAML written by hand leaves `cpu: 2` unquoted. */
export function amountOf(value: Json | undefined): number | undefined {
  return typeof value === 'string' || typeof value === 'number' ? parseQuantity(String(value)) : undefined;
}

export function formatAmount(resource: string, amount: number): string {
  return formatQuantity(amount, /memory|storage|hugepages/.test(resource));
}

/** Where a container states its amount. A request that is left out is as large as the limit. */
export function amountIn(container: Part, side: Side, resource: string): Part | undefined {
  return [side, 'limits'].map((each) => container.part('resources', each, resource)).find((part) => part.at());
}

/** Init containers run one by one, beside only the sidecars that started before them. */
export function podAmount(spec: Part, side: Side, resource: string): number {
  if (resource === 'pods') return 1;
  const of = (container: Part): number => amountOf(amountIn(container, side, resource)?.at()) ?? 0;
  let [running, peak] = [0, 0];
  for (const container of spec.parts('initContainers')) {
    peak = Math.max(peak, running + of(container));
    if (container.string('restartPolicy') === 'Always') running += of(container);
  }
  for (const container of spec.parts('containers')) running += of(container);
  const ofPod = amountOf(spec.at('resources', side, resource));
  return (ofPod ?? Math.max(running, peak)) + (amountOf(spec.at('overhead', resource)) ?? 0);
}

export function requestedResources(spec: Part): string[] {
  const names = containersIn(spec).flatMap((container) =>
    ['requests', 'limits'].flatMap((side) => Object.keys(objectAt(container.at('resources', side)))),
  );
  return [...new Set(['pods', ...names])];
}
