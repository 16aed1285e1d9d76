// What `faultline collect` says of its own work, in `collection.json`.

export const COLLECTION_FOLDER = 'faultline-collection';
export const COLLECTION_VERSION = 1;
/** How a running cluster is named among a report's inputs. */
export const LIVE_INPUT = 'live';

/**
 * Why a request brought nothing:
 * - `forbidden`, `not-found`, `failed`: the server answered with 403, 404 or another error.
 * - `throttled`: it answered 429, also after the waits that it asked for.
 * - `silent`: it took the connection, and then sent nothing in time.
 * - `refused`, `unreachable`, `unresolved`, `dropped`: no connection could be made or kept.
 * - `certificate-…`: its certificate was not accepted.
 * - `out-of-time`: the collection's own time was up.
 */
export type FailureKind =
  | 'forbidden'
  | 'not-found'
  | 'failed'
  | 'throttled'
  | 'silent'
  | 'refused'
  | 'unreachable'
  | 'unresolved'
  | 'dropped'
  | 'certificate-dates'
  | 'certificate-name'
  | 'certificate-authority'
  | 'out-of-time';

export interface Gap {
  /** A resource such as `leases.coordination.k8s.io`, or words such as `the logs of 12 containers`. */
  what: string;
  /** `skipped` is the collector's own choice, to stay within its budget. */
  why: FailureKind | 'skipped';
  message: string;
  /** What was missed could have shown harm by itself, so the cluster cannot be called healthy. */
  mayHideHarm: boolean;
}

export interface Collection {
  version: number;
  /** The version of faultline that wrote it. */
  collector: string;
  server: string;
  /** Left out where every namespace was asked for. */
  namespaces?: string[];
  /** Set if the API server itself failed or was slow. `not-ready` is its own answer to `/readyz`. */
  outage?: { kind: FailureKind | 'not-ready' | 'slow'; message: string };
  gaps: Gap[];
}
