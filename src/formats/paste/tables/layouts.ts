// Every known set of columns, and patterns for rows that have lost their alignment or their line breaks.
import { clusterTables, configTables, nodes, oldNodes } from './cluster.ts';
import { events } from './events.ts';
import { machineTables } from './machines.ts';
import { networkTables } from './network.ts';
import { olmTables, operatorTables } from './operators.ts';
import { pods } from './pods.ts';
import { storageTables } from './storage.ts';
import { AGE, type Table } from './table.ts';
import { workloadTables } from './workloads.ts';

export interface HeaderColumn {
  name: string;
  isOptional: boolean;
}

export interface TableLayout {
  table: Table;
  columns: HeaderColumn[];
}

const TABLES = [
  pods,
  nodes,
  events,
  ...operatorTables,
  ...workloadTables,
  ...machineTables,
  ...storageTables,
  ...networkTables,
  ...clusterTables,
  ...configTables,
  ...olmTables,
  oldNodes,
];

export const LAYOUTS: TableLayout[] = TABLES.flatMap((table) =>
  table.layouts.map((layout) => ({
    table,
    columns: layout.split(',').map((name) => ({ name: name.replace('?', ''), isOptional: name.endsWith('?') })),
  })),
);

const SELECTOR = String.raw`(?:[\w./-]+=\S*|<none>|\S+(?: (?:in|notin) \(\S+){1,10})`;
const COMMON_PATTERNS: Record<string, string> = {
  NAMESPACE: String.raw`[a-z\d][a-z\d-]{0,62}`,
  NAME: String.raw`(?:[a-z][a-z\d.]{0,100}/)?[a-z\d][\w.:@-]{0,252}`,
  AGE,
  SINCE: AGE,
  LABELS: String.raw`(?:[\w./-]+=\S*|<none>)`,
  SELECTOR,
  'POD-SELECTOR': SELECTOR,
};

export function cellPattern(table: Table | undefined, column: string): string {
  return table?.patterns?.[column] ?? COMMON_PATTERNS[column] ?? String.raw`\S{1,1000}`;
}

/** Matches a row, with a single space after each cell. There is a group for each column. */
export function rowSource(table: Table | undefined, columns: readonly HeaderColumn[]): string {
  return columns.map(({ name, isOptional }) => `(?:(${cellPattern(table, name)}) )${isOptional ? '?' : ''}`).join('');
}

const compiled = new Map<string, RegExp>();
const MOST_COMPILED = 1000;

/** Patterns are compiled on first use, as most pastes need few of them. */
export function wholly(source: string): RegExp {
  let pattern = compiled.get(source);
  if (!pattern) {
    if (compiled.size >= MOST_COMPILED) compiled.clear();
    compiled.set(source, (pattern = new RegExp(`^(?:${source})$`)));
  }
  return pattern;
}

const HEADINGS = [...new Set(LAYOUTS.flatMap(({ columns }) => columns.flatMap(({ name }) => name.split(' '))))];

export const INLINE_HEADER = String.raw`(?:(?:NAMESPACE|NAME|LAST SEEN)(?: +(?:${HEADINGS.join('|').replace(/[()]/g, '\\$&')}|LABELS)(?!\S)){2,30}|Type +Reason +Age +From +Message)`;

// A word before a row is taken for its namespace only if it is like one.
const NAMESPACE = String.raw`(?:(?:default|[a-z\d]{1,30}-[a-z\d-]{1,60}) +)?`;
// Each kind's columns, up to its message.
const ROWS: [kind: string, columns: string][] = [
  ['Pod', 'NAMESPACE NAME READY STATUS RESTARTS AGE ( IP NODE ( NOMINATED_NODE ( READINESS_GATES'],
  ['Node', 'NAME STATUS ROLES AGE VERSION ( INTERNAL-IP EXTERNAL-IP ( OS-IMAGE KERNEL-VERSION CONTAINER-RUNTIME'],
  [
    'MachineConfigPool',
    'NAME CONFIG UPDATED UPDATING DEGRADED ( MACHINECOUNT READYMACHINECOUNT UPDATEDMACHINECOUNT DEGRADEDMACHINECOUNT ( AGE',
  ],
  ['ClusterOperator', 'NAME VERSION AVAILABLE PROGRESSING DEGRADED SINCE'],
  ['ClusterOperator', 'NAME AVAILABLE PROGRESSING DEGRADED SINCE'],
  ['ClusterVersion', 'NAME VERSION AVAILABLE PROGRESSING SINCE'],
  ['Event', 'NAMESPACE LAST_SEEN TYPE REASON OBJECT'],
  ['Event', 'TYPE REASON AGE'],
  ['CertificateSigningRequest', 'NAME AGE SIGNERNAME REQUESTOR REQUESTEDDURATION CONDITION'],
  ['CertificateSigningRequest', 'NAME AGE SIGNERNAME REQUESTOR CONDITION'],
  ['CertificateSigningRequest', 'NAME AGE REQUESTOR CONDITION'],
  ['Machine', 'NAME PHASE TYPE REGION ZONE AGE'],
  ['Deployment', 'NAMESPACE NAME READY UP-TO-DATE AVAILABLE AGE'],
];

/** Matches the start of any row. In `ROWS`, all that follows a `(` may be absent. */
export function inlineRowSource(): string {
  return ROWS.map(([kind, columns]) => {
    const { table } = LAYOUTS.find((layout) => layout.table.kind === kind)!;
    const cells = (names: string): string =>
      names
        .split(' ')
        .map((name) => String.raw`${cellPattern(table, name.replace('_', ' '))}(?!\S)`)
        .join(' +');
    const [required = '', ...optional] = columns.replace('NAMESPACE ', '').split(' ( ');
    const tail = optional.reduceRight((inner, names) => `(?: +${cells(names)}${inner})?`, '');
    return (columns.startsWith('NAMESPACE') ? NAMESPACE : '') + cells(required) + tail;
  }).join('|');
}
