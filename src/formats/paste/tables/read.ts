// Turns the rows of `oc get` tables into partial objects.
import { apiVersionOf, kindNamed, namespaceFor } from '../../../kube/kinds.ts';
import type { Entity } from '../../../model/entity.ts';
import { objectAt, stringAt, type JsonObject } from '../../../model/json.ts';
import type { Located } from '../../../model/records.ts';
import { plural } from '../../../model/words.ts';
import { partialObject } from '../partial.ts';
import { readPrompt } from '../command.ts';
import { opensMessage, voiceOf } from '../prose.ts';
import { startsRecord } from '../line-start.ts';
import { indentOf, isBlank, isElision, linesOf, type Row } from '../rows.ts';
import type { Shown } from '../session.ts';
import { cutEdited, cutUnderHeader, cutWithoutHeader, type Cut } from './cut.ts';
import { isHeader, type Header } from './header.ts';
import { isPlaceholder, labels, timeOf, type Cells } from './table.ts';

export interface TableContext {
  header?: Header;
  shown?: Shown;
  /** A blank line has followed some output, or a fence the command. */
  isInterrupted?: boolean;
  /** The object whose description these rows end. */
  described?: Partial<Entity>;
}

const QUALIFIED_NAME = /^\s*(?:[a-z\d-]{1,63}\s+)?([a-z][a-z\d.]{1,100})\/[a-z\d]\S*\s/;
// `<-- this one`, added by a person.
const POINTER = /\s(?:<[-=<]{2}|←).{0,200}$/;
const MOST_MESSAGE_ROWS = 60;

/** The object in the row at `start`, and the number of rows that it takes. */
export function readTableRow(
  rows: readonly Row[],
  start: number,
  context: TableContext,
): { object: Located; count: number; isUnderstood: boolean } | undefined {
  const [cut, own = 1] = cutWrapped(rows, start, context) ?? [];
  const [, resource] = /^([^/]+)\//.exec(cut?.columns.NAME ?? '') ?? [];
  const kind = resource && cut?.kind !== 'Event' ? kindNamed(resource) : cut?.kind;
  if (!cut || !kind || (kind !== 'Event' && cut.columns.NAME === undefined)) return undefined;
  const more = cut.columns.MESSAGE === undefined ? [] : messageRows(rows, start + own - 1, context);
  if (more.length > 0) cut.columns.MESSAGE = [cut.columns.MESSAGE, ...more.map(({ text }) => text.trim())].join(' ');
  const lines = linesOf([...rows.slice(start, start + own), ...more]);
  const value = objectOf(kind, cut, context);
  return {
    object: {
      value,
      linesAt: (path) => (path.at(-1) === 'message' ? lines : lines.slice(0, rows[start]!.lines.length)),
    },
    count: own + more.length,
    isUnderstood:
      cut.table && !cut.table.isPartlyKnown
        ? !endsEarly(cut, context.header)
        : !troubledCell(cut.columns) || isCustom(kind, cut),
  };
}

// An unhealthy row of a custom resource counts as understood, since an anomaly detector reports it.
function isCustom(kind: string, { table }: Cut): boolean {
  return !table && apiVersionOf(kind) === undefined;
}

export function askedKinds({ shown }: TableContext): string[] {
  return shown?.verb === 'get' ? (shown.kinds ?? []) : [];
}

// A mail program breaks a long row as it broke the header, or once if only the row is too long.
function cutWrapped(rows: readonly Row[], start: number, context: TableContext): [Cut, lines: number] | undefined {
  const { header, isInterrupted } = context;
  const usual = header?.lines ?? 1;
  const counts = header?.table && !isInterrupted ? [usual, usual - 1, usual + 1] : [1];
  let short: [Cut, lines: number] | undefined;
  for (const count of counts.filter((each) => each > 0)) {
    const own = rows.slice(start, start + count);
    if (
      own.length < count ||
      own.slice(1).some((row) => isBlank(row) || readPrompt(row.text) || cutRow(row.text, context))
    )
      continue;
    const text =
      count === 1
        ? own[0]!.text
        : own
            .map((row) => row.text)
            .join(' ')
            .replace(/\s+/g, ' ');
    const cut = cutRow(text.replace(POINTER, ''), context);
    if (!cut || (count > 1 && cut.kind !== header?.kind)) continue;
    if (!endsEarly(cut, header)) return [cut, count];
    short ??= [cut, count];
  }
  return short;
}

function endsEarly({ table, columns }: Cut, header: Header | undefined): boolean {
  const needsAge = header?.columns.some(({ name, isOptional }) => name === 'AGE' && !isOptional) === true;
  return needsAge && table === header?.table && table?.kind !== 'Event' && columns.AGE === undefined;
}

function cutRow(text: string, context: TableContext): Cut | undefined {
  return cutAsPrinted(text, context) ?? cutEdited(text, (plain) => cutAsPrinted(plain, context));
}

function cutAsPrinted(text: string, context: TableContext): Cut | undefined {
  // Any line of as many words fits a header whose cells have no known form.
  const header = context.isInterrupted && !context.header?.table ? undefined : context.header;
  const underHeader = header && cutUnderHeader(text, header);
  if (underHeader) return underHeader;
  const asked = askedKinds(context);
  const [, resource] = QUALIFIED_NAME.exec(text) ?? [];
  return cutWithoutHeader(text, resource ? [kindNamed(resource), ...asked] : asked);
}

// A message may hold line breaks, or have been wrapped.
function messageRows(rows: readonly Row[], start: number, context: TableContext): Row[] {
  const more: Row[] = [];
  for (const row of rows.slice(start + 1, start + 1 + MOST_MESSAGE_ROWS)) {
    const text = row.text.trim();
    if (
      isBlank(row) ||
      row.inline ||
      isElision(text) ||
      isHeader(text) ||
      readPrompt(text) ||
      cutRow(row.text, context)
    )
      break;
    const isHanging = indentOf(row.text) > indentOf(rows[start]!.text) + 4;
    if (
      !isHanging &&
      (opensMessage(text) || /^(?:Name|Events|apiVersion):|^[A-Za-z ]{1,30}:$|^#|^==/.test(text) || isRemark(text))
    )
      break;
    more.push(row);
  }
  return more;
}

function isRemark(text: string): boolean {
  const voice = voiceOf(text);
  return voice === 'person' || (voice !== 'program' && /^[A-Z].*[.:]$/.test(text));
}

function objectOf(kind: string, { table, columns }: Cut, context: TableContext): JsonObject {
  const cells = Object.fromEntries(Object.entries(columns).filter(([, cell]) => !isPlaceholder(cell)));
  const fields = table?.build(cells, columns) ?? {};
  if (kind === 'Event') return partialObject(kind, { ...fields, ...eventIdentity(fields, cells, context), columns });
  const given = objectAt(fields, 'metadata');
  const metadata = {
    ...given,
    name: cells.NAME?.replace(/^[^/]+\/| \(default\)$/g, ''),
    namespace: namespaceFor(kind, cells.NAMESPACE ?? context.shown?.namespace),
    creationTimestamp: timeOf(cells.AGE ?? cells['CREATED AT']) ?? given.creationTimestamp,
    labels: labels(columns.LABELS),
  };
  return partialObject(kind, { ...fields, metadata, columns });
}

function eventIdentity(fields: JsonObject, cells: Cells, context: TableContext): JsonObject {
  const listed = objectAt(fields, 'involvedObject');
  const subject = listed.kind === undefined ? subjectOf(context) : undefined;
  const kind = subject?.kind ?? stringAt(listed, 'kind');
  const name = subject?.name ?? stringAt(listed, 'name');
  const namespace = cells.NAMESPACE ?? subject?.namespace ?? context.shown?.namespace;
  return {
    // Before 1.8 NAME was the object's, which several events share.
    metadata: { name: cells.NAME === name ? undefined : cells.NAME, namespace },
    involvedObject: { ...listed, kind, name, namespace: namespaceFor(kind ?? '', namespace) },
  };
}

function subjectOf({ described, shown }: TableContext): Partial<Entity> | undefined {
  if (described || shown?.verb !== 'describe' || shown.kinds?.length !== 1) return described;
  return { kind: shown.kinds[0], name: shown.name };
}

// Rows that were not understood are reported as a problem, since one of them may be the only evidence of a fault.

const POD_TROUBLE = String.raw`\w*BackOff|\w*ErrImage\w+|InvalidImageName|\w*Container\w*Error|OOMKilled|Evicted|NotReady|ContainerStatusUnknown`;
const IN_ANY_ROW = new RegExp(String.raw`(?:^|[\s,:|*\x60=])(?:${POD_TROUBLE})(?![\w:."'])`);
const AS_CELL = new RegExp(
  String.raw`^(?:Init:)?(?:${POD_TROUBLE}|Error|Failed|Degraded|Unhealthy|Lost|Pending|failed)(?:,|$)`,
);
const GOOD_IF_TRUE = /ready|available|healthy|synced|programmed|accepted/i;
const STATE_COLUMN = /(?:STATUS|STATE|PHASE|HEALTH|REASON|ERROR)$/;
const COUNT_OR_AGE = /(?:^|\s)(?:\d+\/\d+|(?:\d+[smhdy]){1,2}|True|False|Unknown|v\d\.\d\S*)(?:\s|$)/;

function hasColumns(text: string): boolean {
  return /\S(?: {2,}|\t)\S.*\S?(?: {2,}|\t)\S/.test(text.slice(0, 1000));
}

/** For a line directly below a table's header or rows. */
export function looksLikeRow(text: string): boolean {
  if (startsRecord(text.trim()) || !/\w/.test(text)) return false;
  return hasColumns(text) || (COUNT_OR_AGE.test(text) && voiceOf(text) === 'program' && !/\w: /.test(text));
}

/** For a line with no header above it, such as `cart-0  CrashLoopBackOff`: a bad state with no sentence around it. */
export function looksLikeUnwellRow(text: string): boolean {
  if (text.length > 500 || !IN_ANY_ROW.test(text) || startsRecord(text.trim())) return false;
  return !/\w: /.test(text) && (hasColumns(text) || COUNT_OR_AGE.test(text) || text.trim().split(/\s+/).length <= 3);
}

/** The column that shows trouble, in a row whose columns mean nothing to us. */
export function troubledCell(cells: Readonly<Record<string, string>>): string | undefined {
  const isTroubled = ([column, cell]: [string, string]): boolean =>
    AS_CELL.test(cell) ||
    (STATE_COLUMN.test(column) && /fail|error|degraded|unhealthy|unavailable|invalid/i.test(cell)) ||
    (GOOD_IF_TRUE.test(column) && /\bfalse\b|^0\/[1-9]/i.test(cell)) ||
    (/^(?:DEGRADED|FAILED|ERROR)$/.test(column) && /^true$/i.test(cell));
  return Object.entries(cells).find(isTroubled)?.[0];
}

/** Gives line numbers and no text, since a row that was not understood may hold a Secret's values. */
export function describeUnread(rows: readonly Row[]): string {
  const numbers = rows.slice(0, 5).map(({ lines }) => lines[0]!.line);
  const where = `${rows.length === 1 ? 'line' : 'lines'} ${numbers.join(', ')}${rows.length > 5 ? ', …' : ''}`;
  const what = `${plural(rows.length, 'row')} of a table ${rows.length === 1 ? 'was' : 'were'} not understood`;
  return `${where}: ${what}. Give the output as kubectl printed it, or with -o yaml.`;
}
