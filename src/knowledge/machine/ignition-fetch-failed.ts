import type { Cluster } from '../../model/cluster.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { hours } from '../../model/time.ts';
import { plural, shorten } from '../../model/words.ts';
import { word } from '../shared/commands.ts';
import { countOf, perNode } from '../shared/episodes.ts';
import { ofCluster } from '../shared/needs.ts';
import { says } from '../shared/predicates.ts';
import { comesAfter, ignitionLine, type IgnitionLine } from './first-boot.ts';
import { KEEPS_FROM_JOINING, whoIs } from './hosts.ts';

type Line = Observation<IgnitionLine>;

// Ignition starts before the network is up, so its first tries always fail.
const USUAL_ATTEMPTS = 6;

export const ignitionFetchFailed = defineDiagnosis({
  id: 'machine/ignition-fetch-failed',
  summary: 'A new host cannot fetch or apply its Ignition config.',
  component: 'Machine Config Operator',
  fix: "Make port 22623 of api-int reachable from the host, and keep the CA and spec version in the machine's user data current.",
  details:
    'Tries that end in "GET result: OK" are harmless. During an installation, workers get 500 until the control plane is ' +
    'up. The end of the error may name a deeper cause: DNS, a certificate or the clock.',
  signals: [ignitionLine],
  canBeRoot: true,
  onset: 'standing',
  breaks: [...KEEPS_FROM_JOINING, ofCluster('api', { when: (host) => says(host, /\/config\/master/) })],
  find(cluster) {
    const lines = cluster
      .observations(ignitionLine)
      .filter(({ source, fields }) => fields.form === 'server' || !source.pod);
    const onHosts = perNode(
      lines.filter(({ fields }) => fields.form !== 'server'),
      hours(24),
    ).flatMap((own) => describeHost(own, cluster));
    const refusals = lines.filter(({ fields }) => fields.form === 'server');
    return onHosts.length === 0 && refusals.length > 0 ? [describeServer(refusals)] : onHosts;
  },
});

function describeHost(lines: NonEmpty<Line>, cluster: Cluster): Draft[] {
  const having = (...kinds: IgnitionLine['form'][]): Line[] =>
    lines.filter(({ fields }) => kinds.includes(fields.form));
  const failures = having('error', 'status', 'fatal');
  const last =
    failures.find((each) => failures.every((other) => other === each || comesAfter(each, other))) ?? failures.at(-1);
  if (!last || !isIgnition(lines)) return [];
  const telling = failures.findLast(({ fields }) => fields.form === 'fatal' && fields.detail) ?? last;
  const isFatal = telling.fields.form === 'fatal';
  const attempts = Math.max(countOf(failures), ...having('attempt').map((each) => Number(each.last.fields.detail)));
  const isOver = having(isFatal ? 'finished' : 'fetched', 'finished').some((success) => comesAfter(success, last));
  const { name, isWaiting, ...scope } = whoIs(lines[0].node, cluster);
  const server = lines.map(({ last: { message } }) => /https:\/\/([\w.-]+):22623/.exec(message)?.[1]).find(Boolean);
  const isEarly =
    !isFatal && having('attempt').length > 0 && attempts <= USUAL_ATTEMPTS && !telling.last.message.includes('x509');
  return [
    {
      ...scope,
      title: `${name ?? 'A new host'} ${isOver ? 'at first could not' : 'cannot'} ${isFatal ? 'apply' : 'fetch'} its Ignition config`,
      explanation: `${isFatal ? 'Ignition gave up' : `It made ${plural(attempts, 'attempt')}; the last failure was`}: ${shorten(telling.last.fields.detail ?? 'its unit failed', 240)}`,
      confidence: telling.fields.form === 'status' ? 'medium' : 'high',
      variant: { fatal: 'invalid-config', status: 'server-error' }[telling.fields.form as string] ?? 'unreachable',
      basis: failures,
      messages: having('attempt').map(({ first }) => first.message),
      measurements: { attempts },
      ...(isWaiting && { status: 'active' }),
      ...(isEarly && { harmless: { why: 'The first tries are made before the network is up.', unless: 'harm' } }),
      ...(isOver && { status: 'recovered', harmless: { why: 'A later try succeeded.' } }),
      next: nextSteps(server),
    },
  ];
}

// Other programs fail to fetch their configuration in the same words.
function isIgnition(lines: readonly Line[]): boolean {
  return lines.some(({ source, first }) => /ignition|:22623/i.test(`${source.unit} ${first.message}`));
}

function describeServer(refusals: Line[]): Draft {
  return {
    title: 'The machine config server cannot serve Ignition configs',
    explanation: `It refused ${plural(countOf(refusals), 'request')}: ${shorten(refusals.at(-1)?.last.fields.detail ?? '', 240)}`,
    confidence: 'medium',
    variant: 'server-error',
    basis: refusals,
    entities: [],
    harmless: refusals.every(({ status }) => status === 'recovered')
      ? { why: 'Hosts try again, and the refusals have stopped.' }
      : undefined,
    next: nextSteps(undefined),
  };
}

function nextSteps(server: string | undefined): Draft['next'] {
  return [
    {
      command: `curl -kI https://${word(server, 'api-int.CLUSTER.DOMAIN')}:22623/healthz`,
      why: "from the host's network, shows whether the server is reachable",
    },
    {
      command: 'oc -n openshift-machine-config-operator logs -l k8s-app=machine-config-server --tail=-1 --prefix',
      why: 'shows whether its requests arrive, and what they get',
    },
  ];
}
