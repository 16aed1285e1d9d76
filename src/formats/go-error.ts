// Go wraps errors as `doing X: Get "URL": dial tcp ADDR: reason`. The outer words change with every program and
// version, while the target and the innermost reason come from the standard library.
import type { Groups } from '../model/signal.ts';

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
  if (dialError === undefined) return AFTER_CONNECTING.find(([sign]) => sign.test(laterError))?.[1] ?? 'timeout';
  if (dialError === 'connection refused') return 'refused';
  return dialError.includes('time') ? 'dial-timeout' : 'no-route';
}
