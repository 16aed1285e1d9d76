import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../../model/errors.ts';
import { Random } from '../../parts/random.ts';
import { pause, stopwatch } from '../../parts/wait.ts';
import type { TrialSite } from '../../scenario.ts';
import { imageOf, TAGS } from '../application/images.ts';
import { installApplication, nodeNames } from '../application/install.ts';
import { workloadRef } from '../application/manifests.ts';
import type { Shape, Workload } from '../application/shape.ts';
import { LabCluster, LONG_WAIT_SECONDS } from '../cluster/cluster.ts';
import { bringUp } from '../cluster/start.ts';
import { scenarioName, type Injected } from '../faults/fault.ts';
import { FaultStage, Watch } from '../faults/stage.ts';
import { changeLoad, HOUSEKEEPING_SECONDS, MONITORED_SECONDS, recordBaseline } from '../metrics/monitoring.ts';
import { capture } from './capture.ts';
import type { SweepPlan, SweepStep } from './plan.ts';
import { writeTruth, type Truth } from './truth.ts';

// A harm must last this long, to tell it from a rollout's first seconds. A control must be quiet for twice as long.
export const LASTING_SECONDS = 15;
const POLL_SECONDS = 3;

export interface RecordOptions extends TrialSite {
  onFailure: (failure: string) => void;
}

export interface Recording {
  /** The folder of each capture. */
  captures: string[];
  /** The steps that could not be carried out. They leave no capture. */
  failures: string[];
}

/** Carries out a plan in one cluster. If that breaks or does not recover, the steps that are left get a new one. */
export async function record(plan: SweepPlan, options: RecordOptions): Promise<Recording> {
  const recording: Recording = { captures: [], failures: [] };
  const left = [...plan.steps.entries()];
  while (left.length > 0 && !options.signal.aborted) {
    const before = left.length;
    const session = new Session(plan, options, recording);
    const stop = (): void => void session.cluster.stop();
    options.signal.addEventListener('abort', stop);
    try {
      await Promise.race([session.run(left), session.cluster.broken]);
    } catch (error) {
      session.fail(error);
      if (left.length === before) break;
    } finally {
      options.signal.removeEventListener('abort', stop);
      await session.end();
    }
  }
  return recording;
}

/** The life of one cluster. */
class Session {
  readonly cluster: LabCluster;
  private doing = '';
  private readonly plan: SweepPlan;
  private readonly shape: Shape;
  private readonly options: RecordOptions;
  private readonly recording: Recording;
  private readonly earlier: string[] = [];
  private unfinished?: string;
  private hasEnded = false;

  constructor(plan: SweepPlan, options: RecordOptions, recording: Recording) {
    [this.plan, this.shape, this.options, this.recording] = [plan, plan.shape, options, recording];
    const housekeepingSeconds = plan.shape.monitored ? HOUSEKEEPING_SECONDS : undefined;
    this.cluster = new LabCluster({ nodes: nodeNames(plan.shape), folders: options.folders, housekeepingSeconds });
  }

  /** Takes each step off `left` as it begins. */
  async run(left: [number, SweepStep][]): Promise<void> {
    this.say('starting the cluster');
    await bringUp(this.cluster);
    this.say('starting the application');
    await installApplication(this.cluster, this.shape);
    await this.awaitHealth();
    for (let next; !this.hasEnded && (next = left.shift());) {
      const [index, step] = next;
      const names = step.faults.map(({ fault }) => scenarioName(fault)).join(' and ') || 'a control';
      const title = `step ${index + 1} of ${this.plan.steps.length}, ${names}`;
      this.say(title);
      if (step.rollout) await this.rollOut(step.rollout);
      const stage = new FaultStage(this.cluster, this.shape, new Random(step.seed));
      await this.perform(step, stage, join(this.options.out, String(index + 1).padStart(3, '0'))).catch(
        async (error: unknown) => {
          await this.discard();
          this.fail(error);
        },
      );
      if (left.length === 0) return;
      this.say(`${title}: recovering`);
      this.earlier.push(...step.faults.map(({ fault }) => fault.type));
      await stage.undo();
      await this.awaitHealth();
    }
  }

  fail(error: unknown): void {
    if (this.hasEnded || this.options.signal.aborted) return;
    const failure = `${this.doing}: ${messageOf(error)}`;
    this.recording.failures.push(failure);
    this.options.onFailure(failure);
    this.cluster.copyLogs(join(this.options.out, 'logs'));
  }

  async end(): Promise<void> {
    this.hasEnded = true;
    await this.cluster.stop();
    await this.discard();
  }

  private async perform(step: SweepStep, stage: FaultStage, folder: string): Promise<void> {
    const { shape } = this;
    const faults: Truth['faults'] = [];
    const harms: Injected['harm'][] = [];
    if (step.monitored) await recordBaseline(stage);
    if (step.monitored && step.faults.length === 0) changeLoad(stage);
    for (const { fault, victim } of step.faults) {
      const { description, harm, object = workloadRef(shape, victim) } = await fault.inject(stage, victim);
      faults.push({ type: fault.type, object, victim: victim.name, description });
      harms.push(harm);
    }
    const absence = async (): Promise<string | undefined> => {
      if (faults.length === 0) return stage.load.slowness() ?? stage.watch.firstHarm(2 * LASTING_SECONDS);
      const shown = await Promise.all(harms.map((harm) => harm()));
      const unseen = faults[shown.indexOf(false)];
      if (unseen) return `no harm to ${unseen.victim} was seen (${unseen.description})`;
      return step.monitored ? stage.watch.unreadiness() : undefined;
    };
    const lastingSeconds = faults.length > 0 ? LASTING_SECONDS : 0;
    await this.until(absence, step.monitored ? MONITORED_SECONDS : lastingSeconds);

    const elapsed = stopwatch();
    this.unfinished = folder;
    await capture(this.cluster, shape.namespace, stage.random, folder, step.monitored ? stage.prometheus : undefined);
    // A capture is kept only if its harm, or a control's health, still holds now. Otherwise truth.json could be wrong.
    if (faults.length > 0) await this.until(absence, 0, 30);
    else await this.until(() => stage.watch.firstHarm(Math.ceil(elapsed())), 0, 0);
    await writeTruth(folder, {
      schemaVersion: 1,
      seed: this.plan.seed,
      faults,
      earlier: this.earlier,
      standing: shape.standing,
    });
    this.unfinished = undefined;
    this.recording.captures.push(folder);
  }

  private async rollOut(workload: Workload): Promise<void> {
    await this.cluster.api.edit(workloadRef(this.shape, workload), ({ spec }) => {
      const [container] = spec.template.spec.containers;
      const present = TAGS.findIndex((tag) => container.image.endsWith(tag));
      container.image = imageOf(this.shape, workload.name, TAGS[(present + 1) % TAGS.length]);
    });
    await this.awaitHealth();
  }

  private awaitHealth(): Promise<void> {
    const watch = new Watch(this.cluster.api, this.shape);
    return this.until(() => watch.firstHarm(6), 0);
  }

  /** Waits until `obstacle` has found none for `lastingSeconds`. */
  private async until(
    obstacle: () => Promise<string | undefined>,
    lastingSeconds: number,
    limitSeconds = LONG_WAIT_SECONDS,
  ): Promise<void> {
    const elapsed = stopwatch();
    let clearSince: number | undefined;
    while (!this.hasEnded) {
      const found = await obstacle().catch(messageOf);
      clearSince = found ? undefined : (clearSince ?? elapsed());
      if (clearSince !== undefined && elapsed() - clearSince >= lastingSeconds) return;
      if (found && elapsed() >= limitSeconds) throw new Error(`after ${limitSeconds} s, ${found}`);
      await pause(POLL_SECONDS);
    }
    throw new Error('the cluster has ended');
  }

  private async discard(): Promise<void> {
    if (this.unfinished) await rm(this.unfinished, { recursive: true, force: true });
  }

  private say(doing: string): void {
    this.options.onStep((this.doing = doing));
  }
}
