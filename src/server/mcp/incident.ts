// What has been worked out about one set of inputs, kept so that further pages and questions are quick.
import { statSync } from 'node:fs';
import { readCluster } from '../../engine/analyze.ts';
import type { JoinedCluster } from '../../engine/cluster/cluster.ts';
import { judge } from '../../engine/judge/judge.ts';
import { openBundle, type Bundle } from '../../inspect/browse/index.ts';
import type { Judged } from '../../model/diagnosis.ts';
import type { Problem } from '../../model/evidence.ts';
import type { Limits } from '../../model/limits.ts';
import { Recent } from './recent.ts';
import type { Roots } from './roots.ts';
import { openSafeLogs, type SafeLogs } from './safe-logs.ts';

export interface ReadSettings {
  limits?: Limits;
  /** Where archives are unpacked for `get`. */
  cache: string;
}

const MOST_INCIDENTS = 2;
const MOST_RESULTS = 16;

export class Incident {
  readonly results = new Recent(MOST_RESULTS);
  readonly #opened = new Recent(Infinity);
  readonly #problems = new Map<string, Problem>();
  #logs: SafeLogs | undefined;

  constructor(
    readonly inputs: string[],
    readonly settings: ReadSettings,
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
  readonly #recent = new Recent<Incident>(MOST_INCIDENTS, (incident) => incident.close());

  constructor(
    private readonly roots: Roots,
    private readonly settings: ReadSettings,
  ) {}

  open(asked: readonly string[] | undefined): Promise<Incident> {
    const inputs = this.roots.admit(asked);
    const versions = inputs.map((input) => statSync(input)).map(({ size, mtimeMs }) => [size, mtimeMs]);
    return this.#recent.get([inputs, versions], () => Promise.resolve(new Incident(inputs, this.settings)));
  }
}
