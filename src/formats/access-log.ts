// A request as a web server or a proxy logs it once it has answered.
import { isObject, stringAt, type Json } from '../model/json.ts';

export interface Access {
  status: number;
  /** `GET /cart`, without the query, which may hold a credential. */
  request?: string;
  proxy?: 'nginx' | 'HAProxy' | 'Envoy';
  /** The proxy's name for where the request should go. */
  backend?: string;
  /** The address that it last tried. */
  upstream?: string;
  /** What the proxy's flags say went wrong. */
  why?: string;
}

const METHODS = 'GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|CONNECT';
const METHOD = new RegExp(`^(?:${METHODS})$`);
const REQUEST = String.raw`(?<method>${METHODS}) +"?(?<path>[^\s"?]{1,2000})[^\s"]{0,4000}`;
const COMMON = new RegExp(String.raw`"${REQUEST}(?: HTTP/[\d.]+)?" (?<status>[1-5]\d\d|0)(?: (?<rest>.*)|$)`);
const HAPROXY =
  /\] \S+ (?<backend>[^\s/]+)\/(?<server>\S+) (?:-?\d+\/){4}\+?\d+ (?<status>\d{3}|-1) \+?\d+ \S+ \S+ (?<state>[\w-]{2})[\w-]{2} /;
const GIN = new RegExp(String.raw`^\[GIN\] [^|]{1,40}\| *(?<status>\d{3}) *\|[^|]{1,30}\|[^|]{1,60}\| *${REQUEST}`);
const ANY_REQUEST = new RegExp(REQUEST);
const ADDRESS = String.raw`(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]):\d+`;
const INGRESS_NGINX = new RegExp(
  String.raw`\d \[(?<backend>[^\]\s]+)\] (?:\[\S*\] )?(?:${ADDRESS}, )*(?<upstream>${ADDRESS})?`,
);
const ENVOY = /^(?<flags>-|[A-Z]{2,6}(?:,[A-Z]{2,6})*) (?:(?<details>[a-z]\S*) )?/;
const ENVOY_UPSTREAM = new RegExp(String.raw`"(?<upstream>${ADDRESS})"(?: (?<backend>(?:in|out)bound\|\S+))?`);

// "Session state at disconnection" in HAProxy's manual.
const HAPROXY_STATES: Record<string, string> = {
  SC: 'the server refused the connection',
  sC: 'connecting to the server timed out',
  SH: 'the server closed the connection before it answered',
  sH: 'the server did not answer within "timeout server"',
  sQ: 'the request waited too long in the queue',
  PH: "the server's answer was invalid or was blocked",
  PR: 'the request was invalid or was denied',
};
// %RESPONSE_FLAGS% in Envoy's manual.
const ENVOY_FLAGS: Record<string, string> = {
  UH: 'no upstream host is healthy',
  UF: 'connecting to the upstream failed',
  UO: 'the circuit breaker is open',
  NR: 'no route matches the request',
  NC: 'the upstream cluster does not exist',
  UT: 'the upstream did not answer in time',
  UC: 'the upstream closed the connection',
  UR: 'the upstream reset the request',
  UPE: "the upstream's answer broke the protocol",
  URX: 'the retries were used up',
  RL: 'the request was rate-limited',
  UAEX: 'the external authorisation service denied it',
};

export function readAccess(line: string): Access | undefined {
  const text = line.slice(0, 8000);
  if (text.startsWith('{')) return readJson(text);
  const haproxy = HAPROXY.exec(text)?.groups;
  if (haproxy) {
    const { status, backend, server, state = '' } = haproxy;
    const why = server === '<NOSRV>' && state === 'SC' ? 'no server is available' : HAPROXY_STATES[state];
    return { status: Number(status), request: requestIn(text), proxy: 'HAProxy', backend, why };
  }
  const { status, method, path, rest = '' } = (COMMON.exec(text) ?? GIN.exec(text))?.groups ?? {};
  if (!status) return undefined;
  const access = { status: Number(status), request: `${method} ${path}` };
  const envoy =
    /^[A-Z]{2}/.test(rest) || /^- [a-z]/.test(rest) || /^\[\d{4}-/.test(text) ? ENVOY.exec(rest)?.groups : undefined;
  if (envoy) return { ...access, proxy: 'Envoy', ...ENVOY_UPSTREAM.exec(rest)?.groups, why: envoyReason(envoy) };
  const ingress = INGRESS_NGINX.exec(rest)?.groups;
  return ingress ? { ...access, proxy: 'nginx', ...ingress } : access;
}

function requestIn(text: string): string | undefined {
  const { method, path } = ANY_REQUEST.exec(text)?.groups ?? {};
  return method && `${method} ${path}`;
}

function envoyReason({ flags = '', details }: Record<string, string | undefined>): string | undefined {
  const said = flags.split(',').flatMap((flag) => ENVOY_FLAGS[flag] ?? []);
  return said.length > 0 ? `${said.join(', and ')} (${details ?? flags})` : undefined;
}

// The keys of nginx's variables, Istio's JSON encoding and Traefik's.
function readJson(text: string): Access | undefined {
  if (!/"(?:status|status_code|response_code|DownstreamStatus)": ?"?\d{3}\b/.test(text)) return undefined;
  let record: Json;
  try {
    record = JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
  if (!isObject(record)) return undefined;
  const field = (...names: string[]): string | undefined => names.map((name) => stringAt(record, name)).find(Boolean);
  const method = field('method', 'request_method', 'RequestMethod');
  const path = field('path', 'uri', 'request_uri', 'RequestPath');
  const request = requestIn(field('request') ?? `${method} ${path ?? ''}`) ?? (method && METHOD.test(method) && method);
  // An application may have a `status` of its own, such as `error`, beside the code.
  const status = [record.status, record.status_code, record.response_code, record.DownstreamStatus]
    .map(Number)
    .find(Boolean);
  if (!request || !status) return undefined;
  return {
    status,
    request,
    backend: field('proxy_upstream_name', 'upstream_cluster', 'ServiceName'),
    upstream: field('upstream_addr', 'upstream_host', 'ServiceAddr')?.split(', ').at(-1),
    why: envoyReason({ flags: field('response_flags'), details: field('response_code_details') }),
  };
}
