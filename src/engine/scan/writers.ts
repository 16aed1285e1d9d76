import { originOf } from '../../bundle/layouts/index.ts';
import type { LogLine } from '../../formats/log-line.ts';
import { extended } from '../../model/collections.ts';
import type { Source } from '../../model/observation.ts';
import type { Origin, Writer } from '../../model/origin.ts';

export function sourceOf(input: number, file: string, origin: Origin): Source {
  const source: Source = {
    input,
    file,
    medium: 'log',
    chosen: origin.layout === 'loose',
    loose: origin.layout === 'loose',
    step: origin.step,
    hosted: origin.hostedCluster !== undefined,
  };
  return addWriter(source, origin);
}

/** Whose lines follow a path in a paste. */
export function writerOfPath(path: string): Writer {
  return addWriter({}, originOf(path));
}

function addWriter<T extends Writer>(writer: T, { namespace, pod, container, previous, node, unit, label }: Origin): T {
  if (namespace) writer.namespace = namespace;
  if (pod) writer.pod = pod;
  if (container) writer.container = container;
  if (previous) writer.previous = previous;
  if (node) writer.node = node;
  if (unit) writer.unit = unit;
  if (label) writer.label = label;
  return writer;
}

// The kubelet's identifier is that of whatever launched it.
const KUBELET_LAUNCHERS = /^(?:hyperkube|kubenswrapper|kubelet\.\w+|microk8s\.daemon-kubel\w+)$/;

let last: { source: Source; host: string; program: string; written: Source } | undefined;

/** A journal holds many programs, and a gather's merges many hosts, so its lines name their own writer. So do Loki's. */
export function withJournalWriter(source: Source, { host, program, writer }: LogLine): Source {
  if (writer) return extended(source, writer);
  if (host === undefined || program === undefined || source.pod) return source;
  if (last?.source === source && last.host === host && last.program === program) return last.written;
  const written = extended(source, {
    node: host.startsWith('localhost') ? source.node : host,
    unit: KUBELET_LAUNCHERS.test(program) ? 'kubelet' : program,
  });
  // Sources of loose text are still changed after they were read, so their lines share none.
  if (!source.loose) last = { source, host, program, written };
  return written;
}
