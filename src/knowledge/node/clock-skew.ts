import { parseDuration, parseTime } from '../../formats/time.ts';
import type { Cluster } from '../../model/cluster.ts';
import { distinct, maxBy, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation, PastedLine, Sighting } from '../../model/observation.ts';
import { defineSignal } from '../../model/signal.ts';
import { elapsed, formatDuration, minutes, seconds } from '../../model/time.ts';
import { alerts } from '../shared/alerts.ts';
import { overSsh } from '../shared/commands.ts';
import { countOf, incidents, inSeconds } from '../shared/episodes.ts';
import { nodeEntity } from '../shared/nodes/state.ts';
import { forms, type Formed } from '../shared/patterns.ts';

// From the most telling to the least.
const EXPLANATIONS = {
  certificate:
    "A certificate is rejected because it starts later than the verifier's present time. Nothing has expired: the verifier's clock is behind, or the issuer's was ahead.",
  token: "Tokens are rejected because they were issued later than the verifier's present time.",
  signature: 'A cloud API rejects signed requests, because their time is minutes away from its own.',
  offset: 'chrony finds the system clock off from its time sources.',
  etcd: "etcd finds its peers' clocks off from its own; a slow link inflates that estimate.",
  step: 'chrony found the system clock wrong, and corrected it.',
};
type Form = keyof typeof EXPLANATIONS;
type ClockObservation = Observation<Formed<Form>>;

const wrongClock = defineSignal<Formed<Form>>({
  id: 'node/wrong-clock',
  from: [
    'golang/go src/crypto/x509/verify.go',
    'kubernetes/kubernetes pkg/serviceaccount/claims.go',
    'etcd-io/etcd server/etcdserver/api/rafthttp/probing_status.go',
    'mlichvar/chrony reference.c',
    'mlichvar/chrony client.c',
    'unconfirmed: the wordings of AWS and of JWT libraries',
  ],
  anchors: [
    'not yet valid: current time',
    'token is not valid yet',
    'token used before issued',
    'issued in the future',
    'high clock drift',
    'clock difference against peer',
    'System clock wrong by',
    'of NTP time',
    'Signature not yet current',
    'Signature expired: ',
    'RequestTimeTooSkewed',
  ],
  ...forms([
    ['certificate', /certificate has expired or is not yet valid: current time (?<detail>\S+ is before [\dT:+Z-]+)/],
    ['token', /token is not valid yet|token used before issued|token (?:is )?issued in the future/i],
    ['signature', /Signature not yet current|Signature expired: \w+ is now earlier than|RequestTimeTooSkewed/],
    ['etcd', /prober found high clock drift(?:.{0,300}?"clock-drift":"(?<detail>[^"]+))?/],
    ['etcd', /clock difference against peer \w+ is too high(?: \[(?<detail>\S+))?/],
    ['step', /System clock wrong by -?(?<detail>[\d.]+) seconds/],
    ['offset', /(?<detail>\b\d[\d.]*) seconds (?:slow|fast) of NTP time/],
  ]),
  samples: [
    {
      line: 'x509: certificate has expired or is not yet valid: current time 2025-03-04T10:00:00Z is before 2025-03-04T13:00:00Z',
      form: 'certificate',
    },
    { line: 'invalid bearer token, service account token is not valid yet', form: 'token' },
    { line: 'Signature expired: 20250304T100000Z is now earlier than 20250304T100900Z', form: 'signature' },
    {
      line: '{"level":"warn","msg":"prober found high clock drift","remote-peer-id":"1f","clock-drift":"8.2s","rtt":"1ms"}',
      form: 'etcd',
      detail: '8.2s',
    },
    { line: 'the clock difference against peer 1f2e is too high [1m2.5s > 1s]', form: 'etcd', detail: '1m2.5s' },
    { line: 'System clock wrong by -3600.2 seconds, adjustment started', form: 'step', detail: '3600.2' },
    { line: 'System time     : 412.5 seconds slow of NTP time', form: 'offset', detail: '412.5' },
  ],
});

export const NOT_YET_VALID =
  /is before \d{4}|not valid yet|before issued|in the future|Signature (?:expired|not yet)|TimeTooSkewed/;

export const clockSkew = defineDiagnosis({
  id: 'node/clock-skew',
  summary: 'Clocks disagree, so certificates and tokens are not yet valid and etcd reports drift.',
  component: 'Node / time synchronisation',
  fix: "Give every host, hypervisor and the installer's machine a reachable time source, and step their clocks (chronyc makestep).",
  details:
    '"Is before" in a certificate error is skew; "is after" is expiry. A correction at boot is normal. ' +
    'Times in the logs of the affected host cannot be trusted for ordering.',
  signals: [wrongClock],
  canBeRoot: true,
  layer: 'reason',
  find(cluster) {
    const seen = cluster.observations(wrongClock).filter(isNotable);
    const found = incidents(seen, undefined, minutes(60)).map((group) => describeSkew(group, cluster));
    return found.length > 0 ? found : [...describeReadings(cluster), ...describeAlerts(cluster)];
  },
});

function offsetMs({ fields: { form, detail } }: Sighting<Formed<Form>>): number | undefined {
  if (!detail) return undefined;
  if (form === 'etcd') return parseDuration(detail.replace(/^-/, ''));
  if (form !== 'certificate') return seconds(Number(detail));
  const [now = '', validFrom = ''] = detail.replace(/:$/, '').split(' is before ');
  return elapsed(parseTime(now), parseTime(validFrom));
}

function isNotable({ fields, first }: ClockObservation): boolean {
  return (fields.form !== 'step' && fields.form !== 'offset') || (offsetMs(first) ?? 0) >= seconds(5);
}

function describeSkew(seen: NonEmpty<ClockObservation>, cluster: Cluster): Draft {
  const form = (Object.keys(EXPLANATIONS) as Form[]).find((each) => seen.some(({ fields }) => fields.form === each))!;
  const telling = seen.filter(({ fields }) => fields.form === form);
  const offset = offsetMs(maxBy(telling, ({ first }) => offsetMs(first) ?? 0)!.first);
  const nodes = distinct(telling.map(({ node }) => node));
  const isSlight = (offset ?? 0) < seconds(5);
  // A cloud refuses a signature only if it is minutes off, so one pasted refusal counts. In a whole log it may be a
  // delayed request.
  const isPassing =
    isSlight && !(form === 'signature' && seen[0].source.chosen) && countOf(seen) < (seen[0].source.chosen ? 2 : 10);
  return {
    title: `Clocks disagree${offset ? ` by ${form === 'certificate' ? 'at least ' : ''}${formatDuration(offset)}` : ''}${nodes.length === 1 ? `, as seen on ${nodes[0]}` : ''}`,
    explanation: EXPLANATIONS[form],
    confidence: isSlight || form === 'step' ? 'medium' : 'high',
    variant: form,
    status: form === 'step' ? 'recovered' : undefined,
    basis: [...telling, ...seen.filter(({ fields }) => fields.form !== form)],
    entities: nodes.map(nodeEntity),
    measurements: { offsetSeconds: inSeconds(offset) },
    harmless:
      form === 'step' || isPassing
        ? {
            why: form === 'step' ? 'The clock was corrected.' : 'The difference is slight, and was seldom seen.',
            unless: 'harm',
          }
        : undefined,
    next: nextSteps(nodes[0], cluster),
  };
}

function describeReadings(cluster: Cluster): Draft[] {
  const found = clockDisagreement(cluster);
  if (!found) return [];
  const { lines, offsetMs: offset, against } = found;
  const nodes = distinct(lines.map(({ source }) => source.node && cluster.nodeNamed(source.node)));
  return [
    {
      title: `Clocks disagree by ${against === 'host' ? 'about' : 'at least'} ${formatDuration(offset)}`,
      explanation:
        against === 'host'
          ? 'Two hosts print different times for date.'
          : "A host's date is earlier than the start of a certificate, so that host rejects it.",
      confidence: 'high',
      variant: 'readings',
      status: 'active',
      chosen: true,
      entities: nodes.map(nodeEntity),
      evidence: lines.map((line) => line.cite()),
      measurements: { offsetSeconds: inSeconds(offset) },
      harmless: { why: 'Nothing in the input fails for it.', unless: 'harm' },
      next: nextSteps(nodes[0], cluster),
    },
  ];
}

function describeAlerts(cluster: Cluster): Draft[] {
  const firing = alerts(cluster, 'NodeClockSkewDetected').filter(({ state }) => state === 'firing');
  return firing.map((alert) => {
    const node = alert.labels.instance && cluster.nodeNamed(alert.labels.instance.replace(/:\d+$/, ''));
    return {
      title: `The clock of ${node ?? 'a node'} is drifting`,
      explanation: 'The alert NodeClockSkewDetected is firing, which takes only a fraction of a second of offset.',
      confidence: 'low',
      variant: 'alert',
      status: 'active',
      start: alert.start,
      entities: [nodeEntity(node)],
      evidence: [alert.cite()],
      harmless: { why: 'No certificate, token or etcd member has been affected.' },
      next: nextSteps(node, cluster),
    };
  });
}

function nextSteps(node: string | undefined, cluster: Cluster): Draft['next'] {
  return [
    {
      command: overSsh(cluster, node, 'chronyc -m tracking sources'),
      why: 'shows its offset and time sources; compare with the other hosts',
    },
  ];
}

interface Reading {
  line: PastedLine;
  ms: number;
  zone: string;
}

interface Disagreement {
  lines: PastedLine[];
  offsetMs: number;
  against: 'host' | 'certificate';
}

const STAMP = String.raw`(?<day>[A-Z][a-z]{2} +\d+) (?<clock>\d\d:\d\d:\d\d(?: [AP]M)?)`;
const DATE = new RegExp(String.raw`^[A-Z][a-z]{2} ${STAMP} (?<zone>[A-Z]{2,5}|[+-]\d+) (?<year>\d{4})$`);
const NOT_BEFORE = new RegExp(String.raw`^(?:notBefore=|Not Before: )${STAMP} (?<year>\d{4}) (?<zone>GMT)$`);
// The commands were typed one after the other, so a later one may be ahead without any skew.
const TYPING_MS = minutes(30);
// Two `date` commands further apart than this may only mark the steps of a long session.
const NEAR_LINES = 4;

/** Compares what `date` printed in a paste with other hosts' clocks and with certificates' dates. */
function clockDisagreement(cluster: Cluster): Disagreement | undefined {
  const lines = cluster.pastes.flat();
  const clocks = lines.flatMap((line) => (/\bdate\b/.test(line.source.command ?? '') ? read(line, DATE) : []));
  if (clocks.length === 0) return undefined;
  const starts = lines.flatMap((line) => read(line, NOT_BEFORE));
  for (const [index, clock] of clocks.entries()) {
    const other = clocks.slice(index + 1).find((later) => disagree(clock, later));
    if (other) return { lines: [clock.line, other.line], offsetMs: Math.abs(other.ms - clock.ms), against: 'host' };
    const start = starts.find(({ ms, zone }) => zone === clock.zone && ms > clock.ms);
    if (start) return { lines: [clock.line, start.line], offsetMs: start.ms - clock.ms, against: 'certificate' };
  }
  return undefined;
}

function disagree(earlier: Reading, later: Reading): boolean {
  const areAdjacent = later.line.cite().line - earlier.line.cite().line <= NEAR_LINES;
  if (earlier.zone !== later.zone || earlier.line.source.file !== later.line.source.file || !areAdjacent) return false;
  return later.ms - earlier.ms > TYPING_MS || earlier.ms - later.ms > minutes(2);
}

/** Zone names are ambiguous, so the time is read as it stands, and only compared with others of its zone. */
function read(line: PastedLine, pattern: RegExp): Reading[] {
  const { day, clock, zone, year } = pattern.exec(line.text.trim())?.groups ?? {};
  return zone ? [{ line, ms: Date.parse(`${day} ${year} ${clock} UTC`), zone: zone === 'GMT' ? 'UTC' : zone }] : [];
}
