import type { ApiResource } from '../../kube/kinds.ts';
import type { Problem } from '../../model/evidence.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import type { Origin } from '../../model/origin.ts';
import type { Time } from '../../model/time.ts';

export interface SourceOptions {
  limits: Limits;
  onProblem: (problem: Problem) => void;
}

/** These only spare work: a source may return more than was asked for. */
export interface ObjectQuery {
  /** Undefined for every namespace. */
  namespace?: string;
  name?: string;
  /** Map keys, at any depth, that the caller will not look at. */
  skipKeys?: readonly string[];
}

export interface Listing {
  items: JsonObject[];
  /** False where the bundle cannot tell whether any exist. */
  gathered: boolean;
}

/** A resource that a bundle has files for, as far as paths or the objects themselves name it. */
export interface StoredResource {
  group: string;
  plural?: string;
  kind?: string;
  namespaced: boolean;
}

export interface StoredFile {
  /** Relative to the input. */
  path: string;
  origin: Origin;
  /** The file on disk that holds it. */
  diskPath: string;
  /** Whether `diskPath` is a whole input, which has to be searched for `path`. */
  packed?: boolean;
}

/** One tree of gathered files. A bundle has several when it was gathered with several images. */
export interface ObjectSource {
  /** Its folder, relative to the input. */
  readonly root: string;
  /** Whether it is a must-gather, which should say when it was gathered. */
  readonly isGather: boolean;
  list(resource: ApiResource, query: ObjectQuery): Listing;
  resources(): StoredResource[];
  namespaces(): string[];
  /** The files that a must-gather keeps in or under `folder`. Other layouts return all of theirs. */
  files(folder: string): Promise<StoredFile[]>;
  gatheredAt(): Time | undefined;
}
