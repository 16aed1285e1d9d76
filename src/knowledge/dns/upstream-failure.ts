import type { Cluster } from '../../model/cluster.ts';
import { distinct, type NonEmpty } from '../../model/collections.ts';
import { defineDiagnosis, type Draft } from '../../model/diagnosis.ts';
import type { Observation } from '../../model/observation.ts';
import { defineSignal, type Fields } from '../../model/signal.ts';
import { minutes } from '../../model/time.ts';
import { listOf } from '../../model/words.ts';
import { alerts } from '../shared/alerts.ts';
import { onNode, word } from '../shared/commands.ts';
import { countOf, incidents } from '../shared/episodes.ts';
import { callsFail, ofNodes } from '../shared/needs.ts';
import { asNoise, hostEntity, howOften, isFollowedBy, isPasted, lasts, reportersOf } from '../shared/noise.ts';
import { failedLookups, isClusterName } from './lookups.ts';

const forwardFailed = defineSignal<Fields>({
  id: 'dns/forward-failed',
  from: [
    'coredns/coredns plugin/errors/errors.go',
    'coredns/coredns plugin/forward/forward.go',
    'coredns/coredns@1.2.2 plugin/proxy/proxy.go',
  ],
  anchors: ['plugin/errors: ', 'unreachable backend', 'no healthy proxies'],
  patterns: [
    /\d (?<name>\S+?)\.? (?<type>[A-Z]+): (?:unreachable backend: )?(?:read|write|dial) (?:udp|tcp) (?:\S+->)?\[?(?<resolver>[\w.:]+?)\]?:\d+: [a-z/: ]+/,
    /\d (?<name>\S+?)\.? (?<type>[A-Z]+): (?:plugin\/\w+: )?(?:no healthy proxies|unreachable backend)/,
  ],
  fields: (groups) => ({ ...groups, selfTest: groups.type === 'HINFO' || groups.name === '.' }),
  key: ['resolver', 'selfTest'],
  samples: [
    {
      line: '[ERROR] plugin/errors: 2 a.test. A: read udp 10.244.0.3:41234->192.0.2.53:53: i/o timeout',
      selfTest: false,
    },
    {
      line: '[ERROR] plugin/errors: 2 123.456. HINFO: dial udp 192.0.2.53:53: connect: network is unreachable',
      selfTest: true,
    },
    { line: '[ERROR] 2 a.test. AAAA: unreachable backend: read udp 10.244.0.3:4123->192.0.2.53:53: i/o timeout' },
    { line: '[ERROR] plugin/errors: 2 a.test. A: no healthy proxies' },
    { line: '[ERROR] plugin/errors: 2 a.test. A: dial tcp 192.0.2.53:853: i/o timeout', resolver: '192.0.2.53' },
  ],
});

export const upstreamFailure = defineDiagnosis({
  id: 'dns/upstream-failure',
  summary: 'CoreDNS or a host gets no answer, or only errors, from the resolvers outside the cluster.',
  component: 'DNS',
  fix: "Correct the nodes' /etc/resolv.conf or the forward stanza, or open port 53 to those resolvers.",
  details:
    "Cluster names resolve and outside names do not. Isolated lines, CoreDNS's HINFO self-test, and a new host's " +
    'first tries before DHCP has answered are harmless.',
  signals: [forwardFailed],
  canBeRoot: true,
  layer: 'reason',
  breaks: callsFail('dns'),
  lacks: [ofNodes('networks')],
  excusedBy: [
    { activity: 'reboot', scope: 'node', graceMs: minutes(2) },
    { activity: 'node-join', scope: 'node', when: (_, { status }) => status === 'recovered' },
  ],
  find: (cluster) =>
    incidents<Observation>([...cluster.observations(forwardFailed), ...failedLookups(cluster, 'upstream')]).map(
      (seen) => describeFailures(seen, cluster),
    ),
});

function describeFailures(seen: NonEmpty<Observation>, cluster: Cluster): Draft {
  const forwards = seen.filter(({ signal }) => signal === forwardFailed.id);
  const resolvers = distinct((forwards.length > 0 ? forwards : seen).map(({ fields }) => fields.resolver?.toString()));
  const names = distinct(seen.filter(({ fields }) => !fields.selfTest).map(({ fields }) => fields.name?.toString()));
  const isSilent = forwards.length > 0 || seen.some(({ fields }) => fields.reason === 'dns-timeout');
  const firing = alerts(cluster, 'CoreDNSErrorsHigh').filter(({ state }) => state === 'firing');
  const isAlerting = firing.length > 0 && seen.some(({ status }) => status === 'active');
  const sureness = forwards.length > 0 && names.length > 0 ? 'high' : 'medium';
  return {
    title: `${resolvers.length > 0 ? `The resolver ${listOf(resolvers, 2)}` : 'The upstream resolver'} ${isSilent ? 'does not answer' : 'fails to resolve outside names'}`,
    explanation: `${forwards.length > 0 ? 'Queries that CoreDNS forwarded' : 'Look-ups'}${names.length > 0 ? ` for ${listOf(names, 2)}` : ''} failed ${howOften(seen)}.${isAlerting ? ' CoreDNSErrorsHigh is firing.' : ''}`,
    confidence: resolvers.length > 0 || forwards.length > 0 ? sureness : 'low',
    variant: isSilent ? 'no-answer' : 'server-failure',
    basis: seen,
    entities: resolvers.map(hostEntity),
    related: reportersOf(seen),
    harmless: isAlerting ? undefined : (passing(seen, forwards, cluster) ?? asNoise(seen, cluster)),
    next: [
      {
        command: onNode(cluster, seen[0].node, 'cat /etc/resolv.conf'),
        why: 'shows the resolvers that the node and CoreDNS use',
      },
      {
        command: onNode(
          cluster,
          seen[0].node,
          `dig ${word(
            names.find((name) => !isClusterName(name)),
            'NAME',
          )}`,
        ),
        why: 'shows whether they answer the node itself',
      },
    ],
  };
}

function passing(seen: Observation[], forwards: Observation[], cluster: Cluster): Draft['harmless'] {
  const unless = isPasted(seen) ? 'linked' : 'explained';
  if (seen.every(({ fields }) => fields.selfTest))
    return { why: "Only CoreDNS's own test query at start failed.", unless };
  // A person who pastes nothing but the failures is asking about them.
  const isAmongOthers = !isPasted(seen) || cluster.pastes.flat().length > countOf(seen);
  if (forwards.length === seen.length && countOf(seen) < 3 && isAmongOthers)
    return { why: 'A lost query now and then is retried.', unless };
  const isBeforeDhcp = seen.every(({ fields }) => fields.resolver === '::1' || fields.resolver === '127.0.0.1');
  const gotFurther = isFollowedBy(seen, /GET result: |GET error: (?!.*lookup )|fetched .*config/, cluster);
  const wasBrief = seen.every(({ first }) => first.message.includes('GET error')) && !lasts(seen);
  if (gotFurther || (isBeforeDhcp && wasBrief)) return { why: 'The host asked before its network was configured.' };
  return undefined;
}
