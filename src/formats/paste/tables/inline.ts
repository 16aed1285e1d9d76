// How headers and rows begin inside a line that holds many.
import { cellPattern, LAYOUTS } from './layouts.ts';

const HEADINGS = [...new Set(LAYOUTS.flatMap(({ columns }) => columns.flatMap(({ name }) => name.split(' '))))];

export const INLINE_HEADER = String.raw`(?:(?:NAMESPACE|NAME|LAST SEEN)(?: +(?:${HEADINGS.join('|').replace(/[()]/g, '\\$&')}|LABELS)(?!\S)){2,30}|Type +Reason +Age +From +Message)`;

// A word before a row is taken for its namespace only if it is like one.
const NAMESPACE = String.raw`(?:(?:default|[a-z\d]{1,30}-[a-z\d-]{1,60}) +)?`;
// Each kind's columns up to its message. One that may be the next row's first cell is taken only if that row does not follow.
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
