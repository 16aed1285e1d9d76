// Tells a probe that is wrong from a program that is unwell.
import type { Container } from '../../kube/pod.ts';
import { probeOf, probesOf, secondsAllowed, tcpPortsOf, type Probe } from '../../kube/probes.ts';
import { containersIn, podSpecOf, type Part } from '../../kube/workload.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct } from '../../model/collections.ts';
import type { Entity } from '../../model/entity.ts';
import type { Resource } from '../../model/resource.ts';
import { elapsed, minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { earlierContainer, podDefectOf, type PodDefect, type WrongField } from '../shared/pods/defects.ts';
import { changeBefore, revisionName } from '../shared/pods/revisions.ts';
import { lastWordsOf, listenersOf, logLinesOf, type Listener } from './last-words.ts';
import { steadySiblingsOf } from './odd-one-out.ts';

/** One probe of one container, and how it fails. */
export interface FailingProbe {
  pod?: Entity;
  status?: Container;
  spec?: Part;
  name: string;
  /** As in ProbeFailure; `unknown` without a message. */
  answer: string;
  /** The port that the messages name. */
  port?: number;
  /** The container is killed for it. */
  kills: boolean;
  /** The container has run for less than programs may need to start. */
  isStarting: boolean;
  /** The names of the container's probes that fail too, for more than its first seconds. */
  alsoFailing: readonly string[];
}

export interface ProbeDefect extends Partial<PodDefect> {
  /** Follows "The liveness probe of shop/cart". */
  says: string;
  why: string;
  sure: boolean;
}

interface Facts extends FailingProbe {
  probe?: Probe;
  /** In the revision before, which `hasEarlier` says is in the input. */
  earlier?: Probe;
  hasEarlier: boolean;
  /** The container's other probes that do not fail. */
  passing: Probe[];
  listeners: Listener[];
  /** Its log is in the input, and does not end in an error. */
  isLogClean?: boolean;
  /** The same probe passes in another pod of this revision, or did in this one. */
  hasPassed: boolean;
  servicePorts: { port?: number; protocol: string }[];
}

interface Verdict extends WrongField, Pick<ProbeDefect, 'says' | 'why' | 'sure'> {
  aspect: 'port' | 'protocol' | 'path' | 'timing';
}

// The kubelet's gRPC client reports a closed port, and a server that speaks something else, as a time-out.
const NO_CONNECTION = /^(?:refused|not-connected|unknown)$/;
const MESH_AGENT_PORT = 15_020;
// The defaults allow 20 seconds.
const TIGHT_SECONDS = 30;
const TOO_TIGHT_SECONDS = 10;

export function defectOfProbe(failing: FailingProbe, cluster: Cluster): ProbeDefect | undefined {
  const facts = factsOf(failing, cluster);
  const verdict = wrongPort(facts) ?? wrongProtocol(facts) ?? wrongPath(facts) ?? wrongTiming(facts);
  if (!verdict) return undefined;
  const { aspect, says, why, sure } = verdict;
  const type = `${failing.name === 'readiness' ? 'readiness' : 'liveness'}-${aspect}`;
  const changed = failing.name === 'readiness' ? /readinessProbe/ : /(?:liveness|startup)Probe/;
  const podDefect = podDefectOf(type, failing.pod, { ...verdict, changed }, cluster);
  const listening = aspect === 'port' || aspect === 'timing' ? facts.listeners.slice(0, 1) : [];
  return {
    ...podDefect,
    says,
    why,
    sure,
    evidence: [...(podDefect?.evidence ?? []), ...listening.map((each) => each.cite())],
  };
}

function factsOf(failing: FailingProbe, cluster: Cluster): Facts {
  const { pod, status, spec, name, alsoFailing } = failing;
  const probe = spec && probeOf(spec, name);
  const before = pod && earlierContainer(pod, spec, cluster);
  const lines = pod ? logLinesOf(pod, spec?.string('name') ?? status?.name, cluster) : [];
  // A workload's template does not show a mesh, but nothing else makes a TCP or gRPC probe fail with an HTTP status.
  const isHidden = failing.answer === 'status 500' && probe && (probe.viaMesh || probe.handler !== 'httpGet');
  // Until a startup probe passes, the kubelet runs no other.
  const others = spec && name !== 'startup' ? probesOf(spec) : [];
  return {
    ...failing,
    answer: isHidden ? 'unknown' : failing.answer,
    port: probe?.port ?? (failing.port === MESH_AGENT_PORT ? undefined : failing.port),
    probe,
    earlier: before && probeOf(before, name),
    hasEarlier: before !== undefined && changeBefore(pod!, cluster) !== undefined,
    passing: others.filter((other) => other.name !== name && !alsoFailing.includes(other.name)),
    listeners: listenersOf(lines),
    isLogClean: pod && lines.length > 0 ? !lastWordsOf(pod, status, cluster, true) : undefined,
    hasPassed: hasPassed(failing, cluster),
    servicePorts: pod ? servicePortsOf(pod, cluster) : [],
  };
}

function hasPassed({ pod, status, name }: FailingProbe, cluster: Cluster): boolean {
  if (!pod || !status) return false;
  // A young pod may only have yet to be killed.
  const hasLasted = ({ createdAt }: Resource): boolean =>
    name === 'readiness' || (cluster.age(createdAt) ?? 0) > minutes(10);
  if (revisionName(pod, cluster) && steadySiblingsOf(pod, cluster).some(hasLasted)) return true;
  const readyFor = elapsed(status.runningSince, status.pod.condition('Ready')?.since);
  return name === 'readiness' && (readyFor ?? 0) > minutes(1) && status.ready === false;
}

function servicePortsOf(pod: Entity, cluster: Cluster): Facts['servicePorts'] {
  return cluster.graph.to(pod, 'selects').flatMap(({ from }) => {
    const service = from.kind === 'Service' ? cluster.get(from) : undefined;
    return (service?.array('spec', 'ports') ?? []).map((_, index) => ({
      port: service!.number('spec', 'ports', index, 'targetPort'),
      protocol: ['appProtocol', 'name'].map((key) => service!.string('spec', 'ports', index, key) ?? '').join(' '),
    }));
  });
}

function wrongPort(facts: Facts): Verdict | undefined {
  const { probe, earlier, port, answer, spec, listeners, passing, hasPassed } = facts;
  const declared = spec ? tcpPortsOf(spec) : [];
  const verdict = (why: string, sure: boolean, expected?: number | string): Verdict => ({
    aspect: 'port',
    says: `asks port ${port ?? probe?.writtenPort ?? 'a name'}${expected ? `; the program's port is ${expected}` : ', where nothing listens'}`,
    why,
    sure,
    part: probe?.part.part(probe.handler, probe.handler === 'exec' ? 'command' : 'port'),
    found: port?.toString() ?? probe?.writtenPort,
    expected: expected?.toString(),
    mend: probe?.handler === 'exec' ? undefined : expected,
  });
  if (answer === 'no-such-port') return verdict('The container has no port of that name.', true, declared[0]);
  if (!port || hasPassed || /^(?:unreachable|stopping|no-command)$/.test(answer)) return undefined;
  if (facts.status?.ready && spec && probeOf(spec, 'readiness')?.port === port) return undefined;
  const here = listeners.filter((each) => each.port === port);
  if (
    answer === 'refused' &&
    here.length > 0 &&
    here.every(({ onLoopback }) => onLoopback) &&
    probe?.handler !== 'exec'
  ) {
    const why = "The kubelet asks the pod's address, and the program's log shows it listening on loopback only.";
    return { aspect: 'port', says: `cannot reach port ${port}, which is bound to loopback`, why, sure: false };
  }
  const inPod = spec ? containersIn(podSpecOf(spec.holder)).flatMap(tcpPortsOf) : [];
  const heard = distinct(listeners.map((each) => each.port));
  const isClosed = NO_CONNECTION.test(answer) && here.length === 0;
  const stillOffered =
    earlier?.port && (declared.includes(earlier.port) || heard.includes(earlier.port) || declared.length === 0);
  if (earlier?.port && earlier.port !== port && stillOffered && (isClosed || earlier.protocol === probe?.protocol))
    return here.length > 0 && NO_CONNECTION.test(answer)
      ? undefined
      : verdict(`The revision before asked port ${earlier.port}.`, true, earlier.port);
  if (!isClosed) return undefined;
  // A program with several ports may have opened only some so far.
  const elsewhere = heard.filter((each) => !inPod.includes(port) || !inPod.includes(each));
  if (
    elsewhere.length > 0 &&
    (!inPod.includes(port) || (declared.length === 1 && !facts.isStarting && facts.isLogClean))
  ) {
    const best = elsewhere.find((each) => declared.includes(each)) ?? elsewhere[0];
    const why = `The program's log shows it listening on ${listOf(elsewhere.map(String))}.`;
    return verdict(why, spec !== undefined || facts.isLogClean === true, best);
  }
  // The platform's own pods often leave their health port undeclared.
  if (inPod.includes(port) || earlier?.port === port || /^(?:openshift-|kube-)/.test(facts.pod?.namespace ?? ''))
    return undefined;
  const answering = passing.find((other) => other.port && other.port !== port)?.port;
  const targets = distinct(facts.servicePorts.map((each) => each.port));
  // A management port that all probes agree on may be undeclared, and only slow to open.
  if (targets.includes(port) || (facts.isStarting && !facts.kills && !answering)) return undefined;
  if (declared.length > 0) {
    const best = answering ?? declared.find((each) => targets.includes(each));
    return verdict(`The container declares ${listOf(declared.map(String))}.`, true, best ?? declared[0]);
  }
  if (answering) return verdict(`Its other probe passes on port ${answering}.`, false, answering);
  return targets[0] ? verdict(`Its Service sends requests to port ${targets[0]}.`, false, targets[0]) : undefined;
}

function wrongProtocol(facts: Facts): Verdict | undefined {
  const { probe, earlier, port, answer, passing, spec, servicePorts, hasPassed, listeners } = facts;
  const verdict = (why: string, sure: boolean, expected?: string): Verdict => {
    const isScheme = probe?.handler === 'httpGet' && /^HTTPS?$/.test(expected ?? '');
    const speaks = probe?.protocol ?? (answer === 'not-tls' ? 'HTTPS' : 'the wrong protocol');
    return {
      aspect: 'protocol',
      says: `speaks ${speaks} to a port that ${expected && expected !== 'TCP' && expected !== 'exec' ? `speaks ${expected}` : 'does not'}`,
      why,
      sure,
      part: probe && (isScheme ? probe.part.part('httpGet', 'scheme') : probe.part.part(probe.handler)),
      found: probe?.protocol,
      expected,
      mend: isScheme ? expected : undefined,
    };
  };
  const differs = (other: Probe | undefined): other is Probe =>
    !!probe && !!other && other.protocol !== probe.protocol && (other.port ?? port) === port;
  const before = differs(earlier) ? earlier.protocol : undefined;
  const beside = passing.find((other) => differs(other) && other.port === port && other.protocol !== 'TCP')?.protocol;
  const portName =
    spec
      ?.parts('ports')
      .find((each) => each.number('containerPort') === port)
      ?.string('name') ?? '';
  const names = [portName, ...servicePorts.filter((each) => each.port === port).map(({ protocol }) => protocol)].join(
    ' ',
  );
  const named = ['gRPC', 'HTTPS', 'HTTP'].find((each) => names.toLowerCase().includes(each.toLowerCase()));
  const likely = before ?? beside ?? (named === probe?.protocol ? undefined : named);
  if (answer === 'not-tls') return verdict('The program does not answer with TLS.', true, likely ?? 'HTTP');
  if (answer === 'wants-tls') return verdict('The program answers only with TLS.', true, 'HTTPS');
  if (answer === 'not-http') return verdict("The program's answer is not HTTP/1.", true, likely);
  if (answer === 'not-grpc') return verdict("The program does not offer gRPC's health check.", true, likely);
  // A TCP probe fails only where every other would, and a refusal comes before any protocol.
  const mayBeMisunderstood = /^(?:closed|timeout|not-connected|unknown|other|status (?:400|415|426|505))$/.test(answer);
  if (!probe || probe.protocol === 'TCP' || probe.protocol === 'exec' || hasPassed) return undefined;
  if (before && (mayBeMisunderstood || (answer === 'status 404' && before === 'gRPC')))
    return verdict(`The revision before used ${before}.`, before !== 'TCP' || answer !== 'timeout', before);
  if (!mayBeMisunderstood || earlier?.protocol === probe.protocol) return undefined;
  if (beside && beside !== 'exec') return verdict(`Its other probe passes with ${beside} on that port.`, true, beside);
  // These answers prove little: a program that is killed as it starts gives them too.
  if (answer === 'timeout' || (facts.kills && secondsAllowed(probe) <= TOO_TIGHT_SECONDS)) return undefined;
  if (likely && named) return verdict(`That port is named for ${named}.`, false, named);
  const isOpen = listeners.some((each) => each.port === port) && !facts.isStarting && !facts.kills;
  return isOpen && /^(?:closed|not-connected)$/.test(answer)
    ? verdict("The program's log shows it listening on that port, and it hangs up.", false)
    : undefined;
}

function wrongPath({ probe, earlier, answer, passing, port, hasPassed }: Facts): Verdict | undefined {
  if (answer === 'no-command') {
    const why = "The probe's command is not in the image.";
    return {
      aspect: 'path',
      says: 'runs a command that is not there',
      why,
      sure: true,
      part: probe?.part.part('exec', 'command'),
    };
  }
  const before = probe?.path && earlier?.path !== probe.path ? earlier?.path : undefined;
  const isRefused = /^status 40[135]$/.test(answer) || (before !== undefined && /^status (?:4|50[01])/.test(answer));
  if ((answer !== 'status 404' && !isRefused) || hasPassed) return undefined;
  const expected = before ?? passing.find((other) => other.port === port && other.path !== probe?.path)?.path;
  return {
    aspect: 'path',
    says: `asks for ${probe?.path ?? 'a path'}, which the program does not serve`,
    why: `The program is up, and answers that path with HTTP ${answer}.`,
    sure: answer === 'status 404' || before !== undefined,
    part: probe?.part.part('httpGet', 'path'),
    found: probe?.path,
    expected,
    mend: expected,
  };
}

function wrongTiming(facts: Facts): Verdict | undefined {
  return facts.answer === 'timeout' ? (tooImpatient(facts) ?? tooEarly(facts)) : tooEarly(facts);
}

function tooImpatient({ probe, earlier, passing, isLogClean, hasPassed, hasEarlier }: Facts): Verdict | undefined {
  if (!probe) return undefined;
  const { timeoutSeconds } = probe;
  const verdict = (why: string, sure: boolean, longer?: number): Verdict => ({
    aspect: 'timing',
    says: `waits only ${timeoutSeconds}s for an answer`,
    why,
    sure,
    part: probe.part.part('timeoutSeconds'),
    found: String(timeoutSeconds),
    expected: longer?.toString(),
    mend: longer,
  });
  if (earlier && earlier.timeoutSeconds > timeoutSeconds)
    return verdict(`The revision before waited ${earlier.timeoutSeconds}s.`, true, earlier.timeoutSeconds);
  if (hasPassed || isLogClean === false || timeoutSeconds > 2) return undefined;
  const patient = passing.find((other) => other.timeoutSeconds > timeoutSeconds && other.protocol === probe.protocol);
  if (patient && !earlier)
    return verdict(`Its other probe waits ${patient.timeoutSeconds}s, and passes.`, false, patient.timeoutSeconds);
  return hasEarlier && !earlier ? verdict('The revision before had no such probe.', false) : undefined;
}

function tooEarly(facts: Facts): Verdict | undefined {
  const { probe, earlier, hasEarlier, answer, kills, listeners, port, isLogClean, status, spec } = facts;
  const isNotUp = NO_CONNECTION.test(answer) || /^(?:status 503|unhealthy|timeout|other)$/.test(answer);
  if (!probe || !kills || !isNotUp || (probe.name === 'liveness' && spec && probeOf(spec, 'startup'))) return undefined;
  const allowed = secondsAllowed(probe);
  const field =
    (['initialDelaySeconds', 'failureThreshold', 'periodSeconds'] as const).find(
      (each) => earlier && earlier[each] > probe[each] && (probe.name === 'liveness' || each !== 'initialDelaySeconds'),
    ) ?? (probe.name === 'startup' ? 'failureThreshold' : 'initialDelaySeconds');
  const verdict = (why: string, sure: boolean): Verdict => ({
    aspect: 'timing',
    says: `kills it about ${allowed}s after it starts, before it is up`,
    why,
    sure,
    part: probe.part.part(field),
    found: String(probe[field]),
    expected: earlier && earlier[field] > probe[field] ? String(earlier[field]) : undefined,
  });
  // A program that had been up for long was not killed for being slow to start.
  const { startedAt, finishedAt } = status?.exit ?? status?.lastExit ?? {};
  const grace = spec ? (podSpecOf(spec.holder).number('terminationGracePeriodSeconds') ?? 30) : 30;
  const longestRun = allowed + 2 * probe.periodSeconds + probe.failureThreshold * probe.timeoutSeconds + grace + 30;
  if ((elapsed(startedAt, finishedAt) ?? 0) > longestRun * 1000) return undefined;
  if (earlier && secondsAllowed(earlier) > allowed)
    return verdict(`The revision before allowed ${secondsAllowed(earlier)}s.`, true);
  if (hasEarlier && !earlier) return verdict('The revision before had no such probe.', isLogClean !== false);
  if (!NO_CONNECTION.test(answer)) return undefined;
  if (allowed <= TOO_TIGHT_SECONDS && !earlier && !facts.hasPassed)
    return verdict('Few programs start as fast as that.', allowed <= TOO_TIGHT_SECONDS / 2 && isLogClean !== false);
  if (isLogClean && listeners.some((each) => each.port === port))
    return verdict("The program's log shows that it does open that port, but later.", !earlier && answer === 'refused');
  const isTight = allowed <= TIGHT_SECONDS && !facts.hasPassed && (isLogClean ?? !earlier);
  return isTight ? verdict('Nothing shows an error before it is killed.', false) : undefined;
}
