import { boxRows, type Cell } from '../../formats/table.ts';
import { UsageError } from '../../model/errors.ts';
import { valueAt, type Json, type JsonObject } from '../../model/json.ts';
import type { DocumentKind } from '../../model/origin.ts';
import { printable } from '../../model/words.ts';
import { countAt, objectsAt, textAt, textsAt } from '../fields.ts';
import type { Reply } from '../reply.ts';
import type { Bundle } from '../store/bundle.ts';
import { readText, readValue } from '../store/file-content.ts';

interface View {
  kind: DocumentKind;
  header: string[];
  rows: (document: Json) => Cell[][];
}

const ALARM_NAMES = ['NONE', 'NOSPACE', 'CORRUPT'];

const VIEWS = {
  status: {
    kind: 'EtcdEndpointStatus',
    header: [
      'ENDPOINT',
      'ID',
      'VERSION',
      'DB SIZE/IN USE',
      'NOT USED',
      'IS LEADER',
      'IS LEARNER',
      'RAFT TERM',
      'RAFT INDEX',
      'RAFT APPLIED INDEX',
      'ERRORS',
    ],
    rows: (document) => objectsAt(document).map(statusRow),
  },
  health: {
    kind: 'EtcdEndpointHealth',
    header: ['ENDPOINT', 'HEALTH', 'TOOK', 'ERROR'],
    rows: (document) =>
      objectsAt(document).map((each) => [
        textAt(each, 'endpoint'),
        each.health === true,
        textAt(each, 'took'),
        textAt(each, 'error'),
      ]),
  },
  members: {
    kind: 'EtcdMemberList',
    header: ['ID', 'STATUS', 'NAME', 'PEER ADDRS', 'CLIENT ADDRS', 'IS LEARNER'],
    rows: (document) => objectsAt(document, 'members').map(memberRow),
  },
  alarm: {
    kind: 'EtcdAlarmList',
    header: ['MEMBER ID', 'ALARM'],
    rows: (document) =>
      objectsAt(document, 'alarms').map((each) => [
        hexId(textAt(each, 'memberID')),
        ALARM_NAMES[Number(each.alarm)] ?? textAt(each, 'alarm'),
      ]),
  },
} satisfies Record<string, View>;

export type EtcdView = keyof typeof VIEWS;

/** What `etcdctl` printed at the time of gathering. `output` is `table`, `simple` or `json`. */
export async function etcd(bundle: Bundle, name: EtcdView, output = 'table'): Promise<Reply> {
  const view: View = VIEWS[name];
  const [file] = await bundle.files('etcd_info', ({ origin }) => origin.kind === view.kind);
  if (!file) throw new UsageError(`etcd's ${name} was not gathered; a must-gather keeps it in etcd_info/.`);
  if (output === 'json') return { text: await readText(bundle, file) };
  const rows = view.rows(await readValue(bundle, file));
  if (rows.length === 0)
    return { text: '', notes: [name === 'alarm' ? 'No alarms were raised.' : `${file.path} lists no member.`] };
  return {
    text:
      output === 'simple' ? printable(rows.map((row) => `${row.join(', ')}\n`).join('')) : boxRows(view.header, rows),
  };
}

function statusRow(endpoint: JsonObject): Cell[] {
  const status = endpoint.Status;
  const id = textAt(status, 'header', 'member_id');
  const [size, used] = [countAt(status, 'dbSize'), countAt(status, 'dbSizeInUse')];
  return [
    textAt(endpoint, 'Endpoint'),
    hexId(id),
    textAt(status, 'version'),
    `${formatBytes(size)}/${formatBytes(used)}`,
    size > 0 && used > 0 ? `${100 - Math.floor((used * 100) / size)}%` : '',
    id !== '' && id === textAt(status, 'leader'),
    valueAt(status, 'isLearner') === true,
    ...['raftTerm', 'raftIndex', 'raftAppliedIndex'].map((key) => countAt(status, key)),
    textsAt(status, 'errors').join(', '),
  ];
}

function memberRow(member: JsonObject): Cell[] {
  return [
    hexId(textAt(member, 'ID')),
    member.name ? 'started' : 'unstarted',
    textAt(member, 'name'),
    textsAt(member, 'peerURLs').join(','),
    textsAt(member, 'clientURLs').join(','),
    member.isLearner === true,
  ];
}

function hexId(decimal: string): string {
  return /^\d+$/.test(decimal) ? BigInt(decimal).toString(16) : decimal;
}

/** As etcdctl: decimal units, with one decimal place below ten. */
function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  const amount = Math.round((bytes / 1000 ** power) * 10) / 10;
  // Go rounds a half to the even number.
  const whole = amount % 2 === 0.5 ? Math.floor(amount) : Math.round(amount);
  return `${amount < 10 && power > 0 ? amount.toFixed(1) : whole} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}
