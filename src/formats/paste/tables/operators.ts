import { type Cells, conditions, MESSAGE, type Table, timeOf, TRUTH } from './table.ts';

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
