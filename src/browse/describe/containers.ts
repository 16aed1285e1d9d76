import { parseQuantity } from '../../kube/quantity.ts';
import { compareText } from '../../model/collections.ts';
import { valueAt, type Json, type JsonObject } from '../../model/json.ts';
import { countAt, entriesAt, NONE, objectsAt, textAt, textsAt, timeAt } from '../fields.ts';
import { longTime } from '../print/age.ts';
import type { DescribeSheet } from './sheet.ts';

const LISTS = [
  { label: 'Init Containers', key: 'initContainers', statusKey: 'initContainerStatuses' },
  { label: 'Containers', key: 'containers', statusKey: 'containerStatuses' },
  { label: 'Ephemeral Containers', key: 'ephemeralContainers', statusKey: 'ephemeralContainerStatuses' },
];

/** `pod` may be a template; its containers' names are then indented by one space less, as in `oc`. */
export function writeContainers(sheet: DescribeSheet, pod: JsonObject, isTemplate: boolean): void {
  for (const { label, key, statusKey } of LISTS) {
    const containers = objectsAt(pod, 'spec', key);
    if (containers.length === 0) continue;
    sheet.row(`${isTemplate ? '  ' : ''}${label}:`);
    for (const container of containers) {
      sheet.row(`${isTemplate ? '   ' : '  '}${textAt(container, 'name')}:`);
      const status = objectsAt(pod, 'status', statusKey).find(({ name }) => name === container.name);
      writeContainer(sheet.inner.inner, container, status);
      writeEnvironment(sheet.inner.inner, container, isTemplate ? undefined : pod);
      writeMounts(sheet.inner.inner, container);
    }
  }
}

function writeContainer(sheet: DescribeSheet, container: JsonObject, status: JsonObject | undefined): void {
  if (status) sheet.field('Container ID', textAt(status, 'containerID'));
  sheet.field('Image', textAt(container, 'image'));
  if (status) sheet.field('Image ID', textAt(status, 'imageID'));
  const ports = objectsAt(container, 'ports');
  for (const [label, key] of [
    ['Port', 'containerPort'],
    ['Host Port', 'hostPort'],
  ] as const) {
    const numbers = ports.map((port) => `${countAt(port, key)}/${textAt(port, 'protocol') || 'TCP'}`);
    sheet.field(ports.length > 1 ? `${label}s` : label, numbers.join(', ') || NONE);
  }
  sheet.optional('SeccompProfile', textAt(container, 'securityContext', 'seccompProfile', 'type'));
  writeWords(sheet, 'Command', textsAt(container, 'command'));
  writeWords(sheet, 'Args', textsAt(container, 'args'));
  if (status) writeStatus(sheet, status);
  writeAmounts(sheet, 'Limits', valueAt(container, 'resources', 'limits'));
  writeAmounts(sheet, 'Requests', valueAt(container, 'resources', 'requests'));
  for (const label of ['Liveness', 'Readiness', 'Startup']) {
    const probe = container[`${label.toLowerCase()}Probe`];
    if (probe) sheet.field(label, probeText(probe));
  }
}

function writeWords(sheet: DescribeSheet, label: string, words: string[]): void {
  if (words.length === 0) return;
  const inner = sheet.section(label);
  for (const line of words.flatMap((word) => word.split('\n'))) inner.row(line);
}

export function writeAmounts(sheet: DescribeSheet, label: string, amounts: Json | undefined): void {
  const entries = entriesAt(amounts);
  if (entries.length === 0) return;
  const inner = sheet.section(label);
  for (const [resource, amount] of entries) inner.field(resource, amount);
}

function writeStatus(sheet: DescribeSheet, status: JsonObject): void {
  writeState(sheet, 'State', status.state);
  if (valueAt(status, 'lastState', 'terminated')) writeState(sheet, 'Last State', status.lastState);
  sheet.field('Ready', status.ready ? 'True' : 'False');
  sheet.field('Restart Count', countAt(status, 'restartCount'));
}

function writeState(sheet: DescribeSheet, label: string, state: Json | undefined): void {
  const [running, terminated] = [valueAt(state, 'running'), valueAt(state, 'terminated')];
  const { inner } = sheet;
  if (running) {
    sheet.field(label, 'Running');
    inner.field('Started', longTime(timeAt(running, 'startedAt')));
  } else if (terminated) {
    sheet.field(label, 'Terminated');
    inner.optional('Reason', textAt(terminated, 'reason'));
    inner.optional('Message', textAt(terminated, 'message'));
    inner.field('Exit Code', countAt(terminated, 'exitCode'));
    inner.optional('Signal', textAt(terminated, 'signal'));
    inner.field('Started', longTime(timeAt(terminated, 'startedAt')));
    inner.field('Finished', longTime(timeAt(terminated, 'finishedAt')));
  } else {
    sheet.field(label, 'Waiting');
    inner.optional('Reason', textAt(state, 'waiting', 'reason'));
  }
}

function probeText(probe: Json): string {
  const seconds = (key: string): string => `${countAt(probe, `${key}Seconds`)}s`;
  const timing = `delay=${seconds('initialDelay')} timeout=${seconds('timeout')} period=${seconds('period')}`;
  return `${probeAction(probe)} ${timing} #success=${countAt(probe, 'successThreshold')} #failure=${countAt(probe, 'failureThreshold')}`;
}

function probeAction(probe: Json): string {
  const address = (key: string): string => `${textAt(probe, key, 'host')}:${textAt(probe, key, 'port')}`;
  if (valueAt(probe, 'exec')) return `exec [${textsAt(probe, 'exec', 'command').join(' ')}]`;
  if (valueAt(probe, 'tcpSocket')) return `tcp-socket ${address('tcpSocket')}`;
  if (valueAt(probe, 'grpc')) return `grpc <pod>${address('grpc')} ${textAt(probe, 'grpc', 'service')}`;
  if (!valueAt(probe, 'httpGet')) return 'unknown';
  const path = textAt(probe, 'httpGet', 'path').replace(/^(?=[^/])/, '/');
  return `http-get ${(textAt(probe, 'httpGet', 'scheme') || 'HTTP').toLowerCase()}://${address('httpGet')}${path}`;
}

function writeEnvironment(sheet: DescribeSheet, container: JsonObject, pod: JsonObject | undefined): void {
  const sources = objectsAt(container, 'envFrom');
  if (sources.length > 0) sheet.section('Environment Variables from');
  for (const source of sources) {
    const reference = source.configMapRef ?? source.secretRef;
    const prefix = source.prefix ? ` with prefix '${textAt(source, 'prefix')}'` : '';
    sheet.inner.row(
      textAt(reference, 'name'),
      `${source.configMapRef ? 'ConfigMap' : 'Secret'}${prefix}`,
      optionality(reference),
    );
  }
  const variables = objectsAt(container, 'env');
  if (variables.length === 0) return sheet.field('Environment', NONE);
  const inner = sheet.section('Environment');
  for (const variable of variables) {
    const lines = variable.valueFrom
      ? [referenceText(variable.valueFrom, container, pod)]
      : textAt(variable, 'value').split('\n');
    inner.list(textAt(variable, 'name'), lines);
  }
}

function optionality(reference: Json | undefined): string {
  return `Optional: ${valueAt(reference, 'optional') === true}`;
}

function referenceText(from: Json, container: JsonObject, pod: JsonObject | undefined): string {
  const fieldPath = textAt(from, 'fieldRef', 'fieldPath');
  if (fieldPath) {
    const [, path = '', key] = /^(metadata\.\w+)(?:\['(.*)'\])?$/.exec(fieldPath) ?? [];
    const value = path ? textAt(pod, ...path.split('.'), ...(key ? [key] : [])) : '';
    return `${value} (${textAt(from, 'fieldRef', 'apiVersion')}:${fieldPath})`;
  }
  const resource = textAt(from, 'resourceFieldRef', 'resource');
  if (resource) {
    const divisor = parseQuantity(textAt(from, 'resourceFieldRef', 'divisor')) || 1;
    const amount = Math.ceil((parseQuantity(textAt(container, 'resources', ...resource.split('.'))) ?? 0) / divisor);
    return `${amount === 0 && resource.startsWith('limits.') ? 'node allocatable' : amount} (${resource})`;
  }
  const secret = valueAt(from, 'secretKeyRef');
  const reference = secret ?? valueAt(from, 'configMapKeyRef');
  return `<set to the key '${textAt(reference, 'key')}' ${secret ? 'in secret' : 'of config map'} '${textAt(reference, 'name')}'>\t${optionality(reference)}`;
}

function writeMounts(sheet: DescribeSheet, container: JsonObject): void {
  const mounts = objectsAt(container, 'volumeMounts').sort((a, b) =>
    compareText(textAt(a, 'mountPath'), textAt(b, 'mountPath')),
  );
  if (mounts.length === 0) sheet.field('Mounts', NONE);
  else sheet.section('Mounts');
  for (const mount of mounts) {
    const flags = `${mount.readOnly ? 'ro' : 'rw'}${mount.subPath ? `,path="${textAt(mount, 'subPath')}"` : ''}`;
    sheet.inner.row(`${textAt(mount, 'mountPath')} from ${textAt(mount, 'name')} (${flags})`);
  }
  const devices = objectsAt(container, 'volumeDevices');
  writeWords(
    sheet,
    'Devices',
    devices.map((device) => `${textAt(device, 'devicePath')} from ${textAt(device, 'name')}`),
  );
}
