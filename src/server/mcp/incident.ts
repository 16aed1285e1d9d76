// What has been worked out about one set of inputs, kept so that further pages and questions are quick.
import { statSync } from 'node:fs';
import { openBundle, type Bundle } from '../../browse/index.ts';
import { scratchFolder, type Scratch } from '../../bundle/scratch.ts';
import { inputAt, joinInputs, readCluster } from '../../engine/analyze.ts';
import type { JoinedCluster } from '../../engine/cluster/cluster.ts';
import { judge } from '../../engine/judge/judge.ts';
import type { CollectOptions } from '../../live/collect.ts';
import { LIVE_INPUT } from '../../model/collector.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Limits } from '../../model/limits.ts';
import { seconds } from '../../model/time.ts';
import { preflightKnowledge } from '../../preflight/preflight.ts';
import type { Roots } from './roots.ts';
import { openSafeLogs, type SafeLogs } from './safe-logs.ts';

export interface IncidentSettings {
  limits?: Limits;
  /** Where archives are unpacked for `get`. */
  cache: string;
}

const MOST_INCIDENTS = 2;
const MOST_RESULTS = 16;

export class OpenIncident {
  readonly results = new Recent(MOST_RESULTS);
  readonly #opened = new Recent(Infinity);
  readonly #problems = new Map<string, Problem>();
  #logs: SafeLogs | undefined;

  constructor(
    readonly inputs: string[],
    readonly settings: IncidentSettings,
  ) {}

  /** What could not be read while browsing. */
  get problems(): Problem[] {
    return [...this.#problems.values()];
  }

  readonly onProblem = (problem: Problem): void => {
    this.#problems.set(`${problem.file}\0${problem.reason}`, problem);
  };

  analysis(): Promise<{ cluster: JoinedCluster; findings: Judged[] }> {
    return this.#opened.get('analysis', async () => {
      const cluster = await readCluster(this.inputs, this.settings);
      return { cluster, findings: judge(cluster) };
    });
  }

  clusterForPreflight(): Promise<JoinedCluster> {
    return this.#opened.get('preflight', async () =>
      joinInputs(this.inputs.map(inputAt), await preflightKnowledge(), this.settings),
    );
  }

  bundle(): Promise<Bundle> {
    return this.#opened.get('bundle', () => openBundle(this.inputs, { ...this.settings, onProblem: this.onProblem }));
  }

  async logs(): Promise<SafeLogs> {
    return (this.#logs ??= await openSafeLogs(this.inputs, { ...this.settings, onProblem: this.onProblem }));
  }

  close(): void {
    this.#logs?.close();
  }
}

export class Incidents {
  readonly #recent = new Recent<OpenIncident>(MOST_INCIDENTS, (incident) => incident.close());

  constructor(
    private readonly roots: () => Promise<Roots>,
    private readonly live: LiveCluster | undefined,
    private readonly settings: IncidentSettings,
  ) {}

  /** What a client calls an input. */
  readonly nameOf = (input: string): string => (this.live?.holds(input) ? LIVE_INPUT : input);

  /** With `fresh`, a running cluster is read again. */
  async open(asked: readonly string[] = [], fresh = false): Promise<OpenIncident> {
    const roots = await this.roots();
    const named = asked.length === 0 && roots.paths.length === 0 && this.live ? [LIVE_INPUT] : asked;
    const cluster = named.includes(LIVE_INPUT) ? await this.live?.folder(fresh) : undefined;
    const files = named.filter((input) => !cluster || input !== LIVE_INPUT);
    const inputs = cluster ? [cluster, ...(files.length > 0 ? roots.admit(files) : [])] : roots.admit(files);
    const versions = inputs.map((input) => statSync(input)).map(({ size, mtimeMs }) => [size, mtimeMs]);
    return this.#recent.get([inputs, versions], () => Promise.resolve(new OpenIncident(inputs, this.settings)));
  }
}

// The running cluster as an input. Tools read a collection of it, so that pages and citations stay true between calls.

const FRESH_FOR = seconds(10);

export class LiveCluster {
  #latest: (Scratch & { at: number }) | undefined;

  constructor(private readonly options: CollectOptions) {}

  holds(folder: string): boolean {
    return folder === this.#latest?.folder;
  }

  /** The latest collection's folder. With `fresh`, one that is more than a moment old is replaced. */
  async folder(fresh: boolean): Promise<string> {
    if (this.#latest && (!fresh || performance.now() - this.#latest.at < FRESH_FOR)) return this.#latest.folder;
    const { collect } = await import('../../live/collect.ts');
    const scratch = scratchFolder();
    try {
      await collect(scratch.folder, this.options);
    } catch (error) {
      scratch.remove();
      throw error;
    }
    this.#latest?.remove();
    this.#latest = { ...scratch, at: performance.now() };
    return scratch.folder;
  }
}

/** Keeps the results that were last used. A failure is not kept. One key must always stand for one type of result. */
class Recent<Kept = unknown> {
  readonly #kept = new Map<string, Kept>();

  constructor(
    private readonly most: number,
    private readonly onDrop?: (result: Kept) => void,
  ) {}

  async get<Result extends Kept>(key: unknown, compute: () => Promise<Result>): Promise<Result> {
    const name = JSON.stringify(key);
    const result = (this.#kept.get(name) as Result | undefined) ?? (await compute());
    this.#kept.delete(name);
    this.#kept.set(name, result);
    for (const [oldest, dropped] of this.#kept) {
      if (this.#kept.size <= this.most) break;
      this.#kept.delete(oldest);
      this.onDrop?.(dropped);
    }
    return result;
  }
}
