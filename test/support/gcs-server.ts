// A loopback stand-in for the public Cloud Storage JSON API: objects.list, and objects.get with alt=media.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';

type Content = string | Buffer;

/** `status` answers with that error, `cutAfter` drops the connection after so many bytes, `stall` never answers. */
export type Fault = { status: number } | { cutAfter: number } | { stall: true } | { ignoreRange: true };

export interface GcsRequest {
  /** The object asked for; none for a listing. */
  object: string | undefined;
  query: URLSearchParams;
  range: string | undefined;
}

interface GcsOptions {
  bucket?: string;
  /** Items and prefixes on one page of a listing. */
  pageSize?: number;
  /** Which objects are stored with `Content-Encoding: gzip`, as Prow stores its logs. */
  gzipped?: (name: string) => boolean;
  fault?: (request: GcsRequest) => Fault | undefined;
}

const GENERATION = '1700000000000001';

/** Serves `objects`, which may be changed meanwhile. Put `env` in the environment of whatever is to read from it. */
export async function startGcsServer(objects: Record<string, Content>, options: GcsOptions = {}) {
  const { bucket = 'test-results', pageSize = 1000, gzipped = () => false } = options;
  const requests: GcsRequest[] = [];
  const stored = (name: string) => (gzipped(name) ? gzipSync(objects[name]!) : Buffer.from(objects[name]!));

  function list(query: URLSearchParams) {
    const [prefix, delimiter] = [query.get('prefix') ?? '', query.get('delimiter')];
    const folded = Object.keys(objects)
      .filter((name) => name.startsWith(prefix))
      .map((name) => {
        const end = delimiter ? name.indexOf(delimiter, prefix.length) : -1;
        return end < 0 ? name : name.slice(0, end + 1);
      });
    const after = Buffer.from(query.get('pageToken') ?? '', 'base64').toString();
    const left = [...new Set(folded)].sort().filter((name) => name > after);
    const page = left.slice(0, Math.min(pageSize, Number(query.get('maxResults') ?? pageSize)));
    const prefixes = page.filter((name) => delimiter && name !== prefix && name.endsWith(delimiter));
    const items = page
      .filter((name) => !prefixes.includes(name))
      .map((name) => ({
        kind: 'storage#object',
        bucket,
        name,
        size: `${stored(name).length}`,
        generation: GENERATION,
      }));
    // The service leaves out empty arrays.
    return JSON.stringify({
      kind: 'storage#objects',
      ...(left.length > page.length && { nextPageToken: Buffer.from(page.at(-1)!).toString('base64') }),
      ...(prefixes.length > 0 && { prefixes }),
      ...(items.length > 0 && { items }),
    });
  }

  function media(name: string, request: IncomingMessage, range: string | undefined) {
    // Decompressive transcoding: a client that does not accept gzip gets all of the plain text, whatever its Range.
    if (gzipped(name) && !request.headers['accept-encoding']?.includes('gzip')) {
      return { status: 200, headers: {}, body: Buffer.from(objects[name]!) };
    }
    const body = stored(name);
    const headers = gzipped(name) ? { 'content-encoding': 'gzip' } : {};
    if (!range) return { status: 200, headers, body };
    const start = Number(/^bytes=(\d+)-$/.exec(range)?.[1]);
    if (!(start < body.length)) return failure(416);
    const contentRange = `bytes ${start}-${body.length - 1}/${body.length}`;
    return { status: 206, headers: { ...headers, 'content-range': contentRange }, body: body.subarray(start) };
  }

  function answer(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://localhost');
    const [, askedBucket, encoded] = /^(?:\/download)?\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/.exec(pathname) ?? [];
    const asked = { object: encoded && decodeURIComponent(encoded), query, range: request.headers.range };
    requests.push(asked);
    const fault: Partial<{ status: number; cutAfter: number; stall: true; ignoreRange: true }> =
      options.fault?.(asked) ?? {};
    if (fault.stall) return;

    const { status, headers, body } = (() => {
      if (fault.status) return failure(fault.status);
      if (askedBucket !== bucket) return failure(404);
      if (asked.object === undefined) return { status: 200, headers: {}, body: Buffer.from(list(query)) };
      if (!Object.hasOwn(objects, asked.object) || (query.get('generation') ?? GENERATION) !== GENERATION)
        return failure(404);
      if (query.get('alt') !== 'media') return failure(400);
      return media(asked.object, request, fault.ignoreRange ? undefined : asked.range);
    })();
    response.writeHead(status, { ...headers, 'content-length': body.length });
    if (fault.cutAfter === undefined || fault.cutAfter >= body.length) response.end(body);
    else response.write(body.subarray(0, fault.cutAfter), () => response.socket?.end());
  }

  const server = createServer(answer);
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    bucket,
    endpoint,
    env: { STORAGE_EMULATOR_HOST: endpoint },
    requests,
    close() {
      server.closeAllConnections();
      return new Promise<void>((closed) => server.close(() => closed()));
    },
  };
}

function failure(status: number) {
  return { status, headers: {}, body: Buffer.from(JSON.stringify({ error: { code: status, message: 'refused' } })) };
}
