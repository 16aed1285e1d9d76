// A pod's containers. Their lines are taken in order rather than by depth, as excerpts often lose their indentation.
import { integer, intOrString, items } from '../tables/table.ts';
import { listOf } from './common.ts';
import { cited, dateOf, type Draft, type DraftObject, flagOf, mapOf, numberOf, parsed, textOf } from './draft.ts';
import { type Field, find } from './fields.ts';

export interface Container {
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

export function containersIn(fields: readonly Field[]): Container[] {
  const containers: Container[] = [];
  const ordered = inOrder(fields);
  let current: Container | undefined;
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

export function containerSpec({ heading, fields }: Container): Draft {
  if (!heading && !find(fields, 'Image', 'Limits', 'Liveness')) return undefined;
  const words = (key: string): Draft => listOf(find(fields, key), (text) => text);
  const spec = {
    name: cited(heading?.key, heading),
    image: textOf(find(fields, 'Image')),
    command: words('Command'),
    args: words('Args'),
    ports: parsed(find(fields, 'Port', 'Ports'), (value) =>
      items(value)?.map((port) => ({ containerPort: integer(port), protocol: /\/(\w+)/.exec(port)?.[1] })),
    ),
    resources: { limits: mapOf(find(fields, 'Limits')), requests: mapOf(find(fields, 'Requests')) },
    livenessProbe: parsed(find(fields, 'Liveness'), probe),
    readinessProbe: parsed(find(fields, 'Readiness'), probe),
    startupProbe: parsed(find(fields, 'Startup'), probe),
    env: find(fields, 'Environment', 'Environment Variables')?.children.map(variable),
    volumeMounts: listOf(find(fields, 'Mounts', 'Volume Mounts'), mount),
  };
  return cited(spec, heading ?? fields[0]);
}

function probe(text: string): DraftObject {
  const setting = (name: string): number | undefined => integer(new RegExp(String.raw`${name}=(\d+)`).exec(text)?.[1]);
  const [, scheme, httpPort, path] = /^http-get (\w+):\/\/[^:/]*:([\w-]+)(\S*)/.exec(text) ?? [];
  return {
    httpGet: { scheme: scheme?.toUpperCase(), port: intOrString(httpPort), path: path || undefined },
    tcpSocket: { port: intOrString(/^tcp-socket \S*:([\w-]+)/.exec(text)?.[1]) },
    grpc: { port: integer(/^grpc \S*:(\d+)/.exec(text)?.[1]) },
    exec: { command: /^exec \[(.*)\] delay=/.exec(text)?.[1]?.split(' ') },
    initialDelaySeconds: setting('delay'),
    timeoutSeconds: setting('timeout'),
    periodSeconds: setting('period'),
    successThreshold: setting('#success'),
    failureThreshold: setting('#failure'),
  };
}

function variable(field: Field): Draft {
  const [, key, source, name] =
    /^<set to the key '([^']*)' (?:in|of) (secret|config map) '([^']*)'>/.exec(field.value) ?? [];
  const reference = { [source === 'secret' ? 'secretKeyRef' : 'configMapKeyRef']: { name, key } };
  return cited(source ? { name: field.key, valueFrom: reference } : { name: field.key, value: field.value }, field);
}

function mount(text: string): Draft {
  const [, mountPath, name, mode] = /^(\S+) from (\S+) \((r[ow])/.exec(text) ?? [];
  return mountPath && { name, mountPath, readOnly: mode === 'ro' || undefined };
}

/** Undefined for a container that has not been created, or is only a template's. */
export function containerStatus({ heading, fields }: Container): Draft {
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

function stateOf(fields: readonly Field[], key: string): Draft {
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
