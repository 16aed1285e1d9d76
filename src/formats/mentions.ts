// What a message says of other things: the object that it is about, and the older line that it quotes.
import { entity, type Entity } from '../model/entity.ts';
import { PLACEHOLDER_YEAR, type Span } from '../model/time.ts';
import { civilTime, monthNumber, parseDuration } from './time.ts';

const NAME = String.raw`[a-z0-9][a-z0-9.-]*`;
const OPERATOR = new RegExp(`clusteroperator/(${NAME}) (?:changed|diff|condition/)`);
const EVENT_REFERENCE = /Event\(v1\.ObjectReference\{Kind:"(\w+)", Namespace:"([^"]*)", Name:"([^"]+)"/;
// `pod="NS/NAME"` in structured klog, `[NS/NAME SANDBOX]` in CNI logs, `ns/NS pod/NAME` in the CI monitor.
const NAMESPACE_THEN_POD = new RegExp(
  String.raw`\bpod="(${NAME})/(${NAME})"|\[(${NAME})/(${NAME}) [0-9a-f]{64}|\b(?:ns|namespace)/(${NAME}) (?:node/\S+ )?pod/(${NAME})`,
);
// `NAME_NS(UID)` in older kubelets, `k8s_NAME_NS_UID_0` in CRI-O.
const POD_THEN_NAMESPACE = new RegExp(String.raw`(?:["= ]|k8s_)(${NAME})_(${NAME})[(_][0-9a-f]{8}`);

/** The object that a log line reports on, where it names one in a standard way. */
export function subjectOf(message: string): Entity | undefined {
  const operator = message.includes('clusteroperator/') ? OPERATOR.exec(message) : null;
  if (operator) return entity('ClusterOperator', operator[1]!);
  const event = message.startsWith('Event(') ? EVENT_REFERENCE.exec(message) : null;
  if (event) return entity(event[1]!, event[3]!, event[2]);
  if (!message.includes('pod') && !message.includes('CNI') && !message.includes('Pod')) return undefined;
  const plain = NAMESPACE_THEN_POD.exec(message);
  if (plain) return entity('Pod', plain[2] ?? plain[4] ?? plain[6]!, plain[1] ?? plain[3] ?? plain[5]);
  const reversed = message.includes('_') ? POD_THEN_NAMESPACE.exec(message) : null;
  return reversed ? entity('Pod', reversed[1]!, reversed[2]) : undefined;
}

const KLOG_HEADER = /[IWEF](\d\d)(\d\d) (\d\d):(\d\d):(\d\d)\.(\d{6}) /g;
const MONITOR_HEADER = /([A-Z][a-z]{2}) (\d\d) (\d\d):(\d\d):(\d\d)\.(\d{3}) (?:- (\S+) +)?[IWE] /g;
const ANY_HEADER = / \d\d:\d\d:\d\d\.\d{3}/;

/**
 * The yearless span of the quoted klog or CI monitor line that holds `position`. A quoted tail may start in the middle
 * of a line, so text before the first header takes that header's time.
 */
export function quotedSpanAt(message: string, position: number): Span | undefined {
  if (!ANY_HEADER.test(message)) return undefined;
  const header = headerAt(KLOG_HEADER, message, position) ?? headerAt(MONITOR_HEADER, message, position);
  if (!header) return undefined;
  const [, month = '', day, hour, minute, second, fraction, lasted = ''] = header;
  const start = civilTime(
    PLACEHOLDER_YEAR,
    Number(month) || monthNumber(month),
    Number(day),
    hour,
    minute,
    second,
    fraction,
  );
  return start === undefined ? undefined : { start, end: start + (parseDuration(lasted) ?? 0) };
}

function headerAt(pattern: RegExp, message: string, position: number): RegExpExecArray | undefined {
  let nearest: RegExpExecArray | undefined;
  pattern.lastIndex = 0;
  for (let header = pattern.exec(message); header; header = pattern.exec(message)) {
    if (nearest && header.index > position) break;
    nearest = header;
  }
  return nearest;
}
