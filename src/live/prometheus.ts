// Reads recent metrics from a Prometheus. It has a connection of its own, which holds nothing of the kubeconfig.
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import { proxyFor } from '../bundle/remote/proxy.ts';
import { RANGE_QUERIES } from '../formats/metrics/families.ts';
import { UsageError } from '../model/errors.ts';
import { arrayAt, type Json } from '../model/json.ts';
import { minutes, seconds, type Time } from '../model/time.ts';
import { withoutCredentialsInText } from '../redact/search.ts';
import { Api, ApiFailure, attempt, inTurns, type TimeLimits } from './api.ts';
import type { Connection } from './kubeconfig.ts';
import type { CollectionWriter } from './store.ts';

const TOKEN_VARIABLE = 'FAULTLINE_PROMETHEUS_TOKEN';
const WINDOW = minutes(30);
const POINTS = 120;
const SHORTEST_STEP = seconds(3);
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const LABELS = /"metric":\s*\{(?:[^"}]|"(?:[^"\\]|\\.)*")*\}/g;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

interface Range {
  start: Time;
  end: Time;
  step: number;
}

export function connectToPrometheus(address: string, insecure = false): Connection {
  const server = URL.canParse(address) ? new URL(address) : undefined;
  if (!server || !/^https?:$/.test(server.protocol)) {
    throw new UsageError('--prometheus takes a URL such as http://localhost:9090.');
  }
  const isPlain = server.protocol === 'http:';
  const token = process.env[TOKEN_VARIABLE]?.trim();
  if (token && /[^!-~]/.test(token)) throw new UsageError(`${TOKEN_VARIABLE} must hold the token alone.`);
  if ((token || server.password) && isPlain && !LOOPBACK.test(server.hostname)) {
    throw new UsageError(`credentials for ${server.origin} would travel unencrypted. Give an https:// URL.`);
  }
  const proxy = proxyFor(server);
  const options = {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    rejectUnauthorized: !insecure,
    agent: proxy ? new (isPlain ? HttpProxyAgent : HttpsProxyAgent)({ proxy }) : undefined,
  };
  return { server, context: '--prometheus', options };
}

/** Stores the samples up to `end`. Whatever goes wrong with the server becomes a gap. */
export async function readPrometheus(
  store: CollectionWriter,
  connection: Connection,
  limits: TimeLimits,
  end: Time,
): Promise<void> {
  const api = new Api(connection, limits);
  const source = `metrics from ${connection.server.origin}`;
  try {
    const range = await attempt(heldRange(api, end));
    if (range instanceof ApiFailure) return store.missed(source, range, false);
    let [series, failures] = [0, 0];
    await inTurns(RANGE_QUERIES, async ({ name, query }) => {
      const answer = await attempt(queryRange(api, query, range));
      if (answer instanceof ApiFailure) {
        failures++;
        return store.missed(`the metric ${name}`, answer, false);
      }
      const filtered = answer.replace(LABELS, (labels) => {
        series++;
        return labels.replace(JSON_STRING, withoutCredentials);
      });
      store.append(['metrics', `${name}.json`], filtered);
    });
    if (series + failures === 0) {
      store.missed(source, new ApiFailure('not-found', 'it has none of the metrics that faultline reads'), false);
    }
  } finally {
    api.close();
  }
}

/** The last half hour, or the part of it for which the server has samples. */
async function heldRange(api: Api, end: Time): Promise<Range> {
  const whole = { start: end - WINDOW, end, step: WINDOW / POINTS };
  const answer = await queryRange(api, 'count(up)', whole);
  const [oldest] = arrayAt(arrayAt(arrayAt(parsed(answer), 'data', 'result')[0], 'values')[0]);
  if (typeof oldest !== 'number') return whole;
  const held = Math.min(WINDOW, end - seconds(oldest) + whole.step);
  const step = Math.max(SHORTEST_STEP, seconds(Math.ceil(held / POINTS / seconds(1))));
  return { start: end - Math.floor(held / step) * step, end, step };
}

async function queryRange(api: Api, query: string, range: Range): Promise<string> {
  const [start, end, step] = [range.start, range.end, range.step].map((time) => Math.floor(time / seconds(1)));
  const body = await attempt(api.get('/api/v1/query_range', { query, start, end, step }, { isForeign: true }));
  if (body instanceof ApiFailure) {
    if (body.status !== 401 && body.status !== 403) throw body;
    // A login proxy answers with a whole page.
    throw new ApiFailure('failed', `HTTP ${body.status}: set ${TOKEN_VARIABLE} to a token that may read metrics`);
  }
  const text = body.toString();
  if (!/"resultType":\s*"matrix"/.test(text)) throw notPrometheus();
  return text;
}

function parsed(answer: string): Json {
  try {
    return JSON.parse(answer) as Json;
  } catch {
    throw notPrometheus();
  }
}

function notPrometheus(): ApiFailure {
  return new ApiFailure('failed', 'the answer is not that of a Prometheus API');
}

/** A label may hold a URL with its password. */
function withoutCredentials(quoted: string): string {
  if (!/[=@:\s]/.test(quoted)) return quoted;
  try {
    const value = JSON.parse(quoted) as string;
    const filtered = withoutCredentialsInText(value);
    return filtered === value ? quoted : JSON.stringify(filtered);
  } catch {
    return withoutCredentialsInText(quoted);
  }
}
