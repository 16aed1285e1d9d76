// The labels of a bundle's log lines, named as OpenShift CI's Loki names them.
import type { LogLine } from '../formats/log-line.ts';
import { compareText } from '../model/collections.ts';
import { objectAt, stringAt, type Json } from '../model/json.ts';
import type { Origin } from '../model/origin.ts';

export type StreamLabels = ReadonlyMap<string, string>;

/** Labels that a container's log gets from its Pod object, which costs a read of every pod. */
export const POD_LABELS = ['host', 'app'];
export const JOURNAL_LABELS = ['host', 'systemd_unit', 'syslog_identifier'];

/** For a journal of many units, which names only the program. */
const UNIT_OF_PROGRAM = new Map([
  ['hyperkube', 'kubelet'],
  ['kubenswrapper', 'kubelet'],
  ['dockerd', 'docker'],
  ['rpm-ostree', 'rpm-ostreed'],
  ...['kubelet', 'crio', 'containerd', 'NetworkManager', 'ovs-vswitchd', 'ovsdb-server', 'chronyd', 'sshd'].map(
    (name) => [name, name] as const,
  ),
]);

/** Adds those of `more` that have a value and that `labels` lacks. */
export function addLabels(labels: Map<string, string>, more: Record<string, Json | undefined>): Map<string, string> {
  for (const name in more) {
    const value = more[name];
    if (typeof value === 'string' && value && !labels.has(name)) labels.set(name, value);
  }
  return labels;
}

export function labelsOfPath({ namespace, pod, container, node, unit }: Origin, path: string): Map<string, string> {
  return addLabels(new Map(), { namespace, pod, container, host: node, systemd_unit: unitName(unit), filename: path });
}

function unitName(unit: string | undefined): string | undefined {
  return unit && unit !== 'kernel' ? `${unit}.service` : undefined;
}

/** What a journal line, or a line of a `logcli -o jsonl` export, says of its own stream. */
export function labelsOfLine(
  raw: string,
  { host, program, body }: LogLine,
): Record<string, Json | undefined> | undefined {
  const record = raw.startsWith('{') && body !== raw ? (JSON.parse(raw) as Json) : undefined;
  if (!host && !record) return undefined;
  return {
    host,
    syslog_identifier: program,
    systemd_unit: stringAt(record, '_SYSTEMD_UNIT') ?? unitName(UNIT_OF_PROGRAM.get(program ?? '')),
    ...objectAt(record, 'labels'),
  };
}

export function labelRecord(labels: StreamLabels): Record<string, string> {
  return Object.fromEntries([...labels].sort(([a], [b]) => compareText(a, b)));
}

/** `{a="1", b="2"}`, which is also the identity of a stream or series. */
export function formatLabels(labels: Iterable<[string, string]>): string {
  const sorted = [...labels].sort(([a], [b]) => compareText(a, b));
  return `{${sorted.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(', ')}}`;
}
