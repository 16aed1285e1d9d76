// A container's probes and ports, as its author wrote them.
import { arrayAt, numberAt, stringAt, valueAt, type Json } from '../model/json.ts';
import { containersIn, podSpecOf, type Part } from './workload.ts';

const PROBE_NAMES = ['startup', 'liveness', 'readiness'] as const;

export interface Probe {
  name: string;
  part: Part;
  /** The field that says how it asks. */
  handler: (typeof HANDLERS)[number];
  protocol: 'HTTP' | 'HTTPS' | 'TCP' | 'gRPC' | 'exec';
  /** A number, or the name of one of the container's ports. */
  writtenPort?: string;
  port?: number;
  path?: string;
  /** A mesh's agent asks in the kubelet's place, and reports any failure to connect as status 500. */
  viaMesh: boolean;
  initialDelaySeconds: number;
  periodSeconds: number;
  timeoutSeconds: number;
  failureThreshold: number;
}

const HANDLERS = ['httpGet', 'tcpSocket', 'grpc', 'exec'] as const;
const PROTOCOLS = { httpGet: 'HTTP', tcpSocket: 'TCP', grpc: 'gRPC', exec: 'exec' } as const;
// As in `grpc_health_probe -addr=:50051` or `curl http://localhost:8080/`.
const PORT_IN_COMMAND = /(?:-addr[= ]\S*?|localhost|127\.0\.0\.1):(\d{2,5})\b/;

export function probeOf(container: Part, name: string): Probe | undefined {
  const part = container.part(`${name}Probe`);
  const original = beforeMesh(part);
  if (isRewritten(part) && !original) return undefined;
  const written = original ?? part.at();
  const handler = HANDLERS.find((each) => valueAt(written, each) !== undefined);
  if (!handler) return undefined;
  const port = valueAt(written, handler, 'port');
  const writtenPort =
    typeof port === 'string' || typeof port === 'number'
      ? String(port)
      : PORT_IN_COMMAND.exec(wordsOf(arrayAt(written, 'exec', 'command')))?.[1];
  const named = container.parts('ports').find((each) => writtenPort && each.string('name') === writtenPort);
  return {
    name,
    part,
    handler,
    protocol: stringAt(written, handler, 'scheme') === 'HTTPS' ? 'HTTPS' : PROTOCOLS[handler],
    writtenPort,
    port: Number(writtenPort) || named?.number('containerPort'),
    path: handler === 'httpGet' ? (stringAt(written, handler, 'path') ?? '/') : undefined,
    viaMesh: original !== undefined,
    initialDelaySeconds: part.number('initialDelaySeconds') ?? 0,
    periodSeconds: part.number('periodSeconds') || 10,
    timeoutSeconds: part.number('timeoutSeconds') || 1,
    failureThreshold: part.number('failureThreshold') || 3,
  };
}

export function probesOf(container: Part): Probe[] {
  return PROBE_NAMES.flatMap((name) => probeOf(container, name) ?? []);
}

/** The least time that a slow-starting program has before this probe has failed `failureThreshold` times. */
export function secondsAllowed({ initialDelaySeconds, periodSeconds, failureThreshold }: Probe): number {
  return initialDelaySeconds + periodSeconds * (failureThreshold - 1);
}

export function tcpPortsOf(container: Part): number[] {
  return container
    .parts('ports')
    .filter((port) => (port.string('protocol') ?? 'TCP') === 'TCP')
    .flatMap((port) => numberAt(port.at(), 'containerPort') ?? []);
}

/** A command or its arguments, on one line. */
export function wordsOf(words: readonly Json[]): string {
  return words.filter((word) => typeof word === 'string' || typeof word === 'number').join(' ');
}

function isRewritten(probe: Part): boolean {
  return probe.string('httpGet', 'path')?.startsWith('/app-health/') === true;
}

/** Istio points each probe at its agent, and keeps the original in a variable of its own container. */
function beforeMesh(probe: Part): Json | undefined {
  if (!isRewritten(probe)) return undefined;
  const kept = containersIn(podSpecOf(probe.holder))
    .flatMap((container) => container.parts('env'))
    .find((variable) => variable.string('name') === 'ISTIO_KUBE_APP_PROBERS');
  try {
    return valueAt(JSON.parse(kept?.string('value') ?? '{}') as Json, probe.string('httpGet', 'path')!);
  } catch {
    return undefined;
  }
}
