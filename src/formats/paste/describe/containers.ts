// A pod's containers. Their lines are taken in order rather than by depth, as excerpts often lose their indentation.
import { ABSENT, NONE } from '../partial.ts';
import { flag, integer, intOrString, isPlaceholder, items } from '../tables/table.ts';
import { listOf } from './common.ts';
import {
  cited,
  citedAll,
  dateOf,
  entriesOf,
  flagOf,
  mapOf,
  numberOf,
  parsed,
  shownAs,
  textOf,
  type DraftObject,
  type DraftValue,
} from './draft.ts';
import { find, flattened, type Field } from './fields.ts';

export interface DescribedContainer {
  isInit: boolean;
  heading?: Field;
  fields: Field[];
}

const OPENS_CONTAINER = /^(?:Container ID|Image)$/;
const ONCE_IN_CONTAINER = /^(?:Container ID|Image|State|Last State|Restart Count)$/;
const ENDS_CONTAINERS = /^(?:Conditions|Volumes|Readiness Gates|QoS Class|Ephemeral Containers|Volume Claims)$/;
// What is below these is theirs alone: a variable may well be called `State`.
const HOLDS_LIST =
  /^(?:Command|Args|Environment(?: Variables)?(?: from)?|Mounts|Volume Mounts|Limits|Requests|Annotations|Labels|Volumes)$/;

function inOrder(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [field, ...(HOLDS_LIST.test(field.key) ? [] : inOrder(field.children))]);
}

export function containersIn(fields: readonly Field[]): DescribedContainer[] {
  const containers: DescribedContainer[] = [];
  const ordered = inOrder(fields);
  let current: DescribedContainer | undefined;
  let isInit = false;
  for (const [at, field] of ordered.entries()) {
    const { key } = field;
    const next = ordered[at + 1]?.key ?? '';
    if (ENDS_CONTAINERS.test(key)) break;
    if (key === 'Containers' || key === 'Init Containers') [isInit, current] = [key !== 'Containers', undefined];
    else if (/^[a-z\d][a-z\d-]*$/.test(key) && field.value === '' && (OPENS_CONTAINER.test(next) || next === 'State')) {
      containers.push((current = { isInit, heading: field, fields: [] }));
    } else if (ONCE_IN_CONTAINER.test(key) && (!current || find(current.fields, key))) {
      containers.push((current = { isInit, fields: [field] }));
    } else current?.fields.push(field);
  }
  return containers;
}

export function containerSpec({ isInit, heading, fields }: DescribedContainer): DraftValue {
  if (!heading && !find(fields, 'Image', 'Limits', 'Liveness')) return undefined;
  // Image is always printed first and Mounts last, so what is missing between them is not there.
  const isWhole = find(fields, 'Image') && find(fields, 'Environment') && find(fields, 'Mounts');
  const or = (unset: DraftValue, shown: DraftValue): DraftValue => shown ?? (isWhole ? unset : undefined);
  const words = (key: string): DraftValue => listOf(find(fields, key), (text) => text);
  const variables = find(fields, 'Environment', 'Environment Variables');
  const spec = {
    name: cited(heading?.key, heading),
    image: textOf(find(fields, 'Image')),
    command: or(ABSENT, words('Command')),
    args: or(ABSENT, words('Args')),
    ports: portsOf(find(fields, 'Port', 'Ports'), find(fields, 'Host Port', 'Host Ports')),
    resources: { limits: or(NONE, mapOf(find(fields, 'Limits'))), requests: or(NONE, mapOf(find(fields, 'Requests'))) },
    livenessProbe: or(ABSENT, parsed(find(fields, 'Liveness'), probe)),
    readinessProbe: or(ABSENT, parsed(find(fields, 'Readiness'), probe)),
    startupProbe: or(ABSENT, parsed(find(fields, 'Startup'), probe)),
    // Not printed; but of init containers only a sidecar may have a probe, or be ready while it runs.
    restartPolicy: isInit
      ? cited('Always', find(fields, 'Liveness', 'Readiness', 'Startup') ?? readyAndRunning(fields))
      : undefined,
    envFrom: or([], listOf(find(fields, 'Environment Variables from'), variableSource)),
    env: cited(variables?.children.map(variable), variables),
    volumeMounts: listOf(find(fields, 'Mounts', 'Volume Mounts'), mount),
  };
  return cited(spec, heading ?? fields[0]);
}

function readyAndRunning(fields: readonly Field[]): Field | undefined {
  const state = find(fields, 'State');
  return state?.value === 'Running' && find(fields, 'Ready')?.value === 'True' ? state : undefined;
}

// `8080/TCP (http), 53/UDP`. Older versions print no names.
function portsOf(field: Field | undefined, hostField: Field | undefined): DraftValue {
  const hostPorts = items(hostField?.value)?.map(integer);
  return shownAs(field, (value) =>
    items(isPlaceholder(value) ? '' : value)?.map((port, at) => ({
      name: /\((.+)\)/.exec(port)?.[1],
      containerPort: integer(port),
      protocol: /\/(\w+)/.exec(port)?.[1],
      hostPort: hostPorts && (hostPorts[at] ? cited(hostPorts[at], hostField) : ABSENT),
    })),
  );
}

function probe(text: string): DraftObject {
  const setting = (name: string): number | undefined =>
    integer(new RegExp(String.raw`${name}(?:Threshold)?=(\d+)`).exec(text.slice(text.lastIndexOf(' delay=')))?.[1]);
  const [, scheme, host, httpPort, path] = /^http-get (\w+):\/\/(\[\S*?\]|[^:/]*):([\w-]+)(\S*)/.exec(text) ?? [];
  const [, tcpHost, tcpPort] = /^tcp-socket (\S*):([\w-]+)/.exec(text) ?? [];
  const [, grpcPort, service] = /^grpc \S*:(\d+)(?: (\S+) delay=)?/.exec(text) ?? [];
  return {
    httpGet: {
      scheme: scheme?.toUpperCase(),
      host: host || undefined,
      port: intOrString(httpPort),
      path: path?.replace(/%3F/, '?') || undefined,
    },
    tcpSocket: { host: tcpHost || undefined, port: intOrString(tcpPort) },
    grpc: { port: integer(grpcPort), service },
    exec: { command: /^exec \[(.*)\] delay=/s.exec(text)?.[1]?.split(' ') },
    initialDelaySeconds: setting('delay'),
    timeoutSeconds: setting('timeout'),
    periodSeconds: setting('period'),
    successThreshold: setting('success'),
    failureThreshold: setting('failure'),
  };
}

function variable(field: Field): DraftValue {
  const value = entriesOf(field)
    .map(([text]) => text)
    .join('\n');
  const valueFrom = sourceOfValue(field.value);
  return citedAll({ name: field.key, ...(valueFrom ? { valueFrom } : { value }) }, flattened([field]));
}

function sourceOfValue(text: string): DraftObject | undefined {
  const [, key, source, name] = /^<set to the key '([^']*)' (?:in|of) (secret|config map) '([^']*)'>/.exec(text) ?? [];
  if (source)
    return { [source === 'secret' ? 'secretKeyRef' : 'configMapKeyRef']: { name, key, optional: isOptional(text) } };
  const [, apiVersion, fieldPath] = /(?:^| )\((v1|):((?:metadata|spec|status)\.\S+)\)$/.exec(text) ?? [];
  if (fieldPath) return { fieldRef: { apiVersion: apiVersion || undefined, fieldPath } };
  const resource = / \(((?:limits|requests)\.\S+)\)$/.exec(text)?.[1];
  return resource ? { resourceFieldRef: { resource } } : undefined;
}

function variableSource(text: string): DraftValue {
  const [, name, kind, prefix] = /^(\S+)\s+(ConfigMap|Secret)\b(?: with prefix '([^']*)')?/.exec(text) ?? [];
  return kind && { prefix, [kind === 'Secret' ? 'secretRef' : 'configMapRef']: { name, optional: isOptional(text) } };
}

function isOptional(text: string): boolean | undefined {
  return flag(/Optional: (\w+)$/.exec(text)?.[1]);
}

function mount(text: string): DraftValue {
  const [, mountPath, name, mode, subPath] = /^(.+) from (\S+) \((r[ow])(?:,path="(.*)")?/.exec(text) ?? [];
  return mountPath && { name, mountPath, subPath, readOnly: mode === 'ro' || undefined };
}

/** Undefined for a container that has not been created, or is only a template's. */
export function containerStatus({ heading, fields }: DescribedContainer): DraftValue {
  if (!find(fields, 'State', 'Last State', 'Restart Count')) return undefined;
  const status = {
    name: cited(heading?.key, heading),
    containerID: textOf(find(fields, 'Container ID')),
    image: textOf(find(fields, 'Image')),
    imageID: textOf(find(fields, 'Image ID')),
    state: stateOf(fields, 'State'),
    lastState: stateOf(fields, 'Last State'),
    ready: flagOf(find(fields, 'Ready')),
    restartCount: numberOf(find(fields, 'Restart Count')),
  };
  return cited(status, heading ?? fields[0]);
}

const OF_STATE = /^(?:Reason|Message|Exit Code|Signal|Started|Finished)$/;

function stateOf(fields: readonly Field[], key: string): DraftValue {
  const at = fields.findIndex((field) => field.key === key);
  const state = fields[at];
  if (!state || !/^(?:Waiting|Running|Terminated)$/.test(state.value)) return undefined;
  const following = fields.slice(at + 1, at + 7);
  const end = following.findIndex((field) => !OF_STATE.test(field.key));
  const own = end < 0 ? following : following.slice(0, end);
  const details = {
    reason: textOf(find(own, 'Reason')),
    message: textOf(find(own, 'Message')),
    exitCode: numberOf(find(own, 'Exit Code')),
    signal: numberOf(find(own, 'Signal')),
    startedAt: dateOf(find(own, 'Started')),
    finishedAt: dateOf(find(own, 'Finished')),
  };
  return cited({ [state.value.toLowerCase()]: details }, state);
}
