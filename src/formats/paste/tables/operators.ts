// The tables of OpenShift's own operators, and of those that OLM installs.
import { BOOLEAN, conditions, flag, items, MESSAGE, PHRASE, timeOf, TRUTH, type Cells, type Table } from './table.ts';

const VERSION = String.raw`(?:\d+\.\d\S*|unknown)`;

const clusterOperators: Table = {
  kind: 'ClusterOperator',
  layouts: [
    'NAME,VERSION?,AVAILABLE,PROGRESSING,DEGRADED,SINCE?,MESSAGE?',
    'NAME,VERSION?,AVAILABLE,PROGRESSING,FAILING,SINCE',
  ],
  patterns: { VERSION, AVAILABLE: TRUTH, PROGRESSING: TRUTH, DEGRADED: TRUTH, FAILING: TRUTH, MESSAGE },
  isDistinctive: true,
  // A pool's row has three such statuses too, and then counts.
  confirms: (cells) => cells.NAMESPACE === undefined && !/^\d+ \d+ /.test(cells.MESSAGE ?? ''),
  build(cells) {
    const statuses = {
      Available: cells.AVAILABLE,
      Progressing: cells.PROGRESSING,
      Degraded: cells.DEGRADED ?? cells.FAILING,
    };
    const details = { Available: { lastTransitionTime: timeOf(cells.SINCE) } };
    const explained = explainedCondition(statuses, cells.MESSAGE ?? '');
    return {
      status: {
        versions: cells.VERSION === undefined ? undefined : [{ name: 'operator', version: cells.VERSION }],
        conditions: conditions(statuses, details).map((condition) =>
          condition.type === explained ? { ...condition, message: cells.MESSAGE } : condition,
        ),
      },
    };
  },
};

// The server shows the message of the worst condition. Most operators also name the condition in the message.
function explainedCondition(statuses: Cells, message: string): string {
  const named = /^\w+?(Available|Progressing|Degraded): /.exec(message)?.[1];
  if (named) return named;
  if (statuses.Available === 'False') return 'Available';
  if (statuses.Degraded === 'True') return 'Degraded';
  return statuses.Progressing === 'True' ? 'Progressing' : 'Available';
}

const clusterVersion: Table = {
  kind: 'ClusterVersion',
  layouts: ['NAME,VERSION?,AVAILABLE,PROGRESSING,SINCE,STATUS'],
  patterns: { NAME: String.raw`(?:[\w.]+/)?version`, VERSION, AVAILABLE: TRUTH, PROGRESSING: TRUTH, STATUS: MESSAGE },
  isDistinctive: true,
  build(cells) {
    const message = cells.STATUS ?? '';
    // VERSION is the last completed one; only the message names a version that is being applied.
    const target = /^(?:Working towards|Unable to apply) (\d[^\s:]*)/.exec(message)?.[1];
    const history = [
      { state: 'Partial', version: target },
      { state: 'Completed', version: cells.VERSION },
    ].filter(({ version }) => version !== undefined);
    return {
      status: {
        desired: { version: target ?? (cells.PROGRESSING === 'False' ? cells.VERSION : undefined) },
        history,
        conditions: conditions(
          { Available: cells.AVAILABLE, Progressing: cells.PROGRESSING },
          { Progressing: { lastTransitionTime: timeOf(cells.SINCE), message: cells.STATUS } },
        ),
      },
    };
  },
};

export const operatorTables = [clusterOperators, clusterVersion];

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
