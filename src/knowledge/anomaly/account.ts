// What can be said of an error that no diagnosis knows: who said it, what it failed on, and what to collect.
import { readAccess } from '../../formats/access-log.ts';
import { namedIn, programOf, type Named } from '../../formats/error-text.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import { entity, qualifiedName, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Observation } from '../../model/observation.ts';
import type { NextStep } from '../../model/report.ts';
import { client, describe, inNamespace, overSsh, podLogs, word } from '../shared/commands.ts';
import { placeOf, wordsOfTrace, type StackTrace } from './telling-line.ts';

type Written = Pick<Observation, 'source' | 'pod' | 'node'>;

export interface Account {
  /** Its most specific words. */
  words: string;
  writer?: string;
  /** Sentences on what it names and where it was raised, each after a space. */
  circumstances: string;
  entities: (Entity | undefined)[];
  /** Empty for a line of a long log, whose neighbours are not kept. */
  evidence: Evidence[];
  next: NextStep[];
}

const MOST_STEPS = 3;
const KLOG_PLACE = /\d{6} +\d+ ([\w.-]+\.go:\d+)\]/;
const CONDITION = /^(?:Operator \w+ \(|[A-Z]\w+(?:Degraded|Available|Progressing|Upgradeable): )/;

/** `trace` is there for an error in a paste; `message` stands in for it elsewhere. */
export function accountOf(written: Written, message: string, trace: StackTrace | undefined, cluster: Cluster): Account {
  const words = trace ? wordsOfTrace(trace) : message;
  const texts = trace ? distinct([trace.telling, ...trace.lines]).map(({ text }) => text) : [message];
  const named = namedIn(words);
  const program = programOf(texts);
  const frame = trace && placeOf(trace);
  const place = frame?.place ?? KLOG_PLACE.exec(texts[0]!)?.[1];
  const things = [
    named.object && `${named.object.kind} ${qualifiedName(named.object)}`,
    named.address && `a request to ${named.address}`,
    named.path && `the file ${named.path}`,
  ].filter(Boolean);
  const steps = [
    ...stepsForNamed(named, written, cluster),
    ...(written.pod || written.source.unit ? [] : stepsForUnknownWriter(words, program, cluster)),
    ...(named.unit && !written.pod ? [] : stepsFor(written, cluster)),
  ];
  return {
    words,
    writer:
      knownWriter(written, named) ?? program ?? (written.source.file.endsWith('.txt') ? undefined : labelOf(written)),
    circumstances: `${things.length > 0 ? ` It concerns ${things.join(' and ')}.` : ''}${place ? ` It comes from ${place}.` : ''}`,
    entities: [written.source.about ?? named.object, written.pod],
    evidence: trace
      ? distinct([trace.telling, trace.lines[0]!, frame?.line ?? trace.telling]).map((line) => line.cite())
      : [],
    next: steps.slice(0, MOST_STEPS),
  };
}

function knownWriter(written: Written, { unit }: Named): string | undefined {
  const { source, node } = written;
  // A line of systemd's is put down to the unit that it names.
  if (unit && source.unit === 'systemd') return node ? `${unit} on ${node}` : unit;
  return source.pod || source.unit ? writerOf(written) : undefined;
}

/** A file's name, which often is its program's. */
function labelOf(written: Written): string | undefined {
  return written.source.label && writerOf(written);
}

export function writerOf({ source, node }: Written): string {
  if (source.pod) return source.container ? `${source.container} in ${source.pod}` : source.pod;
  const program = source.unit ?? source.label;
  return [program, node].filter(Boolean).join(' on ') || 'a program';
}

/** The next steps for a line of which only the writer may be known. */
function stepsFor({ source, pod, node }: Written, cluster: Cluster): NextStep[] {
  if (pod) {
    return [
      { command: podLogs(cluster, pod, source.container, source.previous), why: 'shows what led up to it' },
      { command: describe(cluster, 'pod', pod), why: 'shows whether the pod suffers from it' },
    ];
  }
  if (source.unit) {
    const command = overSsh(cluster, node, `journalctl -b -t ${word(source.unit, 'PROGRAM')}`);
    return [{ command, why: 'shows what led up to it' }];
  }
  return [
    { command: 'faultline analyze --live', why: 'ties the error to a pod, a node and a time in the running cluster' },
  ];
}

function stepsForNamed(
  { object, address, unit, path }: Named,
  { pod, node, source }: Written,
  cluster: Cluster,
): NextStep[] {
  const steps: NextStep[] = [];
  const add = (command: string, why: string): void => void steps.push({ command, why });
  const [, host] = /^(\d+(?:\.\d+){3})(?::|$)/.exec(address ?? '') ?? [];
  if (unit && !pod)
    add(
      overSsh(cluster, node, `journalctl -b -u ${word(unit, 'UNIT')}`),
      'shows all that the unit wrote before it failed',
    );
  if (object) {
    const target = entity(object.kind, object.name, object.namespace ?? source.namespace);
    add(describe(cluster, object.kind, target), 'shows the state and events of what it names');
  }
  if (host && !host.startsWith('127.'))
    add(`${client(cluster)} get pods,services -A -o wide | grep -wF ${host}`, 'shows whose address that is');
  if (path && pod) {
    const command = `${inNamespace(cluster, pod.namespace)} get pod ${word(pod.name, 'POD')} -o yaml`;
    add(command, `shows what is mounted at ${path}, and as which user the container runs`);
  } else if (path && source.unit) {
    add(overSsh(cluster, node, `ls -ldZ ${word(path, 'PATH')}`), "shows the file's owner, mode and label");
  }
  return steps;
}

function stepsForUnknownWriter(words: string, program: string | undefined, cluster: Cluster): NextStep[] {
  const step = (command: string, why: string): NextStep[] => [{ command, why }];
  if (CONDITION.test(words))
    return step('oc get clusteroperators', 'shows whose condition this is, and which other operators are unwell');
  if (program === 'openshift-install')
    return step('faultline analyze INSTALL_DIR/.openshift_install.log', "reads the installer's debug lines too");
  if (program === 'kubeadm')
    return step(overSsh(cluster, undefined, 'journalctl -b -u kubelet'), 'shows how far the node came');
  if (readAccess(words))
    return step(podLogs(cluster, undefined), 'shows what the server behind that path logged at the same time');
  if (program?.endsWith(' program'))
    return step(
      describe(cluster, 'pod', undefined),
      "shows the container's command, environment and mounts, and how it ended",
    );
  return [];
}
