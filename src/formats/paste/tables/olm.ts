import { BOOLEAN, flag, items, PHRASE, type Table } from './table.ts';

const serviceVersions: Table = {
  kind: 'ClusterServiceVersion',
  layouts: ['NAME,DISPLAY,VERSION?,RELEASE?,REPLACES?,PHASE?'],
  patterns: {
    DISPLAY: PHRASE,
    VERSION: String.raw`\d+\.\d\S*`,
    RELEASE: String.raw`\d\S*`,
    REPLACES: String.raw`[a-z][\w-]*\.\S+`,
    PHASE: '(?:Pending|InstallReady|Installing|Succeeded|Failed|Replacing|Deleting|Unknown)',
  },
  confirms: (cells) => cells.VERSION !== undefined,
  build: (cells) => ({
    spec: { displayName: cells.DISPLAY, version: cells.VERSION, replaces: cells.REPLACES },
    status: { phase: cells.PHASE },
  }),
};

const subscriptions: Table = {
  kind: 'Subscription',
  layouts: ['NAME,PACKAGE,SOURCE,CHANNEL?'],
  confirms: (cells) => /[.-]/.test(cells.SOURCE ?? ''),
  build: (cells) => ({ spec: { name: cells.PACKAGE, source: cells.SOURCE, channel: cells.CHANNEL } }),
};

const installPlans: Table = {
  kind: 'InstallPlan',
  layouts: ['NAME,CSV,SOURCE?,APPROVAL,APPROVED'],
  patterns: { APPROVAL: '(?:Automatic|Manual)', APPROVED: BOOLEAN },
  isDistinctive: true,
  build: (cells) => ({
    spec: { clusterServiceVersionNames: items(cells.CSV), approval: cells.APPROVAL, approved: flag(cells.APPROVED) },
  }),
};

const catalogSources: Table = {
  kind: 'CatalogSource',
  layouts: ['NAME,DISPLAY?,TYPE,PUBLISHER?,AGE'],
  patterns: { DISPLAY: PHRASE, TYPE: '(?:grpc|internal|configmap)', PUBLISHER: PHRASE },
  build: (cells) => ({ spec: { displayName: cells.DISPLAY, sourceType: cells.TYPE, publisher: cells.PUBLISHER } }),
};

export const olmTables = [serviceVersions, subscriptions, installPlans, catalogSources];
