import type { JsonObject } from '../../../model/json.ts';
import { conditions, PHRASE, type Table, TRUTH } from './table.ts';

const namespaces: Table = {
  kind: 'Namespace',
  layouts: ['NAME,STATUS,AGE', 'NAME,DISPLAY NAME?,STATUS'],
  patterns: { STATUS: '(?:Active|Terminating)', 'DISPLAY NAME': PHRASE },
  build: (cells) => ({ status: { phase: cells.STATUS } }),
};

const apiServices: Table = {
  kind: 'APIService',
  layouts: ['NAME,SERVICE,AVAILABLE,AGE'],
  patterns: { SERVICE: String.raw`(?:Local|[\w-]+/[\w.-]+)`, AVAILABLE: String.raw`${TRUTH}(?: \(\w+\))?` },
  isDistinctive: true,
  build(cells) {
    const [status, reason] = cells.AVAILABLE?.match(/\w+/g) ?? [];
    const [namespace, name] = cells.SERVICE?.split('/') ?? [];
    return {
      spec: { service: name === undefined ? undefined : { namespace, name } },
      status: { conditions: conditions({ Available: status }, { Available: { reason } }) },
    };
  },
};

const AMOUNT = String.raw`[^\s:]+: [^\s/]+/[^\s,]+`;
const USAGE = `${AMOUNT}(?:, ${AMOUNT}){0,60}`;

const quotas: Table = {
  kind: 'ResourceQuota',
  layouts: ['NAME,AGE,REQUEST?,LIMIT?', 'NAME,REQUEST?,LIMIT?,AGE'],
  patterns: { REQUEST: USAGE, LIMIT: USAGE },
  build(cells) {
    const used: JsonObject = {};
    const hard: JsonObject = {};
    for (const entry of `${cells.REQUEST ?? ''}, ${cells.LIMIT ?? ''}`.split(', ')) {
      const [, resource, amount, limit] = /^([^\s:]+): ([^/]+)\/(.+)$/.exec(entry) ?? [];
      if (resource) [used[resource], hard[resource]] = [amount, limit];
    }
    return { spec: { hard }, status: { hard, used } };
  },
};

export const clusterTables = [namespaces, apiServices, quotas];
