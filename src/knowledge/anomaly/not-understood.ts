// Output in a paste that is in no known form and that no finding rests on. It was only searched for errors.
import { readAccess } from '../../formats/access-log.ts';
import { parseLogLine } from '../../formats/log-line.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { PastedLine } from '../../model/observation.ts';
import type { LineRange } from '../../model/report.ts';
import { accountedFor } from './context.ts';
import { isInTrace } from './error-lines.ts';
import { isStackFrame } from './telling-line.ts';

const MOST_LINES = 2000;
const MOST_RANGES = 20;
// Diagnoses read what these print, whether or not it shows a fault.
const READ_BY_DIAGNOSES =
  /\b(?:df|etcdctl|systemctl|chronyc|timedatectl|ov[sn]-\w+ctl|dump-groups|kubeadm certs|openssl|dig|nslookup|ping|curl)\b/;
const SHELL_TRACE = /^\++ /;

export function isInNoKnownForm({ text, source }: PastedLine): boolean {
  if (source.hearsay || READ_BY_DIAGNOSES.test(source.command ?? source.file) || !/[\p{L}\d]/u.test(text)) return false;
  const { time, level, body } = parseLogLine(text);
  return time === undefined && !level && !SHELL_TRACE.test(text) && !isStackFrame(body) && !readAccess(text);
}

export function notUnderstood(cluster: Cluster, findings: readonly Judged[]): LineRange[] {
  if (!cluster.chosen) return [];
  const isAccountedFor = accountedFor(findings);
  const ranges: LineRange[] = [];
  for (const line of cluster.pastes.filter(({ length }) => length <= MOST_LINES).flat()) {
    const cited = line.cite();
    if (!isInNoKnownForm(line) || isAccountedFor(cited) || isInTrace(line, cluster)) continue;
    const last = ranges.at(-1);
    if (last?.input === cited.input && last.file === cited.file && cited.line - last.to <= 2) last.to = cited.line;
    else ranges.push({ input: cited.input, file: cited.file, from: cited.line, to: cited.line });
  }
  return ranges.slice(0, MOST_RANGES);
}
