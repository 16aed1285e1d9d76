// The only code that talks to a cluster. It can send nothing but GET, and follows no redirect.
import { request as plainRequest, type ClientRequest, type IncomingMessage } from 'node:http';
import { request as secureRequest } from 'node:https';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import { percentile } from '../model/collections.ts';
import type { Collection, FailureKind } from '../model/collector.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import { stringAt, type Json } from '../model/json.ts';
import { formatDuration, seconds, type Time } from '../model/time.ts';
import { VERSION } from '../model/version.ts';
import { withoutCredentialsInText } from '../redact/search.ts';
import type { Connection } from './kubeconfig.ts';

export class ApiFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly status?: number,
  ) {
    super(withoutCredentialsInText(message.trim()).slice(0, LONGEST_MESSAGE));
  }
}

export interface TimeLimits {
  /** How long the server may stay silent in one request. */
  requestTimeout: number;
  /** How long all requests together may take. */
  timeout: number;
}

export type RequestQuery = Record<string, string | number | boolean | undefined>;

interface GetOptions {
  /** Ends the request early, as `out-of-time`. */
  signal?: AbortSignal;
  /** The answer comes from a kubelet or a Prometheus, so that its failure says nothing of the API server. */
  isForeign?: boolean;
}

const REQUESTS_A_SECOND = 50;
const BURST = 100;
const TRIES = 4;
const LONGEST_RETRY_WAIT = seconds(3);
const FAILURES_IN_A_ROW = 3;
const LEAST_REJECTIONS = 10;
const SHARE_REJECTED = 0.2;
// Most requests are for short lists, which take a few milliseconds.
const SLOW_ANSWER = seconds(2);
const LONGEST_ANSWER = 400 * 2 ** 20;
const LONGEST_MESSAGE = 2000;

const KIND_BY_STATUS: Record<number, FailureKind> = { 403: 'forbidden', 404: 'not-found', 429: 'throttled' };
const KIND_BY_CODE: [RegExp, FailureKind][] = [
  [/^CERT_(?:HAS_EXPIRED|NOT_YET_VALID)$/, 'certificate-dates'],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'certificate-name'],
  [/^(?:UNABLE_TO_|(?:DEPTH_ZERO_)?SELF_SIGNED|CERT_|INVALID_(?:CA|PURPOSE))/, 'certificate-authority'],
  [/^ECONNREFUSED$/, 'refused'],
  [/^E(?:NOTFOUND|AI_AGAIN)$/, 'unresolved'],
  [/^E(?:HOSTUNREACH|NETUNREACH|TIMEDOUT)$/, 'unreachable'],
];

export class Api {
  /** Set once several requests in a row found the server out of order. Later ones then fail at once. */
  outage: ApiFailure | undefined;
  private firstFailure: ApiFailure | undefined;
  private failuresInARow = 0;
  private rejections = 0;
  /** How long each answer took to begin. */
  private readonly waits: number[] = [];
  private nextTurn = 0;
  private clockOffset = 0;
  private readonly deadline: number;
  private readonly open = new Set<ClientRequest>();

  constructor(
    private readonly connection: Connection,
    private readonly limits: TimeLimits,
  ) {
    this.deadline = performance.now() + limits.timeout;
  }

  /** The time by the server's clock, where ours is plainly off: the times in its objects are compared with it. */
  get now(): Time {
    return Date.now() + (Math.abs(this.clockOffset) > seconds(3) ? this.clockOffset : 0);
  }

  /** How the server fell short, if it did, even where the requests succeeded in the end. */
  get trouble(): Collection['outage'] {
    const { waits, rejections } = this;
    const failure = this.outage ?? this.firstFailure;
    if (failure) return { kind: failure.kind, message: failure.message };
    if (rejections >= Math.max(LEAST_REJECTIONS, waits.length * SHARE_REJECTED)) {
      return { kind: 'throttled', message: `HTTP 429 to ${rejections} of ${waits.length} requests` };
    }
    const usual = percentile(waits, 50) ?? 0;
    if (usual < SLOW_ANSWER) return undefined;
    return { kind: 'slow', message: `half of ${waits.length} requests waited ${formatDuration(usual)} or more` };
  }

  async json(path: string, query: RequestQuery = {}): Promise<Json> {
    const body = await this.get(path, query);
    try {
      return JSON.parse(body.toString()) as Json;
    } catch {
      throw new ApiFailure('failed', `the answer to ${path} is not JSON`);
    }
  }

  /** Throws a RequestFailure, or a UsageError where the fault is on the user's side. */
  async get(path: string, query: RequestQuery = {}, options: GetOptions = {}): Promise<Buffer> {
    for (let attempt = 1; ; attempt++) {
      await this.takeTurn();
      if (this.outage) throw this.outage;
      let wait = seconds(0.25);
      try {
        const { response, body } = await this.send(path, query, options);
        if (response.statusCode !== 429) this.failuresInARow = 0;
        // A watch cache that is still filling answers 429 too.
        else if (!body.includes('(re)initializing')) this.rejections++;
        if (response.statusCode === 200) return body;
        wait = Math.min(seconds(Number(response.headers['retry-after']) || 1), LONGEST_RETRY_WAIT);
        throw this.refusal(response.statusCode!, body.toString(), options);
      } catch (error) {
        if (!(error instanceof ApiFailure)) throw error;
        if (attempt < TRIES && (error.kind === 'throttled' || error.kind === 'dropped')) await sleep(wait);
        // A path under /apis/ may belong to an aggregated API, such as metrics-server's. Its failure does not count
        // against the API server.
        else throw options.isForeign || path.startsWith('/apis/') ? error : this.counted(error);
      }
    }
  }

  close(): void {
    this.outage ??= new ApiFailure('out-of-time', 'the collection has ended');
    for (const request of this.open) request.destroy(this.outage);
    const { agent } = this.connection.options;
    if (typeof agent === 'object') agent.destroy();
  }

  private async takeTurn(): Promise<void> {
    const interval = seconds(1) / REQUESTS_A_SECOND;
    this.nextTurn = Math.max(this.nextTurn, performance.now() - BURST * interval) + interval;
    const wait = this.nextTurn - performance.now();
    if (wait > 0) await sleep(wait);
  }

  private counted(failure: ApiFailure): ApiFailure {
    const isServers = failure.kind === 'throttled' || (!failure.status && failure.kind !== 'out-of-time');
    if (isServers) this.firstFailure ??= failure;
    if (isServers && ++this.failuresInARow >= FAILURES_IN_A_ROW) this.outage ??= failure;
    return failure;
  }

  private refusal(status: number, body: string, { isForeign }: GetOptions): Error {
    const { context, server } = this.connection;
    if (status === 401 && !isForeign) {
      return new UsageError(
        `${server.origin} does not accept the credentials of the context "${context}". Log in again.`,
      );
    }
    return new ApiFailure(KIND_BY_STATUS[status] ?? 'failed', `HTTP ${status}: ${messageIn(body)}`, status);
  }

  private async send(
    path: string,
    query: RequestQuery,
    { signal, isForeign }: GetOptions,
  ): Promise<{ response: IncomingMessage; body: Buffer }> {
    const { requestTimeout, timeout } = this.limits;
    const late = new ApiFailure('out-of-time', `the time limit of ${formatDuration(timeout)} was reached`);
    if (performance.now() >= this.deadline || signal?.aborted) throw late;
    const request = this.begin(path, query);
    const begun = performance.now();
    const silence = new ApiFailure('silent', `no answer to GET ${path} in ${formatDuration(requestTimeout)}`);
    const { promise: ended, end } = interruption();
    const quiet = setTimeout(
      () => end(request.socket?.connecting ? noConnection(requestTimeout) : silence),
      requestTimeout,
    );
    const overdue = setTimeout(() => end(late), this.deadline - performance.now());
    const onAbort = (): void => end(late);
    signal?.addEventListener('abort', onAbort);
    this.open.add(request.on('error', end));
    try {
      const response = await Promise.race([new Promise<IncomingMessage>((got) => request.on('response', got)), ended]);
      if (!isForeign) this.waits.push(performance.now() - begun);
      const stated = Date.parse(response.headers.date ?? '');
      if (stated && path === '/version') this.clockOffset = stated - Date.now();
      return { response, body: await Promise.race([readBody(response, () => quiet.refresh()), ended]) };
    } catch (error) {
      request.destroy();
      throw error instanceof ApiFailure ? error : this.connectionFailure(error);
    } finally {
      clearTimeout(quiet);
      clearTimeout(overdue);
      signal?.removeEventListener('abort', onAbort);
      this.open.delete(request);
    }
  }

  private begin(path: string, query: RequestQuery): ClientRequest {
    const { server, options, context } = this.connection;
    // A server's address may have a path of its own, as behind Rancher.
    const url = new URL(server.pathname.replace(/\/$/, '') + path, server);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const headers = {
      ...(options.headers as Record<string, string>),
      Accept: 'application/json, */*',
      'Accept-Encoding': 'gzip',
      'User-Agent': `faultline/${VERSION}`,
    };
    try {
      return (url.protocol === 'http:' ? plainRequest : secureRequest)(url, {
        ...options,
        headers,
        method: 'GET',
      }).end();
    } catch (error) {
      throw new UsageError(`the credentials of the context "${context}" cannot be used (${messageOf(error)}).`);
    }
  }

  private connectionFailure(error: unknown): Error {
    const { proxy } = this.connection;
    const { code = '' } = error as NodeJS.ErrnoException;
    // A name with several addresses fails with one error for each, and no message of its own.
    const message = error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
    const kind = KIND_BY_CODE.find(([codes]) => codes.test(code))?.[1] ?? 'dropped';
    if (proxy && (/^(?:refused|unresolved|unreachable)$/.test(kind) || message.startsWith('Bad response: 4'))) {
      return new UsageError(`the proxy ${proxy.host} cannot be used (${message}). Check HTTPS_PROXY or proxy-url.`);
    }
    return new ApiFailure(kind, proxy ? `${message} (through the proxy ${proxy.host})` : message);
  }
}

/** A promise that only ever rejects. */
function interruption(): { promise: Promise<never>; end(reason: unknown): void } {
  let end!: (reason: unknown) => void;
  return { promise: new Promise((_, reject) => (end = reject)), end };
}

function noConnection(waited: number): ApiFailure {
  return new ApiFailure('unreachable', `no connection was made in ${formatDuration(waited)}`);
}

async function readBody(response: IncomingMessage, onData: () => void): Promise<Buffer> {
  const isPacked = response.headers['content-encoding'] === 'gzip';
  const stream: AsyncIterable<Buffer> = isPacked
    ? pipeline(response, createGunzip({ chunkSize: 2 ** 18 }), () => {})
    : response;
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    onData();
    length += chunk.length;
    if (length > LONGEST_ANSWER) throw new ApiFailure('failed', 'the answer is too large to hold', 200);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function messageIn(body: string): string {
  try {
    const answer = JSON.parse(body) as Json;
    return stringAt(answer, 'message') ?? stringAt(answer, 'error') ?? body;
  } catch {
    return body;
  }
}

/** What `request` gives, or its RequestFailure. */
export async function attempt<T>(request: Promise<T>): Promise<T | ApiFailure> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof ApiFailure) return error;
    throw error;
  }
}

const AT_ONCE = 8;

/** Works through `items` in order, a few at a time. */
export async function inTurns<T>(items: readonly T[], work: (item: T) => Promise<void>): Promise<void> {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: AT_ONCE }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}
