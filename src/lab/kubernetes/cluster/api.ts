import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { apiVersionOf, listPath, pluralOf } from '../../../kube/kinds.ts';
import { shorten } from '../../../model/words.ts';

// The lab edits objects of many kinds field by field, and the API server checks each edit.
// oxlint-disable-next-line typescript/no-explicit-any
export type LooseFields = Record<string, any>;

export interface Ref {
  kind: string;
  name: string;
  namespace?: string;
}

export interface Manifest extends LooseFields {
  kind: string;
  metadata: LooseFields & { name: string; namespace?: string };
}

const CONFLICT = 409;
const NOT_FOUND = 404;

class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function manifest({ kind, name, namespace }: Ref, fields: LooseFields = {}, labels?: LooseFields): Manifest {
  return { apiVersion: versionOf(kind), kind, metadata: { name, namespace, labels }, ...fields };
}

export function refOf({ kind, metadata: { name, namespace } }: Manifest): Ref {
  return { kind, name, namespace };
}

/** The administrator's access to the API, through `kubectl proxy`. A kubectl for each poll would cost far more. */
export class AdminApi {
  private readonly socketPath: string;

  constructor(socketPath: string) {
    this.socketPath = socketPath;
  }

  async get(ref: Ref): Promise<Manifest> {
    return JSON.parse(await this.send('GET', pathOf(ref))) as Manifest;
  }

  async list(kind: string, namespace?: string, query: Record<string, string> = {}): Promise<Manifest[]> {
    const path = `${pathOf({ kind, namespace, name: '' })}?${new URLSearchParams(query).toString()}`;
    return (JSON.parse(await this.send('GET', path)) as { items: Manifest[] }).items.map((item) => ({ ...item, kind }));
  }

  async create(...objects: Manifest[]): Promise<void> {
    for (const object of objects) await this.send('POST', pathOf({ ...refOf(object), name: '' }), object);
  }

  /** Reads, changes and replaces an object. Returns what it was before. */
  async edit(ref: Ref, change: (object: Manifest) => void, subresource?: string): Promise<Manifest> {
    for (;;) {
      const before = await this.get(ref);
      const after = structuredClone(before);
      change(after);
      try {
        await this.send('PUT', subresource ? `${pathOf(ref)}/${subresource}` : pathOf(ref), after);
        return before;
      } catch (error) {
        if (!(error instanceof ApiError && error.status === CONFLICT)) throw error;
      }
    }
  }

  async delete(ref: Ref): Promise<void> {
    await this.send('DELETE', pathOf(ref), { propagationPolicy: 'Background' }).catch((error: unknown) => {
      if (!(error instanceof ApiError && error.status === NOT_FOUND)) throw error;
    });
  }

  log(pod: Manifest, query: Record<string, string>): Promise<string> {
    return this.send('GET', `${pathOf(refOf(pod))}/log?${new URLSearchParams(query).toString()}`);
  }

  send(method: string, path: string, body?: unknown): Promise<string> {
    const content = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(content),
      'user-agent': 'kubectl',
    };
    const options = { socketPath: this.socketPath, method, path, headers, signal: AbortSignal.timeout(60_000) };
    return new Promise((done, fail) => {
      request(options, (response) => {
        const status = response.statusCode ?? 0;
        text(response).then((answer) => {
          if (status < 300) done(answer);
          else fail(new ApiError(status, `${method} ${path}: ${shorten(answer, 500)}`));
        }, fail);
      })
        .on('error', fail)
        .end(content);
    });
  }
}

function versionOf(kind: string): string {
  return apiVersionOf(kind) ?? 'v1';
}

function pathOf({ kind, name, namespace }: Ref): string {
  const list = listPath({ apiVersion: versionOf(kind), plural: pluralOf(kind) }, namespace);
  return name ? `${list}/${name}` : list;
}
