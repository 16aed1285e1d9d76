// A failed network request in a message: which host and port it was for, and why it failed.
import type { Groups } from '../model/signal.ts';

// Go wraps errors as `doing X: Get "URL": dial tcp ADDR: reason`. The outer words change with every program and
// version, while the target and the innermost reason come from the standard library.

export type FailureReason =
  | 'refused' // something answered, and nothing listens
  | 'dial-timeout' // the connection was never made
  | 'no-route'
  | 'handshake-timeout' // connected, then TLS stalled
  | 'timeout' // the request ran out of time, at a stage that the message does not tell
  | 'reset' // closed or reset after connecting
  | 'no-such-host'
  | 'dns-failure' // the resolver answered with an error
  | 'dns-timeout' // the resolver did not answer
  | 'x509'
  | 'unauthorized'
  | 'forbidden'
  | 'rate-limited'
  | 'server-error';

export type RequestFailure = {
  reason: FailureReason;
  /** The host that was asked for: the URL's, else the name looked up, else the address dialled. */
  host: string;
  port?: number;
  /** The address that was dialled, where it differs from `host`. With `proxied`, it is the proxy's. */
  address?: string;
  /** The name whose look-up failed, and the resolver that was asked. */
  name?: string;
  resolver?: string;
  proxied: boolean;
  path?: string;
  /** The outermost words of the chain: what was being done. */
  operation: string;
};

const HOST = String.raw`(?:\[[\da-fA-F:.%\w]+\]|[\w.-]+)`;
const VERB = '(?:Get|Post|Put|Patch|Delete|Head)';

export const GO_ERROR_ANCHORS = [
  'connection refused',
  'i/o timeout',
  'no route to host',
  'network is unreachable',
  'host is unreachable',
  'connection timed out',
  'no such host',
  'server misbehaving',
  'failure in name resolution',
  'TLS handshake timeout',
  'context deadline exceeded',
  'request canceled',
  'timeout awaiting response',
  'connection reset by peer',
  'client connection lost',
  'unexpected EOF',
  'x509: certificate',
  'x509: cannot validate',
  'proxyconnect tcp',
  'Proxy Authentication Required',
  ': Forbidden',
  'or SSL Forbidden',
  'Service Unavailable',
  'Bad Gateway',
  'Gateway Timeout',
  'Internal Server Error',
  'Too Many Requests',
  '401 Unauthorized',
  '403 Forbidden',
];

/** Each matches the innermost part of a chain; `requestFailureOf` reads the rest. */
export const GO_ERROR_PATTERNS = [
  new RegExp(
    String.raw`lookup (?<name>[\w.-]+)(?: on (?<resolver>${HOST}):\d+)?: (?<tail>no such host|server misbehaving|[Tt]emporary failure in name resolution|(?:(?:read|write|dial) (?:udp|tcp) \S+ (?:\w+: )?)?(?:i/o timeout|connection refused|no route to host|network is unreachable|operation not permitted))`,
  ),
  new RegExp(
    String.raw`dial tcp[46]?(?: (?<address>${HOST}):(?<port>\d+))?: (?:connect: |getsockopt: )?(?<tail>connection refused|i/o timeout|connection timed out|no route to host|(?:network|host) is unreachable)`,
  ),
  new RegExp(
    String.raw`(?:read|write) tcp \S+->(?<address>${HOST}):(?<port>\d+): (?:\w+: )?(?<stalled>connection reset by peer|i/o timeout|connection timed out|no route to host)`,
  ),
  /(?<stalled>net\/http: TLS handshake timeout|x509: c(?:ertificate|annot validate)[^"\\]{0,200})/,
  /:\/\/\S{1,2000} (?<stalled>context deadline exceeded|net\/http: (?:request canceled(?: while waiting for connection)?|timeout awaiting response)|http2: client connection lost|unexpected EOF|(?:Tunnel or SSL )?Forbidden|Proxy Authentication Required|Service Unavailable|Bad Gateway|Gateway Timeout)/,
  /\b(?<stalled>(?:401|403|429|50[0234]) (?:Unauthorized|Forbidden|Too Many Requests|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out))/,
];

const REQUEST = new RegExp(String.raw`\b${VERB} "?(https?)://(${HOST})(?::(\d+))?(/[^\s"?]{0,200})?`, 'g');
const ANY_URL = new RegExp(String.raw`\b(https?)://(${HOST})(?::(\d+))?(/[^\s"?]{0,200})?`, 'g');

export function requestFailureOf(groups: Groups, message: string): RequestFailure | undefined {
  const { name, resolver, tail, stalled = '' } = groups;
  const before = message.slice(0, message.indexOf(tail ?? stalled));
  // Not every program words its request as Go's client does; with nothing else to name the target, any URL will do.
  const url = lastMatch(REQUEST, before) ?? (groups.address || name ? undefined : lastMatch(ANY_URL, before));
  const [, scheme, urlHost, urlPort, path] = url ?? [];
  const address = bare(groups.address);
  const host = bare(urlHost) ?? name ?? address;
  // A server that logs a failed handshake names its client, and made no request.
  if (!host || before.includes('handshake error from')) return undefined;
  const proxied =
    before.includes('proxyconnect tcp') ||
    /^(?:Tunnel|Forbidden|Proxy Auth|Service Un|Bad Gat|Gateway T)/.test(stalled);
  const defaultPort = scheme && (scheme === 'https' ? 443 : 80);
  return {
    reason: name ? lookupReason(tail!) : reasonOf(tail, stalled),
    host,
    port: Number(urlPort ?? (proxied ? undefined : groups.port) ?? defaultPort) || undefined,
    address: address === host ? undefined : address,
    name,
    resolver: bare(resolver),
    proxied,
    path,
    operation: before.slice(0, Math.min(before.indexOf(': ') >>> 0, 80)),
  };
}

/** The host of the innermost request in a chain, for reasons that do not name it themselves. */
export function requestedHost(message: string): string | undefined {
  return bare(lastMatch(REQUEST, message)?.[2] ?? lastMatch(ANY_URL, message)?.[2]);
}

function lastMatch(pattern: RegExp, text: string): RegExpExecArray | undefined {
  let last: RegExpExecArray | undefined;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) last = match;
  return last;
}

function bare(host: string | undefined): string | undefined {
  return host?.startsWith('[') ? host.slice(1, -1) : host;
}

function lookupReason(tail: string): FailureReason {
  if (tail === 'no such host') return 'no-such-host';
  return /misbehaving|resolution/.test(tail) ? 'dns-failure' : 'dns-timeout';
}

const AFTER_CONNECTING: [RegExp, FailureReason][] = [
  [/^x509/, 'x509'],
  [/handshake/, 'handshake-timeout'],
  [/waiting for connection/, 'dial-timeout'],
  [/no route/, 'no-route'],
  [/reset|lost|EOF/, 'reset'],
  [/Unauthorized|Authentication/, 'unauthorized'],
  [/Forbidden/, 'forbidden'],
  [/Too Many/, 'rate-limited'],
  [/Server Error|Gateway|Unavailable/, 'server-error'],
];

function reasonOf(dialError: string | undefined, laterError: string): FailureReason {
  if (dialError === undefined) return AFTER_CONNECTING.find(([pattern]) => pattern.test(laterError))?.[1] ?? 'timeout';
  if (dialError === 'connection refused') return 'refused';
  return dialError.includes('time') ? 'dial-timeout' : 'no-route';
}

// The same failures as Go's, in the words of curl, DNS tools, database clients, Java, Python and Node.

export const CLIENT_ERROR_ANCHORS = [
  'Could not resolve host',
  'curl: (7) Failed',
  'curl: (28) Failed',
  'getaddrinfo E',
  'connect ECONNREFUSED',
  'connect ETIMEDOUT',
  'connect EHOSTUNREACH',
  'UnknownHostException',
  'PSQLException',
  'connect timed out',
  'could not translate host name',
  'connection to server at',
  'MySQL server',
  'ConnectionPool(host=',
  'endpoint URL: ',
  'Name or service not known',
  "server can't find",
  '3(NXDOMAIN)',
  "nslookup: can't resolve",
  'bad address ',
  'host not found in upstream',
];

const NAME = String.raw`(?<host>[\w.-]*\w)`;
const PORT = String.raw`(?<port>\d+)`;
const ERRNO = String.raw`(?<said>[Cc]onnection refused|(?:[Cc]onnect(?:ion)?|Operation) timed out|[Tt]imeout expired|Timeout was reached|No route to host|Name or service not known|Name does not resolve|Temporary failure in name resolution|Try again)`;

export const CLIENT_ERROR_PATTERNS = [
  String.raw`(?<said>Could not resolve host): ${NAME}`,
  String.raw`Failed (?:to )?connect to ${NAME}(?: port |:)${PORT}(?: after \d+ ms)?[:;] ${ERRNO}`,
  String.raw`Failed to connect to ${NAME}(?: port |:)${PORT} after \d{1,2} ms: (?<said>Could(?:n't| not) connect)`,
  String.raw`(?:getaddrinfo|connect) (?<said>ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH) ${NAME}(?::${PORT})?`,
  String.raw`(?:UnknownHostException|ping|ssh: Could not resolve hostname):? ${NAME}: ${ERRNO}`,
  String.raw`(?<said>UnknownHostException): ${NAME}(?! \w)(?![\w.-])`,
  String.raw`Connection to ${NAME}:${PORT} (?<said>refused)`,
  String.raw`(?:Connect|connecting) to ${NAME}:${PORT}(?: \[[^\]]{0,200}\] failed:|\.) ${ERRNO}`,
  String.raw`could not translate host name "${NAME}" to address: ${ERRNO}`,
  String.raw`connection to server at "${NAME}"(?: \(\S+\))?, port ${PORT} failed: ${ERRNO}`,
  String.raw`connect to MySQL server on '${NAME}(?::${PORT})?' \((?:\[Errno )?(?<said>11[013])`,
  String.raw`(?<said>Unknown MySQL server host) '${NAME}'`,
  String.raw`ConnectionPool\(host='${NAME}', port=${PORT}\).{0,600}?${ERRNO}`,
  String.raw`(?<said>Could not connect to the|Connect timeout on) endpoint URL: "https?://${NAME}(?::${PORT})?`,
  String.raw`(?:server can't find|Host) ${NAME}\.?(?::| not found: \d\() ?(?<said>NXDOMAIN|SERVFAIL|REFUSED)`,
  String.raw`(?<said>nslookup: can't resolve|bad address|host not found in upstream) ['"]${NAME}`,
].map((source) => new RegExp(source));

const CLIENT_REASONS: [RegExp, FailureReason][] = [
  [/Temporary|Try again|EAI_AGAIN|SERVFAIL|^REFUSED/, 'dns-failure'],
  [/resolve|NOTFOUND|Unknown|not known|NXDOMAIN|bad address|not found/, 'no-such-host'],
  [/refused|^111$|n't connect$|not connect$/i, 'refused'],
  [/No route|UNREACH|^113$/, 'no-route'],
];

export function clientFailureOf({ host, port, said = '' }: Groups): RequestFailure | undefined {
  if (!host) return undefined;
  const reason = CLIENT_REASONS.find(([pattern]) => pattern.test(said))?.[1] ?? 'dial-timeout';
  const isLookup = reason === 'dns-failure' || reason === 'no-such-host';
  return {
    reason,
    host,
    port: Number(port) || undefined,
    name: isLookup ? host : undefined,
    proxied: false,
    operation: '',
  };
}
