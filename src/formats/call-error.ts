// A failed call as applications log it. Runtimes agree on little but the reason, which mostly comes from the C library,
// so the reason is found first, and then whatever in the line looks like a target.
import type { Groups, Pattern } from '../model/signal.ts';
import type { FailureReason } from './request-error.ts';

/** `unavailable` is a proxy's or client library's word for any failure to connect. */
export type CallReason = FailureReason | 'unavailable' | 'not-found';

export type CallFailure = { reason: CallReason; host?: string; port?: number; product?: Product };

export const PRODUCTS = {
  PostgreSQL: {
    pattern: /postgres|psql|psycopg|npgsql|asyncpg|\bpg(?![a-z]{2})|\bpq:|pgbouncer/i,
    ports: [5432, 6432],
  },
  MySQL: { pattern: /mysql|maria|percona|Communications link/i, ports: [3306] },
  Redis: { pattern: /redis|valkey|jedis|lettuce/i, ports: [6379] },
  MongoDB: { pattern: /mongo/i, ports: [27_017] },
  'SQL Server': { pattern: /mssql|sql ?server|SqlClient/i, ports: [1433] },
  Oracle: { pattern: /oracle|\bORA-\d/i, ports: [1521] },
  RabbitMQ: { pattern: /rabbit|amqp/i, ports: [5672] },
  Kafka: { pattern: /kafka/i, ports: [9092] },
  Elasticsearch: { pattern: /elasticsearch|opensearch/i, ports: [9200] },
};
export type Product = keyof typeof PRODUCTS;

export function productIn(text: string): Product | undefined {
  return (Object.keys(PRODUCTS) as Product[]).find((product) => PRODUCTS[product].pattern.test(text));
}

/** The first that fits is taken. So `code = Unavailable`, which often wraps a `Connection refused`, comes last. */
const WORDINGS: [CallReason, string[]][] = [
  ['dns-failure', ['failure in name resolution', 'getaddrinfo EAI_AGAIN']],
  [
    'no-such-host',
    [
      'Name or service not known',
      'Name does not resolve',
      'No address associated with hostname',
      'UnknownHostException',
      'UnresolvedAddressException',
      'getaddrinfo ENOTFOUND',
      'getaddrinfo failed',
      'DNS resolution failed',
      'Name resolution failed',
      'produced zero addresses',
      'could not be resolved',
      'unable to resolve host',
    ],
  ],
  ['refused', ['Connection refused', 'ECONNREFUSED', 'actively refused']],
  ['no-route', ['No route to host', 'Host is unreachable', 'EHOSTUNREACH']],
  [
    'dial-timeout',
    ['connect timed out', 'Connection timed out', 'ConnectTimeout', 'Net::OpenTimeout', 'Timeout connecting to'],
  ],
  [
    'timeout',
    [
      'Read timed out',
      'Net::ReadTimeout',
      'aborted due to timeout',
      'download timed out',
      'Operation timed out',
      'upstream request timeout',
      'HttpClient.Timeout',
      'code = DeadlineExceeded',
      'DEADLINE_EXCEEDED',
    ],
  ],
  [
    'reset',
    [
      'socket hang up',
      'read ECONNRESET',
      'RemoteDisconnected',
      'upstream prematurely closed',
      'Empty reply from server',
    ],
  ],
  [
    'unavailable',
    [
      'no healthy upstream',
      'no_healthy_upstream',
      'no live upstreams',
      'upstream connect error',
      'upstream_reset_before',
      'code = Unavailable',
      'StatusCode.UNAVAILABLE',
      'Exception: UNAVAILABLE',
      '14 UNAVAILABLE',
      'failed to connect to all addresses',
      'Error connecting to subchannel',
      'Communications link failure',
      'The connection attempt failed',
      'RedisConnectionException',
      'JedisConnectionException',
      'connect to redis',
      'connect to the redis server',
      'MongoSocketOpenException',
      'ServerSelectionError',
      'ServerSelectionTimeoutError',
      'Broker may not be available',
      'No instances available for',
      'No servers available for service',
      'connect to server',
      'connect to remote host',
    ],
  ],
];

const STATUS_ANCHORS = [
  'returned error: ',
  'with status code ',
  'HTTP response code: ',
  ' Server Error',
  'Service Unavailable',
  'Service Temporarily Unavailable',
  'Bad Gateway',
  'Gateway Time',
  'does not indicate success: ',
  'FeignException$',
];
const STATUS = String.raw`(?:returned error: (?:HTTP/[\d.]+ )?|with status code |response code: |indicate success: |FeignException\$\w+: \[)(?<status>5\d\d|404)|\b(?<named>50\d):? (?:(?:Internal )?Server Error|Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time)`;

const anyOf = (texts: readonly string[]): string => texts.map((text) => text.replaceAll('.', '\\.')).join('|');
const REASONS = WORDINGS.map(([reason, texts]): [CallReason, RegExp] => [reason, new RegExp(anyOf(texts), 'i')]);

export const CALL_ERROR_ANCHORS = [...WORDINGS.flatMap(([, texts]) => texts), ...STATUS_ANCHORS];

// Go's own chains have a parser of their own, and are most of a cluster's logs.
const GO_CHAIN = /dial (?:tcp|udp)|(?:read|write) (?:tcp|udp) |robe (?:failed|error)/;
const SAID = new RegExp(`${anyOf(WORDINGS.flatMap(([, texts]) => texts))}|${STATUS}`, 'i');

export const CALL_ERROR_PATTERN: Pattern = {
  exec(text) {
    const found = GO_CHAIN.test(text) ? null : SAID.exec(text);
    // The match takes in the text around the reason. With `Connection refused` alone, every other message that has
    // those words would seem to quote this one.
    const index = Math.max((found?.index ?? 0) - 120, 0);
    return found && { 0: text.slice(index, found.index + found[0].length + 60), index, groups: found.groups };
  },
};

const HOST = String.raw`(?<host>[a-z](?:[a-z\d_.-]{0,252}[a-z\d])?|\d{1,3}(?:\.\d{1,3}){3})`;
const PORT = String.raw`(?<port>\d{2,5})\b`;
const TARGETS = [
  String.raw`outbound\|${PORT}\|[\w-]*\|${HOST}`,
  String.raw`upstream: "\w+://${HOST}(?::${PORT})?`,
  String.raw`host='${HOST}', port=${PORT}`,
  String.raw`(?:server at|host name|to host|server on|host address) ["'‘]?${HOST}["'’]?(?:(?: \(\S+\))?,? port ${PORT})?`,
  String.raw`\b(?!file|webpack)[a-z]{2,12}://(?:[^\s/@]{0,200}@)?(?!(?:www|docs)\.)${HOST}(?![\w-])(?::${PORT})?`,
  String.raw`(?:getaddrinfo for|getaddrinfo E\w+|UnknownHostException:|available for(?: service:)?|failed for(?: target)?) (?:dns:/*)?${HOST}(?::${PORT}|(?![\w.-]| [a-z]{2,} (?!not|fail)))`,
  String.raw`${HOST} could not be resolved`,
  String.raw`(?:onnect to|for ") ?${HOST}"? port ${PORT}`,
  String.raw`remote host \(${HOST}\)`,
  // Java writes `cart/10.96.4.4:80`. A place in a source file looks much like a host and port.
  String.raw`(?:^|[\s("'\[|=/]|ipv4:)${HOST}(?<!\.(?:java|go|py|[cm]?js|ts|rb|php|cs|kt|cc|scala))(?:/[\d.]+|/<unresolved>)?:${PORT}(?!:\d)`,
].map((source) => new RegExp(source));

export function targetIn(message: string): Pick<CallFailure, 'host' | 'port'> {
  // nginx ends its line with the request that it was serving.
  const text = message.replace(/, (?:host|referrer): "[^"]*"/g, '');
  for (const pattern of TARGETS) {
    const { host, port } = pattern.exec(text)?.groups ?? {};
    if (host) return { host, port: Number(port) || undefined };
  }
  return {};
}

// A sidecar's inbound side and an access log tell of requests that were served, not made.
const SERVED = /\binbound\|\d|^(?!.*outbound\|).*"(?:GET|POST|PUT|DELETE|HEAD) \/\S* HTTP\/[\d.]+" \d{3} /;

export function callFailureOf({ status, named }: Groups, message: string): CallFailure | undefined {
  if (SERVED.test(message)) return undefined;
  const answer = status === '404' ? 'not-found' : 'server-error';
  const reason = REASONS.find(([, pattern]) => pattern.test(message))?.[0] ?? answer;
  const target = targetIn(message);
  // Without a host or an exception's name, `503 Service Unavailable` may be a server logging its own answer.
  if (named && !target.host && !/^HTTP\/|Exception|Error:/.test(message)) return undefined;
  return { reason, ...target, product: productIn(message) };
}
