// What a ResourceQuota's status says.
import { reference, type Entity } from '../model/entity.ts';
import { objectAt } from '../model/json.ts';
import type { Resource } from '../model/resource.ts';
import { amountOf } from './requests.ts';

/** One resource of a quota, such as `requests.cpu`. */
export interface Allowance {
  quota: Entity;
  resource: string;
  used: number;
  hard: number;
}

export function allowancesOf(quota: Resource): Allowance[] {
  return Object.entries(objectAt(quota.value, 'status', 'hard')).flatMap(([resource, limit]) => {
    const [used, hard] = [amountOf(quota.at('status', 'used', resource)), amountOf(limit)];
    return used === undefined || hard === undefined ? [] : [{ quota: reference(quota), resource, used, hard }];
  });
}
