// What a monitored step does besides its fault.
import { Random } from '../../parts/random.ts';
import { isService } from '../application/shape.ts';
import type { FaultStage } from '../faults/stage.ts';
import { USUAL_REQUESTS_A_SECOND } from './load.ts';

/** cAdvisor then has a new sample every 2 to 4 s. */
export const HOUSEKEEPING_SECONDS = 2;
/** How long a fault, or a control's change of load, lasts before it is captured. */
export const MONITORED_SECONDS = 25;
const BASELINE_SECONDS = 45;
const USUAL_CPU_SHARES = 1024;

/** Starts the load and Prometheus, and lets them run with nothing wrong. */
export async function recordBaseline(stage: FaultStage): Promise<void> {
  const { cluster, load, prometheus, shape } = stage;
  // The machine's other work would otherwise show as latency. These are the hosts' own cgroups.
  const weigh = (shares: number): Promise<unknown> =>
    Promise.all(
      [cluster.control, ...cluster.nodes].map((machine) =>
        machine.shell(`for file in /sys/fs/cgroup/*/cpu.shares; do echo ${shares} >$file; done`),
      ),
    );
  await weigh(32 * USUAL_CPU_SHARES);
  stage.onUndo(() => weigh(USUAL_CPU_SHARES));

  // The load comes first, so that the runtimes have warmed up by the first scrape.
  void load.run(new Random(stage.random.below(2 ** 32)));
  stage.onUndo(() => load.stop());
  const pods = (await Promise.all(shape.workloads.filter(isService).map((each) => stage.watch.pods(each)))).flat();
  await prometheus.start(pods);
  stage.onUndo(() => prometheus.stop());
  await prometheus.awaitTargets(pods.length);
  await cluster.waitFor('the baseline to pass', () => Date.now() / 1000 >= prometheus.since + BASELINE_SECONDS);
  load.usualSeconds = load.meanSeconds(BASELINE_SECONDS);
}

/** What a control has in place of a fault. */
export function changeLoad({ load, random }: FaultStage): void {
  load.requestsASecond = USUAL_REQUESTS_A_SECOND * random.pick([0.4, 2, 2.5]);
}
