import type { Random } from '../../parts/random.ts';
import { pause, stopwatch } from '../../parts/wait.ts';
import { withRole, type Shape } from '../application/shape.ts';
import type { LabCluster } from '../cluster/cluster.ts';

export const USUAL_REQUESTS_A_SECOND = 3;
// A request may hold three of PostgreSQL's twenty connections. The bound also keeps a queue from growing into time-outs.
const MOST_AT_ONCE = 3;
const DRIFT_SECONDS = 7;
const RECENT_SECONDS = 10;

/** Sends requests to the gateway, and times them. It uses neither Prometheus nor the services' own figures. */
export class Load {
  /** The rate drifts around this by a quarter. */
  requestsASecond = USUAL_REQUESTS_A_SECOND;
  /** The mean duration of a request in the baseline, once that has ended. */
  usualSeconds?: number;
  private readonly cluster: LabCluster;
  private readonly path: string;
  private readonly clock = stopwatch();
  private readonly answers: { at: number; seconds: number }[] = [];
  private isRunning = false;

  constructor(cluster: LabCluster, shape: Shape) {
    const { name, servicePort } = withRole(shape, 'gateway');
    this.cluster = cluster;
    this.path = `/api/v1/namespaces/${shape.namespace}/services/${name}:${servicePort}/proxy/api/items`;
  }

  /** Runs until `stop`, or the cluster's end. */
  async run(random: Random): Promise<void> {
    this.isRunning = true;
    this.cluster.broken.catch(() => this.stop());
    const open = new Set<Promise<unknown>>();
    let [drift, driftedAt] = [1, 0];
    while (this.isRunning) {
      if (this.clock() - driftedAt > DRIFT_SECONDS) [drift, driftedAt] = [0.75 + random.below(51) / 100, this.clock()];
      const request: Promise<unknown> = this.request().finally(() => open.delete(request));
      open.add(request);
      await pause(1 / (this.requestsASecond * drift));
      if (open.size >= MOST_AT_ONCE) await Promise.race(open);
    }
  }

  stop(): void {
    this.isRunning = false;
  }

  /** Of the requests that ended in the last `seconds`. NaN if there were none. */
  meanSeconds(seconds: number): number {
    const recent = this.answers.filter(({ at }) => at > this.clock() - seconds);
    return recent.reduce((sum, each) => sum + each.seconds, 0) / recent.length;
  }

  /** Says so if requests now take twice as long as in the baseline, and a tenth of a second more. */
  slowness(): string | undefined {
    const [usual = Infinity, now] = [this.usualSeconds, this.meanSeconds(RECENT_SECONDS)];
    const isSlow = now >= Math.max(2 * usual, usual + 0.1);
    return isSlow ? `a request takes ${now.toFixed(2)} s, where it took ${usual.toFixed(2)} s` : undefined;
  }

  private async request(): Promise<void> {
    const began = this.clock();
    // A failed request has taken its time too.
    await this.cluster.api.send('GET', this.path).catch(() => undefined);
    this.answers.push({ at: this.clock(), seconds: this.clock() - began });
  }
}
