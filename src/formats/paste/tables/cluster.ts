// The tables of nodes, namespaces, quotas, settings, accounts and rights.
// The rows of Roles and LimitRanges hold only a name and a date, so they need no table.
import type { JsonObject } from '../../../model/json.ts';
import { NONE } from '../partial.ts';
import { ADDRESS, conditions, flag, integer, items, NUMBER, PHRASE, TRUTH, type Table } from './table.ts';

const READINESS = new Map(Object.entries({ Ready: 'True', NotReady: 'False', Unknown: 'Unknown' }));

export const nodes: Table = {
  kind: 'Node',
  layouts: [
    'NAME,STATUS,ROLES?,AGE,VERSION,INTERNAL-IP?,EXTERNAL-IP?',
    'NAME,STATUS,ROLES?,AGE,VERSION,INTERNAL-IP?,EXTERNAL-IP,OS-IMAGE,KERNEL-VERSION,CONTAINER-RUNTIME?',
  ],
  patterns: {
    STATUS: '(?:Ready|NotReady|Unknown)(?:,[A-Za-z]+){0,3}',
    ROLES: String.raw`(?:[a-z][\w,.-]{0,200}|<none>)`,
    VERSION: String.raw`v\d\S*`,
    'INTERNAL-IP': ADDRESS,
    'EXTERNAL-IP': ADDRESS,
    'OS-IMAGE': PHRASE,
    'KERNEL-VERSION': String.raw`(?:\d+\.\d+\.\d\S*(?: \(\w+\))?|<unknown>)`,
    'CONTAINER-RUNTIME': String.raw`(?:[\w-]+://\S*|<unknown>)`,
  },
  isDistinctive: true,
  build(cells) {
    const [readiness = '', ...marks] = items(cells.STATUS) ?? [];
    const addresses = Object.entries({ InternalIP: cells['INTERNAL-IP'], ExternalIP: cells['EXTERNAL-IP'] })
      .filter(([, address]) => address !== undefined && address !== 'None')
      .map(([type, address]) => ({ type, address }));
    return {
      someLabels: roleLabels(cells.ROLES),
      spec: { unschedulable: marks.includes('SchedulingDisabled') || undefined },
      status: {
        conditions: conditions({ Ready: READINESS.get(readiness) }),
        addresses: addresses.length > 0 ? addresses : undefined,
        nodeInfo: {
          kubeletVersion: cells.VERSION,
          osImage: cells['OS-IMAGE'],
          kernelVersion: cells['KERNEL-VERSION'],
          containerRuntimeVersion: cells['CONTAINER-RUNTIME'],
        },
      },
    };
  },
};

// Before 1.6. Namespaces have the same header, so only the command tells these apart.
export const oldNodes: Table = { ...nodes, layouts: ['NAME,STATUS,AGE'], isDistinctive: false };

function roleLabels(roles: string | undefined): JsonObject {
  return Object.fromEntries((items(roles) ?? []).map((role) => [`node-role.kubernetes.io/${role}`, '']));
}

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

const configMaps: Table = {
  kind: 'ConfigMap',
  layouts: ['NAME,DATA,AGE'],
  patterns: { DATA: NUMBER },
  build: (cells) => ({ data: cells.DATA === '0' ? NONE : undefined }),
};

const secrets: Table = {
  kind: 'Secret',
  layouts: ['NAME,TYPE,DATA,AGE'],
  patterns: { DATA: NUMBER },
  build: (cells) => ({ type: cells.TYPE, data: cells.DATA === '0' ? NONE : undefined }),
};

const accounts: Table = {
  kind: 'ServiceAccount',
  layouts: ['NAME,SECRETS,AGE'],
  patterns: { SECRETS: NUMBER },
  build: () => ({}),
};

const SUBJECTS = String.raw`\S+(?:, \S+){0,100}`;

const bindings: Table = {
  kind: 'RoleBinding',
  layouts: ['NAME,ROLE,AGE,USERS?,GROUPS?,SERVICEACCOUNTS?'],
  patterns: { ROLE: String.raw`(?:Cluster)?Role/\S+`, USERS: SUBJECTS, GROUPS: SUBJECTS, SERVICEACCOUNTS: SUBJECTS },
  build(cells) {
    const [kind, name] = cells.ROLE?.split('/') ?? [];
    const subjects = [
      ...(items(cells.USERS) ?? []).map((user) => ({ kind: 'User', name: user })),
      ...(items(cells.GROUPS) ?? []).map((group) => ({ kind: 'Group', name: group })),
      ...(items(cells.SERVICEACCOUNTS) ?? []).map((account) => {
        const [namespace, own] = account.split('/');
        return { kind: 'ServiceAccount', name: own, namespace: namespace || undefined };
      }),
    ];
    return { roleRef: { kind, name }, subjects: subjects.length > 0 ? subjects : undefined };
  },
};

const leases: Table = {
  kind: 'Lease',
  layouts: ['NAME,HOLDER,AGE'],
  build: (cells) => ({ spec: { holderIdentity: cells.HOLDER } }),
};

const priorityClasses: Table = {
  kind: 'PriorityClass',
  layouts: ['NAME,VALUE,GLOBAL-DEFAULT,AGE,PREEMPTIONPOLICY?'],
  build: (cells) => ({
    value: integer(cells.VALUE),
    globalDefault: flag(cells['GLOBAL-DEFAULT']),
    preemptionPolicy: cells.PREEMPTIONPOLICY,
  }),
};

export const configTables = [
  configMaps,
  secrets,
  accounts,
  bindings,
  { ...bindings, kind: 'ClusterRoleBinding' },
  leases,
  priorityClasses,
];
